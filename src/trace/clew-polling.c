#include "clew-polling.h"

/* How much of the end of a run decides, and the share of that which must be work. */
#define RECENT_NANOSECONDS 300000000
#define WORKING_SHARE 0.05

/* A loop that does nothing but poll takes less than this for a round, even in Python. */
#define SPIN_NANOSECONDS 3000

gint64
clew_work_begin (const ClewRank *rank, const ClewWork *work)
{
  return work->begin + (work->call != CLEW_NONE ? rank->calls[work->call].begin : 0);
}

static double
work_between (const ClewRank *rank, gint64 begin, gint64 end)
{
  double sum = 0;

  for (guint i = 0; i < rank->work->len; i++)
    {
      const ClewWork *work = &g_array_index (rank->work, ClewWork, i);
      gint64 from = MAX (clew_work_begin (rank, work), begin);
      gint64 to = MIN (clew_work_begin (rank, work) + work->duration, end);

      if (from < to)
        sum += (double) work->compute * (double) (to - from) / (double) work->duration;
    }
  return sum;
}

ClewPolling
clew_trace_polling (const ClewTrace *trace, guint32 rank, guint32 first, guint32 last)
{
  const ClewRank *own = &trace->ranks[rank];
  guint32 thread = clew_trace_call (trace, rank, first).signature->thread;
  gint64 begin = own->calls[first].begin;
  gint64 end = begin;
  double n_polls = 0;

  for (guint32 index = first; index <= last; index++)
    {
      ClewCall call = clew_trace_call (trace, rank, index);

      if (call.signature->thread != thread)
        continue;
      if (call.begin == CLEW_NO_TIME)
        return CLEW_POLLING_UNKNOWN;
      end = MAX (end, call.begin + MAX (call.duration, 0));
      n_polls += (double) call.repeats;
    }
  if (end == begin)
    return CLEW_POLLING_UNKNOWN;
  if (own->work == NULL)
    return (double) end - (double) begin < n_polls * SPIN_NANOSECONDS ? CLEW_POLLING_WAITS
                                                                      : CLEW_POLLING_UNKNOWN;
  begin = MAX (begin, end - RECENT_NANOSECONDS);
  return work_between (own, begin, end) >= WORKING_SHARE * (double) (end - begin)
             ? CLEW_POLLING_WORKS
             : CLEW_POLLING_WAITS;
}
