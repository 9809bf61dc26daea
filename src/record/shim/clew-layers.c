#include "clew-layers.h"

#include "clew-callers.h"
#include "clew-mpi-calls.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A layer's definition of one of the calls that the shim has too. */
typedef struct
{
  ClewElfFunction function;
  int call;
  bool is_hidden; /* by the shim's */
} Wrapper;

static Wrapper *wrappers; /* by name, once all are found */
static size_t n_wrappers;
static size_t capacity;

static ClewElf own;
static bool is_complete = true;

/* Returns: (nullable): what follows MPI_ or PMPI_, or Fortran's mpi_. With no underscore at its
 * end, a name in lower case is more likely one of the program's own. */
static const char *
skip_prefix (const char *symbol)
{
  const char *name = symbol + (symbol[0] == 'P');

  if (strncmp (name, "MPI_", 4) == 0
      || (strncmp (symbol, "mpi_", 4) == 0 && symbol[strlen (symbol) - 1] == '_'))
    return name + 4;
  return NULL;
}

/* Returns: whether @spelling is @word in any case, with only what C and Fortran may add to it. */
static bool
spells (const char *spelling, const char *word)
{
  static const char *const suffixes[] = { "_cptr", "_c", "_f08ts", "_f08", "_f", "_large" };
  const char *rest;

  if (word == NULL || strncasecmp (spelling, word, strlen (word)) != 0)
    return false;
  rest = spelling + strlen (word);
  for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
    if (strncasecmp (rest, suffixes[i], strlen (suffixes[i])) == 0)
      rest += strlen (suffixes[i]);
  return rest[strspn (rest, "_")] == '\0';
}

static int
find_call (const char *symbol)
{
  const char *spelling = skip_prefix (symbol);

  for (int call = CLEW_USER_EVENT + 1; spelling != NULL && call < CLEW_N_MPI_CALLS; call++)
    if (spells (spelling, clew_mpi_calls[call].word))
      return call;
  return spelling != NULL && spells (spelling, "wtime") ? CLEW_WTIME_CALL : CLEW_NO_MPI_CALL;
}

static void
add_wrapper (ClewElfFunction function)
{
  int call = find_call (function.name);

  if (call == CLEW_NO_MPI_CALL)
    return;
  if (n_wrappers == capacity)
    {
      Wrapper *larger = reallocarray (wrappers, 2 * capacity + 1, sizeof *wrappers);

      if (larger == NULL)
        {
          is_complete = false;
          return;
        }
      wrappers = larger;
      capacity = 2 * capacity + 1;
    }
  wrappers[n_wrappers++] = (Wrapper){ function, call };
}

static bool
has_prefix (const char *symbol)
{
  return skip_prefix (symbol) != NULL;
}

static void
add_wrappers (const ClewElf *module)
{
  if (clew_callers_may_be_programs (module) && clew_elf_exports (module, has_prefix))
    clew_elf_foreach_function (module, add_wrapper);
}

static int
compare_wrappers (const void *a, const void *b)
{
  const Wrapper *left = a;
  const Wrapper *right = b;
  int by_name = strcmp (left->function.name, right->function.name);

  return by_name != 0 ? by_name : left->is_hidden - right->is_hidden;
}

void *
clew_layers_find_hidden (const char *symbol)
{
  const Wrapper key = { { symbol }, .is_hidden = true };
  const Wrapper *found =
      n_wrappers > 0 ? bsearch (&key, wrappers, n_wrappers, sizeof key, compare_wrappers) : NULL;

  return found != NULL ? found->function.address : NULL;
}

static void *
prefer_hidden (const char *symbol, void *address)
{
  void *hidden = has_prefix (symbol) && clew_elf_contains (&own, address)
                     ? clew_layers_find_hidden (symbol)
                     : NULL;

  return hidden != NULL ? hidden : address;
}

static void
rebind_imports (const ClewElf *module)
{
  if (module->segments != own.segments && !clew_elf_rebind_imports (module, prefer_hidden))
    is_complete = false;
}

bool
clew_layers_install (const ClewElf *shim, void *(*find_next) (const char *symbol))
{
  own = *shim;
  clew_elf_foreach (add_wrappers);
  if (n_wrappers == 0)
    return is_complete;
  for (Wrapper *wrapper = wrappers; wrapper < wrappers + n_wrappers; wrapper++)
    wrapper->is_hidden = find_next (wrapper->function.name) == wrapper->function.address;
  qsort (wrappers, n_wrappers, sizeof *wrappers, compare_wrappers);

  /* Were the shim to call them instead, they would see it as their caller. */
  clew_elf_foreach (rebind_imports);
  return clew_elf_rebind_exports (shim, prefer_hidden) && is_complete;
}

bool
clew_layers_exist (void)
{
  return n_wrappers > 0;
}

bool
clew_layers_include (const ClewElf *module)
{
  for (size_t i = 0; i < n_wrappers; i++)
    if (clew_elf_contains (module, wrappers[i].function.address))
      return true;
  return false;
}

static int
find_call_at (uintptr_t address)
{
  for (size_t i = 0; i < n_wrappers; i++)
    if (address - (uintptr_t) wrappers[i].function.address < wrappers[i].function.size)
      return wrappers[i].call;
  return CLEW_NO_MPI_CALL;
}

int
clew_layers_find_enclosing (const void *return_address)
{
  return find_call_at ((uintptr_t) return_address - 1);
}

#ifdef __x86_64__

/* Returns: whether @module has @size bytes at @address, which it then copies to @bytes. */
static bool
peek (const ClewElf *module, uintptr_t address, void *bytes, size_t size)
{
  if (address == 0 || !clew_elf_contains (module, (void *) address)
      || !clew_elf_contains (module, (void *) (address + size - 1)))
    return false;
  memcpy (bytes, (void *) address, size);
  return true;
}

/* Returns: the address that an instruction names relative to its @end, or 0. */
static uintptr_t
read_operand (const ClewElf *module, uintptr_t end)
{
  int32_t offset;

  return peek (module, end - sizeof offset, &offset, sizeof offset) ? end + offset : 0;
}

/* Returns: where an indirect call or jump that reaches to @end goes, or 0. */
static uintptr_t
read_slot (const ClewElf *module, uintptr_t end)
{
  uintptr_t target;

  return peek (module, read_operand (module, end), &target, sizeof target) ? target : 0;
}

/* A wrapper that ends in a jump to a helper leaves no frame. Only its caller's code still shows it:
 * a call that is direct, goes through the GOT, or goes to a PLT stub that jumps through the GOT. */
static uintptr_t
find_callee (uintptr_t return_address)
{
  static const uint8_t call_slot[] = { 0xff, 0x15 };
  static const uint8_t jump_slot[] = { 0xff, 0x25 };
  static const uint8_t end_branch[] = { 0xf3, 0x0f, 0x1e, 0xfa };
  const uint8_t call_direct = 0xe8;
  const uint8_t bounds_prefix = 0xf2;
  uint8_t code[sizeof end_branch + 1 + sizeof jump_slot];
  uintptr_t callee;
  ClewElf module;
  size_t at = 0;

  if (!clew_elf_find ((void *) (return_address - 1), &module)
      || !peek (&module, return_address - 6, code, 2))
    return 0;
  if (memcmp (code, call_slot, sizeof call_slot) == 0)
    return read_slot (&module, return_address);
  callee = code[1] == call_direct ? read_operand (&module, return_address) : 0;
  if (!peek (&module, callee, code, sizeof code))
    return 0;
  at += memcmp (code, end_branch, sizeof end_branch) == 0 ? sizeof end_branch : 0;
  at += code[at] == bounds_prefix;
  if (find_call_at (callee) == CLEW_NO_MPI_CALL
      && memcmp (code + at, jump_slot, sizeof jump_slot) == 0)
    return read_slot (&module, callee + at + sizeof jump_slot + sizeof (int32_t));
  return callee;
}

#else

static uintptr_t
find_callee (uintptr_t return_address)
{
  return 0;
}

#endif

int
clew_layers_find_called (const void *return_address)
{
  return n_wrappers > 0 ? find_call_at (find_callee ((uintptr_t) return_address))
                        : CLEW_NO_MPI_CALL;
}
