#include "clew-typing.h"

static void
test_split (void)
{
  static const char *const cases[][2] = {
    { "a; b", "a;|b;" },
    { " ;; # a;\n /* b; */", "" },
    { "print \"a;#\" // c;", "print \"a;#\";" },
    { "a /* ; */ b ;c", "a /* ; */ b;|c;" },
    { "print \"open", "print \"open;" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (GStrv) statements = clew_split_statements (cases[i][0]);
      g_autofree char *joined = g_strjoinv ("|", statements);

      g_assert_cmpstr (joined, ==, cases[i][1]);
    }
}

static void
test_last_semicolon (void)
{
  g_assert_false (clew_lacks_last_semicolon (""));
  g_assert_false (clew_lacks_last_semicolon ("a; # b\n"));
  g_assert_true (clew_lacks_last_semicolon ("a # b;\n"));
}

static void
test_needs_selection (void)
{
  g_assert_true (clew_needs_selection ("? break after m.a[0], (select)"));
  g_assert_false (clew_needs_selection ("break after failure; select m;"));
  g_assert_false (clew_needs_selection ("break after selected;"));
}

static void
test_complete (void)
{
  g_autoptr (GPtrArray) known = g_ptr_array_new ();
  g_autoptr (GPtrArray) words = NULL;
  g_autofree char *common = NULL;

  g_ptr_array_add (known, (gpointer) "R_pivot");
  g_ptr_array_add (known, (gpointer) "W_pivot");
  words = clew_complete (clew_last_word ("ch c = (R_"), known, "tag pile = 2; tag pivot = 1;");
  common = clew_common_prefix (words);
  g_assert_cmpuint (words->len, ==, 2);
  g_assert_cmpstr (words->pdata[0], ==, "R_pile");
  g_assert_cmpstr (common, ==, "R_pi");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/typing/split", test_split);
  g_test_add_func ("/typing/last-semicolon", test_last_semicolon);
  g_test_add_func ("/typing/needs-selection", test_needs_selection);
  g_test_add_func ("/typing/complete", test_complete);
  return g_test_run ();
}
