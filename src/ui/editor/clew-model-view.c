#include "clew-model-view.h"

struct _ClewModelView
{
  GtkSourceView parent_instance;
  GtkTextBuffer *buffer;
};

G_DEFINE_FINAL_TYPE (ClewModelView, clew_model_view, GTK_SOURCE_TYPE_VIEW)

/* By ClewDiagnostic.is_error. The name is that of a tag and of a category of marks. */
static const struct
{
  const char *name;
  const char *icon;
  const char *colour;
} severities[] = {
  { "warning", "dialog-warning-symbolic", "warning_color" },
  { "error", "dialog-error-symbolic", "error_color" },
};

char *
clew_model_view_get_text (ClewModelView *self)
{
  char *text;

  g_object_get (self->buffer, "text", &text, NULL);
  return text;
}

static void
remove_marks (ClewModelView *self)
{
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  gtk_source_buffer_remove_source_marks (GTK_SOURCE_BUFFER (self->buffer), &start, &end, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (severities); i++)
    gtk_text_buffer_remove_tag_by_name (self->buffer, severities[i].name, &start, &end);
  gtk_source_view_set_show_line_marks (GTK_SOURCE_VIEW (self), FALSE);
}

void
clew_model_view_set_text (ClewModelView *self, const char *text)
{
  GtkTextIter start;

  remove_marks (self);
  gtk_source_buffer_begin_not_undoable_action (GTK_SOURCE_BUFFER (self->buffer));
  gtk_text_buffer_set_text (self->buffer, text, -1);
  gtk_source_buffer_end_not_undoable_action (GTK_SOURCE_BUFFER (self->buffer));
  gtk_text_buffer_get_start_iter (self->buffer, &start);
  gtk_text_buffer_place_cursor (self->buffer, &start);
}

static void
add_mark (ClewModelView *self, const ClewDiagnostic *diagnostic)
{
  const char *severity = severities[diagnostic->is_error != FALSE].name;
  GtkSourceMark *mark;
  GtkTextIter line;
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_iter_at_line_offset (self->buffer, &start, (int) diagnostic->line - 1,
                                           (int) diagnostic->column - 1);
  end = start;
  gtk_text_iter_forward_chars (&end, (int) diagnostic->length);
  /* What is missing at the end of a line has no character to underline. */
  if (gtk_text_iter_ends_line (&start) && !gtk_text_iter_starts_line (&start))
    gtk_text_iter_backward_char (&start);
  gtk_text_buffer_apply_tag_by_name (self->buffer, severity, &start, &end);
  /* The gutter only draws marks at the start of a line. */
  gtk_text_buffer_get_iter_at_line (self->buffer, &line, gtk_text_iter_get_line (&start));
  mark = gtk_source_buffer_create_source_mark (GTK_SOURCE_BUFFER (self->buffer), NULL, severity,
                                               &line);
  g_object_set_data_full (G_OBJECT (mark), "cause", clew_printable (diagnostic->cause), g_free);
  if (diagnostic->is_error)
    {
      gtk_text_buffer_place_cursor (self->buffer, &start);
      gtk_text_view_scroll_mark_onscreen (GTK_TEXT_VIEW (self),
                                          gtk_text_buffer_get_insert (self->buffer));
    }
}

void
clew_model_view_mark (ClewModelView *self, const GPtrArray *diagnostics)
{
  remove_marks (self);
  for (guint i = 0; i < diagnostics->len; i++)
    add_mark (self, diagnostics->pdata[i]);
  gtk_source_view_set_show_line_marks (GTK_SOURCE_VIEW (self), diagnostics->len > 0);
}

static gboolean
clew_model_view_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard,
                               GtkTooltip *tooltip)
{
  ClewModelView *self = CLEW_MODEL_VIEW (widget);
  g_autoptr (GString) causes = g_string_new (NULL);
  g_autoptr (GSList) marks = NULL;
  GtkTextIter at;

  gtk_text_view_window_to_buffer_coords (GTK_TEXT_VIEW (self), GTK_TEXT_WINDOW_WIDGET, x, y, &x,
                                         &y);
  if (by_keyboard)
    gtk_text_buffer_get_iter_at_mark (self->buffer, &at, gtk_text_buffer_get_insert (self->buffer));
  else
    gtk_text_view_get_line_at_y (GTK_TEXT_VIEW (self), &at, y, NULL);
  marks = gtk_source_buffer_get_source_marks_at_line (GTK_SOURCE_BUFFER (self->buffer),
                                                      gtk_text_iter_get_line (&at), NULL);
  for (GSList *mark = marks; mark != NULL; mark = mark->next)
    g_string_append_printf (causes, "%s\n", (char *) g_object_get_data (mark->data, "cause"));
  gtk_tooltip_set_text (tooltip, g_strchomp (causes->str));
  return marks != NULL;
}

static void
add_severities (ClewModelView *self)
{
  for (int i = 0; i < (int) G_N_ELEMENTS (severities); i++)
    {
      GdkRGBA line = clew_theme_colour (self, severities[i].colour, 1);
      GdkRGBA tint = clew_theme_colour (self, severities[i].colour, 0.3);
      GtkSourceMarkAttributes *attributes = clew_add_mark_category (
          GTK_SOURCE_VIEW (self), severities[i].name, severities[i].colour, i);
      g_autoptr (GtkIconInfo) icon =
          gtk_icon_theme_lookup_icon (gtk_icon_theme_get_default (), severities[i].icon, 16, 0);
      g_autoptr (GdkPixbuf) picture = NULL;

      /* Left to itself, the gutter draws a symbolic icon black in any theme. */
      if (icon != NULL)
        picture = gtk_icon_info_load_symbolic (icon, &line, &line, &line, &line, NULL, NULL);
      if (picture != NULL)
        gtk_source_mark_attributes_set_pixbuf (attributes, picture);
      gtk_text_buffer_create_tag (self->buffer, severities[i].name, "underline",
                                  PANGO_UNDERLINE_ERROR, "underline-rgba", &line, "background-rgba",
                                  &tint, NULL);
    }
}

static void
clew_model_view_constructed (GObject *object)
{
  ClewModelView *self = CLEW_MODEL_VIEW (object);

  G_OBJECT_CLASS (clew_model_view_parent_class)->constructed (object);
  self->buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (self));
  gtk_source_buffer_set_language (GTK_SOURCE_BUFFER (self->buffer),
                                  gtk_source_language_manager_get_language (
                                      gtk_source_language_manager_get_default (), "clew"));
  clew_follow_theme (GTK_SOURCE_VIEW (self));
  add_severities (self);
}

static void
clew_model_view_init (ClewModelView *self)
{
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
}

static void
clew_model_view_class_init (ClewModelViewClass *class)
{
  G_OBJECT_CLASS (class)->constructed = clew_model_view_constructed;
  GTK_WIDGET_CLASS (class)->query_tooltip = clew_model_view_query_tooltip;
}
