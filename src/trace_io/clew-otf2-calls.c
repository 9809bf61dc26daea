/* Turns a rank's regions into calls. ENTER and LEAVE need not balance. */
#include "clew-clocks.h"
#include "clew-otf2-rank.h"

#define SECOND 1000000000

/* Regions that are never left pile up, and are no real callers. */
#define MAX_CALLERS 64

typedef struct
{
  guint32 reference;
  const ClewOtf2Region *region;
  guint32 site; /* a user region's own, or CLEW_NONE until a call needs it */
  guint32 call;
  guint32 signature_index;
  guint64 repeats;
} Frame;

typedef struct
{
  guint32 thread;
  GArray *frames;
  /* The latest call, if it has not returned. An earlier one has only lost its LEAVE. */
  guint32 open_call;
  ClewSignature open_signature;
} Stack;

static void
stack_free (gpointer data)
{
  g_array_unref (((Stack *) data)->frames);
  g_free (data);
}

ClewOtf2Rank *
clew_otf2_rank_new (ClewOtf2Import *import, guint32 number, guint n_threads)
{
  ClewOtf2Rank *rank = g_new0 (ClewOtf2Rank, 1);

  rank->import = import;
  rank->number = number;
  rank->log = clew_builder_get_log (import->builder, number);
  rank->stacks = g_ptr_array_new_with_free_func (stack_free);
  rank->requests = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  rank->own_comms = g_hash_table_new (NULL, NULL);
  for (guint32 thread = 0; thread < n_threads; thread++)
    {
      Stack stack = { thread, g_array_new (FALSE, FALSE, sizeof (Frame)), CLEW_NONE };

      g_ptr_array_add (rank->stacks, g_memdup2 (&stack, sizeof stack));
    }
  return rank;
}

static gint64
to_time (const ClewOtf2Import *import, guint64 tick)
{
  gint64 ticks = (gint64) (tick - import->first_tick);
  double time;

  if (import->is_untimed)
    return CLEW_NO_TIME;
  time = (double) ticks * SECOND / (double) import->ticks_per_second;
  if (ABS (time) >= (double) CLEW_LATEST_TIME)
    return time > 0 ? CLEW_LATEST_TIME : -CLEW_LATEST_TIME;
  return import->ticks_per_second == SECOND ? ticks : (gint64) time;
}

static Frame *
get_frame (const Stack *stack, guint depth)
{
  return &g_array_index (stack->frames, Frame, depth);
}

/* Returns: the site of the innermost of the user's regions among @stack's first @depth frames. */
static guint32
find_site (ClewOtf2Rank *rank, const Stack *stack, guint depth)
{
  guint first = depth;
  guint32 caller = 0;

  while (first > 0 && depth - first < MAX_CALLERS
         && get_frame (stack, first - 1)->site == CLEW_NONE)
    first--;
  if (first > 0 && get_frame (stack, first - 1)->site != CLEW_NONE)
    caller = get_frame (stack, first - 1)->site;
  for (guint at = first; at < depth; at++)
    {
      Frame *frame = get_frame (stack, at);
      ClewSite site = frame->region->site;

      site.caller = at < MAX_CALLERS ? caller : 0;
      if (frame->call == CLEW_NONE && (at == 0 || frame->region != frame[-1].region))
        caller = clew_builder_add_site (rank->import->builder, &site);
      frame->site = caller;
    }
  return caller;
}

static guint32
add_source_site (ClewOtf2Rank *rank, const Stack *stack, const ClewSite *source)
{
  guint depth = stack->frames->len;
  ClewSite site = *source;

  if (depth > 0 && get_frame (stack, depth - 1)->call == CLEW_NONE)
    {
      site.function = get_frame (stack, depth - 1)->region->site.function;
      site.caller = find_site (rank, stack, depth - 1);
    }
  return clew_builder_add_site (rank->import->builder, &site);
}

/* Returns: a frame with the new call's part filled in. */
static Frame
begin_call (ClewOtf2Rank *rank, Stack *stack, const char *name, const ClewOtf2Record *record)
{
  ClewSignature signature = {
    .name = name,
    .site = record->source != NULL ? add_source_site (rank, stack, record->source)
                                   : find_site (rank, stack, stack->frames->len),
    .thread = stack->thread,
    .flags = record->failed_polls > 0 ? CLEW_CALL_FAILED_POLL : 0,
  };
  guint32 index = clew_log_add_signature (rank->log, &signature);
  guint32 call = clew_log_begin_call (rank->log, index, to_time (rank->import, record->tick));

  stack->open_call = name != NULL ? call : CLEW_NONE;
  stack->open_signature = signature;
  return (
      Frame){ .call = call, .signature_index = index, .repeats = MAX (1, record->failed_polls) };
}

/* Most calls find the flag set, and then leave its cache line shared between the threads. */
static void
raise_flag (int *flag)
{
  if (!g_atomic_int_get (flag))
    g_atomic_int_set (flag, TRUE);
}

static void
enter (ClewOtf2Rank *rank, Stack *stack, const ClewOtf2Record *record)
{
  const ClewOtf2Region *region = clew_otf2_look_up (rank->import->regions, record->subject);
  Frame frame = { .call = CLEW_NONE };

  if (region == NULL)
    {
      rank->flaws[CLEW_OTF2_BAD_RECORDS]++;
      return;
    }
  if (region->function != NULL)
    {
      frame = begin_call (rank, stack, region->function->name, record);
      rank->initialized |= region->function->initializes;
      rank->finalized |= region->function->finalizes;
    }
  else if (region->is_user_event)
    {
      ClewShape shape = {
        CLEW_KIND_USER, .peer = CLEW_NO_PEER, .tag = CLEW_NO_TAG, .list = record->fields,
        .word = clew_intern (region->site.function != NULL ? region->site.function : "")
      };

      frame = begin_call (rank, stack, NULL, record);
      clew_log_add_event (rank->log, clew_log_add_shape (rank->log, &shape), frame.call, frame.call,
                          0);
    }
  frame.reference = record->subject;
  frame.region = region;
  frame.site = CLEW_NONE;
  g_array_append_val (stack->frames, frame);
}

static void
leave (ClewOtf2Rank *rank, Stack *stack, const ClewOtf2Record *record)
{
  guint depth = stack->frames->len;
  const Frame *frame;

  while (depth > 0 && get_frame (stack, depth - 1)->reference != record->subject)
    depth--;
  if (depth == 0)
    return;
  frame = get_frame (stack, depth - 1);
  if (frame->call != CLEW_NONE)
    {
      gint64 begin = clew_log_get_rank (rank->log)->calls[frame->call].begin;
      gint64 end = to_time (rank->import, record->tick);

      clew_log_end_call (rank->log, frame->call, frame->signature_index,
                         end == CLEW_NO_TIME ? CLEW_NO_TIME : MAX (0, end - begin), frame->repeats);
      if (stack->open_call == frame->call)
        stack->open_call = CLEW_NONE;
    }
  if (frame->region->function != NULL)
    raise_flag (&frame->region->function->was_called);
  g_array_set_size (stack->frames, depth - 1);
}

/* A record outside any of MPI's regions makes a nameless call of its own. */
static ClewOtf2Context
find_context (ClewOtf2Rank *rank, Stack *stack, const ClewOtf2Record *record)
{
  const Frame *top = stack->frames->len > 0 ? get_frame (stack, stack->frames->len - 1) : NULL;

  if (top == NULL || top->region->function == NULL)
    return (ClewOtf2Context){ begin_call (rank, stack, NULL, record).call };
  raise_flag (&top->region->function->has_records);
  return (ClewOtf2Context){ top->call, top->region->function };
}

void
clew_otf2_rank_add (ClewOtf2Rank *rank, guint thread, const ClewOtf2Record *record)
{
  Stack *stack = g_ptr_array_index (rank->stacks, thread);

  if (record->type != CLEW_OTF2_EXIT)
    rank->is_paused = record->type == CLEW_OTF2_PAUSE;
  if (record->type == CLEW_OTF2_ENTER)
    enter (rank, stack, record);
  else if (record->type == CLEW_OTF2_LEAVE)
    leave (rank, stack, record);
  else if (record->type == CLEW_OTF2_EXIT)
    rank->has_exited = TRUE;
  else if (record->type == CLEW_OTF2_PAUSE)
    {
      rank->flaws[CLEW_OTF2_PAUSES]++;
      stack->open_call = CLEW_NONE;
    }
  else
    clew_otf2_rank_communicate (rank, find_context (rank, stack, record), record);
}

static void
mark_open_calls (ClewOtf2Rank *rank)
{
  for (guint i = 0; i < rank->stacks->len; i++)
    {
      Stack *stack = g_ptr_array_index (rank->stacks, i);

      if (stack->open_call == CLEW_NONE)
        continue;
      stack->open_signature.flags |= CLEW_CALL_OPEN;
      clew_log_end_call (rank->log, stack->open_call,
                         clew_log_add_signature (rank->log, &stack->open_signature), CLEW_NO_TIME,
                         1);
      rank->flaws[CLEW_OTF2_OPEN_CALLS]++;
    }
}

static gboolean
has_finished (const ClewOtf2Rank *rank, gboolean is_damaged)
{
  if (rank->import->is_own)
    return rank->has_exited;
  /* A tracer that leaves out MPI_Init, or is switched off at the end, leaves out MPI_Finalize. */
  if ((!rank->initialized || rank->is_paused) && !is_damaged
      && rank->flaws[CLEW_OTF2_OPEN_CALLS] == 0)
    return TRUE;
  return rank->finalized;
}

void
clew_otf2_rank_finish (ClewOtf2Rank *rank, gboolean is_damaged)
{
  ClewOtf2Import *import = rank->import;

  /* A tracer may stop writing inside MPI_Finalize, and damage ends a file anywhere. */
  if (!is_damaged && (import->is_own || !rank->finalized))
    mark_open_calls (rank);
  clew_log_get_rank (rank->log)->finalized = has_finished (rank, is_damaged);
  clew_otf2_rank_end_requests (rank);

  g_mutex_lock (&import->mutex);
  for (ClewOtf2Flaw flaw = 0; flaw < CLEW_OTF2_N_FLAWS; flaw++)
    import->flaws[flaw] += rank->flaws[flaw];
  if (is_damaged)
    clew_indices_add (import->damaged_ranks, rank->number);
  g_mutex_unlock (&import->mutex);

  g_ptr_array_unref (rank->stacks);
  g_hash_table_unref (rank->requests);
  g_hash_table_unref (rank->own_comms);
  g_free (rank);
}
