/* The preloaded library's entry points. It needs only libc, so it is safe in any process.
 *
 * MPIs disagree on their types, but every argument of every call fits a register or a stack slot,
 * so an entry hands its arguments on as words.
 *
 * A Fortran entry only notes its caller and goes on to the MPI's own binding. That converts
 * handles, statuses and sentinels, and calls MPI_Send or PMPI_Send, where the note turns the call
 * into a recorded one. So all three Fortran bindings share the C one.
 *
 * Any other call to a PMPI_ entry is MPI's own, or has gone past the recorder: the program made it
 * by that name, or through a profiling layer. */
#pragma once

#include "clew-recorder.h"

#include <stdint.h>

_Static_assert(sizeof (void *) == sizeof (int64_t), "an MPI_Offset must fit a word");

typedef uintptr_t ClewArgument;

/* The Fortran call that this thread is in, until it reaches C. */
typedef struct
{
  int call; /* a ClewMpiCall, or one of these: */
  const void *caller;
} ClewFortranNote;

enum
{
  CLEW_NOTE_NO_CALL = 0,
  CLEW_NOTE_WTIME = -1,
};

extern CLEW_THREAD_LOCAL ClewFortranNote clew_shim_note;

/* Return: the definition of @symbol that this library hides, and the recorder's binding of @call
 * or else that definition. Both keep it in @cache. */
ClewFunction clew_shim_find_next (ClewFunction *cache, const char *symbol);
ClewFunction clew_shim_find_binding (ClewFunction *cache, const char *symbol, ClewMpiCall call);

/* Has the recorder note that the program calls @name at @caller, and then sets @is_noted. */
void clew_shim_note_gap (ClewGap gap, const char *name, const void *caller, bool *is_noted);

/* Deals with a @call that came to its PMPI_ entry. If the program made it and it communicates, the
 * recording notes the gap. Returns: whether to record it all the same, as MPI_Init must be. */
bool clew_shim_take_back (ClewMpiCall call, const void *caller);

static inline ClewFunction
clew_shim_next (ClewFunction *cache, const char *symbol)
{
  ClewFunction function = __atomic_load_n (cache, __ATOMIC_ACQUIRE);

  return function != NULL ? function : clew_shim_find_next (cache, symbol);
}

static inline ClewFunction
clew_shim_binding (ClewFunction *cache, const char *symbol, ClewMpiCall call)
{
  ClewFunction function = __atomic_load_n (cache, __ATOMIC_ACQUIRE);

  return function != NULL ? function : clew_shim_find_binding (cache, symbol, call);
}

/* Returns: the program's own call site, which is @caller unless Fortran made the call. */
static inline const void *
clew_shim_take_caller (int call, const void *caller)
{
  if (clew_shim_note.call != call)
    return caller;
  clew_shim_note.call = CLEW_NOTE_NO_CALL;
  return clew_shim_note.caller;
}

/* clang-format off */
#define CLEW_UNPACK(...) __VA_ARGS__

#define CLEW_C_ENTRIES(symbol, number, parameters, ...)                                            \
  CLEW_EXPORT int symbol parameters;                                                               \
  int symbol parameters                                                                            \
  {                                                                                                \
    static ClewFunction cache;                                                                     \
    ClewFunction binding = clew_shim_binding (&cache, #symbol, number);                            \
    return ((int (*) (CLEW_UNPACK parameters, const void *)) binding) (                            \
        __VA_ARGS__, clew_shim_take_caller (number, __builtin_return_address (0)));                \
  }                                                                                                \
  CLEW_EXPORT int P##symbol parameters;                                                            \
  int P##symbol parameters                                                                         \
  {                                                                                                \
    static ClewFunction cache;                                                                     \
    if (clew_shim_note.call == (number)                                                            \
        || clew_shim_take_back (number, __builtin_return_address (0)))                             \
      return symbol (__VA_ARGS__);                                                                 \
    return ((int (*) parameters) clew_shim_next (&cache, "P" #symbol)) (__VA_ARGS__);              \
  }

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
    clew_shim_note.call = CLEW_NOTE_NO_CALL;                                                       \
    return result;                                                                                 \
  }

#define CLEW_FORTRAN_ENTRY(...) CLEW_FORTRAN_FORWARD (ClewArgument, __VA_ARGS__)
#define CLEW_FORTRAN_WTIME(symbol) CLEW_FORTRAN_FORWARD (double, symbol, CLEW_NOTE_WTIME, (void), )
/* clang-format on */
