/* Arrays for each event of a trace, where GArray's calls would take more time than the work. */
#pragma once

#include "clew-base.h"

/* All zero is an empty one. Its owner frees .items with g_free. */
#define CLEW_STACK(Type)                                                                           \
  struct                                                                                           \
  {                                                                                                \
    Type *items;                                                                                   \
    guint32 length;                                                                                \
    guint32 capacity;                                                                              \
  }

/* Makes room for @count more items. */
#define CLEW_RESERVE(stack, count)                                                                 \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (G_UNLIKELY ((stack).capacity - (stack).length < (count)))                                  \
      (stack).items = clew_stack_grow ((stack).items, sizeof *(stack).items, &(stack).capacity,    \
                                       (gsize) (stack).length + (count));                          \
  }                                                                                                \
  G_STMT_END

#define CLEW_PUSH(stack, item)                                                                     \
  G_STMT_START                                                                                     \
  {                                                                                                \
    CLEW_RESERVE (stack, 1);                                                                       \
    (stack).items[(stack).length++] = (item);                                                      \
  }                                                                                                \
  G_STMT_END

/* Gives back the room that is left. Returns: .items. */
#define CLEW_TRIM(stack)                                                                           \
  ((stack).items =                                                                                 \
       g_realloc_n ((stack).items, (stack).capacity = (stack).length, sizeof *(stack).items))

typedef CLEW_STACK (guint32) ClewIndexStack;

/* Returns: (transfer full): @items, moved to room for at least @needed, which is in @capacity. */
gpointer clew_stack_grow (gpointer items, gsize item_size, guint32 *capacity, gsize needed);
