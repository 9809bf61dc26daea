/* Integers and times as exact decimal text, quickly and the same in every locale. */
#pragma once

#include <glib.h>

/* Room for one number. */
typedef struct
{
  char text[24];
} ClewDecimal;

/* Each returns text that lies within @room. */
const char *clew_decimal_unsigned (ClewDecimal *room, guint64 value);
const char *clew_decimal_signed (ClewDecimal *room, gint64 value);

/* Gives @nanoseconds in seconds, with no needless zeros: "0.25", "3.0". */
const char *clew_decimal_seconds (ClewDecimal *room, gint64 nanoseconds);

/* Reads seconds such as "0.25" or "1e-3", to the nearest nanosecond.
 * Returns: whether @text is a number whose size is at most @limit nanoseconds. */
gboolean clew_decimal_parse_seconds (const char *text, gint64 limit, gint64 *nanoseconds);
