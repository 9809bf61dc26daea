/* Arrays with an item for each event. Faulting them in takes longer than filling them. */
#pragma once

#include <glib.h>

/* Makes large arrays go back to the system once they are freed. Call it first in main. */
void clew_init_memory (void);

/* Asks for huge pages under @memory, a whole block from g_malloc, if it is large. That suits only
 * what is filled wholly, or from the front. Returns: @memory. */
gpointer clew_use_huge_pages (gpointer memory);

#define clew_new_large(Type, count) ((Type *) clew_use_huge_pages (g_new (Type, count)))
#define clew_new0_large(Type, count) ((Type *) clew_use_huge_pages (g_new0 (Type, count)))
