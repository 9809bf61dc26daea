#include "clew-pane.h"

typedef struct
{
  ClewDocument *document;
  GSimpleActionGroup *actions;
  const char *prefix;
} ClewPanePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (ClewPane, clew_pane, GTK_TYPE_BOX)

enum
{
  PROP_DOCUMENT = 1,
};

static ClewPanePrivate *
private_of (gpointer pane)
{
  return clew_pane_get_instance_private (CLEW_PANE (pane));
}

ClewDocument *
clew_pane_get_document (gpointer pane)
{
  return private_of (pane)->document;
}

ClewScene *
clew_pane_get_scene (gpointer pane)
{
  return clew_document_get_scene (private_of (pane)->document);
}

void
clew_pane_add_actions (gpointer pane, const char *prefix, const GActionEntry *entries,
                       int n_entries)
{
  ClewPanePrivate *private = private_of (pane);

  private->prefix = prefix;
  g_action_map_add_action_entries (G_ACTION_MAP (private->actions), entries, n_entries, pane);
}

GSimpleAction *
clew_pane_get_action (gpointer pane, const char *name)
{
  return G_SIMPLE_ACTION (
      g_action_map_lookup_action (G_ACTION_MAP (private_of (pane)->actions), name));
}

void
clew_pane_enable (gpointer pane, const char *action, gboolean enabled)
{
  g_simple_action_set_enabled (clew_pane_get_action (pane, action), enabled);
}

void
clew_pane_set_title (gpointer page, const char *title)
{
  gtk_container_child_set (GTK_CONTAINER (gtk_widget_get_parent (page)), page, "title", title,
                           NULL);
}

gboolean
clew_pane_come_forward (gpointer page)
{
  GtkStack *pages = GTK_STACK (gtk_widget_get_parent (page));
  int position;

  gtk_container_child_get (GTK_CONTAINER (pages), gtk_stack_get_visible_child (pages), "position",
                           &position, NULL);
  if (position == 0)
    gtk_stack_set_visible_child (pages, page);
  return position == 0;
}

static void
clew_pane_hierarchy_changed (GtkWidget *widget, GtkWidget *previous)
{
  ClewPanePrivate *private = private_of (widget);
  GtkWindow *window = clew_window_of (widget);

  if (private->prefix != NULL && window != NULL)
    gtk_widget_insert_action_group (GTK_WIDGET (window), private->prefix,
                                    G_ACTION_GROUP (private->actions));
}

static void
listen_to (ClewPane *self, ClewDocument *document)
{
  const ClewPaneClass *class = CLEW_PANE_GET_CLASS (self);
  const struct
  {
    const char *signal;
    GCallback handler;
  } handlers[] = {
    { "trace-changed", G_CALLBACK (class->trace_changed) },
    { "scene-changed", G_CALLBACK (class->scene_changed) },
    { "selection-changed", G_CALLBACK (class->selection_changed) },
    { "subset-changed", G_CALLBACK (class->subset_changed) },
    { "period-changed", G_CALLBACK (class->period_changed) },
    { "fault-changed", G_CALLBACK (class->fault_changed) },
    { "stop-changed", G_CALLBACK (class->stop_changed) },
    { "folders-changed", G_CALLBACK (class->folders_changed) },
    { "activity-changed", G_CALLBACK (class->activity_changed) },
    { "failed", G_CALLBACK (class->failed) },
    { "line-picked", G_CALLBACK (class->line_picked) },
    { "job-changed", G_CALLBACK (class->job_changed) },
    { "printed", G_CALLBACK (class->printed) },
    { "ran", G_CALLBACK (class->ran) },
    { "saving", G_CALLBACK (class->saving) },
    { "restored", G_CALLBACK (class->restored) },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (handlers); i++)
    if (handlers[i].handler != NULL)
      g_signal_connect_object (document, handlers[i].signal, handlers[i].handler, self,
                               G_CONNECT_SWAPPED);
}

static void
clew_pane_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  ClewPanePrivate *private = private_of (object);

  g_assert (id == PROP_DOCUMENT && private->document == NULL);
  private->document = g_value_dup_object (value);
  listen_to (CLEW_PANE (object), private->document);
}

static void
clew_pane_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_object (value, private_of (object)->document);
}

static void
clew_pane_finalize (GObject *object)
{
  g_clear_object (&private_of (object)->document);
  g_clear_object (&private_of (object)->actions);
  G_OBJECT_CLASS (clew_pane_parent_class)->finalize (object);
}

static void
clew_pane_init (ClewPane *self)
{
  private_of (self)->actions = g_simple_action_group_new ();
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
}

static void
clew_pane_class_init (ClewPaneClass *class)
{
  G_OBJECT_CLASS (class)->set_property = clew_pane_set_property;
  G_OBJECT_CLASS (class)->get_property = clew_pane_get_property;
  G_OBJECT_CLASS (class)->finalize = clew_pane_finalize;
  GTK_WIDGET_CLASS (class)->hierarchy_changed = clew_pane_hierarchy_changed;
  g_object_class_install_property (
      G_OBJECT_CLASS (class), PROP_DOCUMENT,
      g_param_spec_object ("document", NULL, NULL, CLEW_TYPE_DOCUMENT,
                           G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
}
