/* A column of values laid along a tree, for colours, strips and plots. Each node with a value is
 * a point, and the range of any stretch of points is found without visiting them. */
#pragma once

#include "clew-scene.h"

/* A range of levels. A number is its own level; a category's level is its place in the legend. */
typedef struct
{
  double low;
  double high;
} ClewSpan;

struct _ClewSeries
{
  ClewColumn *column;
  GArray *nodes;         /* guint32, ascending: each point's node */
  GPtrArray *categories; /* interned names, the most frequent first; NULL if all are numbers */
  gboolean integral;     /* all levels are whole numbers */
  ClewSpan whole;

  /*< private >*/
  const ClewTree *tree;
  GHashTable *levels;
  ClewSpan *spans;
};

/* @column is on the match's tree. @tree is that or a view of it, and must outlive the series. */
ClewSeries *clew_series_new (ClewColumn *column, const ClewTree *tree);
ClewSeries *clew_series_ref (ClewSeries *series);
void clew_series_unref (ClewSeries *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewSeries, clew_series_unref)

/* Returns: the number of points on nodes before @node. */
guint32 clew_series_count_before (const ClewSeries *series, guint32 node);

/* Returns: the point of @node, or CLEW_NONE. */
guint32 clew_series_find (const ClewSeries *series, guint32 node);

ClewValue clew_series_value (const ClewSeries *series, guint32 point);
double clew_series_level (const ClewSeries *series, ClewScalar scalar);

/* Returns: the range of the points from @first up to, but without, @end. */
ClewSpan clew_series_span (const ClewSeries *series, guint32 first, guint32 end);

/* Returns: the first of those points with their highest level, or else their lowest. Their span
 * must not be empty. */
guint32 clew_series_find_extreme (const ClewSeries *series, guint32 first, guint32 end,
                                  gboolean highest);

static inline gboolean
clew_span_is_empty (ClewSpan span)
{
  return span.low > span.high;
}

/* Returns: where @level lies, from 0 at the low end to 1 at the high; 0.5 if the ends are one. */
static inline double
clew_span_fraction (ClewSpan span, double level)
{
  /* Halved, so that no difference overflows. */
  double length = span.high / 2 - span.low / 2;

  return length > 0 ? (level / 2 - span.low / 2) / length : 0.5;
}
