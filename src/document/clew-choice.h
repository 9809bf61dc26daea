/* What the user picked, where that is no node: a few numbers, which are quick to note and can be
 * saved. Finding the calls and events that they stand for takes time that grows with the trace. */
#pragma once

#include "clew-timeline.h"

#define CLEW_NUMBERS_PER_PLACE 3
G_STATIC_ASSERT (sizeof (ClewPlace) == CLEW_NUMBERS_PER_PLACE * sizeof (guint32));

/* With each, the numbers that it has. */
typedef enum
{
  CLEW_SELECTED_NODE,   /* or nothing; it is no choice */
  CLEW_SELECTED_PLACES, /* ClewPlaces: a rank, a call and an event for each */
  CLEW_SELECTED_PAIR,   /* two ClewRankRanges: the senders and the receivers */
  CLEW_SELECTED_LINE,   /* the line */
  CLEW_SELECTED_LOOP,   /* the item's path */
  CLEW_SELECTED_RANKS,  /* the ranks, ascending */
  CLEW_SELECTED_STEPS,  /* the first in logical time, and one past the last */
  CLEW_N_SELECTION_KINDS,
} ClewSelectionKind;

typedef struct
{
  ClewSelectionKind kind;
  GArray *numbers;  /* guint32; NULL for a node */
  const char *text; /* interned, nullable: the file of a line, or the title of places */
} ClewChoice;

/* What a choice is a choice of. A view passes on the last two where it has them, and otherwise they
 * are worked out as needed. */
typedef struct
{
  ClewTrace *trace;
  ClewTree *tree;        /* nullable */
  GPtrArray *loop_items; /* nullable: those of the trace's ClewLoops */
  ClewTimeline *steps;   /* nullable: the logical one */
} ClewChoiceContext;

/* Returns: (transfer full) */
ClewChoice clew_choice_make (ClewSelectionKind kind, gconstpointer numbers, guint n_numbers,
                             const char *text);
ClewChoice clew_choice_copy (const ClewChoice *choice);
void clew_choice_clear (ClewChoice *choice);

/* Returns: (transfer full): the places of each rank's first call at @site. */
ClewChoice clew_choice_at_site (const ClewTrace *trace, guint32 site);

/* Any thread may call it. @title (out) gets words for the user, or NULL.
 * Returns: (transfer full): a finished subset; NULL if it was cancelled, or if @choice, as one from
 * a file may, names what the trace does not have. */
ClewSubset *clew_choice_resolve (const ClewChoice *choice, const ClewChoiceContext *context,
                                 char **title, GCancellable *cancellable);

/* The kinds' names in files. Any other name is that of CLEW_SELECTED_NODE. */
const char *clew_selection_kind_to_name (ClewSelectionKind kind);
ClewSelectionKind clew_selection_kind_from_name (const char *name);
