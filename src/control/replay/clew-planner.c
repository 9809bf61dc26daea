#include "clew-planner.h"

#include "clew-draft-plan.h"

#include <errno.h>
#include <stdio.h>

/* Each thread is checked up to its first call that is not forced. */
static void
cut_steps (ClewDraftPlan *draft, guint32 n_forced)
{
  CLEW_FOREACH_POINTER (ClewDraftThread, thread, draft->threads)
    for (guint at = 0; at < thread->steps.length; at++)
      if (thread->steps.items[at].outcome != CLEW_OUTCOME_POLL_RUN
          && thread->steps.items[at].call >= n_forced)
        {
          thread->steps.items[at].outcome = CLEW_OUTCOME_OPEN;
          thread->steps.length = at + 1;
        }
}

/* Returns: the match that @turn means, or 0. */
static guint32
find_turn (const ClewDraftPlan *draft, const ClewTurn *turn)
{
  guint32 n_alike = 0;

  for (guint32 i = 1; i < draft->matches.length; i++)
    if (draft->postings.items[i].call == turn->call
        && draft->postings.items[i].source == CLEW_PEER_ANY
        && draft->matches.items[i].source == turn->source
        && draft->matches.items[i].tag == turn->tag && n_alike++ == turn->n_alike)
      return i;
  return 0;
}

/* Returns: (transfer full): a key for the receives that ask for these. */
static char *
name_pattern (gint32 comm, gint32 source, gint32 tag)
{
  return g_strdup_printf ("%d %d %d", comm, source, tag);
}

/* Adds each way of asking for a message from @source with @tag. */
static void
add_patterns (GHashTable *patterns, gint32 comm, gint32 source, gint32 tag)
{
  g_hash_table_add (patterns, name_pattern (comm, source, tag));
  g_hash_table_add (patterns, name_pattern (comm, source, CLEW_TAG_ANY));
  g_hash_table_add (patterns, name_pattern (comm, CLEW_PEER_ANY, tag));
  g_hash_table_add (patterns, name_pattern (comm, CLEW_PEER_ANY, CLEW_TAG_ANY));
}

/* What ends after the cut is left to MPI, unless it could take a message that a later receive is
 * forced to: then it had been matched or cancelled by that time. */
static void
open_matches (ClewDraftPlan *draft, const ClewPlanOptions *options, guint32 turned)
{
  g_autoptr (GHashTable) wanted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint32 i = draft->matches.length - 1; i > 0; i--)
    {
      const ClewPosting *posting = &draft->postings.items[i];
      ClewPlanMatch *match = &draft->matches.items[i];
      g_autofree char *pattern = name_pattern (posting->comm, posting->source, posting->tag);

      if (i == turned)
        *match = (ClewPlanMatch){ match->fate, options->turn->new_source, options->turn->new_tag };
      else if (posting->last_call >= options->n_forced && !g_hash_table_contains (wanted, pattern))
        match->fate = CLEW_FATE_OPEN;
      if (match->fate == CLEW_FATE_COMPLETED && posting->comm != CLEW_NO_COMM)
        add_patterns (wanted, posting->comm, match->source, match->tag);
    }
}

static void
put_items (FILE *stream, const void *items, gsize item_size, gsize n_items)
{
  if (n_items > 0)
    fwrite (items, item_size, n_items, stream);
}

#define PUT_STACK(stream, stack)                                                                   \
  put_items (stream, (stack).items, sizeof *(stack).items, (stack).length)

static void
put_plan (FILE *stream, ClewPlanHeader header, const ClewDraftPlan *draft)
{
  g_autoptr (GArray) table = g_array_new (FALSE, FALSE, sizeof (ClewPlanThread));
  ClewDraftThread **threads = (ClewDraftThread **) draft->threads->pdata;

  header.first_call = draft->first_call;
  header.n_calls = draft->n_calls;
  header.n_threads = draft->threads->len;
  header.n_words = draft->words->len;
  header.n_matches = draft->matches.length;
  for (guint i = 0; i < header.n_threads; i++)
    {
      ClewPlanThread row = { header.n_steps, header.n_steps + threads[i]->steps.length,
                             header.n_wtimes };

      g_array_append_val (table, row);
      header.n_steps = row.end_step;
      header.n_wtimes += threads[i]->wtimes.length;
    }
  fwrite (&header, sizeof header, 1, stream);
  put_items (stream, table->data, sizeof (ClewPlanThread), table->len);
  for (guint i = 0; i < header.n_threads; i++)
    PUT_STACK (stream, threads[i]->steps);
  for (guint i = 0; i < header.n_threads; i++)
    PUT_STACK (stream, threads[i]->wtimes);
  put_items (stream, draft->words->data, sizeof (ClewWord), draft->words->len);
  PUT_STACK (stream, draft->matches);
}

static gboolean
save (ClewPlanHeader header, const ClewDraftPlan *draft, const char *path)
{
  FILE *stream = fopen (path, "wbe");
  gboolean has_failed;

  if (stream == NULL)
    return FALSE;
  put_plan (stream, header, draft);
  has_failed = ferror (stream);
  return fclose (stream) == 0 && !has_failed;
}

char *
clew_plan_name_file (const char *folder, const char *name, guint32 rank)
{
  return g_strdup_printf ("%s/" CLEW_REPLAY_FILE, folder, name, rank);
}

gboolean
clew_plan_write (const ClewRankFile *file, const ClewPlanOptions *options, const char *path,
                 GError **error)
{
  ClewPlanHeader header = { CLEW_PLAN_VERSION, file->header.n_ranks, CLEW_PLAN_FREE,
                            options->is_recorded, options->can_stop };
  g_auto (ClewDraftPlan) draft;

  clew_draft_plan_read (&draft, file, options);
  if (options->n_forced != CLEW_NONE)
    {
      cut_steps (&draft, options->n_forced);
      header.flipped = options->turn != NULL ? find_turn (&draft, options->turn) : 0;
      open_matches (&draft, options, header.flipped);
    }
  else if (!options->runs_free)
    header.ending = draft.has_finalized ? CLEW_PLAN_FINAL : CLEW_PLAN_HELD;
  if (save (header, &draft, path))
    return TRUE;
  return clew_fail_to_write (path, errno, error);
}
