/* Evaluates a debugger's expression in a Python frame, with the help of clew-inspect.py. */
#pragma once

#include "clew-protocol.h"
#include "clew-python-api.h"

typedef struct
{
  ClewPythonOperation operation;
  PyThreadState *thread;
  const char *file; /* with .function, it names the thread's innermost frame that has both */
  const char *function;
  const char *subject; /* an expression */
  const char *value;   /* another, to assign to it */
  int64_t deadline;    /* by CLOCK_MONOTONIC: nobody waits for an answer that starts later */
} ClewPythonQuestion;

/* It waits for the GIL, so call it with no lock held. It adds the reply's texts to @texts, and
 * says in @has_value whether those are values. */
clew_client_status clew_python_evaluate (const ClewPythonQuestion *question, ClewBuffer *texts,
                                         bool *has_value);
