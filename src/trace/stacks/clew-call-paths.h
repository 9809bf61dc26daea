/* Call paths: stacks as the user knows them, with only the frames of the user's own code. Stacks
 * that differ only inside libraries have one path. Paths form a tree, whose root is path 0. */
#pragma once

#include "clew-trace.h"

typedef struct _ClewCallPaths ClewCallPaths;

/* @trace must outlive it. */
ClewCallPaths *clew_call_paths_new (const ClewTrace *trace);
void clew_call_paths_free (ClewCallPaths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewCallPaths, clew_call_paths_free)

/* Returns: the number of the path that leads to @site. */
guint32 clew_call_paths_add (ClewCallPaths *paths, guint32 site);

/* Returns: a site at which @path ends. */
guint32 clew_call_paths_get_site (const ClewCallPaths *paths, guint32 path);

/* Returns: @path without its innermost frame. */
guint32 clew_call_paths_get_caller (const ClewCallPaths *paths, guint32 path);

/* Appends the callers at which @path parts from those of @others (element-type guint32) that end at
 * the same line, innermost first: ", from main.c:16". It appends nothing if there are none. */
void clew_call_paths_append_fork (GString *out, const ClewCallPaths *paths, guint32 path,
                                  const GArray *others);
