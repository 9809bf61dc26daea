#include "clew-ticker.h"

#include "clew-meter.h"

#include <stdio.h>
#include <unistd.h>

/* Seconds that a command may take before it shows anything, and what sets another number. */
#define DELAY 0.5
#define DELAY_VARIABLE "CLEW_PROGRESS_DELAY"

#define WIPE "\r\033[K"

/* A line that is too long is cut off, as one that wrapped could not be wiped. */
#define NO_WRAP "\033[?7l"
#define WRAP "\033[?7h"

static GCancellable *ticker;
static GTimer *timer;
static double delay;
static gboolean is_shown;

static gboolean
is_in_background (void)
{
  pid_t foreground = tcgetpgrp (STDERR_FILENO);

  return foreground > 0 && foreground != getpgrp ();
}

static void
show (ClewMeterReading reading, gpointer unused)
{
  g_autofree char *line = NULL;

  if (g_timer_elapsed (timer, NULL) < delay || is_in_background ())
    return;
  line = clew_meter_reading_to_text (reading);
  fprintf (stderr, WIPE NO_WRAP "%s" WRAP, line);
  is_shown = TRUE;
}

GCancellable *
clew_ticker (void)
{
  if (ticker == NULL && isatty (STDERR_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0)
    {
      const char *chosen = g_getenv (DELAY_VARIABLE);
      ClewScalar seconds = clew_scalar_parse (chosen != NULL ? chosen : "");

      delay = seconds.type != CLEW_SCALAR_STRING ? clew_scalar_to_real (seconds) : DELAY;
      timer = g_timer_new ();
      ticker = g_cancellable_new ();
      clew_meter_attach (ticker, show, NULL);
    }
  return ticker;
}

void
clew_ticker_wipe (void)
{
  if (is_shown)
    fputs (WIPE, stderr);
  is_shown = FALSE;
}
