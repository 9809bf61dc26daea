/* A gap is the time between two polls. Most are too short to hold any work, and cost a comparison.
 * Of a longer one, the system's counters tell whether the thread ran, slept or was preempted.
 * Reading them takes about a microsecond, so that is done after every long gap, but only around a
 * sample of the middling ones, which stands for the others.
 *
 * An interrupt, or a slow switch between threads, makes a gap look like a little work. So the gaps
 * are summed over a window, and small pieces count only where they come again and again, and make
 * up much of what the thread did. Only windows with work are written: a loop that just waits adds
 * nothing to the recording.
 *
 * The smallest pieces of work pass for an empty loop. So now and then a thread that seems to wait
 * steps through its loop, to see what that really does. */
#include "clew-polls.h"

#include "clew-clock.h"

#include <sys/param.h>
#include <sys/resource.h>

/* In microseconds. */
#define LEAST_GAP 3.0
#define GAP_PER_REQUEST 0.03
#define LONG_GAP 50
#define CERTAIN_WORK 200
#define CERTAIN_WORK_WITH_SWITCH 600
#define SAMPLE_INTERVAL 200
#define WINDOW 10000
#define LONGEST_WINDOW 100000

/* How much waiting comes before a loop is stepped through, and how much more for each step that
 * the last one took. A step takes a few microseconds. A long wait gets its first look in any case.
 */
#define WAIT_BEFORE_STEPS 20000
#define WAIT_PER_STEP 200
#define LONG_WAIT 150000

#define FEWEST_WORK_GAPS 4
#define MOST_DOUBT 6

/* What it costs a thread to lose its processor, and to sleep: the least, and the most. */
#define PREEMPTION_COST 5, 30
#define SLEEP_COST 40, 200

/* After a poll that gave up the processor, even an empty loop can take this much longer. */
#define COLD_CACHE_COST 10

uint64_t clew_polls_least_gap;
uint64_t clew_polls_gap_per_request;

static ClewInstant start;
static double ticks_per_microsecond;

static int64_t
to_ticks (double microseconds)
{
  return (int64_t) (microseconds * ticks_per_microsecond);
}

void
clew_polls_start (void)
{
  start = clew_clock_instant ();
}

/* By the first poll, MPI_Init has put enough time between the two instants. */
static void
calibrate (void)
{
  ClewInstant now = clew_clock_instant ();

  ticks_per_microsecond =
      1e3 * (double) (now.ticks - start.ticks) / (double) (now.nanoseconds - start.nanoseconds);
  clew_polls_least_gap = to_ticks (LEAST_GAP);
  clew_polls_gap_per_request = to_ticks (GAP_PER_REQUEST);
}

static ClewUsage
read_usage (void)
{
  struct rusage counts = { 0 };
  int64_t processor = to_ticks ((double) clew_clock_nanoseconds (CLOCK_THREAD_CPUTIME_ID) / 1e3);

  /* The counts and the ticks come last, since asking for its time can get a thread preempted. */
  getrusage (RUSAGE_THREAD, &counts);
  return (ClewUsage){ clew_clock_ticks (), processor, counts.ru_nvcsw, counts.ru_nivcsw,
                      counts.ru_inblock + counts.ru_oublock + counts.ru_majflt };
}

/* The longer a thread is away, the colder its caches are when it comes back. */
static int64_t
switch_cost (int64_t gap, double least, double most)
{
  return MIN (to_ticks (least) + gap / 50, to_ticks (most));
}

/* Adds the @gap that has just ended to the window. Returns: what it mostly was. */
static ClewGapKind
classify_gap (ClewPolls *polls, int64_t gap, uint64_t ticks, int64_t least)
{
  ClewPollWindow *window = &polls->window;
  ClewUsage before = polls->usage;
  ClewUsage now = polls->usage = read_usage ();
  long n_sleeps = now.n_sleeps - before.n_sleeps;
  long n_preemptions = now.n_preemptions - before.n_preemptions;
  /* Outside the gap the thread is taken to have run, since a slow poll leads to a reading too. */
  int64_t running = now.processor - before.processor - ((int64_t) (ticks - before.ticks) - gap);
  int64_t sleep = 0;
  ClewGapKind kind = CLEW_GAP_EMPTY;
  /* To wait for a file is work. */
  bool awaits_file = n_sleeps > 0 && now.n_transfers > before.n_transfers;

  if (n_preemptions > 0)
    {
      kind = CLEW_GAP_PREEMPTED;
      least += switch_cost (gap, PREEMPTION_COST);
    }
  if (n_sleeps > 0)
    {
      kind = CLEW_GAP_SLEEP;
      least += n_sleeps * switch_cost (gap / n_sleeps, SLEEP_COST);
    }
  if (awaits_file)
    running = gap;
  else if (running <= least)
    {
      window->gaps[kind] += gap;
      return kind;
    }

  running = MIN (running, gap);
  if (n_sleeps > 0)
    sleep = (gap - running) / (n_sleeps + n_preemptions) * n_sleeps;
  window->gaps[CLEW_GAP_SLEEP] += sleep;
  window->gaps[CLEW_GAP_WORK] += gap - sleep;
  window->running_work += running;
  window->n_work_gaps++;
  if (running >= to_ticks (kind == CLEW_GAP_EMPTY ? CERTAIN_WORK : CERTAIN_WORK_WITH_SWITCH)
      || awaits_file)
    window->certain_work += running;
  return CLEW_GAP_WORK;
}

static void
sample_gap (ClewPolls *polls, int64_t gap, uint64_t ticks, int64_t least)
{
  ClewGapKind kind = classify_gap (polls, gap, ticks, least);

  if (kind == CLEW_GAP_WORK)
    polls->doubt = MAX (polls->doubt - 1, 0);
  else
    {
      polls->doubt = MIN (polls->doubt + 2, MOST_DOUBT);
      polls->sampled = kind;
    }
}

static void
presume_gap (ClewPolls *polls, int64_t gap)
{
  ClewPollWindow *window = &polls->window;

  if (2 * polls->doubt >= MOST_DOUBT)
    window->gaps[polls->sampled] += gap;
  else
    {
      window->gaps[CLEW_GAP_WORK] += gap;
      window->running_work += gap;
      window->n_work_gaps++;
    }
}

CLEW_COLD void
clew_polls_measure_gap (ClewPolls *polls, uint64_t ticks, uint64_t least)
{
  int64_t gap = (int64_t) ((polls->arrival > polls->left ? polls->arrival : ticks) - polls->left);

  if (polls->is_cold)
    least += to_ticks (COLD_CACHE_COST);
  polls->is_cold = false;
  if (gap <= (int64_t) least)
    return;
  if (gap >= to_ticks (LONG_GAP))
    classify_gap (polls, gap, ticks, (int64_t) least);
  else if (polls->usage.ticks == polls->left)
    sample_gap (polls, gap, ticks, (int64_t) least);
  else
    presume_gap (polls, gap);
  polls->window.n_gaps++;
  polls->has_slept |= polls->window.gaps[CLEW_GAP_SLEEP] > 0;
  polls->period = polls->n_polls;
  polls->n_polls = 0;
}

/* Returns: whether the thread worked between the polls of a window in which it was @awake so long.
 */
static bool
has_worked (const ClewPolls *polls, int64_t awake, bool ends_run)
{
  const ClewPollWindow *window = &polls->window;
  int64_t running_polls = awake - window->gaps[CLEW_GAP_WORK] - window->gaps[CLEW_GAP_PREEMPTED]
                          - window->gaps[CLEW_GAP_EMPTY] - window->slow_polls;
  int fewest = ends_run && !polls->is_waiting ? 1 : FEWEST_WORK_GAPS;
  bool is_regular = window->n_work_gaps >= fewest && 3 * window->n_work_gaps >= window->n_gaps;

  /* The last few polls of a run are too few to overturn what came before. */
  if (ends_run && polls->was_working && running_polls < to_ticks (LONG_GAP))
    return true;
  return (is_regular || window->certain_work > 0) && 2 * window->running_work >= running_polls;
}

static void
count_waiting (ClewPolls *polls, int64_t length)
{
  bool becomes_long =
      polls->waited < to_ticks (LONG_WAIT) && polls->waited + length >= to_ticks (LONG_WAIT);

  polls->waited += length;
  polls->until_due -= length;
  if (!polls->is_endless)
    polls->is_due |= becomes_long || polls->until_due < -to_ticks (WAIT_BEFORE_STEPS);
}

static void
close_window (ClewPolls *polls, uint64_t end, bool ends_run)
{
  const ClewPollWindow *window = &polls->window;
  int64_t length = (int64_t) (end - window->begin);
  int64_t awake = length - window->gaps[CLEW_GAP_SLEEP];
  int64_t work = window->gaps[CLEW_GAP_WORK] + window->gaps[CLEW_GAP_PREEMPTED];
  bool works = has_worked (polls, awake, ends_run);
  int64_t compute;
  int64_t overhead;

  if (!works)
    count_waiting (polls, length);
  if (polls->caller == polls->computing)
    {
      works = true;
      work += window->short_gaps;
    }
  compute = works ? work : window->certain_work;
  overhead = works ? MAX (awake - work, 0) : 0;
  polls->is_waiting = 2 * (compute + overhead) < length;
  polls->was_working = !polls->is_waiting;
  if (length > 0 && 100 * (compute + overhead) >= length)
    clew_stream_write_work (&polls->written, window->begin, end, compute, overhead);
}

__attribute__ ((noinline)) void
clew_polls_end_run (ClewPolls *polls, uint64_t ticks)
{
  if (polls->window.running_work > 0 || polls->was_working || polls->caller == polls->computing)
    close_window (polls, ticks, true);
  else
    count_waiting (polls, (int64_t) (ticks - polls->window.begin));
  clew_polls_forget_loop (polls);
  polls->is_polling = polls->is_waiting = polls->was_working = polls->has_slept = false;
  polls->window_end = 0;
}

static void
open_window (ClewPolls *polls, uint64_t ticks)
{
  polls->window = (ClewPollWindow){ .begin = ticks };
  polls->window_end = ticks + to_ticks (WINDOW);
}

/* Where polls yield a crowded processor, a window may have too few of them to be judged. */
static bool
is_undecided (const ClewPollWindow *window, uint64_t ticks)
{
  return window->n_work_gaps > 0 && window->n_work_gaps < FEWEST_WORK_GAPS
         && window->certain_work == 0 && ticks < window->begin + to_ticks (LONGEST_WINDOW);
}

__attribute__ ((noinline)) void
clew_polls_measure_poll (ClewPolls *polls)
{
  uint64_t ticks = polls->left;
  int64_t length = (int64_t) (ticks - polls->entered);
  bool reads = false;

  if (!polls->is_polling)
    {
      if (ticks_per_microsecond == 0)
        calibrate ();
      polls->is_polling = true;
      polls->written.frame = NULL;
      open_window (polls, polls->entered);
      reads = ticks >= polls->usage.ticks + to_ticks (SAMPLE_INTERVAL);
    }
  polls->window.slow_polls += MAX (length - (int64_t) clew_polls_least_gap, 0);
  /* A loop that takes turns among several polls has its gap after the same one each time. */
  if (polls->n_polls == polls->period && ticks >= polls->next_sample)
    {
      polls->next_sample = ticks + to_ticks (SAMPLE_INTERVAL);
      reads = true;
    }
  if (ticks >= polls->window_end)
    {
      if (is_undecided (&polls->window, ticks))
        polls->window_end = ticks + to_ticks (WINDOW);
      else
        {
          close_window (polls, ticks, false);
          open_window (polls, ticks);
        }
      reads = true;
    }
  polls->is_cold = false;
  if (reads || length >= to_ticks (LONG_GAP))
    {
      long n_preemptions = polls->usage.n_preemptions;

      polls->usage = read_usage ();
      polls->is_cold = length >= to_ticks (LONG_GAP) && polls->usage.n_preemptions > n_preemptions;
      polls->left = polls->usage.ticks;
      polls->window.slow_polls += (int64_t) (polls->left - ticks);
    }
}

static void
stop_stepping (ClewPolls *polls)
{
  uint64_t n_steps = polls->loop != NULL ? clew_poll_loop_count_steps (polls->loop) : 0;

  if (polls->loop != NULL)
    clew_poll_loop_free (polls->loop);
  polls->loop = NULL;
  polls->is_due = false;
  polls->until_due = to_ticks ((double) n_steps * WAIT_PER_STEP);
}

CLEW_COLD void
clew_polls_examine_loop (ClewPolls *polls, uint32_t thread, const void *poll)
{
  ClewPollLoopKind kind;

  if (polls->loop == NULL)
    {
      polls->loop = clew_poll_loop_new (poll);
      if (polls->loop == NULL)
        stop_stepping (polls);
      return;
    }
  kind = clew_poll_loop_judge (polls->loop, poll);
  if (kind == CLEW_POLL_LOOP_UNDECIDED)
    return;
  stop_stepping (polls);
  polls->computing = kind == CLEW_POLL_LOOP_COMPUTES ? polls->caller : NULL;
  polls->is_endless = kind == CLEW_POLL_LOOP_ENDLESS;
  if (polls->is_endless)
    {
      CLEW_RECORD_ADD (clew_stream_begin_fact (), CLEW_ITEM_ENDLESS, thread);
      clew_stream_end_fact ();
    }
}

void
clew_polls_forget_loop (ClewPolls *polls)
{
  polls->is_endless = false;
  polls->waited = 0;
  if (polls->loop != NULL)
    stop_stepping (polls);
}

CLEW_COLD void
clew_polls_pause_loop (ClewPolls *polls)
{
  uint64_t stopped = clew_poll_loop_pause (polls->loop);

  if (stopped > polls->left)
    clew_polls_discount (polls, stopped - polls->left);
}
