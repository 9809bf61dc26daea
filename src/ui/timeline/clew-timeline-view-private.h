/* Shared by the timeline view's files. */
#pragma once

#include "clew-timeline-view.h"

#define CLEW_TIMELINE_ZOOM_STEP 1.6

typedef enum
{
  CLEW_GRIP_NONE,
  CLEW_GRIP_LANES,    /* a click selects, and a drag pans */
  CLEW_GRIP_RANGE,    /* a drag selects a stretch of the axis */
  CLEW_GRIP_OVERVIEW, /* the viewport follows the pointer */
} ClewGrip;

struct _ClewTimelineView
{
  GtkDrawingArea parent_instance;
  ClewDocument *document;
  ClewFraming framing; /* its timeline and rows are both NULL, or neither */
  ClewTimelineMarks landmarks;
  ClewTimelineLayout layout;
  double scale;           /* for large text: the picture's pixels are so many of the widget's */
  gboolean is_picking;    /* the next subset is this view's own */
  gboolean owes_a_reveal; /* the subset came while the view had no timeline or no size */

  ClewPen *pen; /* there is one whenever there is a timeline */

  /* Each is made when it is next needed. */
  ClewTimelineFrame *frame;
  cairo_surface_t *picture;
  guint refining_timer;
  GCancellable *refining; /* a frame to replace a sketch */

  guint32 focus_rank;
  guint32 focus_item; /* or CLEW_NONE */
  double anchor;      /* where a range that is being selected began, or NAN */
  double reach;       /* and where it has come to */

  struct
  {
    ClewGrip grip;
    double x; /* where the button went down, in the picture */
    double y;
    ClewViewport viewport;
    gboolean has_moved;
  } drag;

  struct
  {
    double position; /* or NAN */
    guint tick;      /* 0 unless it is playing */
    gint64 time;     /* of the last frame */
    gint64 source_time;
    GCancellable *glance; /* nullable: finds the lines for the source */
  } playhead;
};

/* clew-timeline-view.c */
void clew_timeline_view_set_viewport (ClewTimelineView *self, ClewViewport viewport);
const ClewTimelineFrame *clew_timeline_view_get_frame (ClewTimelineView *self);

/* clew-timeline-view-draw.c */
gboolean clew_timeline_view_draw (GtkWidget *widget, cairo_t *cr);

/* clew-timeline-view-moves.c. A @share is a place in the viewport, from 0 to 1, that stays put. */
void clew_timeline_view_zoom_about (ClewTimelineView *self, double factor, double share);
void clew_timeline_view_zoom_lanes_about (ClewTimelineView *self, double factor, double share);

/* Moves by so many times the viewport's width and height. */
void clew_timeline_view_pan (ClewTimelineView *self, double across, double down);
void clew_timeline_view_reveal_subset (ClewTimelineView *self);

/* Selects an item, gives it the focus and brings it into sight. */
void clew_timeline_view_pick (ClewTimelineView *self, guint32 rank, guint32 item);

/* Selects the ranks of the lane that has @row. */
void clew_timeline_view_pick_lane (ClewTimelineView *self, guint32 row);

/* Returns: (transfer none) (nullable): the phase at @position in logical time. */
const ClewPhaseSteps *clew_timeline_view_find_phase (ClewTimelineView *self, double position);

/* Selects the node of @phase (nullable). Returns: whether it has one in the tree that is shown. */
gboolean clew_timeline_view_pick_phase (ClewTimelineView *self, const ClewPhaseSteps *phase);

/* Selects from .anchor to .reach: a period in clock time, and else the events of those steps. */
void clew_timeline_view_pick_range (ClewTimelineView *self);

/* clew-timeline-view-play.c. The first has the source show where each rank is at @position. */
void clew_timeline_view_move_playhead (ClewTimelineView *self, double position);
void clew_timeline_view_pause (ClewTimelineView *self);

/* clew-timeline-view-pointer.c, clew-timeline-view-keys.c */
void clew_timeline_view_class_add_pointer (GtkWidgetClass *widget_class);
void clew_timeline_view_class_add_keys (GtkWidgetClass *widget_class);
