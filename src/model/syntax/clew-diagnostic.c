#include "clew-diagnostic.h"

/* How many characters of a long line are shown on each side of the place. */
#define CONTEXT 70

#define LONGEST_COMPARED 64

char *
clew_span_text (ClewTextSpan span)
{
  GString *out = g_string_new (NULL);

  for (const char *at = span.source->text + span.start; at < span.source->text + span.end; at++)
    if (!g_ascii_isspace (*at))
      g_string_append_c (out, *at);
    else if (out->len > 0 && out->str[out->len - 1] != ' ')
      g_string_append_c (out, ' ');
  return g_string_free (out, FALSE);
}

void
clew_fault_set (ClewFault *fault, ClewTextSpan span, const char *format, ...)
{
  va_list arguments;

  clew_fault_clear (fault);
  va_start (arguments, format);
  *fault = (ClewFault){ span, g_strdup_vprintf (format, arguments) };
  va_end (arguments);
}

static void
free_diagnostic (gpointer data)
{
  ClewDiagnostic *diagnostic = data;

  g_free (diagnostic->source);
  g_free (diagnostic->cause);
  g_free (diagnostic->text);
  g_free (diagnostic);
}

GPtrArray *
clew_diagnostics_new (void)
{
  return g_ptr_array_new_with_free_func (free_diagnostic);
}

static void
append_excerpt (GString *out, const ClewDiagnostic *diagnostic, const char *line, const char *place)
{
  guint before = MIN (diagnostic->column - 1, CONTEXT);
  guint marked = MIN (diagnostic->length, CONTEXT);
  const char *first = g_utf8_offset_to_pointer (place, -(glong) before);
  const char *end = place;

  for (guint shown = 0; shown < marked + CONTEXT && strchr ("\r\n", *end) == NULL; shown++)
    end = g_utf8_next_char (end);
  g_string_append_printf (out, "\n%s%.*s\n    ", first > line ? " ..." : "    ",
                          (int) (end - first), first);
  for (const char *at = first; at < place; at = g_utf8_next_char (at))
    g_string_append (out, *at == '\t'                               ? "\t"
                          : g_unichar_iswide (g_utf8_get_char (at)) ? "  "
                                                                    : " ");
  for (guint i = 0; i < marked; i++)
    g_string_append_c (out, i == 0 ? '^' : '~');
}

static const ClewDiagnostic *
add_diagnostic (GPtrArray *diagnostics, gboolean is_error, ClewTextSpan span, const char *cause)
{
  ClewDiagnostic *diagnostic = g_new (ClewDiagnostic, 1);
  const char *line = span.source->text;
  const char *place = line + span.start;
  GString *text = g_string_new (NULL);

  *diagnostic = (ClewDiagnostic){ is_error, g_strdup (span.source->name), .line = 1 };
  for (const char *end; (end = line + strcspn (line, "\r\n")) < place; line = end + 1)
    diagnostic->line += end[0] != '\r' || end[1] != '\n';
  diagnostic->column = g_utf8_strlen (line, place - line) + 1;
  diagnostic->length = g_utf8_strlen (place, MIN (span.end - span.start, strcspn (place, "\r\n")));
  diagnostic->length = MAX (diagnostic->length, 1);
  diagnostic->cause = g_strdup (cause);

  g_string_printf (text, "%s:%u:%u: %s%s", diagnostic->source, diagnostic->line, diagnostic->column,
                   is_error ? "" : _ ("warning: "), cause);
  append_excerpt (text, diagnostic, line, place);
  diagnostic->text = g_string_free (text, FALSE);
  g_ptr_array_add (diagnostics, diagnostic);
  return diagnostic;
}

void
clew_diagnostics_warn (GPtrArray *diagnostics, ClewTextSpan span, const char *format, ...)
{
  g_autofree char *cause = NULL;
  va_list arguments;

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  add_diagnostic (diagnostics, FALSE, span, cause);
}

void
clew_diagnostics_add_fault (GPtrArray *diagnostics, const ClewFault *fault, GError **error)
{
  g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_MODEL,
                       add_diagnostic (diagnostics, TRUE, fault->span, fault->cause)->text);
}

/* Counts insertions, deletions, changes and swaps of neighbours. Case is free. */
static guint
edit_distance (const char *a, gsize a_length, const char *b, gsize b_length)
{
  guint8 cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];

  for (gsize i = 0; i <= a_length; i++)
    for (gsize j = 0; j <= b_length; j++)
      {
        if (i == 0 || j == 0)
          {
            cost[i][j] = i + j;
            continue;
          }
        cost[i][j] =
            MIN (MIN (cost[i - 1][j], cost[i][j - 1]) + 1,
                 cost[i - 1][j - 1] + (g_ascii_tolower (a[i - 1]) != g_ascii_tolower (b[j - 1])));
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
          cost[i][j] = MIN (cost[i][j], cost[i - 2][j - 2] + 1);
      }
  return cost[a_length][b_length];
}

char *
clew_suggest (const char *word, const GPtrArray *known)
{
  gsize length = MIN (strlen (word), LONGEST_COMPARED);
  guint best = (length + 1) / 3 + 1;
  const char *nearest = NULL;

  CLEW_FOREACH_POINTER (const char, other, known)
    {
      guint distance = edit_distance (word, length, other, MIN (strlen (other), LONGEST_COMPARED));

      if (distance < best && !g_str_equal (word, other))
        {
          best = distance;
          nearest = other;
        }
    }
  return nearest != NULL ? g_strdup_printf (_ ("; did you mean \"%s\"?"), nearest) : g_strdup ("");
}
