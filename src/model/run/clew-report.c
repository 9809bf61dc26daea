/* The reports on queries and breakpoints. */

#include "clew-report.h"

#include "clew-ranks.h"
#include "clew-wording.h"

#define MOST_ROWS 20
#define MOST_ITEMS 16
#define MOST_PARENTS 8
#define MOST_GROUPS 6

void
clew_report_rest (GString *out, const char *indent, guint shown, guint total)
{
  if (total <= shown)
    return;
  g_string_append (out, indent);
  g_string_append_printf (out, ngettext ("... %u more\n", "... %u more\n", total - shown),
                          total - shown);
}

static void
append_place (GString *out, const ClewResult *result, guint32 node)
{
  g_autofree char *place = clew_tree_place (result->match->tree, node);

  g_string_append_printf (out, "  %s", place);
}

/* Returns: one past the last of the rows, from @first, that have its value. */
static guint32
find_run_end (const ClewColumn *values, guint32 first)
{
  guint32 end = first + 1;

  while (end < values->nodes->len
         && clew_value_equal (clew_column_value (values, first), clew_column_value (values, end)))
    end++;
  return end;
}

/* A long list is folded into runs of equal values, so that an outlier still shows. */
static void
report_values (GString *out, const ClewResult *result)
{
  const ClewColumn *values = result->values;
  guint32 n_rows = values->nodes->len;
  guint32 row = 0;

  g_string_append_printf (out, _ ("%s, for each %s:\n"), result->expression, result->node_name);
  if (n_rows == 0)
    g_string_append (out, _ ("  the tree has no such node\n"));
  for (guint line = 0; row < n_rows && line < MOST_ROWS; line++)
    {
      guint32 end = n_rows > MOST_ROWS ? find_run_end (values, row) : row + 1;

      append_place (out, result, CLEW_INDEX (values->nodes, row));
      if (end - row > 1)
        g_string_append_printf (
            out, ngettext (" and the next %u", " and the next %u", end - row - 1), end - row - 1);
      g_string_append (out, ": ");
      clew_value_append (out, clew_column_value (values, row), MOST_ITEMS);
      g_string_append_c (out, '\n');
      row = end;
    }
  clew_report_rest (out, "  ", row, n_rows);
}

static void
report_assertion (GString *out, const ClewResult *result)
{
  guint n_nodes = result->values->nodes->len;

  if (result->holds)
    g_string_append_printf (out, _ ("Assertion holds for each %s: %s\n"), result->node_name,
                            result->expression);
  else if (result->failed_at->len == 0)
    g_string_append_printf (out, _ ("Assertion failed, as no %s has a value to test: %s\n"),
                            result->node_name, result->expression);
  else
    g_string_append_printf (out,
                            ngettext ("Assertion failed at %u of %u %s node: %s\n",
                                      "Assertion failed at %u of %u %s nodes: %s\n", n_nodes),
                            result->failed_at->len, n_nodes, result->node_name, result->expression);

  for (guint i = 0; i < result->evidence->len; i++)
    {
      const char *evidence = g_ptr_array_index (result->evidence, i);

      append_place (out, result,
                    CLEW_INDEX (result->values->nodes, CLEW_INDEX (result->failed_at, i)));
      g_string_append_printf (out, "%s%s\n", *evidence != '\0' ? ": " : "", evidence);
    }
  clew_report_rest (out, "  ", result->evidence->len, result->failed_at->len);
}

static void
append_groups (GString *out, const ClewPartition *partition, guint32 parent)
{
  guint32 first = clew_start_of (partition->ends, parent);
  guint32 n_groups = CLEW_INDEX (partition->ends, parent) - first;

  for (guint32 group = first; group < first + MIN (n_groups, MOST_GROUPS); group++)
    {
      guint32 size = CLEW_INDEX (partition->member_ends, group)
                     - clew_start_of (partition->member_ends, group);

      g_string_append_printf (out, ngettext ("%s %u child with ", "%s %u children with ", size),
                              group > first ? "," : ":", size);
      clew_value_append (out, clew_column_value (partition->groups, group), MOST_GROUPS);
    }
  g_string_append (out, n_groups > MOST_GROUPS ? ", ...\n" : "\n");
}

static void
report_partition (GString *out, const ClewResult *result)
{
  const ClewPartition *partition = result->partition;

  g_string_append_printf (out, _ ("Partition %s groups the children of each %s by %s:\n"),
                          partition->name, result->node_name, result->expression);
  for (guint32 i = 0; i < MIN (partition->parents->len, MOST_PARENTS); i++)
    {
      append_place (out, result, CLEW_INDEX (partition->parents, i));
      append_groups (out, partition, i);
    }
  clew_report_rest (out, "  ", MOST_PARENTS, partition->parents->len);
}

static void
report_view (GString *out, const ClewResult *result)
{
  g_string_append_printf (out, _ ("%s, through the partition %s\n"), result->match->name,
                          result->partition->name);
}

static void
report_selection (GString *out, const ClewResult *result)
{
  g_autofree char *place = clew_tree_place (result->match->tree, result->node);

  g_string_append_printf (out, _ ("Selected %s.\n"), place);
}

static void
append_sites (GString *out, const ClewStopReport *stop)
{
  g_autoptr (GArray) lines = clew_sites_merge_lines (stop->trace, stop->sites);
  guint n_known = 0;

  CLEW_FOREACH (const ClewSiteRanks, site, lines)
    {
      g_autoptr (GString) place = g_string_new (NULL);
      g_autofree char *ranks = NULL;

      if (!clew_append_site (place, stop->trace, site->site) || ++n_known > MOST_PARENTS)
        continue;
      ranks = clew_ranks_to_text (site->ranks, CLEW_REPORT_PARTS);
      g_string_append_printf (out, _ ("  %s: process %s\n"), place->str, ranks);
    }
  clew_report_rest (out, "  ", MOST_PARENTS, n_known);
}

static void
report_stop (GString *out, const ClewResult *result)
{
  const ClewStopReport *stop = result->stop;
  g_autoptr (GArray) lowered = clew_indices_new ();
  g_autofree char *ranks = NULL;

  for (guint i = 0; i < MIN (stop->lines->len, MOST_ROWS); i++)
    g_string_append_printf (out, "%s\n", g_array_index (stop->lines, ClewStopReportLine, i).folded);
  clew_report_rest (out, "", MOST_ROWS, stop->lines->len);
  append_sites (out, stop);

  for (guint32 rank = 0; rank < stop->trace->n_ranks; rank++)
    if (stop->cut[rank].lowered)
      clew_indices_add (lowered, rank);
  if (lowered->len > 0)
    g_string_append_printf (out,
                            ngettext ("  Process %s is held back: it waits for something that lies "
                                      "past the breakpoint.\n",
                                      "  Processes %s are held back: they wait for something that "
                                      "lies past the breakpoint.\n",
                                      lowered->len),
                            ranks = clew_ranks_to_text (lowered, CLEW_REPORT_PARTS));
}

static void
report_match (GString *out, const ClewResult *result)
{
  clew_report_match (out, result->match);
}

char *
clew_result_report (const ClewResult *result)
{
  static void (*const reporters[]) (GString * out, const ClewResult *result) = {
    [CLEW_RESULT_MATCH] = report_match,         [CLEW_RESULT_PRINT] = report_values,
    [CLEW_RESULT_SHOW] = report_values,         [CLEW_RESULT_ASSERT] = report_assertion,
    [CLEW_RESULT_PARTITION] = report_partition, [CLEW_RESULT_VIEW] = report_view,
    [CLEW_RESULT_SELECT] = report_selection,    [CLEW_RESULT_BREAK] = report_stop,
  };
  GString *out = g_string_new (NULL);

  reporters[result->kind](out, result);
  return g_string_free (out, FALSE);
}
