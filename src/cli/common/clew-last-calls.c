#include "clew-last-calls.h"

#include "clew-call-work.h"
#include "clew-end-wording.h"
#include "clew-ranks.h"

#define MAX_ROWS 32
#define MAX_AWAITED 3

static const struct
{
  const char *key;
  const char *text;
} wheres[] = {
  [CLEW_WHERE_INSIDE] = { "inside", N_ ("inside") },
  [CLEW_WHERE_POLLING] = { "polling", N_ ("polling") },
  [CLEW_WHERE_OUTSIDE] = { "after", N_ ("after") },
};

static const char *const states[] = {
  [CLEW_STANDING_FINISHED] = "finished",
  [CLEW_STANDING_WAITING] = "waiting",
  [CLEW_STANDING_RUNNING] = "running",
  [CLEW_STANDING_DIED] = "died",

};

typedef struct
{
  guint32 rank;
  const ClewThreadStanding *thread;
  const ClewSignature *signature;
  GArray *awaited; /* shapes */
  char *then;      /* what became of it after the call, or nothing */
} LastCall;

/* Last calls that read alike. */
typedef struct
{
  const LastCall *example;
  char *awaited;
  GArray *ranks;
} Row;

typedef struct
{
  const ClewTrace *trace;
  GPtrArray *rows;
} Listing;

static void
clear_last_call (gpointer data)
{
  g_array_unref (((LastCall *) data)->awaited);
  g_free (((LastCall *) data)->then);
}

/* Adds each thread that is inside a call or polls, and the one that tells most of the rank. */
static void
add_rank (GArray *calls, const ClewStandings *standings, guint32 rank)
{
  const ClewTrace *trace = standings->trace;
  const ClewStanding *standing = &standings->ranks[rank];
  const ClewThreadStanding *main = clew_standing_get_main (standing);

  if (main != NULL && main->call == CLEW_NONE && standing->threads[0].call != CLEW_NONE)
    main = &standing->threads[0];
  CLEW_FOREACH_THREAD (thread, standing)
    {
      GString *then;

      if (thread->call == CLEW_NONE
          || (thread->where == CLEW_WHERE_OUTSIDE
              && (thread != main || standing->state == CLEW_STANDING_FINISHED)))
        continue;
      then = g_string_new (NULL);
      if (thread == main)
        clew_append_rank_end (then, standings, rank);
      g_array_append_vals (
          calls,
          (&(LastCall){ rank, thread, clew_trace_call (trace, rank, thread->call).signature,
                        clew_trace_list_awaited (trace, rank, thread->call),
                        g_string_free (then, FALSE) }),
          1);
    }
}

/* Returns: (transfer full) (element-type LastCall) */
static GArray *
find_last_calls (const ClewStandings *standings, const GArray *ranks)
{
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (LastCall));

  g_array_set_clear_func (calls, clear_last_call);
  for (guint i = 0; i < ranks->len; i++)
    add_rank (calls, standings, CLEW_INDEX (ranks, i));
  return calls;
}

static char *
describe_awaited (const ClewTrace *trace, const GArray *shapes)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MIN (shapes->len, MAX_AWAITED); i++)
    {
      const ClewShape *shape = clew_trace_nth_shape (trace, CLEW_INDEX (shapes, i));

      g_string_append (text, i > 0 ? ", " : "");
      if (shape->tag == CLEW_NO_TAG && shape->word == NULL)
        g_string_append_c (text, CLEW_KIND_LETTERS[shape->kind]);
      else
        g_string_append (text, shape->name);
      g_string_append_c (text, ' ');
      clew_append_peers (text, trace, shape);
      g_string_set_size (text, strlen (g_strchomp (text->str)));
      if (shape->comm != 0)
        g_string_append_printf (text, _ (" on comm %u"), clew_trace_comm (trace, shape->comm)->id);
    }
  clew_append_rest (text, MAX_AWAITED, shapes->len);
  return g_string_free (text, FALSE);
}

static void
row_free (gpointer data)
{
  Row *row = data;

  g_array_unref (row->ranks);
  g_free (row->awaited);
  g_free (row);
}

/* Returns: (transfer full) (element-type Row) */
static GPtrArray *
group_calls (const ClewTrace *trace, const GArray *calls, gboolean tell_awaited)
{
  g_autoptr (GHashTable) known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *rows = g_ptr_array_new_with_free_func (row_free);

  CLEW_FOREACH (const LastCall, last, calls)
    {
      g_autofree char *awaited =
          tell_awaited ? describe_awaited (trace, last->awaited) : g_strdup ("");
      g_autofree char *key =
          g_strdup_printf ("%d %p %u %s %s", last->thread->where, last->signature->name,
                           clew_trace_line_of (trace, last->signature->site), awaited, last->then);
      Row *row = g_hash_table_lookup (known, key);

      if (row == NULL)
        {
          row = g_new (Row, 1);
          *row = (Row){ last, g_steal_pointer (&awaited), clew_indices_new () };
          g_ptr_array_add (rows, row);
          g_hash_table_insert (known, g_steal_pointer (&key), row);
        }
      if (row->ranks->len == 0 || CLEW_INDEX (row->ranks, row->ranks->len - 1) != last->rank)
        clew_indices_add (row->ranks, last->rank);
    }
  return rows;
}

static void
fill_grid (ClewGrid *grid, gconstpointer data)
{
  const Listing *listing = data;

  CLEW_FOREACH_POINTER (const Row, row, listing->rows)
    {
      clew_ranks_append_folded (clew_grid_cell (grid), CLEW_INDICES (row->ranks), row->ranks->len,
                                CLEW_GRID_RANK_PARTS);
      clew_grid_text (grid, _ (wheres[row->example->thread->where].text));
      clew_grid_text (grid, row->example->signature->name);
      clew_grid_text (grid, row->awaited);
      clew_grid_site (grid, clew_trace_site (listing->trace, row->example->signature->site));
      clew_grid_text (grid, row->example->then);
      clew_grid_end_row (grid);
    }
}

void
clew_last_calls_print (const ClewStandings *standings, const GArray *ranks)
{
  const ClewTrace *trace = standings->trace;
  static const ClewGridColumn columns[] = {
    { N_ ("ranks") },  { N_ ("state") },    { N_ ("call") }, { N_ ("waits for") },
    { N_ ("source") }, { N_ ("function") }, { N_ ("then") }, { NULL },
  };
  g_autoptr (GArray) calls = find_last_calls (standings, ranks);
  g_autoptr (GPtrArray) rows = group_calls (trace, calls, TRUE);

  if (rows->len == 0)
    return;
  /* In a large job every rank may wait for another peer, and yet all at a few lines. */
  if (rows->len > MAX_ROWS)
    {
      g_ptr_array_unref (rows);
      rows = group_calls (trace, calls, FALSE);
    }
  printf ("\n%s\n", _ ("Where the trace ends:"));
  clew_grid_print (columns, fill_grid, &(Listing){ trace, rows });
}

void
clew_last_calls_to_json (ClewJson *json, const ClewStandings *standings, const GArray *ranks)
{
  const ClewTrace *trace = standings->trace;
  g_autoptr (GArray) calls = find_last_calls (standings, ranks);

  clew_json_begin_array (json, "last_calls");
  CLEW_FOREACH (const LastCall, last, calls)
    {
      clew_json_begin_object (json, NULL);
      clew_json_unsigned (json, "rank", last->rank);
      clew_json_unsigned (json, "thread", last->signature->thread);
      clew_json_string (json, "state", wheres[last->thread->where].key);
      if (standings->ranks[last->rank].state != CLEW_STANDING_UNKNOWN)
        clew_json_string (json, "standing", states[standings->ranks[last->rank].state]);
      if (last->then[0] != '\0')
        clew_json_string (json, "then", last->then);
      clew_json_string (json, "call", last->signature->name);
      clew_json_site (json, trace, last->signature->site);
      clew_json_begin_array (json, "waits_for");
      for (guint j = 0; j < last->awaited->len; j++)
        {
          clew_json_begin_object (json, NULL);
          clew_json_shape (json, trace,
                           clew_trace_nth_shape (trace, CLEW_INDEX (last->awaited, j)));
          clew_json_end_object (json);
        }
      clew_json_end_array (json);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
}
