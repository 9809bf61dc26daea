/* Stepping through a run, and playing it back. */
#include "clew-background-task.h"
#include "clew-table.h"
#include "clew-timeline-view-private.h"

#include <math.h>

#define SECONDS_TO_CROSS 8.0
#define SOURCE_INTERVAL_MICROSECONDS 120000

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
  clew_timeline_view_pick (self, self->focus_rank, self->focus_item);
}

/* The lines at which the ranks are at one moment. */
typedef struct
{
  ClewTimeline *timeline;
  double position;
  GArray *sites; /* ClewSiteRanks */
} Glance;

static void
find_sites (gpointer data, GCancellable *cancellable)
{
  const Glance *glance = data;
  const ClewTimeline *timeline = glance->timeline;
  g_autoptr (ClewTable) table = clew_table_new ();

  for (guint32 rank = 0; rank < timeline->trace->n_ranks; rank++)
    {
      guint32 n_begun = clew_timeline_count_before (timeline, rank, glance->position);
      guint32 site, index;

      if (n_begun == 0)
        continue;
      site = clew_place_site (timeline->trace, clew_timeline_place (timeline, rank, n_begun - 1));
      index = clew_table_add (table, &site, sizeof site);
      if (index == glance->sites->len)
        clew_sites_append (glance->sites, site);
      clew_sites_add_rank (glance->sites, index, rank);
    }
}

static void
take_sites (gpointer view, gpointer data)
{
  ClewTimelineView *self = view;
  const Glance *glance = data;

  clew_background_task_stop (&self->playhead.glance);
  if (!isnan (self->playhead.position))
    clew_document_pick_sites (self->document, glance->timeline->trace, glance->sites);
}

static void
free_glance (gpointer data)
{
  Glance *glance = data;

  clew_timeline_unref (glance->timeline);
  g_array_unref (glance->sites);
  g_free (glance);
}

void
clew_timeline_view_move_playhead (ClewTimelineView *self, double position)
{
  static const ClewTaskType type = { find_sites, take_sites, free_glance };
  Glance glance = { clew_timeline_ref (self->framing.timeline), position, clew_sites_new () };

  self->playhead.position = position;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  clew_task_start (&self->playhead.glance, &type, g_memdup2 (&glance, sizeof glance), self);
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
  if (self->playhead.position > viewport->end && self->drag.grip == CLEW_GRIP_NONE)
    clew_timeline_view_pan (self, (self->playhead.position - viewport->begin) / span - 0.05, 0);
  if (self->playhead.position >= self->framing.timeline->length)
    clew_timeline_view_toggle_playing (self, 0);
  else if (now - self->playhead.source_time >= SOURCE_INTERVAL_MICROSECONDS
           && self->playhead.glance == NULL)
    {
      clew_timeline_view_move_playhead (self, self->playhead.position);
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

void
clew_timeline_view_pause (ClewTimelineView *self)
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
      clew_timeline_view_pause (self);
      clew_timeline_view_move_playhead (self, start);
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
