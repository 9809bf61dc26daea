/* Names for message tags, and the marks of hand-written broadcasts. */
#pragma once

#include "clew-base.h"

typedef struct _ClewTags ClewTags;

typedef struct
{
  gint32 number;
  gboolean multicast;
  const char *name; /* interned; NULL for a mark with no name */
} ClewTag;

ClewTags *clew_tags_new (void);
ClewTags *clew_tags_copy (const ClewTags *tags);
void clew_tags_free (ClewTags *tags);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewTags, clew_tags_free)

/* Replaces what was said of @number. */
void clew_tags_set (ClewTags *tags, gint32 number, const char *name, gboolean multicast);

/* Returns: (transfer none) (nullable) */
const ClewTag *clew_tags_lookup (const ClewTags *tags, gint32 number);

/* Returns: (transfer full) (element-type ClewTag): all tags, by ascending number. */
GArray *clew_tags_list (const ClewTags *tags);
