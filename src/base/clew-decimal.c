#include "clew-decimal.h"

#include <math.h>

#define PLACES 9
#define SECOND G_GINT64_CONSTANT (1000000000)

static char *
end_of (ClewDecimal *room)
{
  char *end = room->text + sizeof room->text - 1;

  *end = '\0';
  return end;
}

/* Writes at least @min_digits digits that end at @end. Returns: their start. */
static char *
prepend_digits (char *end, guint64 value, int min_digits)
{
  for (; value > 0 || min_digits > 0; value /= 10, min_digits--)
    *--end = (char) ('0' + value % 10);
  return end;
}

static char *
prepend_sign (char *start, gint64 value)
{
  if (value < 0)
    *--start = '-';
  return start;
}

static guint64
magnitude (gint64 value)
{
  return value < 0 ? -(guint64) value : (guint64) value;
}

const char *
clew_decimal_unsigned (ClewDecimal *room, guint64 value)
{
  return prepend_digits (end_of (room), value, 1);
}

const char *
clew_decimal_signed (ClewDecimal *room, gint64 value)
{
  return prepend_sign (prepend_digits (end_of (room), magnitude (value), 1), value);
}

const char *
clew_decimal_seconds (ClewDecimal *room, gint64 nanoseconds)
{
  guint64 fraction = magnitude (nanoseconds) % SECOND;
  int places = PLACES;
  char *start;

  for (; places > 1 && fraction % 10 == 0; places--)
    fraction /= 10;
  start = prepend_digits (end_of (room), fraction, places);
  *--start = '.';
  return prepend_sign (prepend_digits (start, magnitude (nanoseconds) / SECOND, 1), nanoseconds);
}

/* Reads plain decimals digit by digit: a double cannot hold the nanoseconds of a calendar time. */
static gboolean
parse_plain (const char *text, gint64 *nanoseconds)
{
  const char *at = text + (*text == '-');
  gint64 whole = 0;
  gint64 fraction = 0;

  if (!g_ascii_isdigit (*at))
    return FALSE;
  for (; g_ascii_isdigit (*at); at++)
    if ((whole = whole * 10 + (*at - '0')) >= G_MAXINT64 / SECOND)
      return FALSE;
  at += *at == '.';
  for (gint64 unit = SECOND / 10; unit > 0 && g_ascii_isdigit (*at); unit /= 10)
    fraction += unit * (*at++ - '0');
  fraction += *at >= '5' && *at <= '9';
  while (g_ascii_isdigit (*at))
    at++;
  *nanoseconds = (*text == '-' ? -1 : 1) * (whole * SECOND + fraction);
  return *at == '\0';
}

gboolean
clew_decimal_parse_seconds (const char *text, gint64 limit, gint64 *nanoseconds)
{
  if (!parse_plain (text, nanoseconds))
    {
      char *end;
      double real = g_ascii_strtod (text, &end) * SECOND;

      if (end == text || *end != '\0' || strpbrk (text, "xX") || !(fabs (real) <= (double) limit))
        return FALSE;
      *nanoseconds = llround (real);
    }
  return ABS (*nanoseconds) <= limit;
}
