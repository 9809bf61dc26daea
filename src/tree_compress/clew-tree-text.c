#include "clew-tree-text.h"

#include "clew-label.h"

/* Lines with nothing below them. */
#define LINES 20
#define EXTRA_LINES 12

typedef struct
{
  const char *branch;
  const char *last_branch;
  const char *trunk;
  const char *ellipsis;
  const char *pointer;
} Strokes;

static const Strokes ascii_strokes = { "|- ", "`- ", "|  ", "... ", "<-" };
static const Strokes unicode_strokes = { "├─ ", "└─ ", "│  ", "… ", "←" };

static gboolean
is_last (const GArray *items, const ClewOutlineItem *item)
{
  return item->end == CLEW_OUTLINE_ITEM (items, item->parent)->end;
}

static void
append_trunks (GString *out, const GArray *items, const ClewOutlineItem *item,
               const Strokes *strokes)
{
  if (item->parent == CLEW_NONE)
    return;
  append_trunks (out, items, CLEW_OUTLINE_ITEM (items, item->parent), strokes);
  g_string_append (out, is_last (items, item) ? "   " : strokes->trunk);
}

static void
append_label (GString *out, const ClewLabel *label, const Strokes *strokes)
{
  g_string_append_printf (out, "%s%s", label->name, label->ordinal);
  if (label->caption != NULL)
    g_string_append_printf (out, " (%s)", label->caption);
  if (label->box != NULL)
    g_string_append_printf (out, "  %s", label->box);
  if (label->number != NULL)
    g_string_append_printf (out, "  = %s", label->number);
  if (label->note != NULL)
    g_string_append_printf (out, "  %s %s", strokes->pointer, label->note);
}

char *
clew_scene_to_text (ClewScene *scene, gboolean unicode)
{
  const Strokes *strokes = unicode ? &unicode_strokes : &ascii_strokes;
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);
  g_autoptr (GArray) items = clew_outline_compress_deeper (outline, LINES, EXTRA_LINES);
  GString *out = g_string_new (NULL);

  for (guint i = 0; i < items->len; i++)
    {
      const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (items, i);
      g_auto (ClewLabel) label = { 0 };

      if (item->parent != CLEW_NONE)
        {
          append_trunks (out, items, CLEW_OUTLINE_ITEM (items, item->parent), strokes);
          g_string_append (out, is_last (items, item) ? strokes->last_branch : strokes->branch);
        }
      if (item->kind == CLEW_OUTLINE_ITEM_HIDDEN)
        g_string_append (out, strokes->ellipsis);
      clew_label_init (&label, scene, item, unicode);
      append_label (out, &label, strokes);
      g_string_append_c (out, '\n');
    }
  return g_string_free (out, FALSE);
}
