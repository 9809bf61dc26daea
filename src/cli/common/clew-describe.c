#include "clew-describe.h"

#include "clew-ranks.h"
#include "clew-user-site.h"
#include "clew-wording.h"

void
clew_grid_site (ClewGrid *grid, const ClewSite *site)
{
  const char *path = site->file != NULL ? site->file : site->module;
  GString *cell = clew_grid_cell (grid);

  if (path != NULL)
    g_string_append (cell, strrchr (path, '/') != NULL ? strrchr (path, '/') + 1 : path);
  if (site->line != 0)
    g_string_append_printf (cell, ":%u", site->line);
  clew_site_append_entry (cell, site);
  clew_grid_text (grid, site->function);
}

static void
append_fields (GString *out, const GArray *fields)
{
  for (guint i = 0; i < fields->len; i++)
    {
      const ClewField *field = &g_array_index (fields, ClewField, i);
      const char *quote = field->value.type == CLEW_SCALAR_STRING ? "\"" : "";

      g_string_append_printf (out, "%s%s=%s", i > 0 ? " " : "", field->name, quote);
      clew_scalar_append (out, field->value);
      g_string_append (out, quote);
    }
}

void
clew_append_peers (GString *out, const ClewTrace *trace, const ClewShape *shape)
{
  if (shape->kind == CLEW_KIND_USER)
    append_fields (out, clew_trace_fields (trace, shape));
  else if (shape->kind == CLEW_KIND_MULTICAST)
    {
      const GArray *list = clew_trace_list (trace, shape->list);
      g_autofree char *ranks = clew_ranks_to_text (list, CLEW_GRID_RANK_PARTS);

      g_string_append_printf (out, _ ("to %s"), list->len > 0 ? ranks : _ ("no one"));
    }
  else if (shape->peer == CLEW_NO_PEER)
    g_string_append (out, shape->flags & CLEW_SHAPE_ANY_SOURCE ? _ ("from any rank") : "");
  else if (shape->kind == CLEW_KIND_SEND)
    g_string_append_printf (out, _ ("to %d"), shape->peer);
  else if (shape->kind == CLEW_KIND_COLLECTIVE)
    g_string_append_printf (out, _ ("root %d"), shape->peer);
  else
    g_string_append_printf (
        out, shape->flags & CLEW_SHAPE_WILDCARD ? _ ("from %d (wildcard)") : _ ("from %d"),
        shape->peer);
}

void
clew_json_line (ClewJson *json, const ClewSite *site)
{
  if (site->file != NULL)
    clew_json_string (json, "file", site->file);
  if (site->line != 0)
    clew_json_unsigned (json, "line", site->line);
  if (site->function != NULL)
    clew_json_string (json, "function", site->function);
  if (site->module != NULL)
    clew_json_string (json, "module", site->module);
  if (site->entry != NULL)
    clew_json_string (json, "entry", site->entry);
}

void
clew_json_frames (ClewJson *json, const char *key, const ClewTrace *trace, guint32 site)
{
  clew_json_begin_array (json, key);
  for (; site != 0; site = clew_trace_site (trace, site)->caller)
    {
      clew_json_begin_object (json, NULL);
      clew_json_line (json, clew_trace_site (trace, site));
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
}

void
clew_json_site (ClewJson *json, const ClewTrace *trace, guint32 site)
{
  const ClewSite *frame = clew_trace_site (trace, site);

  clew_json_line (json, frame);
  if (frame->caller != 0)
    clew_json_frames (json, "callers", trace, frame->caller);
  if (frame->caller != 0 || frame->innermost != 0)
    clew_json_frames (json, "stack", trace, clew_trace_whole_stack (trace, site));
}

void
clew_json_tag (ClewJson *json, const ClewShape *shape)
{
  if (shape->tag != CLEW_NO_TAG)
    clew_json_integer (json, "tag", shape->tag);
  else
    clew_json_string (json, "tag", shape->word);
}

static void
json_fields (ClewJson *json, const GArray *fields)
{
  clew_json_begin_object (json, "fields");
  for (guint i = 0; i < fields->len; i++)
    clew_json_scalar (json, g_array_index (fields, ClewField, i).name,
                      g_array_index (fields, ClewField, i).value);
  clew_json_end_object (json);
}

void
clew_json_shape (ClewJson *json, const ClewTrace *trace, const ClewShape *shape)
{
  clew_json_string (json, "kind", (char[]){ CLEW_KIND_LETTERS[shape->kind], '\0' });
  clew_json_tag (json, shape);
  clew_json_unsigned (json, "comm", clew_trace_comm (trace, shape->comm)->id);
  if (shape->kind == CLEW_KIND_USER)
    json_fields (json, clew_trace_fields (trace, shape));
  else
    clew_json_unsigned (json, "size", shape->size);

  if (shape->kind == CLEW_KIND_MULTICAST)
    {
      const GArray *list = clew_trace_list (trace, shape->list);

      clew_json_indices (json, "dest", CLEW_INDICES (list), list->len);
    }
  else if (shape->peer != CLEW_NO_PEER && shape->kind == CLEW_KIND_SEND)
    clew_json_indices (json, "dest", &(guint32){ shape->peer }, 1);
  else if (shape->peer != CLEW_NO_PEER)
    clew_json_integer (json, shape->kind == CLEW_KIND_RECEIVE ? "source" : "root", shape->peer);
  if (shape->kind == CLEW_KIND_RECEIVE)
    clew_json_boolean (json, "wildcard", (shape->flags & CLEW_SHAPE_WILDCARD) != 0);
}
