#include "clew-host-stacks.h"

#include "clew-channel.h"
#include "clew-debug-info.h"
#include "clew-interpreter.h"
#include "clew-proc.h"
#include "clew-process-stacks.h"
#include "clew-sockets.h"

#include <unistd.h>

/* The samples and their interval; each rank and its process. */
#define REQUEST_TYPE "(uda(uu))"

/* The distinct stacks, as the file, function, module and line of each frame; each thread's rank,
 * number, stack and state; each refused rank and its ClewRefusal; the number of folded threads. */
#define FRAME_TYPE "(msmsmsu)"
#define ANSWER_TYPE "(aa" FRAME_TYPE "a(uuuu)a(uuums)u)"

/* A sampler mostly waits for its rank to get a processor, so there are many more than those. */
#define MAX_SAMPLERS 256

/* Milliseconds that an agent gets to allow ptrace. */
#define ADMISSION_TIME 2000

typedef struct
{
  ClewRankProcess id;
  ClewChannel agent; /* open for as long as it is to allow ptrace */
  ClewRefusal refusal;
  ClewProcessStacks *process; /* nullable */
  GPtrArray *threads;         /* for each, a GArray of ClewThreadSample; the main one first */
} Rank;

/* Sampling */

static bool
is_own_rank (unsigned number, void *rank)
{
  return number == ((Rank *) rank)->id.rank;
}

static void
keep_own_agent (int socket, unsigned number, void *data)
{
  Rank *rank = data;

  if (rank->agent.fd < 0 && clew_sockets_check_peer (socket) == (pid_t) rank->id.pid)
    rank->agent = (ClewChannel){ socket };
  else
    close (socket);
}

/* Under Yama, a process can name another that may trace it, and Clew's agent does that if asked. */
static gboolean
ask_for_admission (Rank *rank)
{
  struct pollfd wait;
  ClewMessage message = { CLEW_KIND_ADMIT, rank->id.rank, 1, { CLEW_ADMIT_CLIENT } };

  clew_sockets_scan ("", is_own_rank, keep_own_agent, rank);
  if (rank->agent.fd < 0)
    return FALSE;
  clew_channel_send (&rank->agent, &message);
  for (wait = (struct pollfd){ rank->agent.fd, POLLIN };
       !rank->agent.has_ended && poll (&wait, 1, ADMISSION_TIME) > 0;)
    {
      clew_channel_fill (&rank->agent);
      while (clew_channel_take (&rank->agent, &message))
        if (message.kind == CLEW_KIND_REPLY)
          return TRUE;
    }
  return FALSE;
}

static void
open_rank (Rank *rank)
{
  ClewRefusal refusal = { 0 };

  rank->process = clew_process_stacks_open (rank->id.pid, &refusal);
  if (refusal.kind == CLEW_REFUSAL_YAMA && refusal.number == 1 && ask_for_admission (rank))
    rank->process = clew_process_stacks_open (rank->id.pid, &refusal);
  if (rank->process == NULL)
    rank->refusal = refusal;
}

typedef struct
{
  ClewSampling sampling;
  int client;
} Order;

/* Returns: FALSE once the client has gone, and so wants no more samples. */
static gboolean
await_next_round (const Order *order)
{
  struct pollfd client = { order->client, POLLRDHUP };

  return poll (&client, 1, (int) (order->sampling.interval * 1000)) <= 0;
}

static void
sample_rank (gpointer data, gpointer order_data)
{
  Rank *rank = data;
  const Order *order = order_data;
  g_autoptr (GArray) ids = clew_proc_list_threads (rank->id.pid);

  open_rank (rank);
  for (guint i = 0; i < ids->len; i++)
    {
      g_ptr_array_add (rank->threads, g_array_new (FALSE, FALSE, sizeof (ClewThreadSample)));
      g_array_set_clear_func (rank->threads->pdata[i], clew_thread_sample_clear);
    }
  if (ids->len == 0)
    rank->refusal = (ClewRefusal){ CLEW_REFUSAL_ENDED };
  for (guint round = 0; round < order->sampling.n_samples && !rank->refusal.kind; round++)
    {
      if (round > 0 && !await_next_round (order))
        break;
      for (guint i = 0; i < ids->len && !rank->refusal.kind; i++)
        {
          ClewThreadSample sample;
          ClewRefusal refusal;

          if (clew_process_stacks_sample (rank->process, CLEW_INDEX (ids, i), &sample, &refusal))
            g_array_append_val (rank->threads->pdata[i], sample);
          else if (i > 0 && refusal.kind == CLEW_REFUSAL_ENDED)
            g_array_set_size (rank->threads->pdata[i], 0);
          else
            rank->refusal = refusal;
        }
    }
  clew_channel_close (&rank->agent);
}

static void
sample_ranks (GArray *ranks, Order *order)
{
  int n_samplers = CLAMP ((int) ranks->len, 1, MAX_SAMPLERS);
  GThreadPool *samplers = g_thread_pool_new (sample_rank, order, n_samplers, FALSE, NULL);

  for (guint i = 0; i < ranks->len; i++)
    g_thread_pool_push (samplers, &g_array_index (ranks, Rank, i), NULL);
  g_thread_pool_free (samplers, FALSE, TRUE);
}

/* From addresses to lines. All ranks share what has been read. */

typedef struct
{
  ClewDebugInfo *info; /* nullable */
  GHashTable *sites;   /* from an address to a GArray of ClewSite */
} Build;

static void
free_build (gpointer data)
{
  Build *build = data;

  g_clear_pointer (&build->info, clew_debug_info_free);
  g_hash_table_unref (build->sites);
  g_free (build);
}

/* Returns: (transfer none) (element-type ClewSite): the place of @code, whose file must be
 * readable, and those of the calls that it was inlined through. */
static const GArray *
look_up (GHashTable *builds, ClewCodeAddress code)
{
  Build *build = g_hash_table_lookup (builds, code.file->identity);
  GArray *sites;

  if (build == NULL)
    {
      build = g_new (Build, 1);
      *build = (Build){ clew_debug_info_open (code.file->readable, code.file->identity),
                        g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref) };
      g_hash_table_insert (builds, (gpointer) code.file->identity, build);
    }
  sites = g_hash_table_lookup (build->sites, GSIZE_TO_POINTER (code.address));
  if (sites == NULL)
    {
      sites = g_array_new (FALSE, TRUE, sizeof (ClewSite));
      if (build->info != NULL)
        clew_debug_info_look_up (build->info, code.address, sites);
      else
        g_array_set_size (sites, 1);
      g_hash_table_insert (build->sites, GSIZE_TO_POINTER (code.address), sites);
    }
  return sites;
}

/* Puts the frames of @script in place of the interpreter's. Where Python was called back, what
 * lies between its frames is dropped, since their order is not known. */
static void
insert_script (GArray *frames, const GArray *script)
{
  guint first = CLEW_NONE;
  guint last = 0;

  for (guint i = 0; i < frames->len; i++)
    if (g_strcmp0 (g_array_index (frames, ClewStackFrame, i).site.function,
                   "_PyEval_EvalFrameDefault")
        == 0)
      {
        first = MIN (first, i);
        last = i;
      }
  if (first == CLEW_NONE)
    return;
  g_array_remove_range (frames, first, last - first + 1);
  for (guint i = 0; i < script->len; i++)
    g_array_insert_vals (frames, first + i,
                         &(ClewStackFrame){ g_array_index (script, ClewSite, i) }, 1);
  for (guint i = frames->len; i-- > 0;)
    {
      const char *module = g_array_index (frames, ClewStackFrame, i).site.module;

      if (module != NULL && clew_interpreter_get_version (module) != 0)
        g_array_remove_index (frames, i);
    }
}

/* Returns: (transfer full) (element-type ClewStackFrame) */
static GArray *
name_frames (GHashTable *builds, const ClewThreadSample *sample)
{
  GArray *frames = clew_frames_new ();

  for (guint i = 0; i < sample->frames->len; i++)
    {
      ClewCodeAddress code = g_array_index (sample->frames, ClewCodeAddress, i);
      const GArray *sites = code.file && code.file->readable ? look_up (builds, code) : NULL;

      for (guint j = 0; j < (sites != NULL ? sites->len : 1); j++)
        {
          /* The innermost address changes even while a thread stays on its line. */
          ClewStackFrame frame = { .origin = i > 0 ? code.address : 0 };

          if (sites != NULL)
            frame.site = g_array_index (sites, ClewSite, j);
          frame.site.module = code.file != NULL ? code.file->path : NULL;
          g_array_append_val (frames, frame);
        }
    }
  if (sample->script != NULL && sample->script->len > 0)
    insert_script (frames, sample->script);
  if (!sample->is_whole)
    clew_frames_add_cut (frames);
  return frames;
}

/* Comparing a thread's samples */

static gboolean
are_alike (const GArray *first, const GArray *second)
{
  for (guint i = 0; i < first->len && first->len == second->len; i++)
    {
      const ClewStackFrame *a = &g_array_index (first, ClewStackFrame, i);
      const ClewStackFrame *b = &g_array_index (second, ClewStackFrame, i);

      if (a->origin != b->origin || a->site.function != b->site.function
          || a->site.file != b->site.file || a->site.line != b->site.line)
        return FALSE;
    }
  return first->len == second->len;
}

/* Returns: (transfer none): the latest of the most frequent @stacks. */
static const GArray *
find_usual (const GPtrArray *stacks, guint *n_usual)
{
  const GArray *usual = NULL;

  *n_usual = 0;
  for (guint i = stacks->len; i-- > 0 && *n_usual <= i;)
    {
      guint n_alike = 0;

      for (guint j = 0; j <= i; j++)
        n_alike += are_alike (stacks->pdata[i], stacks->pdata[j]);
      if (n_alike > *n_usual)
        {
          usual = stacks->pdata[i];
          *n_usual = n_alike;
        }
    }
  return usual;
}

/* For a thread whose @stack was the same in all of its @samples, which are more than one. */
static ClewStackState
judge_standing (const GArray *samples, const GArray *stack)
{
  char state = g_array_index (samples, ClewThreadSample, 0).state;

  for (guint i = 1; i < samples->len; i++)
    if (g_array_index (samples, ClewThreadSample, i).state != state)
      return CLEW_STACK_STANDS;
  if (state == 'R' && stack->len > 0
      && !clew_site_is_mpi_call (&g_array_index (stack, ClewStackFrame, 0).site))
    return CLEW_STACK_BUSY;
  return state == 'D' ? CLEW_STACK_BLOCKED : state == 'T' ? CLEW_STACK_STOPPED : CLEW_STACK_STANDS;
}

/* A sample whose unwinding failed says nothing against those where it did not.
 * Returns: (transfer full) (nullable): the usual stack, or NULL for a thread of MPI's or Clew's. */
static GArray *
sum_up (GHashTable *builds, const GArray *samples, gboolean is_main, ClewStackState *state)
{
  g_autoptr (GPtrArray) stacks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  gboolean has_whole = FALSE;
  const GArray *usual;
  guint n_usual;

  for (guint i = 0; i < samples->len; i++)
    has_whole |= g_array_index (samples, ClewThreadSample, i).is_whole;
  CLEW_FOREACH (const ClewThreadSample, sample, samples)
    {
      g_autoptr (GArray) frames = name_frames (builds, sample);

      if (sample->is_whole == has_whole && clew_frames_fold (frames, is_main))
        g_ptr_array_add (stacks, g_steal_pointer (&frames));
    }
  if (stacks->len == 0)
    return NULL;
  usual = find_usual (stacks, &n_usual);
  if (n_usual < stacks->len)
    *state = CLEW_STACK_MOVES;
  else if (n_usual == 1 || g_array_index (samples, ClewThreadSample, 0).frames->len == 0)
    *state = CLEW_STACK_SEEN;
  else
    *state = judge_standing (samples, usual);
  return g_array_ref ((GArray *) usual);
}

/* The answer */

typedef struct
{
  GHashTable *builds;  /* from an identity to a Build */
  GHashTable *indices; /* from a stack's bytes to its index in .stacks */
  GVariantBuilder stacks;
  GVariantBuilder threads;
  GVariantBuilder refusals;
  guint32 n_folded;
} Answer;

static guint32
add_stack (Answer *answer, const GArray *frames)
{
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" FRAME_TYPE));
  g_autoptr (GVariant) stack = NULL;
  g_autoptr (GBytes) bytes = NULL;
  gpointer index;

  for (guint i = 0; i < frames->len; i++)
    {
      const ClewSite *site = &g_array_index (frames, ClewStackFrame, i).site;

      g_variant_builder_add (&builder, FRAME_TYPE, site->file, site->function, site->module,
                             site->line);
    }
  stack = g_variant_ref_sink (g_variant_builder_end (&builder));
  bytes = g_variant_get_data_as_bytes (stack);
  if (!g_hash_table_lookup_extended (answer->indices, bytes, NULL, &index))
    {
      index = GUINT_TO_POINTER (g_hash_table_size (answer->indices));
      g_hash_table_insert (answer->indices, g_steal_pointer (&bytes), index);
      g_variant_builder_add_value (&answer->stacks, stack);
    }
  return GPOINTER_TO_UINT (index);
}

static void
add_rank (Answer *answer, const Rank *rank)
{
  guint32 number = 0;

  if (rank->refusal.kind != CLEW_REFUSAL_NONE)
    {
      g_variant_builder_add (&answer->refusals, "(uuums)", rank->id.rank, rank->refusal.kind,
                             rank->refusal.number, rank->refusal.name);
      return;
    }
  for (guint i = 0; i < rank->threads->len; i++)
    {
      const GArray *samples = rank->threads->pdata[i];
      ClewStackState state = CLEW_STACK_SEEN;
      g_autoptr (GArray) frames = sum_up (answer->builds, samples, i == 0, &state);

      if (frames != NULL)
        g_variant_builder_add (&answer->threads, "(uuuu)", rank->id.rank, number++,
                               add_stack (answer, frames), state);
      else
        answer->n_folded += samples->len > 0;
    }
}

static void
clear_rank (gpointer data)
{
  Rank *rank = data;

  g_ptr_array_unref (rank->threads);
  g_clear_pointer (&rank->process, clew_process_stacks_free);
}

GVariant *
clew_host_stacks_serve (GBytes *request, int client)
{
  g_autoptr (GVariant) asked =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (REQUEST_TYPE), request, FALSE));
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (Rank));
  g_autoptr (GVariantIter) ids = NULL;
  g_autoptr (GHashTable) builds = g_hash_table_new_full (NULL, NULL, NULL, free_build);
  g_autoptr (GHashTable) indices =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  Answer answer = { builds, indices };
  Rank rank = { .agent = { -1 } };
  ClewSampling sampling;

  g_variant_get (asked, REQUEST_TYPE, &sampling.n_samples, &sampling.interval, &ids);
  sampling.n_samples = CLAMP (sampling.n_samples, 1, CLEW_MAX_SAMPLES);
  sampling.interval = sampling.interval > 0 ? MIN (sampling.interval, CLEW_MAX_SAMPLE_INTERVAL) : 0;
  g_array_set_clear_func (ranks, clear_rank);
  while (g_variant_iter_next (ids, "(uu)", &rank.id.rank, &rank.id.pid))
    {
      rank.threads = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
      g_array_append_val (ranks, rank);
    }
  sample_ranks (ranks, &(Order){ sampling, client });

  g_variant_builder_init (&answer.stacks, G_VARIANT_TYPE ("aa" FRAME_TYPE));
  g_variant_builder_init (&answer.threads, G_VARIANT_TYPE ("a(uuuu)"));
  g_variant_builder_init (&answer.refusals, G_VARIANT_TYPE ("a(uuums)"));
  for (guint i = 0; i < ranks->len; i++)
    add_rank (&answer, &g_array_index (ranks, Rank, i));
  return g_variant_new (ANSWER_TYPE, &answer.stacks, &answer.threads, &answer.refusals,
                        answer.n_folded);
}

/* The client's side */

GVariant *
clew_host_stacks_request (const GArray *ranks, ClewSampling sampling)
{
  return g_variant_new ("(ud@a(uu))", sampling.n_samples, sampling.interval,
                        g_variant_new_fixed_array (G_VARIANT_TYPE ("(uu)"), ranks->data, ranks->len,
                                                   sizeof (ClewRankProcess)));
}

static guint32
read_stack (GVariantIter *stack, ClewStackSet *set)
{
  g_autoptr (GArray) frames = clew_frames_new ();
  const char *file, *function, *module;
  guint32 line;

  while (g_variant_iter_next (stack, "(m&sm&sm&su)", &file, &function, &module, &line))
    {
      ClewStackFrame frame = { { clew_intern (file), clew_intern (function), clew_intern (module),
                                 line } };

      g_array_append_val (frames, frame);
    }
  return clew_stack_set_add_frames (set, frames);
}

void
clew_host_stacks_add_to_set (GBytes *answer, ClewStackSet *set)
{
  g_autoptr (GVariant) all =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (ANSWER_TYPE), answer, FALSE));
  g_autoptr (GArray) sites = clew_indices_new ();
  g_autoptr (GVariantIter) stacks = NULL;
  g_autoptr (GVariantIter) threads = NULL;
  g_autoptr (GVariantIter) refusals = NULL;
  GVariantIter *stack;
  ClewRefusal refusal;
  guint32 rank, number, index, state, n_folded;

  g_variant_get (all, ANSWER_TYPE, &stacks, &threads, &refusals, &n_folded);
  set->n_folded += n_folded;
  while (g_variant_iter_loop (stacks, "a" FRAME_TYPE, &stack))
    clew_indices_add (sites, read_stack (stack, set));
  while (g_variant_iter_next (threads, "(uuuu)", &rank, &number, &index, &state))
    if (rank < set->n_ranks && index < sites->len && state < CLEW_N_STACK_STATES)
      clew_stack_set_add_thread (
          set, (ClewSeenThread){ rank, number, CLEW_INDEX (sites, index), state });
  while (g_variant_iter_next (refusals, "(uuum&s)", &rank, &refusal.kind, &refusal.number,
                              &refusal.name))
    {
      g_autofree char *reason = clew_refusal_to_text (refusal);

      clew_stack_set_add_missing (set, rank, reason);
    }
}
