/* clew-client.h: stop the ranks of a running MPI job at events, and look inside them.
 *
 *   clew_client *client = clew_client_new ("gauss");
 *   const clew_stop *stop;
 *
 *   clew_client_attach (client, 10000);
 *   clew_client_install (client, 0, CLEW_ANY_THREAD, "BEGIN_SEND", 7, NULL, 0);
 *   clew_client_continue (client, 0, CLEW_ANY_THREAD);
 *   while (clew_client_wait (client, -1, &stop) == CLEW_CLIENT_OK)
 *     clew_client_continue (client, stop->rank, stop->thread);
 *   clew_client_free (client);
 *
 * The job runs under `clew record` or `clew replay`, which put an agent in each rank. Build with
 * `pkg-config --cflags --libs clew-client`. One thread at a time may use a client. Times are in
 * milliseconds, and -1 is no limit. Later versions may add fields at the end of each struct.
 *
 * SPDX-License-Identifier: MIT */
#ifndef CLEW_CLIENT_H
#define CLEW_CLIENT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C"
{
#endif

#pragma GCC visibility push(default)

  typedef struct clew_client clew_client;

  typedef enum
  {
    CLEW_CLIENT_OK,
    CLEW_CLIENT_TIMEOUT,
    CLEW_CLIENT_CANCELLED,
    CLEW_CLIENT_ENDED,   /* the rank has ended, or was never reached */
    CLEW_CLIENT_INVALID, /* an argument, or a message, makes no sense */
    CLEW_CLIENT_UNSUPPORTED,
    CLEW_CLIENT_NO_MEMORY,
    CLEW_CLIENT_NO_EVENT,
    CLEW_CLIENT_NO_HANDLER,
    CLEW_CLIENT_NO_LINE,
    CLEW_CLIENT_BAD_ADDRESS,
    CLEW_CLIENT_NOT_STOPPED,
    CLEW_CLIENT_BUSY, /* the thread is still in an earlier clew_client_call */
    CLEW_CLIENT_BAD_FOLDER,
    CLEW_CLIENT_NO_RELAY
  } clew_client_status;

/* Threads are numbered from 0, as each first calls MPI. */
#define CLEW_ANY_THREAD (-1)

  /* The flags of clew_client_install. */
  enum
  {
    CLEW_IGNORE_NESTED =
        1 /* from this BEGIN to its END, the thread signals nothing to this client */
  };

  /* Peers and tags that are none of the program's. */
  enum
  {
    CLEW_STOP_ANY = -1,
    CLEW_STOP_NONE = -2
  };

  /* One rank's account of itself and its job. */
  typedef struct
  {
    const char *job;
    const char *command; /* the rank's own */
    const char *host;    /* its name for itself */
    const char *route;   /* the name by which the remote shell reached it; NULL on this host */
    const char *folder;  /* of the recording */
    int rank;
    int n_ranks;
    int pid;
    int64_t start; /* seconds since 1970 */
  } clew_rank_info;

  /* A thread that has signalled an event, and waits. */
  typedef struct
  {
    uint64_t id; /* the handler's */
    int rank;
    int thread;
    const char *event; /* "END_RECV", "USER:merge", "BREAKPOINT" or "HOLD" */
    int peer;          /* a rank in the call's communicator; of a collective, the root */
    int tag;
    uint64_t buffer;
    uint64_t length;        /* in bytes */
    uint64_t number;        /* of a replay's breakpoint */
    const uint64_t *frames; /* return addresses, from the program's call outwards */
    size_t n_frames;
  } clew_stop;

  typedef struct
  {
    int thread;
    int system_id;    /* as gettid gives it */
    const char *call; /* "MPI_Recv", or "" outside MPI */
    uint64_t caller;  /* that call's return address */
  } clew_thread_info;

  /* The program, which comes first, or a library. */
  typedef struct
  {
    const char *path;
    const char *identity; /* of the build */
    uint64_t bias;        /* what loading added to the file's addresses */
    uint64_t start;
    uint64_t end;
  } clew_module_info;

  typedef enum
  {
    CLEW_VALUE_INTEGER, /* or an address */
    CLEW_VALUE_DOUBLE,
    CLEW_VALUE_FLOAT,
    CLEW_VALUE_STRING /* only as an argument; the rank has its copy until the function returns */
  } clew_value_type;

  /* An argument or a result. Its size never changes. */
  typedef struct
  {
    clew_value_type type;
    int64_t integer;
    double real;
    const char *string;
  } clew_value;

  /* What they are shown lasts until they return. They must not use the client. */
  typedef void (*clew_rank_visitor) (const clew_rank_info *rank, void *data);
  typedef void (*clew_thread_visitor) (const clew_thread_info *thread, void *data);
  typedef void (*clew_module_visitor) (const clew_module_info *module, void *data);

  /* Returns a sentence for the user, which the library owns. */
  const char *clew_client_explain (clew_client_status status);

  /* Returns a client for the named job, not yet attached, or NULL if memory ran out. With a NULL
   * name it serves only clew_client_list_jobs. Freeing it releases all that it has stopped. */
  clew_client *clew_client_new (const char *job);
  void clew_client_free (clew_client *client);

  /* Names the `clew` program, which is the relay on other hosts and finds source lines. The default
   * is $CLEW_PROGRAM, or else "clew". The remote shell is $CLEW_REMOTE_SHELL, or else ssh. */
  clew_client_status clew_client_set_program (clew_client *client, const char *path);

  /* Every wait ends with CLEW_CLIENT_CANCELLED while `fd` is readable. -1 undoes that. */
  void clew_client_set_cancel_fd (clew_client *client, int fd);

  /* Shows one rank of each of the user's jobs on `host`, or here if that is NULL. */
  clew_client_status clew_client_list_jobs (clew_client *client, const char *host,
                                            clew_rank_visitor visit, void *data);

  /* Names a host to look on, beside this one and those that the ranks tell of. */
  clew_client_status clew_client_add_host (clew_client *client, const char *host);

  /* Waits until every rank is reached. After a failure, those that were reached can be used, and
   * another call goes on looking. */
  clew_client_status clew_client_attach (clew_client *client, int timeout);

  /* Returns the size of the job, or 0 until a rank is reached. */
  int clew_client_count_ranks (const clew_client *client);

  /* Returns what the client owns, or NULL if the rank was never reached. */
  const clew_rank_info *clew_client_get_rank (const clew_client *client, int rank);

  /* Returns whether the rank was reached, and has not been seen to end. */
  int clew_client_is_alive (const clew_client *client, int rank);

  /* INSTALL-HANDLER. `event` is BEGIN_ or END_ and a call's name without "MPI_", or ANY; USER or
   * USER:NAME; BREAKPOINT; HOLD; PAUSE; or DEATH. With a `line` such as "gauss.c:41", it is
   * signalled only while a frame of the thread is at that line. Handlers may share an `id`. */
  clew_client_status clew_client_install (clew_client *client, int rank, int thread,
                                          const char *event, uint64_t id, const char *line,
                                          unsigned flags);

  /* UNINSTALL-HANDLER, for all of this client's in `rank` that have `id`. */
  clew_client_status clew_client_uninstall (clew_client *client, int rank, uint64_t id);

  /* Gives the next stop, which lasts until the next wait; one for each handler that matched.
   * Returns CLEW_CLIENT_ENDED once every rank has ended. */
  clew_client_status clew_client_wait (clew_client *client, int timeout, const clew_stop **stop);

  /* READ-DATA and WRITE-DATA. They work on a running rank too. */
  clew_client_status clew_client_read (clew_client *client, int rank, uint64_t address, void *bytes,
                                       size_t size);
  clew_client_status clew_client_write (clew_client *client, int rank, uint64_t address,
                                        const void *bytes, size_t size);

  /* CALL-USER-FUNCTION, on a thread that this client has stopped, with up to six integers or
   * strings and eight reals. Set the type of `result` first. The function signals no events. */
  clew_client_status clew_client_call (clew_client *client, int rank, int thread, uint64_t function,
                                       const clew_value *arguments, size_t n_arguments,
                                       clew_value *result);

  /* CONTINUE. The thread goes on once every client that it signalled has said so. */
  clew_client_status clew_client_continue (clew_client *client, int rank, int thread);

  /* TERMINATE: kills every rank that was reached, and waits until they are gone. */
  clew_client_status clew_client_terminate (clew_client *client);

  clew_client_status clew_client_list_threads (clew_client *client, int rank,
                                               clew_thread_visitor visit, void *data);
  clew_client_status clew_client_list_modules (clew_client *client, int rank,
                                               clew_module_visitor visit, void *data);

  /* Lets a debugger attach under Yama's rules, until this is undone or the client goes: one that
   * this process starts, or on another host any of the user's. */
  clew_client_status clew_client_admit_debugger (clew_client *client, int rank, int is_admitted);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
