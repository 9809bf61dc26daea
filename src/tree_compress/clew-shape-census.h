/* A census of the shapes of a tree's phases and instances, to find the unusual ones. */
#pragma once

#include "clew-scene.h"

/* The one rule for "small" classes and "rare" shapes. */
static inline gboolean
clew_is_odd (guint32 count, guint32 usual_count)
{
  return count <= usual_count / 2;
}

/* The nodes of one shape. */
typedef struct
{
  guint32 first;
  guint32 count;
  guint32 n_namesakes; /* the nodes with their name, of any shape */
  gboolean rare;       /* odd among the namesakes */
  double share;        /* against the commonest shape among their namesakes or siblings */
  GArray *others;      /* nullable; guint32: the nodes after the first, if they are few */
} ClewShapeCount;

struct _ClewShapeCensus
{
  GPtrArray
      *odd; /* ClewShapeCount: shapes that are odd among namesakes or siblings, rarest first */
  const ClewShapeCount *rarest; /* nullable: the first of those that is odd among its namesakes */

  /*< private >*/
  const guint32 *shapes;
  GPtrArray *entries;
};

/* @tree must outlive the result. */
ClewShapeCensus *clew_shape_census_new (const ClewTree *tree);
void clew_shape_census_free (ClewShapeCensus *census);

/* Returns: (transfer none) (nullable): the count of @node's shape, if that is rare. */
const ClewShapeCount *clew_shape_census_find (const ClewShapeCensus *census, guint32 node);
