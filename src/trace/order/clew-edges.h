/* Lists the edges of happened-before that cross between ranks. */
#pragma once

#include "clew-order.h"

/* Which edges a collective gets. Each orders no more than the one before. */
typedef enum
{
  CLEW_EDGES_NOMINAL, /* those of its operation, whatever the sizes */
  CLEW_EDGES_DATA,    /* those along which data flows */
  CLEW_EDGES_ENTRY,   /* the same, but a member passes on only what it knew as it entered */
  CLEW_EDGES_NONE,
} ClewEdgeRule;

typedef struct
{
  guint8 *collectives;           /* a ClewEdgeRule for each */
  gboolean has_empty_multicasts; /* an empty broadcast or scatter orders its members */
  guint64 *unordered;            /* a bit for each receive that does not follow its send */
} ClewEdgeRules;

/* Gives @order the causes of each event and then of each hub, and says what it has left out. */
void clew_edges_list (const ClewTrace *trace, const ClewEdgeRules *rules, ClewOrder *order);
