/* A call's symbol is its signature together with its events. */
#include "clew-loops-rank.h"

#include "clew-fold.h"

/* Tables compare its padding too. */
typedef struct
{
  ClewSignature signature;
  ClewCallEvent events[];
} Symbol;

struct _ClewRankFolder
{
  const ClewTrace *trace;
  guint32 rank;
  ClewGrammar *grammar;
  ClewFolder *terms;
  ClewTable *symbol_table;
  GPtrArray *symbols; /* GBytes of a Symbol */
  GArray *totals;     /* ClewCallTotals, for each written symbol */
  Symbol *latest;
  gsize latest_capacity;

  guint32 thread;   /* of the last call */
  gint64 *end;      /* of that call, or CLEW_NO_TIME */
  GHashTable *ends; /* the same for each thread */
};

static void
turn_to_thread (ClewRankFolder *folder, guint32 thread)
{
  folder->thread = thread;
  folder->end = g_hash_table_lookup (folder->ends, GUINT_TO_POINTER (thread));
  if (folder->end != NULL)
    return;
  folder->end = g_new (gint64, 1);
  *folder->end = CLEW_NO_TIME;
  g_hash_table_insert (folder->ends, GUINT_TO_POINTER (thread), folder->end);
}

static void
init_folder (ClewRankFolder *folder, const ClewTrace *trace, guint32 rank)
{
  *folder = (ClewRankFolder){
    .trace = trace,
    .rank = rank,
    .grammar = clew_grammar_new (),
    .symbol_table = clew_table_new (),
    .symbols = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref),
    .totals = g_array_new (FALSE, FALSE, sizeof (ClewCallTotals)),
    .ends = g_hash_table_new_full (NULL, NULL, NULL, g_free),
  };
  folder->terms =
      clew_folder_new (folder->grammar, folder->totals, (ClewJoinFunc) clew_call_totals_join);
  turn_to_thread (folder, 0);
}

static void
clear_folder (ClewRankFolder *folder)
{
  clew_folder_free (folder->terms);
  clew_grammar_free (folder->grammar);
  clew_table_free (folder->symbol_table);
  g_ptr_array_unref (folder->symbols);
  g_array_unref (folder->totals);
  g_free (folder->latest);
  g_hash_table_unref (folder->ends);
}

ClewRankFolder *
clew_rank_folder_new (const ClewTrace *trace, guint32 rank)
{
  ClewRankFolder *folder = g_new (ClewRankFolder, 1);

  init_folder (folder, trace, rank);
  return folder;
}

static void
fill_event (const ClewRankFolder *folder, ClewCallEvent *event, const ClewShape *shape)
{
  gint32 n_ranks = folder->trace->n_ranks;

  memset (event, 0, sizeof *event);
  event->kind = shape->kind;
  event->tag = shape->tag;
  event->word = shape->tag == CLEW_NO_TAG ? shape->word : NULL;
  if (shape->peer == CLEW_NO_PEER)
    return;
  event->forms = CLEW_PEER_FIXED | CLEW_PEER_RELATIVE;
  event->peer = shape->peer;
  event->offset = (shape->peer - (gint32) folder->rank + n_ranks) % n_ranks;
  event->offset -= event->offset > n_ranks / 2 ? n_ranks : 0;
}

static guint32
find_symbol (ClewRankFolder *folder, const ClewWholeCall *whole)
{
  gsize size = sizeof (Symbol) + whole->n_events * sizeof (ClewCallEvent);
  guint32 symbol;

  if (size > folder->latest_capacity)
    folder->latest = g_realloc (folder->latest, folder->latest_capacity = size);
  folder->latest->signature = *whole->call.signature;
  folder->latest->signature.site = clew_trace_line_of (folder->trace, whole->call.signature->site);
  for (guint i = 0; i < whole->n_events; i++)
    fill_event (folder, &folder->latest->events[i], &whole->events[i]);
  symbol = clew_table_add (folder->symbol_table, folder->latest, size);
  if (symbol == folder->symbols->len)
    g_ptr_array_add (folder->symbols, g_bytes_new (folder->latest, size));
  return symbol;
}

static ClewSpread
spread_of (double sum, guint64 n)
{
  return (ClewSpread){ n, sum / (double) n, sum / (double) n, sum };
}

static ClewCallTotals
time_call (ClewRankFolder *folder, ClewCall call)
{
  ClewCallTotals totals = { .count = call.repeats };
  gint64 end;

  if (call.signature->thread != folder->thread)
    turn_to_thread (folder, call.signature->thread);
  end = *folder->end;
  *folder->end = call.begin != CLEW_NO_TIME ? call.begin + MAX (call.duration, 0) : CLEW_NO_TIME;
  if (call.duration != CLEW_NO_TIME)
    totals.duration = spread_of ((double) call.duration, MAX (call.repeats, 1));
  if (call.begin != CLEW_NO_TIME && end != CLEW_NO_TIME)
    totals.gap = spread_of (call.begin > end ? (double) ((guint64) call.begin - end) : 0, 1);
  return totals;
}

static void
add_call (gpointer data, const ClewWholeCall *whole)
{
  ClewRankFolder *folder = data;
  ClewCallTotals totals = time_call (folder, whole->call);
  double size = 0;

  for (guint i = 0; i < whole->n_events; i++)
    size += (double) whole->events[i].size;
  if (whole->n_events > 0)
    totals.size = spread_of (size, 1);
  clew_folder_add (folder->terms, find_symbol (folder, whole), &totals);
}

static void
restart (gpointer data)
{
  ClewRankFolder *folder = data;

  clear_folder (folder);
  init_folder (folder, folder->trace, folder->rank);
}

const ClewCallSink clew_rank_folder_sink = { add_call, restart };

/* Returns: the call that makes @event (nullable), for traces that have only the events. */
static const char *
guess_call (const ClewCallEvent *event)
{
  static const char *const names[CLEW_N_KINDS] = { "MPI_Send", "MPI_Recv", "MPI_Bcast" };
  g_autofree char *name = NULL;

  if (event == NULL || event->kind == CLEW_KIND_USER)
    return g_intern_static_string (event == NULL ? "?" : "clew_event");
  if (event->word == NULL
      || (event->kind != CLEW_KIND_COLLECTIVE && !clew_word_names_multicast (event->word)))
    return g_intern_static_string (names[event->kind] != NULL ? names[event->kind] : "?");
  name = g_strconcat ("MPI_", event->word, NULL);
  name[4] = g_ascii_toupper (name[4]);
  return g_intern_string (name);
}

static void
fill_call (const ClewRankFolder *folder, ClewLoopItem *item, GBytes *bytes,
           const ClewCallTotals *totals)
{
  gsize size;
  const Symbol *symbol = g_bytes_get_data (bytes, &size);
  const ClewSignature *signature = &symbol->signature;
  ClewSpread *spreads[] = { &item->totals.duration, &item->totals.gap, &item->totals.size };

  g_array_append_vals (item->events, symbol->events,
                       (size - sizeof *symbol) / sizeof (ClewCallEvent));
  item->call = signature->name;
  if (item->call == NULL)
    item->call = guess_call (item->events->len > 0 ? symbol->events : NULL);
  item->site = *clew_trace_site (folder->trace, signature->site);
  item->site.caller = item->site.innermost = item->site.alike = 0;
  item->thread = signature->thread;
  item->flags = signature->flags;
  item->totals = *totals;
  for (gsize i = 0; i < G_N_ELEMENTS (spreads); i++)
    {
      spreads[i]->least = spreads[i]->most = spreads[i]->sum;
      spreads[i]->most_rank = spreads[i]->n > 0 ? folder->rank : 0;
    }
}

static ClewLoopItem *
add_item (const ClewRankFolder *folder, GPtrArray *items, guint32 repeat)
{
  ClewLoopItem *item = clew_loop_items_add (items, repeat);

  clew_strides_add (item->ranks, (ClewStride){ folder->rank, 1, 1 });
  return item;
}

static void
add_items (const ClewRankFolder *folder, GPtrArray *items, guint32 body, guint *next_totals)
{
  const GArray *terms = clew_grammar_terms (folder->grammar, body);

  for (guint i = 0; i < terms->len; i++)
    {
      ClewTerm term = CLEW_TERM (terms, i);
      GPtrArray *home = term.count > 1 ? add_item (folder, items, term.count)->items : items;

      if (term.what & CLEW_BODY)
        add_items (folder, home, term.what, next_totals);
      else
        fill_call (folder, add_item (folder, home, 0), folder->symbols->pdata[term.what],
                   &g_array_index (folder->totals, ClewCallTotals, (*next_totals)++));
    }
}

ClewLoops *
clew_rank_folder_finish (ClewRankFolder *folder)
{
  ClewLoops *loops = clew_loops_new_empty (folder->trace->n_ranks);

  add_items (folder, loops->items, clew_folder_finish (folder->terms), &(guint){ 0 });
  clear_folder (folder);
  g_free (folder);
  return loops;
}
