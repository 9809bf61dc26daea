/* An XML trace that is read in pieces is the one that a single pass gives. */
#include "scratch.h"
#include "xml-pieces.h"

#define PATH "trace.xml"
#define N_SEEDS (60 / SEEDS_DIVISOR)
#define N_RANKS 24

#define ROOT "<trace version='1' ranks='3'>"
#define RANK_0 "<rank id='0'><send to='1'/></rank>"
#define RANK_1 "<rank id='1'><recv from='0'/></rank>"

static void
save (const char *text, gssize length)
{
  g_unlink (PATH);
  g_assert_true (g_file_set_contents (PATH, text, length, NULL));
}

static void
append_event (GString *text, GRand *rand)
{
  int number = g_rand_int_range (rand, 1, N_RANKS);

  switch (g_rand_int_range (rand, 0, 6))
    {
    case 0:
      g_string_append_printf (text, "<send to='%d' file='a.c' line='%d'/>", number, number);
      break;
    case 1:
      g_string_append_printf (text, "<send to='0' site='%d' tag='halo'/>", number % 2 + 1);
      break;
    case 2:
      g_string_append_printf (text, "<send to='0' comm='%d' function='café'/>", number);
      break;
    case 3:
      g_string_append_printf (text, "<multicast to='0 %d'/><!-- a comment -->", number);
      break;
    case 4:
      g_string_append_printf (text, "<aside kind='null-peer' of='send' line='%d'/>\n", number);
      break;
    default:
      g_string_append_printf (text, "<user name='u'><field name='n' value='%d'/></user>", number);
    }
}

static void
test_random_traces (void)
{
  /* The bytes of "é" are other letters in the last two, and each piece must know. */
  static const char *const declarations[] = {
    "",
    "\uFEFF<?xml version='1.0'?>\r\n",
    "<?xml version='1.0' encoding='ISO-8859-1'?>",
    "<?xml version='1.0' encoding='windows-1251'?>",
  };

  for (guint32 seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_autoptr (GString) text = g_string_new (declarations[seed % G_N_ELEMENTS (declarations)]);

      g_string_append (text, "<trace ranks='" G_STRINGIFY (N_RANKS) "'><tag id='4' name='halo'/>");
      g_string_append (text, "<comm id='3' members='0 2'/><site id='1' file='a.c' line='5'/>"
                             "<site id='2' line='6' caller='1'/>");
      for (guint32 i = 0; i < N_RANKS; i++)
        {
          g_string_append_printf (text, "<rank id='%u'>", (i * 7 + seed) % N_RANKS);
          for (int n_left = g_rand_int_range (rand, 0, 12); n_left > 0; n_left--)
            append_event (text, rand);
          g_string_append (text, "</rank>\r\n");
        }
      save (g_string_append (text, "</trace><!-- the end -->")->str, -1);
      g_assert_true (pieces_agree (PATH, 1));
      g_assert_true (pieces_agree (PATH, g_rand_int_range (rand, 2, 2000)));
    }
}

static void
test_all_that_a_recording_holds (void)
{
  g_autofree char *text = NULL;

  g_file_get_contents (g_test_get_filename (G_TEST_DIST, "trace_io", "version-1.xml", NULL), &text,
                       NULL, NULL);
  save (text, -1);
  g_assert_true (pieces_agree (PATH, 1));
}

static void
test_doubts (void)
{
  static const char *const texts[] = {
    ROOT RANK_0 "<!-- " RANK_1 " --></trace>",
    ROOT RANK_0 "<![CDATA[" RANK_1 "]]></trace>",
    ROOT RANK_0 "<?old " RANK_1 "?></trace>",
    ROOT RANK_0 "<old>" RANK_1 "</old></trace>",
    ROOT RANK_0 "</trace><!-- " RANK_1 " -->",
    ROOT RANK_0 "</trace>" RANK_1 "</trace>",
    "<!DOCTYPE trace [<!ATTLIST recv size CDATA '8'>]>" ROOT RANK_0 RANK_1 "</trace>",
    ROOT RANK_0 "<tag id='0' name='late'/>" RANK_1 "</trace>",
    ROOT RANK_0 RANK_1 RANK_0 "</trace>",
    ROOT RANK_0 "<rank id='1' hots='a'/></trace>",
    ROOT RANK_0 "<rank id='3'/></trace>",
    ROOT RANK_0 RANK_1,
  };
  static const char ended_early[] = ROOT RANK_0 "</trace>\0" RANK_1 "</trace>";

  save (ROOT RANK_0 RANK_1 "</trace>", -1);
  g_assert_true (pieces_agree (PATH, 1));
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      save (texts[i], -1);
      g_assert_false (pieces_agree (PATH, 1));
    }
  save (ended_early, sizeof ended_early - 1);
  g_assert_false (pieces_agree (PATH, 1));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/xml-pieces/random-traces", test_random_traces);
  g_test_add_func ("/xml-pieces/all-that-a-recording-holds", test_all_that_a_recording_holds);
  g_test_add_func ("/xml-pieces/doubts", test_doubts);
  return run_tests_in_scratch_folder ();
}
