/* The matrix of messages, the graph of ranks, the histogram of sizes, and the utilization. */
#include "clew-background-task.h"
#include "clew-busy.h"
#include "clew-chart-view.h"
#include "clew-pane.h"

/* Sums the messages in another thread. The first job on a trace also finds what later ones share.
 */
typedef struct
{
  ClewTrace *trace;
  ClewRunPart portion;
  ClewIdleIndex *idle_index;
  ClewUtilization *utilization;
  ClewTraffic *traffic;
} Sum;

G_DECLARE_FINAL_TYPE (ClewMessagesPage, clew_messages_page, CLEW, MESSAGES_PAGE, ClewPane)

struct _ClewMessagesPage
{
  ClewPane parent_instance;
  GtkStack *stack;
  GtkLabel *placeholder;
  ClewChartView *view;
  GtkComboBox *measures;
  GtkToggleButton *follow;
  ClewBusy *busy;

  ClewChartKind kind;
  ClewSubset *subset; /* nullable: what the pictures are limited to */
  char *subset_name;
  gboolean is_picking; /* the next selection is this page's own */

  GCancellable *summing; /* nullable */
  gboolean is_stale;
  ClewTraffic *traffic;         /* nullable */
  ClewUtilization *utilization; /* nullable; always of the whole run, to pick periods from */
};

G_DEFINE_FINAL_TYPE (ClewMessagesPage, clew_messages_page, CLEW_TYPE_PANE)

static void sum_up_if_seen (ClewMessagesPage *self);

static void
show_chart (ClewMessagesPage *self)
{
  ClewChartSubject subject = { self->traffic, self->utilization,
                               gtk_combo_box_get_active (self->measures) };

  clew_chart_view_show (self->view, self->kind, &subject);
  gtk_widget_set_sensitive (GTK_WIDGET (self->measures), self->kind != CLEW_CHART_UTILIZATION);
}

static void
free_sum (gpointer data)
{
  Sum *sum = data;

  clew_trace_unref (sum->trace);
  g_clear_pointer (&sum->portion.subset, clew_subset_unref);
  g_free (sum->portion.name);
  g_clear_pointer (&sum->idle_index, clew_idle_index_unref);
  g_free (sum->utilization);
  g_clear_pointer (&sum->traffic, clew_traffic_free);
  g_free (sum);
}

static void
work_out_sum (gpointer data, GCancellable *cancellable)
{
  Sum *sum = data;

  if (sum->idle_index == NULL)
    {
      if ((sum->idle_index = clew_idle_index_new (sum->trace, cancellable)) == NULL)
        return;
      sum->utilization = clew_utilization_new (sum->idle_index, &(ClewRunPart){ CLEW_WHOLE_RUN },
                                               CLEW_CHART_SLICES, cancellable);
    }
  sum->traffic = clew_traffic_new (sum->idle_index, &sum->portion, cancellable);
}

static void
take_sum (gpointer page, gpointer data)
{
  ClewMessagesPage *self = page;
  Sum *sum = data;
  g_autoptr (ClewTraffic) old = NULL;

  clew_task_stop (&self->summing);
  clew_busy_show (self->busy, NULL);
  if (self->traffic == NULL)
    self->utilization = g_steal_pointer (&sum->utilization);
  old = self->traffic;
  self->traffic = g_steal_pointer (&sum->traffic);
  show_chart (self);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->view));
  sum_up_if_seen (self);
}

static ClewRunPart
copy_portion (ClewMessagesPage *self)
{
  if (!gtk_toggle_button_get_active (self->follow))
    return (ClewRunPart){ CLEW_WHOLE_RUN };
  return (ClewRunPart){ clew_document_get_period (clew_pane_get_document (self)),
                        self->subset != NULL ? clew_subset_ref (self->subset) : NULL,
                        g_strdup (self->subset_name) };
}

/* One sum runs at a time, so a quick series of selections costs only the first and the last. */
static void
sum_up_if_seen (ClewMessagesPage *self)
{
  static const ClewTaskType type = { work_out_sum, take_sum, free_sum };
  ClewTrace *trace = clew_document_get_trace (clew_pane_get_document (self));
  Sum sum;

  if (trace == NULL || !self->is_stale || self->summing != NULL
      || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  sum = (Sum){ clew_trace_ref (trace), copy_portion (self),
               self->traffic != NULL ? clew_idle_index_ref (self->traffic->idle_index) : NULL };
  self->is_stale = FALSE;
  clew_task_start (&self->summing, &type, g_memdup2 (&sum, sizeof sum), self);
  clew_busy_show (self->busy, self->summing);
}

static void
sum_up_again (ClewMessagesPage *self)
{
  self->is_stale = TRUE;
  sum_up_if_seen (self);
}

static void
show_selection (ClewMessagesPage *self)
{
  ClewDocument *document = clew_pane_get_document (self);
  const ClewSelection *selection = clew_document_get_selection (document);
  const ClewSubset *subset = clew_document_get_subset (document);
  ClewChartTarget mark = { 0 };

  if (selection->kind == CLEW_SELECTED_PAIR)
    mark = (ClewChartTarget){ selection->senders, selection->receivers };
  else if (subset != NULL && subset->n_events == 1)
    mark = clew_chart_target_of_event (subset->trace, clew_bitset_nth (&subset->events, 0));
  if (!clew_period_is_whole (clew_document_get_period (document)))
    mark.period = clew_document_get_period (document);
  else if (subset != NULL && !clew_period_is_whole (subset->period))
    mark.period = subset->period;
  clew_chart_view_select (self->view, &mark);
}

static void
limit_to (ClewMessagesPage *self, ClewSubset *subset)
{
  ClewDocument *document = clew_pane_get_document (self);
  const char *title = clew_document_get_selection_title (document);
  const ClewScene *scene = clew_pane_get_scene (self);
  guint32 node = clew_document_get_selection (document)->node;

  if (subset == self->subset)
    return;
  g_clear_pointer (&self->subset, clew_subset_unref);
  g_clear_pointer (&self->subset_name, g_free);
  if (subset != NULL)
    {
      self->subset = clew_subset_ref (subset);
      self->subset_name = title == NULL && node != CLEW_NONE
                              ? clew_tree_place (scene->match->tree, node)
                              : g_strdup (title != NULL ? title : _ ("Selection"));
    }
  sum_up_again (self);
}

/* A pair of ranks or one event is highlighted. A larger selection limits what the picture shows. */
static void
clew_messages_page_subset_changed (ClewPane *pane)
{
  ClewMessagesPage *self = CLEW_MESSAGES_PAGE (pane);
  ClewDocument *document = clew_pane_get_document (self);
  ClewSubset *subset = clew_document_get_subset (document);
  gboolean is_pair = clew_document_get_selection (document)->kind == CLEW_SELECTED_PAIR;

  if (!self->is_picking && !is_pair)
    limit_to (self, subset != NULL && subset->n_events > 1 ? subset : NULL);
  self->is_picking = FALSE;
  show_selection (self);
}

static void
clew_messages_page_period_changed (ClewPane *pane)
{
  show_selection (CLEW_MESSAGES_PAGE (pane));
  sum_up_again (CLEW_MESSAGES_PAGE (pane));
}

static void
select_event (ClewMessagesPage *self, guint32 event)
{
  const ClewTrace *trace = self->traffic->idle_index->trace;
  ClewPlace place = { clew_trace_rank_of (trace, event), clew_trace_event (trace, event)->call,
                      event };

  self->is_picking = TRUE;
  clew_document_select_places (clew_pane_get_document (self), &place, 1, NULL);
}

static void
on_picked (ClewMessagesPage *self, const ClewChartTarget *mark)
{
  ClewDocument *document = clew_pane_get_document (self);

  if (self->kind == CLEW_CHART_UTILIZATION)
    clew_document_set_period (document,
                              clew_period_is_empty (mark->period) ? CLEW_WHOLE_RUN : mark->period);
  else if (mark->has_event)
    select_event (self, mark->event);
  else if (clew_chart_target_has_pair (mark))
    clew_document_select_pair (document, mark->senders, mark->receivers);
  else
    clew_document_select_node (document, CLEW_NONE);
}

static void
chart_changed (GSimpleAction *action, GVariant *kind, gpointer page)
{
  ClewMessagesPage *self = page;

  g_simple_action_set_state (action, kind);
  self->kind = CLAMP (g_variant_get_int32 (kind), 0, CLEW_N_CHARTS - 1);
  show_chart (self);
}

static void
forget_sums (ClewMessagesPage *self)
{
  clew_task_stop (&self->summing);
  if (self->traffic != NULL)
    clew_chart_view_show (self->view, self->kind, &(ClewChartSubject){ NULL });
  clew_discard (g_steal_pointer (&self->traffic), (GDestroyNotify) clew_traffic_free);
  g_clear_pointer (&self->utilization, g_free);
  g_clear_pointer (&self->subset, clew_subset_unref);
  g_clear_pointer (&self->subset_name, g_free);
}

static void
clew_messages_page_trace_changed (ClewPane *pane)
{
  ClewMessagesPage *self = CLEW_MESSAGES_PAGE (pane);

  forget_sums (self);
  gtk_label_set_text (self->placeholder, _ ("Counting…"));
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->placeholder));
  clew_chart_view_select (self->view, &(ClewChartTarget){ 0 });
  sum_up_again (self);
}

static void
clew_messages_page_destroy (GtkWidget *widget)
{
  forget_sums (CLEW_MESSAGES_PAGE (widget));
  GTK_WIDGET_CLASS (clew_messages_page_parent_class)->destroy (widget);
}

static void
on_resume (ClewMessagesPage *self)
{
  clew_task_stop (&self->summing);
  sum_up_again (self);
}

static void
clew_messages_page_init (ClewMessagesPage *self)
{
  static const GActionEntry actions[] = { { "chart", NULL, "i", "0", chart_changed } };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "messages", actions, G_N_ELEMENTS (actions));
  g_signal_connect_after (self, "map", G_CALLBACK (sum_up_if_seen), NULL);
  clew_set_accessible_name (self->view, _ ("Messages"));
  clew_set_accessible_name (self->measures, _ ("Measure"));
}

static void
clew_messages_page_class_init (ClewMessagesPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->destroy = clew_messages_page_destroy;
  CLEW_PANE_CLASS (class)->trace_changed = clew_messages_page_trace_changed;
  CLEW_PANE_CLASS (class)->subset_changed = clew_messages_page_subset_changed;
  CLEW_PANE_CLASS (class)->period_changed = clew_messages_page_period_changed;

  g_type_ensure (CLEW_TYPE_CHART_VIEW);
  g_type_ensure (CLEW_TYPE_BUSY);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/messages-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewMessagesPage, stack);
  gtk_widget_class_bind_template_child (widget_class, ClewMessagesPage, placeholder);
  gtk_widget_class_bind_template_child (widget_class, ClewMessagesPage, view);
  gtk_widget_class_bind_template_child (widget_class, ClewMessagesPage, measures);
  gtk_widget_class_bind_template_child (widget_class, ClewMessagesPage, follow);
  gtk_widget_class_bind_template_child (widget_class, ClewMessagesPage, busy);
  gtk_widget_class_bind_template_callback (widget_class, on_resume);
  gtk_widget_class_bind_template_callback (widget_class, on_picked);
  gtk_widget_class_bind_template_callback (widget_class, show_chart);
  gtk_widget_class_bind_template_callback (widget_class, sum_up_again);
}
