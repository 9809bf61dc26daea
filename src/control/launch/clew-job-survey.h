/* How the ranks of a recorded job stand, from a glance at their files. */
#pragma once

#include "clew-base.h"

typedef struct
{
  guint n_in_use;
  guint n_unfinished; /* they run, have died, or were ended */
  guint n_cut_off;    /* their recording has stopped, so they may or may not be running */
  guint n_elsewhere;  /* on other hosts */
  guint64 size;       /* of the files */
  guint64 n_calls;    /* a guess, for ranks whose files are closed */
} ClewJobSurvey;

/* Counts those of @ranks, or of all if that is NULL, whose files at @path are of @run. */
ClewJobSurvey clew_job_survey (const char *path, guint64 run, const GArray *ranks);

/* Returns: whether the job takes too much memory or time to be checked unasked. */
gboolean clew_job_survey_is_large (const ClewJobSurvey *survey);
