#include "clew-variables-pane.h"

#include "clew-job-controller.h"
#include "clew-ranks.h"

#define MAX_RANK_PARTS 4
#define MAX_GROUPS 256
#define MAX_TOOLTIP_CHARACTERS 2000

enum
{
  COLUMN_LABEL, /* the expression, or a group's ranks */
  COLUMN_VALUE,
  COLUMN_WEIGHT,
  COLUMN_STYLE,
  COLUMN_TOOLTIP,
  COLUMN_VARIABLE,
};

struct _ClewVariablesPane
{
  ClewPane parent_instance;
  GtkTreeView *list;
  GtkListStore *rows;
  GtkEntry *entry;
};

G_DEFINE_FINAL_TYPE (ClewVariablesPane, clew_variables_pane, CLEW_TYPE_PANE)

static ClewJobController *
controller_of (gpointer pane)
{
  return clew_job_controller_of (clew_pane_get_document (pane));
}

static void
add_group (ClewVariablesPane *self, guint variable, const ClewValueGroup *answer)
{
  g_autofree char *ranks = clew_ranks_to_text (answer->ranks, MAX_RANK_PARTS);
  g_autofree char *value = clew_printable (answer->text);
  g_autofree char *start =
      g_utf8_substring (value, 0, MIN (g_utf8_strlen (value, -1), MAX_TOOLTIP_CHARACTERS));
  g_autofree char *tooltip = g_markup_escape_text (start, -1);

  gtk_list_store_insert_with_values (self->rows, NULL, -1, COLUMN_LABEL, ranks, COLUMN_VALUE,
                                     g_strdelimit (start, "\n", ' '), COLUMN_WEIGHT,
                                     PANGO_WEIGHT_NORMAL, COLUMN_STYLE,
                                     answer->is_error ? PANGO_STYLE_ITALIC : PANGO_STYLE_NORMAL,
                                     COLUMN_TOOLTIP, tooltip, COLUMN_VARIABLE, variable, -1);
}

static void
add_heading (ClewVariablesPane *self, guint variable, const char *text, PangoWeight weight)
{
  gtk_list_store_insert_with_values (self->rows, NULL, -1, COLUMN_LABEL, "", COLUMN_VALUE, text,
                                     COLUMN_WEIGHT, weight, COLUMN_VARIABLE, variable, -1);
}

static void
clew_variables_pane_job_changed (ClewPane *pane)
{
  ClewVariablesPane *self = CLEW_VARIABLES_PANE (pane);
  const GPtrArray *variables = clew_job_controller_get_variables (controller_of (self));

  gtk_list_store_clear (self->rows);
  for (guint i = 0; i < variables->len; i++)
    {
      const ClewVariable *variable = variables->pdata[i];
      guint n_groups = variable->values != NULL ? variable->values->len : 0;

      add_heading (self, i, variable->expression, PANGO_WEIGHT_BOLD);
      for (guint group = 0; group < MIN (n_groups, MAX_GROUPS); group++)
        add_group (self, i, variable->values->pdata[group]);
      if (n_groups > MAX_GROUPS)
        add_heading (self, i, _ ("(The rest is too long to show.)"), PANGO_WEIGHT_NORMAL);
    }
}

static void
on_activate (ClewVariablesPane *self)
{
  g_autofree char *expression = g_strstrip (g_strdup (gtk_entry_get_text (self->entry)));

  gtk_entry_set_text (self->entry, "");
  if (*expression != '\0')
    clew_job_controller_add_variable (controller_of (self), expression);
}

static void
remove_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewVariablesPane *self = data;
  GtkTreeIter row;
  guint variable;

  if (!gtk_tree_selection_get_selected (gtk_tree_view_get_selection (self->list), NULL, &row))
    return;
  gtk_tree_model_get (GTK_TREE_MODEL (self->rows), &row, COLUMN_VARIABLE, &variable, -1);
  clew_job_controller_remove_variable (controller_of (self), variable);
}

static gboolean
on_key_press (ClewVariablesPane *self, GdkEventKey *event)
{
  if (event->keyval != GDK_KEY_Delete && event->keyval != GDK_KEY_KP_Delete)
    return GDK_EVENT_PROPAGATE;
  remove_activated (NULL, NULL, self);
  return GDK_EVENT_STOP;
}

static void
clew_variables_pane_grab_focus (GtkWidget *widget)
{
  gtk_widget_grab_focus (GTK_WIDGET (CLEW_VARIABLES_PANE (widget)->entry));
}

static void
clew_variables_pane_init (ClewVariablesPane *self)
{
  static const GActionEntry actions[] = { { "remove", remove_activated } };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "variables", actions, G_N_ELEMENTS (actions));
  clew_set_accessible_name (self->list, _ ("Variables"));
  clew_set_accessible_name (self->entry, _ ("Expression"));
}

static void
clew_variables_pane_class_init (ClewVariablesPaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->grab_focus = clew_variables_pane_grab_focus;
  CLEW_PANE_CLASS (class)->job_changed = clew_variables_pane_job_changed;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               CLEW_RESOURCE ("ui/variables-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewVariablesPane, list);
  gtk_widget_class_bind_template_child (widget_class, ClewVariablesPane, rows);
  gtk_widget_class_bind_template_child (widget_class, ClewVariablesPane, entry);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_key_press);
}
