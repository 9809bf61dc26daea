/* One rank's file: its header, and the frames of its sound blocks. */
#pragma once

#include "clew-base.h"
#include "clew-format.h"

typedef enum
{
  CLEW_ENDING_WHOLE,   /* nothing that the rank did is missing, however it ended */
  CLEW_ENDING_RUNNING, /* the same, so far */
  CLEW_ENDING_LIMIT,
  CLEW_ENDING_FAILED, /* for the reason in .error */
  CLEW_ENDING_CUT,
  CLEW_ENDING_DAMAGED,
  CLEW_ENDING_UNREADABLE, /* not even the header; .error may say why */
  CLEW_ENDING_LATER,      /* of the later format in .header.version */
  CLEW_ENDING_FOREIGN,    /* of another run */
} ClewEnding;

typedef struct
{
  ClewFileHeader header;
  ClewEnding ending;
  int error;          /* an errno */
  ClewInstant latest; /* the last reading of both clocks */
  guint8 *frames;
  gsize length;
} ClewRankFile;

/* Fills @file from @rank's file in the recording at @path. Its .ending says how that went. */
void clew_rank_file_load (ClewRankFile *file, const char *path, guint32 rank);
void clew_rank_file_clear (ClewRankFile *file);

static inline gboolean
clew_rank_file_is_usable (const ClewRankFile *file)
{
  return file->ending < CLEW_ENDING_UNREADABLE;
}
