#include "clew-break-bar.h"

/* A view's group has no place of its own, so a statement has to list its members. */
#define MAX_GROUP_MEMBERS 1000

struct _ClewBreakBar
{
  ClewPane parent_instance;
};

G_DEFINE_FINAL_TYPE (ClewBreakBar, clew_break_bar, CLEW_TYPE_PANE)

static gboolean
can_break_at (const ClewScene *scene, const ClewSelection *selection)
{
  guint n_members = 0;

  if (selection->shown == CLEW_NONE)
    return FALSE;
  if (selection->node != CLEW_NONE)
    return TRUE;
  CLEW_FOREACH_CHILD (member, scene->tree, selection->shown)
    n_members++;
  return n_members <= MAX_GROUP_MEMBERS;
}

static void
append_members (GString *statement, const ClewScene *scene, guint32 group)
{
  CLEW_FOREACH_CHILD (member, scene->tree, group)
    {
      g_autofree char *place =
          clew_tree_place (scene->match->tree, clew_scene_to_match (scene, member));

      g_string_append_printf (statement, "%s%s", member > group + 1 ? ", " : "", place);
    }
}

static void
break_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ClewDocument *document = clew_pane_get_document (self);
  const ClewSelection *selection = clew_document_get_selection (document);
  g_autoptr (GString) statement = g_string_new (NULL);

  g_string_printf (statement, "break %s ", g_action_get_name (G_ACTION (action)));
  if (selection->node != CLEW_NONE)
    g_string_append (statement, "select");
  else
    append_members (statement, clew_pane_get_scene (self), selection->shown);
  clew_document_run (document, statement->str);
}

static const GActionEntry actions[] = {
  { "before", break_activated },
  { "after", break_activated },
  { "through", break_activated },
};

static void
enable_all (ClewPane *pane, gboolean enabled)
{
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    clew_pane_enable (pane, actions[i].name, enabled);
}

static void
clew_break_bar_selection_changed (ClewPane *pane)
{
  enable_all (pane, can_break_at (clew_pane_get_scene (pane),
                                  clew_document_get_selection (clew_pane_get_document (pane))));
}

static void
clew_break_bar_init (ClewBreakBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "break", actions, G_N_ELEMENTS (actions));
  enable_all (CLEW_PANE (self), FALSE);
}

static void
clew_break_bar_class_init (ClewBreakBarClass *class)
{
  CLEW_PANE_CLASS (class)->selection_changed = clew_break_bar_selection_changed;
  gtk_widget_class_set_template_from_resource (GTK_WIDGET_CLASS (class),
                                               CLEW_RESOURCE ("ui/break-bar.ui"));
}
