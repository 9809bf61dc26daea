#include "clew-decimal.h"

static void
test_write (void)
{
  ClewDecimal room;

  g_assert_cmpstr (clew_decimal_unsigned (&room, 0), ==, "0");
  g_assert_cmpstr (clew_decimal_unsigned (&room, G_MAXUINT64), ==, "18446744073709551615");
  g_assert_cmpstr (clew_decimal_signed (&room, G_MININT64), ==, "-9223372036854775808");
  g_assert_cmpstr (clew_decimal_seconds (&room, 0), ==, "0.0");
  g_assert_cmpstr (clew_decimal_seconds (&room, -1), ==, "-0.000000001");
  g_assert_cmpstr (clew_decimal_seconds (&room, 3250000000), ==, "3.25");
  g_assert_cmpstr (clew_decimal_seconds (&room, G_MININT64), ==, "-9223372036.854775808");
}

static void
test_parse (void)
{
  static const struct
  {
    const char *text;
    gint64 nanoseconds;
  } good[] = {
    { "2", 2000000000 },
    { "-0.25", -250000000 },
    { ".5", 500000000 },
    { "1e-3", 1000000 },
    { "0.0000000015", 2 },
    { "0.0000000014999", 1 },
    { "1798000000.123456789", 1798000000123456789 },
  };
  static const char *const bad[] = { "",    "-",    "1,5",  "1s",         "nan",
                                     "inf", "0x10", "1e30", "4000000001", "99999999999999999999" };
  const gint64 limit = 4000000000000000000;
  gint64 found;

  for (gsize i = 0; i < G_N_ELEMENTS (good); i++)
    {
      g_assert_true (clew_decimal_parse_seconds (good[i].text, limit, &found));
      g_assert_cmpint (found, ==, good[i].nanoseconds);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
    g_assert_false (clew_decimal_parse_seconds (bad[i], limit, &found));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/decimal/write", test_write);
  g_test_add_func ("/decimal/parse", test_parse);
  return g_test_run ();
}
