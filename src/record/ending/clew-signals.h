/* Sees the signals that would end the rank.
 *
 * Clew's handler stays in front, whatever the program or MPI installs later: their actions are
 * kept in a table, which is what `sigaction` shows them, and the handler carries them out. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Call it after MPI_Init, which may install handlers only where it finds none. */
void clew_signals_start (void);

/* As `sigaction`. Returns: false, having done nothing, for a signal that is not watched. */
bool clew_signals_set_action (int number, const struct sigaction *action, struct sigaction *old);

/* Returns: whether Clew's handler would get the signal @number on this thread. */
bool clew_signals_would_see (int number);
