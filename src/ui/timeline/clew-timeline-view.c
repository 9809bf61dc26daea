/* The timeline view. Each section uses only those above it. */
#include "clew-timeline-view.h"

#include "clew-background-task.h"
#include "clew-table.h"
#include "clew-timeline-text.h"
#include "clew-widget-pen.h"

#include <math.h>

#define LEAST_HEIGHT 120
#define REFINING_DELAY_MS 120
/* A selection narrower than this share of the view is zoomed in on, with so many of its rank's
 * items to either side. */
#define LEAST_REVEALED_SHARE 0.02
#define CONTEXT_ITEMS 6
#define FIT_MARGIN 0.08
#define SECONDS_TO_CROSS 8.0
#define SOURCE_INTERVAL_MICROSECONDS 120000
#define DRAG_THRESHOLD 4.0
#define WHEEL_PAN_SHARE 0.1
#define PAN_SHARE 0.2
#define PAGE_SHARE 0.9
#define WHEEL_ZOOM_STEP 1.6

typedef enum
{
  DRAG_NONE,
  DRAG_LANES,    /* a click selects, and a drag pans */
  DRAG_RANGE,    /* a drag selects a stretch of the axis */
  DRAG_OVERVIEW, /* the viewport follows the pointer */
} DragKind;

struct _ClewTimelineView
{
  GtkDrawingArea parent_instance;
  ClewDocument *document;
  ClewFraming framing; /* its timeline and rows are both NULL, or neither */
  ClewTimelineMarks marks;
  ClewTimelineLayout layout;
  double scale;            /* for large text: the picture's pixels are so many of the widget's */
  gboolean is_picking;     /* the next subset is this view's own */
  gboolean reveal_pending; /* the subset came while the view had no timeline or no size */

  ClewPen *pen; /* there is one whenever there is a timeline */

  /* Each is made when it is next needed. */
  ClewTimelineFrame *frame;
  cairo_surface_t *picture;
  guint refining_timer;
  GCancellable *refining; /* a frame to replace a sketch */

  guint32 focus_rank;
  guint32 focus_item; /* or CLEW_NONE */
  double range_start; /* where a range that is being selected began, or NAN */
  double range_end;   /* and where it ends for now */

  struct
  {
    DragKind kind;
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
    GCancellable *search; /* nullable: finds the lines for the source */
  } playhead;
};

G_DEFINE_FINAL_TYPE (ClewTimelineView, clew_timeline_view, GTK_TYPE_DRAWING_AREA)

/* The viewport and the layout */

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
  clew_task_stop (&self->refining);
  g_clear_pointer (&self->frame, clew_timeline_frame_free);
  drop_picture (self);
}

static void
set_viewport (ClewTimelineView *self, ClewViewport viewport)
{
  self->framing.viewport =
      clew_viewport_clamp (viewport, self->framing.timeline, self->framing.height);
  drop_frame (self);
}

/* If all ranks were visible, they stay so. Otherwise the lanes keep their height. */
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
  set_viewport (self, viewport);
}

/* Frames. A slow one is first sketched, and then refined in another thread. */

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

static const ClewTimelineFrame *
get_frame (ClewTimelineView *self)
{
  if (self->frame != NULL)
    return self->frame;
  self->frame = clew_timeline_frame_new (&self->framing, TRUE, NULL);
  if (self->frame->is_sketch)
    self->refining_timer = g_timeout_add_once (REFINING_DELAY_MS, start_refining, self);
  return self->frame;
}

/* Zooming and panning */

static void
scale_interval (double *low, double *high, double factor, double share)
{
  double pivot = *low + (*high - *low) * share;

  *low = pivot - (pivot - *low) / factor;
  *high = pivot + (*high - pivot) / factor;
}

/* @share is the place in the viewport, from 0 to 1, that stays put. */
static void
zoom_about (ClewTimelineView *self, double factor, double share)
{
  const ClewViewport *now = &self->framing.viewport;
  ClewViewport viewport = *now;

  /* At the limit of zooming, the view must not creep towards the pointer. */
  scale_interval (&viewport.begin, &viewport.end, factor, share);
  viewport = clew_viewport_clamp (viewport, self->framing.timeline, self->framing.height);
  factor = (now->end - now->begin) / (viewport.end - viewport.begin);
  viewport = *now;
  scale_interval (&viewport.begin, &viewport.end, factor, share);
  set_viewport (self, viewport);
}

static void
zoom_lanes_about (ClewTimelineView *self, double factor, double share)
{
  ClewViewport viewport = self->framing.viewport;

  scale_interval (&viewport.top, &viewport.bottom, factor, share);
  set_viewport (self, viewport);
}

static double
share_or_middle (double share)
{
  return share >= 0 && share <= 1 ? share : 0.5;
}

void
clew_timeline_view_zoom (ClewTimelineView *self, int way)
{
  const ClewFraming *framing = &self->framing;
  double focus =
      self->focus_item != CLEW_NONE
          ? clew_timeline_block (framing->timeline, self->focus_rank, self->focus_item).begin
          : NAN;

  if (way == 0)
    set_viewport (self, clew_viewport_whole (framing->timeline, framing->height));
  else
    zoom_about (self, pow (2, way),
                share_or_middle (clew_framing_x (framing, focus) / framing->width));
}

void
clew_timeline_view_zoom_lanes (ClewTimelineView *self, int way)
{
  const ClewFraming *framing = &self->framing;

  zoom_lanes_about (self, pow (2, way),
                    share_or_middle (clew_framing_y (framing, framing->rows->rows[self->focus_rank])
                                     / framing->height));
}

/* Moves by so many times the viewport's width and height. */
static void
pan (ClewTimelineView *self, double across, double down)
{
  ClewViewport from = self->framing.viewport;

  across *= from.end - from.begin;
  down *= from.bottom - from.top;
  set_viewport (self, (ClewViewport){ from.begin + across, from.end + across, from.top + down,
                                      from.bottom + down });
}

static void
fit_interval (ClewTimelineView *self, double begin, double end)
{
  ClewViewport viewport = self->framing.viewport;

  viewport.begin = begin - (end - begin) * FIT_MARGIN;
  viewport.end = end + (end - begin) * FIT_MARGIN;
  set_viewport (self, viewport);
}

void
clew_timeline_view_fit (ClewTimelineView *self, int unused)
{
  const ClewTimeline *timeline = self->framing.timeline;
  ClewPeriod period = self->marks.period;
  double begin, end;

  if (!clew_period_is_whole (period) && !timeline->is_logical)
    fit_interval (self, clew_timeline_locate_time (timeline, period.begin),
                  clew_timeline_locate_time (timeline, period.end));
  else if (self->framing.subset != NULL
           && clew_timeline_locate_subset (timeline, self->framing.subset, &begin, &end))
    fit_interval (self, begin, end);
  else
    clew_timeline_view_zoom (self, 0);
}

/* Pans as far as is needed to have some of that stretch of @rank in sight. */
static void
scroll_into_view (ClewTimelineView *self, guint32 rank, double begin, double end)
{
  const ClewViewport *viewport = &self->framing.viewport;
  double row = self->framing.rows->rows[rank];
  double across = 0, down = 0;

  if (end < viewport->begin || begin > viewport->end)
    across = (begin - viewport->begin) / (viewport->end - viewport->begin) - 0.3;
  if (row < viewport->top || row + 1 > viewport->bottom)
    down = (row < viewport->top ? row - viewport->top : row + 1 - viewport->bottom)
           / (viewport->bottom - viewport->top);
  pan (self, across, down);
}

static void
reveal_subset (ClewTimelineView *self)
{
  const ClewTimeline *timeline = self->framing.timeline;
  const ClewViewport *viewport = &self->framing.viewport;
  const ClewSubset *subset = self->framing.subset;
  guint32 rank = subset->first.rank;
  guint32 item, last;
  double begin, end;

  if (!clew_timeline_locate_subset (timeline, subset, &begin, &end)
      || (item = clew_timeline_item (timeline, subset->first)) == CLEW_NONE)
    return;
  self->focus_rank = rank;
  self->focus_item = item;
  self->playhead.position = NAN;
  last = MIN (item + CONTEXT_ITEMS, clew_timeline_n_items (timeline, rank) - 1);
  if (end - begin < LEAST_REVEALED_SHARE * (viewport->end - viewport->begin))
    {
      double from =
          fmin (begin - (end - begin),
                clew_timeline_block (timeline, rank, item - MIN (item, CONTEXT_ITEMS)).end);
      double to = fmax (end + (end - begin), clew_timeline_block (timeline, rank, last).begin);

      if (to - from < (viewport->end - viewport->begin) / 2)
        fit_interval (self, from, to);
    }
  else if (end - begin > viewport->end - viewport->begin)
    fit_interval (self, begin, end);
  else if (begin < viewport->begin || end > viewport->end)
    pan (self,
         (begin + end - viewport->begin - viewport->end) / 2 / (viewport->end - viewport->begin),
         0);
  scroll_into_view (self, rank, begin, end);
}

/* Playing back */

/* The lines at which the ranks are at one moment. */
typedef struct
{
  ClewTimeline *timeline;
  double position;
  GArray *sites; /* ClewSiteRanks */
} SiteSearch;

static void
find_sites (gpointer data, GCancellable *cancellable)
{
  const SiteSearch *search = data;
  const ClewTimeline *timeline = search->timeline;
  g_autoptr (ClewTable) table = clew_table_new ();

  for (guint32 rank = 0; rank < timeline->trace->n_ranks; rank++)
    {
      guint32 n_begun = clew_timeline_count_before (timeline, rank, search->position);
      guint32 site, index;

      if (n_begun == 0)
        continue;
      site = clew_place_site (timeline->trace, clew_timeline_place (timeline, rank, n_begun - 1));
      index = clew_table_add (table, &site, sizeof site);
      if (index == search->sites->len)
        clew_sites_append (search->sites, site);
      clew_sites_add_rank (search->sites, index, rank);
    }
}

static void
take_sites (gpointer view, gpointer data)
{
  ClewTimelineView *self = view;
  const SiteSearch *search = data;

  clew_task_stop (&self->playhead.search);
  if (!isnan (self->playhead.position))
    clew_document_pick_sites (self->document, search->timeline->trace, search->sites);
}

static void
free_site_search (gpointer data)
{
  SiteSearch *search = data;

  clew_timeline_unref (search->timeline);
  g_array_unref (search->sites);
  g_free (search);
}

/* Also has the source pane show where each rank is at @position. */
static void
move_playhead (ClewTimelineView *self, double position)
{
  static const ClewTaskType type = { find_sites, take_sites, free_site_search };
  SiteSearch search = { clew_timeline_ref (self->framing.timeline), position, clew_sites_new () };

  self->playhead.position = position;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  clew_task_start (&self->playhead.search, &type, g_memdup2 (&search, sizeof search), self);
}

static gboolean
on_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);
  const ClewViewport *viewport = &self->framing.viewport;
  double span = viewport->end - viewport->begin;
  gint64 now = g_get_monotonic_time ();

  self->playhead.position =
      fmin (self->playhead.position
                + span * (double) (now - self->playhead.time) / 1e6 / SECONDS_TO_CROSS,
            self->framing.timeline->length);
  self->playhead.time = now;
  if (self->playhead.position > viewport->end && self->drag.kind == DRAG_NONE)
    pan (self, (self->playhead.position - viewport->begin) / span - 0.05, 0);
  if (self->playhead.position >= self->framing.timeline->length)
    clew_timeline_view_toggle_playing (self, 0);
  else if (now - self->playhead.source_time >= SOURCE_INTERVAL_MICROSECONDS
           && self->playhead.search == NULL)
    {
      move_playhead (self, self->playhead.position);
      self->playhead.source_time = g_get_monotonic_time ();
    }
  gtk_widget_queue_draw (widget);
  return G_SOURCE_CONTINUE;
}

gboolean
clew_timeline_view_is_playing (ClewTimelineView *self)
{
  return self->playhead.tick != 0;
}

static void
pause_playing (ClewTimelineView *self)
{
  if (!clew_timeline_view_is_playing (self))
    return;
  gtk_widget_remove_tick_callback (GTK_WIDGET (self), self->playhead.tick);
  self->playhead.tick = 0;
  g_signal_emit_by_name (self, "playing-changed");
}

/* It goes on from where it stopped, or else starts at the focus, or else at the left edge. */
void
clew_timeline_view_toggle_playing (ClewTimelineView *self, int unused)
{
  const ClewTimeline *timeline = self->framing.timeline;
  const ClewViewport *viewport = &self->framing.viewport;
  double start = self->playhead.position;

  if (clew_timeline_view_is_playing (self))
    {
      pause_playing (self);
      move_playhead (self, start);
      return;
    }
  if (isnan (start) && self->focus_item != CLEW_NONE)
    start = clew_timeline_block (timeline, self->focus_rank, self->focus_item).begin;
  if (!(start >= viewport->begin && start < fmin (viewport->end, timeline->length)))
    start = viewport->begin;
  self->playhead.position = fmax (start, 0);
  self->playhead.time = g_get_monotonic_time ();
  self->playhead.tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), on_tick, NULL, NULL);
  g_signal_emit_by_name (self, "playing-changed");
}

/* Selecting */

/* Also gives the item the focus, and scrolls to it. */
static void
select_item (ClewTimelineView *self, guint32 rank, guint32 item)
{
  ClewPlace place = clew_timeline_place (self->framing.timeline, rank, item);
  ClewItemSpan block = clew_timeline_block (self->framing.timeline, rank, item);

  pause_playing (self);
  self->playhead.position = NAN;
  self->focus_rank = rank;
  self->focus_item = item;
  self->range_end = block.end;
  scroll_into_view (self, rank, block.begin, block.end);
  self->is_picking = TRUE;
  clew_document_select_places (self->document, &place, 1, NULL);
}

static void
select_lane (ClewTimelineView *self, guint32 row)
{
  guint32 n_rows = get_frame (self)->rows_per_lane;
  guint32 first = row - row % n_rows;
  g_autoptr (GArray) ranks =
      clew_rows_list (self->framing.rows, first, MIN (first + n_rows, self->framing.rows->n_rows));

  self->is_picking = TRUE;
  clew_document_select_ranks (self->document, ranks);
}

/* Returns: (transfer none) (nullable): the phase at @position in logical time. */
static const ClewPhaseSteps *
find_phase (ClewTimelineView *self, double position)
{
  const ClewTimeline *timeline = self->framing.timeline;
  guint index;

  if (timeline->phases == NULL || position < 0)
    return NULL;
  index = clew_timeline_find_phase (timeline, position);
  return index < timeline->phases->len ? &g_array_index (timeline->phases, ClewPhaseSteps, index)
                                       : NULL;
}

/* Returns: whether @phase (nullable) has a node in the tree that is shown. */
static gboolean
select_phase (ClewTimelineView *self, const ClewPhaseSteps *phase)
{
  const ClewScene *scene = clew_document_get_scene (self->document);

  if (phase == NULL || scene == NULL || scene->match->tree != self->framing.timeline->tree)
    return FALSE;
  self->is_picking = TRUE;
  clew_document_select_node (self->document, phase->node);
  return TRUE;
}

/* Selects the range: a period in clock time, or the events of those steps in logical time. */
static void
select_range (ClewTimelineView *self)
{
  ClewTimeline *timeline = self->framing.timeline;
  double begin = fmax (floor (fmin (self->range_start, self->range_end)), 0);
  double end =
      fmax (ceil (fmin (fmax (self->range_start, self->range_end), timeline->length)), begin + 1);

  self->range_start = NAN;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (!timeline->is_logical)
    {
      clew_document_set_period (self->document, (ClewPeriod){ timeline->origin + (gint64) begin,
                                                              timeline->origin + (gint64) end });
      return;
    }
  self->is_picking = TRUE;
  clew_document_select_steps (self->document, timeline, (guint32) begin, (guint32) end);
}

/* Gives the focus to the first item of any rank that begins from @position on, or else to the last
 * before it. */
static void
focus_on (ClewTimelineView *self, double position)
{
  const ClewTimeline *timeline = self->framing.timeline;
  double best = INFINITY;

  for (guint32 rank = 0; rank < timeline->trace->n_ranks; rank++)
    if (clew_timeline_n_items (timeline, rank) > 0)
      {
        guint32 item = MIN (clew_timeline_count_before (timeline, rank, position),
                            clew_timeline_n_items (timeline, rank) - 1);
        double lead = clew_timeline_block (timeline, rank, item).begin - position;
        double distance = lead >= 0 ? lead : 2 * timeline->length - lead;

        if (distance < best)
          {
            best = distance;
            self->focus_rank = rank;
            self->focus_item = item;
          }
      }
}

void
clew_timeline_view_step (ClewTimelineView *self, int way)
{
  gboolean is_fresh = !isnan (self->playhead.position) || self->focus_item == CLEW_NONE;

  if (is_fresh)
    focus_on (self,
              fmax (self->playhead.position,
                    self->focus_item == CLEW_NONE ? self->framing.viewport.begin : -INFINITY));
  if (self->focus_item == CLEW_NONE)
    return;
  if (!is_fresh || way < 0)
    clew_timeline_step (self->framing.timeline, way < 0, &self->focus_rank, &self->focus_item);
  select_item (self, self->focus_rank, self->focus_item);
}

/* What the page gives it to show */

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
      pause_playing (self);
      clew_task_stop (&self->playhead.search);
      self->playhead.position = self->range_start = NAN;
      self->drag.kind = DRAG_NONE;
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
  self->reveal_pending = !is_own && subset != NULL;
  if (self->reveal_pending)
    pause_playing (self);
  clew_task_stop (&self->playhead.search);
  drop_frame (self);
}

ClewTimelineMarks *
clew_timeline_view_edit_marks (ClewTimelineView *self)
{
  drop_picture (self);
  return &self->marks;
}

/* Drawing */

static void
add_line (GString *text, gboolean applies, const char *line)
{
  if (applies)
    g_string_append_printf (text, "\n%s", line);
}

static void
update_description (ClewTimelineView *self)
{
  const ClewFraming *framing = &self->framing;
  g_autofree char *frame = clew_timeline_frame_describe (get_frame (self));
  g_autofree char *subset = framing->subset != NULL ? clew_subset_describe (framing->subset) : NULL;
  g_autoptr (GString) text = g_string_new (frame);
  gboolean is_clock = !framing->timeline->is_logical;

  add_line (text, self->marks.cut != NULL, _ ("The breakpoint is marked"));
  add_line (text, self->marks.failed_path != NULL, _ ("The failed relation’s path is marked"));
  add_line (text, self->marks.critical != NULL && is_clock, _ ("The critical path is marked"));
  add_line (text, !clew_period_is_whole (self->marks.period) && is_clock,
            _ ("A period is selected"));
  add_line (text, subset != NULL, _ ("Selected:"));
  add_line (text, subset != NULL, subset);
  atk_object_set_description (gtk_widget_get_accessible (GTK_WIDGET (self)), text->str);
}

/* The picture is cached, so that moving the playhead needs no new frame. */
static void
make_picture (ClewTimelineView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  int factor = gtk_widget_get_scale_factor (widget);
  cairo_t *cr;

  self->picture = gdk_window_create_similar_image_surface (
      gtk_widget_get_window (widget), CAIRO_FORMAT_RGB24,
      gtk_widget_get_allocated_width (widget) * factor,
      gtk_widget_get_allocated_height (widget) * factor, factor);
  cr = cairo_create (self->picture);
  clew_set_colour (cr, self->pen->palette.background);
  cairo_paint (cr);
  cairo_scale (cr, self->scale, self->scale);
  clew_timeline_paint (get_frame (self), &self->marks, &self->layout, self->pen, cr);
  cairo_destroy (cr);
  update_description (self);
}

static void
draw_cursors (ClewTimelineView *self, cairo_t *cr)
{
  const ClewPalette *palette = &self->pen->palette;
  const ClewFraming *framing = &self->framing;
  double top = self->layout.ruler.y - self->layout.lanes.y;
  double x = round (clew_framing_x (framing, self->playhead.position));

  cairo_scale (cr, self->scale, self->scale);
  cairo_translate (cr, self->layout.lanes.x, self->layout.lanes.y);
  if (!isnan (self->range_start))
    {
      double from = CLAMP (clew_framing_x (framing, self->range_start), 0, framing->width);
      double to = CLAMP (clew_framing_x (framing, self->range_end), 0, framing->width);

      cairo_rectangle (cr, round (fmin (from, to)), top, fmax (round (fabs (to - from)), 2),
                       framing->height - top);
      clew_set_colour_alpha (cr, palette->accent, 0.3);
      cairo_fill (cr);
    }
  if (x >= 0 && x <= framing->width)
    {
      cairo_rectangle (cr, x - 1, top + CLEW_RULER_HEIGHT, 2,
                       framing->height - top - CLEW_RULER_HEIGHT);
      cairo_move_to (cr, x - 5, top + CLEW_RULER_HEIGHT - 5);
      cairo_rel_line_to (cr, 10, 0);
      cairo_rel_line_to (cr, -5, 7);
      clew_set_colour (cr, palette->text);
      cairo_fill (cr);
    }
}

static gboolean
clew_timeline_view_draw (GtkWidget *widget, cairo_t *cr)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);

  if (self->framing.timeline == NULL)
    return GDK_EVENT_PROPAGATE;
  if (self->reveal_pending)
    reveal_subset (self);
  self->reveal_pending = FALSE;
  if (self->picture == NULL)
    make_picture (self);
  cairo_set_source_surface (cr, self->picture, 0, 0);
  cairo_paint (cr);
  if (gtk_widget_has_visible_focus (widget))
    gtk_render_focus (gtk_widget_get_style_context (widget), cr, 1, 1,
                      gtk_widget_get_allocated_width (widget) - 2,
                      gtk_widget_get_allocated_height (widget) - 2);
  draw_cursors (self, cr);
  return GDK_EVENT_PROPAGATE;
}

/* The mouse */

/* A point in the picture, and what it stands for. */
typedef struct
{
  double x;
  double y;
  double across; /* from the left of the lanes */
  double position;
  guint32 row; /* CLEW_NONE above or below the ranks */
} Point;

static Point
point_at (ClewTimelineView *self, double x, double y)
{
  ClewRect lanes = self->layout.lanes;
  Point point = { x / self->scale, y / self->scale, x / self->scale - lanes.x, .row = CLEW_NONE };
  double row = clew_framing_row (&self->framing, point.y - lanes.y);

  point.position = clew_framing_position (&self->framing, point.across);
  if (point.y >= lanes.y && point.y < lanes.y + lanes.height && row < self->framing.rows->n_rows)
    point.row = (guint32) row;
  return point;
}

static gboolean
is_in (ClewRect rect, Point point)
{
  return clew_rect_contains (rect, point.x, point.y);
}

/* Returns: (nullable) */
static const ClewPhaseSteps *
phase_under (ClewTimelineView *self, Point point)
{
  return is_in (self->layout.phases, point) ? find_phase (self, point.position) : NULL;
}

static void
click (ClewTimelineView *self, Point point)
{
  guint32 rank = point.row != CLEW_NONE ? self->framing.rows->ranks[point.row] : CLEW_NONE;
  guint32 item = rank != CLEW_NONE
                     ? clew_timeline_frame_find_item (get_frame (self), rank, point.across)
                     : CLEW_NONE;

  if (is_in (self->layout.ruler, point))
    {
      clew_document_set_period (self->document, CLEW_WHOLE_RUN);
      move_playhead (self, point.position);
    }
  else if (is_in (self->layout.phases, point))
    select_phase (self, phase_under (self, point));
  else if (rank != CLEW_NONE && is_in (self->layout.gutter, point))
    select_lane (self, point.row);
  else if (item != CLEW_NONE)
    select_item (self, rank, item);
  else if (is_in (self->layout.lanes, point))
    clew_document_select_node (self->document, CLEW_NONE);
}

static void
centre_on_overview (ClewTimelineView *self, Point point)
{
  const ClewViewport *viewport = &self->framing.viewport;
  ClewFraming whole = { .viewport = clew_viewport_whole (self->framing.timeline, 1),
                        .width = self->layout.overview.width };

  pan (self,
       (clew_framing_position (&whole, point.across) - viewport->begin)
               / (viewport->end - viewport->begin)
           - 0.5,
       0);
}

static DragKind
choose_drag (ClewTimelineView *self, Point point, const GdkEventButton *event)
{
  if (is_in (self->layout.overview, point))
    return DRAG_OVERVIEW;
  if (is_in (self->layout.ruler, point) || (event->state & GDK_SHIFT_MASK)
      || event->button == GDK_BUTTON_SECONDARY)
    return DRAG_RANGE;
  return DRAG_LANES;
}

static gboolean
on_button_press (GtkWidget *widget, GdkEventButton *event)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);
  Point point;

  if (self->framing.timeline == NULL)
    return GDK_EVENT_PROPAGATE;
  gtk_widget_grab_focus (widget);
  point = point_at (self, event->x, event->y);
  if (event->type != GDK_BUTTON_PRESS)
    {
      self->drag.kind = DRAG_NONE;
      zoom_about (self, 4, point.across / self->framing.width);
      return GDK_EVENT_STOP;
    }
  self->drag.kind = choose_drag (self, point, event);
  self->drag.x = point.x;
  self->drag.y = point.y;
  self->drag.viewport = self->framing.viewport;
  self->drag.has_moved = FALSE;
  if (self->drag.kind == DRAG_OVERVIEW)
    centre_on_overview (self, point);
  return GDK_EVENT_STOP;
}

static gboolean
on_motion (GtkWidget *widget, GdkEventMotion *event)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);
  Point point;

  if (self->drag.kind == DRAG_NONE)
    return GDK_EVENT_PROPAGATE;
  point = point_at (self, event->x, event->y);
  self->drag.has_moved |= hypot (point.x - self->drag.x, point.y - self->drag.y) >= DRAG_THRESHOLD;
  if (self->drag.kind == DRAG_OVERVIEW)
    centre_on_overview (self, point);
  else if (self->drag.has_moved && self->drag.kind == DRAG_RANGE)
    {
      self->range_start =
          clew_framing_position (&self->framing, self->drag.x - self->layout.lanes.x);
      self->range_end = point.position;
      gtk_widget_queue_draw (widget);
    }
  else if (self->drag.has_moved)
    {
      self->framing.viewport = self->drag.viewport;
      pan (self, (self->drag.x - point.x) / self->framing.width,
           (self->drag.y - point.y) / self->framing.height);
    }
  return GDK_EVENT_STOP;
}

static gboolean
on_button_release (GtkWidget *widget, GdkEventButton *event)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);
  DragKind kind = self->drag.kind;

  self->drag.kind = DRAG_NONE;
  if (kind == DRAG_RANGE && self->drag.has_moved && !isnan (self->range_start))
    select_range (self);
  else if (kind != DRAG_NONE && !self->drag.has_moved && event->button == GDK_BUTTON_PRIMARY)
    click (self, point_at (self, event->x, event->y));
  return GDK_EVENT_STOP;
}

static gboolean
on_scroll (GtkWidget *widget, GdkEventScroll *event)
{
  static const double notches[][2] = {
    [GDK_SCROLL_UP] = { 0, -1 },
    [GDK_SCROLL_DOWN] = { 0, 1 },
    [GDK_SCROLL_LEFT] = { -1, 0 },
    [GDK_SCROLL_RIGHT] = { 1, 0 },
  };
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);
  gboolean is_smooth = event->direction == GDK_SCROLL_SMOOTH;
  double right = is_smooth ? event->delta_x : notches[event->direction][0];
  double down = is_smooth ? event->delta_y : notches[event->direction][1];
  double factor = pow (WHEEL_ZOOM_STEP, -down);
  Point point;

  if (self->framing.timeline == NULL)
    return GDK_EVENT_PROPAGATE;
  point = point_at (self, event->x, event->y);
  if ((event->state & GDK_SHIFT_MASK) || fabs (right) > fabs (down))
    pan (self, (right + down) * WHEEL_PAN_SHARE, 0);
  else if (!is_in (self->layout.gutter, point))
    zoom_about (self, factor, CLAMP (point.across / self->framing.width, 0, 1));
  else if (event->state & GDK_CONTROL_MASK)
    zoom_lanes_about (self, factor, (point.y - self->layout.lanes.y) / self->framing.height);
  else
    pan (self, 0, down * WHEEL_PAN_SHARE);
  return GDK_EVENT_STOP;
}

static char *
describe_rank (const ClewTrace *trace, guint32 rank)
{
  return clew_trace_rank (trace, rank)->host != NULL
             ? g_strdup_printf (_ ("Rank %u, on %s"), rank, clew_trace_rank (trace, rank)->host)
             : g_strdup_printf (_ ("Rank %u"), rank);
}

static char *
describe_point (ClewTimelineView *self, Point point)
{
  const ClewTimeline *timeline = self->framing.timeline;
  const ClewPhaseSteps *phase = phase_under (self, point);

  if (phase != NULL)
    return clew_timeline_name_phase (timeline, phase);
  if (is_in (self->layout.ruler, point))
    return g_strdup (_ ("Drag to select a stretch; click to see where each rank is"));
  if (is_in (self->layout.overview, point))
    return g_strdup (_ ("All ranks over the whole run; click or drag to go there"));
  if (point.row != CLEW_NONE && is_in (self->layout.gutter, point))
    return describe_rank (timeline->trace, self->framing.rows->ranks[point.row]);
  if (point.row != CLEW_NONE && is_in (self->layout.lanes, point))
    return clew_timeline_frame_describe_spot (get_frame (self), point.row, point.across);
  return NULL;
}

static gboolean
on_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);
  g_autofree char *text = NULL;
  g_autofree char *printable = NULL;

  if (self->framing.timeline == NULL || self->drag.kind != DRAG_NONE)
    return FALSE;
  if (!by_keyboard)
    text = describe_point (self, point_at (self, x, y));
  else if (self->focus_item != CLEW_NONE)
    text = clew_timeline_describe_item (self->framing.timeline, self->focus_rank, self->focus_item);
  if (text == NULL)
    return FALSE;
  printable = clew_printable (text);
  gtk_tooltip_set_text (tooltip, printable);
  if (!by_keyboard)
    gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ x - 8, y - 8, 16, 16 });
  return TRUE;
}

/* The keyboard */

static gboolean
has_focus_item (ClewTimelineView *self)
{
  if (self->focus_item != CLEW_NONE)
    return TRUE;
  clew_timeline_view_step (self, 1);
  return FALSE;
}

static ClewItemSpan
focused_block (ClewTimelineView *self)
{
  return clew_timeline_block (self->framing.timeline, self->focus_rank, self->focus_item);
}

static void
move_along (ClewTimelineView *self, int way)
{
  gint64 last = (gint64) clew_timeline_n_items (self->framing.timeline, self->focus_rank) - 1;

  if (has_focus_item (self))
    select_item (self, self->focus_rank, CLAMP ((gint64) self->focus_item + way, 0, last));
}

static void
move_across (ClewTimelineView *self, int way)
{
  const ClewRows *rows = self->framing.rows;
  const ClewViewport *viewport = &self->framing.viewport;
  ClewItemSpan block;
  double middle;

  if (!has_focus_item (self))
    return;
  block = focused_block (self);
  middle = (fmax (block.begin, viewport->begin) + fmin (block.end, viewport->end)) / 2;
  for (guint32 row = rows->rows[self->focus_rank] + way; row < rows->n_rows; row += way)
    {
      guint32 item = clew_timeline_find_nearest (self->framing.timeline, rows->ranks[row], middle);

      if (item != CLEW_NONE)
        {
          select_item (self, rows->ranks[row], item);
          return;
        }
    }
}

static void
follow_message (ClewTimelineView *self, int unused)
{
  const ClewTimeline *timeline = self->framing.timeline;
  const ClewTrace *trace = timeline->trace;
  g_autoptr (GArray) events = NULL;

  if (!has_focus_item (self))
    return;
  events = clew_timeline_list_events (timeline, self->focus_rank, self->focus_item);
  CLEW_FOREACH_INDEX (event, events)
    {
      guint32 n_receives;
      const guint32 *ends = clew_trace_receives (trace, event, &n_receives);

      if ((n_receives > 0 || clew_trace_shape (trace, event)->kind == CLEW_KIND_RECEIVE)
          && ends[0] != CLEW_NONE)
        {
          ClewPlace other = { clew_trace_rank_of (trace, ends[0]),
                              clew_trace_event (trace, ends[0])->call, ends[0] };

          select_item (self, other.rank, clew_timeline_item (timeline, other));
          return;
        }
    }
  gtk_widget_error_bell (GTK_WIDGET (self));
}

static void
begin_range (ClewTimelineView *self, int unused)
{
  if (!has_focus_item (self))
    return;
  self->range_start = focused_block (self).begin;
  self->range_end = focused_block (self).end;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
end_range (ClewTimelineView *self, int unused)
{
  if (isnan (self->range_start))
    begin_range (self, 0);
  if (!isnan (self->range_start))
    select_range (self);
}

static void
pick_lane (ClewTimelineView *self, int unused)
{
  select_lane (self, self->framing.rows->rows[self->focus_rank]);
}

static void
pick_phase (ClewTimelineView *self, int unused)
{
  double position = self->focus_item != CLEW_NONE ? focused_block (self).begin
                                                  : fmax (self->framing.viewport.begin, 0);

  if (!select_phase (self, find_phase (self, position)))
    gtk_widget_error_bell (GTK_WIDGET (self));
}

static void
pick_nothing (ClewTimelineView *self, int unused)
{
  pause_playing (self);
  self->range_start = self->playhead.position = NAN;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  clew_document_set_period (self->document, CLEW_WHOLE_RUN);
  clew_document_select_node (self->document, CLEW_NONE);
}

static void
pan_across (ClewTimelineView *self, int way)
{
  pan (self, way * PAN_SHARE, 0);
}

static void
pan_down (ClewTimelineView *self, int way)
{
  pan (self, 0, way * PAN_SHARE);
}

static void
turn_page (ClewTimelineView *self, int way)
{
  pan (self, 0, way * PAGE_SHARE);
}

/* Keep docs/timeline.md in step. */
static const struct
{
  guint key;
  void (*act) (ClewTimelineView *self, int argument);
  int argument;
  gboolean needs_shift;
} bindings[] = {
  { GDK_KEY_Left, pan_across, -1, TRUE },
  { GDK_KEY_Right, pan_across, 1, TRUE },
  { GDK_KEY_Up, pan_down, -1, TRUE },
  { GDK_KEY_Down, pan_down, 1, TRUE },
  { GDK_KEY_Left, move_along, -1 },
  { GDK_KEY_Right, move_along, 1 },
  { GDK_KEY_Home, move_along, -G_MAXINT },
  { GDK_KEY_End, move_along, G_MAXINT },
  { GDK_KEY_Up, move_across, -1 },
  { GDK_KEY_Down, move_across, 1 },
  { GDK_KEY_Page_Up, turn_page, -1 },
  { GDK_KEY_Page_Down, turn_page, 1 },
  { GDK_KEY_Return, follow_message },
  { GDK_KEY_KP_Enter, follow_message },
  { GDK_KEY_bracketleft, begin_range },
  { GDK_KEY_bracketright, end_range },
  { GDK_KEY_r, pick_lane },
  { GDK_KEY_p, pick_phase },
  { GDK_KEY_Escape, pick_nothing },
  { GDK_KEY_comma, clew_timeline_view_step, -1 },
  { GDK_KEY_period, clew_timeline_view_step, 1 },
  { GDK_KEY_space, clew_timeline_view_toggle_playing },
  { GDK_KEY_plus, clew_timeline_view_zoom, 1 },
  { GDK_KEY_equal, clew_timeline_view_zoom, 1 },
  { GDK_KEY_KP_Add, clew_timeline_view_zoom, 1 },
  { GDK_KEY_minus, clew_timeline_view_zoom, -1 },
  { GDK_KEY_KP_Subtract, clew_timeline_view_zoom, -1 },
  { GDK_KEY_0, clew_timeline_view_zoom, 0 },
  { GDK_KEY_f, clew_timeline_view_fit },
  { GDK_KEY_greater, clew_timeline_view_zoom_lanes, 1 },
  { GDK_KEY_less, clew_timeline_view_zoom_lanes, -1 },
};

static gboolean
on_key_press (GtkWidget *widget, GdkEventKey *event)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);

  for (gsize i = 0; i < G_N_ELEMENTS (bindings) && self->framing.timeline != NULL
                    && (event->state & (GDK_CONTROL_MASK | GDK_MOD1_MASK)) == 0;
       i++)
    if (bindings[i].key == event->keyval
        && (!bindings[i].needs_shift || (event->state & GDK_SHIFT_MASK)))
      {
        bindings[i].act (self, bindings[i].argument);
        return GDK_EVENT_STOP;
      }
  return gtk_bindings_activate_event (G_OBJECT (widget), event);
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
  clew_timeline_marks_clear (&self->marks);
  GTK_WIDGET_CLASS (clew_timeline_view_parent_class)->destroy (widget);
}

static void
clew_timeline_view_init (ClewTimelineView *self)
{
  self->marks.period = CLEW_WHOLE_RUN;
  self->focus_item = CLEW_NONE;
  self->playhead.position = self->range_start = NAN;
  g_object_set (self, "can-focus", TRUE, "has-tooltip", TRUE, "height-request", LEAST_HEIGHT, NULL);
  gtk_widget_add_events (GTK_WIDGET (self), GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK
                                                | GDK_POINTER_MOTION_MASK | GDK_SCROLL_MASK
                                                | GDK_SMOOTH_SCROLL_MASK);
  g_signal_connect_after (self, "style-updated", G_CALLBACK (restyle), NULL);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (restyle), NULL);
  g_signal_connect (self, "unmap", G_CALLBACK (pause_playing), NULL);
}

static void
clew_timeline_view_class_init (ClewTimelineViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->draw = clew_timeline_view_draw;
  widget_class->size_allocate = clew_timeline_view_size_allocate;
  widget_class->destroy = clew_timeline_view_destroy;
  widget_class->button_press_event = on_button_press;
  widget_class->button_release_event = on_button_release;
  widget_class->motion_notify_event = on_motion;
  widget_class->scroll_event = on_scroll;
  widget_class->query_tooltip = on_query_tooltip;
  widget_class->key_press_event = on_key_press;
  gtk_widget_class_set_accessible_role (widget_class, ATK_ROLE_CHART);
  g_signal_new ("playing-changed", CLEW_TYPE_TIMELINE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}
