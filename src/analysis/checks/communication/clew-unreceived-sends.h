/* Point-to-point sends that no completed receive has taken. */
#pragma once

#include "clew-bits.h"
#include "clew-trace.h"

typedef struct
{
  GArray *sends;    /* guint32: those that the posted receives leave over, by destination */
  guint64 *claimed; /* a bit for each event: an unfinished receive would, or might, take it */
  guint64 *served;  /* a bit for each aside: an unfinished receive or probe that has its message */
  /* A wildcard that was never completed took a message, nobody can tell which, and its rank
   * received more afterwards. So some receives may have got a later message than they are paired
   * with. */
  gboolean has_guesses;
} ClewUnreceivedSends;

ClewUnreceivedSends *clew_unreceived_sends_new (const ClewTrace *trace);
void clew_unreceived_sends_free (ClewUnreceivedSends *unreceived);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewUnreceivedSends, clew_unreceived_sends_free)

/* Returns: whether a receive of shape @posted fits the tag of @send. */
static inline gboolean
clew_tag_fits (const ClewShape *posted, const ClewShape *send)
{
  return (posted->flags & CLEW_SHAPE_ANY_TAG)
         || (posted->tag == send->tag && posted->word == send->word);
}

static inline gboolean
clew_source_fits (const ClewShape *posted, const ClewShape *send)
{
  return (posted->flags & CLEW_SHAPE_ANY_SOURCE) || posted->peer == (gint32) send->rank;
}

/* Returns: whether the call is a probe that keeps its message from every other receive. */
static inline gboolean
clew_call_takes_message (const ClewSignature *signature)
{
  return signature->info->number == CLEW_MPI_MPROBE || signature->info->number == CLEW_MPI_IMPROBE;
}
