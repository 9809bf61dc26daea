/* Folds the calls of one rank as they come. */
#pragma once

#include "clew-call-stream.h"
#include "clew-loops.h"

typedef struct _ClewRankFolder ClewRankFolder;

/* Of @trace, only the number of ranks and the sites are used. */
ClewRankFolder *clew_rank_folder_new (const ClewTrace *trace, guint32 rank);

/* Its data is a ClewRankFolder. */
extern const ClewCallSink clew_rank_folder_sink;

/* Frees @folder. Returns: (transfer full) */
ClewLoops *clew_rank_folder_finish (ClewRankFolder *folder);
