/* Writes motifs as p-chains. */
#pragma once

#include "clew-draft.h"
#include "clew-structure.h"

/* Returns: a name for what @motif does, from its first tag. */
const char *clew_motif_word (const ClewStructure *structure, const ClewMotif *motif);

/* Returns: the name that suits @motif: its function's, or else its word. */
const char *clew_motif_name (const ClewStructure *structure, const ClewMotif *motif);

/* Appends the chain of a motif that is not elastic. */
void clew_motif_append_chain (GString *out, const ClewStructure *structure, const ClewMotif *motif);

/* Adds the motif's `pch` to @draft, after any chains that it uses. Returns: its name. */
const char *clew_motif_define (ClewDraft *draft, const ClewStructure *structure,
                               const ClewMotif *motif);

/* Appends "R_1", or "(R_1 | R_2)". */
void clew_event_symbol_append (GString *out, const ClewEventSymbol *symbol);
