/* An entry of the recent files is a trace with its model, if any, or a saved window. */
#include "clew-data.h"
#include "clew-window-private.h"

#define MAX_RECENT 10
#define MAX_RECENT_ON_WELCOME 5

static char *
name_entry (const char *const *paths)
{
  GString *name = g_string_new (NULL);

  for (const char *const *path = paths; *path != NULL; path++)
    {
      g_autofree char *base = g_filename_display_basename (*path);

      g_string_append_printf (name, path == paths ? "%s" : _ (" with %s"), base);
    }
  return g_string_free (name, FALSE);
}

static void
list_recent (ClewWindow *self)
{
  g_autoptr (GVariant) recent = g_settings_get_value (clew_settings (), "recent");

  g_menu_remove_all (self->recent_menu);
  gtk_container_foreach (self->recent_list, (GtkCallback) (GCallback) gtk_widget_destroy, NULL);
  for (gsize i = 0; i < g_variant_n_children (recent); i++)
    {
      g_autoptr (GVariant) entry = g_variant_get_child_value (recent, i);
      g_autofree const char **paths = g_variant_get_bytestring_array (entry, NULL);
      g_autofree char *name = name_entry (paths);
      g_autofree char *place = g_filename_display_name (paths[0] != NULL ? paths[0] : "");

      clew_menu_append (self->recent_menu, name, "win.open-paths", entry);
      if (i < MAX_RECENT_ON_WELCOME)
        gtk_container_add (self->recent_list,
                           g_object_new (GTK_TYPE_BUTTON, "label", name, "tooltip-text", place,
                                         "relief", GTK_RELIEF_NONE, "action-target", entry,
                                         "action-name", "win.open-paths", "visible", TRUE, NULL));
    }
  gtk_widget_set_visible (self->recent_box, g_variant_n_children (recent) > 0);
}

void
clew_window_add_recent (ClewWindow *self, const char *path, const char *model_path)
{
  g_autoptr (GVariant) old = g_settings_get_value (clew_settings (), "recent");
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  GVariantBuilder recent = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aaay"));
  guint length = 1;

  g_variant_builder_add (&recent, "^aay", (const char *[]){ absolute, model_path, NULL });
  for (gsize i = 0; i < g_variant_n_children (old); i++)
    {
      g_autofree const char **paths = NULL;

      g_variant_get_child (old, i, "^a&ay", &paths);
      if (g_strcmp0 (paths[0], absolute) != 0 && length++ < MAX_RECENT)
        g_variant_builder_add (&recent, "^aay", paths);
    }
  g_settings_set_value (clew_settings (), "recent", g_variant_builder_end (&recent));
  list_recent (self);
}

static void
remember_trace (ClewWindow *self)
{
  clew_window_add_recent (self, clew_document_get_trace_path (self->document),
                          clew_editor_get_path (self->editor));
}

static void
on_ran (ClewWindow *self, const ClewRun *run)
{
  if (run->is_model)
    remember_trace (self);
}

void
clew_window_init_recent (ClewWindow *self)
{
  g_signal_connect_swapped (self->document, "trace-changed", G_CALLBACK (remember_trace), self);
  g_signal_connect_swapped (self->document, "ran", G_CALLBACK (on_ran), self);
  list_recent (self);
}
