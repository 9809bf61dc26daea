/* Puts all ranks on one time line.
 *
 * Ranks on one host read one counter, so one scale serves them all and their order is exact.
 * Between hosts, the run's own messages measure the offsets: none can arrive before it was sent. */
#include "clew-collective.h"
#include "clew-recording-private.h"
#include "clew-table.h"

/* Ranks leave MPI_Init together. Wall clocks that say otherwise by more than this are wrong. */
#define WALL_TOLERANCE (G_GINT64_CONSTANT (100) * 1000 * 1000)

/* A day. A larger offset will be corrected in any case, and would cost precision. */
#define MAX_WALL_OFFSET 864e11

/* Offsets that still move after this many rounds are drifting. */
#define MAX_ROUNDS 16

/* Returns: the time of @source's start by the wall clock, from that of @first's. */
static double
wall_since (const ClewSource *source, const ClewSource *first)
{
  return (gint64) ((guint64) source->file.header.wall - (guint64) first->file.header.wall);
}

typedef struct
{
  const ClewSource *first; /* to start */
  ClewInstant latest;
} Clock;

static double
rate_of (const Clock *clock)
{
  const ClewInstant *start = &clock->first->file.header.start;
  double rate = ((double) clock->latest.nanoseconds - (double) start->nanoseconds)
                / (double) MAX (clock->latest.ticks - start->ticks, 1);

  return CLAMP (rate, 0, 1e6);
}

void
clew_reading_scale_clocks (ClewReading *reading)
{
  g_autoptr (ClewTable) table = clew_table_new ();
  g_autofree Clock *clocks = g_new0 (Clock, reading->n_sources);
  const ClewSource *earliest = NULL;

  CLEW_FOREACH_SOURCE (source, reading)
    {
      const ClewFileHeader *header = &source->file.header;
      Clock *clock;

      source->clock = clew_table_add (table, &header->clock, sizeof header->clock);
      clock = &clocks[source->clock];
      if (clock->first == NULL || header->start.ticks < clock->first->file.header.start.ticks)
        clock->first = source;
      if (source->file.latest.ticks > clock->latest.ticks)
        clock->latest = source->file.latest;
    }
  reading->n_clocks = clew_table_size (table);
  for (guint32 i = 0; i < reading->n_clocks; i++)
    if (earliest == NULL || wall_since (clocks[i].first, earliest) < 0)
      earliest = clocks[i].first;

  CLEW_FOREACH_SOURCE (source, reading)
    {
      const ClewSource *first = clocks[source->clock].first;

      source->scale = (ClewScale){
        .start = CLAMP (wall_since (first, earliest), 0, MAX_WALL_OFFSET),
        .first_tick = source->file.header.start.ticks - first->file.header.start.ticks,
        .nanoseconds_per_tick = rate_of (&clocks[source->clock]),
      };
    }
}

/* Clock .to must stand at least .least ahead of where it is, relative to clock .from. */
typedef struct
{
  guint32 from;
  guint32 to;
  gint64 least;
} Bound;

typedef struct
{
  ClewTrace *trace;
  guint32 *clock_of; /* for each rank */
  ClewTable *pairs;
  GArray *bounds;
} Survey;

static gint64
begin_of (const ClewTrace *trace, guint32 event)
{
  return trace->ranks[clew_trace_rank_of (trace, event)].calls[trace->events[event].call].begin;
}

static gint64
end_of_call (ClewCall call)
{
  return call.begin + MAX (call.duration, 0);
}

static void
add_bound (Survey *survey, guint32 earlier, guint32 later)
{
  const ClewTrace *trace = survey->trace;
  Bound bound = {
    survey->clock_of[clew_trace_rank_of (trace, earlier)],
    survey->clock_of[clew_trace_rank_of (trace, later)],
    begin_of (trace, earlier) - end_of_call (clew_trace_event_call (trace, later)),
  };
  Bound *known;
  guint32 pair;

  if (bound.from == bound.to)
    return;
  pair = clew_table_add (survey->pairs, &bound, offsetof (Bound, least));
  if (pair == survey->bounds->len)
    g_array_append_val (survey->bounds, bound);
  known = &g_array_index (survey->bounds, Bound, pair);
  known->least = MAX (known->least, bound.least);
}

/* Nobody leaves these before all have entered. Each member is compared with the first. */
static void
survey_collective (Survey *survey, const ClewCollective *collective)
{
  const ClewShape *shape = collective->shape;
  guint32 first = collective->parts[0].event;

  if (collective->flow != CLEW_FLOW_ALL || collective->nonblocking || first == CLEW_NONE
      || clew_trace_comm (survey->trace, shape->comm)->first_group > 0
      || !(g_str_equal (shape->word, "barrier")
           || (g_str_equal (shape->word, "allreduce") && shape->size > 0)))
    return;
  for (guint32 i = 1; i < collective->n_parts; i++)
    if (collective->parts[i].event != CLEW_NONE)
      {
        add_bound (survey, first, collective->parts[i].event);
        add_bound (survey, collective->parts[i].event, first);
      }
}

static guint32
send_of (const ClewTrace *trace, guint32 event)
{
  return clew_trace_shape (trace, event)->kind == CLEW_KIND_RECEIVE ? trace->events[event].partner
                                                                    : CLEW_NONE;
}

/* Returns: (transfer full) (element-type Bound) */
static GArray *
measure_bounds (ClewTrace *trace, guint32 *clock_of)
{
  g_autoptr (ClewTable) pairs = clew_table_new ();
  Survey survey = { trace, clock_of, pairs, g_array_new (FALSE, FALSE, sizeof (Bound)) };

  for (guint32 event = 0; event < trace->n_events; event++)
    if (send_of (trace, event) != CLEW_NONE)
      add_bound (&survey, send_of (trace, event), event);
  for (guint32 i = 0; i < clew_trace_n_collectives (trace); i++)
    {
      ClewCollective collective = clew_trace_collective (trace, i);

      survey_collective (&survey, &collective);
    }
  return survey.bounds;
}

static gint64
end_of_init (const ClewTrace *trace, guint32 rank)
{
  for (guint32 i = 0; i < trace->ranks[rank].n_calls; i++)
    {
      ClewCall call = clew_trace_call (trace, rank, i);

      if (g_str_has_prefix (call.signature->name, "MPI_Init"))
        return end_of_call (call);
    }
  return G_MAXINT64;
}

/* The first guess: the wall clocks, unless MPI_Init shows them to be wrong. */
static void
guess_offsets (const ClewReading *reading, const ClewTrace *trace, gint64 *offsets)
{
  gint64 reference = G_MAXINT64;

  for (guint32 clock = 0; clock < reading->n_clocks; clock++)
    offsets[clock] = G_MAXINT64;
  CLEW_FOREACH_SOURCE (source, reading)
    offsets[source->clock] = MIN (offsets[source->clock], end_of_init (trace, source->rank));
  for (guint32 clock = 0; clock < reading->n_clocks; clock++)
    {
      gint64 left_init = offsets[clock];

      reference = reference != G_MAXINT64 ? reference : left_init;
      offsets[clock] = left_init != G_MAXINT64 && ABS (reference - left_init) > WALL_TOLERANCE
                           ? reference - left_init
                           : 0;
    }
}

static void
meet_bounds (const GArray *bounds, gint64 *offsets)
{
  gboolean moved = TRUE;

  for (int round = 0; round < MAX_ROUNDS && moved; round++)
    {
      moved = FALSE;
      for (guint i = 0; i < bounds->len; i++)
        {
          const Bound *bound = &g_array_index (bounds, Bound, i);
          gint64 least = MIN (offsets[bound->from] + bound->least, CLEW_LATEST_TIME);

          moved |= offsets[bound->to] < least;
          offsets[bound->to] = MAX (offsets[bound->to], least);
        }
    }
}

typedef struct
{
  guint32 event; /* the next to place */
  guint32 call;  /* the next to move */
  gint64 shift;
} Lane;

static void
move_calls (ClewRank *rank, Lane *lane, guint32 end)
{
  for (; lane->call < end; lane->call++)
    rank->calls[lane->call].begin =
        MIN (rank->calls[lane->call].begin + lane->shift, CLEW_LATEST_TIME);
}

/* Makes @call end @delay later. Its begin stays if it can: it may have sent something too. */
static void
delay_end (ClewRank *rank, guint32 call, gint64 delay)
{
  ClewPackedCall *packed = &rank->calls[call];

  if (packed->extent != CLEW_EXTENT_UNKNOWN && (packed->extent & CLEW_EXTENT_APART))
    rank->extents[packed->extent & ~CLEW_EXTENT_APART].duration += delay;
  else if (packed->extent + delay < CLEW_EXTENT_APART)
    packed->extent += delay;
  else
    packed->begin += delay;
}

/* Places @rank's events before @end. Returns: a send that must be placed first, or CLEW_NONE. */
static guint32
advance_lane (ClewTrace *trace, Lane *lanes, guint32 rank, guint32 end)
{
  Lane *lane = &lanes[rank];

  for (; lane->event < end; lane->event++)
    {
      guint32 send = send_of (trace, lane->event);
      guint32 call = trace->events[lane->event].call;
      gint64 delay;

      move_calls (&trace->ranks[rank], lane, call + 1);
      if (send == CLEW_NONE)
        continue;
      if (send >= lanes[clew_trace_rank_of (trace, send)].event)
        return send;
      delay = begin_of (trace, send) - end_of_call (clew_trace_call (trace, rank, call));
      if (delay > 0)
        {
          delay_end (&trace->ranks[rank], call, delay);
          lane->shift = MIN (lane->shift + delay, CLEW_LATEST_TIME);
        }
    }
  return CLEW_NONE;
}

/* Clocks drift, so no fixed offset may suit a whole run. A receive that still ends before its send
 * is held back, and the rest of its rank with it. Messages form no cycle, so this ends. */
static void
move_lanes (ClewTrace *trace, Lane *lanes)
{
  g_autoptr (GArray) goals = clew_indices_new ();

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_trace_n_events_on (trace, rank) > 0)
      clew_indices_add (goals, trace->first_event[rank + 1] - 1);
  while (goals->len > 0)
    {
      guint32 goal = CLEW_INDEX (goals, goals->len - 1);
      guint32 needed = advance_lane (trace, lanes, clew_trace_rank_of (trace, goal), goal + 1);

      if (needed != CLEW_NONE)
        clew_indices_add (goals, needed);
      else
        g_array_set_size (goals, goals->len - 1);
    }
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    move_calls (&trace->ranks[rank], &lanes[rank], trace->ranks[rank].n_calls);
}

void
clew_reading_align_clocks (const ClewReading *reading, ClewTrace *trace)
{
  g_autofree guint32 *clock_of = NULL;
  g_autofree gint64 *offsets = NULL;
  g_autofree Lane *lanes = NULL;
  g_autoptr (GArray) bounds = NULL;
  gint64 origin = G_MAXINT64;

  if (reading->n_clocks < 2)
    return;
  clock_of = g_new0 (guint32, trace->n_ranks);
  CLEW_FOREACH_SOURCE (source, reading)
    clock_of[source->rank] = source->clock;
  offsets = g_new (gint64, reading->n_clocks);
  guess_offsets (reading, trace, offsets);
  bounds = measure_bounds (trace, clock_of);
  meet_bounds (bounds, offsets);

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (trace->ranks[rank].n_calls > 0)
      origin = MIN (origin, trace->ranks[rank].calls[0].begin + offsets[clock_of[rank]]);
  lanes = g_new (Lane, trace->n_ranks);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    lanes[rank] = (Lane){
      .event = trace->first_event[rank],
      .shift = trace->ranks[rank].n_calls > 0 ? offsets[clock_of[rank]] - origin : 0,
    };
  move_lanes (trace, lanes);
}
