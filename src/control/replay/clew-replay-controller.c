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
  GError *failure;          /* of Clew's own, which has ended the tour */
  ClewSplitting *splitting; /* NULL until there is a breakpoint */

  /* Of the present run. All are nullable. */
  ClewReplay *replay;
  ClewSession *session;
  ClewStopReport *asked; /* the breakpoint */
  ClewStopReport *stop;  /* the nearest exact one: where it stands, or is going */
  ClewCallPositions *halt;
  char *notice;       /* why those two differ */
  gboolean may_die;   /* it has been continued from a death */
  gboolean has_ended; /* without being asked to */
};

ClewReplayController *
clew_replay_controller_new (const ClewReplayOptions *options, GCancellable *ending)
{
  ClewReplayController *tour = g_new (ClewReplayController, 1);

  *tour = (ClewReplayController){ *options, ending != NULL ? g_object_ref (ending) : NULL,
                                  .state = CLEW_REPLAY_CONTROLLER_OVER };
  return tour;
}

/* The session goes last: without it, the ranks would run on. */
static ClewOutcome
end_run (ClewReplayController *tour)
{
  ClewOutcome outcome = { -1 };

  if (tour->replay != NULL)
    outcome = clew_replay_finish (tour->replay);
  if (tour->session != NULL)
    clew_session_terminate (tour->session, NULL, NULL);
  g_clear_pointer (&tour->session, clew_session_free);
  g_clear_pointer (&tour->replay, clew_replay_free);
  tour->state = CLEW_REPLAY_CONTROLLER_OVER;
  return outcome;
}

static void
forget_aim (ClewReplayController *tour)
{
  g_clear_pointer (&tour->asked, clew_stop_report_unref);
  g_clear_pointer (&tour->stop, clew_stop_report_unref);
  g_clear_pointer (&tour->halt, clew_call_positions_free);
  g_clear_pointer (&tour->notice, g_free);
}

void
clew_replay_controller_free (ClewReplayController *tour)
{
  g_free (end_run (tour).message);
  forget_aim (tour);
  g_clear_pointer (&tour->splitting, clew_splitting_free);
  g_clear_object (&tour->ending);
  g_clear_error (&tour->failure);
  g_free (tour);
}

gboolean
clew_replay_controller_check_leg (const ClewStopReport *previous, const ClewStopReport *stop,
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
start_run (ClewReplayController *tour, GError **error)
{
  g_free (end_run (tour).message);
  tour->replay = clew_replay_start (&tour->options, tour->halt, error);
  /* What an earlier start has recorded is this tour's own. */
  tour->options.launch.force = TRUE;
  tour->n_starts++;
  tour->may_die = FALSE;
  return tour->replay != NULL;
}

/* Returns: how @halt (nullable) lies to the present breakpoint. Between two breakpoints, the ranks
 * cannot be turned. */
static ClewCallPositionsOrder
find_order (const ClewReplayController *tour, const ClewCallPositions *halt,
            ClewReplayControllerRestart restart, GError **error)
{
  g_autoptr (ClewCallPositions) asked = NULL;
  ClewCallPositionsOrder order;

  if (restart == CLEW_RESTART_ALWAYS || tour->state != CLEW_REPLAY_CONTROLLER_AT_BREAKPOINT)
    return CLEW_CALL_POSITIONS_EARLIER;
  if (halt == NULL)
    return CLEW_CALL_POSITIONS_LATER;
  /* Breakpoints that follow each other still do if the first was moved past the second. */
  if (tour->stop != tour->asked)
    asked = clew_call_positions_new (tour->asked, NULL, NULL, NULL);
  order = clew_call_positions_compare (asked != NULL ? asked : tour->halt, halt,
                                       restart == CLEW_RESTART_IF_EARLIER ? error : NULL);
  return order == CLEW_CALL_POSITIONS_CROSSING && restart == CLEW_RESTART_IF_NEEDED
             ? CLEW_CALL_POSITIONS_EARLIER
             : order;
}

/* Aims at the nearest exact stop to @asked (nullable), from the present one if it @goes_on. */
static gboolean
set_aim (ClewReplayController *tour, ClewStopReport *asked, gboolean goes_on, GError **error)
{
  g_autoptr (ClewStopReport) stop = NULL;
  g_autofree char *notice = NULL;
  ClewCallPositions *halt = NULL;

  if (asked != NULL)
    {
      const ClewStopReport *floor =
          goes_on && tour->stop->trace == asked->trace ? tour->stop : NULL;

      if (tour->splitting == NULL)
        tour->splitting = clew_splitting_new (tour->options.trace, tour->options.path);
      stop = clew_exact_stop_find (tour->splitting, asked, floor, &notice);
      halt = clew_call_positions_new (stop, goes_on ? tour->halt : NULL, tour->splitting, error);
      if (halt == NULL)
        return FALSE;
      clew_stop_report_ref (asked);
    }
  forget_aim (tour);
  tour->asked = asked;
  tour->stop = g_steal_pointer (&stop);
  tour->halt = halt;
  tour->notice = g_steal_pointer (&notice);
  return TRUE;
}

static gboolean
set_off (ClewReplayController *tour, gboolean is_going)
{
  tour->state = is_going ? CLEW_REPLAY_CONTROLLER_RUNNING : CLEW_REPLAY_CONTROLLER_OVER;
  return TRUE;
}

gboolean
clew_replay_controller_go (ClewReplayController *tour, ClewStopReport *stop,
                           ClewReplayControllerRestart restart, GError **error)
{
  g_autoptr (ClewCallPositions) halt = NULL;
  ClewCallPositionsOrder order;

  if (tour->state == CLEW_REPLAY_CONTROLLER_AT_EVENT && stop == tour->asked
      && restart != CLEW_RESTART_ALWAYS)
    return set_off (tour, clew_session_continue (tour->session, NULL, &tour->failure));
  if (tour->state == CLEW_REPLAY_CONTROLLER_AT_DEATH && stop == NULL
      && restart != CLEW_RESTART_ALWAYS)
    {
      forget_aim (tour);
      tour->may_die = TRUE;
      return set_off (tour, clew_session_continue (tour->session, NULL, &tour->failure));
    }
  if (tour->state == CLEW_REPLAY_CONTROLLER_AT_END && stop == NULL
      && restart != CLEW_RESTART_ALWAYS)
    {
      forget_aim (tour);
      return set_off (tour, FALSE);
    }
  if (stop != NULL && (halt = clew_call_positions_new (stop, NULL, NULL, error)) == NULL)
    return FALSE;
  order = find_order (tour, halt, restart, error);
  if (order == CLEW_CALL_POSITIONS_CROSSING)
    return FALSE;
  /* Under other tags, events have other numbers than at the stop that was moved. */
  if (stop != NULL && tour->stop != tour->asked && stop->trace != tour->stop->trace)
    order = CLEW_CALL_POSITIONS_EARLIER;
  if (!set_aim (tour, stop, order == CLEW_CALL_POSITIONS_LATER, error))
    return FALSE;
  if (order == CLEW_CALL_POSITIONS_EARLIER)
    return set_off (tour, start_run (tour, &tour->failure));
  return set_off (tour, clew_replay_aim (tour->replay, tour->halt, &tour->failure)
                            && clew_session_continue (tour->session, NULL, &tour->failure));
}

/* Where a rank dies after MPI_Finalize, others may be gone, so that it @takes_part of them. */
static gboolean
attach (ClewReplayController *tour, gboolean takes_part, GError **error)
{
  g_auto (GStrv) hosts = clew_replay_list_hosts (tour->replay);
  ClewLaunch *launch = clew_replay_get_launch (tour->replay);
  ClewAttachOptions options = {
    clew_launch_get_job (launch),     (const char *const *) hosts, tour->options.launch.command,
    clew_launch_get_process (launch), ATTACHING_SECONDS,           takes_part
  };

  tour->session = clew_session_attach (&options, tour->ending, error);
  return tour->session != NULL;
}

static gboolean
listen_for_breakpoints (ClewReplayController *tour, GError **error)
{
  return attach (tour, FALSE, error)
         && clew_session_hear_breakpoints (tour->session, tour->ending, error);
}

/* Returns: @state, once the ranks have stopped wherever they are. */
static ClewReplayControllerState
pause_ranks (ClewReplayController *tour, ClewReplayControllerState state)
{
  if ((tour->session == NULL && !attach (tour, TRUE, &tour->failure))
      || !clew_session_pause (tour->session, tour->ending, &tour->failure))
    return CLEW_REPLAY_CONTROLLER_OVER;
  return state;
}

static ClewReplayControllerState
stop_ranks (ClewReplayController *tour)
{
  if ((tour->session == NULL && !listen_for_breakpoints (tour, &tour->failure))
      || !clew_replay_settle (tour->replay, &tour->failure))
    return CLEW_REPLAY_CONTROLLER_OVER;
  if (clew_session_wait (tour->session, -1, tour->ending) == CLEW_SESSION_STOPPED)
    return CLEW_REPLAY_CONTROLLER_AT_BREAKPOINT;
  /* The ranks have died, and the replay will find out why. */
  return CLEW_REPLAY_CONTROLLER_RUNNING;
}

static ClewReplayControllerState
look (ClewReplayController *tour)
{
  switch (clew_replay_follow (tour->replay))
    {
    case CLEW_REPLAY_OVER:
      tour->has_ended = TRUE;
      return CLEW_REPLAY_CONTROLLER_OVER;
    case CLEW_REPLAY_ARRIVED:
      return stop_ranks (tour);
    case CLEW_REPLAY_DYING:
      return pause_ranks (tour, CLEW_REPLAY_CONTROLLER_AT_DEATH);
    case CLEW_REPLAY_AT_END:
      return tour->stops_at_end && !tour->may_die
                 ? pause_ranks (tour, CLEW_REPLAY_CONTROLLER_AT_END)
                 : CLEW_REPLAY_CONTROLLER_OVER;
    default:
      return tour->session != NULL && !tour->may_die
                     && clew_session_wait (tour->session, 0, tour->ending) == CLEW_SESSION_STOPPED
                 ? CLEW_REPLAY_CONTROLLER_AT_EVENT
                 : CLEW_REPLAY_CONTROLLER_RUNNING;
    }
}

ClewReplayControllerState
clew_replay_controller_follow (ClewReplayController *tour)
{
  if (g_cancellable_is_cancelled (tour->ending))
    tour->state = CLEW_REPLAY_CONTROLLER_OVER;
  if (tour->state == CLEW_REPLAY_CONTROLLER_RUNNING)
    tour->state = look (tour);
  return tour->state;
}

gboolean
clew_replay_controller_is_live (ClewReplayController *tour)
{
  /* Something else may have killed the stopped job. */
  if (tour->state != CLEW_REPLAY_CONTROLLER_OVER && tour->state != CLEW_REPLAY_CONTROLLER_RUNNING
      && g_subprocess_get_identifier (
             clew_launch_get_process (clew_replay_get_launch (tour->replay)))
             == NULL)
    {
      tour->has_ended = TRUE;
      tour->state = CLEW_REPLAY_CONTROLLER_OVER;
    }
  return tour->state != CLEW_REPLAY_CONTROLLER_OVER && !g_cancellable_is_cancelled (tour->ending);
}

void
clew_replay_controller_set_stops_at_end (ClewReplayController *tour, gboolean stops_at_end)
{
  tour->stops_at_end = stops_at_end;
}

gboolean
clew_replay_controller_ends_as_recorded (const ClewReplayController *tour)
{
  return clew_replay_ends_as_recorded (tour->replay);
}

guint
clew_replay_controller_count_starts (const ClewReplayController *tour)
{
  return tour->n_starts;
}

const char *
clew_replay_controller_get_notice (const ClewReplayController *tour)
{
  return tour->notice;
}

const char *
clew_replay_controller_get_warning (const ClewReplayController *tour)
{
  return tour->replay != NULL ? clew_replay_get_warning (tour->replay) : NULL;
}

ClewSession *
clew_replay_controller_get_session (ClewReplayController *tour)
{
  return tour->session;
}

ClewStopReport *
clew_replay_controller_describe_stop (const ClewReplayController *tour)
{
  g_autofree guint32 *calls = g_new (guint32, tour->halt->plain->n_ranks);

  for (guint32 rank = 0; rank < tour->halt->plain->n_ranks; rank++)
    calls[rank] = tour->halt->ranks[rank].spot.call;
  return clew_stop_report_new_at_calls (tour->stop, calls);
}

ClewOutcome
clew_replay_controller_finish (ClewReplayController *tour)
{
  ClewOutcome outcome = end_run (tour);

  if (!tour->has_ended && outcome.status >= 0)
    outcome.status = 0;
  if (tour->failure == NULL || g_cancellable_is_cancelled (tour->ending))
    return outcome;
  g_free (outcome.message);
  return (ClewOutcome){ -1, g_strdup (tour->failure->message) };
}
