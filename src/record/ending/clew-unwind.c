#include "clew-unwind.h"

#include "clew-recorder.h"

#include <setjmp.h>
#include <signal.h>
#include <unwind.h>

typedef struct
{
  const void *from;
  ClewStack *stack;
} Collection;

typedef struct
{
  const void *from; /* NULL once it has been passed */
  bool (*visit) (const void *address, void *data);
  void *data;
} Visitor;

typedef struct
{
  const void *outer;
  const void *inner; /* NULL once it has been passed */
  uintptr_t variable;
  bool has_left;
} Search;

static CLEW_THREAD_LOCAL sigjmp_buf *escape;

static const void *
get_address (struct _Unwind_Context *frame)
{
  int was_interrupted = 0;
  uintptr_t address = _Unwind_GetIPInfo (frame, &was_interrupted);

  return (const void *) (address + (was_interrupted != 0));
}

bool
clew_unwind_guard (void (*run) (void *data), void *data)
{
  sigjmp_buf *outer = escape;
  sigjmp_buf here;
  sigset_t faults;
  sigset_t old;

  sigemptyset (&faults);
  sigaddset (&faults, SIGSEGV);
  sigaddset (&faults, SIGBUS);
  if (sigsetjmp (here, true) != 0)
    {
      escape = outer;
      return false;
    }
  escape = &here;
  pthread_sigmask (SIG_UNBLOCK, &faults, &old);
  run (data);
  pthread_sigmask (SIG_SETMASK, &old, NULL);
  escape = outer;
  return true;
}

typedef struct
{
  _Unwind_Trace_Fn visit;
  void *data;
} Walk;

static void
run_walk (void *data)
{
  const Walk *walk = data;

  _Unwind_Backtrace (walk->visit, walk->data);
}

/* Returns: false if the walk ran into memory that it could not read. */
static bool
walk (_Unwind_Trace_Fn visit, void *data)
{
  return clew_unwind_guard (run_walk, &(Walk){ visit, data });
}

void
clew_unwind_recover (void)
{
  if (escape != NULL)
    siglongjmp (*escape, 1);
}

static _Unwind_Reason_Code
collect (struct _Unwind_Context *frame, void *data)
{
  const Collection *collection = data;
  ClewStack *stack = collection->stack;
  const void *address = get_address (frame);

  if (stack->depth > 0 || address == collection->from)
    stack->frames[stack->depth++] = address;
  return stack->depth < CLEW_MAX_STACK ? _URC_NO_REASON : _URC_END_OF_STACK;
}

bool
clew_unwind_from (const void *from, ClewStack *stack)
{
  stack->depth = 0;
  walk (collect, &(Collection){ from, stack });
  if (stack->depth > 0)
    return true;
  stack->frames[stack->depth++] = from;
  return false;
}

static _Unwind_Reason_Code
visit_caller (struct _Unwind_Context *frame, void *data)
{
  Visitor *visitor = data;
  const void *address = get_address (frame);

  if (visitor->from == NULL)
    return visitor->visit (address, visitor->data) ? _URC_NO_REASON : _URC_END_OF_STACK;
  if (address == visitor->from)
    visitor->from = NULL;
  return _URC_NO_REASON;
}

void
clew_unwind_visit_callers (const void *from, bool (*visit) (const void *address, void *data),
                           void *data)
{
  walk (visit_caller, &(Visitor){ from, visit, data });
}

/* Code with no unwind tables ends a walk early, so only a frame beyond the variable is proof. */
static _Unwind_Reason_Code
look_for_outer (struct _Unwind_Context *frame, void *data)
{
  Search *search = data;

  search->has_left = _Unwind_GetCFA (frame) > search->variable;
  if (search->inner == NULL && get_address (frame) == search->outer)
    {
      search->has_left = false;
      return _URC_END_OF_STACK;
    }
  if (get_address (frame) == search->inner)
    search->inner = NULL;
  return _URC_NO_REASON;
}

bool
clew_unwind_has_left (const void *outer, const void *variable, const void *inner)
{
  Search search = { outer, inner, (uintptr_t) variable };

  return walk (look_for_outer, &search) && search.has_left;
}
