/* Writes a structure as a model. */
#pragma once

#include "clew-structure.h"

typedef struct
{
  /* Where the runs differ, each is an alternative of its own, and not all one pattern. */
  gboolean keeps_runs_apart;
  gboolean asserts_order;
  GHashTable *unordered; /* the interned names of the pt-chains that assert no order even so */
} ClewModelStyle;

/* The same structure gives its pt-chains the same names, whichever of them assert an order.
 * Returns: (transfer full) */
char *clew_write_model (ClewStructure *structure, const ClewModelStyle *style);
