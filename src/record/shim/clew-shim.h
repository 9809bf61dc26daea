/* The preloaded library's entry points. It needs only libc, so it is safe in any process.
 *
 * MPIs disagree on their types, but every argument of every call fits a register or a stack slot,
 * so an entry hands its arguments on as words.
 *
 * A Fortran entry only notes its caller and goes on to the MPI's own binding. That converts
 * handles, statuses and sentinels, and calls MPI_Send or PMPI_Send, where the note turns the call
 * into a recorded one. So all three Fortran bindings share the C one.
 *
 * Any other call to a PMPI_ entry is recorded too, unless MPI has made it: the program called that
 * name, or another profiling layer has passed the call on. */
#pragma once

#include "clew-layers.h"
#include "clew-recorder.h"

#include <stdint.h>

_Static_assert(sizeof (void *) == sizeof (int64_t), "an MPI_Offset must fit a word");

typedef uintptr_t ClewArgument;

/* The Fortran call that this thread is in, until it reaches C. */
typedef struct
{
  int call; /* a ClewMpiCall, CLEW_NO_MPI_CALL or CLEW_WTIME_CALL */
  const void *caller;
} ClewFortranNote;

extern CLEW_THREAD_LOCAL ClewFortranNote clew_shim_note;

/* What a C function's two entries know. The functions are atomic, and NULL until they are needed.
 */
typedef struct
{
  ClewFunction shortcut; /* the recorder's binding, if no other layer can be calling */
  const char *symbol;    /* "PMPI_Send" */
  ClewMpiCall call;
  ClewFunction original; /* MPI's own */
  ClewFunction next[2];  /* the definitions that the MPI_ and the PMPI_ entry hide */
} ClewEntries;

/* Where a call goes. The function takes the call's arguments, and may take the caller after them.
 */
typedef struct
{
  ClewFunction function;
  const void *caller;
} ClewCallRoute;

/* For a call that returns to @caller, and has come to the MPI_ or else the PMPI_ entry. */
ClewCallRoute clew_shim_find_route (ClewEntries *entries, const void *caller, bool is_profiling);

/* Returns: the definition of @symbol that this library hides, which it keeps in @cache. */
ClewFunction clew_shim_find_next (ClewFunction *cache, const char *symbol);

/* Returns: (nullable): the program's call site for a @call that returns to @caller, unless MPI or a
 * layer has made it for its own ends. */
const void *clew_shim_find_site (ClewMpiCall call, const void *caller);

/* Has the recorder note that the program calls @name at @caller, and then sets @is_noted. */
void clew_shim_note_gap (ClewGap gap, const char *name, const void *caller, bool *is_noted);

static inline ClewFunction
clew_shim_next (ClewFunction *cache, const char *symbol)
{
  ClewFunction function = __atomic_load_n (cache, __ATOMIC_ACQUIRE);

  return function != NULL ? function : clew_shim_find_next (cache, symbol);
}

/* Returns: the program's own call site, which is @caller unless Fortran made the call. */
static inline const void *
clew_shim_take_caller (int call, const void *caller)
{
  if (clew_shim_note.call != call)
    return caller;
  clew_shim_note.call = CLEW_NO_MPI_CALL;
  return clew_shim_note.caller;
}

/* clang-format off */
#define CLEW_UNPACK(...) __VA_ARGS__

#define CLEW_C_ENTRY(symbol, entries, number, is_profiling, parameters, ...)                       \
  CLEW_EXPORT int symbol parameters;                                                               \
  int symbol parameters                                                                            \
  {                                                                                                \
    ClewCallRoute route = { NULL, __builtin_return_address (0) };                                  \
    if (!(is_profiling) || clew_shim_note.call == (number))                                        \
      route = (ClewCallRoute){ __atomic_load_n (&(entries).shortcut, __ATOMIC_ACQUIRE),            \
                               clew_shim_take_caller (number, route.caller) };                     \
    if (__builtin_expect (route.function == NULL, false))                                          \
      route = clew_shim_find_route (&(entries), route.caller, is_profiling);                       \
    return ((int (*) (CLEW_UNPACK parameters, const void *)) route.function) (__VA_ARGS__,         \
                                                                              route.caller);       \
  }

#define CLEW_C_ENTRIES(name, number, ...)                                                          \
  static ClewEntries entries_##name = { .symbol = "P" #name, .call = (number) };                   \
  CLEW_C_ENTRY (name, entries_##name, number, false, __VA_ARGS__)                                  \
  CLEW_C_ENTRY (P##name, entries_##name, number, true, __VA_ARGS__)

#define CLEW_FORTRAN_FORWARD(type, symbol, number, parameters, ...)                                \
  CLEW_EXPORT type symbol parameters;                                                              \
  type symbol parameters                                                                           \
  {                                                                                                \
    static ClewFunction cache;                                                                     \
    ClewFunction next = clew_shim_next (&cache, #symbol);                                          \
    type result;                                                                                   \
    if (clew_shim_note.call != (number))                                                           \
      clew_shim_note = (ClewFortranNote){ number, __builtin_return_address (0) };                  \
    result = ((type (*) parameters) next) (__VA_ARGS__);                                           \
    clew_shim_note.call = CLEW_NO_MPI_CALL;                                                        \
    return result;                                                                                 \
  }

#define CLEW_FORTRAN_ENTRY(...) CLEW_FORTRAN_FORWARD (ClewArgument, __VA_ARGS__)
#define CLEW_FORTRAN_WTIME(symbol) CLEW_FORTRAN_FORWARD (double, symbol, CLEW_WTIME_CALL, (void), )
/* clang-format on */
