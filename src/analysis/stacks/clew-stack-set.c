#include "clew-stack-set.h"

static const struct
{
  const char *name;
  const char *title;
} states[CLEW_N_STACK_STATES] = {
  [CLEW_STACK_MOVES] = { "moves", N_ ("moves") },
  [CLEW_STACK_STANDS] = { "stands", N_ ("stands") },
  [CLEW_STACK_BUSY] = { "busy", N_ ("busy here") },
  [CLEW_STACK_BLOCKED] = { "blocked", N_ ("blocked in the kernel") },
  [CLEW_STACK_STOPPED] = { "stopped", N_ ("stopped by a signal") },
  [CLEW_STACK_SEEN] = { "seen", N_ ("seen once") },
  [CLEW_STACK_WAITS] = { "waits", N_ ("waits") },
  [CLEW_STACK_OUTSIDE] = { "outside", N_ ("not waiting in MPI") },
  [CLEW_STACK_LAST_CALL] = { "last-call", N_ ("after this call") },
  [CLEW_STACK_FINISHED] = { "finished", N_ ("finished") },
  [CLEW_STACK_DIED] = { "died", N_ ("died") },
  [CLEW_STACK_DIED_LATER] = { "died-later", N_ ("died after this call") },
};

const char *
clew_stack_state_get_name (ClewStackState state)
{
  return states[state].name;
}

const char *
clew_stack_state_get_title (ClewStackState state)
{
  return _ (states[state].title);
}

static void
clear_missing (gpointer missing)
{
  g_array_unref (((ClewUnseenRanks *) missing)->ranks);
}

ClewStackSet *
clew_stack_set_new (guint32 n_ranks)
{
  ClewStackSet *set = g_new (ClewStackSet, 1);

  *set = (ClewStackSet){
    .n_ranks = n_ranks,
    .groups = g_array_new (FALSE, FALSE, sizeof (ClewStackGroup)),
    .missing = g_array_new (FALSE, FALSE, sizeof (ClewUnseenRanks)),
    .source_sites = g_array_new (FALSE, TRUE, sizeof (guint32)),
    .builder = clew_builder_new (1, "stacks"),
    .threads = g_array_new (FALSE, FALSE, sizeof (ClewSeenThread)),
  };
  g_array_set_clear_func (set->missing, clear_missing);
  clew_indices_add (set->source_sites, 0);
  return set;
}

void
clew_stack_set_free (ClewStackSet *set)
{
  g_array_unref (set->groups);
  g_array_unref (set->missing);
  g_array_unref (set->source_sites);
  g_array_unref (set->threads);
  g_clear_pointer (&set->sites, clew_trace_unref);
  g_clear_pointer (&set->source, clew_trace_unref);
  g_clear_pointer (&set->builder, clew_builder_free);
  g_free (set);
}

guint32
clew_stack_set_add_frames (ClewStackSet *set, const GArray *frames)
{
  guint32 caller = 0;

  for (guint i = frames->len; i-- > 0;)
    {
      ClewStackFrame frame = g_array_index (frames, ClewStackFrame, i);

      frame.site.caller = caller;
      caller = clew_builder_add_site (set->builder, &frame.site);
      if (caller == set->source_sites->len)
        clew_indices_add (set->source_sites, set->source != NULL ? frame.origin : 0);
    }
  return caller;
}

void
clew_stack_set_add_thread (ClewStackSet *set, ClewSeenThread thread)
{
  g_array_append_val (set->threads, thread);
}

void
clew_stack_set_add_missing (ClewStackSet *set, guint32 rank, const char *reason)
{
  ClewUnseenRanks added = { clew_intern (reason) };
  guint i = 0;

  while (i < set->missing->len
         && g_array_index (set->missing, ClewUnseenRanks, i).reason != added.reason)
    i++;
  if (i == set->missing->len)
    {
      added.ranks = clew_indices_new ();
      g_array_append_val (set->missing, added);
    }
  if (rank != CLEW_NONE)
    clew_indices_add (g_array_index (set->missing, ClewUnseenRanks, i).ranks, rank);
}

static int
compare_threads (gconstpointer a, gconstpointer b)
{
  const ClewSeenThread *first = a;
  const ClewSeenThread *second = b;

  if (first->site != second->site)
    return clew_compare_indices (&first->site, &second->site);
  if (first->thread != second->thread)
    return clew_compare_indices (&first->thread, &second->thread);
  return clew_compare_indices (&first->rank, &second->rank);
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  const ClewStackGroup *first = a;
  const ClewStackGroup *second = b;

  if ((first->threads->thread == 0) != (second->threads->thread == 0))
    return first->threads->thread == 0 ? -1 : 1;
  if (first->n_threads != second->n_threads)
    return clew_compare_indices (&first->n_threads, &second->n_threads);
  if (first->threads->rank != second->threads->rank)
    return clew_compare_indices (&first->threads->rank, &second->threads->rank);
  return clew_compare_indices (&first->threads->thread, &second->threads->thread);
}

void
clew_stack_set_finish (ClewStackSet *set)
{
  ClewStackGroup *group = NULL;

  for (guint i = 0; set->source != NULL && i < set->source->source_files->len; i++)
    clew_builder_add_source_file (set->builder,
                                  &g_array_index (set->source->source_files, ClewSourceFile, i));
  set->sites = clew_builder_finish (set->builder, NULL, NULL);
  g_clear_pointer (&set->builder, clew_builder_free);
  for (guint i = 0; i < set->missing->len; i++)
    clew_indices_sort_unique (g_array_index (set->missing, ClewUnseenRanks, i).ranks);
  g_array_sort (set->threads, compare_threads);
  CLEW_FOREACH (const ClewSeenThread, thread, set->threads)
    {
      if (group == NULL || thread->site != group->threads->site
          || thread->thread != group->threads->thread)
        {
          g_array_append_vals (set->groups, &(ClewStackGroup){ thread }, 1);
          group = &g_array_index (set->groups, ClewStackGroup, set->groups->len - 1);
        }
      group->n_threads++;
    }
  g_array_sort (set->groups, compare_groups);
}

void
clew_stack_group_list_ranks (const ClewStackGroup *group, ClewStackState state, GArray *ranks)
{
  for (guint32 i = 0; i < group->n_threads; i++)
    if (state == CLEW_N_STACK_STATES || group->threads[i].state == state)
      clew_indices_add (ranks, group->threads[i].rank);
}
