#include "clew-json.h"

#include "clew-decimal.h"
#include "clew-trace.h"

#include <math.h>

static void
put_string (FILE *stream, const char *text)
{
  g_autofree char *mended = NULL;

  if (!g_utf8_validate (text, -1, NULL))
    text = mended = g_utf8_make_valid (text, -1);
  putc_unlocked ('"', stream);
  for (const guchar *at = (const guchar *) text; *at != '\0'; at++)
    {
      /* JSON allows U+007F to U+009F as they are, but a terminal would obey them. */
      gboolean is_high_control = at[0] == 0xC2 && at[1] < 0xA0;

      at += is_high_control;
      if (is_high_control || g_ascii_iscntrl (*at))
        {
          fprintf (stream, "\\u%04x", *at);
          continue;
        }
      if (*at == '"' || *at == '\\')
        putc_unlocked ('\\', stream);
      putc_unlocked (*at, stream);
    }
  putc_unlocked ('"', stream);
}

static void
begin_value (ClewJson *json, const char *key)
{
  if (json->after_value)
    fputs_unlocked (", ", json->stream);
  if (key != NULL)
    {
      put_string (json->stream, key);
      fputs_unlocked (": ", json->stream);
    }
}

static void
end_value (ClewJson *json)
{
  json->after_value = json->depth > 0;
  if (json->depth == 0)
    putc_unlocked ('\n', json->stream);
}

static void
put_literal (ClewJson *json, const char *key, const char *literal)
{
  begin_value (json, key);
  fputs_unlocked (literal, json->stream);
  end_value (json);
}

static void
begin_container (ClewJson *json, const char *key, char bracket)
{
  begin_value (json, key);
  putc_unlocked (bracket, json->stream);
  json->depth++;
  json->after_value = FALSE;
}

static void
end_container (ClewJson *json, char bracket)
{
  g_assert (json->depth > 0);
  putc_unlocked (bracket, json->stream);
  json->depth--;
  end_value (json);
}

void
clew_json_begin_object (ClewJson *json, const char *key)
{
  begin_container (json, key, '{');
}

void
clew_json_end_object (ClewJson *json)
{
  end_container (json, '}');
}

void
clew_json_begin_array (ClewJson *json, const char *key)
{
  begin_container (json, key, '[');
}

void
clew_json_end_array (ClewJson *json)
{
  end_container (json, ']');
}

void
clew_json_null (ClewJson *json, const char *key)
{
  put_literal (json, key, "null");
}

void
clew_json_boolean (ClewJson *json, const char *key, gboolean value)
{
  put_literal (json, key, value ? "true" : "false");
}

void
clew_json_integer (ClewJson *json, const char *key, gint64 value)
{
  put_literal (json, key, clew_decimal_signed (&(ClewDecimal){ 0 }, value));
}

void
clew_json_unsigned (ClewJson *json, const char *key, guint64 value)
{
  put_literal (json, key, clew_decimal_unsigned (&(ClewDecimal){ 0 }, value));
}

void
clew_json_real (ClewJson *json, const char *key, double value)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (isfinite (value))
    clew_scalar_append (text, CLEW_REAL (value));
  put_literal (json, key, text->len > 0 ? text->str : "null");
}

void
clew_json_seconds (ClewJson *json, const char *key, gint64 nanoseconds)
{
  if (nanoseconds == CLEW_NO_TIME)
    clew_json_null (json, key);
  else
    put_literal (json, key, clew_decimal_seconds (&(ClewDecimal){ 0 }, nanoseconds));
}

void
clew_json_string (ClewJson *json, const char *key, const char *value)
{
  if (value == NULL)
    {
      clew_json_null (json, key);
      return;
    }
  begin_value (json, key);
  put_string (json->stream, value);
  end_value (json);
}

void
clew_json_scalar (ClewJson *json, const char *key, ClewScalar value)
{
  if (value.type == CLEW_SCALAR_INTEGER)
    clew_json_integer (json, key, value.integer);
  else if (value.type == CLEW_SCALAR_REAL)
    clew_json_real (json, key, value.real);
  else
    clew_json_string (json, key, value.string);
}

void
clew_json_indices (ClewJson *json, const char *key, const guint32 *indices, guint n_indices)
{
  clew_json_begin_array (json, key);
  for (guint i = 0; i < n_indices; i++)
    clew_json_unsigned (json, NULL, indices[i]);
  clew_json_end_array (json);
}
