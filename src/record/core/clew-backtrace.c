/* A plain unwinder searches and interprets the unwind tables at every frame. But their answer for a
 * return address never changes, and is nearly always as simple as "the frame ends 48 bytes above
 * the stack pointer". So that rule is kept, along with the frame that was found above this one
 * last time. In a loop the walk then only confirms its guesses:
 *
 *   frame of         rule       the word below its end    guess
 *   send_halo+0x31   sp + 48    exchange+0x7c             right
 *   exchange+0x7c    fp + 16    smooth+0x12               wrong, solve+0x58: look it up
 *
 * Every frame's end is worked out from the live registers, so neither a frame of varying size nor
 * a stale return address can mislead the walk. A stack with a frame that follows no simple rule
 * goes to libgcc's unwinder. A stack that comes again needs no walk: see clew-known-stacks.h. */
#include "clew-backtrace.h"

#include "clew-known-stacks.h"
#include "clew-output.h"
#include "clew-unwind-rule.h"
#include "clew-unwind.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BUCKET_BITS 15
#define N_BUCKETS (1 << BUCKET_BITS)
#define MAX_FRAMES (N_BUCKETS / 2)

/* The frames of the recorder, of a Fortran binding and of other profiling layers. */
#define MAX_INNER_FRAMES 64

/* What is kept of a stack that is too deep to keep whole. Sites are shared from the outermost
 * frame on, so cut stacks share few, and long ones would take kilobytes for each call. */
#define CUT_DEPTH 16

/* Without a limit, the main thread's stack is said to reach down to where the heap may grow. */
#define MAX_STACK_SIZE ((size_t) 1 << 32)

#define LEAST_PAGE 4096
#define WORD sizeof (uintptr_t)

typedef struct _Frame Frame;
struct _Frame
{
  const void *address; /* that its callee returns to */
  Frame *guess;        /* the caller that it had last time */
  ClewUnwindRule rule;
  ClewCodeKind code;
};

struct _ClewBacktracer
{
  size_t max_depth; /* 0 for no limit */
  uintptr_t stack_start;
  size_t stack_size;
  ClewUnloadWatch unloads;
  size_t n_frames;
  ClewWalkInput input;
  const void *addresses[CLEW_MAX_CALLERS + 2];
  ClewKnownStacks known;
  uint16_t buckets[N_BUCKETS]; /* indices into .frames; 0 is none */
  Frame frames[MAX_FRAMES];
};

/* How far a walk has come. */
typedef struct
{
  Frame *frame;
  uintptr_t sp;
  uintptr_t fp_slot;  /* where the frame pointer was saved */
  uintptr_t readable; /* memory from .sp to here can be read */
  size_t n_words;     /* that have been read */
} Cursor;

typedef enum
{
  STEP_TAKEN,
  STEP_AT_END,
  STEP_TOO_HARD,
} Step;

static void
find_stack (ClewBacktracer *self)
{
  pthread_attr_t attributes;
  void *start;
  size_t size;

  if (pthread_getattr_np (pthread_self (), &attributes) != 0)
    return;
  if (pthread_attr_getstack (&attributes, &start, &size) == 0)
    {
      self->stack_size = size < MAX_STACK_SIZE ? size : MAX_STACK_SIZE;
      self->stack_start = (uintptr_t) start + size - self->stack_size;
    }
  pthread_attr_destroy (&attributes);
}

ClewBacktracer *
clew_backtracer_new (void)
{
  ClewBacktracer *self = calloc (1, sizeof *self);
  uint64_t max_depth = clew_job_has_folder () ? clew_job_setting (CLEW_SETTING_FRAMES) : 1;
  int program_errno = errno;

  if (self == NULL)
    return NULL;
  self->max_depth = max_depth <= CLEW_MAX_CALLERS + 1 ? max_depth : 0;
  find_stack (self);
  errno = program_errno;
  return self;
}

/* A guess that points to a forgotten frame does no harm: it is compared before it is followed. */
static CLEW_COLD void
forget_frames (ClewBacktracer *self)
{
  if (self->n_frames > 0)
    memset (self->buckets, 0, sizeof self->buckets);
  self->n_frames = 0;
}

static inline uint16_t *
find_bucket (ClewBacktracer *self, const void *address)
{
  size_t i = clew_hash ((uintptr_t) address, BUCKET_BITS);

  while (self->buckets[i] != 0 && self->frames[self->buckets[i]].address != address)
    i = (i + 1) % N_BUCKETS;
  return &self->buckets[i];
}

static CLEW_COLD Frame *
add_frame (ClewBacktracer *self, const void *address)
{
  Frame *frame;

  if (self->n_frames == MAX_FRAMES - 1)
    forget_frames (self);
  *find_bucket (self, address) = ++self->n_frames;
  frame = &self->frames[self->n_frames];
  *frame =
      (Frame){ address, frame, clew_unwind_rule_find (address), clew_sites_classify (address) };
  /* The program's entry point, which calls libc. */
  if (frame->rule.kind == CLEW_CFA_OUTERMOST)
    frame->code = CLEW_CODE_LIBC;
  return frame;
}

static inline Frame *
find_frame (ClewBacktracer *self, const void *address)
{
  uint16_t index = *find_bucket (self, address);

  return index != 0 ? &self->frames[index] : add_frame (self, address);
}

static inline uintptr_t
end_of_page (uintptr_t address)
{
  return (address | (LEAST_PAGE - 1)) + 1;
}

/* The kernel reads a signal mask before it sees that it is asked to do nothing that it knows. */
static CLEW_COLD bool
is_mapped (uintptr_t word)
{
  int program_errno = errno;
  bool was_read = syscall (SYS_rt_sigprocmask, -1, word, NULL, _NSIG / 8) != 0 && errno == EINVAL;

  errno = program_errno;
  return was_read;
}

static inline uintptr_t
read_word (ClewBacktracer *self, Cursor *cursor, uintptr_t word)
{
  const uintptr_t *place = (const uintptr_t *) word;

  if (cursor->n_words < CLEW_MAX_READ_WORDS)
    self->input.words[cursor->n_words] = (ClewReadWord){ place, *place };
  cursor->n_words++;
  return *place;
}

static inline bool
can_read (const Cursor *cursor, uintptr_t word)
{
  return word % WORD == 0 && word >= cursor->sp
         && (word <= cursor->readable - WORD || is_mapped (word));
}

/* Moves @cursor to the caller's frame. A stack may have been overwritten, and nobody knows where
 * that of a coroutine ends, so no word is read unchecked. */
static inline __attribute__ ((always_inline)) Step
step (ClewBacktracer *self, Cursor *cursor)
{
  Frame *frame = cursor->frame;
  const ClewUnwindRule *rule = &frame->rule;
  uintptr_t cfa = cursor->sp + rule->cfa_offset;
  uintptr_t address;

  if (__builtin_expect (rule->kind != CLEW_CFA_FROM_SP, false))
    {
      uintptr_t fp;

      if (rule->kind != CLEW_CFA_FROM_FP && rule->kind != CLEW_CFA_REALIGNED)
        return rule->kind == CLEW_CFA_OTHER ? STEP_TOO_HARD : STEP_AT_END;
      fp = read_word (self, cursor, cursor->fp_slot);
      cfa = fp + rule->cfa_offset;
      if (rule->kind == CLEW_CFA_REALIGNED)
        {
          if (!can_read (cursor, cfa) || !can_read (cursor, fp))
            return STEP_AT_END;
          cursor->fp_slot = fp;
          cfa = read_word (self, cursor, cfa);
        }
      if (cfa % WORD != 0 || cfa < cursor->sp + WORD || cfa + rule->fp_offset < cursor->sp)
        return STEP_AT_END;
    }
  cursor->fp_slot = rule->fp_offset != 0 ? cfa + rule->fp_offset : cursor->fp_slot;
  if (__builtin_expect (cfa > cursor->readable, false))
    {
      if (!is_mapped (cfa - WORD) || (rule->fp_offset != 0 && !is_mapped (cursor->fp_slot)))
        return STEP_AT_END;
      cursor->readable = end_of_page (cfa - 1);
    }
  cursor->sp = cfa;
  address = read_word (self, cursor, cfa - WORD);
  if (__builtin_expect ((uintptr_t) frame->guess->address == address, true))
    cursor->frame = frame->guess;
  else
    cursor->frame = frame->guess = find_frame (self, (const void *) address);
  return STEP_TAKEN;
}

/* Collects the addresses of a stack. */
typedef struct
{
  const void **next;
  const void **end;  /* of the room */
  const void **kept; /* after the last one that is not libc's */
} Collector;

/* Returns: whether to go on. */
static inline bool
collect (Collector *collector, const Frame *frame)
{
  if (__builtin_expect (frame->code == CLEW_CODE_PROGRAM, true))
    collector->kept = collector->next + 1;
  else if (frame->code != CLEW_CODE_LIBC)
    return true;
  *collector->next++ = frame->address;
  return collector->next < collector->end;
}

static inline Collector
start_collecting (ClewBacktracer *self, const void *caller)
{
  size_t room = self->max_depth != 0 ? self->max_depth : CLEW_MAX_CALLERS + 2;

  self->addresses[0] = caller;
  return (Collector){ self->addresses + 1, self->addresses + room, self->addresses + 1 };
}

static inline ClewCallStack
finish_collecting (const ClewBacktracer *self, const Collector *collector)
{
  size_t depth = collector->kept - self->addresses;

  if (collector->next == collector->end && self->max_depth == 0 && depth > CUT_DEPTH)
    depth = CUT_DEPTH;
  return (ClewCallStack){ self->addresses, depth };
}

typedef struct
{
  ClewBacktracer *self;
  Collector collector;
} SlowWalk;

static bool
collect_address (const void *address, void *data)
{
  SlowWalk *slow = data;

  return collect (&slow->collector, find_frame (slow->self, address));
}

static CLEW_COLD ClewCallStack
walk_slowly (ClewBacktracer *self, const void *caller)
{
  SlowWalk slow = { self, start_collecting (self, caller) };

  clew_unwind_visit_callers (caller, collect_address, &slow);
  return finish_collecting (self, &slow.collector);
}

/* Only the thread's own stack is sure to be there when the words are read again. */
static bool
can_confirm (const ClewBacktracer *self)
{
  if (self->input.n_words > CLEW_MAX_READ_WORDS)
    return false;
  for (size_t i = 0; i < self->input.n_words; i++)
    if ((uintptr_t) self->input.words[i].place - self->stack_start >= self->stack_size)
      return false;
  return true;
}

/* Where a walk starts: in the frame that .address leads back into. */
typedef struct
{
  const void *address;
  uintptr_t sp;
  uintptr_t fp_slot;
} Start;

static __attribute__ ((noinline)) ClewCallStack
walk (ClewBacktracer *self, const Start *start, const void *caller)
{
  uintptr_t sp = start->sp;
  Cursor cursor = { find_frame (self, start->address), sp, start->fp_slot, end_of_page (sp) };
  Collector collector = start_collecting (self, caller);
  Step result = self->max_depth != 1 ? STEP_TAKEN : STEP_AT_END;
  ClewCallStack stack;

  if (sp - self->stack_start < self->stack_size)
    cursor.readable = self->stack_start + self->stack_size;
  read_word (self, &cursor, sp - WORD); /* the start's address */
  for (int n_inner = 0; result == STEP_TAKEN && cursor.frame->address != caller; n_inner++)
    result = n_inner < MAX_INNER_FRAMES ? step (self, &cursor) : STEP_AT_END;
  if (result == STEP_TAKEN)
    while ((result = step (self, &cursor)) == STEP_TAKEN && collect (&collector, cursor.frame))
      continue;
  if (result == STEP_TOO_HARD)
    return walk_slowly (self, caller);

  stack = finish_collecting (self, &collector);
  self->input.sp = sp;
  self->input.caller = caller;
  self->input.n_words = cursor.n_words;
  return can_confirm (self) ? *clew_known_stacks_add (&self->known, &self->input, stack) : stack;
}

/* Not inlined, since it starts from its own frame pointer, which points to its caller's. */
__attribute__ ((noinline)) ClewCallStack
clew_backtracer_take (ClewBacktracer *self, const void *caller)
{
  uintptr_t sp = (uintptr_t) __builtin_dwarf_cfa ();
  const ClewCallStack *known;

  if (clew_sites_have_unloaded (&self->unloads))
    {
      forget_frames (self);
      clew_known_stacks_forget (&self->known);
    }
  known = clew_known_stacks_guess (&self->known, sp, caller);
  if (known != NULL)
    return *known;
  return walk (
      self, &(Start){ __builtin_return_address (0), sp, (uintptr_t) __builtin_frame_address (0) },
      caller);
}
