/* One look at a running job. It never changes once it is handed out, and its texts are interned. */
#pragma once

#include "clew-trace.h"
#include "clew.h"

/* The first three are in the order of ClewUse. */
typedef enum
{
  CLEW_RANK_COMPUTING,
  CLEW_RANK_COMMUNICATING,
  CLEW_RANK_WAITING,
  CLEW_RANK_SILENT, /* it does not answer, or was never reached */
  CLEW_RANK_ENDED,
  CLEW_N_RANK_STATES,
} ClewRankState;

typedef struct
{
  ClewRankState state; /* what it did for most of the window */
  const char *host;    /* nullable */
  guint32 host_index;  /* or CLEW_NONE */
  int pid;
  int nice;
  clew_figures figures;
  const char *call; /* nullable: the latest that it entered */
  gboolean is_inside;
  gint64 age; /* of that call, in nanoseconds */
  ClewSite site;
} ClewRankSample;

typedef struct
{
  const char *name;
  guint32 n_ranks;
  gboolean is_known; /* its relay has answered, and so the rest holds */
  guint32 n_cores;
  double load;
  guint64 memory;
  guint64 available;
  double received; /* bytes a second, on all its networks */
  double sent;
} ClewHostSample;

typedef struct
{
  const char *job;
  gint64 time;    /* microseconds since 1970 */
  double seconds; /* since the monitor came */
  guint32 n_ranks;
  ClewRankSample *ranks;
  GArray *hosts; /* ClewHostSample */
} ClewSample;

ClewSample *clew_sample_new (const char *job, guint32 n_ranks);
ClewSample *clew_sample_ref (ClewSample *sample);
void clew_sample_unref (ClewSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewSample, clew_sample_unref)

/* Returns: (transfer full): "melt-3fa2c1: 3 computing, 1 waiting". */
char *clew_sample_describe (const ClewSample *sample);

/* Returns: (transfer none): "computing", marked for translation but not translated. */
const char *clew_rank_state_name (ClewRankState state);

/* Returns: (transfer none) (nullable): the call that it is in, or that it keeps making. */
const char *clew_rank_sample_get_call (const ClewRankSample *rank);

/* Appends "MPI_Recv for 12 s", "after MPI_Send", or nothing. */
void clew_rank_sample_append_call (GString *out, const ClewRankSample *rank);

static inline gboolean
clew_rank_sample_has_figures (const ClewRankSample *rank)
{
  return rank->state < CLEW_RANK_SILENT;
}

static inline ClewHostSample *
clew_sample_host (const ClewSample *sample, guint index)
{
  return &g_array_index (sample->hosts, ClewHostSample, index);
}

/* Returns: what it sends, receives and puts into collectives, together. */
static inline clew_rate
clew_figures_traffic (const clew_figures *figures)
{
  return (clew_rate){
    figures->sent.messages + figures->received.messages + figures->collective.messages,
    figures->sent.bytes + figures->received.bytes + figures->collective.bytes,
  };
}
