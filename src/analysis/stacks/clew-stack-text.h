/* Merged stacks as text. */
#pragma once

#include "clew-stack-tree.h"

/* Returns: (transfer full): "app-3fa2c1: 8 ranks, 5 samples in 0.4 s". */
char *clew_stack_set_describe (const ClewStackSet *set);

/* Returns: (transfer full): a line for each of the first reasons why ranks have no stack. */
char *clew_stack_set_describe_missing (const ClewStackSet *set);

/* Returns: (transfer full): the tree in at most @max_rows lines. Long names are cut short, unless
 * that is CLEW_ALL_ROWS. */
char *clew_stack_set_to_text (const ClewStackSet *set, guint max_rows);
