/* Answers from many ranks, with the equal ones together. */
#pragma once

#include "clew-base.h"

/* The ranks that gave one answer. */
typedef struct
{
  GArray *ranks;
  char *text; /* valid UTF-8, but straight from the program */
  gboolean is_error;
  const char *name; /* interned, nullable; of the variable, in a list of locals */
} ClewValueGroup;

/* Returns: (transfer full) (element-type ClewValueGroup) */
GPtrArray *clew_value_groups_new (void);

/* Ranks must come in ascending order. The groups of one @name stay together. */
void clew_value_groups_add (GPtrArray *groups, guint32 rank, const char *name, const char *text,
                            gboolean is_error);
