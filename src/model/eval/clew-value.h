/* The language's values: flat lists of scalars, singly and in columns. */
#pragma once

#include "clew-base.h"

/* A borrowed list. */
typedef struct
{
  const ClewScalar *items;
  guint32 length;
} ClewValue;

gboolean clew_value_equal (ClewValue a, ClewValue b);

/* Appends "3", "[1, 2]" or "[]", with strings quoted; items past @max_items are counted. */
void clew_value_append (GString *out, ClewValue value, guint max_items);

/* A value for each of some nodes. It never changes once it is filled. */
typedef struct
{
  GArray *nodes;   /* guint32, ascending */
  GArray *ends;    /* guint32: where each row's scalars end */
  GArray *scalars; /* ClewScalar */
} ClewColumn;

ClewColumn *clew_column_new (void);
ClewColumn *clew_column_ref (ClewColumn *column);
void clew_column_unref (ClewColumn *column);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewColumn, clew_column_unref)

void clew_column_add (ClewColumn *column, guint32 node, ClewValue value);
ClewValue clew_column_value (const ClewColumn *column, guint32 row);

/* Returns: the row of @node, or CLEW_NONE. */
guint32 clew_column_find (const ClewColumn *column, guint32 node);
