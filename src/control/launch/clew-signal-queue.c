#include "clew-signal-queue.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* GLib's signal sources do not say who sent a signal, and cannot catch SIGQUIT. */
static int queue[2] = { -1, -1 };

static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
static struct sigaction old_actions[G_N_ELEMENTS (numbers)];

static void
push (int number, siginfo_t *info, void *context)
{
  ClewSignal received = { number, info->si_code == SI_KERNEL };
  int saved_errno = errno;

  if (write (queue[1], &received, sizeof received) < 0)
    errno = saved_errno;
}

int
clew_signal_queue_start (void)
{
  const struct sigaction action = { .sa_sigaction = push, .sa_flags = SA_SIGINFO | SA_RESTART };

  if (pipe2 (queue, O_CLOEXEC | O_NONBLOCK) != 0)
    return -1;
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    /* Under nohup, a hangup is meant for nobody. */
    if (sigaction (numbers[i], NULL, &old_actions[i]) == 0
        && (numbers[i] != SIGHUP || old_actions[i].sa_handler != SIG_IGN))
      sigaction (numbers[i], &action, NULL);
  return queue[0];
}

void
clew_signal_queue_stop (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    sigaction (numbers[i], &old_actions[i], NULL);
}

gboolean
clew_signal_queue_pop (ClewSignal *received)
{
  return read (queue[0], received, sizeof *received) == sizeof *received;
}
