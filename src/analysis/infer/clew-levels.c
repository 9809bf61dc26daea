/* An event needs the one before it and its partners. The strongly connected components of that
 * graph are the blocks that no level may part, and Tarjan's search yields each after all that it
 * needs. A block joins the latest level of its ranks if it belongs with what is there, and else
 * starts the next. */
#include "clew-levels.h"

#include "clew-stack.h"

#define UNSEEN 0
#define DONE CLEW_NONE

enum
{
  TIE_NEXT = 1 << 0,      /* it needs the next event too */
  TIE_BROADCAST = 1 << 1, /* it is one of a fan of sends to most of the ranks */
};

typedef struct
{
  guint32 event;
  guint32 next_need;
  guint32 lowest; /* the least mark that it reaches */
} Visit;

typedef struct
{
  guint32 level;
  guint32 event; /* its latest in that level */
  guint32 fan;   /* the last fan that it was a peer of */
} Rank;

struct _ClewLeveller
{
  const ClewEncoding *encoding;
  guint32 *marks; /* for each event: UNSEEN, DONE, or one more than its place in .open */
  guint32 *levels;
  guint8 *ties;           /* for each event */
  guint32 *origin_levels; /* the latest level of each origin */
  Rank *ranks;
  guint32 n_fans;
  guint32 first_level;
  guint32 last_level;
  ClewIndexStack open;
  CLEW_STACK (Visit) visits;
  GArray *parts;
};

ClewLeveller *
clew_leveller_new (const ClewEncoding *encoding)
{
  const ClewTrace *trace = encoding->trace;
  ClewLeveller *leveller = g_new (ClewLeveller, 1);

  *leveller = (ClewLeveller){
    .encoding = encoding,
    .marks = g_new (guint32, trace->n_events),
    .levels = g_new (guint32, trace->n_events),
    .ties = g_new0 (guint8, trace->n_events),
    .origin_levels = g_new0 (guint32, encoding->origins->len),
    .ranks = g_new0 (Rank, trace->n_ranks),
    .parts = g_array_new (FALSE, FALSE, sizeof (ClewLevelSlice)),
  };
  for (guint32 event = 0; event < trace->n_events; event++)
    leveller->marks[event] = DONE;
  return leveller;
}

void
clew_leveller_free (ClewLeveller *leveller)
{
  g_free (leveller->marks);
  g_free (leveller->levels);
  g_free (leveller->ties);
  g_free (leveller->origin_levels);
  g_free (leveller->ranks);
  g_free (leveller->open.items);
  g_free (leveller->visits.items);
  g_array_unref (leveller->parts);
  g_free (leveller);
}

/* Returns: the end of the fan that starts at @first: one call's messages with different ranks. */
static guint32
measure_fan (ClewLeveller *leveller, guint32 first, guint32 limit)
{
  const ClewEncoding *encoding = leveller->encoding;
  guint32 end = first;

  leveller->n_fans++;
  for (; end < limit && encoding->origin_of[end] == encoding->origin_of[first]; end++)
    {
      gint32 peer = clew_trace_shape (encoding->trace, end)->peer;
      guint32 partner = clew_trace_event (encoding->trace, end)->partner;

      if (peer == CLEW_NO_PEER || leveller->ranks[peer].fan == leveller->n_fans
          || (partner != CLEW_NONE && leveller->ties[partner] & TIE_BROADCAST))
        break;
      leveller->ranks[peer].fan = leveller->n_fans;
    }
  return MAX (end, first + 1);
}

/* Keeps together each fan of that @kind, or each run of user events. Receives from one
 * hand-written broadcast after another make no fan, so sends must be tied first. */
static void
tie_slice (ClewLeveller *leveller, ClewSlice slice, ClewKind kind)
{
  const ClewTrace *trace = leveller->encoding->trace;

  for (guint32 first = slice.first, end; first < slice.end; first = end)
    {
      end = first + 1;
      if (clew_trace_shape (trace, first)->kind != kind)
        continue;
      if (kind != CLEW_KIND_USER)
        end = measure_fan (leveller, first, slice.end);
      while (kind == CLEW_KIND_USER && end < slice.end
             && clew_trace_shape (trace, end)->kind == kind)
        end++;
      for (guint32 event = first; event < end; event++)
        leveller->ties[event] =
            (event + 1 < end ? TIE_NEXT : 0)
            | (kind == CLEW_KIND_SEND && end - first > trace->n_ranks / 2 ? TIE_BROADCAST : 0);
    }
}

/* The members of a collective need one another in a ring. */
static guint32
next_member (const ClewTrace *trace, guint32 event)
{
  const ClewPart *own =
      &g_array_index (trace->parts, ClewPart, clew_trace_event (trace, event)->partner);
  const ClewPart *first =
      &g_array_index (trace->parts, ClewPart, CLEW_INDEX (trace->collectives, own->collective));
  gsize n_parts = CLEW_INDEX (trace->collectives, own->collective + 1)
                  - CLEW_INDEX (trace->collectives, own->collective);

  do
    own = first + (own + 1 - first) % n_parts;
  while (own->event == CLEW_NONE);
  return own->event;
}

/* Returns: whether @event has a need of that @number. *@need may still be CLEW_NONE. */
static gboolean
find_need (const ClewLeveller *leveller, guint32 event, guint32 number, guint32 *need)
{
  const ClewTrace *trace = leveller->encoding->trace;
  const ClewShape *shape = clew_trace_shape (trace, event);
  guint32 n_partners = shape->kind != CLEW_KIND_USER;
  const guint32 *partners = &clew_trace_event (trace, event)->partner;

  if (shape->kind == CLEW_KIND_MULTICAST)
    partners = clew_trace_receives (trace, event, &n_partners);
  if (number == 0)
    *need = event > clew_trace_first_event (trace, shape->rank) ? event - 1 : CLEW_NONE;
  else if (number == 1)
    *need = leveller->ties[event] & TIE_NEXT ? event + 1 : CLEW_NONE;
  else if (number - 2 < n_partners)
    *need = shape->kind == CLEW_KIND_COLLECTIVE ? next_member (trace, event) : partners[number - 2];
  return number < n_partners + 2;
}

static Rank *
rank_of (const ClewLeveller *leveller, guint32 event)
{
  return &leveller->ranks[clew_trace_rank_of (leveller->encoding->trace, event)];
}

/* A block stays out of a level where it repeats something, is much rarer or commoner than what is
 * there, or is of another function, unless it carries the level on to further ranks. */
static gboolean
belongs (const ClewLeveller *leveller, const guint32 *block, guint n_events, guint32 level)
{
  const ClewEncoding *encoding = leveller->encoding;
  gboolean spreads = FALSE;
  gboolean changes_function = FALSE;

  for (guint i = 0; i < n_events; i++)
    {
      const Rank *rank = rank_of (leveller, block[i]);
      const ClewOrigin *own = clew_encoding_origin (encoding, block[i]);
      const ClewOrigin *before;

      spreads |= rank->level < level;
      if (rank->level < level)
        continue;
      before = clew_encoding_origin (encoding, rank->event);
      if (leveller->origin_levels[encoding->origin_of[block[i]]] == level
          || MAX (own->count, before->count) > 4 * (guint64) MIN (own->count, before->count))
        return FALSE;
      changes_function |= own->function != before->function;
    }
  return spreads || !changes_function;
}

static void
place_block (ClewLeveller *leveller, const guint32 *block, guint n_events)
{
  guint32 level = leveller->first_level;

  for (guint i = 0; i < n_events; i++)
    level = MAX (level, rank_of (leveller, block[i])->level);
  level += !belongs (leveller, block, n_events, level);
  for (guint i = 0; i < n_events; i++)
    {
      Rank *rank = rank_of (leveller, block[i]);

      rank->level = level;
      rank->event = MAX (rank->event, block[i]);
      leveller->origin_levels[leveller->encoding->origin_of[block[i]]] = level;
      leveller->levels[block[i]] = level;
      leveller->marks[block[i]] = DONE;
    }
  leveller->last_level = MAX (leveller->last_level, level);
}

static void
enter (ClewLeveller *leveller, guint32 event)
{
  Visit visit = { event, 0, leveller->open.length + 1 };

  leveller->marks[event] = visit.lowest;
  CLEW_PUSH (leveller->open, event);
  CLEW_PUSH (leveller->visits, visit);
}

static void
leave (ClewLeveller *leveller, Visit *visit)
{
  guint32 start = visit->lowest - 1;

  if (visit->lowest == leveller->marks[visit->event])
    {
      place_block (leveller, leveller->open.items + start, leveller->open.length - start);
      leveller->open.length = start;
    }
  else
    visit[-1].lowest = MIN (visit[-1].lowest, visit->lowest);
  leveller->visits.length--;
}

static void
search_from (ClewLeveller *leveller, guint32 event)
{
  enter (leveller, event);
  while (leveller->visits.length > 0)
    {
      Visit *visit = &leveller->visits.items[leveller->visits.length - 1];
      guint32 need = CLEW_NONE;

      if (!find_need (leveller, visit->event, visit->next_need++, &need))
        leave (leveller, visit);
      else if (need != CLEW_NONE && leveller->marks[need] == UNSEEN)
        enter (leveller, need);
      else if (need != CLEW_NONE)
        visit->lowest = MIN (visit->lowest, leveller->marks[need]);
    }
}

static void
add_parts (ClewLeveller *leveller, ClewSlice slice)
{
  ClewLevelSlice part = { .slice = slice };

  for (; part.slice.first < slice.end; part.slice.first = part.slice.end)
    {
      part.level = leveller->levels[part.slice.first];
      part.slice.end = part.slice.first + 1;
      while (part.slice.end < slice.end && leveller->levels[part.slice.end] == part.level)
        part.slice.end++;
      g_array_append_val (leveller->parts, part);
    }
}

const GArray *
clew_leveller_split (ClewLeveller *leveller, const ClewSlice *slices, guint n_slices)
{
  leveller->first_level = ++leveller->last_level;
  g_array_set_size (leveller->parts, 0);
  for (guint i = 0; i < n_slices; i++)
    {
      memset (leveller->marks + slices[i].first, UNSEEN,
              (slices[i].end - slices[i].first) * sizeof (guint32));
      tie_slice (leveller, slices[i], CLEW_KIND_SEND);
      tie_slice (leveller, slices[i], CLEW_KIND_USER);
    }
  for (guint i = 0; i < n_slices; i++)
    tie_slice (leveller, slices[i], CLEW_KIND_RECEIVE);
  for (guint i = 0; i < n_slices; i++)
    {
      for (guint32 event = slices[i].first; event < slices[i].end; event++)
        if (leveller->marks[event] == UNSEEN)
          search_from (leveller, event);
      add_parts (leveller, slices[i]);
    }
  /* The level comes first in a part, and the sort is stable. */
  clew_sort_by_index (leveller->parts);
  return leveller->parts;
}
