/* Whose code a frame is in. The frame's own names tell, so this needs no trace. */
#pragma once

#include "clew-trace.h"

typedef enum
{
  CLEW_OWNER_USER,      /* none of the others, be it with or without a source line */
  CLEW_OWNER_INSTALLED, /* a library or program that came with the system or a package manager */
  CLEW_OWNER_LIBRARY,   /* what --library names */
  CLEW_OWNER_RUNTIME,   /* a language's own: libc, OpenMP, the C++ library, Python's interpreter */
  CLEW_OWNER_MPI,       /* MPI, its transports, and Clew's recorder */
} ClewOwner;

/* Any of the names of @site may be NULL, and they need not be interned. */
ClewOwner clew_site_owner (const ClewSite *site);

/* Returns: whether @site is the user's, and has a source line. */
gboolean clew_site_is_users (const ClewSite *site);

/* --library and --not-library. They hold for the whole process, and are parsed before it reads a
 * trace. Of those that match a frame, the last one decides. */
extern const GOptionEntry clew_library_options[];

/* Adds the options that were given to another program's @arguments. */
void clew_library_options_pass_on (GStrvBuilder *arguments);

/* Returns: (transfer container): the patterns that match no frame of @trace. */
GPtrArray *clew_library_options_list_unused (const ClewTrace *trace);
