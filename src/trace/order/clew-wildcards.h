/* A step of pairing: which messages went to wildcard receives that were freed or never completed,
 * and so have no status to tell. */
#pragma once

#include "clew-table.h"
#include "clew-trace.h"

/* A receive or probe that names its channel. */
typedef struct
{
  guint32 call;   /* that gave it its place; it never falls along a channel */
  guint32 *place; /* among the channel's messages */
  gboolean takes_place;
  gboolean is_placed; /* its place is known already, and does not move */
} ClewChannelPost;

/* A channel with more sends than completed receives. */
typedef struct
{
  const guint32 *sends;
  guint32 n_sends;
  guint32 n_spare;
  const ClewShape *shape; /* of one of its sends */
  GArray *posts;          /* ClewChannelPost, by place */
} ClewSpareChannel;

/* Returns: whether @aside is such a receive. */
gboolean clew_aside_is_unseen_wildcard (const ClewTrace *trace, const ClewAside *aside);

/* Returns: the number in @table of what @receiver takes from @sender with @shape's communicator and
 * tag, where @flags makes wildcards of the sender or the tag. */
guint32 clew_number_receive_pattern (ClewTable *table, guint32 receiver, gint32 sender,
                                     const ClewShape *shape, guint flags);

/* Sets the .send of each such receive whose message is certain, and moves up the places of the
 * posts that came after it on that channel. @channels holds ClewSpareChannel. */
void clew_pair_unseen_wildcards (ClewTrace *trace, const GArray *channels);
