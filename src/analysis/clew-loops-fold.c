/* Folds each rank's calls. A call's symbol is its signature with the deeds of its events. */
#include "clew-fold.h"
#include "clew-loops.h"

typedef struct
{
  const ClewTrace *trace;
  GCancellable *cancellable;
  guint32 first;
  ClewLoops **folded;     /* for each rank from .first on */
  guint32 *deed_of_shape; /* one more than its number on the shape's rank, or 0 */
} Job;

typedef struct
{
  Job *job;
  guint32 rank;
  ClewGrammar *grammar;
  ClewTable *deed_table;
  GArray *deeds; /* ClewDeed */
  ClewTable *symbol_table;
  GPtrArray *symbols; /* GArray of guint32: a signature, and then deeds */
  GHashTable *ends;   /* from a thread to its last call's number */
  GArray *tallies;    /* ClewTally, for each written symbol */
} Folding;

static guint32
find_deed (Folding *folding, guint32 event)
{
  const ClewTrace *trace = folding->job->trace;
  const ClewShape *shape = clew_trace_shape (trace, event);
  guint32 *known = &folding->job->deed_of_shape[trace->events[event].shape];
  gint32 n_ranks = trace->n_ranks;
  ClewDeed deed;

  if (*known != 0)
    return *known - 1;
  /* The table compares the padding too. */
  memset (&deed, 0, sizeof deed);
  deed.kind = shape->kind;
  deed.tag = shape->tag;
  deed.word = shape->tag == CLEW_NO_TAG ? shape->word : NULL;
  if (shape->peer != CLEW_NO_PEER)
    {
      deed.forms = CLEW_PEER_FIXED | CLEW_PEER_RELATIVE;
      deed.peer = shape->peer;
      deed.offset = (shape->peer - (gint32) shape->rank + n_ranks) % n_ranks;
      deed.offset -= deed.offset > n_ranks / 2 ? n_ranks : 0;
    }
  *known = clew_table_add_item (folding->deed_table, folding->deeds, &deed) + 1;
  return *known - 1;
}

static ClewSpread
spread_of (double sum, guint64 n)
{
  return (ClewSpread){ n, sum / (double) n, sum / (double) n, sum };
}

static ClewTally
time_call (Folding *folding, guint32 number)
{
  const ClewTrace *trace = folding->job->trace;
  ClewCall call = clew_trace_call (trace, folding->rank, number);
  ClewCall last = { .begin = CLEW_NO_TIME };
  ClewTally tally = { .count = call.repeats };
  gpointer before;

  if (number > 0)
    last = clew_trace_call (trace, folding->rank, number - 1);
  if (number > 0 && last.signature->thread != call.signature->thread)
    {
      g_hash_table_insert (folding->ends, GUINT_TO_POINTER (last.signature->thread),
                           GUINT_TO_POINTER (number - 1));
      last.begin = CLEW_NO_TIME;
      if (g_hash_table_lookup_extended (folding->ends, GUINT_TO_POINTER (call.signature->thread),
                                        NULL, &before))
        last = clew_trace_call (trace, folding->rank, GPOINTER_TO_UINT (before));
    }
  if (call.duration != CLEW_NO_TIME)
    tally.duration = spread_of ((double) call.duration, MAX (call.repeats, 1));
  if (call.begin != CLEW_NO_TIME && last.begin != CLEW_NO_TIME)
    {
      gint64 end = last.begin + MAX (last.duration, 0);

      tally.gap = spread_of (call.begin > end ? (double) ((guint64) call.begin - end) : 0, 1);
    }
  return tally;
}

static int
compare_calls (gconstpointer a, gconstpointer b, gpointer data)
{
  const ClewEvent *events = data;

  return clew_compare_indices (&events[*(const guint32 *) a].call,
                               &events[*(const guint32 *) b].call);
}

/* Returns: (transfer full) (nullable): the rank's events in the order of their calls, if threads
 * have left them in another. */
static GArray *
sort_events (const ClewTrace *trace, guint32 first, guint32 end)
{
  guint32 event = first + 1;
  GArray *sorted;

  while (event < end && trace->events[event - 1].call <= trace->events[event].call)
    event++;
  if (event >= end)
    return NULL;
  sorted = clew_indices_new ();
  for (event = first; event < end; event++)
    clew_indices_add (sorted, event);
  g_array_sort_with_data (sorted, compare_calls, trace->events);
  return sorted;
}

static guint32
fold_calls (Folding *folding)
{
  const ClewTrace *trace = folding->job->trace;
  const ClewRank *rank = &trace->ranks[folding->rank];
  guint32 first = trace->first_event[folding->rank];
  guint32 n_events = clew_trace_n_events_on (trace, folding->rank);
  g_autoptr (GArray) sorted = sort_events (trace, first, first + n_events);
  g_autoptr (GArray) key = clew_indices_new ();
  g_autoptr (ClewFolder) folder =
      clew_folder_new (folding->grammar, folding->tallies, (ClewJoinFunc) clew_tally_join);

  for (guint32 call = 0, next = 0; call < rank->n_calls; call++)
    {
      ClewTally tally = time_call (folding, call);
      double size = 0;
      guint32 symbol;

      if (call % 65536 == 0 && g_cancellable_is_cancelled (folding->job->cancellable))
        break;
      clew_indices_add (g_array_set_size (key, 0), rank->calls[call].signature);
      for (; next < n_events; next++)
        {
          guint32 event = sorted != NULL ? CLEW_INDEX (sorted, next) : first + next;

          if (trace->events[event].call != call)
            break;
          clew_indices_add (key, find_deed (folding, event));
          size += (double) clew_trace_shape (trace, event)->size;
          tally.size = spread_of (size, 1);
        }
      symbol = clew_table_add (folding->symbol_table, key->data, key->len * sizeof (guint32));
      if (symbol == folding->symbols->len)
        g_ptr_array_add (folding->symbols, g_array_copy (key));
      clew_folder_add (folder, symbol, &tally);
    }
  return clew_folder_finish (folder);
}

/* Returns: the call that makes @deed (nullable), for traces that have only the events. */
static const char *
guess_call (const ClewDeed *deed)
{
  static const char *const names[CLEW_N_KINDS] = { "MPI_Send", "MPI_Recv", "MPI_Bcast" };
  g_autofree char *name = NULL;

  if (deed == NULL || deed->kind == CLEW_KIND_USER)
    return g_intern_static_string (deed == NULL ? "?" : "clew_event");
  if (deed->word == NULL
      || (deed->kind != CLEW_KIND_COLLECTIVE && !clew_word_names_multicast (deed->word)))
    return g_intern_static_string (names[deed->kind] != NULL ? names[deed->kind] : "?");
  name = g_strconcat ("MPI_", deed->word, NULL);
  name[4] = g_ascii_toupper (name[4]);
  return g_intern_string (name);
}

static void
fill_call (const Folding *folding, ClewLoopItem *item, const GArray *key, const ClewTally *tally)
{
  const ClewTrace *trace = folding->job->trace;
  const ClewSignature *signature = &trace->ranks[folding->rank].signatures[CLEW_INDEX (key, 0)];
  ClewSpread *spreads[] = { &item->tally.duration, &item->tally.gap, &item->tally.size };

  for (guint i = 1; i < key->len; i++)
    g_array_append_val (item->deeds, g_array_index (folding->deeds, ClewDeed, CLEW_INDEX (key, i)));
  item->call = signature->name;
  if (item->call == NULL)
    item->call = guess_call (key->len > 1 ? &g_array_index (item->deeds, ClewDeed, 0) : NULL);
  item->site = *clew_trace_site (trace, signature->site);
  item->site.caller = 0;
  item->thread = signature->thread;
  item->flags = signature->flags;
  item->tally = *tally;
  for (gsize i = 0; i < G_N_ELEMENTS (spreads); i++)
    {
      spreads[i]->least = spreads[i]->most = spreads[i]->sum;
      spreads[i]->most_rank = spreads[i]->n > 0 ? folding->rank : 0;
    }
}

static ClewLoopItem *
add_item (const Folding *folding, GPtrArray *items, guint32 repeat)
{
  ClewLoopItem *item = clew_loop_items_add (items, repeat);

  clew_strides_add (item->ranks, (ClewStride){ folding->rank, 1, 1 });
  return item;
}

static void
add_items (const Folding *folding, GPtrArray *items, guint32 body, guint *next_tally)
{
  const GArray *terms = clew_grammar_terms (folding->grammar, body);

  for (guint i = 0; i < terms->len; i++)
    {
      ClewTerm term = CLEW_TERM (terms, i);
      GPtrArray *home = term.count > 1 ? add_item (folding, items, term.count)->items : items;

      if (term.what & CLEW_BODY)
        add_items (folding, home, term.what, next_tally);
      else
        fill_call (folding, add_item (folding, home, 0), folding->symbols->pdata[term.what],
                   &g_array_index (folding->tallies, ClewTally, (*next_tally)++));
    }
}

static void
fold_rank (gpointer slot, gpointer data)
{
  Job *job = data;
  ClewLoops **loops = slot;
  g_autoptr (ClewGrammar) grammar = clew_grammar_new ();
  g_autoptr (ClewTable) deed_table = clew_table_new ();
  g_autoptr (GArray) deeds = g_array_new (FALSE, FALSE, sizeof (ClewDeed));
  g_autoptr (ClewTable) symbol_table = clew_table_new ();
  g_autoptr (GPtrArray) symbols = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GHashTable) ends = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) tallies = g_array_new (FALSE, FALSE, sizeof (ClewTally));
  guint32 rank = job->first + (loops - job->folded);
  Folding folding = { job, rank, grammar, deed_table, deeds, symbol_table, symbols, ends, tallies };

  *loops = clew_loops_new_empty (job->trace->n_ranks);
  add_items (&folding, (*loops)->items, fold_calls (&folding), &(guint){ 0 });
}

static ClewLoops *
merge_all (ClewLoops **folded, guint32 n_ranks)
{
  if (n_ranks > 1)
    {
      guint32 half = clew_loops_lower_half (n_ranks);

      clew_loops_merge (merge_all (folded, half), merge_all (folded + half, n_ranks - half));
    }
  return folded[0];
}

ClewLoops *
clew_loops_new_for_ranks (const ClewTrace *trace, guint32 first, guint32 end,
                          GCancellable *cancellable, GError **error)
{
  g_autofree ClewLoops **folded = g_new0 (ClewLoops *, end - first);
  g_autofree guint32 *deed_of_shape = g_new0 (guint32, trace->plain->n_shapes);
  Job job = { trace->plain, cancellable, first, folded, deed_of_shape };
  GThreadPool *pool = g_thread_pool_new (fold_rank, &job, g_get_num_processors (), FALSE, NULL);
  g_autoptr (ClewLoops) loops = NULL;

  for (guint32 rank = first; rank < end; rank++)
    g_thread_pool_push (pool, &folded[rank - first], NULL);
  g_thread_pool_free (pool, FALSE, TRUE);
  loops = first < end ? merge_all (folded, end - first) : clew_loops_new_empty (trace->n_ranks);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL
                                                                   : g_steal_pointer (&loops);
}
