/* The source lines at which ranks stand, at any height of their recorded stacks. */
#pragma once

#include "clew-stop-report.h"

/* Moves each of @sites (element-type ClewSiteRanks) @height frames up its stack, or to its end,
 * and merges those that then share a line.
 * Returns: (transfer full) (element-type ClewSiteRanks): the places, by lowest rank. */
GArray *clew_places_new (const ClewTrace *trace, const GArray *sites, int height);

/* The user's frame has height 0, and the frames of the libraries that it called lie below that. */
typedef struct
{
  int lowest;
  int highest;
} ClewHeights;

/* Returns: the heights at which any of @sites has a frame. */
ClewHeights clew_places_find_heights (const ClewTrace *trace, const GArray *sites);

/* Returns: the height at which the first of @sites passes @line of the interned @file, as it must.
 */
int clew_places_height_of_line (const ClewTrace *trace, const GArray *sites, const char *file,
                                guint32 line);

/* Looks in @folder for the source @file that a trace names, under ever shorter ends of its path.
 * Returns: (transfer full) (nullable): the path of a regular file. */
char *clew_find_source (const char *file, const char *folder);

static inline gboolean
clew_site_has_line (const ClewSite *site)
{
  return site->file != NULL && site->line > 0;
}
