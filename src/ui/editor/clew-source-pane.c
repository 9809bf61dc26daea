#include "clew-source-pane.h"

#include "clew-dialogs.h"
#include "clew-places.h"
#include "clew-ranks.h"
#include "clew-source-text.h"
#include "clew-wording.h"

#define MAX_PLACE_CHARACTERS 24
#define MAX_REPORT_LINE 160
#define MAX_RANK_PARTS 12

struct _ClewSourcePane
{
  ClewPane parent_instance;
  GtkLabel *title;
  GtkWidget *frame_tools;
  GtkLabel *frame;
  GtkStack *stack;
  GtkWidget *notice_bar;
  GtkLabel *notice;
  GtkWidget *notice_button;
  ClewSourceText *text;
  GtkLabel *message;
  GtkWidget *locate_button;
  GtkTreeView *list;
  GtkListStore *rows;
  GtkWidget *report_box;
  GtkTextView *report;

  const char *mode;   /* "selection", "breakpoint" or "end" */
  gboolean is_picked; /* it shows a picked line in place of the selection */
  gboolean are_picked_waiting;

  /* What is shown. All three are NULL, or none. */
  ClewTrace *trace;
  GArray *sites;  /* ClewSiteRanks: the calls of MPI */
  GArray *places; /* ClewSiteRanks: the same, .height frames up */
  int height;
  const char *file; /* nullable: the trace's name for the file in the text, if its lines fit */
};

G_DEFINE_FINAL_TYPE (ClewSourcePane, clew_source_pane, CLEW_TYPE_PANE)

static const ClewSiteRanks *
place_at (ClewSourcePane *self, guint index)
{
  return &g_array_index (self->places, ClewSiteRanks, index);
}

static const ClewSite *
site_at (ClewSourcePane *self, guint index)
{
  return clew_trace_site (self->trace, place_at (self, index)->site);
}

/* The file */

static void
show_message (ClewSourcePane *self, const char *message, gboolean can_locate)
{
  g_autofree char *printable = clew_printable (message);

  gtk_label_set_text (self->message, printable);
  gtk_widget_set_visible (self->locate_button, can_locate);
  gtk_stack_set_visible_child_name (self->stack, "message");
}

static void
show_notice (ClewSourcePane *self, ClewSourceFit fit, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *sentence = clew_source_fit_describe (fit, name);
  g_autofree char *notice = g_strdup_printf (_ ("%s No line is marked."), sentence);
  g_autofree char *printable = clew_printable (notice);

  gtk_label_set_text (self->notice, printable);
  gtk_widget_set_visible (self->notice_button, fit == CLEW_SOURCE_CHANGED);
}

static gboolean
show_file (ClewSourcePane *self, const ClewSite *site, GError **error)
{
  ClewSourceFit fit;
  g_autofree char *path =
      clew_document_find_source (clew_pane_get_document (self), self->trace, site, &fit);

  if (path == NULL)
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("The source file %s was not found."),
                 site->file);
  if (path == NULL || !clew_source_text_load (self->text, path, error))
    return FALSE;
  self->file = fit == CLEW_SOURCE_FITS ? site->file : NULL;
  gtk_widget_set_visible (self->notice_bar, fit != CLEW_SOURCE_FITS);
  if (fit != CLEW_SOURCE_FITS)
    {
      show_notice (self, fit, path);
      return TRUE;
    }
  for (guint i = 0; i < self->places->len; i++)
    {
      const ClewSite *other = site_at (self, i);

      if (other->file == site->file && other->line > 0
          && !clew_source_text_mark (self->text, other->line, place_at (self, i)->ranks,
                                     !g_str_equal (self->mode, "selection")
                                         || (self->is_picked && self->are_picked_waiting))
          && other == site)
        g_set_error (
            error, CLEW_ERROR, CLEW_ERROR_USAGE,
            _ ("%s has no line %u, so it is not the file that the program was built from."), path,
            site->line);
    }
  clew_source_text_reveal (self->text, site->line);
  return *error == NULL;
}

static void
show_place (ClewSourcePane *self, guint index)
{
  const ClewSite *site = site_at (self, index);
  g_autoptr (GString) title = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  if (clew_append_site (title, self->trace, place_at (self, index)->site)
      && clew_site_has_line (site) && site->function != NULL && site->entry == NULL)
    g_string_append_printf (title, _ (" in %s"), site->function);
  gtk_label_set_text (self->title, title->len > 0 ? title->str : _ ("Source"));

  if (!clew_site_has_line (site))
    show_message (self,
                  _ ("The trace has no source line for this call. Recordings have them for "
                     "code that was compiled with -g."),
                  FALSE);
  else if (!show_file (self, site, &error))
    show_message (self, error->message, TRUE);
  else
    gtk_stack_set_visible_child_name (self->stack, "text");
}

static void
show_chosen_place (ClewSourcePane *self)
{
  g_autoptr (GtkTreePath) path = NULL;

  gtk_tree_view_get_cursor (self->list, &path, NULL);
  if (path != NULL && self->places != NULL)
    show_place (self, gtk_tree_path_get_indices (path)[0]);
}

/* The list of places */

static void
add_row (ClewSourcePane *self, const ClewSiteRanks *place)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_autofree char *ranks = clew_ranks_name (place->ranks, MAX_RANK_PARTS);
  g_autofree char *tooltip = NULL;
  ClewSite frame = *clew_trace_site (self->trace, place->site);

  clew_site_append (line, &frame);
  tooltip = g_markup_printf_escaped ("<b>%s</b>\n%s", line->str, ranks);
  /* The list is narrow, so the entry is left to the title and the tooltip. */
  frame.entry = NULL;
  if (!clew_site_append (g_string_truncate (line, 0), &frame))
    g_string_append (line, _ ("unknown place"));
  if (g_utf8_strlen (line->str, -1) > MAX_PLACE_CHARACTERS)
    {
      g_string_erase (line, 0,
                      g_utf8_offset_to_pointer (line->str + line->len, -MAX_PLACE_CHARACTERS)
                          - line->str);
      g_string_prepend (line, "…");
    }
  gtk_list_store_insert_with_values (self->rows, NULL, -1, 0, line->str, 1, ranks, 2, tooltip, -1);
}

static void
clear_places (ClewSourcePane *self)
{
  g_clear_pointer (&self->places, g_array_unref);
  gtk_list_store_clear (self->rows);
}

static void
show_frame_tools (ClewSourcePane *self, ClewHeights heights)
{
  g_autofree char *frame =
      g_strdup_printf (_ ("Frame %u of %u"), (guint) (self->height - heights.lowest + 1),
                       (guint) (heights.highest - heights.lowest + 1));

  gtk_label_set_text (self->frame, frame);
  gtk_widget_set_visible (self->frame_tools, heights.highest > heights.lowest);
  clew_pane_enable (self, "up", self->height < heights.highest);
  clew_pane_enable (self, "down", self->height > heights.lowest);
}

static void
set_height (ClewSourcePane *self, int height)
{
  g_autoptr (GtkTreePath) path = NULL;
  guint first_with_line = 0;

  clear_places (self);
  self->height = height;
  self->places = clew_places_new (self->trace, self->sites, height);
  show_frame_tools (self, clew_places_find_heights (self->trace, self->sites));
  for (guint i = 0; i < self->places->len; i++)
    add_row (self, place_at (self, i));
  for (guint i = self->places->len; i-- > 0;)
    if (clew_site_has_line (site_at (self, i)))
      first_with_line = i;
  path = gtk_tree_path_new_from_indices ((int) first_with_line, -1);
  gtk_tree_view_set_cursor (self->list, path, NULL, FALSE);
}

static void
forget_sites (ClewSourcePane *self)
{
  g_clear_pointer (&self->places, g_array_unref);
  g_clear_pointer (&self->sites, g_array_unref);
  g_clear_pointer (&self->trace, clew_trace_unref);
}

/* With no @sites, or none in them, it shows the message @otherwise. */
static void
show_sites (ClewSourcePane *self, ClewTrace *trace, GArray *sites, const char *otherwise)
{
  /* Whoever has stepped up or down wants to stay there. */
  int height = self->height;
  ClewHeights heights = { 0, 0 };

  forget_sites (self);
  if (sites == NULL || sites->len == 0)
    {
      clear_places (self);
      self->height = 0;
      show_frame_tools (self, heights);
      gtk_label_set_text (self->title, _ ("Source"));
      show_message (self, otherwise, FALSE);
      return;
    }
  self->trace = clew_trace_ref (trace);
  self->sites = g_array_ref (sites);
  heights = clew_places_find_heights (trace, sites);
  set_height (self, CLAMP (height, heights.lowest, heights.highest));
}

static gboolean
is_mode (ClewSourcePane *self, const char *mode)
{
  return g_str_equal (self->mode, mode);
}

/* Modes */

/* Ranks that could not reach the breakpoint often point to the bug. */
static void
report_lowered (ClewSourcePane *self, const ClewStopReport *stop)
{
  g_autoptr (GArray) lowered = clew_indices_new ();
  g_autofree char *ranks = NULL;
  g_autofree char *line = NULL;

  for (guint32 rank = 0; rank < stop->trace->n_ranks; rank++)
    if (stop->cut[rank].lowered)
      clew_indices_add (lowered, rank);
  if (lowered->len == 0)
    return;
  ranks = clew_ranks_to_text (lowered, MAX_RANK_PARTS);
  line = g_strdup_printf (_ ("Held back by something past the breakpoint: %s."), ranks);
  clew_text_append (self->report, CLEW_TEXT_WARNING, line);
}

static void
show_stop (ClewSourcePane *self, const ClewStopReport *stop)
{
  g_autoptr (GString) report = g_string_new (NULL);

  CLEW_FOREACH (const ClewStopReportLine, line, stop->lines)
    g_string_append_printf (report, "%s\n",
                            strlen (line->text) <= MAX_REPORT_LINE ? line->text : line->folded);
  clew_text_append (self->report, CLEW_TEXT_PLAIN, report->str);
  report_lowered (self, stop);
  show_sites (self, stop->trace, stop->sites, _ ("No rank is at a call here."));
}

static void
show_subset (ClewSourcePane *self)
{
  const ClewSubset *subset = clew_document_get_subset (clew_pane_get_document (self));
  const ClewSelection *selection = clew_document_get_selection (clew_pane_get_document (self));

  /* A selected line may be a caller's, and is then what is to be shown. */
  if (selection->kind == CLEW_SELECTED_LINE && subset->sites->len > 0)
    self->height =
        clew_places_height_of_line (subset->trace, subset->sites, selection->file, selection->line);
  if (subset == NULL)
    show_sites (self, NULL, NULL, _ ("Select a node or a call to see its source lines."));
  else
    show_sites (self, subset->trace, subset->sites, _ ("There are no calls in the selection."));
}

static void
set_mode (ClewSourcePane *self, const char *mode)
{
  ClewDocument *document = clew_pane_get_document (self);

  clew_text_clear (self->report);
  self->mode = g_intern_string (mode);
  g_simple_action_set_state (clew_pane_get_action (self, "mode"), g_variant_new_string (mode));
  gtk_widget_set_visible (self->report_box, !is_mode (self, "selection"));
  gtk_widget_set_vexpand (gtk_widget_get_parent (GTK_WIDGET (self->list)),
                          is_mode (self, "selection"));

  if (is_mode (self, "end") && clew_document_get_end (document) != NULL)
    show_stop (self, clew_document_get_end (document));
  else if (is_mode (self, "breakpoint") && clew_document_get_breakpoint (document) != NULL)
    show_stop (self, clew_document_get_breakpoint (document));
  else if (is_mode (self, "breakpoint"))
    show_sites (self, NULL, NULL, _ ("Select a node, and break before, after or through it."));
  else if (!self->is_picked)
    show_subset (self);
}

/* The document's signals */

static void
clew_source_pane_trace_changed (ClewPane *pane)
{
  ClewSourcePane *self = CLEW_SOURCE_PANE (pane);
  gboolean complete = clew_document_get_totals (clew_pane_get_document (self))->complete;

  self->height = 0;
  set_mode (self, complete ? "selection" : "end");
}

static void
clew_source_pane_selection_changed (ClewPane *pane)
{
  ClewSourcePane *self = CLEW_SOURCE_PANE (pane);
  const ClewSelection *selection = clew_document_get_selection (clew_pane_get_document (self));

  self->is_picked = FALSE;
  if (!is_mode (self, "selection")
      && (selection->shown != CLEW_NONE || selection->kind != CLEW_SELECTED_NODE))
    set_mode (self, "selection");
}

static void
clew_source_pane_subset_changed (ClewPane *pane)
{
  ClewSourcePane *self = CLEW_SOURCE_PANE (pane);

  if (is_mode (self, "selection") && !self->is_picked)
    show_subset (self);
}

static void
clew_source_pane_stop_changed (ClewPane *pane)
{
  ClewSourcePane *self = CLEW_SOURCE_PANE (pane);
  ClewDocument *document = clew_pane_get_document (self);

  if (is_mode (self, "breakpoint") || clew_document_get_breakpoint (document) != NULL)
    set_mode (self, "breakpoint");
}

static void
clew_source_pane_line_picked (ClewPane *pane, const ClewPickedLine *line)
{
  ClewSourcePane *self = CLEW_SOURCE_PANE (pane);

  self->is_picked = TRUE;
  self->are_picked_waiting = line->are_waiting;
  if (line->are_waiting)
    self->height = 0;
  set_mode (self, "selection");
  show_sites (self, line->trace, line->sites, _ ("No rank is at a call here."));
}

static void
clew_source_pane_folders_changed (ClewPane *pane)
{
  show_chosen_place (CLEW_SOURCE_PANE (pane));
}

/* Actions */

static void
on_line_activated (ClewSourcePane *self, guint line)
{
  ClewDocument *document = clew_pane_get_document (self);
  const ClewTrace *trace = clew_document_get_trace (document);

  for (guint32 site = 0; trace != NULL && self->file != NULL && site < clew_trace_n_sites (trace);
       site++)
    if (clew_site_passes_line (trace, site, self->file, line))
      {
        clew_document_select_line (document, self->file, line);
        return;
      }
}

static void
mode_changed (GSimpleAction *action, GVariant *mode, gpointer self)
{
  CLEW_SOURCE_PANE (self)->is_picked = FALSE;
  set_mode (self, g_variant_get_string (mode, NULL));
}

static void
up_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  set_height (self, CLEW_SOURCE_PANE (self)->height + 1);
}

static void
down_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  set_height (self, CLEW_SOURCE_PANE (self)->height - 1);
}

static void
locate_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ClewDocument *document = clew_pane_get_document (self);
  g_autofree char *folder = clew_choose_folder (self, _ ("Choose the Source Folder"),
                                                clew_document_get_trace_path (document));

  if (folder != NULL)
    clew_document_add_source_folder (document, folder);
}

static void
clew_source_pane_init (ClewSourcePane *self)
{
  static const GActionEntry actions[] = {
    { "mode", NULL, "s", "'selection'", mode_changed },
    { "up", up_activated },
    { "down", down_activated },
    { "locate", locate_activated },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "source", actions, G_N_ELEMENTS (actions));
  clew_set_accessible_name (self->text, _ ("Source"));
  clew_set_accessible_name (self->list, _ ("Ranks for each line"));
  clew_set_accessible_name (self->report, _ ("Stop report"));
  self->mode = "selection";
  show_sites (self, NULL, NULL, _ ("Open a trace to see its source lines."));
}

static void
clew_source_pane_destroy (GtkWidget *widget)
{
  forget_sites (CLEW_SOURCE_PANE (widget));
  GTK_WIDGET_CLASS (clew_source_pane_parent_class)->destroy (widget);
}

static void
clew_source_pane_class_init (ClewSourcePaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->destroy = clew_source_pane_destroy;
  CLEW_PANE_CLASS (class)->trace_changed = clew_source_pane_trace_changed;
  CLEW_PANE_CLASS (class)->selection_changed = clew_source_pane_selection_changed;
  CLEW_PANE_CLASS (class)->subset_changed = clew_source_pane_subset_changed;
  CLEW_PANE_CLASS (class)->stop_changed = clew_source_pane_stop_changed;
  CLEW_PANE_CLASS (class)->line_picked = clew_source_pane_line_picked;
  CLEW_PANE_CLASS (class)->folders_changed = clew_source_pane_folders_changed;

  g_type_ensure (CLEW_TYPE_SOURCE_TEXT);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/source-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, title);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, frame_tools);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, frame);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, stack);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, notice_bar);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, notice);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, notice_button);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, text);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, message);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, locate_button);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, list);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, rows);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, report_box);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, report);
  gtk_widget_class_bind_template_callback (widget_class, show_chosen_place);
  gtk_widget_class_bind_template_callback (widget_class, on_line_activated);
}
