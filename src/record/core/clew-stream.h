/* Turns records into frames. Calls repeat, so a record is written out once and then goes by its
 * number. Callers hold the recorder's lock. */
#pragma once

#include "clew-record.h"

/* A record that the stream remembers. */
typedef struct _ClewKnownRecord ClewKnownRecord;
struct _ClewKnownRecord
{
  const ClewWord *words;
  uint32_t length;
  uint32_t number;
  uint64_t poll_run; /* the caller's own mark; 0 at first */

  /* What came of an entry, and the entry after it: last time, and the time before. */
  ClewKnownRecord *outcomes[2];
  ClewKnownRecord *next[2];

  /* Where its latest failures as a poll are counted. */
  uint8_t *poll_count;
  uint64_t poll_count_serial;
  uint64_t poll_count_ticks;
};

/* A period of work that has been written, and may grow. */
typedef struct
{
  uint8_t *frame; /* NULL to start a new one */
  uint64_t serial;
  uint64_t begin;
  uint64_t end;
  uint64_t compute;
  uint64_t overhead;
} ClewWorkPeriod;

/* Changes when the stream forgets all known records, which bounds its memory. */
extern uint64_t clew_stream_epoch;

void clew_stream_start (void);

/* Returns: (transfer none) (nullable): the known record that equals @record. */
ClewKnownRecord *clew_stream_find (const ClewRecord *record);

/* Writes @record, which happened at @ticks.
 * Returns: (transfer none): the stream's copy of it, good for this epoch. */
ClewKnownRecord *clew_stream_write (const ClewRecord *record, uint64_t ticks);

/* Counts another failure, ending at @ticks, of the poll that @known last entered. */
void clew_stream_count_poll (ClewKnownRecord *known, uint64_t ticks);

/* Writes that so many of the ticks from @begin to @end were @compute and @overhead, if it can as
 * part of the @latest period. */
void clew_stream_write_work (ClewWorkPeriod *latest, uint64_t begin, uint64_t end, uint64_t compute,
                             uint64_t overhead);

/* Returns: the ticks that it took, if it had to wait for a new page of the file; else 0. */
uint64_t clew_stream_write_wtime (uint32_t thread, double value);

/* Returns: (transfer none): an empty record, for clew_stream_end_fact to write. */
ClewRecord *clew_stream_begin_fact (void);
void clew_stream_end_fact (void);

/* Returns: (transfer none): the latest fact. */
const ClewRecord *clew_stream_get_fact (void);
