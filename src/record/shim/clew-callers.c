/* A call comes down to the shim through frames like these:
 *
 *   solve            the program's call site
 *   mpi_send_        a layer's wrapper for Fortran
 *   pmpi_send_       MPI's binding
 *   MPI_Send         a layer's wrapper for C
 *   count_and_send   its helper, which looks like any of the program's code
 *
 * So a walk goes up to the outermost wrapper, and takes the frame above. That return address is
 * then known to be the program's. Later walks end there, and calls that come straight from it need
 * none. */
#include "clew-callers.h"

#include "clew-format.h"
#include "clew-layers.h"

#include <string.h>
#include <unwind.h>

#define MAX_OWN_MODULES 3
#define KNOWN_BITS 12

/* Enough for the shim's frames, and those of several layers and bindings. */
#define MAX_FRAMES 32

typedef enum
{
  CODE_MPI, /* or the recorder */
  CODE_SHIM,
  CODE_BINDING,
  CODE_WRAPPER,
  CODE_OTHER,
  CODE_PROGRAM,
} CodeKind;

/* What is known of a return address. It is one word, so that threads share it with no lock. */
typedef union
{
  uint64_t word;
  struct
  {
    uint64_t address : 48;
    uint64_t kind : 4;
    int64_t call : 12; /* that a wrapper stands for, or that other code has made to one */
  };
} Frame;

typedef struct
{
  const void *caller; /* NULL once the walk has come to it */
  int n_frames;
  Frame site;
  int wrapped;
} Walk;

static ClewElf own_modules[MAX_OWN_MODULES];
static size_t n_own_modules;

static uint64_t known_frames[1 << KNOWN_BITS];

void
clew_callers_add_own (const ClewElf *module)
{
  own_modules[n_own_modules] = *module;
  __atomic_fetch_add (&n_own_modules, 1, __ATOMIC_RELEASE);
}

static bool
is_own (const ClewElf *module)
{
  for (size_t i = __atomic_load_n (&n_own_modules, __ATOMIC_ACQUIRE); i > 0; i--)
    if (own_modules[i - 1].segments == module->segments)
      return true;
  return false;
}

static bool
has_prefix (const char *text, const char *prefix)
{
  return strncmp (text, prefix, strlen (prefix)) == 0;
}

/* Open MPI's components, such as the one for MPI-IO, are built on MPI. */
static bool
is_plugin (const ClewElf *module)
{
  const char *name = basename (module->path);

  return has_prefix (name, "mca_") || has_prefix (name, "libmca_");
}

static bool
is_fortran_entry (const char *name)
{
  return has_prefix (name, "pmpi_");
}

static CodeKind
classify_module (const ClewElf *module)
{
  if (clew_elf_contains (module, known_frames))
    return CODE_SHIM;
  if (is_own (module) || is_plugin (module))
    return CODE_MPI;
  return module->path[0] != '\0' && clew_elf_exports (module, is_fortran_entry) ? CODE_BINDING
                                                                                : CODE_OTHER;
}

bool
clew_callers_may_be_programs (const ClewElf *module)
{
  return classify_module (module) == CODE_OTHER;
}

static uint64_t *
find_place (uintptr_t address)
{
  return &known_frames[clew_hash (address, KNOWN_BITS)];
}

static Frame
remember (Frame frame)
{
  __atomic_store_n (find_place (frame.address), frame.word, __ATOMIC_RELAXED);
  return frame;
}

static Frame
classify (const void *address)
{
  Frame frame = { __atomic_load_n (find_place ((uintptr_t) address), __ATOMIC_RELAXED) };
  ClewElf module;

  if (frame.address == (uintptr_t) address)
    return frame;
  frame = (Frame){ .address = (uintptr_t) address, .kind = CODE_OTHER };
  if (clew_elf_find (address, &module))
    frame.kind = classify_module (&module);
  if (frame.kind == CODE_BINDING)
    frame.call = clew_layers_find_called (address);
  if (frame.kind != CODE_OTHER)
    return remember (frame);
  frame.call = clew_layers_find_enclosing (address);
  if (frame.call != CLEW_NO_MPI_CALL)
    frame.kind = CODE_WRAPPER;
  else if (clew_layers_exist ())
    frame.call = clew_layers_find_called (address);
  else
    frame.kind = CODE_PROGRAM;
  return remember (frame);
}

static _Unwind_Reason_Code
visit_frame (struct _Unwind_Context *context, void *data)
{
  const void *address = (const void *) _Unwind_GetIP (context);
  Walk *walk = data;
  Frame frame;

  if (address == NULL || ++walk->n_frames > MAX_FRAMES)
    return _URC_END_OF_STACK;
  if (walk->caller != NULL && address != walk->caller)
    return _URC_NO_REASON;
  walk->caller = NULL;
  frame = classify (address);
  if (frame.call != CLEW_NO_MPI_CALL)
    {
      walk->wrapped = frame.call;
      walk->site.word = 0;
    }
  if (walk->site.word == 0 && (frame.kind >= CODE_OTHER || frame.kind == CODE_MPI))
    walk->site = frame;
  /* Above MPI's frames is another call, which has run a callback. */
  return frame.kind == CODE_PROGRAM || frame.kind == CODE_MPI ? _URC_END_OF_STACK : _URC_NO_REASON;
}

ClewCallOrigin
clew_callers_find_origin (const void *caller)
{
  Frame frame = classify (caller);
  Walk walk = { caller, .wrapped = frame.call };

  if (frame.kind == CODE_MPI || frame.kind == CODE_SHIM)
    return (ClewCallOrigin){ NULL };
  if (frame.kind == CODE_PROGRAM)
    return (ClewCallOrigin){ caller, frame.call };
  _Unwind_Backtrace (visit_frame, &walk);
  if (walk.site.word == 0)
    return (ClewCallOrigin){ caller, walk.wrapped };
  if (walk.site.kind == CODE_OTHER)
    {
      walk.site.kind = CODE_PROGRAM;
      remember (walk.site);
    }
  return (ClewCallOrigin){ (const void *) (uintptr_t) walk.site.address, walk.wrapped };
}
