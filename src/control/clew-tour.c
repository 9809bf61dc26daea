#include "clew-tour.h"

#include "clew-exact-stop.h"
#include "clew-halt.h"

/* The ranks are known to be there, so this is only for a remote shell that never answers. */
#define ATTACHING_SECONDS 60

struct _ClewTour
{
  ClewReplayOptions options;
  GCancellable *ending;
  gboolean stops_at_end;
  guint n_starts;
  ClewTourState state;
  GError *failure;          /* of Clew's own, which has ended the tour */
  ClewSplitting *splitting; /* NULL until there is a breakpoint */

  /* Of the present run. All are nullable. */
  ClewReplay *replay;
  ClewSession *session;
  ClewStop *asked; /* the breakpoint */
  ClewStop *stop;  /* the nearest exact one: where it stands, or is going */
  ClewHalt *halt;
  char *notice;       /* why those two differ */
  gboolean may_die;   /* it has been continued from a death */
  gboolean has_ended; /* without being asked to */
};

ClewTour *
clew_tour_new (const ClewReplayOptions *options, GCancellable *ending)
{
  ClewTour *tour = g_new (ClewTour, 1);

  *tour = (ClewTour){ *options, ending != NULL ? g_object_ref (ending) : NULL,
                      .state = CLEW_TOUR_OVER };
  return tour;
}

/* The session goes last: without it, the ranks would run on. */
static ClewOutcome
end_run (ClewTour *tour)
{
  ClewOutcome outcome = { -1 };

  if (tour->replay != NULL)
    outcome = clew_replay_finish (tour->replay);
  if (tour->session != NULL)
    clew_session_terminate (tour->session, NULL, NULL);
  g_clear_pointer (&tour->session, clew_session_free);
  g_clear_pointer (&tour->replay, clew_replay_free);
  tour->state = CLEW_TOUR_OVER;
  return outcome;
}

static void
forget_aim (ClewTour *tour)
{
  g_clear_pointer (&tour->asked, clew_stop_unref);
  g_clear_pointer (&tour->stop, clew_stop_unref);
  g_clear_pointer (&tour->halt, clew_halt_free);
  g_clear_pointer (&tour->notice, g_free);
}

void
clew_tour_free (ClewTour *tour)
{
  g_free (end_run (tour).message);
  forget_aim (tour);
  g_clear_pointer (&tour->splitting, clew_splitting_free);
  g_clear_object (&tour->ending);
  g_clear_error (&tour->failure);
  g_free (tour);
}

gboolean
clew_tour_check_leg (const ClewStop *previous, const ClewStop *stop, GError **error)
{
  g_autoptr (ClewHalt) from = previous != NULL ? clew_halt_new (previous, NULL, NULL, NULL) : NULL;
  g_autoptr (ClewHalt) to = clew_halt_new (stop, NULL, NULL, error);

  return to != NULL && (from == NULL || clew_halt_compare (from, to, error) != CLEW_HALT_CROSSING);
}

static gboolean
start_run (ClewTour *tour, GError **error)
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
static ClewHaltOrder
find_order (const ClewTour *tour, const ClewHalt *halt, ClewTourRestart restart, GError **error)
{
  g_autoptr (ClewHalt) asked = NULL;
  ClewHaltOrder order;

  if (restart == CLEW_RESTART_ALWAYS || tour->state != CLEW_TOUR_AT_BREAKPOINT)
    return CLEW_HALT_EARLIER;
  if (halt == NULL)
    return CLEW_HALT_LATER;
  /* Breakpoints that follow each other still do if the first was moved past the second. */
  if (tour->stop != tour->asked)
    asked = clew_halt_new (tour->asked, NULL, NULL, NULL);
  order = clew_halt_compare (asked != NULL ? asked : tour->halt, halt,
                             restart == CLEW_RESTART_IF_EARLIER ? error : NULL);
  return order == CLEW_HALT_CROSSING && restart == CLEW_RESTART_IF_NEEDED ? CLEW_HALT_EARLIER
                                                                          : order;
}

/* Aims at the nearest exact stop to @asked (nullable), from the present one if it @goes_on. */
static gboolean
set_aim (ClewTour *tour, ClewStop *asked, gboolean goes_on, GError **error)
{
  g_autoptr (ClewStop) stop = NULL;
  g_autofree char *notice = NULL;
  ClewHalt *halt = NULL;

  if (asked != NULL)
    {
      const ClewStop *floor = goes_on && tour->stop->trace == asked->trace ? tour->stop : NULL;

      if (tour->splitting == NULL)
        tour->splitting = clew_splitting_new (tour->options.trace, tour->options.path);
      stop = clew_exact_stop_find (tour->splitting, asked, floor, &notice);
      halt = clew_halt_new (stop, goes_on ? tour->halt : NULL, tour->splitting, error);
      if (halt == NULL)
        return FALSE;
      clew_stop_ref (asked);
    }
  forget_aim (tour);
  tour->asked = asked;
  tour->stop = g_steal_pointer (&stop);
  tour->halt = halt;
  tour->notice = g_steal_pointer (&notice);
  return TRUE;
}

static gboolean
set_off (ClewTour *tour, gboolean is_going)
{
  tour->state = is_going ? CLEW_TOUR_RUNNING : CLEW_TOUR_OVER;
  return TRUE;
}

gboolean
clew_tour_go (ClewTour *tour, ClewStop *stop, ClewTourRestart restart, GError **error)
{
  g_autoptr (ClewHalt) halt = NULL;
  ClewHaltOrder order;

  if (tour->state == CLEW_TOUR_AT_EVENT && stop == tour->asked && restart != CLEW_RESTART_ALWAYS)
    return set_off (tour, clew_session_continue (tour->session, NULL, &tour->failure));
  if (tour->state == CLEW_TOUR_AT_DEATH && stop == NULL && restart != CLEW_RESTART_ALWAYS)
    {
      forget_aim (tour);
      tour->may_die = TRUE;
      return set_off (tour, clew_session_continue (tour->session, NULL, &tour->failure));
    }
  if (tour->state == CLEW_TOUR_AT_END && stop == NULL && restart != CLEW_RESTART_ALWAYS)
    {
      forget_aim (tour);
      return set_off (tour, FALSE);
    }
  if (stop != NULL && (halt = clew_halt_new (stop, NULL, NULL, error)) == NULL)
    return FALSE;
  order = find_order (tour, halt, restart, error);
  if (order == CLEW_HALT_CROSSING)
    return FALSE;
  /* Under other tags, events have other numbers than at the stop that was moved. */
  if (stop != NULL && tour->stop != tour->asked && stop->trace != tour->stop->trace)
    order = CLEW_HALT_EARLIER;
  if (!set_aim (tour, stop, order == CLEW_HALT_LATER, error))
    return FALSE;
  if (order == CLEW_HALT_EARLIER)
    return set_off (tour, start_run (tour, &tour->failure));
  return set_off (tour, clew_replay_aim (tour->replay, tour->halt, &tour->failure)
                            && clew_session_continue (tour->session, NULL, &tour->failure));
}

/* Where a rank dies after MPI_Finalize, others may be gone, so that it @takes_part of them. */
static gboolean
attach (ClewTour *tour, gboolean takes_part, GError **error)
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
listen_for_breakpoints (ClewTour *tour, GError **error)
{
  return attach (tour, FALSE, error)
         && clew_session_hear_breakpoints (tour->session, tour->ending, error);
}

/* Returns: @state, once the ranks have stopped wherever they are. */
static ClewTourState
pause_ranks (ClewTour *tour, ClewTourState state)
{
  if ((tour->session == NULL && !attach (tour, TRUE, &tour->failure))
      || !clew_session_pause (tour->session, tour->ending, &tour->failure))
    return CLEW_TOUR_OVER;
  return state;
}

static ClewTourState
stop_ranks (ClewTour *tour)
{
  if ((tour->session == NULL && !listen_for_breakpoints (tour, &tour->failure))
      || !clew_replay_settle (tour->replay, &tour->failure))
    return CLEW_TOUR_OVER;
  if (clew_session_wait (tour->session, -1, tour->ending) == CLEW_SESSION_STOPPED)
    return CLEW_TOUR_AT_BREAKPOINT;
  /* The ranks have died, and the replay will find out why. */
  return CLEW_TOUR_RUNNING;
}

static ClewTourState
look (ClewTour *tour)
{
  switch (clew_replay_follow (tour->replay))
    {
    case CLEW_REPLAY_OVER:
      tour->has_ended = TRUE;
      return CLEW_TOUR_OVER;
    case CLEW_REPLAY_ARRIVED:
      return stop_ranks (tour);
    case CLEW_REPLAY_DYING:
      return pause_ranks (tour, CLEW_TOUR_AT_DEATH);
    case CLEW_REPLAY_AT_END:
      return tour->stops_at_end && !tour->may_die ? pause_ranks (tour, CLEW_TOUR_AT_END)
                                                  : CLEW_TOUR_OVER;
    default:
      return tour->session != NULL && !tour->may_die
                     && clew_session_wait (tour->session, 0, tour->ending) == CLEW_SESSION_STOPPED
                 ? CLEW_TOUR_AT_EVENT
                 : CLEW_TOUR_RUNNING;
    }
}

ClewTourState
clew_tour_follow (ClewTour *tour)
{
  if (g_cancellable_is_cancelled (tour->ending))
    tour->state = CLEW_TOUR_OVER;
  if (tour->state == CLEW_TOUR_RUNNING)
    tour->state = look (tour);
  return tour->state;
}

gboolean
clew_tour_is_live (ClewTour *tour)
{
  /* Something else may have killed the stopped job. */
  if (tour->state != CLEW_TOUR_OVER && tour->state != CLEW_TOUR_RUNNING
      && g_subprocess_get_identifier (
             clew_launch_get_process (clew_replay_get_launch (tour->replay)))
             == NULL)
    {
      tour->has_ended = TRUE;
      tour->state = CLEW_TOUR_OVER;
    }
  return tour->state != CLEW_TOUR_OVER && !g_cancellable_is_cancelled (tour->ending);
}

void
clew_tour_set_stops_at_end (ClewTour *tour, gboolean stops_at_end)
{
  tour->stops_at_end = stops_at_end;
}

gboolean
clew_tour_ends_as_recorded (const ClewTour *tour)
{
  return clew_replay_ends_as_recorded (tour->replay);
}

guint
clew_tour_count_starts (const ClewTour *tour)
{
  return tour->n_starts;
}

const char *
clew_tour_get_notice (const ClewTour *tour)
{
  return tour->notice;
}

const char *
clew_tour_get_warning (const ClewTour *tour)
{
  return tour->replay != NULL ? clew_replay_get_warning (tour->replay) : NULL;
}

ClewSession *
clew_tour_get_session (ClewTour *tour)
{
  return tour->session;
}

ClewStop *
clew_tour_describe_stop (const ClewTour *tour)
{
  g_autofree guint32 *calls = g_new (guint32, tour->halt->plain->n_ranks);

  for (guint32 rank = 0; rank < tour->halt->plain->n_ranks; rank++)
    calls[rank] = tour->halt->ranks[rank].spot.call;
  return clew_stop_new_at_calls (tour->stop, calls);
}

ClewOutcome
clew_tour_finish (ClewTour *tour)
{
  ClewOutcome outcome = end_run (tour);

  if (!tour->has_ended && outcome.status >= 0)
    outcome.status = 0;
  if (tour->failure == NULL || g_cancellable_is_cancelled (tour->ending))
    return outcome;
  g_free (outcome.message);
  return (ClewOutcome){ -1, g_strdup (tour->failure->message) };
}
