#include "clew-verdict.h"

struct _ClewVerdict
{
  ClewPane parent_instance;
  GtkImage *icon;
  GtkLabel *verdict;
  GtkLabel *counts;
  GtkWidget *match_button;
  GtkLabel *match_name;
  GMenu *matches;
  GtkWidget *failure_buttons;
  gboolean is_inferred; /* the model */
};

G_DEFINE_FINAL_TYPE (ClewVerdict, clew_verdict, CLEW_TYPE_PANE)

typedef enum
{
  GOOD,
  DOUBTFUL,
  BAD,
} Grade;

static const struct
{
  const char *style;
  const char *icon;
} grades[] = {
  [GOOD] = { "good", "emblem-ok-symbolic" },
  [DOUBTFUL] = { "doubtful", "dialog-warning-symbolic" },
  [BAD] = { "bad", "dialog-error-symbolic" },
};

static Grade
grade_of (const ClewScene *scene)
{
  if (clew_result_fails (scene->verdict, FALSE))
    return BAD;
  return clew_result_fails (scene->verdict, TRUE) || scene->assertions->len > 0 ? DOUBTFUL : GOOD;
}

/* A success must not hide anything. */
static char *
list_counts (const ClewScene *scene)
{
  const ClewMatch *match = scene->match;
  guint failed = scene->assertions->len;
  GString *text = g_string_new (NULL);

  g_string_printf (text, ngettext ("%u instance", "%u instances", match->instances),
                   match->instances);
  if (failed > 0)
    g_string_append_printf (
        text, ngettext (", %u failed assertion", ", %u failed assertions", failed), failed);
  if (match->unmatched > 0)
    g_string_append_printf (
        text, ngettext (", %u unmatched event", ", %u unmatched events", match->unmatched),
        match->unmatched);
  if (match->unpaired > 0)
    g_string_append_printf (
        text, ngettext (", %u unpaired event", ", %u unpaired events", match->unpaired),
        match->unpaired);
  if (match->skipped > 0)
    g_string_append_printf (text,
                            ngettext (", %u skipped event", ", %u skipped events", match->skipped),
                            match->skipped);
  return g_string_free (text, FALSE);
}

static void
list_matches (ClewVerdict *self, const ClewScene *scene)
{
  const GPtrArray *names = clew_document_get_vocabulary (clew_pane_get_document (self))->matches;

  g_menu_remove_all (self->matches);
  for (guint i = 0; i < names->len; i++)
    clew_menu_append (self->matches, names->pdata[i], "win.run",
                      g_variant_new_printf ("select %s;", (const char *) names->pdata[i]));
  gtk_label_set_text (self->match_name, scene->match->name);
  gtk_widget_set_visible (self->match_button, names->len > 1);
}

static void
show_lines (ClewVerdict *self, Grade grade, const char *verdict, const char *counts)
{
  g_autofree char *printable = clew_printable (verdict);

  gtk_label_set_text (self->verdict, printable);
  gtk_label_set_text (self->counts, counts);
  g_object_set (self->icon, "icon-name", grades[grade].icon, NULL);
  for (Grade each = GOOD; each <= BAD; each++)
    clew_set_style_class (self, grades[each].style, each == grade);
}

static void
show_match (ClewVerdict *self, const ClewScene *scene, gboolean is_complete)
{
  g_autofree char *report =
      g_strdup (clew_document_get_reports (clew_pane_get_document (self))->pdata[0]);
  g_autofree char *counts = list_counts (scene);
  g_autofree char *warned = g_strdup_printf (_ ("%s. The run did not finish."), counts);

  report[strcspn (report, "\n")] = '\0';
  show_lines (self, MAX (grade_of (scene), is_complete ? GOOD : DOUBTFUL), report,
              is_complete || scene->match->status == CLEW_MATCHED ? counts : warned);
}

/* An inferred model fits whatever happened, so its success is no news where the run went wrong.
 * Returns: whether there is anything to say. */
static gboolean
show_verdict (ClewVerdict *self, const ClewScene *scene)
{
  ClewDocument *document = clew_pane_get_document (self);
  const char *fault = clew_document_get_fault (document);
  gboolean is_complete =
      clew_document_get_trace (document) == NULL || clew_document_get_totals (document)->complete;
  gboolean is_silent = scene == NULL || (self->is_inferred && grade_of (scene) != BAD);

  if (is_silent && fault != NULL)
    show_lines (self, BAD, fault,
                is_complete ? _ ("The Checks page has the details.")
                            : _ ("The run did not finish. The Checks page has the details."));
  else if (is_silent && !is_complete)
    show_lines (self, DOUBTFUL, _ ("The run did not finish."),
                _ ("End of Run, over the source, shows where each rank stood."));
  else if (scene != NULL)
    show_match (self, scene, is_complete);
  return scene != NULL || fault != NULL || !is_complete;
}

static void
clew_verdict_ran (ClewPane *pane, const ClewRun *run)
{
  ClewVerdict *self = CLEW_VERDICT (pane);

  if (run->stands && run->is_model)
    self->is_inferred = run->is_inferred;
  /* A match or an assertion at the prompt is the user's own question. */
  for (guint i = 0; !run->is_model && i < run->results->len; i++)
    {
      ClewResultKind kind = ((const ClewResult *) run->results->pdata[i])->kind;

      self->is_inferred &= kind != CLEW_RESULT_MATCH && kind != CLEW_RESULT_ASSERT;
    }
}

static void
refresh (ClewPane *pane)
{
  ClewVerdict *self = CLEW_VERDICT (pane);
  const ClewScene *scene = clew_pane_get_scene (self);
  gboolean has_failures = scene != NULL && scene->failures->len > 0;

  gtk_widget_hide (self->match_button);
  if (scene != NULL)
    list_matches (self, scene);
  gtk_widget_set_visible (GTK_WIDGET (self), show_verdict (self, scene));
  gtk_widget_set_visible (self->failure_buttons, has_failures);
  clew_pane_enable (self, "next", has_failures);
  clew_pane_enable (self, "previous", has_failures);
}

static void
step_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ClewDocument *document = clew_pane_get_document (self);
  gboolean backwards = action == clew_pane_get_action (self, "previous");
  guint32 from = clew_document_get_selection (document)->node;

  clew_document_select_node (document,
                             clew_scene_next_failure (clew_pane_get_scene (self), from, backwards));
  clew_document_record_selection (document);
}

static void
clew_verdict_init (ClewVerdict *self)
{
  static const GActionEntry actions[] = {
    { "next", step_activated },
    { "previous", step_activated },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "failure", actions, G_N_ELEMENTS (actions));
  clew_pane_enable (self, "next", FALSE);
  clew_pane_enable (self, "previous", FALSE);
  clew_set_accessible_name (self->match_button, _ ("Match"));
}

static void
clew_verdict_class_init (ClewVerdictClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  CLEW_PANE_CLASS (class)->scene_changed = refresh;
  CLEW_PANE_CLASS (class)->fault_changed = refresh;
  CLEW_PANE_CLASS (class)->ran = clew_verdict_ran;

  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/verdict.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewVerdict, icon);
  gtk_widget_class_bind_template_child (widget_class, ClewVerdict, verdict);
  gtk_widget_class_bind_template_child (widget_class, ClewVerdict, counts);
  gtk_widget_class_bind_template_child (widget_class, ClewVerdict, match_button);
  gtk_widget_class_bind_template_child (widget_class, ClewVerdict, match_name);
  gtk_widget_class_bind_template_child (widget_class, ClewVerdict, matches);
  gtk_widget_class_bind_template_child (widget_class, ClewVerdict, failure_buttons);
}
