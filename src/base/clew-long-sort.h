/* Sorting that may take seconds. */
#pragma once

#include "clew-base.h"

/* A stable sort that is a stage of @cancellable's meter. Once that is cancelled, it soon ends and
 * leaves the items in no order. Returns: whether they are sorted. */
gboolean clew_long_sort (GArray *items, GCompareDataFunc compare, gpointer data,
                         GCancellable *cancellable);
