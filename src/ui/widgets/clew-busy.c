#include "clew-busy.h"

#include "clew-meter.h"

/* Work that ends before the first tick shows nothing. */
#define TICK_MS 200

struct _ClewBusy
{
  GtkBox parent_instance;
  GtkWidget *spinner;
  GtkWidget *stage;
  GtkWidget *button;
  GCancellable *work; /* nullable */
  guint timer;
};

G_DEFINE_FINAL_TYPE (ClewBusy, clew_busy, GTK_TYPE_BOX)

static gboolean
appear (gpointer data)
{
  ClewBusy *self = data;
  gboolean is_cancelled = g_cancellable_is_cancelled (self->work);
  g_autofree char *text = clew_meter_reading_to_text (clew_meter_read (self->work));

  gtk_label_set_text (GTK_LABEL (self->stage), is_cancelled ? "" : text);
  g_object_set (self->spinner, "active", !is_cancelled, NULL);
  gtk_button_set_label (GTK_BUTTON (self->button), is_cancelled ? _ ("Resume") : _ ("Stop"));
  gtk_widget_show_all (data);
  return G_SOURCE_CONTINUE;
}

void
clew_busy_show (ClewBusy *self, GCancellable *work)
{
  if (!g_set_object (&self->work, work))
    return;
  g_clear_handle_id (&self->timer, g_source_remove);
  gtk_widget_hide (GTK_WIDGET (self));
  if (work != NULL)
    self->timer = g_timeout_add (TICK_MS, appear, self);
}

static void
on_clicked (ClewBusy *self)
{
  if (g_cancellable_is_cancelled (self->work))
    g_signal_emit_by_name (self, "resume");
  else
    {
      g_cancellable_cancel (self->work);
      appear (self);
    }
}

static void
clew_busy_init (ClewBusy *self)
{
  self->spinner = gtk_spinner_new ();
  self->stage = gtk_label_new (NULL);
  self->button = gtk_button_new ();
  gtk_box_set_spacing (GTK_BOX (self), 6);
  gtk_widget_set_halign (GTK_WIDGET (self), GTK_ALIGN_CENTER);
  gtk_container_add (GTK_CONTAINER (self), self->spinner);
  gtk_container_add (GTK_CONTAINER (self), self->stage);
  gtk_container_add (GTK_CONTAINER (self), self->button);
  g_signal_connect_swapped (self->button, "clicked", G_CALLBACK (on_clicked), self);
}

static void
clew_busy_destroy (GtkWidget *widget)
{
  clew_busy_show (CLEW_BUSY (widget), NULL);
  GTK_WIDGET_CLASS (clew_busy_parent_class)->destroy (widget);
}

static void
clew_busy_class_init (ClewBusyClass *class)
{
  GTK_WIDGET_CLASS (class)->destroy = clew_busy_destroy;
  g_signal_new ("resume", CLEW_TYPE_BUSY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}
