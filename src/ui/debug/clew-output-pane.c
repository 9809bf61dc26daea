#include "clew-output-pane.h"

/* A job may print for hours, and a text view slows down with its length. */
#define MAX_CHARACTERS 200000

struct _ClewOutputPane
{
  ClewPane parent_instance;
  GtkTextView *view;
  gboolean follows; /* the end is in sight, and stays so */
};

G_DEFINE_FINAL_TYPE (ClewOutputPane, clew_output_pane, CLEW_TYPE_PANE)

static void
clew_output_pane_printed (ClewPane *pane, const char *text)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (CLEW_OUTPUT_PANE (pane)->view);
  g_autofree char *printable = clew_printable (text != NULL ? text : "");
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert (buffer, &end, printable, -1);
  if (text != NULL && !gtk_text_iter_backward_chars (&end, MAX_CHARACTERS))
    return;
  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_delete (buffer, &start, &end);
}

static void
on_scrolled (ClewOutputPane *self, GtkAdjustment *adjustment)
{
  self->follows =
      gtk_adjustment_get_value (adjustment) + gtk_adjustment_get_page_size (adjustment) + 1
      >= gtk_adjustment_get_upper (adjustment);
}

static void
on_grown (ClewOutputPane *self, GtkAdjustment *adjustment)
{
  if (self->follows)
    gtk_adjustment_set_value (adjustment, gtk_adjustment_get_upper (adjustment));
}

static void
clew_output_pane_init (ClewOutputPane *self)
{
  GtkAdjustment *adjustment;

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_set_accessible_name (self->view, _ ("The job’s output"));
  self->follows = TRUE;
  adjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));
  g_signal_connect_object (adjustment, "value-changed", G_CALLBACK (on_scrolled), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (adjustment, "changed", G_CALLBACK (on_grown), self, G_CONNECT_SWAPPED);
}

static void
clew_output_pane_class_init (ClewOutputPaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  CLEW_PANE_CLASS (class)->printed = clew_output_pane_printed;
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/output-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewOutputPane, view);
}
