/* Numbers the Python frames of calls, among the other sites. */
#pragma once

#include "clew-python-api.h"
#include "clew-sites.h"

/* It never changes and is never freed, so any thread may read it. */
typedef struct _ClewPythonSite ClewPythonSite;
struct _ClewPythonSite
{
  uint32_t number;
  int line;
  const ClewPythonSite *caller; /* nullable */
  const char *function;
  char file[];
};

/* For a rank whose Python frames can be read. */
void clew_python_sites_start (void);

/* @thread must be the calling one. Needs the recorder's lock.
 * Returns: (nullable): the site of its innermost Python frame. */
const ClewPythonSite *clew_python_sites_find (PyThreadState *thread);

/* Returns: @stack without the interpreter and all beyond it, whose place Python's frames take. */
ClewCallStack clew_python_sites_cut (ClewCallStack stack);
