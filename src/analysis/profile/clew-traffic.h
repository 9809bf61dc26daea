/* Who sent how much to whom, and who waited for whom. Only pairs of ranks that have anything to do
 * with each other take room. It never changes. */
#pragma once

#include "clew-amount.h"
#include "clew-idle-index.h"

typedef enum
{
  CLEW_MEASURE_COUNT,
  CLEW_MEASURE_BYTES,
  CLEW_MEASURE_IDLE, /* the nanoseconds that .to waited for .from, in any call */
  CLEW_N_MEASURES,
} ClewMeasure;

/* The sums saturate. */
typedef struct
{
  guint64 of[CLEW_N_MEASURES];
} ClewLoad;

typedef struct
{
  guint32 from;
  guint32 to;
  ClewLoad load;
} ClewTrafficEdge;

/* Class 0 holds the empty messages, and class k those from 2^(k-1) bytes to less than twice that.
 */
#define CLEW_N_SIZE_CLASSES 65

typedef struct
{
  ClewLoad load;   /* its idle time is that spent on these messages, at either end */
  guint32 example; /* an event of one of them, in the plain trace */
} ClewSizeClass;

typedef struct
{
  ClewIdleIndex *idle_index;
  char *title;   /* of the part of the run */
  GArray *links; /* ClewTrafficEdge, by .from and then .to */
  ClewLoad total;
  ClewLoad collectives; /* the C events, which have no peer, and the bytes that they put in */
  ClewSizeClass sizes[CLEW_N_SIZE_CLASSES];
} ClewTraffic;

/* A period has the messages that were sent in it, and the idle time that passed in it. A subset has
 * the messages of which it has either end, and the idle time of its own events.
 * Returns: (transfer full): NULL if it was cancelled. */
ClewTraffic *clew_traffic_new (ClewIdleIndex *idle_index, const ClewRunPart *part,
                               GCancellable *cancellable);
void clew_traffic_free (ClewTraffic *traffic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewTraffic, clew_traffic_free)

/* Returns: the index of the first link that is not before @from, @to. */
guint clew_traffic_seek (const ClewTraffic *traffic, guint32 from, guint32 to);

/* Returns: (transfer full) (element-type guint32): the indices of at most @most of @links
 * (element-type ClewTrafficEdge), the heaviest first, and none that has nothing of @measure. */
GArray *clew_links_find_heaviest (const GArray *links, ClewMeasure measure, guint most);

/* Returns: (transfer full): the title and the totals, on one line. */
char *clew_traffic_describe (const ClewTraffic *traffic);

/* Returns: (transfer full): "12 messages, 3 KiB, 2 ms idle". */
char *clew_traffic_describe_load (const ClewTraffic *traffic, const ClewLoad *load);

/* Returns: (transfer full): "1 KiB to under 2 KiB". */
char *clew_size_class_describe (guint size_class);

/* Reads "count", "bytes" or "idle". */
gboolean clew_measure_parse (const char *text, ClewMeasure *measure, GError **error);

void clew_load_add (ClewLoad *sum, const ClewLoad *load);

static inline ClewTrafficEdge *
clew_traffic_link (const ClewTraffic *traffic, guint index)
{
  return &g_array_index (traffic->links, ClewTrafficEdge, index);
}

static inline guint
clew_size_class_of (guint64 size)
{
  return size == 0 ? 0 : 64 - __builtin_clzll (size);
}

static inline guint64
clew_size_class_least (guint size_class)
{
  return size_class == 0 ? 0 : (guint64) 1 << (size_class - 1);
}

static inline ClewUnit
clew_measure_unit (ClewMeasure measure)
{
  return (const ClewUnit[]){ CLEW_UNIT_COUNT, CLEW_UNIT_BYTES, CLEW_UNIT_NANOSECONDS }[measure];
}
