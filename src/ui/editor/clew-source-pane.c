/* Which lines the source pane shows. How it shows them is in clew-source-pane-places.c. */
#include "clew-dialogs.h"
#include "clew-places.h"
#include "clew-ranks.h"
#include "clew-source-pane-private.h"

#define MAX_REPORT_LINE 160

G_DEFINE_FINAL_TYPE (ClewSourcePane, clew_source_pane, CLEW_TYPE_PANE)

static gboolean
is_mode (ClewSourcePane *self, const char *mode)
{
  return g_str_equal (self->mode, mode);
}

/* Modes */

/* They are often the bug. */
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
  ranks = clew_ranks_to_text (lowered, CLEW_SOURCE_RANK_PARTS);
  line = g_strdup_printf (_ ("Held back by something past the breakpoint: %s."), ranks);
  clew_text_append (self->report, CLEW_TEXT_WARNING, line);
}

static void
show_stop (ClewSourcePane *self, const ClewStopReport *stop)
{
  g_autoptr (GString) report = g_string_new (NULL);

  for (guint i = 0; i < stop->lines->len; i++)
    {
      const ClewStopReportLine *line = &g_array_index (stop->lines, ClewStopReportLine, i);

      g_string_append_printf (report, "%s\n",
                              strlen (line->text) <= MAX_REPORT_LINE ? line->text : line->folded);
    }
  clew_text_append (self->report, CLEW_TEXT_PLAIN, report->str);
  report_lowered (self, stop);
  clew_source_pane_show_sites (self, stop->trace, stop->sites, _ ("No process is at a call here."));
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
    clew_source_pane_show_sites (self, NULL, NULL,
                                 _ ("Select a node or a call to see its source lines."));
  else
    clew_source_pane_show_sites (self, subset->trace, subset->sites,
                                 _ ("There are no calls in the selection."));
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
    clew_source_pane_show_sites (self, NULL, NULL,
                                 _ ("Select a node, and break before, after or through it."));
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
  set_mode (self, "selection");
  clew_source_pane_show_sites (self, line->trace, line->sites, _ ("No process is at a call here."));
}

static void
clew_source_pane_folders_changed (ClewPane *pane)
{
  clew_source_pane_show_chosen_place (CLEW_SOURCE_PANE (pane));
}

/* Actions */

static void
on_line_activated (ClewSourcePane *self, guint line)
{
  ClewDocument *document = clew_pane_get_document (self);
  const ClewTrace *trace = clew_document_get_trace (document);

  for (guint32 site = 0; trace != NULL && site < clew_trace_n_sites (trace); site++)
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
  clew_source_pane_set_height (self, CLEW_SOURCE_PANE (self)->height + 1);
}

static void
down_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  clew_source_pane_set_height (self, CLEW_SOURCE_PANE (self)->height - 1);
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
  clew_set_accessible_name (self->list, _ ("Processes for each line"));
  clew_set_accessible_name (self->report, _ ("Stop report"));
  self->mode = "selection";
  clew_source_pane_show_sites (self, NULL, NULL, _ ("Open a trace to see its source lines."));
}

static void
clew_source_pane_destroy (GtkWidget *widget)
{
  clew_source_pane_forget_sites (CLEW_SOURCE_PANE (widget));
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
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, text);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, message);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, locate_button);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, list);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, rows);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, report_box);
  gtk_widget_class_bind_template_child (widget_class, ClewSourcePane, report);
  gtk_widget_class_bind_template_callback (widget_class, clew_source_pane_show_chosen_place);
  gtk_widget_class_bind_template_callback (widget_class, on_line_activated);
}
