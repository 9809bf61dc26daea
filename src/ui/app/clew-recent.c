#include "clew-recent.h"

#include "clew-data.h"
#include "clew-widgets.h"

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

gboolean
clew_recent_list (GMenu *menu, GtkContainer *buttons)
{
  g_autoptr (GVariant) recent = g_settings_get_value (clew_settings (), "recent");

  g_menu_remove_all (menu);
  gtk_container_foreach (buttons, (GtkCallback) (GCallback) gtk_widget_destroy, NULL);
  for (gsize i = 0; i < g_variant_n_children (recent); i++)
    {
      g_autoptr (GVariant) entry = g_variant_get_child_value (recent, i);
      g_autofree const char **paths = g_variant_get_bytestring_array (entry, NULL);
      g_autofree char *name = name_entry (paths);
      g_autofree char *place = g_filename_display_name (paths[0] != NULL ? paths[0] : "");

      clew_menu_append (menu, name, "win.open-paths", entry);
      if (i < MAX_RECENT_ON_WELCOME)
        gtk_container_add (buttons,
                           g_object_new (GTK_TYPE_BUTTON, "label", name, "tooltip-text", place,
                                         "relief", GTK_RELIEF_NONE, "action-target", entry,
                                         "action-name", "win.open-paths", "visible", TRUE, NULL));
    }
  return g_variant_n_children (recent) > 0;
}

void
clew_recent_add (const char *path, const char *model_path)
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
}
