/* Inference: finds the phases of a run, folds them into loops, and writes the result as a model.
 *
 * Take a ring in which each rank, 500 times, sends to the right, receives from the left, and then
 * calls MPI_Allreduce.
 *
 * 1. Each event becomes a symbol that keeps only what timing cannot change (clew-encoding.h).
 *    Here every rank reads W_1 R_1 C_allreduce, 500 times.
 * 2. Collectives of all ranks cut the run into stretches, and a stretch is cut again wherever no
 *    message crosses (clew-phases.h, clew-levels.h). That gives 1000 phases.
 * 3. Alike phases share a motif, and what a rank does in a motif is its role (clew-structure.h).
 *    Here there are two motifs, A = W_1 R_1 and B = C_allreduce, with one role each.
 * 4. The sequence of motifs is folded into loops (clew-fold.h): A B A B ... becomes (A B)^500.
 * 5. Each motif is written as a p-chain, and each loop as a pt-chain (clew-write-model.h):
 *
 *      pch shift = W_1[peer == (pid + 1) mod nprocs] R_1 onall PROCS;
 *      pch allreduce = C_allreduce onall PROCS;
 *      ptch step = < shift allreduce >;
 *      match run = < step^500 > end;
 *
 * These steps are heuristics, so this file runs the real matcher on each candidate, and returns
 * only a model that matched every event. The first candidate claims the most. Where an order
 * "< >" fails, it is left out. Where the events do not fit, the runs become alternatives, and
 * after that phases share a motif only if they are identical. */
#include "clew-infer.h"

#include "clew-write-model.h"

/* Each order that fails costs a match. After so many, no order is asserted at all. */
#define MOST_UNORDERED 24

typedef enum
{
  VERDICT_FITS,
  VERDICT_UNORDERED, /* it would, but for an order, which the style now leaves out */
  VERDICT_MISFITS,
} Verdict;

typedef struct
{
  ClewTrace *const *traces;
  guint n_traces;
  GCancellable *cancellable;
  const char *name;
  ClewScript **kept; /* nullable; gets the script that fits the only trace */
} Job;

static Verdict
judge (const Job *job, ClewTrace *trace, const char *text, ClewModelStyle *style)
{
  g_autoptr (ClewScript) script = clew_script_new (trace);
  const ClewMatch *match;
  const char *parent;

  if (!clew_script_run (script, job->name, text, job->cancellable, NULL))
    return VERDICT_MISFITS;
  match = ((const ClewResult *) clew_script_get_results (script)->pdata[0])->match;
  if (match->status == CLEW_SEARCH_FAILED || match->unmatched + match->skipped > 0)
    return VERDICT_MISFITS;
  if (match->status == CLEW_MATCHED)
    {
      if (job->kept != NULL)
        *job->kept = g_steal_pointer (&script);
      return VERDICT_FITS;
    }
  parent = clew_tree_name (match->tree, match->tree->nodes[match->later].parent);
  style->asserts_order = g_hash_table_add (style->unordered, (gpointer) parent)
                         && g_hash_table_size (style->unordered) < MOST_UNORDERED;
  return VERDICT_UNORDERED;
}

/* Returns: (transfer full) (nullable): a model that fits. */
static char *
try_style (const Job *job, ClewStructure *structure, gboolean keeps_runs_apart)
{
  g_autoptr (GHashTable) unordered = g_hash_table_new (NULL, NULL);
  ClewModelStyle style = { keeps_runs_apart, TRUE, unordered };

  for (;;)
    {
      g_autofree char *text = clew_write_model (structure, &style);
      Verdict verdict = VERDICT_FITS;

      for (guint i = 0; i < job->n_traces && verdict == VERDICT_FITS; i++)
        verdict = judge (job, job->traces[i], text, &style);
      if (verdict != VERDICT_UNORDERED)
        return verdict == VERDICT_FITS ? g_steal_pointer (&text) : NULL;
    }
}

static char *
infer (const Job *job, GError **error)
{
  for (int is_literal = FALSE; is_literal <= TRUE; is_literal++)
    {
      g_autoptr (ClewStructure) structure =
          clew_structure_new (job->traces, job->n_traces, is_literal, job->cancellable, error);
      char *text;

      if (structure == NULL)
        return NULL;
      clew_structure_coarsen (structure);
      text = try_style (job, structure, FALSE);
      if (text == NULL && job->n_traces > 1)
        text = try_style (job, structure, TRUE);
      if (text != NULL)
        return text;
    }
  if (!g_cancellable_set_error_if_cancelled (job->cancellable, error))
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE, _ ("no model that fits could be inferred"));
  return NULL;
}

char *
clew_infer (ClewTrace *const *traces, guint n_traces, GCancellable *cancellable, GError **error)
{
  return infer (&(Job){ traces, n_traces, cancellable, "inferred" }, error);
}

char *
clew_infer_and_run (ClewTrace *trace, const char *name, ClewScript **script,
                    GCancellable *cancellable, GError **error)
{
  return infer (&(Job){ &trace, 1, cancellable, name, script }, error);
}
