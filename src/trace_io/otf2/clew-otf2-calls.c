/* Turns a rank's regions into calls. ENTER and LEAVE need not balance. */
#include "clew-clocks.h"
#include "clew-otf2-stack.h"

#define SECOND 1000000000

static void
stack_free (gpointer data)
{
  g_free (((ClewOtf2Stack *) data)->frames.items);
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
  rank->old_requests = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  rank->unended = g_array_new (FALSE, FALSE, sizeof (ClewOtf2Request));
  rank->silent_frees = clew_indices_new ();
  rank->pauses = clew_indices_new ();
  rank->own_comms = g_hash_table_new (NULL, NULL);
  for (guint32 thread = 0; thread < n_threads; thread++)
    {
      ClewOtf2Stack stack = { thread, .open_call = CLEW_NONE };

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
  if (import->ticks_per_second == SECOND)
    return CLAMP (ticks, -CLEW_LATEST_TIME, CLEW_LATEST_TIME);
  time = (double) ticks * SECOND / (double) import->ticks_per_second;
  if (ABS (time) >= (double) CLEW_LATEST_TIME)
    return time > 0 ? CLEW_LATEST_TIME : -CLEW_LATEST_TIME;
  return (gint64) time;
}

/* Returns: the new call. @signature_index gets its signature's number in the log. */
static inline guint32
begin_call (ClewOtf2Rank *rank, ClewOtf2Stack *stack, const char *name,
            const ClewOtf2Record *record, guint32 *signature_index)
{
  const ClewOtf2Recent *found = clew_otf2_find_signature (rank, stack, name, record);
  guint32 call =
      clew_log_begin_call (rank->log, found->index, to_time (rank->import, record->tick));

  stack->open_call = name != NULL ? call : CLEW_NONE;
  stack->open_signature = found->signature;
  *signature_index = found->index;
  return call;
}

/* Most calls find the flag set, and then leave its cache line shared between the threads. */
static void
raise_flag (int *flag)
{
  if (!g_atomic_int_get (flag))
    g_atomic_int_set (flag, TRUE);
}

static void
enter (ClewOtf2Rank *rank, ClewOtf2Stack *stack, const ClewOtf2Record *record)
{
  const ClewOtf2Region *region =
      clew_otf2_recall (&rank->regions, rank->import->regions, record->subject);
  guint32 call = CLEW_NONE;
  guint32 signature = 0;

  if (region == NULL)
    {
      rank->flaws[CLEW_OTF2_BAD_RECORDS]++;
      return;
    }
  if (region->function != NULL)
    {
      call = begin_call (rank, stack, region->function->name, record, &signature);
      /* There is nothing to miss before MPI_Init. */
      if (region->function->info->family == CLEW_FAMILY_INIT)
        g_array_set_size (rank->pauses, 0);
      rank->initialized |= region->function->info->family == CLEW_FAMILY_INIT;
      rank->finalized |= region->function->info->family == CLEW_FAMILY_FINALIZE;
    }
  else if (region->is_user_event)
    {
      ClewShape shape = {
        CLEW_KIND_USER, .peer = CLEW_NO_PEER, .tag = CLEW_NO_TAG, .list = record->fields,
        .word = clew_intern (region->site.function != NULL ? region->site.function : "")
      };

      call = begin_call (rank, stack, NULL, record, &signature);
      clew_log_add_event (rank->log, clew_log_add_shape (rank->log, &shape), call, call, 0);
    }
  CLEW_PUSH (stack->frames, ((ClewOtf2Frame){ record->subject, region, record->site - 1, call,
                                              signature, MAX (1, record->failed_polls) }));
}

static void
leave (ClewOtf2Rank *rank, ClewOtf2Stack *stack, const ClewOtf2Record *record)
{
  guint depth = stack->frames.length;
  const ClewOtf2Frame *frame;

  while (depth > 0 && clew_otf2_frame (stack, depth - 1)->reference != record->subject)
    depth--;
  if (depth == 0)
    return;
  frame = clew_otf2_frame (stack, depth - 1);
  if (frame->call != CLEW_NONE)
    {
      gint64 begin = clew_log_get_rank (rank->log)->calls[frame->call].begin;
      gint64 end = to_time (rank->import, record->tick);

      clew_log_end_call (rank->log, frame->call, frame->signature_index,
                         end == CLEW_NO_TIME ? CLEW_NO_TIME : MAX (0, end - begin), frame->repeats);
      if (stack->open_call == frame->call)
        stack->open_call = CLEW_NONE;
    }
  if (frame->region->function != NULL && !frame->has_records)
    clew_otf2_rank_end_silent_call (rank,
                                    (ClewOtf2Context){ frame->call, frame->region->function });
  if (frame->region->function != NULL)
    raise_flag (&frame->region->function->was_called);
  stack->frames.length = depth - 1;
}

/* A record outside any of MPI's regions makes a nameless call of its own. */
static ClewOtf2Context
find_context (ClewOtf2Rank *rank, ClewOtf2Stack *stack, const ClewOtf2Record *record)
{
  ClewOtf2Frame *top =
      stack->frames.length > 0 ? clew_otf2_frame (stack, stack->frames.length - 1) : NULL;

  if (top == NULL || top->region->function == NULL)
    return (ClewOtf2Context){ begin_call (rank, stack, NULL, record, &(guint32){ 0 }) };
  top->has_records = TRUE;
  raise_flag (&top->region->function->has_records);
  return (ClewOtf2Context){ top->call, top->region->function };
}

void
clew_otf2_rank_add (ClewOtf2Rank *rank, guint thread, const ClewOtf2Record *record)
{
  ClewOtf2Stack *stack = g_ptr_array_index (rank->stacks, thread);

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
      if (!rank->finalized)
        clew_indices_add (rank->pauses, clew_log_get_rank (rank->log)->n_calls);
      stack->open_call = CLEW_NONE;
    }
  else
    clew_otf2_rank_communicate (rank, find_context (rank, stack, record), record);
}

static void
mark_open_calls (ClewOtf2Rank *rank)
{
  CLEW_FOREACH_POINTER (ClewOtf2Stack, stack, rank->stacks)
    {
      if (stack->open_call == CLEW_NONE)
        continue;
      stack->open_signature.flags |= CLEW_CALL_OPEN;
      clew_log_end_call (rank->log, stack->open_call,
                         clew_log_add_signature (rank->log, &stack->open_signature), CLEW_NO_TIME,
                         1);
      rank->flaws[CLEW_OTF2_OPEN_CALLS]++;
    }
}

static void
add_gaps (ClewOtf2Rank *rank)
{
  guint32 n_calls = clew_log_get_rank (rank->log)->n_calls;

  for (guint i = 0; i < rank->pauses->len; i++)
    clew_log_add_gap (rank->log, CLEW_INDEX (rank->pauses, i) < n_calls
                                     ? CLEW_INDEX (rank->pauses, i)
                                     : CLEW_NONE);
  rank->flaws[CLEW_OTF2_PAUSES] = rank->pauses->len;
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
  add_gaps (rank);
  clew_otf2_rank_end_requests (rank);

  g_mutex_lock (&import->mutex);
  for (ClewOtf2Flaw flaw = 0; flaw < CLEW_OTF2_N_FLAWS; flaw++)
    import->flaws[flaw] += rank->flaws[flaw];
  if (is_damaged)
    clew_indices_add (import->damaged_ranks, rank->number);
  g_mutex_unlock (&import->mutex);

  g_ptr_array_unref (rank->stacks);
  g_hash_table_unref (rank->old_requests);
  g_array_unref (rank->unended);
  g_array_unref (rank->silent_frees);
  g_array_unref (rank->pauses);
  g_hash_table_unref (rank->own_comms);
  g_free (rank);
}
