#include "clew-suspects.h"

#include "clew-own-code.h"
#include "clew-stand-ins.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct
{
  ClewSuspect *next;
  ClewSuspect *end;
} List;

/* For the kinds that are seen as they happen. */
static ClewReader latest[CLEW_SUSPECT_THREAD + 1];

void
clew_suspects_note (ClewSuspectKind kind, ClewReader reader)
{
  /* Threads that read in a loop then leave the cache line shared. */
  if (__atomic_load_n (&latest[kind].caller, __ATOMIC_RELAXED) == reader.caller)
    return;
  __atomic_store_n (&latest[kind].function, reader.function, __ATOMIC_RELAXED);
  __atomic_store_n (&latest[kind].caller, reader.caller, __ATOMIC_RELEASE);
}

static void
add (List *list, ClewSuspectKind kind, const char *name, const void *address)
{
  if (address == NULL || list->next == list->end)
    return;
  list->next->kind = kind;
  list->next->address = (uintptr_t) address;
  snprintf (list->next->name, sizeof list->next->name, "%s", name);
  list->next++;
}

/* Code cannot be decoded from the middle, and any few bytes occur in it by chance. So an
 * instruction counts only with what compilers put after it. Each of these may read LONGEST_PATTERN
 * bytes. */
#define LONGEST_PATTERN 40

#if defined(__x86_64__)

#define COUNTER_NAME "rdtsc"

/* The result comes in two halves, which are moved about and joined by a shift of 32 bits. */
static bool
reads_counter (const uint8_t *code)
{
  const uint8_t *next;

  if (code[0] != 0x0f || !(code[1] == 0x31 || (code[1] == 0x01 && code[2] == 0xf9)))
    return false;
  next = code + (code[1] == 0x31 ? 2 : 3);
  if (*next < 0x0f || *next == 0xff)
    return false;
  for (; next + 4 <= code + LONGEST_PATTERN; next++)
    if ((next[0] & 0xfe) == 0x48 && next[1] == 0xc1 && (next[2] & 0xf8) == 0xe0 && next[3] == 32)
      return true;
  return false;
}

#elif defined(__aarch64__)

#define COUNTER_NAME "cntvct_el0"

static bool
reads_counter (const uint8_t *code)
{
  return (uintptr_t) code % 4 == 0 && (*(const uint32_t *) code & ~31u) == 0xd53be040;
}

#else

#define COUNTER_NAME ""

static bool
reads_counter (const uint8_t *code)
{
  return false;
}

#endif

static uintptr_t
measure_distance (const void *a, const void *b)
{
  return a > b ? (uintptr_t) a - (uintptr_t) b : (uintptr_t) b - (uintptr_t) a;
}

/* Returns: (nullable): just past the start of the reading of the cycle counter nearest to @caller.
 */
static const void *
find_counter_reading (const ClewElf *module, const void *caller)
{
  const uint8_t *nearest = NULL;

  for (const ElfW (Phdr) *segment = module->segments;
       segment < module->segments + module->n_segments; segment++)
    {
      const uint8_t *code = (const uint8_t *) (module->base + segment->p_vaddr);

      if (segment->p_type != PT_LOAD || (segment->p_flags & (PF_R | PF_X)) != (PF_R | PF_X))
        continue;
      for (size_t at = 0; at + LONGEST_PATTERN <= segment->p_filesz; at++)
        if (reads_counter (code + at)
            && (nearest == NULL
                || measure_distance (code + at, caller) < measure_distance (nearest, caller)))
          nearest = code + at + 1;
    }
  return nearest;
}

/* Returns: (nullable) */
static const void *
find_text (const ClewElf *module, const char *text)
{
  const void *found = NULL;

  for (size_t i = 0; found == NULL && i < module->n_segments; i++)
    if (module->segments[i].p_type == PT_LOAD && (module->segments[i].p_flags & PF_R))
      found = memmem ((const void *) (module->base + module->segments[i].p_vaddr),
                      module->segments[i].p_filesz, text, strlen (text));
  return found;
}

static bool
is_getpid (const char *symbol)
{
  return strcmp (symbol, "getpid") == 0;
}

static bool
takes_seed (const char *symbol)
{
  return strcmp (symbol, "srand") == 0 || strcmp (symbol, "srandom") == 0
         || strcmp (symbol, "srand48") == 0 || strcmp (symbol, "rand_r") == 0;
}

static void
add_own_code (List *list, const ClewElf *module, const void *caller)
{
  static const char *const devices[] = { "/dev/urandom", "/dev/random" };

  add (list, CLEW_SUSPECT_COUNTER, COUNTER_NAME, find_counter_reading (module, caller));
  for (size_t i = 0; i < sizeof devices / sizeof *devices; i++)
    add (list, CLEW_SUSPECT_DEVICE, devices[i], find_text (module, devices[i]));
}

static const char *found_source;

static bool
is_source (const char *symbol)
{
  found_source = symbol[0] == '_' ? "std::chrono or std::random_device" : symbol;
  return clew_stand_ins_find_source (symbol) != NULL;
}

/* These are in nearly every program, and so are no evidence. */
static bool
is_common (const ClewElf *library)
{
  static const char *const prefixes[] = { "libc.",     "libpthread.", "libstdc++.", "libmpi",
                                          "libopen-",  "libhwloc",    "libasan.",   "libtsan.",
                                          "libubsan.", "librt." };

  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (strncmp (basename (library->path), prefixes[i], strlen (prefixes[i])) == 0)
      return true;
  return false;
}

void
clew_readings_list_suspects (const void *caller, ClewSuspect *suspects)
{
  List list = { suspects, suspects + CLEW_MAX_SUSPECTS };
  size_t n_modules;
  ClewLoadedModule *modules = clew_own_code_list_modules (&n_modules);

  for (ClewSuspectKind kind = CLEW_SUSPECT_LOOP; kind <= CLEW_SUSPECT_THREAD; kind++)
    {
      const void *reader = __atomic_load_n (&latest[kind].caller, __ATOMIC_ACQUIRE);

      add (&list, kind, __atomic_load_n (&latest[kind].function, __ATOMIC_RELAXED), reader);
    }
  for (size_t i = 0; i < n_modules; i++)
    if (modules[i].kind == CLEW_MODULE_PROGRAM)
      add_own_code (&list, &modules[i].elf, caller);
  for (size_t i = 0; i < n_modules; i++)
    if (modules[i].kind == CLEW_MODULE_LIBRARY && !is_common (&modules[i].elf)
        && clew_elf_imports (&modules[i].elf, is_source))
      add (&list, CLEW_SUSPECT_LIBRARY, found_source, modules[i].elf.segments);
  /* Large programs have both for many reasons, so this is only a last resort. */
  for (size_t i = 0; i < n_modules && list.next == suspects; i++)
    if (modules[i].kind == CLEW_MODULE_PROGRAM && clew_elf_imports (&modules[i].elf, is_getpid)
        && clew_elf_imports (&modules[i].elf, takes_seed))
      add (&list, CLEW_SUSPECT_PROCESS_ID, "getpid", modules[i].elf.segments);
  free (modules);
}
