#include "clew-draft.h"

#include "clew-lexer.h"
#include "clew-trace.h"

#define LINE_WIDTH 88
#define LONGEST_NAME 48

void
clew_draft_init (ClewDraft *draft)
{
  *draft = (ClewDraft){ g_string_new (NULL), g_hash_table_new (NULL, NULL) };
}

void
clew_draft_clear (ClewDraft *draft)
{
  g_string_free (draft->text, TRUE);
  g_hash_table_unref (draft->names);
}

/* Returns: (transfer full): the last run of letters, digits and underscores in @text that stands
 * outside brackets, and before any suffix such as ".constprop.0". */
static char *
last_identifier (const char *text)
{
  GString *name = g_string_new (NULL);
  gboolean is_over = FALSE;
  int depth = 0;

  for (const char *at = text; *at != '\0' && (depth > 0 || *at != '.'); at++)
    {
      gboolean belongs = depth == 0 && (g_ascii_isalnum (*at) || *at == '_');

      depth += (strchr ("(<[{", *at) != NULL) - (depth > 0 && strchr (")>]}", *at) != NULL);
      if (belongs && is_over)
        g_string_truncate (name, 0);
      if (belongs && name->len < LONGEST_NAME && (name->len > 0 || g_ascii_isalpha (*at)))
        g_string_append_c (name, *at);
      is_over = !belongs;
    }
  while (name->len > 0 && name->str[name->len - 1] == '_')
    g_string_truncate (name, name->len - 1);
  return g_string_free (name, FALSE);
}

const char *
clew_name_of_function (const char *function)
{
  g_autofree char *name = last_identifier (function != NULL ? function : "");

  return *name != '\0' && g_ascii_strcasecmp (name, "main") != 0 ? g_intern_string (name) : NULL;
}

/* Defining one of these would hide a built-in name that models and queries need. */
static gboolean
is_reserved (const char *name)
{
  static const char *const built_ins[] = {
    "pid",  "nprocs", "peer",     "xor",      "proc",  "group", "precedes", "parallel", "file",
    "line", "size",   "function", "duration", "time",  "idle",  "source",   "dest",     "count",
    "sum",  "min",    "max",      "mean",     "index", "comm",  "root",     "sort",     NULL,
  };

  return g_strv_contains (clew_keywords, name) || g_strv_contains (built_ins, name)
         || (strchr (CLEW_KIND_LETTERS "B", name[0]) != NULL
             && (name[1] == '\0' || name[1] == '_'));
}

const char *
clew_draft_take_name (ClewDraft *draft, const char *wish)
{
  g_autofree char *stem = g_strconcat (is_reserved (wish) ? "in_" : "", wish, NULL);
  const char *name = g_intern_string (stem);

  for (guint number = 2; !g_hash_table_add (draft->names, (gpointer) name); number++)
    {
      g_autofree char *numbered = g_strdup_printf ("%s_%u", stem, number);

      name = g_intern_string (numbered);
    }
  return name;
}

/* Returns: the length of the next piece of @text. A condition, a count or a string stays whole. */
static gsize
measure_piece (const char *text)
{
  gboolean in_string = FALSE;
  guint depth = 0;
  gsize length = 1;

  for (; text[length] != '\0' && (text[length] != ' ' || in_string || depth > 0); length++)
    if (text[length] == '"')
      in_string = !in_string;
    else if (in_string)
      continue;
    else if (text[length] == '[' || (text[length] == '(' && (depth > 0 || text[length - 1] == '^')))
      depth++;
    else if (depth > 0 && strchr ("])", text[length]) != NULL)
      depth--;
  return length;
}

static void
append_wrapped (GString *out, const char *text, const char *indent)
{
  gsize column = 0;

  for (gsize length; *text != '\0'; text += length, column += length)
    {
      length = measure_piece (text);
      /* A statement's last word gets no line of its own. */
      if (column > 0 && column + length > LINE_WIDTH && text[length - 1] != ';')
        {
          g_string_append_printf (out, "\n%s", indent);
          column = strlen (indent);
        }
      g_string_append_len (out, text, (gssize) length);
    }
  g_string_append_c (out, '\n');
}

void
clew_draft_define (ClewDraft *draft, const char *keyword, const char *name, const char *body)
{
  g_autofree char *statement = g_strdup_printf ("%s %s = %s;", keyword, name, body);

  append_wrapped (draft->text, statement, "   ");
}

void
clew_draft_comment (ClewDraft *draft, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *line = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  line = g_strconcat ("# ", g_strdelimit (text, "\r\n", ' '), NULL);
  append_wrapped (draft->text, line, "#");
}
