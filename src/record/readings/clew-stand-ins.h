/* The functions that the program's own code gets in place of libc's and libstdc++'s. */
#pragma once

/* Both return: (nullable): the stand-in for @symbol. The first are for those that read clocks and
 * random sources, and the second for those that wait until a deadline. */
void *clew_stand_ins_find_source (const char *symbol);
void *clew_stand_ins_find_wait (const char *symbol);

typedef struct
{
  const char *symbol;
  void *stand_in;
  void **original;
} ClewStandIn;

/* Returns: (nullable): the stand-in for @symbol in @table, which ends with zeros. Its original is
 * set by then. */
void *clew_stand_ins_find (const ClewStandIn *table, const char *symbol);
