/* What the subcommands share. */
#pragma once

#include "clew-ticker.h"
#include "clew-trace.h"

#include <stdio.h>

typedef enum
{
  CLEW_EXIT_OK = 0,
  CLEW_EXIT_FAILED = 1,
  CLEW_EXIT_BAD_INPUT = 2,
  CLEW_EXIT_UNKNOWN = 3, /* `check` did not see enough */
} ClewExit;

typedef struct
{
  const char *name;
  const char *arguments; /* the strings are marked with N_ */
  const char *summary;
  const char *example;
  const GOptionEntry *options;
  int min_operands;
  int max_operands;         /* or -1 for a command line, whose own options are left alone */
  gboolean takes_command;   /* what follows "--" comes after .max_operands, the missing ones NULL */
  gboolean shows_no_source; /* so it takes no --library */
  /* @operands is what the options left, ended by NULL. Returns: the exit status. */
  int (*run) (char **operands);
} ClewCommand;

/* Prints @error, made safe for a terminal. Returns: CLEW_EXIT_BAD_INPUT. */
int clew_cli_fail (const GError *error);

/* Prints "clew: " and the message. Returns: CLEW_EXIT_BAD_INPUT. */
int clew_cli_refuse (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* The same, for what is no refusal. */
void clew_cli_say (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Writes @text, made safe for a terminal, to @stream. */
void clew_cli_write (FILE *stream, const char *text);

/* Prints "PATH: warning: TEXT" on standard error, made safe for a terminal. */
void clew_cli_warn (const char *path, const char *text);

/* Warns of the @source_files (element-type ClewSourceFile) that line numbers may not fit. */
void clew_cli_warn_of_sources (const char *path, const GArray *source_files);

/* The same for @trace, after its notes, remarks aside. */
void clew_cli_warn_of_notes (const char *path, const ClewTrace *trace);

/* Opens the trace at @path, shows how far that has come, and warns of its notes.
 * Returns: (transfer full): the trace, or NULL with an @error for clew_cli_fail. */
ClewTrace *clew_cli_open_trace (const char *path, GError **error);
