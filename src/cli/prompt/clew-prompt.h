/* The commands that `clew attach` and a stopped `clew replay` read from standard input. */
#pragma once

#include "clew-session.h"

typedef struct _ClewPrompt ClewPrompt;

typedef struct
{
  const char *name;      /* NULL ends a table */
  const char *arguments; /* nullable; this and the summary are marked with N_ */
  const char *summary;
  /* @arguments is the rest of the line, stripped. It is empty unless the command takes any. */
  gboolean (*run) (ClewPrompt *prompt, const char *arguments, GError **error);
} ClewPromptCommand;

struct _ClewPrompt
{
  ClewSession *session;              /* a command may put another in its place */
  const ClewPromptCommand *commands; /* nullable; more, which hide the usual ones of their names */
  gpointer data;                     /* the caller's */

  /* A command sets this to leave the loop. */
  gboolean is_done;

  /* The loop sets these. */
  GCancellable *cancellable; /* cancelled by any of the signals below, until the next command */
  int signal;                /* SIGTERM, SIGHUP or a script's SIGINT, if that ended the loop */
  gboolean has_failed;       /* some command was refused */
};

/* Reads commands until one is done, the input ends, or a signal comes. At a terminal, SIGINT only
 * interrupts the command. The signals' earlier handlers are put back afterwards. */
void clew_prompt_run (ClewPrompt *prompt);

/* Prints an array of ClewPosition, with ranks that are at the same place on one line. */
void clew_prompt_print_positions (const GArray *positions);

/* Prints an array of ClewValueGroup. */
void clew_prompt_print_groups (const GPtrArray *groups);

/* The usual commands. */
extern const ClewPromptCommand clew_prompt_commands[];
