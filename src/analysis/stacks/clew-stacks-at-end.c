/* The stacks with which a trace ends: those that the recorder took as the job died or was ended,
 * and else those of the threads' last calls. */
#include "clew-stack-set.h"
#include "clew-standing.h"
#include "clew-user-site.h"

/* @call is the one that was made at @site, or NULL if that is the innermost frame. */
static void
add_stack (ClewStackSet *set, ClewSeenThread thread, const ClewSignature *call, guint32 site)
{
  g_autoptr (GArray) frames = clew_frames_new ();

  if (call != NULL)
    g_array_append_vals (frames, &(ClewStackFrame){ clew_site_of_mpi_call (call->name) }, 1);
  for (; site != 0; site = clew_trace_site (set->source, site)->caller)
    g_array_append_vals (frames, &(ClewStackFrame){ *clew_trace_site (set->source, site), site },
                         1);
  if (!clew_frames_fold (frames, thread.thread != CLEW_NONE))
    {
      set->n_folded++;
      return;
    }
  thread.site = clew_stack_set_add_frames (set, frames);
  clew_stack_set_add_thread (set, thread);
}

static void
add_call (ClewStackSet *set, ClewSeenThread thread, guint32 call)
{
  const ClewSignature *signature = clew_trace_call (set->source, thread.rank, call).signature;

  add_stack (set, thread, signature, clew_trace_whole_stack (set->source, signature->site));
}

static void
add_thread (ClewStackSet *set, guint32 rank, const ClewThreadStanding *standing, guint32 finalize)
{
  ClewSeenThread thread = { rank, standing->thread,
                            .state = standing->waits ? CLEW_STACK_WAITS : CLEW_STACK_OUTSIDE };
  /* It is chance whether a thread that only polls was caught in its poll or between two. */
  gboolean only_polls = standing->waits && standing->where == CLEW_WHERE_POLLING;

  if (finalize != CLEW_NONE && standing->call == finalize
      && (standing->stack == 0 || standing->where == CLEW_WHERE_INSIDE))
    add_call (set, (ClewSeenThread){ rank, thread.thread, .state = CLEW_STACK_FINISHED }, finalize);
  else if (standing->call == CLEW_NONE || (standing->stack != 0 && !only_polls))
    add_stack (set, thread, NULL, standing->stack);
  else
    {
      if (!standing->waits && standing->where != CLEW_WHERE_INSIDE)
        thread.state = CLEW_STACK_LAST_CALL;
      add_call (set, thread, standing->call);
    }
}

static void
add_rank (ClewStackSet *set, guint32 rank, const ClewStanding *standing)
{
  const ClewEnd *death = standing->death;
  gboolean has_stack = death != NULL && death->site != 0;
  guint32 n_calls = clew_trace_n_calls (set->source, rank);

  if (has_stack)
    add_stack (set, (ClewSeenThread){ rank, death->thread, .state = CLEW_STACK_DIED }, NULL,
               death->site);
  else if (death != NULL && n_calls > 0)
    {
      const ClewThreadStanding *main = clew_standing_get_main (standing);
      gboolean was_inside = main != NULL && main->where == CLEW_WHERE_INSIDE;

      add_call (
          set,
          (ClewSeenThread){ rank, .state = was_inside ? CLEW_STACK_DIED : CLEW_STACK_DIED_LATER },
          was_inside ? main->call : n_calls - 1);
      return;
    }
  CLEW_FOREACH_THREAD (thread, standing)
    if (!has_stack || thread->thread != death->thread)
      add_thread (set, rank, thread,
                  standing->state == CLEW_STANDING_FINISHED ? standing->finalize : CLEW_NONE);
  if (has_stack || standing->n_threads > 0)
    return;
  if (standing->state != CLEW_STANDING_FINISHED)
    clew_stack_set_add_missing (set, rank, _ ("the trace has no call to go by"));
  else if (standing->finalize != CLEW_NONE)
    add_call (set, (ClewSeenThread){ rank, .state = CLEW_STACK_FINISHED }, standing->finalize);
  else
    add_stack (set, (ClewSeenThread){ rank, .state = CLEW_STACK_FINISHED }, NULL, 0);
}

ClewStackSet *
clew_stack_set_new_at_end (ClewTrace *trace)
{
  g_autoptr (ClewStandings) standings = clew_standings_new (trace);
  ClewStackSet *set = clew_stack_set_new (trace->n_ranks);

  set->source = clew_trace_ref (trace);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    add_rank (set, rank, &standings->ranks[rank]);
  clew_stack_set_finish (set);
  return set;
}
