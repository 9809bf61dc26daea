#include "clew-waits.h"

#include "clew-idle-index.h"
#include "clew-meter.h"
#include "clew-shares.h"
#include "clew-table.h"

/* The end of a delay: about the least time in which the recorder tells work from waiting. */
#define LAST_NANOSECONDS 20000000

typedef struct
{
  gint64 begin;
  gint64 end;
  guint first_delay;
  guint end_delay;
} Lifetime;

typedef struct
{
  const ClewTrace *trace;
  ClewWaits *waits;
  const GArray *delays;
  Lifetime *lifetimes;
  ClewTable *line_table;
  GCancellable *cancellable;
} Ledger;

static const ClewDelay *
delay_at (const Ledger *ledger, guint index)
{
  return &g_array_index (ledger->delays, ClewDelay, index);
}

static ClewLineTimes *
line_of (Ledger *ledger, const ClewSignature *signature)
{
  gintptr key[] = { signature->site, (gintptr) signature->name };
  guint32 index = clew_table_add (ledger->line_table, key, sizeof key);

  if (index == ledger->waits->lines->len)
    g_array_append_vals (ledger->waits->lines,
                         (&(ClewLineTimes){ signature->site, signature->name }), 1);
  return &g_array_index (ledger->waits->lines, ClewLineTimes, index);
}

/* Returns: whether the rank was mostly waiting when @delay ended, and not working. */
static gboolean
held_up_rank (const Ledger *ledger, const ClewDelay *delay)
{
  ClewPeriod last = { MAX (delay->begin, delay->end - LAST_NANOSECONDS), delay->end };

  return 2 * clew_shares_weigh (clew_trace_get_shares (ledger->trace, delay->rank), last).waiting
         >= last.end - last.begin;
}

/* Walks back from the last rank to finish. A delay that ends where the path stands is not on it,
 * which also keeps two ranks from handing it back and forth. */
static void
find_path (Ledger *ledger)
{
  g_autofree guint *unseen = g_new (guint, ledger->trace->n_ranks);
  GArray *path = ledger->waits->path;
  ClewPathSegment leg = { 0 };

  for (guint32 rank = 0; rank < ledger->trace->n_ranks; rank++)
    {
      unseen[rank] = ledger->lifetimes[rank].end_delay;
      if (rank == 0 || ledger->lifetimes[rank].end > leg.end)
        leg = (ClewPathSegment){ rank, .end = ledger->lifetimes[rank].end };
    }
  for (;;)
    {
      const Lifetime *life = &ledger->lifetimes[leg.rank];
      const ClewDelay *delay = NULL;

      while (unseen[leg.rank] > life->first_delay && delay == NULL)
        {
          delay = delay_at (ledger, --unseen[leg.rank]);
          delay = delay->end < leg.end && held_up_rank (ledger, delay) ? delay : NULL;
        }
      leg.begin = delay != NULL ? delay->end : MIN (life->begin, leg.end);
      g_array_append_val (path, leg);
      if (delay == NULL)
        break;
      leg = (ClewPathSegment){ delay->culprit, .end = delay->end };
    }
  for (guint low = 0, high = path->len - 1; low < high; low++, high--)
    {
      leg = g_array_index (path, ClewPathSegment, low);
      g_array_index (path, ClewPathSegment, low) = g_array_index (path, ClewPathSegment, high);
      g_array_index (path, ClewPathSegment, high) = leg;
    }
}

/* Stretches of one rank's time, in order, and how far a sweep has come through them. */
typedef struct
{
  const ClewPathSegment *next;
  const ClewPathSegment *end;
} Sweep;

/* Leaves the stretches that end by @time behind. @time must never fall. */
static void
sweep_to (Sweep *stretches, gint64 time)
{
  while (stretches->next < stretches->end && stretches->next->end <= time)
    stretches->next++;
}

static ClewPeriod
overlap (const ClewPathSegment *stretch, ClewPeriod period)
{
  return clew_period_intersect ((ClewPeriod){ stretch->begin, stretch->end }, period);
}

static void
charge_delays (Ledger *ledger, guint32 rank, GArray *stretches)
{
  const Lifetime *life = &ledger->lifetimes[rank];

  for (guint i = life->first_delay; i < life->end_delay; i++)
    {
      const ClewDelay *delay = delay_at (ledger, i);
      ClewTimes *both[] = {
        &ledger->waits->ranks[rank],
        &line_of (ledger, clew_trace_call (ledger->trace, rank, delay->call).signature)->times
      };

      for (gsize each = 0; each < G_N_ELEMENTS (both); each++)
        {
          both[each]->idle += delay->length;
          both[each]->delays[delay->kind] += delay->length;
        }
      g_array_append_vals (stretches, (&(ClewPathSegment){ rank, delay->begin, delay->end }), 1);
    }
}

/* A walk through one rank's time. */
typedef struct
{
  const GArray *shares;
  Sweep delays;
  gint64 inside_until; /* the last end of the calls that have begun */
} Walk;

/* Returns: the computing and the overhead in @period, in which no call begins. */
static ClewTimes
split (Walk *walk, ClewPeriod period)
{
  ClewPeriod inside = { period.begin, MIN (walk->inside_until, period.end) };
  ClewPeriod outside = { MAX (walk->inside_until, period.begin), period.end };
  gint64 mpi = clew_shares_weigh (walk->shares, inside).mpi;
  gint64 idle = 0;

  sweep_to (&walk->delays, period.begin);
  for (const ClewPathSegment *delay = walk->delays.next;
       delay < walk->delays.end && delay->begin < period.end; delay++)
    {
      mpi += clew_shares_weigh (walk->shares, overlap (delay, outside)).mpi;
      idle += clew_shares_weigh (walk->shares, overlap (delay, period)).waiting;
    }
  return (ClewTimes){ .compute = MAX (period.end - period.begin - mpi, 0),
                      .overhead = MAX (mpi - idle, 0) };
}

/* Returns: the computing in @period that is on the @path. */
static gint64
find_critical (Walk walk, Sweep *path, ClewPeriod period)
{
  gint64 critical = 0;

  sweep_to (path, period.begin);
  for (const ClewPathSegment *leg = path->next; leg < path->end && leg->begin < period.end; leg++)
    critical += split (&walk, overlap (leg, period)).compute;
  return critical;
}

/* Goes from each call's entry to the next one's. The overhead on the way is that of the call which
 * lasts longest, and the computing comes before the next. */
static void
charge_calls (Ledger *ledger, guint32 rank, Sweep delays, Sweep path)
{
  const Lifetime *life = &ledger->lifetimes[rank];
  ClewTimes *own = &ledger->waits->ranks[rank];
  Walk walk = { clew_trace_get_shares (ledger->trace, rank), delays, life->begin };
  gint64 now = life->begin;
  GArray *lines = ledger->waits->lines;
  gint64 holder = -1;

  for (guint32 index = 0; index <= clew_trace_n_calls (ledger->trace, rank); index++)
    {
      gboolean is_end = index == clew_trace_n_calls (ledger->trace, rank);
      ClewCall call =
          is_end ? (ClewCall){ .begin = life->end } : clew_trace_call (ledger->trace, rank, index);
      ClewPeriod period = { now, CLAMP (call.begin, now, life->end) };
      gint64 critical = find_critical (walk, &path, period);
      ClewTimes times = split (&walk, period);
      gint64 end = MIN (call.begin + MAX (call.duration, 0), life->end);
      ClewLineTimes *line;

      if (holder >= 0)
        g_array_index (lines, ClewLineTimes, holder).times.overhead += times.overhead;
      own->overhead += times.overhead;
      if (is_end)
        break;
      line = line_of (ledger, call.signature);
      line->n_calls += call.repeats;
      line->times.compute += times.compute;
      line->critical += critical;
      if (end >= walk.inside_until)
        {
          walk.inside_until = end;
          holder = line - &g_array_index (lines, ClewLineTimes, 0);
        }
      now = period.end;
    }
  own->compute = MAX (life->end - life->begin - own->idle - own->overhead, 0);
}

static Sweep
sweep_of (const GArray *legs, guint first, guint end)
{
  if (first == end)
    return (Sweep){ NULL, NULL };
  return (Sweep){ &g_array_index (legs, ClewPathSegment, first),
                  &g_array_index (legs, ClewPathSegment, end) };
}

static void
charge_ranks (Ledger *ledger)
{
  g_autoptr (GArray) legs = g_array_copy (ledger->waits->path);
  g_autoptr (GArray) idle = g_array_new (FALSE, FALSE, sizeof (ClewPathSegment));
  guint end_leg = 0;

  /* By rank, which is their first field; the sort is stable. */
  clew_sort_by_index (legs);
  for (guint32 rank = 0;
       rank < ledger->trace->n_ranks && clew_meter_reach (ledger->cancellable, rank); rank++)
    {
      guint first_leg = end_leg;

      while (end_leg < legs->len && g_array_index (legs, ClewPathSegment, end_leg).rank == rank)
        end_leg++;
      charge_delays (ledger, rank, g_array_set_size (idle, 0));
      charge_calls (ledger, rank, sweep_of (idle, 0, idle->len),
                    sweep_of (legs, first_leg, end_leg));
    }
}

static void
assign_blame (Ledger *ledger)
{
  g_autoptr (ClewTable) pairs = clew_table_new ();
  GArray *blames = ledger->waits->blames;

  for (guint i = 0; i < ledger->delays->len; i++)
    {
      const ClewDelay *delay = delay_at (ledger, i);
      guint32 index =
          clew_table_add_item (pairs, blames, &(ClewWaitPair){ delay->rank, delay->culprit });

      g_array_index (blames, ClewWaitPair, index).idle += delay->length;
    }
}

static int
longer_first (gint64 a, gint64 b)
{
  return (a < b) - (a > b);
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  const ClewTimes *left = &((const ClewLineTimes *) a)->times;
  const ClewTimes *right = &((const ClewLineTimes *) b)->times;

  return left->idle != right->idle ? longer_first (left->idle, right->idle)
                                   : longer_first (left->overhead, right->overhead);
}

static int
compare_blames (gconstpointer a, gconstpointer b)
{
  return longer_first (((const ClewWaitPair *) a)->idle, ((const ClewWaitPair *) b)->idle);
}

/* Returns: whether the trace has times. */
static gboolean
find_lifetimes (Ledger *ledger)
{
  gboolean has_times = FALSE;
  guint next = 0;

  for (guint32 rank = 0; rank < ledger->trace->n_ranks; rank++)
    {
      Lifetime *life = &ledger->lifetimes[rank];
      ClewPeriod period;

      has_times |= clew_find_lifetime (ledger->trace, rank, &period);
      *life = (Lifetime){ period.begin, period.end, next };
      while (next < ledger->delays->len && delay_at (ledger, next)->rank == rank)
        next++;
      life->end_delay = next;
    }
  return has_times;
}

ClewWaits *
clew_waits_new (ClewTrace *trace, GCancellable *cancellable, GError **error)
{
  static void (*const steps[]) (Ledger *) = { find_path, charge_ranks, assign_blame };
  g_autoptr (GArray) delays = NULL;
  g_autofree Lifetime *lifetimes = g_new0 (Lifetime, trace->n_ranks);
  g_autoptr (ClewTable) line_table = clew_table_new ();
  Ledger ledger = { trace->plain, NULL, NULL, lifetimes, line_table, cancellable };

  ledger.delays = delays = clew_trace_find_delays (trace->plain, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  clew_meter_begin (cancellable, _ ("Adding up the times"), trace->n_ranks);
  if (!find_lifetimes (&ledger))
    {
      g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_TRACE, _ ("the trace has no times"));
      return NULL;
    }
  ledger.waits = g_new (ClewWaits, 1);
  *ledger.waits = (ClewWaits){
    .trace = clew_trace_ref (trace),
    .ranks = g_new0 (ClewTimes, trace->n_ranks),
    .lines = g_array_new (FALSE, FALSE, sizeof (ClewLineTimes)),
    .blames = g_array_new (FALSE, FALSE, sizeof (ClewWaitPair)),
    .path = g_array_new (FALSE, FALSE, sizeof (ClewPathSegment)),
  };
  for (gsize i = 0; i < G_N_ELEMENTS (steps) && !g_cancellable_is_cancelled (cancellable); i++)
    steps[i](&ledger);
  g_array_sort (ledger.waits->lines, compare_lines);
  g_array_sort (ledger.waits->blames, compare_blames);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    g_clear_pointer (&ledger.waits, clew_waits_free);
  return ledger.waits;
}

void
clew_waits_free (ClewWaits *waits)
{
  clew_trace_unref (waits->trace);
  g_free (waits->ranks);
  g_array_unref (waits->lines);
  g_array_unref (waits->blames);
  g_array_unref (waits->path);
  g_free (waits);
}
