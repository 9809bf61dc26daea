/* The stacks of another process's threads as addresses, unwound with libdw. */
#pragma once

#include "clew-refusal.h"

/* A file that the process has mapped. Its texts are interned. */
typedef struct
{
  const char *path;     /* as the process knows it */
  const char *readable; /* nullable; where that very file can be opened */
  const char *identity;
  gboolean is_interpreter; /* Python's program or library */
} ClewMappedFile;

typedef struct
{
  const ClewMappedFile *file; /* nullable; it lasts as long as the ClewProcessStacks */
  guint64 address;            /* in that file, and inside the call instruction */
} ClewCodeAddress;

typedef struct
{
  char state;        /* as in ps */
  gboolean is_whole; /* the frames reach the start of the thread */
  GArray *frames;    /* ClewCodeAddress, the innermost first */
  GArray *script;    /* nullable; ClewSite: its frames in Python, if it runs that */
} ClewThreadSample;

void clew_thread_sample_clear (gpointer sample);

typedef struct _ClewProcessStacks ClewProcessStacks;

/* Returns: (transfer full) (nullable): NULL with a @refusal. */
ClewProcessStacks *clew_process_stacks_open (pid_t pid, ClewRefusal *refusal);
void clew_process_stacks_free (ClewProcessStacks *process);

/* Takes the present stack of @thread, which goes on as if nothing had happened.
 * Returns: whether @sample was filled, and if not @refusal is. */
gboolean clew_process_stacks_sample (ClewProcessStacks *process, pid_t thread,
                                     ClewThreadSample *sample, ClewRefusal *refusal);
