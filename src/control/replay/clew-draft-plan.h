/* A plan while it is being made. */
#pragma once

#include "clew-planner.h"
#include "clew-stack.h"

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
  guint32 number;
  CLEW_STACK (ClewPlanStep) steps;
  CLEW_STACK (double) wtimes;
  ClewIndexStack open;    /* the steps that have not returned, outermost first */
  ClewIndexStack awaited; /* the slots of the latest call that waits */
  guint32 wtime_step;     /* of the present poll run, or CLEW_NONE */
} ClewDraftThread;

typedef struct
{
  GPtrArray *threads; /* ClewDraftThread; the first initialised MPI */
  GArray *words;      /* ClewWord: the call keys */
  CLEW_STACK (ClewPlanMatch) matches;
  CLEW_STACK (ClewPosting) postings; /* empty if all calls are forced */
  guint32 first_call;                /* after MPI_Init */
  guint32 n_calls;
  gboolean has_finalized;
} ClewDraftPlan;

/* Fills @draft with all that @file holds after MPI_Init, as far as it is sound. */
void clew_draft_plan_read (ClewDraftPlan *draft, const ClewRankFile *file,
                           const ClewPlanOptions *options);
void clew_draft_plan_clear (ClewDraftPlan *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewDraftPlan, clew_draft_plan_clear)
