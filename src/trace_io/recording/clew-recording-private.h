/* What the parts of the recording's reader share. It works in four steps:
 *
 *   1. each rank's file is loaded and its facts are gathered, in parallel;
 *   2. the ranks' sites, communicators and clocks are merged, in an order that is always the same;
 *   3. each rank's calls become a log, in parallel, or else go to a stream, which is the end;
 *   4. the trace is paired, and the clocks of different hosts are set right by its messages. */
#pragma once

#include "clew-builder.h"
#include "clew-clocks.h"
#include "clew-lines.h"
#include "clew-recording-frames.h"
#include "clew-recording.h"

/* A communicator as one of its members knows it. */
typedef struct
{
  guint32 index; /* in the trace */
  gboolean is_inter;
  gboolean has_outsiders;
  const gint32 *peers; /* world ranks or CLEW_OUTSIDER: the remote group, if there is one */
  guint32 n_peers;
  guint32 neighbours; /* a list */
  guint32 others;     /* a list of the peers but for this rank; CLEW_NONE until it is needed */
  guint32 site;       /* of the call that made it, once that has been read */
} ClewLocalComm;

/* Turns one host's ticks into the trace's time. */
typedef struct
{
  double start;       /* when the first rank on the host started */
  guint64 first_tick; /* how much later this rank did */
  double nanoseconds_per_tick;
} ClewScale;

typedef struct
{
  guint32 rank;
  ClewRankFile file;
  GArray *facts;       /* ClewWord: the items of all its facts */
  guint32 main_thread; /* the one that initialised MPI */

  GArray *sites; /* guint32: for each of its own numbers, the trace's */
  GArray *comms; /* ClewLocalComm, by its own numbers */
  GArray *ends;  /* ClewEnd, with the system's IDs for threads, and ticks for times */
  ClewScale scale;
  guint32 clock; /* a number from 0, shared by the ranks that read the same clocks */

  guint32 traits;       /* the ClewMpiTraits of all its calls */
  gboolean has_threads; /* more than one made calls */
} ClewRankSource;

struct _ClewReading
{
  const char *path;
  GCancellable *cancellable;
  ClewRankSource *sources; /* for each file, by rank */
  guint32 n_sources;
  guint32 n_ranks;
  guint32 n_clocks;
  gint64 loaded;          /* when the files were, by g_get_real_time */
  gboolean by_completion; /* ranks with threads pair receives as they complete, not as posted */
  ClewBuilder *builder;
  GPtrArray *groups; /* owns each ClewLocalComm.peers */
};

/* Only sources with a usable file. */
/* NOLINTBEGIN(bugprone-macro-parentheses): @source is a name to declare */
#define CLEW_FOREACH_SOURCE(source, reading)                                                       \
  for (ClewRankSource *source = (reading)->sources;                                                \
       source < (reading)->sources + (reading)->n_sources; source++)                               \
    if (clew_rank_file_is_usable (&source->file))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline ClewItems
clew_rank_source_facts (const ClewRankSource *source)
{
  return clew_items_of_words (source->facts);
}

/* The thread that initialised MPI and the recorder's first one change places.
 * Returns: the trace's number for the recorder's @thread. */
static inline guint32
clew_rank_source_thread (const ClewRankSource *source, guint32 thread)
{
  if (thread == source->main_thread)
    return 0;
  return thread == 0 ? source->main_thread : thread;
}

static inline gint64
clew_scale_time (const ClewScale *scale, guint64 ticks)
{
  double time = scale->start + (double) (scale->first_tick + ticks) * scale->nanoseconds_per_tick;

  return time < CLEW_LATEST_TIME ? (gint64) time : CLEW_LATEST_TIME;
}

/* Returns: for how many nanoseconds a running rank had been recorded when its file was read. */
static inline double
clew_rank_source_age (const ClewRankSource *source, const ClewReading *reading)
{
  double now =
      source->file.lags ? (double) source->file.beat.wall : (double) reading->loaded * 1000;

  return now - (double) source->file.header.wall;
}

/* Returns: (transfer none): the module that a MODULE @item names. */
ClewModule *clew_lines_get_item_module (ClewLines *lines, const ClewItem *item);

/* Returns: the frame that a PYTHON_SITE @item names, without its caller. */
ClewSite clew_item_get_python_site (const ClewItem *item);

void clew_reading_clear (ClewReading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewReading, clew_reading_clear)

/* Calls @func for each source with a usable file, on all processors. */
typedef void (*ClewRankSourceFunc) (ClewRankSource *source, ClewReading *reading);
void clew_reading_in_parallel (ClewReading *reading, ClewRankSourceFunc func);

/* Starts a stage of the meter that counts the bytes of all files once. */
void clew_reading_begin_stage (const ClewReading *reading, const char *stage);

/* Step 1: the sources, and then their facts. Checking fails unless the files hold a run. */
void clew_reading_load_files (ClewReading *reading);
gboolean clew_reading_check_files (ClewReading *reading, GError **error);
void clew_rank_source_gather_facts (ClewRankSource *source, ClewReading *reading);

/* Step 2, which makes a new builder, and its parts. */
void clew_reading_merge (ClewReading *reading);
void clew_reading_merge_sites (ClewReading *reading);
void clew_rank_source_merge_ends (ClewRankSource *source, ClewReading *reading, ClewLines *lines);
void clew_reading_merge_checksums (ClewReading *reading, ClewLines *lines);
void clew_reading_set_job_end (const ClewReading *reading, const ClewManifest *manifest);
void clew_reading_merge_comms (ClewReading *reading);
void clew_reading_merge_tags (ClewReading *reading);
void clew_reading_scale_clocks (ClewReading *reading);

/* Step 3. With a @stream (nullable), the log gets no calls. */
void clew_rank_source_read_calls (ClewRankSource *source, ClewReading *reading,
                                  ClewCallStream *stream);
void clew_rank_source_add_ends (const ClewRankSource *source, const ClewReading *reading);

/* Step 4. */
void clew_reading_place_comms (ClewReading *reading);
void clew_reading_note_threads (const ClewReading *reading, ClewTrace *trace);
void clew_recording_note_partitions (ClewTrace *trace);
void clew_reading_align_clocks (const ClewReading *reading, ClewTrace *trace);
