#include "clew-stream.h"

#include "clew-clock.h"

#include <math.h>
#include <string.h>

/* With its head, a record's number then fits two bytes. */
#define MAX_KNOWN_RECORDS (16384 - CLEW_FRAME_RECORD)
#define MAX_WORDS (1 << 18)
#define LEAST_PAGE 4096
#define BUCKET_BITS 15
#define N_BUCKETS (1 << BUCKET_BITS)

/* A period of work takes in whatever follows until it has so many ticks, about 40 ms, and then only
 * what has nearly the same share of waiting. That bounds the frames of a run of polls. */
#define SHORT_WORK (1 << 22)
#define ALIKE_SHARES 0.2

uint64_t clew_stream_epoch;

static struct
{
  uint64_t ticks;
  uint64_t wtime_bits;
  ClewRecord fact;
  uint32_t n_known;
  uint32_t n_words;
  ClewKnownRecord *entry; /* of the latest call */
  ClewKnownRecord *buckets[N_BUCKETS];
  ClewKnownRecord known_records[MAX_KNOWN_RECORDS];
  ClewWord words[MAX_WORDS];
} stream;

static void
put (uint64_t value)
{
  clew_output_commit (clew_varint_put (clew_output_reserve (CLEW_VARINT_MAX), value));
}

static void
put_record (ClewFrameKind kind, const ClewRecord *record)
{
  put (kind);
  put (record->length);
  for (size_t i = 0; i < record->length; i++)
    put (clew_zigzag (record->words[i]));
}

/* Returns: the ticks since the last record. Time never runs back, whatever the threads read. */
static inline uint64_t
advance (uint64_t ticks)
{
  uint64_t elapsed = ticks > stream.ticks ? ticks - stream.ticks : 0;

  stream.ticks += elapsed;
  return elapsed;
}

static inline bool
says (const ClewKnownRecord *known, const ClewRecord *record)
{
  return known != NULL && known->length == record->length
         && memcmp (known->words, record->words, record->length * sizeof (ClewWord)) == 0;
}

/* Returns: the bucket that holds @record, or the empty one where it belongs. */
static ClewKnownRecord **
find_bucket (const ClewRecord *record)
{
  uint64_t hash = 0;
  size_t i;

  for (i = 0; i < record->length; i++)
    hash = (hash << 11 | hash >> 53) + (uint64_t) record->words[i];
  i = clew_hash (hash ^ hash >> 32, BUCKET_BITS);
  while (stream.buckets[i] != NULL && !says (stream.buckets[i], record))
    i = (i + 1) % N_BUCKETS;
  return &stream.buckets[i];
}

static void
forget (void)
{
  put (CLEW_FRAME_FORGET);
  memset (stream.buckets, 0, sizeof stream.buckets);
  stream.n_known = 0;
  stream.n_words = 0;
  clew_stream_epoch++;
}

static CLEW_COLD ClewKnownRecord *
define (const ClewRecord *record, uint64_t ticks)
{
  ClewKnownRecord *known;

  if (stream.n_known == MAX_KNOWN_RECORDS || stream.n_words + record->length > MAX_WORDS)
    forget ();
  known = &stream.known_records[stream.n_known];
  *known = (ClewKnownRecord){ .words = stream.words + stream.n_words, .number = stream.n_known++ };
  /* A record that is too long to remember keeps the length 0, which no other has. */
  if (record->length <= MAX_WORDS)
    {
      *find_bucket (record) = known;
      memcpy (stream.words + stream.n_words, record->words, record->length * sizeof (ClewWord));
      known->length = record->length;
      stream.n_words += record->length;
    }
  put_record (CLEW_FRAME_DEFINE, record);
  put (advance (ticks));
  return known;
}

void
clew_stream_start (void)
{
  stream.ticks = clew_output_start ();
  stream.entry = stream.known_records;
}

static inline bool
is_entry (const ClewRecord *record)
{
  return record->length > 0 && (uint64_t) record->words[0] % CLEW_ITEM_KINDS == CLEW_ITEM_ENTER;
}

static __attribute__ ((noinline)) ClewKnownRecord *
find_unexpected (const ClewRecord *record, ClewKnownRecord **expected)
{
  expected[1] = expected[0];
  return expected[0] = *find_bucket (record);
}

/* In a loop, a guess saves the hashing. It goes by the latest entry, since many calls have the same
 * outcome. */
ClewKnownRecord *
clew_stream_find (const ClewRecord *record)
{
  ClewKnownRecord **expected = is_entry (record) ? stream.entry->next : stream.entry->outcomes;

  if (says (expected[0], record))
    return expected[0];
  return says (expected[1], record) ? expected[1] : find_unexpected (record, expected);
}

ClewKnownRecord *
clew_stream_write (const ClewRecord *record, uint64_t ticks)
{
  ClewKnownRecord *known = clew_stream_find (record);

  if (known == NULL)
    known = define (record, ticks);
  else
    {
      uint8_t *out = clew_output_reserve (2 * CLEW_VARINT_MAX);

      out = clew_varint_put (out, CLEW_FRAME_RECORD + known->number);
      clew_output_commit (clew_varint_put (out, advance (ticks)));
    }
  if (is_entry (record))
    stream.entry = known;
  return known;
}

/* Returns: whether @known has a poll count that can take one more. */
static bool
raise_poll_count (const ClewKnownRecord *known, uint64_t ticks)
{
  uint64_t elapsed = ticks > known->poll_count_ticks ? ticks - known->poll_count_ticks : 0;
  ClewPollCount poll_count;

  if (known->poll_count == NULL || known->poll_count_serial != clew_output.serial)
    return false;
  memcpy (&poll_count, known->poll_count, sizeof poll_count);
  if (poll_count.count == UINT32_MAX || elapsed > UINT32_MAX)
    return false;
  poll_count = (ClewPollCount){ poll_count.count + 1, elapsed };
  memcpy (known->poll_count, &poll_count, sizeof poll_count);
  return true;
}

void
clew_stream_count_poll (ClewKnownRecord *known, uint64_t ticks)
{
  const ClewPollCount first = { 1, 0 };
  uint8_t *out;

  stream.entry = known;
  if (raise_poll_count (known, ticks))
    return;
  out = clew_output_reserve (3 * CLEW_VARINT_MAX + sizeof first);
  out = clew_varint_put (out, CLEW_FRAME_POLL_COUNT);
  out = clew_varint_put (out, known->number);
  out = clew_varint_put (out, advance (ticks));
  memcpy (out, &first, sizeof first);
  clew_output_commit (out + sizeof first);
  known->poll_count = out;
  known->poll_count_serial = clew_output.serial;
  known->poll_count_ticks = stream.ticks;
}

static double
busy_share (const ClewWorkPeriod *period)
{
  return (double) (period->compute + period->overhead) / (double) (period->end - period->begin);
}

static bool
can_extend (const ClewWorkPeriod *latest, const ClewWorkPeriod *next)
{
  if (latest->frame == NULL || latest->serial != clew_output.serial
      || next->end - latest->begin > UINT32_MAX)
    return false;
  return next->end - latest->begin < SHORT_WORK
         || (next->begin == latest->end
             && fabs (busy_share (latest) - busy_share (next)) < ALIKE_SHARES);
}

static ClewWorkShares
shares_of (const ClewWorkPeriod *period)
{
  uint64_t length = period->end - period->begin;
  uint16_t compute = period->compute * CLEW_WHOLE_SHARE / length;
  uint16_t busy = (period->compute + period->overhead) * CLEW_WHOLE_SHARE / length;

  return (ClewWorkShares){ length < UINT32_MAX ? length : UINT32_MAX, compute, busy - compute };
}

void
clew_stream_write_work (ClewWorkPeriod *latest, uint64_t begin, uint64_t end, uint64_t compute,
                        uint64_t overhead)
{
  ClewWorkPeriod next = { NULL, 0, begin, end, compute, overhead };
  ClewWorkShares shares;

  if (end <= begin)
    return;
  if (can_extend (latest, &next))
    {
      latest->end = end;
      latest->compute += compute;
      latest->overhead += overhead;
      shares = shares_of (latest);
      memcpy (latest->frame, &shares, sizeof shares);
      return;
    }
  /* A period that is too long for a frame takes several. */
  for (shares = shares_of (&next); begin < end; begin += shares.ticks)
    {
      uint8_t *out = clew_output_reserve (2 * CLEW_VARINT_MAX + sizeof shares);

      shares.ticks = end - begin < shares.ticks ? end - begin : shares.ticks;
      out = clew_varint_put (out, CLEW_FRAME_WORK);
      next.frame = clew_varint_put (out, clew_zigzag ((int64_t) (begin - stream.ticks)));
      memcpy (next.frame, &shares, sizeof shares);
      clew_output_commit (next.frame + sizeof shares);
    }
  next.serial = clew_output.serial;
  *latest = next;
}

uint64_t
clew_stream_write_wtime (uint32_t thread, double value)
{
  const size_t size = 3 * CLEW_VARINT_MAX;
  bool turns_page = ((uintptr_t) clew_output.cursor + size) % LEAST_PAGE <= size;
  uint64_t start = turns_page ? clew_clock_ticks () : 0;
  uint8_t *out = clew_output_reserve (size);
  uint64_t bits;

  memcpy (&bits, &value, sizeof bits);
  out = clew_varint_put (out, CLEW_FRAME_WTIME);
  out = clew_varint_put (out, thread);
  clew_output_commit (clew_varint_put (out, clew_zigzag (bits - stream.wtime_bits)));
  stream.wtime_bits = bits;
  return turns_page ? clew_clock_ticks () - start : 0;
}

ClewRecord *
clew_stream_begin_fact (void)
{
  stream.fact.length = stream.fact.head = 0;
  return &stream.fact;
}

void
clew_stream_end_fact (void)
{
  put_record (CLEW_FRAME_FACT, &stream.fact);
}

const ClewRecord *
clew_stream_get_fact (void)
{
  return &stream.fact;
}
