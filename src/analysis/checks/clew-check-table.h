/* Every kind of finding, and the function that looks for it. To add a check, write its file and
 * give it a row here. Rows in succession may share a function, which then runs once.
 *
 * The rows run in this order. A fault that explains others comes before them, and takes them in.
 * The severity is a default, which a check may change for one finding. */
#pragma once

#include "clew-base.h"

typedef enum
{
  CLEW_SEVERITY_WARNING,
  CLEW_SEVERITY_ERROR,
} ClewSeverity;

/* What a check needs the trace to have. It is skipped otherwise. */
typedef enum
{
  CLEW_NEEDS_NOTHING = 0,
  CLEW_NEEDS_PAIRING = 1 << 0, /* every message and collective, as far as the trace goes */
  CLEW_NEEDS_END = 1 << 1,     /* each rank's last calls */
  CLEW_NEEDS_ORDER = 1 << 2,   /* all of the run's synchronization */
  CLEW_NEEDS_NO_GAPS = 1 << 3, /* checks without this leave out just what a gap affects */
} ClewCheckNeeds;

/* ROW (CLEW_FINDING_..., name, title, CLEW_SEVERITY_..., needs, function) */
#define CLEW_CHECKS(ROW)                                                                           \
  ROW (COLLECTIVE_MISMATCH, "collective-mismatch", N_ ("Mismatched collective"), ERROR,            \
       CLEW_NEEDS_PAIRING, clew_check_collectives)                                                 \
  ROW (CRASH, "crash", N_ ("Crash"), ERROR, CLEW_NEEDS_NOTHING, clew_check_deaths)                 \
  ROW (ABORT, "abort", N_ ("Abort"), ERROR, CLEW_NEEDS_NOTHING, clew_check_deaths)                 \
  ROW (EARLY_EXIT, "early-exit", N_ ("Early exit"), ERROR, CLEW_NEEDS_NOTHING, clew_check_deaths)  \
  ROW (INVALID_ARGUMENT, "invalid-argument", N_ ("Invalid argument"), ERROR, CLEW_NEEDS_NOTHING,   \
       clew_check_handled_errors)                                                                  \
  ROW (MPI_ERROR, "mpi-error", N_ ("MPI error"), ERROR, CLEW_NEEDS_NOTHING,                        \
       clew_check_handled_errors)                                                                  \
  ROW (TRUNCATION, "truncation", N_ ("Message too long"), ERROR,                                   \
       CLEW_NEEDS_PAIRING | CLEW_NEEDS_END | CLEW_NEEDS_NO_GAPS, clew_check_truncation)            \
  ROW (DEADLOCK, "deadlock", N_ ("Deadlock"), ERROR,                                               \
       CLEW_NEEDS_PAIRING | CLEW_NEEDS_END | CLEW_NEEDS_NO_GAPS, clew_check_deadlock)              \
  ROW (STALL, "stall", N_ ("Stall"), WARNING,                                                      \
       CLEW_NEEDS_PAIRING | CLEW_NEEDS_END | CLEW_NEEDS_NO_GAPS, clew_check_stall)                 \
  ROW (UNRECEIVED_MESSAGE, "unreceived-message", N_ ("Unreceived message"), ERROR,                 \
       CLEW_NEEDS_PAIRING | CLEW_NEEDS_END, clew_check_unreceived)                                 \
  ROW (UNFINISHED_REQUEST, "unfinished-request", N_ ("Unfinished request"), ERROR,                 \
       CLEW_NEEDS_PAIRING | CLEW_NEEDS_END, clew_check_unfinished)                                 \
  ROW (NEEDS_BUFFERING, "needs-buffering", N_ ("Unsafe send"), ERROR, CLEW_NEEDS_PAIRING,          \
       clew_check_buffering)                                                                       \
  ROW (RACE, "race", N_ ("Race"), WARNING,                                                         \
       CLEW_NEEDS_PAIRING | CLEW_NEEDS_ORDER | CLEW_NEEDS_NO_GAPS, clew_check_races)
