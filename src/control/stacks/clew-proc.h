/* What /proc says of a process. Any may have ended, or be closed to this user. */
#pragma once

#include "clew-base.h"

#include <sys/types.h>

typedef struct
{
  pid_t pid;
  pid_t parent;
  char name[16]; /* the start of its program's */
  char state;
  guint n_threads;
  guint64 start; /* in clock ticks since the boot; tells it from a later one with the same number */
} ClewProcStat;

/* Returns: whether @pid is a process that still runs. */
gboolean clew_proc_read_stat (pid_t pid, ClewProcStat *process);

/* Returns: (transfer full) (element-type ClewProcStat): all that run. */
GArray *clew_proc_list (void);

/* Returns: (transfer full) (nullable): the text of /proc/@pid/@name, or NULL with errno. */
char *clew_proc_read (pid_t pid, const char *name);

/* The same for "cmdline" and "environ", which are lists. */
char **clew_proc_read_words (pid_t pid, const char *name);

/* Returns: the first number after "@key:" in the text of a status file, or -1. */
gint64 clew_proc_status_get (const char *status, const char *key);

/* Returns: (transfer full) (element-type guint32): the IDs of its threads, the oldest first. */
GArray *clew_proc_list_threads (pid_t pid);

/* Returns: when @process started, in seconds since 1970. */
gint64 clew_proc_get_start_time (const ClewProcStat *process);
