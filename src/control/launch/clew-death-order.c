#include "clew-death-order.h"

#include "clew-ends.h"
#include "clew-recording-ends.h"
#include "clew-recording.h"

#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

/* How long ranks get to write their stacks, and to be gone once their launcher is. */
#define TIME_LIMIT (2 * G_TIME_SPAN_SECOND)
#define GLANCE (5 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  const char *folder; /* its job's; interned */
  ClewFileHeader header;
  ClewEndSummary summary;
} Rank;

struct _ClewDeathOrder
{
  char *folder;
  guint64 run;
  int rank;
  int events;          /* or -1 */
  GHashTable *watched; /* a watch descriptor -> its folder */
  GHashTable *order;   /* a file's path -> when it was first closed, from 1 */
  gboolean is_ended;   /* by Clew */
};

static void
watch_new_jobs (ClewDeathOrder *deaths)
{
  for (;;)
    {
      g_autofree char *folder =
          clew_recording_job_path (deaths->folder, g_hash_table_size (deaths->watched) + 1);
      int watch = inotify_add_watch (deaths->events, folder, IN_CLOSE_WRITE | IN_CREATE);

      if (watch < 0
          || !g_hash_table_insert (deaths->watched, GINT_TO_POINTER (watch), g_strdup (folder)))
        return;
    }
}

ClewDeathOrder *
clew_death_order_new (const char *folder, guint64 run, int rank)
{
  ClewDeathOrder *deaths = g_new (ClewDeathOrder, 1);

  *deaths = (ClewDeathOrder){ g_strdup (folder),
                              run,
                              rank,
                              rank < 0 ? inotify_init1 (IN_NONBLOCK | IN_CLOEXEC) : -1,
                              g_hash_table_new_full (NULL, NULL, NULL, g_free),
                              g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  watch_new_jobs (deaths);
  return deaths;
}

void
clew_death_order_free (ClewDeathOrder *deaths)
{
  if (deaths->events >= 0)
    close (deaths->events);
  g_hash_table_unref (deaths->watched);
  g_hash_table_unref (deaths->order);
  g_free (deaths->folder);
  g_free (deaths);
}

int
clew_death_order_get_fd (const ClewDeathOrder *deaths)
{
  return deaths->events;
}

static void
note_closing (ClewDeathOrder *deaths, const struct inotify_event *event)
{
  const char *folder = g_hash_table_lookup (deaths->watched, GINT_TO_POINTER (event->wd));
  g_autofree char *path = g_build_filename (folder, event->name, NULL);

  if (!g_hash_table_contains (deaths->order, path))
    g_hash_table_insert (deaths->order, g_steal_pointer (&path),
                         GUINT_TO_POINTER (g_hash_table_size (deaths->order) + 1));
}

void
clew_death_order_read_events (ClewDeathOrder *deaths)
{
  _Alignas(struct inotify_event) char buffer[4096];
  const struct inotify_event *event;
  gssize size;

  while ((size = read (deaths->events, buffer, sizeof buffer)) > 0)
    for (char *next = buffer; next < buffer + size; next += sizeof *event + event->len)
      {
        event = (const void *) next;
        if (event->mask & IN_ISDIR)
          watch_new_jobs (deaths);
        else if ((event->mask & IN_CLOSE_WRITE) && event->len > 0 && !deaths->is_ended)
          note_closing (deaths, event);
      }
}

/* Returns: (transfer full) (element-type Rank) */
static GArray *
list_ranks (const ClewDeathOrder *deaths, guint job)
{
  g_autofree char *folder = clew_recording_job_path (deaths->folder, job);
  g_autoptr (GArray) numbers =
      deaths->rank < 0 ? clew_recording_list_ranks (folder) : clew_indices_new ();
  GArray *ranks = g_array_new (FALSE, FALSE, sizeof (Rank));

  if (deaths->rank >= 0)
    clew_indices_add (numbers, deaths->rank);
  for (guint i = 0; i < numbers->len; i++)
    {
      Rank rank = { g_intern_string (folder) };

      rank.summary = clew_recording_summarize_end (folder, CLEW_INDEX (numbers, i), &rank.header);
      if (rank.summary != CLEW_END_SUMMARY_UNREADABLE && rank.header.run == deaths->run)
        g_array_append_val (ranks, rank);
    }
  return ranks;
}

static void
wait_while_running (GArray *ranks)
{
  gint64 deadline = g_get_monotonic_time () + TIME_LIMIT;

  for (Rank *rank = (Rank *) ranks->data; rank < (Rank *) ranks->data + ranks->len; rank++)
    while (rank->summary == CLEW_END_SUMMARY_RUNNING && g_get_monotonic_time () < deadline)
      {
        g_usleep (GLANCE);
        rank->summary =
            clew_recording_summarize_end (rank->folder, rank->header.rank, &rank->header);
      }
}

static void
ask_for_stacks (const ClewDeathOrder *deaths, guint job)
{
  g_autoptr (GArray) ranks = list_ranks (deaths, job);

  for (guint i = ranks->len; i-- > 0;)
    {
      const Rank *rank = &g_array_index (ranks, Rank, i);
      union sigval request = { .sival_int = clew_stacks_request (&rank->header) };

      /* Those on other hosts write their stacks when the launcher's SIGTERM comes. */
      if (rank->summary != CLEW_END_SUMMARY_RUNNING || rank->header.pid == 0
          || !g_str_equal (rank->header.host, g_get_host_name ())
          || sigqueue ((pid_t) rank->header.pid, CLEW_STACKS_SIGNAL, request) != 0)
        g_array_remove_index_fast (ranks, i);
    }
  wait_while_running (ranks);
}

void
clew_death_order_prepare_end (ClewDeathOrder *deaths)
{
  g_autoptr (GArray) jobs = clew_recording_list_jobs (deaths->folder, deaths->run);

  if (deaths->is_ended)
    return;
  clew_death_order_read_events (deaths);
  deaths->is_ended = TRUE;
  for (guint i = 0; i < jobs->len; i++)
    ask_for_stacks (deaths, CLEW_INDEX (jobs, i));
}

/* Returns: when @rank fell silent or wrote of its end, or 0 if that was not seen. */
static guint
find_turn (const ClewDeathOrder *deaths, const Rank *rank)
{
  g_autofree char *name = g_strdup_printf (CLEW_RANK_FILE, rank->header.rank);
  g_autofree char *path = g_build_filename (rank->folder, name, NULL);

  if (rank->summary != CLEW_END_SUMMARY_SILENT)
    clew_ends_make_path (path);
  return GPOINTER_TO_UINT (g_hash_table_lookup (deaths->order, path));
}

/* Open MPI and Slurm give the status of a shell, and Hydra the signal's number.
 * @launcher is NULL if its status says nothing of the job. */
static gboolean
reports_kill (GSubprocess *launcher, const GArray *ranks)
{
  int status = launcher != NULL && g_subprocess_get_if_exited (launcher)
                   ? g_subprocess_get_exit_status (launcher)
                   : 0;

  return ranks->len > 0
         && status
                == (g_array_index (ranks, Rank, 0).header.is_under_hydra ? SIGKILL : 128 + SIGKILL);
}

static void
find_first (const ClewDeathOrder *deaths, const GArray *ranks, GSubprocess *launcher)
{
  const Rank *all = (const Rank *) ranks->data;
  const Rank *first = NULL;
  guint n_silent = 0;
  guint n_unseen = 0; /* of those */
  guint n_told = 0;
  guint n_dropped = 0; /* of those */
  gboolean was_killed;

  for (const Rank *rank = all; rank < all + ranks->len; rank++)
    {
      guint turn = find_turn (deaths, rank);

      if (rank->summary == CLEW_END_SUMMARY_FINISHED || rank->summary == CLEW_END_SUMMARY_RUNNING)
        continue;
      if (rank->summary == CLEW_END_SUMMARY_DIED && turn == 0)
        return;
      n_silent += rank->summary == CLEW_END_SUMMARY_SILENT;
      n_unseen += rank->summary == CLEW_END_SUMMARY_SILENT && turn == 0;
      n_dropped += rank->summary == CLEW_END_SUMMARY_DROPPED;
      n_told += rank->summary != CLEW_END_SUMMARY_SILENT;
      if (turn > 0 && (first == NULL || turn < find_turn (deaths, first)))
        first = rank;
    }

  /* Open MPI 5 drops a rank whose socket to a dead peer closes, and may report only that. */
  was_killed = reports_kill (launcher, ranks)
               || (n_dropped > 0 && n_unseen > 0 && !all->header.is_under_hydra);
  /* The launcher may have killed all the ranks for a reason of its own. */
  if (!deaths->is_ended && !was_killed && (n_silent > 1 || n_told == 0))
    return;
  if (deaths->is_ended || n_unseen == 0)
    {
      if (first != NULL && first->summary == CLEW_END_SUMMARY_SILENT)
        clew_recording_add_vanishing (first->folder, &first->header, 0, TRUE);
      return;
    }
  if (!was_killed || (first != NULL && first->summary == CLEW_END_SUMMARY_DIED))
    return;
  for (const Rank *rank = all; rank < all + ranks->len; rank++)
    if (rank->summary == CLEW_END_SUMMARY_SILENT
        && (rank == first || find_turn (deaths, rank) == 0))
      clew_recording_add_vanishing (
          rank->folder, &rank->header, 0,
          n_unseen + (first != NULL && first->summary == CLEW_END_SUMMARY_SILENT) == 1);
}

static void
conclude_job (ClewDeathOrder *deaths, guint job, gboolean is_last, GSubprocess *process)
{
  g_autoptr (GArray) ranks = list_ranks (deaths, job);
  const Rank *own = (const Rank *) ranks->data;

  wait_while_running (ranks);
  clew_death_order_read_events (deaths);
  if (deaths->rank < 0)
    find_first (deaths, ranks, is_last ? process : NULL);
  /* A launcher that kills a rank kills this process with it. */
  else if (ranks->len > 0 && own->summary == CLEW_END_SUMMARY_SILENT && !deaths->is_ended)
    clew_recording_add_vanishing (
        own->folder, &own->header,
        g_subprocess_get_if_signaled (process) ? g_subprocess_get_term_sig (process) : 0, TRUE);
}

void
clew_death_order_conclude (ClewDeathOrder *deaths, GSubprocess *process)
{
  g_autoptr (GArray) jobs = clew_recording_list_jobs (deaths->folder, deaths->run);

  for (guint i = 0; i < jobs->len; i++)
    conclude_job (deaths, CLEW_INDEX (jobs, i), i + 1 == jobs->len, process);
}
