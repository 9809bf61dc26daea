/* The parts of a trace, as text and JSON, for the commands that list them. */
#pragma once

#include "clew-grid.h"
#include "clew-json.h"
#include "clew-trace.h"

/* How many parts of a set of ranks a table shows. */
#define CLEW_GRID_RANK_PARTS 6

/* Fills two cells: "gauss.c:41" and the function. */
void clew_grid_site (ClewGrid *grid, const ClewSite *site);

/* Appends "to 1", "from 2 (wildcard)", "root 0" or a user event's fields. */
void clew_append_peers (GString *out, const ClewTrace *trace, const ClewShape *shape);

/* Add members to the open object. What the trace lacks is left out. */
void clew_json_site (ClewJson *json, const ClewTrace *trace, guint32 site);

/* The same without the callers and the stack. */
void clew_json_line (ClewJson *json, const ClewSite *site);

/* Writes @site and its callers as an array. */
void clew_json_frames (ClewJson *json, const char *key, const ClewTrace *trace, guint32 site);
void clew_json_shape (ClewJson *json, const ClewTrace *trace, const ClewShape *shape);

/* Adds "tag": the number, or the name where there is no number. */
void clew_json_tag (ClewJson *json, const ClewShape *shape);
