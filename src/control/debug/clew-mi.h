/* The values in gdb's machine interface. */
#pragma once

#include "clew-base.h"

typedef struct
{
  char *name;       /* nullable */
  char *text;       /* NULL in a tuple or a list */
  GPtrArray *items; /* ClewMi */
} ClewMi;

/* Reads results such as `value="3",frame={level="0"}`, as far as they make sense.
 * Returns: (transfer full): a tuple of them. */
ClewMi *clew_mi_parse (const char *text);
void clew_mi_free (ClewMi *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewMi, clew_mi_free)

/* Return: (transfer none) (nullable): the part of @tuple (nullable) called @name; and its text. */
const ClewMi *clew_mi_get (const ClewMi *tuple, const char *name);
const char *clew_mi_get_text (const ClewMi *tuple, const char *name);

/* Returns: (transfer none) (nullable): item number @index of @list (nullable). */
const ClewMi *clew_mi_get_item (const ClewMi *list, guint index);

/* Returns: (transfer full): @text as one argument of a command, whatever it holds. */
char *clew_mi_quote (const char *text);
