/* The frames of a Python script, read from outside its interpreter, which takes no part. */
#pragma once

#include "clew-trace.h"

typedef struct _ClewInterpreter ClewInterpreter;

/* Returns: the minor version, if @path is that of CPython's program or library; or else 0. */
guint clew_interpreter_get_version (const char *path);

/* @memory is the process's, and @runtime the address of its _PyRuntime.
 * Returns: (transfer full) (nullable): for g_free; NULL for a build whose layout is unknown. */
ClewInterpreter *clew_interpreter_new (int memory, guint64 runtime, guint version);

/* Appends to @frames (element-type ClewSite), the innermost first, those of the thread whose stack
 * pointer is @sp. It must be running Python, and stand still. */
void clew_interpreter_read_frames (const ClewInterpreter *self, gboolean is_main_thread, guint64 sp,
                                   GArray *frames);
