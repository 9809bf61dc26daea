#include "clew-sites.h"

#include "clew-stream.h"

#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#define BUCKET_BITS 16
#define N_BUCKETS (1 << BUCKET_BITS)
#define MAX_MODULES 256

/* The frames of the recorder and of a Fortran binding, which lie above the program's call. */
#define OWN_FRAMES 32

typedef struct
{
  const void *address;
  uint32_t caller;
  uint32_t number;
} Site;

/* What the loader knows of the module around .address. */
typedef struct
{
  uintptr_t address;
  uintptr_t base;
  const ElfW (Phdr) * segments; /* NULL if no module holds the address */
  size_t n_segments;
  const char *name;
  unsigned long long unloads;
  bool is_code;
} Search;

size_t clew_sites_depth;

/* Both tables start afresh when they fill, or when a library is unloaded. Numbers go on. */
static struct
{
  uint32_t last_site;
  uint32_t last_module;
  uint32_t n_sites;
  uint32_t n_modules;
  unsigned long long unloads;
  const void *modules[MAX_MODULES]; /* their segments; the last one is number .last_module */
  Site sites[N_BUCKETS];
} known;

static int
search_module (struct dl_phdr_info *info, size_t size, void *data)
{
  Search *search = data;

  search->unloads = info->dlpi_subs;
  for (size_t i = 0; i < info->dlpi_phnum; i++)
    {
      const ElfW (Phdr) *segment = &info->dlpi_phdr[i];

      if (segment->p_type == PT_LOAD
          && search->address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
        {
          search->is_code = (segment->p_flags & PF_X) != 0;
          search->base = info->dlpi_addr;
          search->segments = info->dlpi_phdr;
          search->n_segments = info->dlpi_phnum;
          search->name = info->dlpi_name[0] != '\0' ? info->dlpi_name : "/proc/self/exe";
          return 1;
        }
    }
  return 0;
}

static bool
find_build_id (const uint8_t *notes, size_t size, size_t alignment, char *identity)
{
  for (size_t at = 0; at + sizeof (ElfW (Nhdr)) <= size;)
    {
      const ElfW (Nhdr) *note = (const void *) (notes + at);
      size_t value = (at + sizeof *note + note->n_namesz + alignment - 1) & -alignment;

      if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU
          && memcmp (note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
        {
          clew_build_id_identity (identity, notes + value, note->n_descsz);
          return true;
        }
      at = (value + note->n_descsz + alignment - 1) & -alignment;
    }
  return false;
}

static void
identify (const Search *module, char *identity)
{
  for (size_t i = 0; i < module->n_segments; i++)
    {
      const ElfW (Phdr) *segment = &module->segments[i];

      if (segment->p_type == PT_NOTE
          && find_build_id ((const uint8_t *) (module->base + segment->p_vaddr), segment->p_memsz,
                            segment->p_align == 8 ? 8 : 4, identity))
        return;
    }
  clew_file_identity (identity, module->name);
}

static uint32_t
find_module (const Search *module)
{
  char identity[CLEW_IDENTITY_SIZE];
  char path[PATH_MAX];
  ClewRecord *fact;

  for (uint32_t i = 0; i < known.n_modules; i++)
    if (known.modules[i] == module->segments)
      return known.last_module - (known.n_modules - 1 - i);

  identify (module, identity);
  fact = clew_stream_begin_fact ();
  clew_record_open_item (fact, CLEW_ITEM_MODULE);
  clew_record_append_text (fact, realpath (module->name, path) != NULL ? path : module->name);
  clew_record_append_text (fact, identity);
  clew_stream_end_fact ();
  known.modules[known.n_modules++] = module->segments;
  return ++known.last_module;
}

static inline Site *
find_bucket (const void *address, uint32_t caller)
{
  uint64_t key = (uintptr_t) address ^ (uint64_t) caller << 32;
  size_t i = clew_hash (key, BUCKET_BITS);

  while (known.sites[i].number != 0
         && (known.sites[i].address != address || known.sites[i].caller != caller))
    i = (i + 1) % N_BUCKETS;
  return &known.sites[i];
}

static CLEW_COLD uint32_t
add_site (const void *address, uint32_t caller)
{
  Search search = { .address = (uintptr_t) address };
  uint32_t module;

  dl_iterate_phdr (search_module, &search);
  if (search.unloads != known.unloads || known.n_sites == N_BUCKETS / 2
      || known.n_modules == MAX_MODULES)
    {
      if (known.n_sites > 0)
        memset (known.sites, 0, sizeof known.sites);
      known.n_sites = known.n_modules = 0;
      known.unloads = search.unloads;
    }
  module = search.segments != NULL ? find_module (&search) : 0;
  CLEW_RECORD_ADD (clew_stream_begin_fact (), CLEW_ITEM_SITE, module, search.address - search.base,
                   caller);
  clew_stream_end_fact ();
  *find_bucket (address, caller) = (Site){ address, caller, ++known.last_site };
  known.n_sites++;
  return known.last_site;
}

void
clew_sites_start (void)
{
  uint64_t depth = clew_job_setting (CLEW_SETTING_STACK);

  clew_sites_depth = depth < CLEW_MAX_STACK ? depth : CLEW_MAX_STACK;
}

void
clew_sites_unwind (const void *caller, size_t depth, ClewStack *stack)
{
  void *frames[OWN_FRAMES + CLEW_MAX_STACK];
  int n_frames = backtrace (frames, OWN_FRAMES + depth);
  int next = 0;

  while (next < n_frames && frames[next++] != caller)
    continue;
  for (stack->depth = 0; stack->depth < depth && next < n_frames; next++)
    stack->frames[stack->depth++] = frames[next];
}

uint32_t
clew_sites_find (const void *address, uint32_t caller)
{
  uint32_t number = find_bucket (address, caller)->number;

  return number != 0 ? number : add_site (address, caller);
}

uint64_t
clew_sites_locate (const void *address, char *path, char *identity)
{
  Search search = { .address = (uintptr_t) address };

  dl_iterate_phdr (search_module, &search);
  if (search.segments != NULL && realpath (search.name, path) != NULL)
    identify (&search, identity);
  return search.address - search.base;
}

bool
clew_sites_is_code (const void *address)
{
  Search search = { .address = (uintptr_t) address };

  dl_iterate_phdr (search_module, &search);
  return search.is_code;
}
