#include "clew-process-tree.h"

#include "clew-proc.h"

#include <glib-unix.h>
#include <signal.h>
#include <stdlib.h>

/* How long a launcher gets to end its ranks on other hosts. */
#define GRACE (5 * G_TIME_SPAN_SECOND)
#define GLANCE (10 * G_TIME_SPAN_MILLISECOND)

static void
note_ended (GObject *process, GAsyncResult *result, gpointer answer)
{
  *(GAsyncResult **) answer = g_object_ref (result);
}

static gboolean
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_REMOVE;
}

static gboolean
cancel_on_input (int fd, GIOCondition condition, gpointer cancellable)
{
  return cancel (cancellable);
}

static void
pass_on_cancel (GCancellable *outer, gpointer inner)
{
  g_cancellable_cancel (inner);
}

gboolean
clew_process_wait (GSubprocess *process, double seconds, GCancellable *cancellable)
{
  return clew_process_wait_or_poll (process, seconds, NULL, 0, cancellable);
}

gboolean
clew_process_wait_or_poll (GSubprocess *process, double seconds, const int *fds, guint n_fds,
                           GCancellable *cancellable)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSource) timer = g_timeout_source_new (MIN (seconds * 1000, G_MAXUINT));
  g_autoptr (GCancellable) expiry = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  gulong handler = 0;

  g_source_set_callback (timer, cancel, expiry, NULL);
  if (seconds > 0)
    g_source_attach (timer, context);
  for (guint i = 0; i < n_fds; i++)
    if (fds[i] >= 0)
      {
        g_autoptr (GSource) input = g_unix_fd_source_new (fds[i], G_IO_IN);

        g_source_set_callback (input, G_SOURCE_FUNC (cancel_on_input), expiry, NULL);
        g_source_attach (input, context);
      }
  g_main_context_push_thread_default (context);
  g_subprocess_wait_async (process, expiry, note_ended, &result);
  if (cancellable != NULL)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (pass_on_cancel), expiry, NULL);
  while (result == NULL)
    g_main_context_iteration (context, TRUE);
  g_main_context_pop_thread_default (context);
  g_cancellable_disconnect (cancellable, handler);
  g_source_destroy (timer);
  return g_subprocess_wait_finish (process, result, NULL);
}

/* Returns: (transfer full) (element-type ClewProcStat): @root and its descendants, parents first.
 */
static GArray *
list_tree (pid_t root)
{
  g_autoptr (GArray) all = clew_proc_list ();
  GArray *tree = g_array_new (FALSE, FALSE, sizeof (ClewProcStat));
  ClewProcStat process;

  if (clew_proc_read_stat (root, &process))
    g_array_append_val (tree, process);
  for (guint parent = 0; parent < tree->len; parent++)
    for (guint i = 0; i < all->len; i++)
      if (g_array_index (all, ClewProcStat, i).parent
          == g_array_index (tree, ClewProcStat, parent).pid)
        g_array_append_val (tree, g_array_index (all, ClewProcStat, i));
  return tree;
}

/* Returns: how many of @tree still ran. Signal 0 only counts them. */
static guint
signal_tree (const GArray *tree, int signal_number)
{
  guint n_running = 0;

  CLEW_FOREACH (const ClewProcStat, known, tree)
    {
      ClewProcStat now;

      if (clew_proc_read_stat (known->pid, &now) && now.start == known->start)
        n_running += kill (known->pid, signal_number) == 0;
    }
  return n_running;
}

/* Only a parent can wait for a process; the others have to be watched. */
static void
signal_and_watch (const GArray *tree, int signal_number)
{
  gint64 deadline = g_get_monotonic_time () + GRACE;

  signal_tree (tree, signal_number);
  while (signal_tree (tree, 0) > 0 && g_get_monotonic_time () < deadline)
    g_usleep (GLANCE);
}

GArray *
clew_process_tree_list (GSubprocess *process)
{
  const char *identifier = g_subprocess_get_identifier (process);

  return list_tree (identifier != NULL ? atoi (identifier) : 0);
}

void
clew_process_tree_end_listed (const GArray *tree, gboolean were_asked)
{
  if (were_asked)
    signal_and_watch (tree, 0);
  signal_and_watch (tree, SIGTERM);
  signal_and_watch (tree, SIGKILL);
}

void
clew_process_tree_end (GSubprocess *process)
{
  g_autoptr (GArray) tree = clew_process_tree_list (process);

  clew_process_tree_end_listed (tree, FALSE);
  g_subprocess_force_exit (process);
  g_subprocess_wait (process, NULL, NULL);
}
