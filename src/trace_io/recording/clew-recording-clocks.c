/* Puts all ranks on one time line.
 *
 * Ranks on one host read one counter, so one scale serves them all and their order is exact.
 * Between hosts, the run's own messages measure the offsets: none can arrive before it was sent. */
#include "clew-recording-private.h"
#include "clew-table.h"

/* Ranks leave MPI_Init together. Wall clocks that say otherwise by more than this are wrong. */
#define WALL_TOLERANCE (G_GINT64_CONSTANT (100) * 1000 * 1000)

/* A day. A larger offset will be corrected in any case, and would cost precision. */
#define MAX_WALL_OFFSET 864e11

/* Returns: the time of @source's start by the wall clock, from that of @first's. */
static double
wall_since (const ClewRankSource *source, const ClewRankSource *first)
{
  return (gint64) ((guint64) source->file.header.wall - (guint64) first->file.header.wall);
}

typedef struct
{
  const ClewRankSource *first; /* to start */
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
  const ClewRankSource *earliest = NULL;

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
  CLEW_FOREACH_SOURCE (source, reading)
    if (source == clocks[source->clock].first
        && (earliest == NULL || wall_since (source, earliest) < 0))
      earliest = source;
  g_assert (earliest != NULL);

  CLEW_FOREACH_SOURCE (source, reading)
    {
      const ClewRankSource *first = clocks[source->clock].first;

      g_assert (first != NULL);
      source->scale = (ClewScale){
        .start = CLAMP (wall_since (first, earliest), 0, MAX_WALL_OFFSET),
        .first_tick = source->file.header.start.ticks - first->file.header.start.ticks,
        .nanoseconds_per_tick = rate_of (&clocks[source->clock]),
      };
    }
}

static gint64
end_of_init (const ClewTrace *trace, guint32 rank)
{
  for (guint32 i = 0; i < clew_trace_n_calls (trace, rank); i++)
    {
      ClewCall call = clew_trace_call (trace, rank, i);

      if (call.signature->info->family == CLEW_FAMILY_INIT)
        return call.begin + MAX (call.duration, 0);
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
shift_ends (GArray *ends, gint64 shift)
{
  for (guint i = 0; ends != NULL && i < ends->len; i++)
    if (g_array_index (ends, ClewEnd, i).time != CLEW_NO_TIME)
      g_array_index (ends, ClewEnd, i).time += shift;
}

void
clew_reading_align_clocks (const ClewReading *reading, ClewTrace *trace)
{
  g_autofree guint32 *clock_of = NULL;
  g_autofree gint64 *offsets = NULL;
  g_autofree gint64 *shifts = NULL;
  gint64 origin = G_MAXINT64;

  if (reading->n_clocks < 2)
    return;
  clock_of = g_new0 (guint32, trace->n_ranks);
  CLEW_FOREACH_SOURCE (source, reading)
    clock_of[source->rank] = source->clock;
  offsets = g_new (gint64, reading->n_clocks);
  guess_offsets (reading, trace, offsets);
  clew_clocks_fit_offsets (trace, clock_of, offsets);

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_trace_n_calls (trace, rank) > 0)
      origin = MIN (origin, clew_trace_call (trace, rank, 0).begin + offsets[clock_of[rank]]);
  shifts = g_new0 (gint64, trace->n_ranks);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_trace_n_calls (trace, rank) > 0)
      shifts[rank] = offsets[clock_of[rank]] - origin;
  clew_clocks_shift (trace, shifts);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    shift_ends (clew_trace_rank (trace, rank)->ends, shifts[rank]);
}
