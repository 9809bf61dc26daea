#include "clew-node-table.h"
#include "clew-trace-io.h"
#include "scratch.h"

static const char model[] = "pch all = any+ onall PROCS; match m = all;"
                            "with m foreach U_cell compute twice = 2 * index;";

static ClewNodeTable *
make_table (const char *node_name, const char *const *expressions)
{
  g_autoptr (ClewTrace) trace = clew_trace_open (
      g_test_get_filename (G_TEST_DIST, "document", "formulas.xml", NULL), NULL, NULL);
  g_autoptr (ClewScript) script = clew_script_new (trace);
  const ClewResult *result;

  g_assert_true (clew_script_run (script, "model", model, NULL, NULL));
  result = clew_script_get_results (script)->pdata[0];
  return clew_node_table_new (script, result->match, node_name, expressions, NULL, NULL);
}

static void
assert_export (const ClewNodeTable *table, gboolean descending, const char *expected)
{
  g_autoptr (GArray) order = clew_node_table_sort (table, CLEW_TABLE_FIRST_VALUE, descending, NULL);
  const char *path = "table.csv";
  g_autofree char *csv = NULL;

  g_assert_true (clew_node_table_export (table, order, path, NULL, NULL));
  g_assert_true (g_file_get_contents (path, &csv, NULL, NULL));
  g_assert_cmpstr (csv, ==, expected);
}

static void
test_formulas_stay_text (void)
{
  g_autoptr (ClewNodeTable) table = make_table ("U_cell", (const char *[]){ "v", "-index", NULL });

  assert_export (table, FALSE,
                 "\"node\",\"name\",\"v\",\"'-index\"\r\n"
                 "\"m.U_cell[3]\",\"U_cell\",-2.5,-3\r\n"
                 "\"m.U_cell[5]\",\"U_cell\",9,-5\r\n"
                 "\"m.U_cell[1]\",\"U_cell\",10,-1\r\n"
                 "\"m.U_cell[4]\",\"U_cell\",\"' @say \"\"a,b\"\";=2\",-4\r\n"
                 "\"m.U_cell[0]\",\"U_cell\",\"'=1+1\",0\r\n"
                 "\"m.U_cell[2]\",\"U_cell\",,-2\r\n");
}

static void
test_lists_are_text (void)
{
  g_autoptr (ClewNodeTable) table = make_table ("m", (const char *[]){ "index - 1", NULL });

  assert_export (table, TRUE,
                 "\"node\",\"name\",\"index - 1\"\r\n\"m\",\"m\",\"'-1, 0, 1, 2, 3, 4\"\r\n");
}

static void
test_empty_values_stay_last (void)
{
  g_autoptr (ClewNodeTable) table = make_table ("U_cell", (const char *[]){ "v", NULL });
  g_autoptr (GArray) order = clew_node_table_sort (table, CLEW_TABLE_FIRST_VALUE, TRUE, NULL);
  const guint32 expected[] = { 0, 4, 1, 5, 3, 2 };

  g_assert_cmpmem (order->data, order->len * sizeof (guint32), expected, sizeof expected);
}

static void
test_suggested_columns (void)
{
  g_autoptr (ClewNodeTable) table = make_table ("U_cell", NULL);
  g_autoptr (GString) titles = g_string_new (NULL);

  for (guint i = 0; i < table->titles->len; i++)
    g_string_append_printf (titles, "%s ", (char *) table->titles->pdata[i]);
  g_assert_cmpstr (titles->str, ==, "node name pid index tag v twice ");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/table/formulas-stay-text", test_formulas_stay_text);
  g_test_add_func ("/table/lists-are-text", test_lists_are_text);
  g_test_add_func ("/table/empty-values-stay-last", test_empty_values_stay_last);
  g_test_add_func ("/table/suggested-columns", test_suggested_columns);
  return run_tests_in_scratch_folder ();
}
