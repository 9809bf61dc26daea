#include "clew-notices.h"

#define MAX_NOTES 3

struct _ClewNotices
{
  ClewPane parent_instance;
  GtkWidget *error_bar;
  GtkLabel *error;
  GtkInfoBar *notes_bar;
  GtkLabel *notes;
};

G_DEFINE_FINAL_TYPE (ClewNotices, clew_notices, CLEW_TYPE_PANE)

static void
clew_notices_failed (ClewPane *pane, const char *message)
{
  ClewNotices *self = CLEW_NOTICES (pane);
  g_autofree char *text = clew_printable (message != NULL ? message : "");

  /* What follows is the model's line with a caret, and the editor marks that place. */
  text[strcspn (text, "\n")] = '\0';
  gtk_label_set_text (self->error, text);
  gtk_widget_set_visible (self->error_bar, message != NULL);
}

static void
clew_notices_trace_changed (ClewPane *pane)
{
  ClewNotices *self = CLEW_NOTICES (pane);
  const GArray *notes = clew_document_get_trace (clew_pane_get_document (self))->notes;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *printable = NULL;
  GtkMessageType type = GTK_MESSAGE_INFO;

  for (guint i = 0; i < notes->len; i++)
    {
      const ClewNote *note = &g_array_index (notes, ClewNote, i);

      if (i < MAX_NOTES)
        g_string_append_printf (text, "%s\n", note->text);
      if (note->kind != CLEW_NOTE_REMARK)
        type = GTK_MESSAGE_WARNING;
    }
  if (notes->len > MAX_NOTES)
    g_string_append (text, _ ("There are more notes under Details."));
  printable = clew_printable (g_strchomp (text->str));
  gtk_label_set_text (self->notes, printable);
  gtk_info_bar_set_message_type (self->notes_bar, type);
  gtk_widget_set_visible (GTK_WIDGET (self->notes_bar), notes->len > 0);
}

static void
clew_notices_init (ClewNotices *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
clew_notices_class_init (ClewNoticesClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  CLEW_PANE_CLASS (class)->failed = clew_notices_failed;
  CLEW_PANE_CLASS (class)->trace_changed = clew_notices_trace_changed;

  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/notices.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewNotices, error_bar);
  gtk_widget_class_bind_template_child (widget_class, ClewNotices, error);
  gtk_widget_class_bind_template_child (widget_class, ClewNotices, notes_bar);
  gtk_widget_class_bind_template_child (widget_class, ClewNotices, notes);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_hide);
}
