#include "clew-background-task.h"
#include "clew-timeline-view-private.h"
#include "clew-widget-pen.h"

#include <math.h>

#define LEAST_HEIGHT 120
#define REFINING_DELAY_MS 120

G_DEFINE_FINAL_TYPE (ClewTimelineView, clew_timeline_view, GTK_TYPE_DRAWING_AREA)

static void
drop_picture (ClewTimelineView *self)
{
  g_clear_pointer (&self->picture, cairo_surface_destroy);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
drop_frame (ClewTimelineView *self)
{
  g_clear_handle_id (&self->refining_timer, g_source_remove);
  clew_background_task_stop (&self->refining);
  g_clear_pointer (&self->frame, clew_timeline_frame_free);
  drop_picture (self);
}

void
clew_timeline_view_set_viewport (ClewTimelineView *self, ClewViewport viewport)
{
  self->framing.viewport =
      clew_viewport_clamp (viewport, self->framing.timeline, self->framing.height);
  drop_frame (self);
}

/* Whoever sees all ranks goes on seeing all. Other lanes keep their height. */
static void
lay_out (ClewTimelineView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  ClewFraming *framing = &self->framing;
  ClewViewport viewport = framing->viewport;
  double n_rows = viewport.bottom - viewport.top;

  if (framing->timeline == NULL)
    return;
  if (self->pen == NULL)
    self->pen = clew_widget_create_pen (widget);
  self->scale = clew_widget_get_text_scale (widget);
  self->layout = clew_timeline_lay_out (framing->timeline, framing->rows, self->pen,
                                        gtk_widget_get_allocated_width (widget) / self->scale,
                                        gtk_widget_get_allocated_height (widget) / self->scale);
  if (n_rows > framing->rows->n_rows - 0.01)
    viewport.bottom = clew_viewport_whole (framing->timeline, self->layout.lanes.height).bottom;
  else
    viewport.bottom = viewport.top + n_rows * self->layout.lanes.height / framing->height;
  framing->width = self->layout.lanes.width;
  framing->height = self->layout.lanes.height;
  clew_timeline_view_set_viewport (self, viewport);
}

/* A sketch, and then the whole frame */

typedef struct
{
  ClewFraming framing;
  ClewTimelineFrame *frame;
} Refinement;

static void
refine (gpointer data, GCancellable *cancellable)
{
  Refinement *job = data;

  job->frame = clew_timeline_frame_new (&job->framing, FALSE, cancellable);
}

static void
take_refinement (gpointer view, gpointer data)
{
  ClewTimelineView *self = view;

  drop_frame (self);
  self->frame = g_steal_pointer (&((Refinement *) data)->frame);
}

static void
free_refinement (gpointer data)
{
  Refinement *job = data;

  clew_framing_clear (&job->framing);
  g_clear_pointer (&job->frame, clew_timeline_frame_free);
  g_free (job);
}

static void
start_refining (gpointer view)
{
  static const ClewTaskType type = { refine, take_refinement, free_refinement };
  ClewTimelineView *self = view;
  Refinement *job = g_new0 (Refinement, 1);

  self->refining_timer = 0;
  job->framing = clew_framing_copy (&self->framing);
  clew_task_start (&self->refining, &type, job, self);
}

const ClewTimelineFrame *
clew_timeline_view_get_frame (ClewTimelineView *self)
{
  if (self->frame != NULL)
    return self->frame;
  self->frame = clew_timeline_frame_new (&self->framing, TRUE, NULL);
  if (self->frame->is_sketch)
    self->refining_timer = g_timeout_add_once (REFINING_DELAY_MS, start_refining, self);
  return self->frame;
}

/* What it is told */

/* Returns: where, on the axis of @to, @rank does what it does at @position of @from. */
static double
translate (const ClewTimeline *from, const ClewTimeline *to, guint32 rank, double position)
{
  guint32 item = clew_timeline_find_nearest (from, rank, position);

  if (position <= 0 || position >= from->length)
    return position <= 0 ? -to->length : 2 * to->length;
  if (item != CLEW_NONE)
    item = clew_timeline_item (to, clew_timeline_place (from, rank, item));
  return item != CLEW_NONE ? clew_timeline_block (to, rank, item).begin
                           : position / from->length * to->length;
}

static void
change_timeline (ClewTimelineView *self, ClewTimeline *timeline)
{
  g_autoptr (ClewTimeline) old = self->framing.timeline;
  ClewViewport *viewport = &self->framing.viewport;
  ClewViewport whole = clew_viewport_whole (timeline, 1);
  guint32 rank = self->focus_rank;

  self->framing.timeline = clew_timeline_ref (timeline);
  if (old == NULL)
    {
      *viewport = whole;
      return;
    }
  viewport->begin = fmax (translate (old, timeline, rank, viewport->begin), whole.begin);
  viewport->end = fmin (translate (old, timeline, rank, viewport->end), whole.end);
  if (self->focus_item != CLEW_NONE)
    self->focus_item =
        clew_timeline_item (timeline, clew_timeline_place (old, rank, self->focus_item));
}

void
clew_timeline_view_show (ClewTimelineView *self, ClewDocument *document, ClewTimeline *timeline,
                         ClewRows *rows)
{
  self->document = document;
  drop_frame (self);
  g_clear_pointer (&self->framing.rows, clew_rows_unref);
  if (timeline != self->framing.timeline)
    {
      clew_timeline_view_pause (self);
      clew_background_task_stop (&self->playhead.glance);
      self->playhead.position = self->anchor = NAN;
      self->drag.grip = CLEW_GRIP_NONE;
    }
  if (timeline == NULL)
    {
      g_clear_pointer (&self->framing.timeline, clew_timeline_unref);
      self->focus_rank = 0;
      self->focus_item = CLEW_NONE;
      return;
    }
  self->framing.rows = clew_rows_ref (rows);
  if (timeline != self->framing.timeline)
    change_timeline (self, timeline);
  lay_out (self);
}

void
clew_timeline_view_set_subset (ClewTimelineView *self, ClewSubset *subset)
{
  gboolean is_own = self->is_picking;

  self->is_picking = FALSE;
  if (subset == self->framing.subset)
    return;
  g_clear_pointer (&self->framing.subset, clew_subset_unref);
  self->framing.subset = subset != NULL ? clew_subset_ref (subset) : NULL;
  self->owes_a_reveal = !is_own && subset != NULL;
  if (self->owes_a_reveal)
    clew_timeline_view_pause (self);
  clew_background_task_stop (&self->playhead.glance);
  drop_frame (self);
}

ClewTimelineMarks *
clew_timeline_view_edit_landmarks (ClewTimelineView *self)
{
  drop_picture (self);
  return &self->landmarks;
}

/* The widget */

static void
clew_timeline_view_size_allocate (GtkWidget *widget, GtkAllocation *allocation)
{
  gboolean is_new = allocation->width != gtk_widget_get_allocated_width (widget)
                    || allocation->height != gtk_widget_get_allocated_height (widget);

  GTK_WIDGET_CLASS (clew_timeline_view_parent_class)->size_allocate (widget, allocation);
  if (is_new)
    lay_out (CLEW_TIMELINE_VIEW (widget));
}

static void
restyle (ClewTimelineView *self)
{
  g_clear_pointer (&self->pen, clew_pen_free);
  lay_out (self);
}

static void
clew_timeline_view_destroy (GtkWidget *widget)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);

  clew_timeline_view_show (self, NULL, NULL, NULL);
  g_clear_pointer (&self->framing.subset, clew_subset_unref);
  g_clear_pointer (&self->pen, clew_pen_free);
  clew_timeline_marks_clear (&self->landmarks);
  GTK_WIDGET_CLASS (clew_timeline_view_parent_class)->destroy (widget);
}

static void
clew_timeline_view_init (ClewTimelineView *self)
{
  self->landmarks.period = CLEW_WHOLE_RUN;
  self->focus_item = CLEW_NONE;
  self->playhead.position = self->anchor = NAN;
  g_object_set (self, "can-focus", TRUE, "has-tooltip", TRUE, "height-request", LEAST_HEIGHT, NULL);
  gtk_widget_add_events (GTK_WIDGET (self), GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK
                                                | GDK_POINTER_MOTION_MASK | GDK_SCROLL_MASK
                                                | GDK_SMOOTH_SCROLL_MASK);
  g_signal_connect_after (self, "style-updated", G_CALLBACK (restyle), NULL);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (restyle), NULL);
  g_signal_connect (self, "unmap", G_CALLBACK (clew_timeline_view_pause), NULL);
}

static void
clew_timeline_view_class_init (ClewTimelineViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->draw = clew_timeline_view_draw;
  widget_class->size_allocate = clew_timeline_view_size_allocate;
  widget_class->destroy = clew_timeline_view_destroy;
  clew_timeline_view_class_add_pointer (widget_class);
  clew_timeline_view_class_add_keys (widget_class);
  gtk_widget_class_set_accessible_role (widget_class, ATK_ROLE_CHART);
  g_signal_new ("playing-changed", CLEW_TYPE_TIMELINE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}
