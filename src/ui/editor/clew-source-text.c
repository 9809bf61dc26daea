#include "clew-source-text.h"

#include "clew-ranks.h"

#include <glib/gstdio.h>

#define MAX_SOURCE_BYTES (16 << 20)
#define MAX_GUTTER_PARTS 4

struct _ClewSourceText
{
  GtkSourceView parent_instance;
  GtkTextBuffer *buffer;
  GtkSourceGutterRenderer *gutter;
  GtkTextMark *focus;
  guint focus_line;
  guint scrolling;      /* an idle source, or 0 */
  guint activated_line; /* or 0 */
  char *path;           /* nullable */
  GStatBuf status;      /* of .path, when it was read */
  GTree *ranks;         /* each marked line's number to the markup for its gutter */
  GString *summary;
};

G_DEFINE_FINAL_TYPE (ClewSourceText, clew_source_text, GTK_SOURCE_TYPE_VIEW)

/* By whether the ranks wait. The sign tells the two apart without colour. */
static const struct
{
  const char *category;
  const char *colour;
  const char *sign;
} kinds[] = {
  { "passing", "theme_selected_bg_color", "•" },
  { "waiting", "warning_color", "▶" },
};

static void
remove_marks (ClewSourceText *self)
{
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  gtk_source_buffer_remove_source_marks (GTK_SOURCE_BUFFER (self->buffer), &start, &end, NULL);
  g_tree_remove_all (self->ranks);
  g_string_truncate (self->summary, 0);
  atk_object_set_description (gtk_widget_get_accessible (GTK_WIDGET (self)), "");
  gtk_source_gutter_renderer_set_size (self->gutter, 0);
}

static gboolean
is_shown (ClewSourceText *self, const char *path, const GStatBuf *status)
{
  return g_strcmp0 (path, self->path) == 0 && status->st_mtime == self->status.st_mtime
         && status->st_mtim.tv_nsec == self->status.st_mtim.tv_nsec
         && status->st_size == self->status.st_size;
}

static void
keep_result (GObject *loader, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

/* Callers mark lines at once, so this waits for the loader, in a context where nothing else runs.
 */
static gboolean
read_file (GtkSourceBuffer *buffer, const char *path, GError **error)
{
  g_autoptr (GFile) location = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream = g_file_read (location, NULL, error);
  g_autoptr (GtkSourceFile) file = gtk_source_file_new ();
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GtkSourceFileLoader) loader = NULL;
  g_autoptr (GAsyncResult) result = NULL;

  if (stream == NULL)
    return FALSE;
  loader = gtk_source_file_loader_new_from_stream (buffer, file, G_INPUT_STREAM (stream));
  g_main_context_push_thread_default (context);
  gtk_source_file_loader_load_async (loader, G_PRIORITY_DEFAULT, NULL, NULL, NULL, NULL,
                                     keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (context, TRUE);
  g_main_context_pop_thread_default (context);
  return gtk_source_file_loader_load_finish (loader, result, error);
}

/* GtkSourceView takes *.py for Python 2, and a script need have no suffix at all. */
static GtkSourceLanguage *
guess_language (const char *path, GtkTextBuffer *buffer)
{
  GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default ();
  g_autofree char *first_line = NULL;
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_get_iter_at_line (buffer, &end, 1);
  first_line = gtk_text_iter_get_text (&start, &end);
  if (g_str_has_suffix (path, ".py") || g_pattern_match_simple ("#!*python*", first_line))
    return gtk_source_language_manager_get_language (languages, "python3");
  return gtk_source_language_manager_guess_language (languages, path, NULL);
}

gboolean
clew_source_text_load (ClewSourceText *self, const char *path, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GStatBuf status = { 0 };

  remove_marks (self);
  if (g_stat (path, &status) == 0 && is_shown (self, path, &status))
    return TRUE;
  if (status.st_size > MAX_SOURCE_BYTES)
    return clew_fail_with (error, CLEW_ERROR_USAGE, _ ("%s: too large for a source file"), path);
  g_clear_pointer (&self->path, g_free);
  /* After a fallback the text is whole, with its stray bytes in hexadecimal. */
  if (!read_file (GTK_SOURCE_BUFFER (self->buffer), path, &cause)
      && !g_error_matches (cause, GTK_SOURCE_FILE_LOADER_ERROR,
                           GTK_SOURCE_FILE_LOADER_ERROR_CONVERSION_FALLBACK))
    {
      g_propagate_prefixed_error (error, g_steal_pointer (&cause), "%s: ", path);
      return FALSE;
    }

  self->path = g_strdup (path);
  self->status = status;
  gtk_source_buffer_set_language (GTK_SOURCE_BUFFER (self->buffer),
                                  guess_language (path, GTK_TEXT_BUFFER (self->buffer)));
  return TRUE;
}

gboolean
clew_source_text_mark (ClewSourceText *self, guint line, const GArray *ranks, gboolean waiting)
{
  g_autofree char *text = clew_ranks_to_text (ranks, MAX_GUTTER_PARTS);
  GtkTextIter at;
  char *markup;
  int width;

  if (line > (guint) gtk_text_buffer_get_line_count (self->buffer))
    return FALSE;
  gtk_text_buffer_get_iter_at_line (self->buffer, &at, (int) line - 1);
  gtk_source_buffer_create_source_mark (GTK_SOURCE_BUFFER (self->buffer), NULL,
                                        kinds[waiting].category, &at);

  markup = g_markup_printf_escaped ("<b>%s %s</b>", text, kinds[waiting].sign);
  g_tree_insert (self->ranks, GUINT_TO_POINTER (line), markup);
  gtk_source_gutter_renderer_text_measure_markup (GTK_SOURCE_GUTTER_RENDERER_TEXT (self->gutter),
                                                  markup, &width, NULL);
  gtk_source_gutter_renderer_set_size (
      self->gutter, MAX (width, gtk_source_gutter_renderer_get_size (self->gutter)));

  g_string_append_printf (
      self->summary, waiting ? _ ("Waiting at line %u: %s.\n") : _ ("Selected at line %u: %s.\n"),
      line, text);
  atk_object_set_description (gtk_widget_get_accessible (GTK_WIDGET (self)), self->summary->str);
  return TRUE;
}

static guint
count_visible_lines (ClewSourceText *self)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), "X");
  int line_height;

  pango_layout_get_pixel_size (layout, NULL, &line_height);
  return gtk_widget_get_allocated_height (GTK_WIDGET (self)) / line_height;
}

static guint
line_of (GTreeNode *node)
{
  return GPOINTER_TO_UINT (g_tree_node_key (node));
}

static gboolean
scroll_again (gpointer data)
{
  ClewSourceText *self = data;

  self->scrolling = 0;
  gtk_text_view_scroll_to_mark (GTK_TEXT_VIEW (self), self->focus, 0, TRUE, 1, 0.5);
  return G_SOURCE_REMOVE;
}

static void
scroll_to_focus (ClewSourceText *self)
{
  GTreeNode *first = g_tree_lookup_node (self->ranks, GUINT_TO_POINTER (self->focus_line));
  GTreeNode *last = first;
  guint room = count_visible_lines (self);
  GTreeNode *next;
  GtkTextIter middle;

  if (first == NULL)
    return;
  while ((next = g_tree_node_next (last)) != NULL && line_of (next) - line_of (first) + 1 < room)
    last = next;
  while ((next = g_tree_node_previous (first)) != NULL
         && line_of (last) - line_of (next) + 1 < room)
    first = next;
  gtk_text_buffer_get_iter_at_line (self->buffer, &middle,
                                    (int) (line_of (first) + line_of (last)) / 2 - 1);
  gtk_text_buffer_move_mark (self->buffer, self->focus, &middle);
  gtk_text_view_scroll_to_mark (GTK_TEXT_VIEW (self), self->focus, 0, TRUE, 1, 0.5);
  /* The heights of a new text's lines are guesses until GTK has laid them out. */
  if (self->scrolling == 0)
    self->scrolling = g_idle_add_full (G_PRIORITY_LOW, scroll_again, self, NULL);
}

void
clew_source_text_reveal (ClewSourceText *self, guint line)
{
  gboolean stays = g_tree_lookup (self->ranks, GUINT_TO_POINTER (self->activated_line)) != NULL;
  GtkTextIter at;

  self->focus_line = stays ? self->activated_line : line;
  self->activated_line = 0;
  if (stays)
    return;
  gtk_text_buffer_get_iter_at_line (self->buffer, &at, (int) line - 1);
  gtk_text_buffer_place_cursor (self->buffer, &at);
  scroll_to_focus (self);
}

static void
activate_line (ClewSourceText *self, const GtkTextIter *at)
{
  self->activated_line = gtk_text_iter_get_line (at) + 1;
  g_signal_emit_by_name (self, "line-activated", self->activated_line);
}

/* A drag selects text, and no line. */
static gboolean
on_button_release (ClewSourceText *self, GdkEventButton *event)
{
  GtkTextView *view = GTK_TEXT_VIEW (self);
  GtkTextWindowType part = gtk_text_view_get_window_type (view, event->window);
  GtkTextIter at;
  int y;

  if (event->button != GDK_BUTTON_PRIMARY || gtk_text_buffer_get_has_selection (self->buffer)
      || (part != GTK_TEXT_WINDOW_TEXT && part != GTK_TEXT_WINDOW_LEFT))
    return GDK_EVENT_PROPAGATE;
  gtk_text_view_window_to_buffer_coords (view, part, 0, (int) event->y, NULL, &y);
  gtk_text_view_get_line_at_y (view, &at, y, NULL);
  activate_line (self, &at);
  return GDK_EVENT_PROPAGATE;
}

static gboolean
on_key_press (ClewSourceText *self, GdkEventKey *event)
{
  GtkTextIter at;

  if (event->keyval != GDK_KEY_Return && event->keyval != GDK_KEY_KP_Enter)
    return GDK_EVENT_PROPAGATE;
  gtk_text_buffer_get_iter_at_mark (self->buffer, &at, gtk_text_buffer_get_insert (self->buffer));
  activate_line (self, &at);
  return GDK_EVENT_STOP;
}

/* How many lines fit is only known once the view has a size. */
static void
clew_source_text_size_allocate (GtkWidget *widget, GtkAllocation *allocation)
{
  gboolean is_new_height = allocation->height != gtk_widget_get_allocated_height (widget);

  GTK_WIDGET_CLASS (clew_source_text_parent_class)->size_allocate (widget, allocation);
  if (is_new_height)
    scroll_to_focus (CLEW_SOURCE_TEXT (widget));
}

static void
fill_gutter (ClewSourceText *self, GtkTextIter *start)
{
  const char *markup =
      g_tree_lookup (self->ranks, GINT_TO_POINTER (gtk_text_iter_get_line (start) + 1));
  GdkRGBA colour = clew_theme_colour (self, "theme_text_color", 1);
  g_autofree char *coloured = g_strdup_printf (
      "<span color='#%02x%02x%02x'>%s</span>", (int) (colour.red * 255), (int) (colour.green * 255),
      (int) (colour.blue * 255), markup != NULL ? markup : "");

  gtk_source_gutter_renderer_text_set_markup (GTK_SOURCE_GUTTER_RENDERER_TEXT (self->gutter),
                                              coloured, -1);
}

static int
compare_lines (gconstpointer a, gconstpointer b, gpointer unused)
{
  return (a > b) - (a < b);
}

static void
clew_source_text_constructed (GObject *object)
{
  ClewSourceText *self = CLEW_SOURCE_TEXT (object);
  GtkSourceView *view = GTK_SOURCE_VIEW (self);
  GtkTextIter start;

  G_OBJECT_CLASS (clew_source_text_parent_class)->constructed (object);
  self->buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (self));
  g_object_set (self->buffer, "max-undo-levels", 0, "highlight-matching-brackets", FALSE, NULL);
  gtk_text_buffer_get_start_iter (self->buffer, &start);
  self->focus = gtk_text_buffer_create_mark (self->buffer, NULL, &start, TRUE);
  clew_follow_theme (view);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    clew_add_mark_category (view, kinds[i].category, kinds[i].colour, 0);
  self->gutter = gtk_source_gutter_renderer_text_new ();
  g_object_set (self->gutter, "xalign", 1.0, "yalign", 0.5, "xpad", 6, NULL);
  g_signal_connect_swapped (self->gutter, "query-data", G_CALLBACK (fill_gutter), self);
  gtk_source_gutter_insert (gtk_source_view_get_gutter (view, GTK_TEXT_WINDOW_LEFT), self->gutter,
                            GTK_SOURCE_VIEW_GUTTER_POSITION_LINES - 1);
}

static void
clew_source_text_destroy (GtkWidget *widget)
{
  g_clear_handle_id (&CLEW_SOURCE_TEXT (widget)->scrolling, g_source_remove);
  GTK_WIDGET_CLASS (clew_source_text_parent_class)->destroy (widget);
}

static void
clew_source_text_finalize (GObject *object)
{
  ClewSourceText *self = CLEW_SOURCE_TEXT (object);

  g_free (self->path);
  g_tree_unref (self->ranks);
  g_string_free (self->summary, TRUE);
  G_OBJECT_CLASS (clew_source_text_parent_class)->finalize (object);
}

static void
clew_source_text_init (ClewSourceText *self)
{
  self->ranks = g_tree_new_full (compare_lines, NULL, NULL, g_free);
  self->summary = g_string_new (NULL);
  g_signal_connect (self, "button-release-event", G_CALLBACK (on_button_release), NULL);
  g_signal_connect (self, "key-press-event", G_CALLBACK (on_key_press), NULL);
}

static void
clew_source_text_class_init (ClewSourceTextClass *class)
{
  G_OBJECT_CLASS (class)->constructed = clew_source_text_constructed;
  G_OBJECT_CLASS (class)->finalize = clew_source_text_finalize;
  GTK_WIDGET_CLASS (class)->destroy = clew_source_text_destroy;
  GTK_WIDGET_CLASS (class)->size_allocate = clew_source_text_size_allocate;
  g_signal_new ("line-activated", CLEW_TYPE_SOURCE_TEXT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_UINT);
}
