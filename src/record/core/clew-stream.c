#include "clew-stream.h"

#include "clew-clock.h"

#include <math.h>
#include <string.h>

/* With its head, a record's number then fits two bytes. */
#define MAX_PHRASES (16384 - CLEW_FRAME_RECORD)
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
  uint32_t n_phrases;
  uint32_t n_words;
  ClewPhrase *latest;
  ClewPhrase *buckets[N_BUCKETS];
  ClewPhrase phrases[MAX_PHRASES];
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
says (const ClewPhrase *phrase, const ClewRecord *record)
{
  return phrase != NULL && phrase->length == record->length
         && memcmp (phrase->words, record->words, record->length * sizeof (ClewWord)) == 0;
}

/* Returns: the bucket that holds @record, or the empty one where it belongs. */
static ClewPhrase **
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
  stream.n_phrases = 0;
  stream.n_words = 0;
  clew_stream_epoch++;
}

static CLEW_COLD ClewPhrase *
define (const ClewRecord *record, uint64_t ticks)
{
  ClewPhrase *phrase;

  if (stream.n_phrases == MAX_PHRASES || stream.n_words + record->length > MAX_WORDS)
    forget ();
  phrase = &stream.phrases[stream.n_phrases];
  *phrase = (ClewPhrase){ .words = stream.words + stream.n_words, .number = stream.n_phrases++ };
  /* A record that is too long to remember keeps the length 0, which no other has. */
  if (record->length <= MAX_WORDS)
    {
      *find_bucket (record) = phrase;
      memcpy (stream.words + stream.n_words, record->words, record->length * sizeof (ClewWord));
      phrase->length = record->length;
      stream.n_words += record->length;
    }
  put_record (CLEW_FRAME_DEFINE, record);
  put (advance (ticks));
  return stream.latest = phrase;
}

void
clew_stream_start (void)
{
  stream.ticks = clew_output_start ();
  stream.latest = stream.phrases;
}

static __attribute__ ((noinline)) ClewPhrase *
find_unexpected (const ClewRecord *record)
{
  ClewPhrase **expected = stream.latest->successors;

  expected[1] = expected[0];
  return expected[0] = *find_bucket (record);
}

/* In a loop, a guess from the record before saves the hashing. */
ClewPhrase *
clew_stream_find (const ClewRecord *record)
{
  ClewPhrase **expected = stream.latest->successors;

  if (says (expected[0], record))
    return expected[0];
  return says (expected[1], record) ? expected[1] : find_unexpected (record);
}

ClewPhrase *
clew_stream_write (const ClewRecord *record, uint64_t ticks)
{
  ClewPhrase *phrase = clew_stream_find (record);
  uint8_t *out;

  if (phrase == NULL)
    return define (record, ticks);
  out = clew_output_reserve (2 * CLEW_VARINT_MAX);
  out = clew_varint_put (out, CLEW_FRAME_RECORD + phrase->number);
  clew_output_commit (clew_varint_put (out, advance (ticks)));
  return stream.latest = phrase;
}

/* Returns: whether @phrase has a tally that can take one more. */
static bool
raise_tally (const ClewPhrase *phrase, uint64_t ticks)
{
  uint64_t elapsed = ticks > phrase->tally_ticks ? ticks - phrase->tally_ticks : 0;
  ClewPollCount tally;

  if (phrase->tally == NULL || phrase->tally_serial != clew_output.serial)
    return false;
  memcpy (&tally, phrase->tally, sizeof tally);
  if (tally.count == UINT32_MAX || elapsed > UINT32_MAX)
    return false;
  tally = (ClewPollCount){ tally.count + 1, elapsed };
  memcpy (phrase->tally, &tally, sizeof tally);
  return true;
}

void
clew_stream_count_poll (ClewPhrase *phrase, uint64_t ticks)
{
  const ClewPollCount first = { 1, 0 };
  uint8_t *out;

  stream.latest = phrase;
  if (raise_tally (phrase, ticks))
    return;
  out = clew_output_reserve (3 * CLEW_VARINT_MAX + sizeof first);
  out = clew_varint_put (out, CLEW_FRAME_POLL_COUNT);
  out = clew_varint_put (out, phrase->number);
  out = clew_varint_put (out, advance (ticks));
  memcpy (out, &first, sizeof first);
  clew_output_commit (out + sizeof first);
  phrase->tally = out;
  phrase->tally_serial = clew_output.serial;
  phrase->tally_ticks = stream.ticks;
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
