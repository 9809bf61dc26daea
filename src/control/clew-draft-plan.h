/* A plan while it is being made. */
#pragma once

#include "clew-planner.h"

/* What is known of an operation beside its ClewPlanMatch, which has the same index. */
typedef struct
{
  guint32 call;
  guint32 last_call; /* that saw it end, or CLEW_NONE */
  gint32 comm;       /* as posted; CLEW_NO_COMM unless it receives or probes */
  gint32 source;
  gint32 tag;
} ClewPosting;

typedef struct
{
  GArray *steps;      /* ClewStep */
  GArray *wtimes;     /* double */
  GArray *open;       /* guint32: the steps that have not returned, outermost first */
  GArray *awaited;    /* guint32: the slots of the latest call that waits */
  guint32 wtime_step; /* of the present lull, or CLEW_NONE */
} ClewDraftThread;

typedef struct
{
  GPtrArray *threads; /* ClewDraftThread; the first initialised MPI */
  GArray *words;      /* ClewWord: the gists */
  GArray *matches;    /* ClewPlanMatch */
  GArray *postings;   /* ClewPosting */
  guint32 first_call; /* after MPI_Init */
  guint32 n_calls;
  gboolean has_finalized;
} ClewDraftPlan;

/* Fills @draft with all that @file holds after MPI_Init, as far as it is sound. */
void clew_draft_plan_read (ClewDraftPlan *draft, const ClewRankFile *file, gboolean can_stop);
void clew_draft_plan_clear (ClewDraftPlan *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewDraftPlan, clew_draft_plan_clear)

#define CLEW_STEP(thread, i) (&g_array_index ((thread)->steps, ClewStep, i))
#define CLEW_MATCH(draft, i) (&g_array_index ((draft)->matches, ClewPlanMatch, i))
#define CLEW_POSTING(draft, i) (&g_array_index ((draft)->postings, ClewPosting, i))
