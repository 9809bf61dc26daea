/* One rank's file: its header, and the frames of its sound blocks, one block at a time. */
#pragma once

#include "clew-recording-heartbeat.h"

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
  char *path;
  gsize length;      /* of the frames that were sound when it was loaded */
  gboolean is_blank; /* it is unreadable, but may only have yet to be written */
  gboolean lags;     /* its rank runs on another host, and was read as far as .beat vouches for */
  ClewHeartbeat beat;
} ClewRankFile;

/* Fills @file from @rank's file in the recording at @path, and checks all its blocks. Its .ending
 * says how that went. */
void clew_rank_file_load (ClewRankFile *file, const char *path, guint32 rank);
void clew_rank_file_clear (ClewRankFile *file);

/* What a rank's file shows at a glance, with no frame read. */
typedef struct
{
  ClewFileHeader header;
  gboolean is_in_use;  /* by its lock, which another host's rank may hold unseen */
  gboolean is_beating; /* on another host. That lasts for some seconds after a rank is killed */
  ClewHeartbeat beat;  /* if so */
  guint64 size;
  ClewBlockState state; /* of its last block */
  guint64 n_completed;  /* if that is open */
} ClewRankStatus;

/* Returns: whether the header is sound. .is_in_use is set in any case. */
gboolean clew_rank_status_read (ClewRankStatus *status, const char *path, guint32 rank);

/* Returns: whether the recording stopped while the rank went on. */
static inline gboolean
clew_rank_status_is_cut_off (const ClewRankStatus *status)
{
  return status->state == CLEW_BLOCK_LIMIT || status->state == CLEW_BLOCK_FAILED;
}

typedef struct _ClewBlocks ClewBlocks;

/* Returns: (transfer full): a pass over @file's frames. It goes no further than the loading did,
 * though the rank may have. */
ClewBlocks *clew_blocks_new (const ClewRankFile *file);
void clew_blocks_free (ClewBlocks *blocks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewBlocks, clew_blocks_free)

/* Returns: (transfer none) (nullable): the next @size bytes, which are good until the next call. */
const guint8 *clew_blocks_next (ClewBlocks *blocks, gsize *size);

static inline gboolean
clew_rank_file_is_usable (const ClewRankFile *file)
{
  return file->ending < CLEW_ENDING_UNREADABLE;
}
