#include "clew-node-table.h"

#include "clew-csv.h"
#include "clew-files.h"
#include "clew-long-sort.h"
#include "clew-meter.h"

#define TOTALS "count(any)", "sum(size)"

static const char *const usual_columns[][9] = {
  [CLEW_NODE_EVENT] = { "pid", "index", "peer", "tag", "size", "line", "time", "duration" },
  [CLEW_NODE_CHAIN] = { "pid", "ordinal", TOTALS },
  [CLEW_NODE_BEHAVIOUR] = { "pid", "pattern", TOTALS },
  [CLEW_NODE_INSTANCE] = { "ordinal", "behaviours", "classes", TOTALS },
  [CLEW_NODE_PHASE] = { "ordinal", TOTALS },
};

static void
add_once (GPtrArray *words, const char *word)
{
  if (!g_ptr_array_find_with_equal_func (words, word, g_str_equal, NULL))
    g_ptr_array_add (words, (gpointer) word);
}

static void
add_fields_of_user_events (GPtrArray *expressions, const ClewTrace *trace)
{
  for (guint32 shape = 0; shape < trace->n_shapes; shape++)
    {
      const GArray *fields = clew_trace_fields (trace, clew_trace_nth_shape (trace, shape));

      for (guint i = 0; i < fields->len; i++)
        add_once (expressions, g_array_index (fields, ClewField, i).name);
    }
}

static void
add_computed_attributes (GPtrArray *expressions, ClewScript *script, ClewMatch *match)
{
  g_autoptr (ClewScript) blank = clew_script_new (match->tree->trace);
  g_autoptr (GPtrArray) given = clew_script_list_words (blank, NULL, CLEW_WORDS_ATTRIBUTES);
  g_autoptr (GPtrArray) all = clew_script_list_words (script, match, CLEW_WORDS_ATTRIBUTES);

  for (guint i = 0; i < all->len; i++)
    if (!g_ptr_array_find (given, all->pdata[i], NULL))
      add_once (expressions, all->pdata[i]);
}

static void
add_queries (GPtrArray *expressions, ClewScript *script, const ClewNodeTable *table)
{
  GPtrArray *results = clew_script_get_results (script);

  CLEW_FOREACH_POINTER (const ClewResult, result, results)
    if (result->match == table->match && g_strcmp0 (result->node_name, table->node_name) == 0
        && result->expression != NULL)
      add_once (expressions, result->expression);
}

/* Returns: (transfer container): expressions, ended by NULL. */
static GPtrArray *
suggest_columns (const ClewNodeTable *table, ClewScript *script)
{
  const ClewTree *tree = table->match->tree;
  GPtrArray *expressions = g_ptr_array_new ();

  if (table->nodes->len > 0)
    {
      ClewNodeKind kind = clew_tree_kind (tree, CLEW_INDEX (table->nodes, 0));

      for (const char *const *usual = usual_columns[kind]; *usual != NULL; usual++)
        add_once (expressions, *usual);
      if (kind == CLEW_NODE_EVENT)
        add_fields_of_user_events (expressions, tree->trace);
      add_computed_attributes (expressions, script, table->match);
      add_queries (expressions, script, table);
    }
  g_ptr_array_add (expressions, NULL);
  return expressions;
}

static gboolean
add_columns (ClewNodeTable *table, ClewScript *script, const char *const *expressions,
             gboolean are_suggested, GCancellable *cancellable, GError **error)
{
  for (const char *const *expression = expressions; *expression != NULL; expression++)
    {
      g_autoptr (ClewColumn) column = NULL;

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      column = clew_script_evaluate (script, table->match, table->node_name, *expression,
                                     are_suggested ? NULL : error);
      if (are_suggested && (column == NULL || column->scalars->len == 0))
        continue;
      if (column == NULL)
        return FALSE;
      g_ptr_array_add (table->titles, g_strdup (*expression));
      g_ptr_array_add (table->columns, g_steal_pointer (&column));
    }
  return TRUE;
}

ClewNodeTable *
clew_node_table_new (ClewScript *script, ClewMatch *match, const char *node_name,
                     const char *const *expressions, GCancellable *cancellable, GError **error)
{
  g_autoptr (ClewColumn) rows = clew_script_evaluate (script, match, node_name, "0", error);
  g_autoptr (GPtrArray) suggested = NULL;
  g_autoptr (ClewNodeTable) table = NULL;

  if (rows == NULL)
    return NULL;
  table = g_atomic_rc_box_new0 (ClewNodeTable);
  table->match = clew_match_ref (match);
  table->node_name = clew_intern (node_name);
  table->nodes = g_array_ref (rows->nodes);
  table->titles = g_ptr_array_new_with_free_func (g_free);
  table->columns = g_ptr_array_new_with_free_func ((GDestroyNotify) clew_column_unref);
  g_ptr_array_add (table->titles, g_strdup ("node"));
  g_ptr_array_add (table->titles, g_strdup ("name"));

  if (expressions == NULL)
    {
      suggested = suggest_columns (table, script);
      expressions = (const char *const *) suggested->pdata;
    }
  if (!add_columns (table, script, expressions, suggested != NULL, cancellable, error))
    return NULL;
  return g_steal_pointer (&table);
}

static void
clear_table (gpointer data)
{
  ClewNodeTable *table = data;

  clew_match_unref (table->match);
  g_array_unref (table->nodes);
  g_ptr_array_unref (table->titles);
  g_ptr_array_unref (table->columns);
}

CLEW_DEFINE_REFERENCES (ClewNodeTable, table, clew_node_table, clear_table)

static ClewValue
value_at (const ClewNodeTable *table, guint32 row, guint field)
{
  return clew_column_value (table->columns->pdata[field - CLEW_TABLE_FIRST_VALUE], row);
}

static const char *
name_at (const ClewNodeTable *table, guint32 row)
{
  return clew_tree_name (table->match->tree, CLEW_INDEX (table->nodes, row));
}

/* The rows are the nodes of one name in pre-order, which is just how a place counts them. */
static void
append_place (GString *out, const ClewNodeTable *table, guint32 row)
{
  gboolean has_root = CLEW_INDEX (table->nodes, 0) == 0;

  g_string_append (out, table->match->name);
  if (row > 0 || !has_root)
    g_string_append_printf (out, ".%s[%u]", table->node_name, row - has_root);
}

static void
append_items (GString *out, ClewValue value, guint max_items)
{
  for (guint32 i = 0; i < MIN (value.length, max_items); i++)
    {
      if (i > 0)
        g_string_append (out, ", ");
      clew_scalar_append (out, value.items[i]);
    }
  if (value.length > max_items)
    g_string_append (out, ", …");
}

void
clew_node_table_append_field (GString *out, const ClewNodeTable *table, guint32 row, guint field,
                              guint max_items)
{
  if (field == CLEW_TABLE_PLACE)
    append_place (out, table, row);
  else if (field == CLEW_TABLE_NAME)
    g_string_append (out, name_at (table, row));
  else
    append_items (out, value_at (table, row, field), max_items);
}

typedef struct
{
  const ClewNodeTable *table;
  guint field;
  int direction;
} Sorting;

static int
compare_values (ClewValue a, ClewValue b, int direction)
{
  if (a.length == 0 || b.length == 0)
    return (a.length == 0) - (b.length == 0);
  for (guint32 i = 0; i < MIN (a.length, b.length); i++)
    {
      int order = clew_scalar_compare (a.items[i], b.items[i]);

      if (order != 0)
        return order * direction;
    }
  return clew_compare_indices (&a.length, &b.length) * direction;
}

static int
compare_rows (gconstpointer row_a, gconstpointer row_b, gpointer data)
{
  const Sorting *by = data;
  guint32 a = *(const guint32 *) row_a;
  guint32 b = *(const guint32 *) row_b;

  if (by->field == CLEW_TABLE_PLACE)
    return clew_compare_indices (row_a, row_b) * by->direction;
  if (by->field == CLEW_TABLE_NAME)
    return g_strcmp0 (name_at (by->table, a), name_at (by->table, b)) * by->direction;
  return compare_values (value_at (by->table, a, by->field), value_at (by->table, b, by->field),
                         by->direction);
}

GArray *
clew_node_table_sort (const ClewNodeTable *table, guint field, gboolean descending,
                      GCancellable *cancellable)
{
  Sorting by = { table, field, descending ? -1 : 1 };
  g_autoptr (GArray) order = clew_indices_new ();

  for (guint32 row = 0; row < table->nodes->len; row++)
    clew_indices_add (order, row);
  return clew_long_sort (order, compare_rows, &by, cancellable) ? g_steal_pointer (&order) : NULL;
}

static gboolean
is_text (const ClewNodeTable *table, guint32 row, guint field)
{
  ClewValue value;

  if (field < CLEW_TABLE_FIRST_VALUE)
    return TRUE;
  value = value_at (table, row, field);
  return value.length > 1 || (value.length == 1 && value.items[0].type == CLEW_SCALAR_STRING);
}

static void
end_csv_field (GString *out, const ClewNodeTable *table, guint field)
{
  g_string_append (out, field + 1 < table->titles->len ? "," : "\r\n");
}

static void
append_csv_row (GString *out, const ClewNodeTable *table, guint32 row, GString *scratch)
{
  for (guint field = 0; field < table->titles->len; field++)
    {
      clew_node_table_append_field (g_string_truncate (scratch, 0), table, row, field, G_MAXUINT);
      if (is_text (table, row, field))
        clew_csv_append_text (out, scratch->str);
      else
        g_string_append (out, scratch->str);
      end_csv_field (out, table, field);
    }
}

gboolean
clew_node_table_export (const ClewNodeTable *table, const GArray *order, const char *path,
                        GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) csv = g_string_new (NULL);
  g_autoptr (GString) scratch = g_string_new (NULL);

  for (guint field = 0; field < table->titles->len; field++)
    {
      clew_csv_append_text (csv, table->titles->pdata[field]);
      end_csv_field (csv, table, field);
    }
  clew_meter_begin (cancellable, _ ("Writing the rows"), order->len);
  for (guint32 i = 0; i < order->len && clew_meter_tick (cancellable, i); i++)
    append_csv_row (csv, table, CLEW_INDEX (order, i), scratch);
  return !g_cancellable_set_error_if_cancelled (cancellable, error)
         && clew_save_text (path, csv->str, error);
}
