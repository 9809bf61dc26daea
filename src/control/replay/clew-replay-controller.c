#include "clew-replay-controller.h"

#include "clew-call-positions.h"
#include "clew-exact-stop.h"

/* The ranks are known to be there, so this is only for a remote shell that never answers. */
#define ATTACHING_SECONDS 60

struct _ClewReplayController
{
  ClewReplayOptions options;
  GCancellable *ending;
  gboolean stops_at_end;
  guint n_starts;
  ClewReplayControllerState state;
  GError *failure;          /* of Clew's own, which has ended the replay */
  ClewSplitting *splitting; /* NULL until there is a breakpoint */

  /* Of the present run. All are nullable. */
  ClewReplay *replay;
  ClewSession *session;
  ClewStopReport *asked; /* the breakpoint */
  ClewStopReport *stop;  /* the nearest exact one: where it stands, or is going */
  ClewCallPositions *positions;
  char *notice;       /* why those two differ */
  gboolean may_die;   /* it has been continued from a death */
  gboolean has_ended; /* without being asked to */
};

ClewReplayController *
clew_replay_controller_new (const ClewReplayOptions *options, GCancellable *ending)
{
  ClewReplayController *controller = g_new (ClewReplayController, 1);

  *controller = (ClewReplayController){ *options, ending != NULL ? g_object_ref (ending) : NULL,
                                        .state = CLEW_REPLAY_CONTROLLER_OVER };
  return controller;
}

/* The session goes last: without it, the ranks would run on. */
static ClewJobOutcome
end_run (ClewReplayController *controller)
{
  ClewJobOutcome outcome = { -1 };

  if (controller->replay != NULL)
    outcome = clew_replay_finish (controller->replay);
  if (controller->session != NULL)
    clew_session_terminate (controller->session, NULL, NULL);
  g_clear_pointer (&controller->session, clew_session_free);
  g_clear_pointer (&controller->replay, clew_replay_free);
  controller->state = CLEW_REPLAY_CONTROLLER_OVER;
  return outcome;
}

static void
forget_aim (ClewReplayController *controller)
{
  g_clear_pointer (&controller->asked, clew_stop_report_unref);
  g_clear_pointer (&controller->stop, clew_stop_report_unref);
  g_clear_pointer (&controller->positions, clew_call_positions_free);
  g_clear_pointer (&controller->notice, g_free);
}

void
clew_replay_controller_free (ClewReplayController *controller)
{
  g_free (end_run (controller).message);
  forget_aim (controller);
  g_clear_pointer (&controller->splitting, clew_splitting_free);
  g_clear_object (&controller->ending);
  g_clear_error (&controller->failure);
  g_free (controller);
}

gboolean
clew_replay_controller_check_segment (const ClewStopReport *previous, const ClewStopReport *stop,
                                      GError **error)
{
  g_autoptr (ClewCallPositions) from =
      previous != NULL ? clew_call_positions_new (previous, NULL, NULL, NULL) : NULL;
  g_autoptr (ClewCallPositions) to = clew_call_positions_new (stop, NULL, NULL, error);

  return to != NULL
         && (from == NULL
             || clew_call_positions_compare (from, to, error) != CLEW_CALL_POSITIONS_CROSSING);
}

static gboolean
start_run (ClewReplayController *controller, GError **error)
{
  g_free (end_run (controller).message);
  controller->replay = clew_replay_start (&controller->options, controller->positions, error);
  /* After a restart, the recording that is there is our own, and may be replaced. */
  controller->options.launch.force = TRUE;
  controller->n_starts++;
  controller->may_die = FALSE;
  return controller->replay != NULL;
}

/* Returns: how @positions (nullable) lies to the present breakpoint. Between two breakpoints, the
 * ranks cannot be turned. */
static ClewCallPositionsOrder
find_order (const ClewReplayController *controller, const ClewCallPositions *positions,
            ClewReplayControllerRestart restart, GError **error)
{
  g_autoptr (ClewCallPositions) asked = NULL;
  ClewCallPositionsOrder order;

  if (restart == CLEW_RESTART_ALWAYS || controller->state != CLEW_REPLAY_CONTROLLER_AT_BREAKPOINT)
    return CLEW_CALL_POSITIONS_EARLIER;
  if (positions == NULL)
    return CLEW_CALL_POSITIONS_LATER;
  /* Breakpoints that follow each other still do if the first was moved past the second. */
  if (controller->stop != controller->asked)
    asked = clew_call_positions_new (controller->asked, NULL, NULL, NULL);
  order = clew_call_positions_compare (asked != NULL ? asked : controller->positions, positions,
                                       restart == CLEW_RESTART_IF_EARLIER ? error : NULL);
  return order == CLEW_CALL_POSITIONS_CROSSING && restart == CLEW_RESTART_IF_NEEDED
             ? CLEW_CALL_POSITIONS_EARLIER
             : order;
}

/* Aims at the nearest exact stop to @asked (nullable), from the present one if it @goes_on. */
static gboolean
set_aim (ClewReplayController *controller, ClewStopReport *asked, gboolean goes_on, GError **error)
{
  g_autoptr (ClewStopReport) stop = NULL;
  g_autofree char *notice = NULL;
  ClewCallPositions *positions = NULL;

  if (asked != NULL)
    {
      const ClewStopReport *floor =
          goes_on && controller->stop->trace == asked->trace ? controller->stop : NULL;

      if (controller->splitting == NULL)
        controller->splitting =
            clew_splitting_new (controller->options.trace, controller->options.path);
      stop = clew_exact_stop_find (controller->splitting, asked, floor, &notice);
      positions = clew_call_positions_new (stop, goes_on ? controller->positions : NULL,
                                           controller->splitting, error);
      if (positions == NULL)
        return FALSE;
      clew_stop_report_ref (asked);
    }
  forget_aim (controller);
  controller->asked = asked;
  controller->stop = g_steal_pointer (&stop);
  controller->positions = positions;
  controller->notice = g_steal_pointer (&notice);
  return TRUE;
}

static gboolean
set_off (ClewReplayController *controller, gboolean is_going)
{
  controller->state = is_going ? CLEW_REPLAY_CONTROLLER_RUNNING : CLEW_REPLAY_CONTROLLER_OVER;
  return TRUE;
}

gboolean
clew_replay_controller_go (ClewReplayController *controller, ClewStopReport *stop,
                           ClewReplayControllerRestart restart, GError **error)
{
  g_autoptr (ClewCallPositions) positions = NULL;
  ClewCallPositionsOrder order;

  if (controller->state == CLEW_REPLAY_CONTROLLER_AT_EVENT && stop == controller->asked
      && restart != CLEW_RESTART_ALWAYS)
    return set_off (controller,
                    clew_session_continue (controller->session, NULL, &controller->failure));
  if (controller->state == CLEW_REPLAY_CONTROLLER_AT_DEATH && stop == NULL
      && restart != CLEW_RESTART_ALWAYS)
    {
      forget_aim (controller);
      controller->may_die = TRUE;
      return set_off (controller,
                      clew_session_continue (controller->session, NULL, &controller->failure));
    }
  if (controller->state == CLEW_REPLAY_CONTROLLER_AT_END && stop == NULL
      && restart != CLEW_RESTART_ALWAYS)
    {
      forget_aim (controller);
      return set_off (controller, FALSE);
    }
  if (stop != NULL && (positions = clew_call_positions_new (stop, NULL, NULL, error)) == NULL)
    return FALSE;
  order = find_order (controller, positions, restart, error);
  if (order == CLEW_CALL_POSITIONS_CROSSING)
    return FALSE;
  /* Under other tags, events have other numbers than at the stop that was moved. */
  if (stop != NULL && controller->stop != controller->asked
      && stop->trace != controller->stop->trace)
    order = CLEW_CALL_POSITIONS_EARLIER;
  if (!set_aim (controller, stop, order == CLEW_CALL_POSITIONS_LATER, error))
    return FALSE;
  if (order == CLEW_CALL_POSITIONS_EARLIER)
    return set_off (controller, start_run (controller, &controller->failure));
  return set_off (controller,
                  clew_replay_aim (controller->replay, controller->positions, &controller->failure)
                      && clew_session_continue (controller->session, NULL, &controller->failure));
}

/* Where a rank dies after MPI_Finalize, others may be gone, so that it @takes_part of them. */
static gboolean
attach (ClewReplayController *controller, gboolean takes_part, GError **error)
{
  g_auto (GStrv) hosts = clew_replay_list_hosts (controller->replay);
  ClewLaunch *launch = clew_replay_get_launch (controller->replay);
  ClewAttachOptions options = { clew_launch_get_job (launch),
                                (const char *const *) hosts,
                                controller->options.launch.command,
                                clew_launch_get_process (launch),
                                ATTACHING_SECONDS,
                                takes_part };

  controller->session = clew_session_attach (&options, controller->ending, error);
  return controller->session != NULL;
}

static gboolean
listen_for_breakpoints (ClewReplayController *controller, GError **error)
{
  return attach (controller, FALSE, error)
         && clew_session_hear_breakpoints (controller->session, controller->ending, error);
}

/* Returns: @state, once the ranks have stopped wherever they are. */
static ClewReplayControllerState
pause_ranks (ClewReplayController *controller, ClewReplayControllerState state)
{
  if ((controller->session == NULL && !attach (controller, TRUE, &controller->failure))
      || !clew_session_pause (controller->session, controller->ending, &controller->failure))
    return CLEW_REPLAY_CONTROLLER_OVER;
  return state;
}

static ClewReplayControllerState
stop_ranks (ClewReplayController *controller)
{
  if ((controller->session == NULL && !listen_for_breakpoints (controller, &controller->failure))
      || !clew_replay_settle (controller->replay, &controller->failure))
    return CLEW_REPLAY_CONTROLLER_OVER;
  if (clew_session_wait (controller->session, -1, controller->ending) == CLEW_SESSION_STOPPED)
    return CLEW_REPLAY_CONTROLLER_AT_BREAKPOINT;
  /* The ranks have died, and the replay will find out why. */
  return CLEW_REPLAY_CONTROLLER_RUNNING;
}

static ClewReplayControllerState
look (ClewReplayController *controller)
{
  switch (clew_replay_follow (controller->replay))
    {
    case CLEW_REPLAY_OVER:
      controller->has_ended = TRUE;
      return CLEW_REPLAY_CONTROLLER_OVER;
    case CLEW_REPLAY_ARRIVED:
      return stop_ranks (controller);
    case CLEW_REPLAY_DYING:
      return pause_ranks (controller, CLEW_REPLAY_CONTROLLER_AT_DEATH);
    case CLEW_REPLAY_AT_END:
      return controller->stops_at_end && !controller->may_die
                 ? pause_ranks (controller, CLEW_REPLAY_CONTROLLER_AT_END)
                 : CLEW_REPLAY_CONTROLLER_OVER;
    default:
      return controller->session != NULL && !controller->may_die
                     && clew_session_wait (controller->session, 0, controller->ending)
                            == CLEW_SESSION_STOPPED
                 ? CLEW_REPLAY_CONTROLLER_AT_EVENT
                 : CLEW_REPLAY_CONTROLLER_RUNNING;
    }
}

ClewReplayControllerState
clew_replay_controller_follow (ClewReplayController *controller)
{
  if (g_cancellable_is_cancelled (controller->ending))
    controller->state = CLEW_REPLAY_CONTROLLER_OVER;
  if (controller->state == CLEW_REPLAY_CONTROLLER_RUNNING)
    controller->state = look (controller);
  return controller->state;
}

gboolean
clew_replay_controller_is_live (ClewReplayController *controller)
{
  /* Something else may have killed the stopped job. */
  if (controller->state != CLEW_REPLAY_CONTROLLER_OVER
      && controller->state != CLEW_REPLAY_CONTROLLER_RUNNING
      && g_subprocess_get_identifier (
             clew_launch_get_process (clew_replay_get_launch (controller->replay)))
             == NULL)
    {
      controller->has_ended = TRUE;
      controller->state = CLEW_REPLAY_CONTROLLER_OVER;
    }
  return controller->state != CLEW_REPLAY_CONTROLLER_OVER
         && !g_cancellable_is_cancelled (controller->ending);
}

void
clew_replay_controller_set_stops_at_end (ClewReplayController *controller, gboolean stops_at_end)
{
  controller->stops_at_end = stops_at_end;
}

gboolean
clew_replay_controller_ends_as_recorded (const ClewReplayController *controller)
{
  return clew_replay_ends_as_recorded (controller->replay);
}

guint
clew_replay_controller_count_starts (const ClewReplayController *controller)
{
  return controller->n_starts;
}

const char *
clew_replay_controller_get_notice (const ClewReplayController *controller)
{
  return controller->notice;
}

const char *
clew_replay_controller_get_warning (const ClewReplayController *controller)
{
  return controller->replay != NULL ? clew_replay_get_warning (controller->replay) : NULL;
}

ClewSession *
clew_replay_controller_get_session (ClewReplayController *controller)
{
  return controller->session;
}

ClewStopReport *
clew_replay_controller_describe_stop (const ClewReplayController *controller)
{
  g_autofree guint32 *calls = g_new (guint32, controller->positions->plain->n_ranks);

  for (guint32 rank = 0; rank < controller->positions->plain->n_ranks; rank++)
    calls[rank] = controller->positions->ranks[rank].position.call;
  return clew_stop_report_new_at_calls (controller->stop, calls);
}

ClewJobOutcome
clew_replay_controller_finish (ClewReplayController *controller)
{
  ClewJobOutcome outcome = end_run (controller);

  if (!controller->has_ended && outcome.status >= 0)
    outcome.status = 0;
  if (controller->failure == NULL || g_cancellable_is_cancelled (controller->ending))
    return outcome;
  g_free (outcome.message);
  return (ClewJobOutcome){ -1, g_strdup (controller->failure->message) };
}
