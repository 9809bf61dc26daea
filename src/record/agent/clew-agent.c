/* The agent's thread, its socket and its clients. */
#include "clew-agent-private.h"
#include "clew-job.h"
#include "clew-quiet-thread.h"
#include "clew-sockets.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

/* Milliseconds between looks at the launcher, and between tries while descriptors are short. */
#define SCAN_INTERVAL 500

enum
{
  WAIT_LISTENER = CLEW_MAX_CLIENTS,
  WAIT_WAKE_FD,
  N_WAITS,
};

pthread_mutex_t clew_agent_mutex = PTHREAD_MUTEX_INITIALIZER;

static struct
{
  bool is_running;
  uint32_t rank;
  char name[CLEW_SOCKET_NAME_SIZE];
  int folder;
  int listener;
  int wake_fd;    /* makes the thread look again at what to wait for */
  pid_t launcher; /* or 0 if none started this process */
  bool is_to_hold;
  bool is_dismissed;
  bool has_stopped; /* a thread, ever */
  ClewAgentClient clients[CLEW_MAX_CLIENTS];
} agent = { .folder = -1, .listener = -1, .wake_fd = -1 };

bool
clew_agent_is_running (void)
{
  return __atomic_load_n (&agent.is_running, __ATOMIC_RELAXED);
}

void
clew_agent_send (ClewAgentClient *client, ClewMessage *message)
{
  message->rank = agent.rank;
  clew_channel_send (&client->channel, message);
  if (client->channel.out.length > 0 || client->channel.has_ended)
    eventfd_write (agent.wake_fd, 1);
}

void
clew_agent_wake (void)
{
  eventfd_write (agent.wake_fd, 1);
}

void
clew_agent_note_stop (void)
{
  if (!agent.has_stopped)
    eventfd_write (agent.wake_fd, 1);
  agent.has_stopped = true;
}

/* Returns: false if the process is short of descriptors or memory. */
static bool
accept_client (void)
{
  int fd = accept4 (agent.listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
  pid_t pid;

  if (fd < 0)
    return errno == EAGAIN || errno == ECONNABORTED;
  pid = clew_sockets_check_peer (fd);
  for (int i = 0; i < CLEW_MAX_CLIENTS && pid >= 0; i++)
    if (agent.clients[i].bit == 0)
      {
        agent.clients[i] = (ClewAgentClient){ { fd }, UINT64_C (1) << i, pid };
        clew_agent_welcome (&agent.clients[i]);
        return true;
      }
  close (fd);
  return true;
}

static void
forget_client (const ClewAgentClient *client)
{
  clew_agent_forget_handlers (client);
  clew_agent_forget_stops (client);
  clew_agent_forget_admission (client);
  clew_agent_forget_python (client);
}

static void
drop_client (ClewAgentClient *client)
{
  if (client->channel.is_garbled)
    clew_channel_reply (&client->channel, &(ClewMessage){ .rank = agent.rank }, CLEW_CLIENT_INVALID,
                        &(ClewMessage){ 0 });
  forget_client (client);
  clew_channel_close (&client->channel);
  client->bit = 0;
}

static void
attend (ClewAgentClient *client, short events)
{
  ClewChannel *channel = &client->channel;
  ClewMessage request;

  clew_channel_flush (channel);
  if ((events & ~POLLOUT) != 0)
    clew_channel_fill (channel);
  while (!clew_channel_is_clogged (channel) && clew_channel_take (channel, &request))
    clew_agent_serve (client, &request);
  if (channel->has_ended)
    drop_client (client);
}

static void
list_waits (struct pollfd *waits, bool can_accept)
{
  for (int i = 0; i < CLEW_MAX_CLIENTS; i++)
    {
      const ClewChannel *channel = &agent.clients[i].channel;

      waits[i] = agent.clients[i].bit != 0 ? clew_channel_poll (channel) : (struct pollfd){ -1 };
      if (clew_channel_is_clogged (channel))
        waits[i].events = POLLOUT;
    }
  waits[WAIT_LISTENER] = (struct pollfd){ can_accept ? agent.listener : -1, POLLIN };
  waits[WAIT_WAKE_FD] = (struct pollfd){ agent.wake_fd, POLLIN };
}

/* The program may close descriptors that are not its own. */
static bool
has_lost_fds (const struct pollfd *waits)
{
  return ((waits[WAIT_LISTENER].revents | waits[WAIT_WAKE_FD].revents) & POLLNVAL) != 0;
}

static void
close_descriptors (void)
{
  for (int i = 0; i < CLEW_MAX_CLIENTS; i++)
    if (agent.clients[i].bit != 0)
      close (agent.clients[i].channel.fd);
  close (agent.folder);
  close (agent.listener);
  close (agent.wake_fd);
}

/* If the program has closed our descriptors, their numbers may now be its own, so they stay open.
 */
static void
retire (bool owns_descriptors)
{
  __atomic_store_n (&agent.is_running, false, __ATOMIC_RELAXED);
  for (int i = 0; i < CLEW_MAX_CLIENTS; i++)
    if (agent.clients[i].bit != 0)
      forget_client (&agent.clients[i]);
  if (!owns_descriptors)
    return;
  unlinkat (agent.folder, agent.name, 0);
  close_descriptors ();
}

static void *
run (void *unused)
{
  struct pollfd waits[N_WAITS];
  bool can_accept = true;

  pthread_setname_np (pthread_self (), "clew-agent");
  pthread_mutex_lock (&clew_agent_mutex);
  do
    {
      bool is_tied = agent.has_stopped && agent.launcher != 0;
      int timeout = is_tied || !can_accept ? SCAN_INTERVAL : -1;

      /* The first client of a job that is to be held must find it so. */
      list_waits (waits, can_accept && (agent.has_stopped || !agent.is_to_hold));
      pthread_mutex_unlock (&clew_agent_mutex);
      if (poll (waits, N_WAITS, timeout) < 0 && errno != EINTR)
        usleep (SCAN_INTERVAL * 1000);
      pthread_mutex_lock (&clew_agent_mutex);

      if (is_tied && getppid () != agent.launcher)
        kill (getpid (), SIGKILL);
      if (waits[WAIT_WAKE_FD].revents == POLLIN)
        eventfd_read (agent.wake_fd, &(eventfd_t){ 0 });
      clew_agent_announce_interruptions ();
      for (int i = 0; i < CLEW_MAX_CLIENTS; i++)
        if (agent.clients[i].bit != 0)
          attend (&agent.clients[i], waits[i].revents);
      can_accept = waits[WAIT_LISTENER].revents == 0 || accept_client ();
    }
  while (!has_lost_fds (waits) && !agent.is_dismissed);
  retire (!has_lost_fds (waits));
  pthread_mutex_unlock (&clew_agent_mutex);
  return NULL;
}

static void
lock (void)
{
  pthread_mutex_lock (&clew_agent_mutex);
}

static void
unlock (void)
{
  pthread_mutex_unlock (&clew_agent_mutex);
}

/* A child that kept the sockets would make its dead parent look alive. */
static void
leave_to_parent (void)
{
  if (agent.is_running)
    close_descriptors ();
  agent.is_running = clew_agent_is_armed = false;
  unlock ();
}

/* The thread that initialised MPI is ending by itself. The agent's must not be the one that keeps
 * the process alive. */
static void
dismiss (void *unused)
{
  lock ();
  agent.is_dismissed = true;
  if (agent.is_running)
    eventfd_write (agent.wake_fd, 1);
  unlock ();
}

static void
watch_process (void)
{
  pthread_key_t key;

  pthread_atfork (lock, unlock, leave_to_parent);
  if (pthread_key_create (&key, dismiss) == 0)
    pthread_setspecific (key, &agent);
}

/* The priority puts it after other destructors, in which the rank may be held. */
static __attribute__ ((destructor (101))) void
remove_socket (void)
{
  if (clew_agent_is_running ())
    unlinkat (agent.folder, agent.name, 0);
}

/* Returns: 0 or an errno. */
static int
open_descriptors (void)
{
  if ((agent.folder = clew_sockets_open_folder (true)) < 0
      || (agent.wake_fd = eventfd (0, EFD_NONBLOCK | EFD_CLOEXEC)) < 0
      || (agent.listener = clew_sockets_listen (agent.folder, agent.name)) < 0)
    return errno;
  return 0;
}

static void
report (int error)
{
  char folder[PATH_MAX];

  clew_sockets_get_folder (folder);
  dprintf (STDERR_FILENO, "clew: nothing can attach to this job: %s: %s\n", folder,
           error == EPERM || error == ENOTDIR ? "it must be a folder of your own, with mode 700"
           : error == EEXIST                  ? "another job has the same name"
                                              : strerror (error));
}

void
clew_agent_start (uint32_t rank, uint32_t n_ranks)
{
  const char *job = clew_job_get_name ();
  int error;

  if (job == NULL || !clew_job_name_is_valid (job))
    return;
  agent.rank = rank;
  agent.is_to_hold = clew_job_setting (CLEW_SETTING_HOLD) != 0;
  agent.launcher = clew_job_rank () >= 0 ? getppid () : 0;
  snprintf (agent.name, sizeof agent.name, "%s.%u", job, rank);
  clew_agent_prepare_welcome (job, n_ranks);
  error = open_descriptors ();
  if (error == 0)
    error = clew_start_quiet_thread (run);
  if (error == 0)
    watch_process ();
  else
    close_descriptors ();
  if (error != 0 && rank == 0)
    report (error);
  __atomic_store_n (&agent.is_running, error == 0, __ATOMIC_RELAXED);
}
