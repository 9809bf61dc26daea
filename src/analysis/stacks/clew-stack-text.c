#include "clew-stack-text.h"

#include "clew-ranks.h"

#define MAX_LABEL 44
#define MAX_RANK_PARTS 8
#define MAX_REASONS 4
#define INDENT 3

char *
clew_stack_set_describe (const ClewStackSet *set)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s: ", set->job != NULL ? set->job : _ ("At the end of the trace"));
  g_string_append_printf (text, ngettext ("%u rank", "%u ranks", set->n_ranks), set->n_ranks);
  if (set->n_samples > 1)
    g_string_append_printf (
        text, ngettext (", %u sample in %g s", ", %u samples in %g s", set->n_samples),
        set->n_samples, set->seconds);
  if (set->n_folded > 0)
    g_string_append_printf (text,
                            ngettext ("; %u thread of MPI or Clew is left out",
                                      "; %u threads of MPI or Clew are left out", set->n_folded),
                            set->n_folded);
  return g_string_free (text, FALSE);
}

char *
clew_stack_set_describe_missing (const ClewStackSet *set)
{
  GString *text = g_string_new (NULL);
  g_autoptr (GArray) others = clew_indices_new ();

  for (guint i = 0; i < set->missing->len; i++)
    {
      const ClewUnseenRanks *missing = &g_array_index (set->missing, ClewUnseenRanks, i);
      g_autofree char *ranks = clew_ranks_name (missing->ranks, MAX_RANK_PARTS);

      if (missing->ranks->len == 0)
        g_string_append_printf (text, _ ("the job may have more ranks: %s\n"), missing->reason);
      else if (i >= MAX_REASONS)
        g_array_append_vals (others, missing->ranks->data, missing->ranks->len);
      else
        g_string_append_printf (text, _ ("no stack of %s: %s\n"), ranks, missing->reason);
    }
  if (others->len > 0)
    {
      g_autofree char *ranks = NULL;

      clew_indices_sort_unique (others);
      ranks = clew_ranks_name (others, MAX_RANK_PARTS);
      g_string_append_printf (text, _ ("no stack of %s, for other reasons\n"), ranks);
    }
  return g_strchomp (g_string_free (text, FALSE));
}

static gboolean
has_later_sibling (const GArray *rows, guint index)
{
  guint depth = g_array_index (rows, ClewStackRow, index).depth;

  while (++index < rows->len)
    {
      const ClewStackRow *row = &g_array_index (rows, ClewStackRow, index);

      if (row->depth < depth || (row->depth == depth && row->starts_branch))
        return row->depth == depth;
    }
  return FALSE;
}

/* @goes_on says for each depth whether another branch is to come there. */
static void
append_lines (GString *out, const ClewStackRow *row, const gboolean *goes_on)
{
  static const char *const lines[2][2][2] = {
    { { "   ", "|  " }, { "`- ", "+- " } },
    { { "   ", "│  " }, { "└─ ", "├─ " } },
  };
  gboolean is_utf8 = g_get_charset (NULL) != FALSE;

  for (guint depth = 1; depth <= row->depth; depth++)
    g_string_append (out,
                     lines[is_utf8][depth == row->depth && row->starts_branch][goes_on[depth]]);
}

/* A name in C++ is told by its end. */
static void
append_cell (GString *out, const char *text, glong width)
{
  glong length = g_utf8_strlen (text, -1);

  if (length > width)
    g_string_append_printf (out, "...%s", g_utf8_offset_to_pointer (text, length - width + 3));
  else
    g_string_append (out, text);
  g_string_append_printf (out, "%*s", (int) MAX (width - length, 0) + 2, "");
}

char *
clew_stack_set_to_text (const ClewStackSet *set, guint max_rows)
{
  g_autoptr (ClewStackTree) tree = clew_stack_tree_new (set, max_rows);
  g_autoptr (GArray) rows = clew_stack_tree_list_rows (tree);
  g_autofree gboolean *goes_on = g_new0 (gboolean, rows->len + 1);
  glong max_label = max_rows == CLEW_ALL_ROWS ? G_MAXINT : MAX_LABEL;
  glong label_width = 0;
  glong place_width = 0;
  GString *out = g_string_new (NULL);

  CLEW_FOREACH (const ClewStackRow, row, rows)
    {
      label_width = MAX (label_width, INDENT * (glong) row->depth
                                          + MIN (g_utf8_strlen (row->label, -1), max_label));
      place_width = MAX (place_width, g_utf8_strlen (row->place, -1));
    }
  for (guint i = 0; i < rows->len; i++)
    {
      const ClewStackRow *row = &g_array_index (rows, ClewStackRow, i);

      if (row->starts_branch)
        goes_on[row->depth] = has_later_sibling (rows, i);
      append_lines (out, row, goes_on);
      append_cell (out, row->label, label_width - INDENT * (glong) row->depth);
      append_cell (out, row->place, place_width);
      g_string_append_printf (out, "%s%s%s", row->ranks, *row->ranks && *row->state ? "  " : "",
                              row->state);
      while (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate (out, out->len - 1);
      g_string_append_c (out, '\n');
    }
  return g_string_free (out, FALSE);
}
