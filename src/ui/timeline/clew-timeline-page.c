/* The run as a lane for each rank, in clock time or logical time. */
#include "clew-background-task.h"
#include "clew-busy.h"
#include "clew-indexes.h"
#include "clew-pane.h"
#include "clew-timeline-view.h"

G_DECLARE_FINAL_TYPE (ClewTimelinePage, clew_timeline_page, CLEW, TIMELINE_PAGE, ClewPane)

struct _ClewTimelinePage
{
  ClewPane parent_instance;
  GtkStack *stack;
  GtkLabel *empty_title;
  ClewTimelineView *view;
  GtkWidget *clock_button;
  GtkWidget *play_button;
  GtkImage *play_icon;
  ClewBusy *busy;

  ClewIndexes indexes;
  gboolean has_times;
  GCancellable *indexing;
};

G_DEFINE_FINAL_TYPE (ClewTimelinePage, clew_timeline_page, CLEW_TYPE_PANE)

static void update (ClewTimelinePage *self);

static void
take_indexes (gpointer page, gpointer made)
{
  ClewTimelinePage *self = page;

  clew_indexes_adopt (&self->indexes, made);
  clew_task_stop (&self->indexing);
  update (self);
}

static void
start_indexing (ClewTimelinePage *self)
{
  static const ClewTaskType type = { clew_indexes_make, take_indexes, clew_indexes_free };

  clew_task_start (&self->indexing, &type, clew_indexes_copy (&self->indexes), self);
}

/* Actions */

static const struct
{
  const char *name;
  void (*act) (ClewTimelineView *view, int argument);
  const char *parameter;
} moves[] = {
  { "zoom", clew_timeline_view_zoom, "i" },      { "lanes", clew_timeline_view_zoom_lanes, "i" },
  { "step", clew_timeline_view_step, "i" },      { "fit", clew_timeline_view_fit },
  { "play", clew_timeline_view_toggle_playing },
};

static void
move_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (moves); i++)
    if (action == clew_pane_get_action (self, moves[i].name))
      moves[i].act (CLEW_TIMELINE_PAGE (self)->view,
                    parameter != NULL ? g_variant_get_int32 (parameter) : 0);
}

static void
set_state (ClewTimelinePage *self, const char *action, GVariant *state)
{
  g_simple_action_set_state (clew_pane_get_action (self, action), state);
}

static void
time_changed (GSimpleAction *action, GVariant *time, gpointer data)
{
  ClewTimelinePage *self = data;

  self->indexes.is_logical =
      !self->has_times || g_str_equal (g_variant_get_string (time, NULL), "logical");
  set_state (self, "time", g_variant_new_string (self->indexes.is_logical ? "logical" : "clock"));
  update (self);
}

static void
order_changed (GSimpleAction *action, GVariant *name, gpointer data)
{
  ClewTimelinePage *self = data;
  ClewRowOrder order;

  if (!clew_row_order_parse (g_variant_get_string (name, NULL), &order))
    return;
  set_state (self, "order", name);
  self->indexes.order = order;
  g_clear_pointer (&self->indexes.rows, clew_rows_unref);
  update (self);
}

static void
critical_changed (GSimpleAction *action, GVariant *wanted, gpointer data)
{
  ClewTimelinePage *self = data;

  set_state (self, "critical", wanted);
  self->indexes.wants_critical = g_variant_get_boolean (wanted);
  update (self);
}

static void
change_state (ClewTimelinePage *self, const char *action, const char *state)
{
  if (state != NULL)
    g_action_change_state (G_ACTION (clew_pane_get_action (self, action)),
                           g_variant_new_string (state));
}

static void
on_playing_changed (ClewTimelinePage *self)
{
  gboolean is_playing = clew_timeline_view_is_playing (self->view);

  g_object_set (self->play_icon, "icon-name",
                is_playing ? "media-playback-pause-symbolic" : "media-playback-start-symbolic",
                NULL);
  gtk_widget_set_tooltip_text (self->play_button, is_playing ? _ ("Pause") : _ ("Play"));
  clew_set_accessible_name (self->play_button, is_playing ? _ ("Pause") : _ ("Play"));
}

/* A trace is indexed only when someone looks. The last picture stays until the next is ready. */
static void
update (ClewTimelinePage *self)
{
  const ClewIndexes *own = &self->indexes;
  gboolean is_seen = gtk_widget_get_mapped (GTK_WIDGET (self));
  gboolean is_ready = clew_indexes_timeline (own) != NULL && own->rows != NULL;
  ClewTimelineMarks *marks = clew_timeline_view_edit_marks (self->view);

  g_clear_pointer (&marks->critical, g_array_unref);
  if (own->wants_critical && own->critical != NULL)
    marks->critical = g_array_ref (own->critical);
  if (is_ready)
    {
      gboolean is_new = !gtk_widget_get_child_visible (GTK_WIDGET (self->view));

      clew_timeline_view_show (self->view, clew_pane_get_document (self),
                               clew_indexes_timeline (own), own->rows);
      gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->view));
      if (is_new && gtk_container_get_focus_child (GTK_CONTAINER (self)) != NULL)
        gtk_widget_grab_focus (GTK_WIDGET (self->view));
    }
  if (own->trace != NULL && is_seen && self->indexing == NULL
      && (!is_ready || clew_indexes_need_critical (own)))
    start_indexing (self);
  clew_busy_show (self->busy, self->indexing);
  for (gsize i = 0; i < G_N_ELEMENTS (moves); i++)
    clew_pane_enable (self, moves[i].name,
                      is_seen
                          && gtk_stack_get_visible_child (self->stack) == GTK_WIDGET (self->view));
  clew_pane_enable (self, "critical", !own->is_logical);
}

/* The document's signals */

static void
clew_timeline_page_trace_changed (ClewPane *pane)
{
  ClewTimelinePage *self = CLEW_TIMELINE_PAGE (pane);
  ClewTrace *trace = clew_document_get_trace (clew_pane_get_document (self));
  gboolean was_chosen = self->indexes.is_logical && self->has_times;

  clew_task_stop (&self->indexing);
  clew_timeline_view_show (self->view, NULL, NULL, NULL);
  clew_discard (g_steal_pointer (&self->indexes.clock), (GDestroyNotify) clew_timeline_unref);
  clew_discard (g_steal_pointer (&self->indexes.logical), (GDestroyNotify) clew_timeline_unref);
  clew_indexes_clear (&self->indexes);
  clew_timeline_marks_clear (clew_timeline_view_edit_marks (self->view));
  gtk_label_set_text (self->empty_title, _ ("Indexing…"));
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->empty_title));
  self->indexes.trace = clew_trace_ref (trace);
  self->has_times = clew_trace_has_times (trace);
  gtk_widget_set_visible (self->clock_button, self->has_times);
  change_state (self, "time", was_chosen ? "logical" : "clock");
}

static void
clew_timeline_page_scene_changed (ClewPane *pane)
{
  ClewTimelinePage *self = CLEW_TIMELINE_PAGE (pane);
  const ClewScene *scene = clew_pane_get_scene (self);
  ClewTree *tree = scene != NULL ? scene->match->tree : NULL;
  ClewIndexes *own = &self->indexes;

  if (tree == own->tree)
    return;
  clew_timeline_marks_set_match (clew_timeline_view_edit_marks (self->view),
                                 scene != NULL ? scene->match : NULL);
  g_clear_pointer (&own->tree, clew_tree_unref);
  g_clear_pointer (&own->logical, clew_timeline_unref);
  if (own->order == CLEW_ROWS_BY_CLASS)
    g_clear_pointer (&own->rows, clew_rows_unref);
  own->tree = tree != NULL ? clew_tree_ref (tree) : NULL;
  own->node = 0;
  update (self);
}

/* Classes are those under the instance or phase that was selected last. */
static void
clew_timeline_page_selection_changed (ClewPane *pane)
{
  ClewTimelinePage *self = CLEW_TIMELINE_PAGE (pane);
  guint32 node = clew_document_get_selection (clew_pane_get_document (self))->node;
  ClewIndexes *own = &self->indexes;

  if (node == CLEW_NONE || node == own->node
      || clew_tree_kind (own->tree, node) < CLEW_NODE_INSTANCE)
    return;
  own->node = node;
  if (own->order == CLEW_ROWS_BY_CLASS)
    g_clear_pointer (&own->rows, clew_rows_unref);
  update (self);
}

static void
clew_timeline_page_subset_changed (ClewPane *pane)
{
  clew_timeline_view_set_subset (CLEW_TIMELINE_PAGE (pane)->view,
                                 clew_document_get_subset (clew_pane_get_document (pane)));
}

static void
clew_timeline_page_period_changed (ClewPane *pane)
{
  clew_timeline_view_edit_marks (CLEW_TIMELINE_PAGE (pane)->view)->period =
      clew_document_get_period (clew_pane_get_document (pane));
}

static void
clew_timeline_page_stop_changed (ClewPane *pane)
{
  clew_timeline_marks_set_stop (clew_timeline_view_edit_marks (CLEW_TIMELINE_PAGE (pane)->view),
                                clew_document_get_breakpoint (clew_pane_get_document (pane)));
}

static char *
copy_state (ClewPane *pane, const char *action)
{
  g_autoptr (GVariant) state = g_action_get_state (G_ACTION (clew_pane_get_action (pane, action)));

  return g_variant_dup_string (state, NULL);
}

static void
clew_timeline_page_saving (ClewPane *pane, ClewState *state)
{
  state->time = copy_state (pane, "time");
  state->lanes = copy_state (pane, "order");
}

static void
clew_timeline_page_restored (ClewPane *pane, const ClewState *state)
{
  change_state (CLEW_TIMELINE_PAGE (pane), "time", state->time);
  change_state (CLEW_TIMELINE_PAGE (pane), "order", state->lanes);
}

static void
clew_timeline_page_destroy (GtkWidget *widget)
{
  ClewTimelinePage *self = CLEW_TIMELINE_PAGE (widget);

  g_signal_handlers_disconnect_by_func (self, update, NULL);
  clew_task_stop (&self->indexing);
  clew_indexes_clear (&self->indexes);
  GTK_WIDGET_CLASS (clew_timeline_page_parent_class)->destroy (widget);
}

static void
on_resume (ClewTimelinePage *self)
{
  clew_task_stop (&self->indexing);
  update (self);
}

static void
clew_timeline_page_init (ClewTimelinePage *self)
{
  static const GActionEntry actions[] = {
    { "time", NULL, "s", "'clock'", time_changed },
    { "order", NULL, "s", "'rank'", order_changed },
    { "critical", NULL, NULL, "false", critical_changed },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "timeline", actions, G_N_ELEMENTS (actions));
  for (gsize i = 0; i < G_N_ELEMENTS (moves); i++)
    clew_pane_add_actions (self, "timeline",
                           &(GActionEntry){ moves[i].name, move_activated, moves[i].parameter }, 1);
  clew_set_accessible_name (self->view, _ ("Timeline"));
  g_signal_connect_after (self, "map", G_CALLBACK (update), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (update), NULL);
  update (self);
}

static void
clew_timeline_page_class_init (ClewTimelinePageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);
  ClewPaneClass *pane_class = CLEW_PANE_CLASS (class);

  widget_class->destroy = clew_timeline_page_destroy;
  pane_class->trace_changed = clew_timeline_page_trace_changed;
  pane_class->scene_changed = clew_timeline_page_scene_changed;
  pane_class->selection_changed = clew_timeline_page_selection_changed;
  pane_class->subset_changed = clew_timeline_page_subset_changed;
  pane_class->period_changed = clew_timeline_page_period_changed;
  pane_class->stop_changed = clew_timeline_page_stop_changed;
  pane_class->saving = clew_timeline_page_saving;
  pane_class->restored = clew_timeline_page_restored;

  g_type_ensure (CLEW_TYPE_TIMELINE_VIEW);
  g_type_ensure (CLEW_TYPE_BUSY);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/timeline-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewTimelinePage, stack);
  gtk_widget_class_bind_template_child (widget_class, ClewTimelinePage, empty_title);
  gtk_widget_class_bind_template_child (widget_class, ClewTimelinePage, view);
  gtk_widget_class_bind_template_child (widget_class, ClewTimelinePage, clock_button);
  gtk_widget_class_bind_template_child (widget_class, ClewTimelinePage, play_button);
  gtk_widget_class_bind_template_child (widget_class, ClewTimelinePage, play_icon);
  gtk_widget_class_bind_template_child (widget_class, ClewTimelinePage, busy);
  gtk_widget_class_bind_template_callback (widget_class, on_resume);
  gtk_widget_class_bind_template_callback (widget_class, on_playing_changed);
}
