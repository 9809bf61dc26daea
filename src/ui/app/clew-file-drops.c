#include "clew-file-drops.h"

typedef struct
{
  GtkApplicationWindow *window;
  GStrv paths;
} Drop;

static void
open_drop (gpointer data)
{
  g_autofree Drop *drop = data;

  /* A window that has been destroyed meanwhile has no application. */
  if (gtk_window_get_application (GTK_WINDOW (drop->window)) != NULL)
    g_action_group_activate_action (
        G_ACTION_GROUP (drop->window), "open-paths",
        g_variant_new_bytestring_array ((const char *const *) drop->paths, -1));
  g_object_unref (drop->window);
  g_strfreev (drop->paths);
}

static void
on_data_received (GtkApplicationWindow *window, GdkDragContext *context, int x, int y,
                  GtkSelectionData *data)
{
  g_auto (GStrv) uris = gtk_selection_data_get_uris (data);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  Drop *drop = g_new (Drop, 1);

  for (char **uri = uris; uri != NULL && *uri != NULL; uri++)
    {
      g_autoptr (GFile) file = g_file_new_for_uri (*uri);
      const char *path = g_file_peek_path (file);

      g_strv_builder_add (paths, path != NULL ? path : *uri);
    }
  /* Opening may ask a question, which has to wait until the drag has ended. */
  *drop = (Drop){ g_object_ref (window), g_strv_builder_end (paths) };
  g_idle_add_once (open_drop, drop);
}

/* Text widgets would take a file's name as text. A drag that they refuse goes on to the window. */
static gboolean
refuse_files (GtkWidget *widget, GdkDragContext *context)
{
  GdkAtom files = gdk_atom_intern_static_string ("text/uri-list");

  if (g_list_find (gdk_drag_context_list_targets (context), files) != NULL)
    g_signal_stop_emission (widget, g_signal_get_invocation_hint (widget)->signal_id, 0);
  return FALSE;
}

static void
guard_text_widgets (GtkWidget *widget, gpointer unused)
{
  if (GTK_IS_TEXT_VIEW (widget) || GTK_IS_ENTRY (widget))
    {
      g_signal_connect (widget, "drag-motion", G_CALLBACK (refuse_files), NULL);
      g_signal_connect (widget, "drag-drop", G_CALLBACK (refuse_files), NULL);
    }
  else if (GTK_IS_CONTAINER (widget))
    gtk_container_foreach (GTK_CONTAINER (widget), guard_text_widgets, NULL);
}

void
clew_accept_file_drops (GtkApplicationWindow *window)
{
  gtk_drag_dest_set (GTK_WIDGET (window), GTK_DEST_DEFAULT_ALL, NULL, 0, GDK_ACTION_COPY);
  gtk_drag_dest_add_uri_targets (GTK_WIDGET (window));
  g_signal_connect (window, "drag-data-received", G_CALLBACK (on_data_received), NULL);
  guard_text_widgets (GTK_WIDGET (window), NULL);
}
