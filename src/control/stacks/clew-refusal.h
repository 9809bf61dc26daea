/* Why the system does not let Clew look into a process, and what the user can do about it. */
#pragma once

#include "clew-base.h"

#include <sys/types.h>

/* Relays send these numbers. */
typedef enum
{
  CLEW_REFUSAL_NONE,
  CLEW_REFUSAL_ENDED,
  CLEW_REFUSAL_OTHER_USER, /* name: that user's */
  CLEW_REFUSAL_TRACED,     /* number and name: the tracer's */
  CLEW_REFUSAL_YAMA,       /* number: kernel.yama.ptrace_scope */
  CLEW_REFUSAL_PRIVILEGED,
  CLEW_REFUSAL_ERROR, /* number: an errno */
} ClewRefusalKind;

typedef struct
{
  ClewRefusalKind kind;
  guint32 number;
  const char *name; /* interned, or NULL */
} ClewRefusal;

/* Returns: what lies behind the errno @code, with which access to @thread has failed. */
ClewRefusal clew_refusal_diagnose (pid_t thread, int code);

/* Returns: (transfer full): a clause with the reason, and another with the remedy. */
char *clew_refusal_to_text (ClewRefusal refusal);
