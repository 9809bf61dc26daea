/* From a source line to its code. */
#include "clew-debug-info-private.h"

typedef struct
{
  const char *file;
  guint64 line;
  guint64 bias;
  GArray *ranges;
  Dwarf_Die unit;
  Dwarf_Files *files;
} Search;

static gboolean
is_wanted_file (Search *search, const char *name)
{
  const char *path = clew_unit_path (&search->unit, name);
  gsize length = strlen (search->file);

  return path != NULL && g_str_has_suffix (path, search->file)
         && (strlen (path) == length || path[strlen (path) - length - 1] == '/');
}

static void
add_range (const Search *search, guint64 start, guint64 end)
{
  ClewAddressRange range = { search->bias + start, search->bias + end };

  if (start < end)
    g_array_append_val (search->ranges, range);
}

static void
search_table (Search *search)
{
  Dwarf_Lines *lines;
  size_t n_lines = 0;

  dwarf_getsrclines (&search->unit, &lines, &n_lines);
  for (size_t i = 0; i + 1 < n_lines; i++)
    {
      Dwarf_Line *line = dwarf_onesrcline (lines, i);
      Dwarf_Addr start = 0;
      Dwarf_Addr end = 0;
      bool is_last = false;
      int number = 0;

      dwarf_lineno (line, &number);
      dwarf_lineendsequence (line, &is_last);
      if ((guint64) number != search->line || is_last
          || !is_wanted_file (search, dwarf_linesrc (line, NULL, NULL)))
        continue;
      dwarf_lineaddr (line, &start);
      dwarf_lineaddr (dwarf_onesrcline (lines, i + 1), &end);
      add_range (search, start, end);
    }
}

static gboolean
is_inlined_at_line (Search *search, Dwarf_Die *die)
{
  return dwarf_tag (die) == DW_TAG_inlined_subroutine
         && clew_die_number (die, DW_AT_call_line) == search->line
         && is_wanted_file (
             search,
             dwarf_filesrc (search->files, clew_die_number (die, DW_AT_call_file), NULL, NULL));
}

static void
search_inlined (Search *search, Dwarf_Die *parent, guint depth)
{
  Dwarf_Addr base, start, end;
  Dwarf_Die die;

  if (depth > CLEW_MAX_NESTING || dwarf_child (parent, &die) != 0)
    return;
  do
    if (!is_inlined_at_line (search, &die))
      search_inlined (search, &die, depth + 1);
    else
      for (ptrdiff_t at = 0; (at = dwarf_ranges (&die, at, &base, &start, &end)) > 0;)
        add_range (search, start, end);
  while (dwarf_siblingof (&die, &die) == 0);
}

static gboolean
has_wanted_file (Search *search)
{
  size_t n_files = 0;

  dwarf_getsrcfiles (&search->unit, &search->files, &n_files);
  for (size_t i = 0; i < n_files; i++)
    if (is_wanted_file (search, dwarf_filesrc (search->files, i, NULL, NULL)))
      return TRUE;
  return FALSE;
}

void
clew_debug_info_find_line (ClewDebugInfo *info, const char *file, guint64 line, guint64 bias,
                           GArray *ranges)
{
  Dwarf *dwarf = clew_debug_info_get_dwarf (info);
  Search search = { file, line, bias, ranges };

  for (Dwarf_CU *each = NULL;
       dwarf != NULL && dwarf_get_units (dwarf, each, &each, NULL, NULL, &search.unit, NULL) == 0;)
    if (has_wanted_file (&search))
      {
        Dwarf_Die whole = clew_unit_get_whole (&search.unit);

        search_table (&search);
        search_inlined (&search, &whole, 0);
      }
}
