/* Catches the signals that are meant for a job, so that a thread can take them outside a handler.
 */
#pragma once

#include "clew-base.h"

typedef struct
{
  int number;
  gboolean is_from_terminal; /* so the whole foreground job has had it */
} ClewSignal;

/* Catches SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1 and SIGUSR2.
 * Returns: a descriptor that can be read while a signal waits, or -1 if none is caught. */
int clew_signal_queue_start (void);

/* Lets those signals end the process again. */
void clew_signal_queue_stop (void);

/* Returns: FALSE if no signal waits. */
gboolean clew_signal_queue_pop (ClewSignal *received);
