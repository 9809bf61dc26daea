/* JSON written as a stream, since a listing may have millions of items.
 *
 *   ClewJson json = { stdout };
 *
 *   clew_json_begin_object (&json, NULL);
 *   clew_json_integer (&json, "ranks", 4);
 *   clew_json_end_object (&json);
 *
 * Every value takes its @key, which is NULL in an array and for the outermost value. The text is
 * the same in every locale, is safe for a terminal, and ends with a newline. */
#pragma once

#include "clew-base.h"

#include <stdio.h>

typedef struct
{
  FILE *stream;
  guint depth;
  gboolean after_value;
} ClewJson;

void clew_json_begin_object (ClewJson *json, const char *key);
void clew_json_end_object (ClewJson *json);
void clew_json_begin_array (ClewJson *json, const char *key);
void clew_json_end_array (ClewJson *json);

void clew_json_null (ClewJson *json, const char *key);
void clew_json_boolean (ClewJson *json, const char *key, gboolean value);
void clew_json_integer (ClewJson *json, const char *key, gint64 value);
void clew_json_unsigned (ClewJson *json, const char *key, guint64 value);

/* A @value that is not finite becomes null. */
void clew_json_real (ClewJson *json, const char *key, double value);

/* Writes @nanoseconds as seconds, exactly. CLEW_NO_TIME becomes null. */
void clew_json_seconds (ClewJson *json, const char *key, gint64 nanoseconds);

/* NULL becomes null, and invalid UTF-8 is replaced. */
void clew_json_string (ClewJson *json, const char *key, const char *value);

void clew_json_scalar (ClewJson *json, const char *key, ClewScalar value);

/* Writes an array of ranks or other indices. */
void clew_json_indices (ClewJson *json, const char *key, const guint32 *indices, guint n_indices);
