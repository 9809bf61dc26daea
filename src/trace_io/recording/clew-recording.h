/* Recordings: the folders that `clew record` writes. */
#pragma once

#include "clew-call-stream.h"

gboolean clew_recording_sniff (const char *path);

/* Reads as much as is sound, also of a job that is still running; notes say what is missing.
 * Returns: (transfer full): the trace, or NULL with an @error that names the file. */
ClewTrace *clew_recording_read (const char *path, GCancellable *cancellable, GError **error);

/* Checks all its blocks, but reads no call.
 * Returns: the number of its ranks if every one is there, has ended and has lost nothing; else 0.
 */
guint32 clew_recording_count_if_whole (const char *path);

/* A recording whose calls are read as streams, in memory that does not grow with their number. */
typedef struct _ClewReading ClewReading;

/* Reads all but the calls. @path and @cancellable must outlive the result, and the meter then
 * counts what is streamed. Returns: (transfer full): NULL with an @error that names the file. */
ClewReading *clew_reading_new (const char *path, GCancellable *cancellable, GError **error);
void clew_reading_free (ClewReading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewReading, clew_reading_free)

/* Returns: (transfer none): a trace of which only the number of ranks, the sites and the notes may
 * be used. */
const ClewTrace *clew_reading_get_outline (const ClewReading *reading);

/* Gives @sink the calls of @rank. Threads may stream different ranks at once. Times are by the
 * rank's own host: no message sets them right. */
void clew_reading_stream (ClewReading *reading, guint32 rank, const ClewCallSink *sink,
                          gpointer data);

/* Adds the notes on what the recording lacks, which is known once it has been streamed. */
void clew_reading_add_notes (ClewReading *reading);

/* A recording can be read in shares, by processes that each touch only their own ranks' files.
 * Each surveys its @ranks first, since ranks on one host scale their clock together.
 * Returns: (transfer full): bytes that only the same build can read. */
GBytes *clew_recording_survey (const char *path, const guint32 *ranks, guint n_ranks);

/* @surveys are those of all the ranks that have a file, joined in ascending order.
 * Returns: (transfer full): a reading in which only ranks from @first to before @end have calls. */
ClewReading *clew_reading_new_for_share (const char *path, GBytes *surveys, guint32 first,
                                         guint32 end, GError **error);

/* Returns: (transfer full) (element-type guint32): the ranks that have a file, ascending. */
GArray *clew_recording_list_ranks (const char *path);

/* Returns: (transfer full): the path of @rank's file. */
char *clew_recording_rank_path (const char *path, guint32 rank);

/* Returns: (transfer full): the path of @rank's file of ends. */
char *clew_recording_end_path (const char *path, guint32 rank);
char *clew_recording_readings_path (const char *path, guint32 rank);

/* Returns: the run that wrote @rank's file, or 0 if that cannot be told. */
guint64 clew_recording_rank_run (const char *path, guint32 rank);

/* Seals the file of a rank that died, and gives back the space that it had allocated ahead. A
 * file that is finished, or still in use, stays as it is. Returns: FALSE if it is still in use. */
gboolean clew_recording_seal_rank (const char *path, guint32 rank);

/* Finds the source lines of all call sites and keeps them in the recording, so that it outlives
 * the program's binaries. It also keeps the checksums of their files, and if asked copies those.
 * Returns: FALSE with an @error if a copy is missing. */
gboolean clew_recording_keep_lines (const char *path, gboolean copies_sources,
                                    GCancellable *cancellable, GError **error);

/* A command may run several MPI jobs, which are numbered from 1. Each is a recording of its own.
 * Returns: (transfer full): the folder of job @number, which for the first is @path itself. */
char *clew_recording_job_path (const char *path, guint number);

/* Returns: (transfer full) (element-type guint32): the jobs that have a file of @run, ascending. */
GArray *clew_recording_list_jobs (const char *path, guint64 run);

/* Returns: the run of the lowest rank that can be read, or 0. */
guint64 clew_recording_get_run (const char *path);

/* Returns: whether @path is the sub-folder of a second or later job. */
gboolean clew_recording_is_later_job (const char *path);

/* Returns: (transfer full) (nullable): the recording of which @path is the job @number, if a
 * `clew record` is writing it, or was killed while it did. */
char *clew_recording_find_in_progress (const char *path, guint *number);

/* Returns: (transfer full) (nullable): a note, if the job at @path is not all that the command ran.
 */
char *clew_recording_describe_jobs (const char *path);

/* What ended a job. */
typedef enum
{
  CLEW_ENDED_BY_ITSELF, /* or nothing has, so far */
  CLEW_ENDED_BY_TIMEOUT,
  CLEW_ENDED_BY_WATCHDOG,
  /* SIGTERM, SIGINT, SIGHUP or SIGQUIT came to `clew record`. If that was a rank itself, the signal
   * may also be the launcher's answer to the death of another rank. */
  CLEW_ENDED_BY_SIGNAL,
  CLEW_ENDED_BY_USER, /* the window's Terminate, or other cancelling */
} ClewEndedBy;

/* How a recording was made. Nothing in it may be run without the user's consent. */
typedef struct
{
  GStrv command; /* NULL, like .directory, for a user who may not read it */
  char *directory;
  gboolean is_one_rank; /* the command is a rank's own: the launcher started `clew record` */
  gint64 started;       /* the command's start, by g_get_real_time; 0 if unknown */
  double seconds;       /* that the job took; 0 if it was not seen to end */
  ClewEndedBy ended_by;
  gboolean has_status; /* Clew started the launcher for this job alone, and saw it end */
  int status;          /* the launcher's, as a shell gives it */
  int launcher_signal; /* the signal that the launcher itself died of, or 0 */
} ClewManifest;

/* Returns: (transfer full) (nullable): the manifest of the recording at @path. */
ClewManifest *clew_manifest_load (const char *path);

/* Returns: (transfer full): the path of @file, as the command saw it. @manifest is nullable. */
char *clew_manifest_locate (const ClewManifest *manifest, const char *file);

/* The command may hold secrets, so only the owner may read it. */
gboolean clew_manifest_save (const ClewManifest *manifest, const char *path, GError **error);
gboolean clew_manifest_save_as (const ClewManifest *manifest, const char *file, GError **error);
void clew_manifest_free (ClewManifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewManifest, clew_manifest_free)

/* Returns: (transfer full): @command as one would type it into a shell. */
char *clew_command_to_text (const char *const *command);
