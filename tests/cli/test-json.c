#include "clew-json.h"

#include <math.h>

static void
test_values (void)
{
  g_autofree char *text = NULL;
  size_t size;
  ClewJson json = { open_memstream (&text, &size) };

  clew_json_begin_object (&json, NULL);
  clew_json_begin_array (&json, "a\"b");
  clew_json_string (&json, NULL, "\\\n\x7f\u00a0\xc2\x9b\xff");
  clew_json_string (&json, NULL, NULL);
  clew_json_real (&json, NULL, NAN);
  clew_json_scalar (&json, NULL, CLEW_REAL (2));
  clew_json_indices (&json, NULL, NULL, 0);
  clew_json_boolean (&json, NULL, TRUE);
  clew_json_end_array (&json);
  clew_json_seconds (&json, "t", -1500);
  clew_json_end_object (&json);
  fclose (json.stream);
  g_assert_cmpstr (
      text, ==,
      "{\"a\\\"b\": [\"\\\\\\u000a\\u007f\u00a0\\u009b\ufffd\", null, null, 2.0, [], true], "
      "\"t\": -0.0000015}\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/json/values", test_values);
  return g_test_run ();
}
