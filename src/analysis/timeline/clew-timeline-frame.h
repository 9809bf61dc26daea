/* What one picture of a timeline holds, worked out by the pixel and with no display. */
#pragma once

#include "clew-relation.h"
#include "clew-rows.h"
#include "clew-timeline.h"

/* The part of a timeline that is in view. */
typedef struct
{
  double begin; /* along the axis */
  double end;
  double top; /* in rows; they may reach past the last */
  double bottom;
} ClewViewport;

/* What a frame is made from. */
typedef struct
{
  ClewTimeline *timeline;
  ClewRows *rows;
  ClewSubset *subset; /* nullable */
  ClewViewport viewport;
  double width; /* of the lanes, in pixels */
  double height;
} ClewFraming;

/* Returns: a copy with references of its own, which clew_framing_clear drops. */
ClewFraming clew_framing_copy (const ClewFraming *framing);
void clew_framing_clear (ClewFraming *framing);

/* One rank, or the mean of several where they would be too thin to see. */
typedef struct
{
  guint32 first_row;
  guint32 end_row;
  /* One for each column. NULL for a lane of one rank whose items can be told apart, which are: */
  ClewBin *bins;
  guint32 first_item;
  guint32 end_item;
  guint32 open_rank; /* in logical time, the first to enter a call for good; or CLEW_NONE */
} ClewLane;

typedef struct
{
  ClewFraming framing; /* with references of its own */
  guint n_columns;
  guint32 rows_per_lane;
  GArray *lanes;      /* ClewLane, from the top */
  gboolean is_sketch; /* some lanes show only a few of their ranks */

  /* ClewHop: the messages with an end in view. If those are too many to tell apart, the frame is
   * dense, all lanes have .densities, and these are only the selected ones, if they are few. */
  GArray *messages;
  gboolean is_dense;
  float *densities; /* for each lane and column, the sends of a rank */
  float greatest_density;
} ClewTimelineFrame;

/* With @sketch, the time that it takes depends on the size of the picture alone. Without, it also
 * grows with the ranks in view. Returns: (transfer full): NULL if it was cancelled. */
ClewTimelineFrame *clew_timeline_frame_new (const ClewFraming *framing, gboolean sketch,
                                            GCancellable *cancellable);
void clew_timeline_frame_free (ClewTimelineFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewTimelineFrame, clew_timeline_frame_free)

/* Returns: the item of @rank at or near @x, or CLEW_NONE. */
guint32 clew_timeline_frame_find_item (const ClewTimelineFrame *frame, guint32 rank, double x);

/* Returns: all of @timeline, in lanes of @height pixels together. */
ClewViewport clew_viewport_whole (const ClewTimeline *timeline, double height);

/* Returns: @viewport, moved and sized to stay within the whole, and not zoomed past all use. */
ClewViewport clew_viewport_clamp (ClewViewport viewport, const ClewTimeline *timeline,
                                  double height);

static inline ClewLane *
clew_timeline_frame_lane (const ClewTimelineFrame *frame, guint index)
{
  return &g_array_index (frame->lanes, ClewLane, index);
}

/* Returns: the first rank of @lane. */
static inline guint32
clew_timeline_frame_rank (const ClewTimelineFrame *frame, const ClewLane *lane)
{
  return frame->framing.rows->ranks[lane->first_row];
}

static inline double
clew_framing_x (const ClewFraming *framing, double position)
{
  const ClewViewport *viewport = &framing->viewport;

  return (position - viewport->begin) / (viewport->end - viewport->begin) * framing->width;
}

static inline double
clew_framing_y (const ClewFraming *framing, double row)
{
  const ClewViewport *viewport = &framing->viewport;

  return (row - viewport->top) / (viewport->bottom - viewport->top) * framing->height;
}

static inline double
clew_framing_position (const ClewFraming *framing, double x)
{
  const ClewViewport *viewport = &framing->viewport;

  return viewport->begin + x / framing->width * (viewport->end - viewport->begin);
}

static inline double
clew_framing_row (const ClewFraming *framing, double y)
{
  const ClewViewport *viewport = &framing->viewport;

  return viewport->top + y / framing->height * (viewport->bottom - viewport->top);
}
