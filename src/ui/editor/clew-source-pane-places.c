/* The list of the places that the source pane shows, and the file of the chosen one. */
#include "clew-places.h"
#include "clew-ranks.h"
#include "clew-source-pane-private.h"
#include "clew-wording.h"

#define MAX_PLACE_CHARACTERS 24

static const ClewSiteRanks *
place_at (ClewSourcePane *self, guint index)
{
  return &g_array_index (self->places, ClewSiteRanks, index);
}

static const ClewSite *
site_at (ClewSourcePane *self, guint index)
{
  return clew_trace_site (self->trace, place_at (self, index)->site);
}

/* The file */

static void
show_message (ClewSourcePane *self, const char *message, gboolean can_locate)
{
  g_autofree char *printable = clew_printable (message);

  gtk_label_set_text (self->message, printable);
  gtk_widget_set_visible (self->locate_button, can_locate);
  gtk_stack_set_visible_child_name (self->stack, "message");
}

static gboolean
show_file (ClewSourcePane *self, const ClewSite *site, GError **error)
{
  g_autofree char *path = clew_document_find_source (clew_pane_get_document (self), site->file);

  if (path == NULL)
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("The source file %s was not found."),
                 site->file);
  if (path == NULL || !clew_source_text_load (self->text, path, error))
    return FALSE;
  self->file = site->file;
  for (guint i = 0; i < self->places->len; i++)
    {
      const ClewSite *other = site_at (self, i);

      if (other->file == site->file && other->line > 0
          && !clew_source_text_mark (self->text, other->line, place_at (self, i)->ranks,
                                     !g_str_equal (self->mode, "selection"))
          && other == site)
        g_set_error (
            error, CLEW_ERROR, CLEW_ERROR_USAGE,
            _ ("%s has no line %u, so it is not the file that the program was built from."), path,
            site->line);
    }
  clew_source_text_reveal (self->text, site->line);
  return *error == NULL;
}

static void
show_place (ClewSourcePane *self, guint index)
{
  const ClewSite *site = site_at (self, index);
  g_autoptr (GString) title = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  if (clew_append_site (title, self->trace, place_at (self, index)->site)
      && clew_site_has_line (site) && site->function != NULL)
    g_string_append_printf (title, _ (" in %s"), site->function);
  gtk_label_set_text (self->title, title->len > 0 ? title->str : _ ("Source"));

  if (!clew_site_has_line (site))
    show_message (self,
                  _ ("The trace has no source line for this call. Recordings have them for "
                     "code that was compiled with -g."),
                  FALSE);
  else if (!show_file (self, site, &error))
    show_message (self, error->message, TRUE);
  else
    gtk_stack_set_visible_child_name (self->stack, "text");
}

void
clew_source_pane_show_chosen_place (ClewSourcePane *self)
{
  g_autoptr (GtkTreePath) path = NULL;

  gtk_tree_view_get_cursor (self->list, &path, NULL);
  if (path != NULL && self->places != NULL)
    show_place (self, gtk_tree_path_get_indices (path)[0]);
}

/* The list of places */

static void
add_row (ClewSourcePane *self, const ClewSiteRanks *place)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_autofree char *ranks = clew_ranks_to_text (place->ranks, CLEW_SOURCE_RANK_PARTS);
  g_autofree char *processes =
      g_strdup_printf (ngettext ("process %s", "processes %s", place->ranks->len), ranks);
  g_autofree char *tooltip = NULL;

  if (!clew_append_site (line, self->trace, place->site))
    g_string_append (line, _ ("unknown place"));
  tooltip = g_markup_printf_escaped ("<b>%s</b>\n%s", line->str, processes);
  if (g_utf8_strlen (line->str, -1) > MAX_PLACE_CHARACTERS)
    {
      g_string_erase (line, 0,
                      g_utf8_offset_to_pointer (line->str + line->len, -MAX_PLACE_CHARACTERS)
                          - line->str);
      g_string_prepend (line, "…");
    }
  gtk_list_store_insert_with_values (self->rows, NULL, -1, 0, line->str, 1, processes, 2, tooltip,
                                     -1);
}

static void
clear_places (ClewSourcePane *self)
{
  g_clear_pointer (&self->places, g_array_unref);
  gtk_list_store_clear (self->rows);
}

static void
show_frame_tools (ClewSourcePane *self, guint max_height)
{
  g_autofree char *frame = g_strdup_printf (_ ("Frame %u of %u"), self->height + 1, max_height + 1);

  gtk_label_set_text (self->frame, frame);
  gtk_widget_set_visible (self->frame_tools, max_height > 0);
  clew_pane_enable (self, "up", self->height < max_height);
  clew_pane_enable (self, "down", self->height > 0);
}

void
clew_source_pane_set_height (ClewSourcePane *self, guint height)
{
  g_autoptr (GtkTreePath) path = NULL;
  guint first_with_line = 0;

  clear_places (self);
  self->height = height;
  self->places = clew_places_new (self->trace, self->sites, height);
  show_frame_tools (self, clew_places_max_height (self->trace, self->sites));
  for (guint i = 0; i < self->places->len; i++)
    add_row (self, place_at (self, i));
  for (guint i = self->places->len; i-- > 0;)
    if (clew_site_has_line (site_at (self, i)))
      first_with_line = i;
  path = gtk_tree_path_new_from_indices ((int) first_with_line, -1);
  gtk_tree_view_set_cursor (self->list, path, NULL, FALSE);
}

void
clew_source_pane_forget_sites (ClewSourcePane *self)
{
  g_clear_pointer (&self->places, g_array_unref);
  g_clear_pointer (&self->sites, g_array_unref);
  g_clear_pointer (&self->trace, clew_trace_unref);
}

void
clew_source_pane_show_sites (ClewSourcePane *self, ClewTrace *trace, GArray *sites,
                             const char *otherwise)
{
  /* Whoever has stepped up to their own code wants to stay there. */
  guint height = self->height;

  clew_source_pane_forget_sites (self);
  if (sites == NULL || sites->len == 0)
    {
      clear_places (self);
      self->height = 0;
      show_frame_tools (self, 0);
      gtk_label_set_text (self->title, _ ("Source"));
      show_message (self, otherwise, FALSE);
      return;
    }
  self->trace = clew_trace_ref (trace);
  self->sites = g_array_ref (sites);
  clew_source_pane_set_height (self, CLAMP (height, clew_places_first_height (trace, sites),
                                            clew_places_max_height (trace, sites)));
}
