/* MPI keeps order within a channel, so the k-th send meets the k-th receive that was posted. */

#include "clew-bits.h"
#include "clew-measurement-gaps.h"
#include "clew-trace-private.h"
#include "clew-wildcards.h"

/* The collectives of one rank on one communicator count as a channel too, with no sender. */
typedef struct
{
  gint32 sender;
  guint32 receiver;
  guint32 comm;
  gint32 tag;
  const char *word;
} ChannelKey;

typedef struct
{
  guint32 n_sends;
  guint32 first_send; /* in Pairing.sends */
  guint32 n_completed;
  guint32 n_posts;
  guint32 last_order;
  gboolean needs_sorting;
  gboolean has_spares; /* messages that a wildcard which never completed may have taken */
} Channel;

/* A receive, collective or aside on a channel whose events are not in posting order. */
typedef struct
{
  guint32 channel;
  guint32 order;
  guint32 event; /* or CLEW_NONE */
  guint32 aside;
  gboolean takes_place; /* a probe or a start only looks at the next one */
  gboolean placed;
} Post;

typedef struct
{
  ClewTrace *trace;
  guint32 *shape_channels; /* a channel; for an M, where its channels start in .fan_channels */
  GArray *fan_channels;
  Channel *channels;
  guint32 n_channels;
  guint32 *sends; /* channel after channel */
} Pairing;

static void
clear_pairing (Pairing *pairing)
{
  g_free (pairing->shape_channels);
  g_array_unref (pairing->fan_channels);
  g_free (pairing->channels);
  g_free (pairing->sends);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pairing, clear_pairing)

static guint32
find_channel (ClewTable *table, const ClewShape *shape, gint32 sender, guint32 receiver)
{
  ChannelKey key = { sender, receiver, shape->comm, shape->tag, NULL };

  if (sender == CLEW_NO_PEER)
    key.tag = CLEW_NO_TAG;
  else if (shape->tag == CLEW_NO_TAG)
    key.word = shape->word;
  return clew_table_add (table, &key, sizeof key);
}

static guint32
channel_of_shape (Pairing *pairing, ClewTable *table, const ClewShape *shape)
{
  const GArray *destinations;

  switch (shape->kind)
    {
    case CLEW_KIND_SEND:
      return find_channel (table, shape, shape->rank, shape->peer);
    case CLEW_KIND_RECEIVE:
      if (shape->peer == CLEW_NO_PEER)
        return CLEW_NONE;
      return find_channel (table, shape, shape->peer, shape->rank);
    case CLEW_KIND_COLLECTIVE:
      return find_channel (table, shape, CLEW_NO_PEER, shape->rank);
    case CLEW_KIND_MULTICAST:
      destinations = clew_trace_list (pairing->trace, shape->list);
      for (guint i = 0; i < destinations->len; i++)
        clew_indices_add (pairing->fan_channels,
                          find_channel (table, shape, shape->rank, CLEW_INDEX (destinations, i)));
      return pairing->fan_channels->len - destinations->len;
    default:
      return CLEW_NONE;
    }
}

static void
find_channels (Pairing *pairing)
{
  const ClewTrace *trace = pairing->trace;
  g_autoptr (ClewTable) table = clew_table_new ();

  pairing->shape_channels = g_new (guint32, trace->n_shapes);
  for (guint32 shape = 0; shape < trace->n_shapes; shape++)
    pairing->shape_channels[shape] = channel_of_shape (pairing, table, &trace->shapes[shape]);
  pairing->n_channels = clew_table_size (table);
  pairing->channels = g_new0 (Channel, pairing->n_channels + 1);
}

/* Returns: the channels on which an event of this shape sends. */
static inline const guint32 *
sending_channels (const Pairing *pairing, guint32 shape, guint32 *n_channels)
{
  const ClewShape *own = &pairing->trace->shapes[shape];

  *n_channels = own->kind == CLEW_KIND_SEND;
  if (own->kind == CLEW_KIND_MULTICAST)
    *n_channels = clew_trace_list (pairing->trace, own->list)->len;
  if (own->kind == CLEW_KIND_MULTICAST && *n_channels > 0)
    return &CLEW_INDEX (pairing->fan_channels, pairing->shape_channels[shape]);
  return &pairing->shape_channels[shape];
}

/* Returns: the channel on which an event or aside of this shape is posted, or CLEW_NONE. */
static guint32
posting_channel (const Pairing *pairing, guint32 shape)
{
  ClewKind kind = pairing->trace->shapes[shape].kind;

  if (kind != CLEW_KIND_RECEIVE && kind != CLEW_KIND_COLLECTIVE)
    return CLEW_NONE;
  return pairing->shape_channels[shape];
}

static void
count_events (Pairing *pairing)
{
  const ClewTrace *trace = pairing->trace;

  for (const ClewEvent *event = trace->events; event < trace->events + trace->n_events; event++)
    {
      guint32 posted = posting_channel (pairing, event->shape);
      guint32 n_sent;
      const guint32 *sent = sending_channels (pairing, event->shape, &n_sent);

      for (guint32 i = 0; i < n_sent; i++)
        pairing->channels[sent[i]].n_sends++;
      if (posted != CLEW_NONE)
        {
          Channel *channel = &pairing->channels[posted];

          channel->needs_sorting |= event->partner < channel->last_order
                                    || (trace->shapes[event->shape].flags & CLEW_SHAPE_PLACED);
          channel->last_order = event->partner;
          channel->n_completed++;
        }
    }
}

/* Returns: whether any wildcard receive was never seen to complete. */
static gboolean
find_spares (Pairing *pairing)
{
  const ClewTrace *trace = pairing->trace;
  g_autofree guint64 *has_wildcard = clew_bits_new (trace->n_ranks);
  gboolean has_any = FALSE;

  for (guint32 i = 0; i < trace->asides->len; i++)
    if (clew_aside_is_unseen_wildcard (trace, clew_trace_aside (trace, i)))
      {
        clew_bits_set (has_wildcard, trace->shapes[clew_trace_aside (trace, i)->shape].rank);
        has_any = TRUE;
      }
  for (guint32 i = 0; has_any && i < trace->n_shapes; i++)
    if (trace->shapes[i].kind == CLEW_KIND_SEND && trace->shapes[i].peer != CLEW_NO_PEER
        && clew_bits_get (has_wildcard, trace->shapes[i].peer))
      {
        Channel *channel = &pairing->channels[pairing->shape_channels[i]];

        channel->has_spares = channel->n_sends > channel->n_completed;
        channel->needs_sorting |= channel->has_spares;
      }
  return has_any;
}

static void
add_post (const Pairing *pairing, GArray *posts, guint32 shape, Post post)
{
  post.channel = posting_channel (pairing, shape);
  post.placed = (pairing->trace->shapes[shape].flags & CLEW_SHAPE_PLACED) != 0;
  pairing->channels[post.channel].needs_sorting = TRUE;
  g_array_append_val (posts, post);
}

static void
collect_asides (const Pairing *pairing, GArray *posts)
{
  for (guint32 i = 0; i < pairing->trace->asides->len; i++)
    {
      ClewAside *aside = clew_trace_aside (pairing->trace, i);
      gboolean unfinished = aside->kind == CLEW_ASIDE_UNFINISHED;
      gboolean in_line =
          unfinished || aside->kind == CLEW_ASIDE_PROBE || aside->kind == CLEW_ASIDE_STARTED;

      if (in_line && !clew_aside_is_unseen_wildcard (pairing->trace, aside)
          && posting_channel (pairing, aside->shape) != CLEW_NONE)
        add_post (pairing, posts, aside->shape,
                  (Post){ 0, aside->order, CLEW_NONE, i, unfinished });
    }
}

/* Lists the sends by channel, and gives each R and C its place, unless it must be sorted. */
static void
line_up_events (Pairing *pairing, GArray *posts)
{
  ClewTrace *trace = pairing->trace;
  guint32 n_sends = 0;

  for (Channel *each = pairing->channels; each < pairing->channels + pairing->n_channels; each++)
    {
      each->first_send = n_sends;
      n_sends += each->n_sends;
      each->n_sends = 0;
    }
  pairing->sends = g_new (guint32, n_sends + 1);

  for (guint32 id = 0; id < trace->n_events; id++)
    {
      ClewEvent *event = &trace->events[id];
      guint32 posted = posting_channel (pairing, event->shape);
      guint32 n_sent;
      const guint32 *sent = sending_channels (pairing, event->shape, &n_sent);

      if (posted != CLEW_NONE && pairing->channels[posted].needs_sorting)
        add_post (pairing, posts, event->shape, (Post){ 0, event->partner, id, CLEW_NONE, TRUE });
      else
        event->partner = posted != CLEW_NONE ? pairing->channels[posted].n_posts++ : CLEW_NONE;

      for (guint32 i = 0; i < n_sent; i++)
        {
          Channel *channel = &pairing->channels[sent[i]];

          pairing->sends[channel->first_send + channel->n_sends++] = id;
        }
      if (trace->shapes[event->shape].kind == CLEW_KIND_MULTICAST)
        {
          event->partner = trace->fan_out->len;
          for (guint32 i = 0; i < n_sent; i++)
            clew_indices_add (trace->fan_out, CLEW_NONE);
        }
    }
}

static int
compare_posts (gconstpointer a, gconstpointer b)
{
  const Post *left = a;
  const Post *right = b;

  if (left->channel != right->channel)
    return clew_compare_indices (&left->channel, &right->channel);
  if (left->order != right->order)
    return clew_compare_indices (&left->order, &right->order);
  return left->takes_place - right->takes_place;
}

/* Returns: why two events that are next to each other once sorted cannot both stand, or NULL. */
static const char *
find_clash (const Post *before, const Post *post)
{
  if (before == NULL || before->channel != post->channel)
    return NULL;
  if (before->placed != post->placed)
    return _ ("\"seq\" must be on all or none of a channel's receives");
  if (post->placed && before->order == post->order)
    return _ ("two receives of one channel have the same \"seq\"");
  return NULL;
}

static gboolean
place_posts (Pairing *pairing, GArray *posts, guint32 *culprit, GError **error)
{
  ClewTrace *trace = pairing->trace;
  const Post *before = NULL;

  g_array_sort (posts, compare_posts);
  CLEW_FOREACH (const Post, post, posts)
    {
      Channel *channel = &pairing->channels[post->channel];
      guint32 place = post->placed ? post->order : channel->n_posts;
      const char *clash;

      channel->n_posts += post->takes_place;
      if (post->event == CLEW_NONE)
        {
          clew_trace_aside (trace, post->aside)->order = place;
          continue;
        }
      if ((clash = find_clash (before, post)) != NULL)
        {
          *culprit = MAX (before->event, post->event);
          return clew_fail_with (error, CLEW_ERROR_TRACE, "%s", clash);
        }
      trace->events[post->event].partner = place;
      before = post;
    }
  return TRUE;
}

/* Returns: (transfer full): the posts from @first to before @end, for clew_pair_unseen_wildcards.
 */
static GArray *
list_channel_posts (ClewTrace *trace, const GArray *posts, guint first, guint end)
{
  GArray *list = g_array_sized_new (FALSE, FALSE, sizeof (ClewChannelPost), end - first);
  ClewChannelPost *all = (void *) g_array_set_size (list, end - first)->data;

  for (guint i = first; i < end; i++)
    {
      const Post *post = &g_array_index (posts, Post, i);
      ClewAside *aside = post->event == CLEW_NONE ? clew_trace_aside (trace, post->aside) : NULL;

      all[i - first] = (ClewChannelPost){
        aside != NULL ? aside->call : clew_trace_posting_call (trace, post->event),
        aside != NULL ? &aside->order : &trace->events[post->event].partner,
        post->takes_place,
        post->placed,
      };
      /* A matched probe has taken the message for its receive. */
      if (i > first && !post[-1].takes_place && post[-1].order == post->order && !post->placed)
        all[i - first].call = all[i - first - 1].call;
    }
  /* Among threads, the places need not follow the calls. */
  for (guint i = list->len; i-- > 1;)
    all[i - 1].call = MIN (all[i - 1].call, all[i].call);
  return list;
}

static void
clear_spare_channel (gpointer channel)
{
  g_array_unref (((ClewSpareChannel *) channel)->posts);
}

/* @posts are sorted, and have their places. */
static void
place_unseen_wildcards (const Pairing *pairing, const GArray *posts)
{
  g_autoptr (GArray) spares = g_array_new (FALSE, FALSE, sizeof (ClewSpareChannel));

  g_array_set_clear_func (spares, clear_spare_channel);
  for (guint32 index = 0, first = 0, end = 0; index < pairing->n_channels; index++, first = end)
    {
      const Channel *channel = &pairing->channels[index];
      ClewSpareChannel spare = { &pairing->sends[channel->first_send], channel->n_sends,
                                 channel->n_sends - channel->n_completed };

      while (end < posts->len && g_array_index (posts, Post, end).channel == index)
        end++;
      if (!channel->has_spares)
        continue;
      spare.shape = clew_trace_shape (pairing->trace, spare.sends[0]);
      if (spare.shape->kind != CLEW_KIND_SEND)
        continue;
      spare.posts = list_channel_posts (pairing->trace, posts, first, end);
      g_array_append_val (spares, spare);
    }
  clew_pair_unseen_wildcards (pairing->trace, spares);
}

static void
keep_places (const Pairing *pairing)
{
  ClewTrace *trace = pairing->trace;

  trace->places = g_new0 (guint32, trace->n_events);
  for (guint32 id = 0; id < trace->n_events; id++)
    if (posting_channel (pairing, trace->events[id].shape) != CLEW_NONE)
      trace->places[id] = trace->events[id].partner;
}

static int
compare_places (gconstpointer a, gconstpointer b, gpointer data)
{
  const Pairing *pairing = data;
  const ClewEvent *left = &pairing->trace->events[*(const guint32 *) a];
  const ClewEvent *right = &pairing->trace->events[*(const guint32 *) b];
  int by_channel = clew_compare_indices (&pairing->shape_channels[left->shape],
                                         &pairing->shape_channels[right->shape]);

  return by_channel != 0 ? by_channel : clew_compare_indices (&left->partner, &right->partner);
}

/* Gives new places to the receives of the channels whose sender or receiver has gaps. */
static void
allow_for_gaps (Pairing *pairing)
{
  ClewTrace *trace = pairing->trace;
  g_autoptr (GArray) receives = clew_indices_new ();

  for (guint32 id = 0; id < trace->n_events; id++)
    {
      const ClewShape *shape = clew_trace_shape (trace, id);

      if (shape->kind == CLEW_KIND_RECEIVE && shape->peer != CLEW_NO_PEER
          && (clew_rank_has_gaps (trace, shape->rank) || clew_rank_has_gaps (trace, shape->peer)))
        clew_indices_add (receives, id);
    }
  g_array_sort_with_data (receives, compare_places, pairing);
  for (guint32 first = 0; first < receives->len;)
    {
      const ClewEvent *event = &trace->events[CLEW_INDEX (receives, first)];
      const Channel *channel = &pairing->channels[pairing->shape_channels[event->shape]];

      clew_align_channel_at_gaps (trace, &pairing->sends[channel->first_send], channel->n_sends,
                                  &CLEW_INDEX (receives, first), channel->n_completed);
      first += channel->n_completed;
    }
}

static guint32
send_at (const Pairing *pairing, guint32 shape, guint32 place)
{
  guint32 channel = posting_channel (pairing, shape);

  if (channel == CLEW_NONE || place >= pairing->channels[channel].n_sends)
    return CLEW_NONE;
  return pairing->sends[pairing->channels[channel].first_send + place];
}

/* Returns: where @send keeps its receive on @rank. */
static guint32 *
receive_of (ClewTrace *trace, guint32 send, guint32 rank)
{
  const ClewShape *shape = clew_trace_shape (trace, send);
  const GArray *destinations;

  if (shape->kind == CLEW_KIND_SEND)
    return &trace->events[send].partner;
  destinations = clew_trace_list (trace, shape->list);
  return &CLEW_INDEX (trace->fan_out, trace->events[send].partner
                                          + clew_count_below (CLEW_INDICES (destinations),
                                                              destinations->len, rank));
}

static void
join_messages (const Pairing *pairing)
{
  ClewTrace *trace = pairing->trace;

  for (guint32 id = 0; id < trace->n_events; id++)
    {
      ClewEvent *event = &trace->events[id];
      const ClewShape *shape = &trace->shapes[event->shape];

      if (shape->kind != CLEW_KIND_RECEIVE)
        continue;
      event->partner = send_at (pairing, event->shape, event->partner);
      if (event->partner != CLEW_NONE)
        *receive_of (trace, event->partner, shape->rank) = id;
    }
  for (guint32 i = 0; i < trace->asides->len; i++)
    {
      ClewAside *aside = clew_trace_aside (trace, i);

      if (aside->kind == CLEW_ASIDE_PROBE
          || (aside->kind == CLEW_ASIDE_UNFINISHED
              && !clew_aside_is_unseen_wildcard (trace, aside)))
        aside->send = send_at (pairing, aside->shape, aside->order);
    }
}

/* Returns: the shape that is @shape with CLEW_SHAPE_PROBED_WILDCARD, remembered in @variants. */
static guint32
probed_variant (GArray *shapes, guint32 *variants, guint32 shape)
{
  if (variants[shape] == 0)
    {
      ClewShape variant = g_array_index (shapes, ClewShape, shape);

      variant.flags |= CLEW_SHAPE_PROBED_WILDCARD;
      variants[shape] = g_array_append_val (shapes, variant)->len - 1;
    }
  return variants[shape];
}

/* The sorted @posts have a receive just after the probes that found its message. */
static void
mark_probed_receives (ClewTrace *trace, const GArray *posts)
{
  g_autofree guint32 *variants = g_new0 (guint32, trace->n_shapes);
  GArray *shapes = g_array_new (FALSE, FALSE, sizeof (ClewShape));
  const Post *first_probe = NULL;

  g_array_append_vals (shapes, trace->shapes, trace->n_shapes);
  CLEW_FOREACH (const Post, post, posts)
    {
      if (first_probe != NULL && first_probe->channel != post->channel)
        first_probe = NULL;
      if (!post->takes_place)
        {
          first_probe = first_probe != NULL ? first_probe : post;
          continue;
        }
      if (first_probe != NULL && post->event != CLEW_NONE
          && trace->shapes[clew_trace_aside (trace, first_probe->aside)->shape].flags
                 & CLEW_SHAPE_WILDCARD)
        trace->events[post->event].shape =
            probed_variant (shapes, variants, trace->events[post->event].shape);
      first_probe = NULL;
    }
  g_free (trace->shapes);
  trace->n_shapes = shapes->len;
  trace->shapes = (void *) g_array_free (shapes, FALSE);
}

gboolean
clew_trace_pair (ClewTrace *trace, guint32 *culprit, GError **error)
{
  g_auto (Pairing) pairing = { .trace = trace, .fan_channels = clew_indices_new () };
  g_autoptr (GArray) posts = g_array_new (FALSE, FALSE, sizeof (Post));
  gboolean has_unseen_wildcards;

  trace->fan_out = clew_indices_new ();
  find_channels (&pairing);
  count_events (&pairing);
  has_unseen_wildcards = find_spares (&pairing);
  collect_asides (&pairing, posts);
  line_up_events (&pairing, posts);
  if (!place_posts (&pairing, posts, culprit, error))
    return FALSE;
  if (has_unseen_wildcards)
    place_unseen_wildcards (&pairing, posts);
  if (posts->len > 0)
    keep_places (&pairing);
  if (clew_trace_has_gaps (trace))
    allow_for_gaps (&pairing);
  join_messages (&pairing);
  if (posts->len > 0)
    mark_probed_receives (trace, posts);
  return TRUE;
}
