/* A deadlock's ranks, each with the one thing that best explains its wait. */
#pragma once

#include "clew-near-miss.h"
#include "clew-standstill.h"

typedef struct
{
  const ClewLack *lack; /* NULL for a rank that is not stuck */
  ClewNearMiss near_miss;
  guint32 awaited; /* one rank that it waits for in vain, or CLEW_NONE */
  ClewHangRole role;
  guint32 group; /* or CLEW_NONE */
} ClewHungRank;

typedef struct
{
  const ClewChecker *checker;
  const GArray *waiters;
  ClewHungRank *ranks;
} ClewHang;

/* Writes the text and places of a finding that has its groups. */
void clew_hang_describe (const ClewHang *hang, ClewFinding *finding);
