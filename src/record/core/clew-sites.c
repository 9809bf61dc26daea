#include "clew-sites.h"

#include "clew-stream.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_BUCKET_BITS 10
#define MOST_BUCKET_BITS 20
#define MAX_MODULES 256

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
  bool is_code;
} Search;

static Site first_sites[1 << LEAST_BUCKET_BITS];

/* The tables start afresh when they fill, or when a library is unloaded. Numbers go on. */
static struct
{
  uint32_t last_site;
  uint32_t last_module;
  uint32_t n_sites;
  uint32_t n_modules;
  ClewUnloadWatch unloads;
  const void *modules[MAX_MODULES]; /* their segments; the last one is number .last_module */
  Site *sites;
  int bucket_bits;
} known = { .sites = first_sites, .bucket_bits = LEAST_BUCKET_BITS };

/* The stack that was last searched site by site, from its outermost frame. The next one is likely
 * to begin alike, above all in a deep recursion. */
static struct
{
  size_t depth;
  Site sites[CLEW_MAX_CALLERS + 1];
} latest;

static int
search_module (struct dl_phdr_info *info, size_t size, void *data)
{
  Search *search = data;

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
  uint64_t key = (uintptr_t) address * CLEW_GOLDEN_RATIO + caller;
  size_t mask = ((size_t) 1 << known.bucket_bits) - 1;
  size_t i = clew_hash (key, known.bucket_bits);

  while (known.sites[i].number != 0
         && (known.sites[i].address != address || known.sites[i].caller != caller))
    i = (i + 1) & mask;
  return &known.sites[i];
}

static CLEW_COLD void
forget_sites (void)
{
  if (known.sites != first_sites)
    free (known.sites);
  known.sites = memset (first_sites, 0, sizeof first_sites);
  known.bucket_bits = LEAST_BUCKET_BITS;
  known.n_sites = known.n_modules = 0;
  latest.depth = 0;
}

/* Returns: whether it could double the table of sites. */
static bool
grow_sites (void)
{
  size_t n_buckets = (size_t) 1 << known.bucket_bits;
  Site *larger =
      known.bucket_bits < MOST_BUCKET_BITS ? calloc (2 * n_buckets, sizeof (Site)) : NULL;
  Site *old = known.sites;

  if (larger == NULL)
    return false;
  known.sites = larger;
  known.bucket_bits++;
  for (size_t i = 0; i < n_buckets; i++)
    if (old[i].number != 0)
      *find_bucket (old[i].address, old[i].caller) = old[i];
  if (old != first_sites)
    free (old);
  return true;
}

static CLEW_COLD uint32_t
add_site (const void *address, uint32_t caller)
{
  Search search = { .address = (uintptr_t) address };
  uint32_t module;

  if (known.n_modules == MAX_MODULES
      || (known.n_sites == 1u << (known.bucket_bits - 1) && !grow_sites ()))
    forget_sites ();
  dl_iterate_phdr (search_module, &search);
  module = search.segments != NULL ? find_module (&search) : 0;
  CLEW_RECORD_ADD (clew_stream_begin_fact (), CLEW_ITEM_SITE, module, search.address - search.base,
                   caller);
  clew_stream_end_fact ();
  *find_bucket (address, caller) = (Site){ address, caller, ++known.last_site };
  known.n_sites++;
  return known.last_site;
}

static inline uint32_t
find_site (const void *address, uint32_t caller)
{
  uint32_t number = find_bucket (address, caller)->number;

  return number != 0 ? number : add_site (address, caller);
}

static __attribute__ ((noinline)) uint32_t
find_each_site (ClewCallStack stack, uint32_t site)
{
  size_t n_known;

  if (clew_sites_have_unloaded (&known.unloads))
    forget_sites ();
  n_known = latest.depth;
  for (size_t level = 0; level < stack.depth; level++)
    {
      const void *address = stack.addresses[stack.depth - 1 - level];
      Site *last = &latest.sites[level];

      if (level >= n_known || last->address != address || last->caller != site)
        *last = (Site){ address, site, find_site (address, site) };
      site = last->number;
    }
  latest.depth = stack.depth;
  return site;
}

uint32_t
clew_sites_find (const void *address, uint32_t caller)
{
  if (clew_sites_have_unloaded (&known.unloads))
    forget_sites ();
  return find_site (address, caller);
}

uint32_t
clew_sites_find_stack (ClewCallStack stack, uint32_t root)
{
  ClewSiteMemo *memo = stack.memo;

  if (memo == NULL)
    return find_each_site (stack, root);
  if (memo->site == 0 || memo->root != root || memo->depth != stack.depth)
    *memo = (ClewSiteMemo){ find_each_site (stack, root), root, stack.depth };
  return memo->site;
}

uint32_t
clew_sites_take_number (void)
{
  return ++known.last_site;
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

ClewCodeKind
clew_sites_classify (const void *address)
{
  Search search = { .address = (uintptr_t) address };

  dl_iterate_phdr (search_module, &search);
  if (search.segments == NULL || strstr (search.name, "/libclew-") != NULL)
    return CLEW_CODE_HIDDEN;
  if (strstr (search.name, "/libc.so") != NULL || strstr (search.name, "/libpthread.so") != NULL)
    return CLEW_CODE_LIBC;
  return CLEW_CODE_PROGRAM;
}

static int
read_unloads (struct dl_phdr_info *info, size_t size, void *data)
{
  *(unsigned long long *) data = info->dlpi_subs;
  return 1;
}

/* While a dlclose is under way, the two counts differ, and so the loader is asked each time. */
CLEW_COLD bool
clew_sites_count_unloads (ClewUnloadWatch *watch)
{
  unsigned long long before = watch->n_unloads;

  watch->n_closes = __atomic_load_n (&clew_process.n_closes_ended, __ATOMIC_ACQUIRE);
  dl_iterate_phdr (read_unloads, &watch->n_unloads);
  return watch->n_unloads != before;
}
