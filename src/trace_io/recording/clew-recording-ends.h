/* A rank's file of ends. */
#pragma once

#include "clew-recording-frames.h"

/* Returns: (transfer full) (element-type ClewWord): the items of all sound entries of the rank that
 * has @header, in the recording at @path. */
GArray *clew_recording_load_ends (const char *path, const ClewFileHeader *header);

/* What a rank's files tell at a glance, before `clew record` has sealed them. */
typedef enum
{
  CLEW_END_SUMMARY_UNREADABLE, /* also where its recording stopped early */
  CLEW_END_SUMMARY_RUNNING,
  CLEW_END_SUMMARY_FINISHED,
  CLEW_END_SUMMARY_DIED,       /* by its own doing */
  CLEW_END_SUMMARY_DROPPED,    /* by MPI with no error named, as when it loses a peer */
  CLEW_END_SUMMARY_TERMINATED, /* it may be running yet, but has written its stacks */
  CLEW_END_SUMMARY_SILENT,     /* it is gone, and left no word */
} ClewEndSummary;

/* Also fills in the rank's @header. */
ClewEndSummary clew_recording_summarize_end (const char *path, guint32 rank,
                                             ClewFileHeader *header);

/* Notes that the rank of @header went first, by @signal_number or else 0. */
void clew_recording_add_vanishing (const char *path, const ClewFileHeader *header,
                                   int signal_number, gboolean is_sure);
