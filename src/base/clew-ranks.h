/* Sets of ranks, and other lists, as text. */
#pragma once

#include "clew-base.h"

/* Ends a list of @n_items with " and 5 more", if there are more than @n_shown. */
void clew_append_rest (GString *out, guint n_shown, guint n_items);

/* Appends ascending @ranks as "0,1,4..9": five or more consecutive ranks are a range. */
void clew_ranks_append (GString *out, const guint32 *ranks, guint n_ranks);

/* The same for any number of ranks in one short line: strides fold to "0..998 by 2", and what
 * is left after @max_parts parts is counted. */
void clew_ranks_append_folded (GString *out, const guint32 *ranks, guint n_ranks, guint max_parts);

/* Returns: (transfer full): clew_ranks_append_folded's text for an array of guint32. */
char *clew_ranks_to_text (const GArray *ranks, guint max_parts);

/* Returns: (transfer full): the same as "rank 3" or "ranks 0..7". */
char *clew_ranks_name (const GArray *ranks, guint max_parts);

/* The ranks from .first to before .end. */
typedef struct
{
  guint32 first;
  guint32 end;
} ClewRankRange;

/* Returns: (transfer full): "3" or "4..7". */
char *clew_rank_range_to_text (ClewRankRange range);

/* Reads "3", "0,2,4..9", "{0..8 by 2}" or "all".
 * Returns: (transfer full) (element-type guint32): the ranks, ascending. */
GArray *clew_ranks_parse (const char *text, guint32 n_ranks, GError **error);
