/* The roles of elastic motifs, whose counts differ from run to run. */
#pragma once

#include "clew-structure.h"

/* Gives each rank of each elastic motif the strictest short role that fits all that it did. */
void clew_structure_assign_elastic_roles (ClewStructure *structure);

/* Returns: whether @term goes round any number of times in a role of that @repetition. */
gboolean clew_term_is_free (const ClewStructure *structure, ClewTerm term,
                            ClewRepetitionRule repetition);

/* A walk along one rank's events. */
typedef struct
{
  const ClewTrace *trace;
  guint32 at;
  guint32 end;
  guint32 missed_at; /* the furthest place where a symbol did not fit */
  guint32 missed;    /* the first such symbol there, or CLEW_NONE */
} ClewWalk;

/* Moves @walk on as the language's matcher would. Returns: whether @role matches. */
gboolean clew_role_follow (const ClewStructure *structure, const ClewRole *role, ClewWalk *walk);
