#include "clew-prompt-pane.h"

#include "clew-data.h"
#include "clew-typing.h"

#define MAX_RECALLED 200

struct _ClewPromptPane
{
  ClewPane parent_instance;
  GtkTextView *transcript;
  GtkEntry *entry;
  GtkLabel *choices;

  GPtrArray *recalled; /* char *: what was typed or run, oldest first */
  guint position;      /* in .recalled; its length stands for the line being typed */
  char *typed;         /* that line, while an older one is shown */
  GPtrArray *awaited;  /* char *: typed statements that are remembered already, and yet to run */
};

G_DEFINE_FINAL_TYPE (ClewPromptPane, clew_prompt_pane, CLEW_TYPE_PANE)

void
clew_prompt_pane_focus (ClewPromptPane *self)
{
  gtk_entry_grab_focus_without_selecting (self->entry);
}

static void
remember (ClewPromptPane *self, const char *line)
{
  GPtrArray *recalled = self->recalled;

  if (recalled->len == 0 || !g_str_equal (recalled->pdata[recalled->len - 1], line))
    g_ptr_array_add (recalled, g_strdup (line));
  if (recalled->len > MAX_RECALLED)
    g_ptr_array_remove_index (recalled, 0);
  self->position = recalled->len;
}

static void
recall (ClewPromptPane *self, guint position)
{
  if (position > self->recalled->len)
    return;
  if (self->position == self->recalled->len)
    {
      g_free (self->typed);
      self->typed = g_strdup (gtk_entry_get_text (self->entry));
    }
  self->position = position;
  gtk_entry_set_text (self->entry, position < self->recalled->len ? self->recalled->pdata[position]
                                                                  : self->typed);
  gtk_editable_set_position (GTK_EDITABLE (self->entry), -1);
}

/* Completes as a shell does: as far as the choices agree, and then it lists them.
 * Returns: whether there was a word to complete. */
static gboolean
complete (ClewPromptPane *self)
{
  GtkEditable *entry = GTK_EDITABLE (self->entry);
  int cursor = gtk_editable_get_position (entry);
  g_autofree char *before = gtk_editable_get_chars (entry, 0, cursor);
  const char *prefix = clew_last_word (before);
  const ClewVocabulary *vocabulary = clew_document_get_vocabulary (clew_pane_get_document (self));
  g_autoptr (GPtrArray) words = clew_complete (prefix, vocabulary->all, before);
  g_autofree char *common = NULL;
  g_autofree char *choices = NULL;

  if (*prefix == '\0' || words->len == 0)
    return *prefix != '\0';
  common = clew_common_prefix (words);
  gtk_editable_insert_text (entry, common + strlen (prefix), -1, &cursor);
  gtk_editable_set_position (entry, cursor);

  gtk_widget_set_visible (GTK_WIDGET (self->choices), words->len > 1);
  g_ptr_array_add (words, NULL);
  choices = g_strjoinv ("   ", (char **) words->pdata);
  gtk_label_set_text (self->choices, choices);
  return TRUE;
}

static gboolean
on_key_press (ClewPromptPane *self, GdkEventKey *event)
{
  if ((event->state & gtk_accelerator_get_default_mod_mask ()) != 0)
    return GDK_EVENT_PROPAGATE;
  switch (event->keyval)
    {
    case GDK_KEY_Up:
    case GDK_KEY_KP_Up:
      recall (self, self->position - 1);
      return GDK_EVENT_STOP;
    case GDK_KEY_Down:
    case GDK_KEY_KP_Down:
      recall (self, self->position + 1);
      return GDK_EVENT_STOP;
    case GDK_KEY_Tab:
      return complete (self);
    default:
      return GDK_EVENT_PROPAGATE;
    }
}

static void
on_activate (ClewPromptPane *self)
{
  g_autofree char *line = g_strdup (gtk_entry_get_text (self->entry));
  g_auto (GStrv) statements = clew_split_statements (line);

  /* Each can be recalled, also if an earlier one fails and it never runs. */
  for (char **statement = statements; *statement != NULL; statement++)
    {
      remember (self, *statement);
      g_ptr_array_add (self->awaited, g_strdup (*statement));
    }
  gtk_entry_set_text (self->entry, "");
  clew_document_run (clew_pane_get_document (self), line);
}

static void
append_outcome (ClewPromptPane *self, const ClewRun *run)
{
  for (guint i = 0; run->stands && i < run->results->len; i++)
    {
      const ClewResult *result = run->results->pdata[i];
      g_autofree char *report = g_strdup (run->reports->pdata[i]);

      /* Other panes have the rest of a match's report, the selection and the stop report. */
      if (run->is_model
          && (result->kind == CLEW_RESULT_SELECT || result->kind == CLEW_RESULT_BREAK))
        continue;
      if (result->kind == CLEW_RESULT_MATCH)
        report[strcspn (report, "\n")] = '\0';
      clew_text_append (self->transcript, CLEW_TEXT_PLAIN, report);
    }
  CLEW_FOREACH_POINTER (const ClewDiagnostic, diagnostic, run->diagnostics)
    clew_text_append (self->transcript, diagnostic->is_error ? CLEW_TEXT_ERROR : CLEW_TEXT_WARNING,
                      diagnostic->text);
}

static void
clew_prompt_pane_ran (ClewPane *pane, const ClewRun *run)
{
  ClewPromptPane *self = CLEW_PROMPT_PANE (pane);
  g_autofree char *heading =
      run->is_model ? g_strdup (_ ("Ran the model")) : g_strconcat ("? ", run->text, NULL);
  guint index;

  if (g_ptr_array_find_with_equal_func (self->awaited, run->text, g_str_equal, &index))
    g_ptr_array_remove_range (self->awaited, 0, index + 1);
  else if (!run->is_model)
    remember (self, run->text);
  clew_text_append (self->transcript, CLEW_TEXT_HEADING, heading);
  append_outcome (self, run);
}

static void
scroll_to_end (GtkAdjustment *adjustment)
{
  gtk_adjustment_set_value (adjustment, gtk_adjustment_get_upper (adjustment));
}

static void
clew_prompt_pane_init (ClewPromptPane *self)
{
  g_auto (GStrv) earlier = g_settings_get_strv (clew_settings (), "prompt-history");

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_set_accessible_name (self->entry, _ ("Prompt"));
  clew_set_accessible_name (self->transcript, _ ("History"));
  g_signal_connect (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->transcript)), "changed",
                    G_CALLBACK (scroll_to_end), NULL);

  self->awaited = g_ptr_array_new_with_free_func (g_free);
  self->recalled = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  for (char **line = earlier; *line != NULL; line++)
    remember (self, *line);
}

static void
clew_prompt_pane_destroy (GtkWidget *widget)
{
  ClewPromptPane *self = CLEW_PROMPT_PANE (widget);

  if (self->recalled != NULL)
    g_settings_set_strv (clew_settings (), "prompt-history",
                         (const char *const *) self->recalled->pdata);
  g_clear_pointer (&self->recalled, g_ptr_array_unref);
  g_clear_pointer (&self->awaited, g_ptr_array_unref);
  g_clear_pointer (&self->typed, g_free);
  GTK_WIDGET_CLASS (clew_prompt_pane_parent_class)->destroy (widget);
}

static void
clew_prompt_pane_class_init (ClewPromptPaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->destroy = clew_prompt_pane_destroy;
  CLEW_PANE_CLASS (class)->ran = clew_prompt_pane_ran;

  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/prompt-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewPromptPane, transcript);
  gtk_widget_class_bind_template_child (widget_class, ClewPromptPane, entry);
  gtk_widget_class_bind_template_child (widget_class, ClewPromptPane, choices);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_key_press);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_hide);
}
