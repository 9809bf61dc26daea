#include "clew-details.h"

#include "clew-timeline-text.h"
#include "clew-tree-text.h"

struct _ClewDetails
{
  ClewPane parent_instance;
  GtkTextView *text;
};

G_DEFINE_FINAL_TYPE (ClewDetails, clew_details, CLEW_TYPE_PANE)

/* Takes @lines. */
static void
add_section (ClewDetails *self, const char *heading, char *lines)
{
  clew_text_append (self->text, CLEW_TEXT_HEADING, heading);
  clew_text_append (self->text, CLEW_TEXT_PLAIN, lines);
  g_free (lines);
}

static char *
describe_trace (const ClewTrace *trace, const ClewTotals *totals)
{
  guint64 unpaired = totals->unpaired_sends + totals->unpaired_receives;
  GString *text = g_string_new (NULL);

  g_string_printf (text, ngettext ("%lu message", "%lu messages", totals->messages),
                   (gulong) totals->messages);
  if (unpaired > 0)
    g_string_append_printf (
        text, ngettext (", and %lu with one end only", ", and %lu with one end only", unpaired),
        (gulong) unpaired);
  g_string_append_c (text, '\n');
  if (!totals->complete)
    g_string_append (text, _ ("Not every rank reached MPI_Finalize.\n"));
  for (guint i = 0; i < trace->notes->len; i++)
    g_string_append_printf (text, "%s\n", g_array_index (trace->notes, ClewNote, i).text);
  return g_string_free (text, FALSE);
}

static void
refresh (ClewPane *pane)
{
  ClewDetails *self = CLEW_DETAILS (pane);
  ClewDocument *document = clew_pane_get_document (self);
  const ClewSelection *selection = clew_document_get_selection (document);
  const ClewScene *scene = clew_document_get_scene (document);
  const ClewTrace *trace = clew_document_get_trace (document);
  const GPtrArray *reports = clew_document_get_reports (document);
  const char *title = clew_document_get_selection_title (document);

  clew_text_clear (self->text);
  if (selection->shown != CLEW_NONE && selection->box)
    add_section (self, _ ("Partition"), clew_describe_classes (scene->tree, selection->shown));
  if (selection->kind != CLEW_SELECTED_NODE)
    add_section (self, title != NULL ? title : _ ("Selection"),
                 clew_subset_describe (clew_document_get_subset (document)));
  if (selection->shown != CLEW_NONE)
    add_section (self,
                 selection->kind == CLEW_SELECTED_NODE ? _ ("Selection")
                                                       : _ ("First Event in the Tree"),
                 clew_describe_node (scene, selection->shown));
  for (guint i = 0; i < reports->len; i++)
    add_section (self, i == 0 ? _ ("Report") : _ ("Failed Assertion"),
                 g_strdup (reports->pdata[i]));
  if (trace != NULL)
    add_section (self, _ ("Trace"), describe_trace (trace, clew_document_get_totals (document)));
}

static void
clew_details_init (ClewDetails *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  clew_set_accessible_name (self->text, _ ("Details"));
}

static void
clew_details_class_init (ClewDetailsClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  CLEW_PANE_CLASS (class)->scene_changed = refresh;
  CLEW_PANE_CLASS (class)->selection_changed = refresh;
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/details.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewDetails, text);
}
