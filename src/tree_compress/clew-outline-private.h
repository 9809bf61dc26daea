#pragma once

#include "clew-family.h"

struct _ClewOutline
{
  ClewScene *scene;
  guint32 selected;
  GHashTable *states;   /* node to ClewFoldState */
  GHashTable *families; /* node to ClewFamily, for those that have been looked at */
};

/* Returns: (transfer none) */
const ClewFamily *clew_outline_get_family (ClewOutline *outline, guint32 node);

/* Returns: what the user has asked of @node, directly or through its parent, which shows
 * @parent_levels. */
ClewFoldState clew_outline_resolve (const ClewOutline *outline, guint32 node,
                                    guint32 parent_levels);
