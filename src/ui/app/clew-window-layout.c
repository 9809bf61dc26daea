#include "clew-data.h"
#include "clew-window-private.h"

/* A divider's position is saved as a share of the window, which suits any screen. */
typedef struct
{
  const char *key;
  GtkPaned *paned;
  gboolean vertical;
} Divider;

#define N_DIVIDERS 4

static Divider
divider (ClewWindow *self, guint index)
{
  const struct
  {
    const char *key;
    gpointer pane;
  } panes[N_DIVIDERS] = {
    { "lower-divider", self->lower_panes },
    { "editor-divider", self->editor },
    { "details-divider", self->details },
    { "prompt-divider", self->console },
  };

  return (Divider){ panes[index].key, GTK_PANED (gtk_widget_get_parent (panes[index].pane)),
                    panes[index].pane == self->lower_panes };
}

void
clew_window_save_layout (ClewWindow *self)
{
  GSettings *settings = clew_settings ();
  gboolean maximized = gtk_window_is_maximized (GTK_WINDOW (self));
  int width;
  int height;

  gtk_window_get_size (GTK_WINDOW (self), &width, &height);
  g_settings_set_boolean (settings, "maximized", maximized);
  if (!maximized)
    g_settings_set (settings, "size", "(ii)", width, height);
  for (guint i = 0; i < N_DIVIDERS; i++)
    {
      Divider each = divider (self, i);
      double share =
          gtk_paned_get_position (each.paned) / (double) (each.vertical ? height : width);

      if (gtk_widget_get_mapped (gtk_paned_get_child1 (each.paned))
          && gtk_paned_get_child2 (each.paned) != NULL
          && gtk_widget_get_mapped (gtk_paned_get_child2 (each.paned)))
        g_settings_set_double (settings, each.key, CLAMP (share, 0, 1));
    }
  /* The next window starts with the panes that only gave way for a while. */
  g_action_group_change_action_state (G_ACTION_GROUP (self), "widen",
                                      g_variant_new_boolean (FALSE));
}

static void
restore_sizes (ClewWindow *self)
{
  GdkMonitor *monitor = gdk_display_get_monitor (gtk_widget_get_display (GTK_WIDGET (self)), 0);
  gboolean maximized = g_settings_get_boolean (clew_settings (), "maximized");
  GdkRectangle room = { 0, 0, 1280, 720 };
  int width;
  int height;

  if (monitor != NULL)
    gdk_monitor_get_workarea (monitor, &room);
  gtk_widget_get_preferred_height (GTK_WIDGET (self->header), NULL, &height);
  room.height -= height;
  g_settings_get (clew_settings (), "size", "(ii)", &width, &height);
  maximized |= width > room.width || height > room.height;
  if (maximized)
    {
      /* Growing to that size later would move the dividers a little further at every start. */
      width = room.width;
      height = room.height;
      gtk_window_maximize (GTK_WINDOW (self));
    }
  gtk_window_set_default_size (GTK_WINDOW (self), MAX (width, 1), MAX (height, 1));
  for (guint i = 0; i < N_DIVIDERS; i++)
    {
      Divider each = divider (self, i);
      double share = g_settings_get_double (clew_settings (), each.key);

      gtk_paned_set_position (each.paned, (int) (share * (each.vertical ? height : width) + 0.5));
    }
}

/* The source's own window */

static void
update_lower_panes (ClewWindow *self)
{
  gtk_widget_set_visible (self->lower_panes, gtk_widget_get_visible (GTK_WIDGET (self->console))
                                                 || (gtk_widget_get_visible (self->source)
                                                     && self->source_window == NULL));
}

static gboolean
on_source_window_closed (ClewWindow *self)
{
  g_action_group_activate_action (G_ACTION_GROUP (self), "detach-source", NULL);
  return GDK_EVENT_STOP;
}

static void
open_source_window (ClewWindow *self)
{
  static const char *const shared_actions[] = { "model", "break", "job", "failure", "work" };
  GtkWidget *window =
      g_object_new (GTK_TYPE_WINDOW, "application", gtk_window_get_application (GTK_WINDOW (self)),
                    "title", _ ("Source"), "default-width", 1000, "default-height", 640, NULL);

  self->source_window = GTK_WINDOW (window);
  gtk_widget_insert_action_group (window, "win", G_ACTION_GROUP (self));
  for (gsize i = 0; i < G_N_ELEMENTS (shared_actions); i++)
    gtk_widget_insert_action_group (
        window, shared_actions[i],
        gtk_widget_get_action_group (GTK_WIDGET (self), shared_actions[i]));
  g_signal_connect_swapped (window, "delete-event", G_CALLBACK (on_source_window_closed), self);
  gtk_container_add (GTK_CONTAINER (window), self->source);
  gtk_widget_show (self->source);
  g_object_bind_property (self->source, "visible", window, "visible", G_BINDING_SYNC_CREATE);
}

static void
detach_source_changed (GSimpleAction *action, GVariant *detach, gpointer data)
{
  ClewWindow *self = data;

  g_simple_action_set_state (action, detach);
  gtk_container_remove (GTK_CONTAINER (gtk_widget_get_parent (self->source)), self->source);
  if (self->source_window != NULL)
    gtk_widget_destroy (GTK_WIDGET (g_steal_pointer (&self->source_window)));
  if (g_variant_get_boolean (detach))
    open_source_window (self);
  else
    gtk_paned_pack2 (GTK_PANED (self->lower_panes), self->source, TRUE, FALSE);
  update_lower_panes (self);
}

/* Hides all panes but the page and the source, or brings back those that it hid. */
static void
widen_changed (GSimpleAction *action, GVariant *widen, gpointer data)
{
  ClewWindow *self = data;
  GtkWidget *panes[] = { GTK_WIDGET (self->editor), self->details, GTK_WIDGET (self->console) };
  gboolean hides = g_variant_get_boolean (widen);

  g_simple_action_set_state (action, widen);
  for (gsize i = 0; i < G_N_ELEMENTS (panes); i++)
    if (hides ? gtk_widget_get_visible (panes[i]) : (self->widened & 1u << i) != 0)
      {
        gtk_widget_set_visible (panes[i], !hides);
        self->widened |= 1u << i;
      }
  if (!hides)
    self->widened = 0;
}

static void
add_setting (ClewWindow *self, const char *key, gpointer object, const char *property,
             GSettingsBindFlags flags)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (key, object, property);

  g_settings_bind (clew_settings (), key, object, property, flags);
  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
}

void
clew_window_init_layout (ClewWindow *self)
{
  static const GActionEntry actions[] = {
    { "detach-source", NULL, NULL, "false", detach_source_changed },
    { "widen", NULL, NULL, "false", widen_changed },
  };
  /* Another window's choices take effect in the next one, not in this. */
  GSettingsBindFlags own = G_SETTINGS_BIND_SET | G_SETTINGS_BIND_GET
                           | G_SETTINGS_BIND_GET_NO_CHANGES | G_SETTINGS_BIND_NO_SENSITIVITY;

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  add_setting (self, "show-editor", self->editor, "visible", own);
  add_setting (self, "show-details", self->details, "visible", own);
  add_setting (self, "show-prompt", self->console, "visible", own);
  add_setting (self, "show-source", self->source, "visible", own);
  add_setting (self, "dark", gtk_settings_get_default (), "gtk-application-prefer-dark-theme",
               G_SETTINGS_BIND_DEFAULT);
  g_signal_connect_swapped (self->console, "notify::visible", G_CALLBACK (update_lower_panes),
                            self);
  g_signal_connect_swapped (self->source, "notify::visible", G_CALLBACK (update_lower_panes), self);
  update_lower_panes (self);
  restore_sizes (self);
}
