/* Notices that ranks of a recorded job have made no file. */
#pragma once

#include "clew-base.h"

typedef struct _ClewMissingRanks ClewMissingRanks;

/* @cause says why a rank might run without the recorder, on a host that sees the folder. */
typedef struct
{
  const char *path; /* of the recording */
  guint64 run;
  const char *cause;
  void (*warn) (const char *message);
} ClewMissingRanksOptions;

ClewMissingRanks *clew_missing_ranks_new (const ClewMissingRanksOptions *options);
void clew_missing_ranks_free (ClewMissingRanks *watch);

/* Call it about twice a second while the command runs. It warns once for each job. */
void clew_missing_ranks_look (ClewMissingRanks *watch);

/* Warns of what it has not yet, once the command has ended or @has_failed. */
void clew_missing_ranks_conclude (ClewMissingRanks *watch, gboolean has_failed);
