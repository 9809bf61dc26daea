#include "clew-widgets.h"

/* A text view lays all of its text out, which takes seconds for megabytes. */
#define MAX_TEXT_BYTES 100000
#define SPACE_WIDTH 5

GtkWindow *
clew_window_of (gpointer widget)
{
  GtkWidget *top = gtk_widget_get_toplevel (widget);

  return GTK_IS_WINDOW (top) ? GTK_WINDOW (top) : NULL;
}

void
clew_set_style_class (gpointer widget, const char *name, gboolean present)
{
  GtkStyleContext *context = gtk_widget_get_style_context (widget);

  if (present)
    gtk_style_context_add_class (context, name);
  else
    gtk_style_context_remove_class (context, name);
}

void
clew_set_accessible_name (gpointer widget, const char *name)
{
  atk_object_set_name (gtk_widget_get_accessible (widget), name);
}

static void
name_child (GtkWidget *child, gpointer unused)
{
  clew_name_icon_buttons (child);
}

void
clew_name_icon_buttons (GtkWidget *widget)
{
  g_autofree char *tooltip = gtk_widget_get_tooltip_text (widget);

  if (GTK_IS_BUTTON (widget) && tooltip != NULL
      && GTK_IS_IMAGE (gtk_bin_get_child (GTK_BIN (widget))))
    clew_set_accessible_name (widget, tooltip);
  /* An info bar's, which GTK leaves with no name. */
  else if (gtk_style_context_has_class (gtk_widget_get_style_context (widget), "close")
           && gtk_widget_get_ancestor (widget, GTK_TYPE_INFO_BAR) != NULL)
    clew_set_accessible_name (widget, _ ("Dismiss"));
  else if (GTK_IS_CONTAINER (widget))
    gtk_container_forall (GTK_CONTAINER (widget), name_child, NULL);
}

GdkRGBA
clew_theme_colour (gpointer widget, const char *name, double alpha)
{
  GdkRGBA colour;

  if (!gtk_style_context_lookup_color (gtk_widget_get_style_context (widget), name, &colour))
    colour = (GdkRGBA){ 0.5, 0.5, 0.5 };
  colour.alpha = alpha;
  return colour;
}

static void
choose_scheme (GtkSourceView *view)
{
  GdkRGBA base = clew_theme_colour (view, "theme_base_color", 1);
  const char *name = base.red + base.green + base.blue < 1.5 ? "clew-dark" : "clew-light";

  gtk_source_buffer_set_style_scheme (
      GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view))),
      gtk_source_style_scheme_manager_get_scheme (gtk_source_style_scheme_manager_get_default (),
                                                  name));
}

void
clew_follow_theme (GtkSourceView *view)
{
  g_signal_connect (view, "style-updated", G_CALLBACK (choose_scheme), NULL);
  choose_scheme (view);
}

GtkSourceMarkAttributes *
clew_add_mark_category (GtkSourceView *view, const char *category, const char *colour, int priority)
{
  GtkSourceMarkAttributes *attributes = gtk_source_mark_attributes_new ();
  GdkRGBA tint = clew_theme_colour (view, colour, 0.22);

  gtk_source_mark_attributes_set_background (attributes, &tint);
  gtk_source_view_set_mark_attributes (view, category, attributes, priority);
  g_object_unref (attributes);
  return attributes;
}

void
clew_text_clear (GtkTextView *view)
{
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (view), "", 0);
}

static GtkTextTag *
tag_for (GtkTextView *view, ClewTextStyle style)
{
  static const struct
  {
    const char *name;
    const char *colour;
  } styles[] = {
    [CLEW_TEXT_PLAIN] = { "plain" },
    [CLEW_TEXT_HEADING] = { "heading" },
    [CLEW_TEXT_ERROR] = { "error", "error_color" },
    [CLEW_TEXT_WARNING] = { "warning", "warning_color" },
  };
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  GtkTextTag *tag =
      gtk_text_tag_table_lookup (gtk_text_buffer_get_tag_table (buffer), styles[style].name);

  if (tag != NULL)
    return tag;
  tag = gtk_text_buffer_create_tag (buffer, styles[style].name, NULL);
  if (style == CLEW_TEXT_HEADING)
    g_object_set (tag, "weight", PANGO_WEIGHT_BOLD, "pixels-above-lines", 8, NULL);
  if (styles[style].colour != NULL)
    {
      /* A tint behind the theme's own text reads well in light and dark alike. */
      GdkRGBA tint = clew_theme_colour (view, styles[style].colour, 0.16);

      g_object_set (tag, "paragraph-background-rgba", &tint, NULL);
    }
  return tag;
}

/* As a margin, an indentation also holds for the lines into which a paragraph wraps. */
static GtkTextTag *
tag_for_indentation (GtkTextView *view, int spaces)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  g_autofree char *name = g_strdup_printf ("indentation-%d", spaces);
  GtkTextTag *tag = gtk_text_tag_table_lookup (gtk_text_buffer_get_tag_table (buffer), name);

  if (tag != NULL)
    return tag;
  return gtk_text_buffer_create_tag (buffer, name, "left-margin",
                                     gtk_text_view_get_left_margin (view) + spaces * SPACE_WIDTH,
                                     NULL);
}

static void
append_line (GtkTextView *view, ClewTextStyle style, const char *line)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  int spaces = gtk_text_view_get_monospace (view) ? 0 : (int) strspn (line, " ");
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  if (!gtk_text_iter_is_start (&end))
    gtk_text_buffer_insert (buffer, &end, "\n", 1);
  gtk_text_buffer_insert_with_tags (buffer, &end, line + spaces, -1, tag_for (view, style),
                                    tag_for_indentation (view, spaces), NULL);
}

void
clew_text_append (GtkTextView *view, ClewTextStyle style, const char *lines)
{
  g_autofree char *text = clew_printable (lines != NULL ? lines : "");
  gboolean is_too_long = strlen (g_strchomp (text)) > MAX_TEXT_BYTES;
  g_auto (GStrv) split = NULL;

  if (is_too_long)
    *g_utf8_prev_char (text + MAX_TEXT_BYTES) = '\0';
  split = g_strsplit (text, "\n", -1);
  for (char **line = split; *line != NULL; line++)
    append_line (view, style, *line);
  if (is_too_long)
    append_line (view, style, _ ("(The rest is too long to show.)"));
}

void
clew_combo_fill (GtkComboBoxText *combo, const GPtrArray *words, const char *active)
{
  g_autofree char *wanted = g_strdup (active); /* it may be the combo's own */

  gtk_combo_box_text_remove_all (combo);
  for (guint i = 0; i < words->len; i++)
    gtk_combo_box_text_append (combo, words->pdata[i], words->pdata[i]);
  if (wanted == NULL || !gtk_combo_box_set_active_id (GTK_COMBO_BOX (combo), wanted))
    gtk_combo_box_set_active (GTK_COMBO_BOX (combo), words->len > 0 ? 0 : -1);
}

void
clew_menu_append (GMenu *menu, const char *label, const char *action, GVariant *target)
{
  g_autoptr (GString) literal = g_string_new (label);
  g_autoptr (GMenuItem) item = NULL;

  g_string_replace (literal, "_", "__", 0);
  item = g_menu_item_new (literal->str, NULL);
  g_menu_item_set_action_and_target_value (item, action, target);
  g_menu_append_item (menu, item);
}

void
clew_list_mark_row (GtkTreeView *list, GtkTreePath *path)
{
  if (path == NULL)
    gtk_tree_selection_unselect_all (gtk_tree_view_get_selection (list));
  else if (!gtk_tree_selection_path_is_selected (gtk_tree_view_get_selection (list), path))
    {
      gtk_tree_view_set_cursor (list, path, NULL, FALSE);
      /* Left to itself, a list that has no size yet scrolls past the row. */
      gtk_tree_view_scroll_to_cell (list, path, NULL, TRUE, 0.5F, 0);
    }
}
