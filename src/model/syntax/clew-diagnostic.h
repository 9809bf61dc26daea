/* Errors and warnings that point into a script. */
#pragma once

#include "clew-base.h"

typedef struct
{
  gboolean is_error; /* or a warning */
  char *source;      /* the script's name */
  guint line;        /* from 1 */
  guint column;      /* from 1, in characters */
  guint length;      /* in characters, within the line; at least 1 */
  char *cause;       /* one sentence, with any suggestion */
  char *text;        /* "source:line:column: cause", then the line with a caret under the place */
} ClewDiagnostic;

typedef struct
{
  const char *name;
  const char *text;
  gboolean has_replacements; /* U+FFFD stands for bytes that were not UTF-8 */
} ClewSource;

/* A range of bytes. */
typedef struct
{
  const ClewSource *source;
  guint32 start;
  guint32 end;
} ClewTextSpan;

/* Returns: (transfer full): the span's text on one line. */
char *clew_span_text (ClewTextSpan span);

/* An error on its way up. It is no GError because a condition's error becomes a warning. */
typedef struct
{
  ClewTextSpan span;
  char *cause;
} ClewFault;

static inline void
clew_fault_clear (ClewFault *fault)
{
  g_clear_pointer (&fault->cause, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewFault, clew_fault_clear)

void clew_fault_set (ClewFault *fault, ClewTextSpan span, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Sets the fault, and is FALSE. */
#define clew_fail(...) (clew_fault_set (__VA_ARGS__), FALSE)

/* Returns: (transfer full): an array for ClewDiagnostics. */
GPtrArray *clew_diagnostics_new (void);

void clew_diagnostics_warn (GPtrArray *diagnostics, ClewTextSpan span, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Adds @fault as an error, and sets @error to its text. */
void clew_diagnostics_add_fault (GPtrArray *diagnostics, const ClewFault *fault, GError **error);

/* Returns: (transfer full): "; did you mean "step"?" for the nearest of @known (element-type utf8),
 * or "" if none is near. */
char *clew_suggest (const char *word, const GPtrArray *known);
