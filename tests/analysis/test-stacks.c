#include "clew-stack-text.h"

#define N_RANKS 100000
#define ODD_RANK 77777
#define SCREEN_ROWS 24
#define SCREEN_COLUMNS 120

static void
push (GArray *frames, const char *function, const char *module, guint32 line)
{
  ClewStackFrame frame = { { line != 0 ? clew_intern ("/home/a/app.c") : NULL,
                             clew_intern (function), clew_intern (module), line } };

  g_array_prepend_val (frames, frame);
}

static void
add_rank (ClewStackSet *set, guint32 rank, const GArray *frames)
{
  clew_stack_set_add_thread (
      set, (ClewSeenThread){ rank, 0, clew_stack_set_add_frames (set, frames), CLEW_STACK_STANDS });
}

/* Each stack has @depth frames, each from @width lines. One rank leaves the others half way. */
static ClewStackSet *
make_up (guint32 n_ranks, guint depth, gint32 width)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (depth);
  g_autoptr (GArray) frames = clew_frames_new ();
  ClewStackSet *set = clew_stack_set_new (n_ranks);
  ClewStackFrame step = { { clew_intern ("/home/a/app.c"), clew_intern ("step"),
                            clew_intern ("/home/a/app") } };

  for (guint32 rank = 0; rank < n_ranks; rank++)
    {
      g_array_set_size (frames, 0);
      for (guint i = 0; i < depth; i++)
        {
          step.site.line = g_rand_int_range (random, 1, width + 1);
          g_array_append_val (frames, step);
        }
      if (rank == ODD_RANK % n_ranks)
        {
          g_array_remove_range (frames, 0, depth - 1);
          push (frames, "lost", "/home/a/app", 99999);
        }
      add_rank (set, rank, frames);
    }
  clew_stack_set_finish (set);
  return set;
}

static void
assert_fits_screen (const ClewStackSet *set)
{
  g_autofree char *text = clew_stack_set_to_text (set, SCREEN_ROWS);
  g_autofree char *odd = g_strdup_printf ("lost +app.c:99999 +rank %u ", ODD_RANK % set->n_ranks);
  g_autofree char *all = g_strdup_printf ("ranks 0..%u\n", set->n_ranks - 1);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  g_test_message ("\n%s", text);
  g_assert_cmpuint (g_strv_length (lines) - 1, <=, SCREEN_ROWS);
  for (char **line = lines; *line != NULL; line++)
    g_assert_cmpint (g_utf8_strlen (*line, -1), <=, SCREEN_COLUMNS);
  g_assert_nonnull (strstr (text, all));
  g_assert_true (g_regex_match_simple (odd, text, 0, 0));
}

static void
test_many_ranks (void)
{
  g_autoptr (ClewStackSet) set = make_up (N_RANKS, 5, 12);

  g_assert_cmpuint (set->groups->len, >, N_RANKS / 2);
  assert_fits_screen (set);
}

static void
test_shapes (void)
{
  static const guint shapes[][2] = { { 2, 1 }, { 200, 1 }, { 40, 2 }, { 3, 5 } };

  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++)
    {
      g_autoptr (ClewStackSet) set = make_up (1000, shapes[i][0], shapes[i][1]);

      assert_fits_screen (set);
    }
}

/* Opening every counted row ends with each frame in a row of its own. */
static void
test_opening (void)
{
  g_autoptr (ClewStackSet) set = make_up (40, 12, 2);
  g_autoptr (ClewStackTree) tree = clew_stack_tree_new (set, CLEW_MIN_STACK_ROWS);

  for (guint n_opened = 0;; n_opened++)
    {
      g_autoptr (GArray) rows = clew_stack_tree_list_rows (tree);
      guint i = 0;

      while (i < rows->len && g_array_index (rows, ClewStackRow, i).kind == CLEW_STACK_ROW_FRAME)
        i++;
      if (i == rows->len)
        {
          g_assert_cmpuint (rows->len, ==, clew_trace_n_sites (set->sites));
          g_assert_cmpuint (n_opened, >, 0);
          return;
        }
      clew_stack_tree_open (tree, &g_array_index (rows, ClewStackRow, i));
    }
}

/* @stack has "function@module" for each frame, the outermost first. Only "app" has lines. */
static void
assert_folds (const char *stack, gboolean is_main, const char *wanted)
{
  g_auto (GStrv) words = g_strsplit (stack, " ", -1);
  g_autoptr (GArray) frames = clew_frames_new ();
  g_autoptr (GString) folded = g_string_new (NULL);

  for (char **word = words; *word != NULL; word++)
    {
      g_auto (GStrv) parts = g_strsplit (*word, "@", 2);
      g_autofree char *module = g_strconcat ("/home/a/", parts[1], NULL);

      push (frames, *parts[0] != '\0' ? parts[0] : NULL, module, g_str_equal (parts[1], "app"));
    }
  g_assert_cmpint (clew_frames_fold (frames, is_main), ==, wanted != NULL);
  for (guint i = frames->len; wanted != NULL && i-- > 0;)
    g_string_append_printf (folded, "%s%s", g_array_index (frames, ClewStackFrame, i).site.function,
                            i > 0 ? " " : "");
  g_assert_cmpstr (folded->str, ==, wanted != NULL ? wanted : "");
}

static void
test_folding (void)
{
  assert_folds (
      "@stripped __libc_start_main_impl@libc.so.6 @libc.so.6 main@app PMPI_Recv@libmpi.so.40 "
      "opal_progress@libopen-pal.so.40 sched_yield@libc.so.6",
      TRUE, "main MPI_Recv");
  assert_folds ("mpi_setup@app mpi_comm_split_f08_@libmpi_usempif08.so ompi_comm_split_f@"
                "libmpi_mpifh.so PMPI_Comm_split@libmpi.so",
                TRUE, "mpi_setup MPI_Comm_split");
  assert_folds ("main@app @libclew-mpich.so PMPI_Reduce@libmpich.so.12 @libmpich.so.12 add@app "
                "sleep@libc.so.6",
                TRUE, "main MPI_Reduce add sleep");
  assert_folds ("main@app PMPI_Wait@app progress@app poll@libc.so.6", TRUE, "main MPI_Wait");
  assert_folds ("clone@libc.so.6 start@libclew-shim.so work@app", FALSE, "work");
  assert_folds ("clone@libc.so.6 PMPI_Recv@libmpi.so.40", FALSE, "MPI_Recv");
  assert_folds ("clone@libc.so.6 @libpmix.so.2 loop@libevent.so epoll@libc.so.6", FALSE, NULL);
  assert_folds ("clone@libc.so.6 serve@libclew-openmpi.so poll@libc.so.6", FALSE, NULL);
}

static void
test_library (void)
{
  g_autoptr (ClewStackSet) set = clew_stack_set_new (3);
  g_autoptr (GArray) frames = clew_frames_new ();
  g_autofree char *text = NULL;

  push (frames, "main", "/home/a/app", 5);
  push (frames, "solve", "/home/a/app", 88);
  add_rank (set, 1, frames);
  push (frames, "KSPSolve", "/usr/lib/libpetsc.so", 0);
  push (frames, NULL, "/usr/lib/libpetsc.so", 0);
  push (frames, "VecNorm", "/usr/lib/libpetsc.so", 0);
  push (frames, "MPI_Allreduce", NULL, 0);
  add_rank (set, 0, frames);
  add_rank (set, 2, frames);
  clew_stack_set_finish (set);
  text = clew_stack_set_to_text (set, SCREEN_ROWS);
  g_assert_cmpstr (text, ==,
                   "main threads                ranks 0,1,2\n"
                   "main           app.c:5\n"
                   "solve          app.c:88     stands: 1\n"
                   "KSPSolve       libpetsc.so  ranks 0,2\n"
                   "... 2 frames   libpetsc.so\n"
                   "MPI_Allreduce               stands\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/stacks/folding", test_folding);
  g_test_add_func ("/stacks/library", test_library);
  g_test_add_func ("/stacks/shapes", test_shapes);
  g_test_add_func ("/stacks/opening", test_opening);
  g_test_add_func ("/stacks/many-ranks", test_many_ranks);
  return g_test_run ();
}
