/* What one member of a collective sends and expects. clew-collective-pattern.h says what the
 * numbers mean for each operation. */
#pragma once

#include "clew-base.h"

#define CLEW_UNKNOWN_SIZE G_MAXUINT64

typedef struct
{
  guint64 sent;     /* bytes, or CLEW_UNKNOWN_SIZE */
  guint64 expected; /* likewise */
  guint64 checksum;
  gsize length;
  const guint64 *list;
} ClewSizes;

gboolean clew_sizes_equal (const ClewSizes *a, const ClewSizes *b);
guint clew_sizes_hash (const ClewSizes *sizes);

/* Returns: (transfer full): the numbers in their order, with "-" for an unknown size. */
char *clew_sizes_to_text (const ClewSizes *sizes);

/* Holds one copy of each distinct ClewSizes of a trace. Any thread may add to it. */
typedef struct _ClewSizesPool ClewSizesPool;

ClewSizesPool *clew_sizes_pool_new (void);
void clew_sizes_pool_free (ClewSizesPool *pool);

/* Returns: (transfer none): the pool's copy. */
const ClewSizes *clew_sizes_pool_add (ClewSizesPool *pool, const ClewSizes *sizes);

/* Returns: (transfer none) (nullable): the same for a text of clew_sizes_to_text, if it is one. */
const ClewSizes *clew_sizes_pool_parse (ClewSizesPool *pool, const char *text);
