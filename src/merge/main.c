/* clew-merge: folds a recording that is too large for one machine into a summary file.
 *
 * Each process reads and folds only its share of the recording's ranks. The shares are subtrees of
 * the tree in which `clew loops` merges ranks, so both write the same file. */
#include "clew-code-owner.h"
#include "clew-loops-file.h"
#include "clew-recording.h"
#include "clew-trace-io.h"

#include <mpi.h>
#include <stdio.h>

#define EXIT_BAD_INPUT 2

/* MPI counts in ints, so a large summary goes in pieces. A shorter one is the last. */
#define PIECE_SIZE (1 << 26)

/* Some processes, and the ranks that they fold. */
typedef struct
{
  int first_process;
  int n_processes;
  guint32 first;
  guint32 end;
} Team;

static gboolean
split_team (Team team, Team halves[2])
{
  guint32 n_ranks = team.end - team.first;
  guint32 half;
  int n_lower;

  if (team.n_processes < 2 || n_ranks < 2)
    return FALSE;
  half = clew_loops_lower_half (n_ranks);
  n_lower = (int) (((guint64) team.n_processes * half + n_ranks / 2) / n_ranks);
  n_lower = MIN (n_lower, team.n_processes - 1);
  halves[0] = (Team){ team.first_process, n_lower, team.first, team.first + half };
  halves[1] = (Team){ team.first_process + n_lower, team.n_processes - n_lower, team.first + half,
                      team.end };
  return TRUE;
}

/* With more processes than ranks, some shares are empty. */
static Team
find_share (Team team, int process)
{
  Team halves[2];

  while (split_team (team, halves))
    team = halves[process >= halves[1].first_process];
  team.first = process == team.first_process ? team.first : team.end;
  return team;
}

static void
send_loops (const ClewLoops *loops, int process)
{
  g_autoptr (GBytes) bytes = clew_loops_encode (loops);
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  for (gsize at = 0; at <= size; at += PIECE_SIZE)
    MPI_Send (data + at, (int) MIN (size - at, PIECE_SIZE), MPI_BYTE, process, 0, MPI_COMM_WORLD);
}

static ClewLoops *
receive_loops (int process)
{
  GString *received = g_string_new (NULL);
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GError) error = NULL;
  ClewLoops *loops;

  for (int count = PIECE_SIZE; count == PIECE_SIZE;)
    {
      MPI_Status status;

      MPI_Probe (process, 0, MPI_COMM_WORLD, &status);
      MPI_Get_count (&status, MPI_BYTE, &count);
      g_string_set_size (received, received->len + count);
      MPI_Recv (received->str + received->len - count, count, MPI_BYTE, process, 0, MPI_COMM_WORLD,
                &status);
    }
  bytes = g_string_free_to_bytes (received);
  loops = clew_loops_decode (bytes, "clew-merge", &error);
  g_assert_no_error (error);
  return loops;
}

/* Afterwards the team's first process has all its ranks in @loops. */
static void
merge_up (Team team, int process, ClewLoops *loops)
{
  Team halves[2];

  if (!split_team (team, halves))
    return;
  merge_up (halves[process >= halves[1].first_process], process, loops);
  if (process == halves[0].first_process)
    clew_loops_merge (loops, receive_loops (halves[1].first_process));
  else if (process == halves[1].first_process)
    send_loops (loops, halves[0].first_process);
}

static GBytes *
gather_surveys (GBytes *own, int n_processes)
{
  g_autofree int *sizes = g_new (int, n_processes);
  g_autofree int *starts = g_new0 (int, n_processes + 1);
  int size = (int) g_bytes_get_size (own);
  char *all;

  MPI_Allgather (&size, 1, MPI_INT, sizes, 1, MPI_INT, MPI_COMM_WORLD);
  for (int i = 0; i < n_processes; i++)
    starts[i + 1] = starts[i] + sizes[i];
  all = g_malloc (starts[n_processes]);
  MPI_Allgatherv (g_bytes_get_data (own, NULL), size, MPI_BYTE, all, sizes, starts, MPI_BYTE,
                  MPI_COMM_WORLD);
  return g_bytes_new_take (all, starts[n_processes]);
}

/* Returns: (transfer full): the ranks that have a file, as the first process sees them. */
static GArray *
share_ranks (const char *path, int process)
{
  GArray *ranks = process == 0 ? clew_recording_list_ranks (path) : clew_indices_new ();
  guint32 n_ranks = clew_count_below (CLEW_INDICES (ranks), ranks->len, CLEW_MAX_RANKS);

  MPI_Bcast (&n_ranks, 1, MPI_UINT32_T, 0, MPI_COMM_WORLD);
  MPI_Bcast (g_array_set_size (ranks, n_ranks)->data, (int) n_ranks, MPI_UINT32_T, 0,
             MPI_COMM_WORLD);
  return ranks;
}

static void
say (const char *text)
{
  g_autofree char *printable = clew_printable (text);

  fprintf (stderr, "%s\n", printable);
}

static void
print_warnings (const char *path, const ClewTrace *trace)
{
  CLEW_FOREACH (const ClewNote, note, trace->notes)
    {
      g_autofree char *line = g_strdup_printf (_ ("%s: warning: %s"), path, note->text);

      if (note->kind != CLEW_NOTE_REMARK)
        say (line);
    }
}

static ClewLoops *
fold_share (const char *path, const GArray *ranks, Team everyone, int process, GError **error)
{
  Team share = find_share (everyone, process);
  guint32 from = clew_count_below (CLEW_INDICES (ranks), ranks->len, share.first);
  guint32 to = clew_count_below (CLEW_INDICES (ranks), ranks->len, share.end);
  g_autoptr (GBytes) survey = clew_recording_survey (path, CLEW_INDICES (ranks) + from, to - from);
  g_autoptr (GBytes) surveys = gather_surveys (survey, everyone.n_processes);
  g_autoptr (ClewReading) reading =
      clew_reading_new_for_share (path, surveys, share.first, share.end, error);
  ClewLoops *loops;

  if (reading == NULL)
    return NULL;
  loops = clew_loops_new_from_stream (reading, share.first, share.end, NULL, error);
  if (process == 0)
    print_warnings (path, clew_reading_get_outline (reading));
  return loops;
}

/* Returns: whether no process has an @error. The lowest that has one prints it. */
static gboolean
agree (const GError *error, int process)
{
  int lowest = error != NULL ? process : G_MAXINT;

  MPI_Allreduce (MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (error != NULL && lowest == process)
    say (error->message);
  return lowest == G_MAXINT;
}

static gboolean
merge (const char *given, const char *output, int process)
{
  g_autofree char *path = clew_trace_locate (given);
  g_autoptr (GArray) ranks = share_ranks (path, process);
  Team everyone = { .end = ranks->len > 0 ? CLEW_INDEX (ranks, ranks->len - 1) + 1 : 0 };
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewLoops) loops = NULL;

  MPI_Comm_size (MPI_COMM_WORLD, &everyone.n_processes);
  if (ranks->len == 0)
    g_set_error (&error, CLEW_ERROR, CLEW_ERROR_TRACE,
                 _ ("%s: not a recording's folder, or an empty one"), path);
  else
    loops = fold_share (path, ranks, everyone, process, &error);
  if (!agree (error, process))
    return FALSE;
  merge_up (everyone, process, loops);
  if (process == 0)
    clew_loops_save (loops, output, &error);
  return agree (error, process);
}

int
main (int argc, char **argv)
{
  g_autofree char *output = NULL;
  const GOptionEntry options[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_ ("The summary file to write"),
      N_ ("FILE") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = NULL;
  g_autoptr (GError) error = NULL;
  int process, thread_level;
  gboolean ok;

  clew_init_locale ();
  context = g_option_context_new (_ ("RECORDING -o FILE"));
  g_option_context_set_summary (context,
                                _ ("Fold a very large recording into loops. Run it under mpirun."));
  g_option_context_set_description (
      context, _ ("Example:\n  mpirun -n 16 clew-merge huge.trace -o huge.loops\n"));
  g_option_context_add_main_entries (context, options, GETTEXT_PACKAGE);
  g_option_context_add_main_entries (context, clew_library_options, GETTEXT_PACKAGE);
  if (g_option_context_parse (context, &argc, &argv, &error) && (argc != 2 || output == NULL))
    g_set_error (&error, CLEW_ERROR, CLEW_ERROR_USAGE,
                 _ ("usage: mpirun -n N clew-merge RECORDING -o FILE"));

  MPI_Init_thread (NULL, NULL, MPI_THREAD_FUNNELED, &thread_level);
  MPI_Comm_rank (MPI_COMM_WORLD, &process);
  ok = agree (error, process) && merge (argv[1], output, process);
  MPI_Finalize ();
  return ok ? 0 : EXIT_BAD_INPUT;
}
