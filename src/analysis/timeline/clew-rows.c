#include "clew-rows.h"

#include "clew-table.h"

gboolean
clew_row_order_parse (const char *name, ClewRowOrder *order)
{
  static const char *const names[] = { "rank", "class", "host" };

  for (*order = 0; *order < G_N_ELEMENTS (names); (*order)++)
    if (g_str_equal (name, names[*order]))
      return TRUE;
  return FALSE;
}

static void
mix (guint64 *key, guint64 value)
{
  *key = (*key ^ *key >> 29 ^ (value + 1)) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
}

static void
key_behaviours (const ClewTree *tree, guint32 top, guint64 *keys)
{
  const guint32 *shapes = clew_tree_get_shapes (tree);

  for (guint32 node = top; node < tree->nodes[top].end;)
    if (clew_tree_kind (tree, node) == CLEW_NODE_BEHAVIOUR)
      {
        mix (&keys[tree->nodes[node].datum], shapes[node]);
        node = tree->nodes[node].end;
      }
    else
      node++;
}

/* How often a rank polled in vain is chance. */
static void
key_calls (const ClewTrace *trace, guint64 *keys)
{
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      for (guint32 call = 0; call < clew_trace_n_calls (trace, rank); call++)
        {
          const ClewSignature *signature = clew_trace_call (trace, rank, call).signature;

          if (!(signature->flags & CLEW_CALL_FAILED_POLL))
            mix (&keys[rank],
                 (guintptr) signature->name + clew_trace_line_of (trace, signature->site));
        }
      for (guint32 event = clew_trace_first_event (trace, rank);
           event < clew_trace_events_end (trace, rank); event++)
        mix (&keys[rank], clew_trace_shape (trace, event)->kind);
    }
}

static char *
name_group (const ClewRank *first, ClewRowOrder order, guint group)
{
  if (order == CLEW_ROWS_BY_CLASS)
    return g_strdup_printf (_ ("class %u"), group);
  return g_strdup (first->host != NULL ? first->host : _ ("unknown host"));
}

/* Leaves each rank's group in .rows, and each group's size in .starts. */
static void
find_groups (ClewRows *rows, const ClewTrace *trace, ClewRowOrder order, const guint64 *keys)
{
  g_autoptr (ClewTable) table = clew_table_new ();

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      guint32 group = rows->rows[rank] = clew_table_add (table, &keys[rank], sizeof *keys);

      if (group == rows->starts->len)
        {
          clew_indices_add (rows->starts, 0);
          g_ptr_array_add (rows->names, name_group (clew_trace_rank (trace, rank), order, group));
        }
      CLEW_INDEX (rows->starts, group)++;
    }
}

ClewRows *
clew_rows_new (const ClewTrace *trace, ClewRowOrder order, const ClewTree *tree, guint32 node)
{
  ClewRows *rows = g_atomic_rc_box_new (ClewRows);
  g_autofree guint64 *keys = g_new0 (guint64, trace->n_ranks);

  *rows =
      (ClewRows){ trace->n_ranks, g_new (guint32, trace->n_ranks), g_new (guint32, trace->n_ranks),
                  clew_indices_new (), g_ptr_array_new_with_free_func (g_free) };
  if (order == CLEW_ROWS_BY_CLASS && tree != NULL)
    key_behaviours (tree, node, keys);
  else if (order == CLEW_ROWS_BY_CLASS)
    key_calls (trace, keys);
  for (guint32 rank = 0; order == CLEW_ROWS_BY_HOST && rank < trace->n_ranks; rank++)
    keys[rank] = (guintptr) clew_trace_rank (trace, rank)->host;
  if (order != CLEW_ROWS_BY_RANK)
    find_groups (rows, trace, order, keys);

  for (guint group = 1; group < rows->starts->len; group++)
    CLEW_INDEX (rows->starts, group) += CLEW_INDEX (rows->starts, group - 1);
  for (guint32 rank = trace->n_ranks; rank-- > 0;)
    {
      rows->rows[rank] =
          order == CLEW_ROWS_BY_RANK ? rank : --CLEW_INDEX (rows->starts, rows->rows[rank]);
      rows->ranks[rows->rows[rank]] = rank;
    }
  return rows;
}

static void
clear_rows (gpointer data)
{
  ClewRows *rows = data;

  g_free (rows->ranks);
  g_free (rows->rows);
  g_array_unref (rows->starts);
  g_ptr_array_unref (rows->names);
}

CLEW_DEFINE_REFERENCES (ClewRows, rows, clew_rows, clear_rows)

GArray *
clew_rows_list (const ClewRows *rows, guint32 first, guint32 end)
{
  GArray *ranks = g_array_append_vals (clew_indices_new (), rows->ranks + first, end - first);

  clew_indices_sort_unique (ranks);
  return ranks;
}
