/* What one or more runs have in common. Alike phases share a motif, which a model writes as one
 * p-chain, and each run is nested loops of motifs. */
#pragma once

#include "clew-fold.h"
#include "clew-phases.h"

typedef enum
{
  CLEW_REPETITION_RULE_EXACT,
  CLEW_REPETITION_RULE_TURNS, /* loops that both send and receive go round any number of times */
  CLEW_REPETITION_RULE_LOOPS, /* all loops do */
  CLEW_REPETITION_RULE_BAG,   /* the symbols come in any number and order */
} ClewRepetitionRule;

/* What some ranks do in a motif. */
typedef struct
{
  guint32 body; /* in the structure's .chains */
  ClewRepetitionRule repetition;
  const char *function; /* nullable */
} ClewRole;

typedef struct
{
  guint32 rank;
  guint32 role;
} ClewRoleAssignment;

typedef enum
{
  CLEW_RULE_SAME,
  CLEW_RULE_OFFSET, /* round the ranks */
  CLEW_RULE_XOR,
  CLEW_N_RULES,
} ClewRule;

/* Where a motif's sends of one symbol go. */
typedef struct
{
  guint32 symbol;
  guint rules; /* a bit for each ClewRule that holds for all of them */
  gint32 operands[CLEW_N_RULES];
} ClewRoute;

typedef struct
{
  ClewPhaseKind kind;
  const char *function; /* nullable */
  GArray *roles;        /* ClewRole */
  /* ClewRoleAssignment, ascending; those of its first phase unless it is elastic. */
  GArray *assignments;
  GArray *routes;  /* ClewRoute */
  guint32 n_ranks; /* of the run that .assignments is for */
  gboolean has_everyone;
  gboolean is_plain;      /* no role is the start of another, so a choice among them is safe */
  gboolean is_reassigned; /* its phases differ in which rank has which role */
  GArray *lengths; /* nullable; guint32: for a stretch with no structure, each rank's events */
} ClewMotif;

typedef struct
{
  ClewEncoding *encoding;
  GArray *phases; /* ClewPhase */
  GArray *slices; /* ClewSlice */
  GArray *motifs; /* guint32, for each phase */
  guint32 body;   /* in the structure's .grammar */
} ClewPhasedRun;

typedef struct
{
  ClewAlphabet *alphabet;
  ClewGrammar *chains;  /* of symbols */
  ClewGrammar *grammar; /* of motifs */
  GPtrArray *motifs;
  GPtrArray *runs;
} ClewStructure;

/* With @is_literal, phases share a motif only if each rank has the very same symbols in them.
 * Returns: (transfer full): the structure, or NULL if it was cancelled. */
ClewStructure *clew_structure_new (ClewTrace *const *traces, guint n_traces, gboolean is_literal,
                                   GCancellable *cancellable, GError **error);
void clew_structure_free (ClewStructure *structure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewStructure, clew_structure_free)

/* Returns: (transfer none): a new motif with no roles, the last of the structure's. */
ClewMotif *clew_structure_add_motif (ClewStructure *structure, ClewPhaseKind kind, guint32 n_ranks);

/* Gives up the parts of each run that would take most words for fewest events, until a model of
 * the rest is of a size to read. */
void clew_structure_coarsen (ClewStructure *structure);

static inline const ClewSlice *
clew_phased_run_slices (const ClewPhasedRun *run, guint32 phase, guint *n_slices)
{
  const ClewPhase *own = &g_array_index (run->phases, ClewPhase, phase);

  *n_slices = own->n_slices;
  return &g_array_index (run->slices, ClewSlice, own->first_slice);
}

static inline const ClewRole *
clew_motif_role (const ClewMotif *motif, guint32 role)
{
  return &g_array_index (motif->roles, ClewRole, role);
}

/* Returns: the symbols of @slice, folded into a body of @chains. */
guint32 clew_fold_slice (ClewFolder *chains, const ClewPhasedRun *run, ClewSlice slice);
