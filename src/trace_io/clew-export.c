#include "clew-export.h"

GArray *
clew_export_take_asides (const ClewTrace *plain, guint32 rank, guint32 *next)
{
  GArray *asides = g_array_new (FALSE, FALSE, sizeof (ClewAside));

  for (; *next < clew_trace_n_asides (plain); ++*next)
    {
      const ClewAside *aside = &g_array_index (plain->asides, ClewAside, *next);

      if (clew_trace_nth_shape (plain, aside->shape)->rank != rank)
        break;
      g_array_append_vals (asides, aside, 1);
    }
  return asides;
}

static gboolean
has_place (const ClewShape *shape)
{
  return shape->kind == CLEW_KIND_RECEIVE || shape->kind == CLEW_KIND_COLLECTIVE;
}

guint32
clew_export_find_channel (ClewTable *channels, const ClewShape *shape)
{
  ClewShape key = { .kind = shape->kind, .rank = shape->rank, .comm = shape->comm };

  if (shape->kind == CLEW_KIND_RECEIVE)
    {
      key.peer = shape->peer;
      key.tag = shape->tag;
      key.word = shape->word;
    }
  return clew_table_add (channels, &key, sizeof key);
}

guint8 *
clew_export_find_placed_shapes (const ClewTrace *plain)
{
  g_autoptr (ClewTable) table = clew_table_new ();
  g_autofree guint32 *channels = g_new (guint32, plain->n_shapes);
  g_autofree guint32 *n_posts = g_new0 (guint32, plain->n_shapes);
  g_autofree guint8 *is_placed = g_new0 (guint8, plain->n_shapes);
  guint8 *shapes = g_new0 (guint8, plain->n_shapes);

  if (plain->places == NULL)
    return shapes;
  for (guint32 shape = 0; shape < plain->n_shapes; shape++)
    channels[shape] = clew_export_find_channel (table, clew_trace_nth_shape (plain, shape));
  for (guint32 event = 0; event < plain->n_events; event++)
    {
      guint32 channel = channels[clew_trace_event (plain, event)->shape];

      is_placed[channel] |= plain->places[event] != n_posts[channel]++;
    }
  for (guint i = 0; i < clew_trace_n_asides (plain); i++)
    {
      const ClewAside *aside = &g_array_index (plain->asides, ClewAside, i);

      is_placed[channels[aside->shape]] |=
          aside->kind != CLEW_ASIDE_CANCELLED && aside->kind != CLEW_ASIDE_WAIT;
    }
  for (guint32 shape = 0; shape < plain->n_shapes; shape++)
    shapes[shape] = has_place (clew_trace_nth_shape (plain, shape)) && is_placed[channels[shape]];
  return shapes;
}
