/* What a binary's DWARF and symbol tables say of an address. It never asks the network. */
#pragma once

#include "clew-trace.h"

#define CLEW_SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

typedef struct _ClewDebugInfo ClewDebugInfo;

/* Returns: (transfer full) (nullable): NULL unless the file at @path is the build @identity. */
ClewDebugInfo *clew_debug_info_open (const char *path, const char *identity);
void clew_debug_info_free (ClewDebugInfo *info);

/* Returns: whether its debug information was found in a file apart from the binary. */
gboolean clew_debug_info_is_split (const ClewDebugInfo *info);

/* Appends to @frames (element-type ClewSite) the place of @address, however little is known of it,
 * and then the place of each call that it was inlined through. */
void clew_debug_info_look_up (ClewDebugInfo *info, guint64 address, GArray *frames);

typedef struct
{
  guint64 start;
  guint64 end;
} ClewAddressRange;

/* Appends to @ranges (element-type ClewAddressRange) the code of that line, and of the calls that
 * were inlined there, moved by @bias. @file is any tail of the source's path. */
void clew_debug_info_find_line (ClewDebugInfo *info, const char *file, guint64 line, guint64 bias,
                                GArray *ranges);

/* Returns: whether @path is a program that loads no libraries, and so no recorder. */
gboolean clew_program_is_static (const char *path);
