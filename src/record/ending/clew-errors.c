#include "clew-errors.h"

#include "clew-arguments.h"
#include "clew-comms.h"
#include "clew-cores.h"
#include "clew-ending.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <string.h>

/* Programs have one or two handlers. Any beyond these go to MPI as they are. */
#define N_FORWARDERS 8

/* Handlers of communicators, windows and files all take a pointer to the handle. */
typedef void Handler (void *handle, int *code, ...);

static MPI_Errhandler fatal[CLEW_N_HANDLE_KINDS];
static MPI_Errhandler unset; /* for a communicator whose handler the program never set */
static Handler *programs[N_FORWARDERS];
static int thread_level;
static bool is_started;
static bool has_world;

static int
set_handler (ClewHandleKind kind, const void *handle, MPI_Errhandler handler)
{
  if (kind == CLEW_HANDLE_COMM)
    return PMPI_Comm_set_errhandler (*(const MPI_Comm *) handle, handler);
  if (kind == CLEW_HANDLE_WINDOW)
    return PMPI_Win_set_errhandler (*(const MPI_Win *) handle, handler);
  return PMPI_File_set_errhandler (*(const MPI_File *) handle, handler);
}

/* @from is where in MPI the handler returns to. */
static ClewDeath
describe (int code, const void *from)
{
  static __thread char arguments[CLEW_ARGUMENTS_SIZE];
  int class = clew_invocation_note_error (code, arguments);

  return (ClewDeath){ CLEW_END_ERROR, class, from, .name = clew_error_class_name (class),
                      .arguments = arguments };
}

#ifdef OPEN_MPI

/* Open MPI tells a handler which call failed, and its own handler prints that. */
static void
run_own_handler (ClewHandleKind kind, void *handle, int *code, const char *message)
{
  static const char *const symbols[] = {
    [CLEW_HANDLE_COMM] = "ompi_mpi_errors_are_fatal_comm_handler",
    [CLEW_HANDLE_WINDOW] = "ompi_mpi_errors_are_fatal_win_handler",
    [CLEW_HANDLE_FILE] = "ompi_mpi_errors_are_fatal_file_handler",
  };
  Handler *own = (Handler *) dlsym (RTLD_DEFAULT, symbols[kind]);

  if (own != NULL)
    own (handle, code, message, NULL);
}

static bool
pass_to_world (MPI_Comm comm, int code)
{
  return false;
}

#else

/* In an error code, it makes MPICH end the job whatever the handler. */
#define MPICH_FATAL_BIT 0x80

/* Gives @code to the world's handler, through the entry that MPICH has for its own MPI-IO. */
static bool
raise_on_world (int code)
{
  int (*raise_error) (void *, const char *, int) = dlsym (RTLD_DEFAULT, "MPIR_Err_return_comm");

  if (raise_error != NULL)
    raise_error (NULL, "an MPI call", code);
  return raise_error != NULL;
}

/* With threads, MPICH holds its lock while a handler runs, and the handler cannot be set back. */
static void
run_own_handler (ClewHandleKind kind, void *handle, int *code, const char *message)
{
  if (thread_level == MPI_THREAD_MULTIPLE && kind != CLEW_HANDLE_FILE)
    *code |= MPICH_FATAL_BIT;
  else if (has_world)
    PMPI_Comm_set_errhandler (MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  raise_on_world (*code);
}

/* A communicator whose handler was never set follows whichever the world has by now. */
static bool
pass_to_world (MPI_Comm comm, int code)
{
  return comm != MPI_COMM_WORLD && raise_on_world (code);
}

#endif

static void
handle_fatal (int kind, void *handle, int *code, const char *message, const void *from)
{
  ClewDeath death = describe (*code, from);

  clew_ending_die (&death);
  run_own_handler (kind, handle, code, message);
  PMPI_Abort (MPI_COMM_WORLD, *code);
}

static void
handle_unset (int kind, void *handle, int *code, const char *message, const void *from)
{
  if (!pass_to_world (*(MPI_Comm *) handle, *code))
    handle_fatal (kind, handle, code, message, from);
}

static void
forward (int index, void *handle, int *code, const char *message, const void *from)
{
  ClewDeath fault = describe (*code, from);

  clew_ending_enter_handler (&fault);
  programs[index](handle, code, message, NULL);
  clew_ending_leave_handler ();
}

/* An error in one of the recorder's own questions to MPI is not the program's. Its call will raise
 * the same. */
#define HANDLER(name, function, first)                                                             \
  static void name (void *handle, int *code, ...)                                                  \
  {                                                                                                \
    const char *message;                                                                           \
    va_list rest;                                                                                  \
                                                                                                   \
    va_start (rest, code);                                                                         \
    message = va_arg (rest, const char *);                                                         \
    va_end (rest);                                                                                 \
    if (!clew_invocation_has_lock ())                                                              \
      function (first, handle, code, message, __builtin_return_address (0));                       \
  }

HANDLER (on_unset_error, handle_unset, CLEW_HANDLE_COMM)
HANDLER (on_comm_error, handle_fatal, CLEW_HANDLE_COMM)
HANDLER (on_window_error, handle_fatal, CLEW_HANDLE_WINDOW)
HANDLER (on_file_error, handle_fatal, CLEW_HANDLE_FILE)
HANDLER (forward_0, forward, 0)
HANDLER (forward_1, forward, 1)
HANDLER (forward_2, forward, 2)
HANDLER (forward_3, forward, 3)
HANDLER (forward_4, forward, 4)
HANDLER (forward_5, forward, 5)
HANDLER (forward_6, forward, 6)
HANDLER (forward_7, forward, 7)

/* Returns: what to give MPI in place of the program's @handler (nullable). */
static void *
find_forwarder (void *handler)
{
  static Handler *const forwarders[N_FORWARDERS] = { forward_0, forward_1, forward_2, forward_3,
                                                     forward_4, forward_5, forward_6, forward_7 };

  for (int i = 0; handler != NULL && i < N_FORWARDERS; i++)
    {
      Handler *found = NULL;

      if (__atomic_compare_exchange_n (&programs[i], &found, handler, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE)
          || found == handler)
        return forwarders[i];
    }
  return handler;
}

void
clew_errors_start (void)
{
  PMPI_Comm_create_errhandler ((void *) on_unset_error, &unset);
  PMPI_Comm_create_errhandler ((void *) on_comm_error, &fatal[CLEW_HANDLE_COMM]);
  PMPI_Win_create_errhandler ((void *) on_window_error, &fatal[CLEW_HANDLE_WINDOW]);
  PMPI_File_create_errhandler ((void *) on_file_error, &fatal[CLEW_HANDLE_FILE]);
  PMPI_Query_thread (&thread_level);
  is_started = true;
  has_world = false;
}

void
clew_errors_watch_world (void)
{
  MPI_Errhandler worlds;

  has_world = true;
  /* A launcher can choose another initial handler. */
  PMPI_Comm_get_errhandler (MPI_COMM_WORLD, &worlds);
  if (worlds == MPI_ERRORS_ARE_FATAL)
    {
      PMPI_Comm_set_errhandler (MPI_COMM_WORLD, unset);
#ifdef OPEN_MPI
      PMPI_Comm_set_errhandler (MPI_COMM_SELF, unset);
#endif
    }
  PMPI_Errhandler_free (&worlds);
}

/* MPICH 4.0 raises the errors of requests on MPI_COMM_WORLD. Without MPI_Init, it sets that up
 * together with the first communicator of several ranks. */
void
clew_errors_watch_comm (MPI_Comm comm)
{
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  int size;

  if (!is_started || has_world)
    return;
  PMPI_Comm_size (comm, &size);
  PMPI_Get_library_version (version, &length);
  if (size > 1 && strstr (version, "MPICH Version:\t4.0") != NULL)
    clew_errors_watch_world ();
}

MPI_Errhandler
clew_errors_replace_handler (MPI_Errhandler handler)
{
  return is_started && handler == MPI_ERRORS_ARE_FATAL ? fatal[CLEW_HANDLE_COMM] : handler;
}

void
clew_errors_watch_window (MPI_Win window)
{
  /* Under MPICH it follows the world's. */
#ifdef OPEN_MPI
  if (is_started)
    PMPI_Win_set_errhandler (window, fatal[CLEW_HANDLE_WINDOW]);
#endif
}

int
clew_wrap_errors (ClewInvocation *call, ClewErrorsArguments *a)
{
  ClewHandleKind kind = CLEW_HANDLE_COMM;
  const void *handle = &a->comm;
  MPI_Errhandler own;
  int result;

  if (!is_started)
    return call->invoke (a);
  if (call->number == CLEW_MPI_WIN_SET_ERRHANDLER || call->number == CLEW_MPI_WIN_GET_ERRHANDLER)
    {
      kind = CLEW_HANDLE_WINDOW;
      handle = &a->win;
    }
  if (call->number == CLEW_MPI_FILE_SET_ERRHANDLER || call->number == CLEW_MPI_FILE_GET_ERRHANDLER)
    {
      kind = CLEW_HANDLE_FILE;
      handle = &a->file;
    }

  a->comm_function = find_forwarder (a->comm_function);
  a->win_function = find_forwarder (a->win_function);
  a->file_function = find_forwarder (a->file_function);
  if (a->handler == MPI_ERRORS_ARE_FATAL)
    a->handler = fatal[kind];
  result = call->invoke (a);
  if (result != MPI_SUCCESS || a->found == NULL || (*a->found != fatal[kind] && *a->found != unset))
    return result;

  /* The program will free what it is given, so it must get MPI_ERRORS_ARE_FATAL from MPI. */
  own = *a->found;
  set_handler (kind, handle, MPI_ERRORS_ARE_FATAL);
  result = call->invoke (a);
  set_handler (kind, handle, own);
  PMPI_Errhandler_free (&own);
  return result;
}
