/* The regions that one thread is in, and the signatures of the calls that it makes there. */
#pragma once

#include "clew-otf2-rank.h"
#include "clew-stack.h"

typedef struct
{
  guint32 reference;
  const ClewOtf2Region *region;
  guint32 site; /* a user region's own, or CLEW_NONE until a call needs it */
  guint32 call;
  guint32 signature_index;
  guint64 repeats;
  gboolean has_records;
} ClewOtf2Frame;

/* All that a call's signature follows from, on one thread. */
typedef struct
{
  const char *name;
  const ClewSite *source;
  const ClewOtf2Region *around; /* only with a .source, which it names the function of */
  guint32 caller;               /* the site of the other regions around it */
  guint32 flags;
} ClewOtf2Origin;

typedef struct
{
  ClewOtf2Origin origin;
  gboolean is_known;
  guint32 index; /* of .signature in the log */
  ClewSignature signature;
} ClewOtf2Recent;

#define CLEW_OTF2_N_RECENT 32

typedef struct
{
  guint32 thread;
  CLEW_STACK (ClewOtf2Frame) frames;
  /* The latest call, if it has not returned. An earlier one has only lost its LEAVE. */
  guint32 open_call;
  ClewSignature open_signature;
  ClewOtf2Recent
      recent[CLEW_OTF2_N_RECENT]; /* they spare most calls the builder's lock and tables */
} ClewOtf2Stack;

static inline ClewOtf2Frame *
clew_otf2_frame (const ClewOtf2Stack *stack, guint depth)
{
  return &stack->frames.items[depth];
}

/* Returns: (transfer none): the signature, which is good until the next call. */
const ClewOtf2Recent *clew_otf2_find_signature (ClewOtf2Rank *rank, ClewOtf2Stack *stack,
                                                const char *name, const ClewOtf2Record *record);
