#include "clew-progress-pane.h"

/* Work that ends before the first tick shows nothing. */
#define TICK_MS 200

struct _ClewProgress
{
  ClewPane parent_instance;
  GtkLabel *label;
  GtkProgressBar *bar;
  guint timer;
};

G_DEFINE_FINAL_TYPE (ClewProgress, clew_progress, CLEW_TYPE_PANE)

static void
show_meter (ClewProgress *self)
{
  ClewMeterReading reading = clew_document_read_meter (clew_pane_get_document (self));
  g_autofree char *text = clew_meter_reading_to_text (reading);

  gtk_progress_bar_set_text (self->bar, text);
  atk_object_set_name (gtk_widget_get_accessible (GTK_WIDGET (self->bar)), text);
  if (reading.stage != NULL)
    gtk_progress_bar_set_fraction (self->bar, reading.percent / 100.0);
  else
    gtk_progress_bar_pulse (self->bar);
}

static gboolean
tick (gpointer self)
{
  gtk_widget_show (self);
  show_meter (self);
  return G_SOURCE_CONTINUE;
}

static void
clew_progress_activity_changed (ClewPane *pane)
{
  ClewProgress *self = CLEW_PROGRESS (pane);
  const char *activity = clew_document_get_activity (clew_pane_get_document (self));

  clew_pane_enable (self, "cancel", activity != NULL);
  if (activity == NULL)
    {
      g_clear_handle_id (&self->timer, g_source_remove);
      gtk_widget_hide (GTK_WIDGET (self));
      return;
    }
  gtk_label_set_text (self->label, activity);
  show_meter (self);
  if (self->timer == 0)
    self->timer = g_timeout_add (TICK_MS, tick, self);
}

static void
cancel_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_label_set_text (CLEW_PROGRESS (self)->label, _ ("Cancelling…"));
  clew_document_cancel (clew_pane_get_document (self));
}

static void
clew_progress_init (ClewProgress *self)
{
  static const GActionEntry actions[] = {
    { "cancel", cancel_activated },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "work", actions, G_N_ELEMENTS (actions));
  clew_pane_enable (self, "cancel", FALSE);
}

static void
clew_progress_destroy (GtkWidget *widget)
{
  g_clear_handle_id (&CLEW_PROGRESS (widget)->timer, g_source_remove);
  GTK_WIDGET_CLASS (clew_progress_parent_class)->destroy (widget);
}

static void
clew_progress_class_init (ClewProgressClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->destroy = clew_progress_destroy;
  CLEW_PANE_CLASS (class)->activity_changed = clew_progress_activity_changed;

  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/progress.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewProgress, label);
  gtk_widget_class_bind_template_child (widget_class, ClewProgress, bar);
}
