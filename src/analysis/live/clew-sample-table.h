/* A sample as two tables of text, one of ranks and one of hosts, for any front to lay out. */
#pragma once

#include "clew-sample.h"

typedef struct
{
  const char *title; /* marked with N_ */
  gboolean is_number;
  /* Appends the cell of a ClewRankSample or a ClewHostSample. */
  void (*append) (GString *out, gconstpointer row);
  /* Nullable: what to sort by, in place of the text. */
  double (*weigh) (gconstpointer row);
} ClewSampleColumn;

/* The ranks' columns come after that of their numbers. */
typedef enum
{
  CLEW_RANK_COLUMN_STATE,
  CLEW_RANK_COLUMN_CPU,
  CLEW_RANK_COLUMN_MEMORY,
  CLEW_RANK_COLUMN_CALL,
  CLEW_RANK_COLUMN_SOURCE,
  CLEW_RANK_COLUMN_MESSAGES,
  CLEW_RANK_COLUMN_BYTES,
  CLEW_RANK_COLUMN_HOST,
  CLEW_RANK_COLUMN_NICE,
  CLEW_N_RANK_COLUMNS,
} ClewRankColumn;

#define CLEW_N_HOST_COLUMNS 7

extern const ClewSampleColumn clew_rank_columns[CLEW_N_RANK_COLUMNS];
extern const ClewSampleColumn clew_host_columns[CLEW_N_HOST_COLUMNS];

/* Returns: (transfer full) (element-type guint32): the ranks in the order of @column, the highest
 * number first; or in their own if @column is NULL. */
GArray *clew_sample_sort_ranks (const ClewSample *sample, const ClewSampleColumn *column);

/* Returns: (transfer full): all that is known of the rank with that @number, in a few lines. */
char *clew_sample_describe_rank (const ClewSample *sample, guint32 number);
