#include "clew-elf.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct
{
  void (*visit) (const ClewElf *module);
  const void *address;
  ClewElf module;
} Walk;

static int
step (struct dl_phdr_info *info, size_t size, void *data)
{
  Walk *walk = data;

  walk->module = (ClewElf){ info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum };
  if (walk->visit == NULL)
    return clew_elf_contains (&walk->module, walk->address);
  walk->visit (&walk->module);
  return false;
}

void
clew_elf_foreach (void (*visit) (const ClewElf *module))
{
  dl_iterate_phdr (step, &(Walk){ .visit = visit });
}

bool
clew_elf_find (const void *address, ClewElf *module)
{
  Walk walk = { .address = address };

  if (!dl_iterate_phdr (step, &walk))
    return false;
  *module = walk.module;
  return true;
}

/* Returns: (nullable): the first segment of @type, around @address unless that is NULL. */
static const ElfW (Phdr) * find_segment (const ClewElf *module, uint32_t type, const void *address)
{
  for (size_t i = 0; i < module->n_segments; i++)
    {
      const ElfW (Phdr) *segment = &module->segments[i];

      if (segment->p_type == type
          && (address == NULL
              || (uintptr_t) address - module->base - segment->p_vaddr < segment->p_memsz))
        return segment;
    }
  return NULL;
}

bool
clew_elf_contains (const ClewElf *module, const void *address)
{
  return address != NULL && find_segment (module, PT_LOAD, address) != NULL;
}

/* Returns: the value of @tag in the dynamic section, or 0. */
static uintptr_t
get_value (const ClewElf *module, int64_t tag)
{
  const ElfW (Phdr) *segment = find_segment (module, PT_DYNAMIC, NULL);

  if (segment == NULL)
    return 0;
  for (const ElfW (Dyn) *entry = (const void *) (module->base + segment->p_vaddr);
       entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

/* The loader adds the base to these addresses on some processors only. Returns: (nullable) */
static void *
get_table (const ClewElf *module, int64_t tag)
{
  uintptr_t value = get_value (module, tag);

  if (value == 0 || clew_elf_contains (module, (void *) value))
    return (void *) value;
  return (void *) (module->base + value);
}

/* Only the hash table tells. In GNU's, the last symbol ends the chain of the highest bucket. */
static size_t
count_symbols (const ClewElf *module)
{
  const uint32_t *classic = get_table (module, DT_HASH);
  const struct
  {
    uint32_t n_buckets;
    uint32_t first_symbol;
    uint32_t n_filter_words;
    uint32_t shift;
    uint64_t filter[];
  } *gnu = get_table (module, DT_GNU_HASH);
  const uint32_t *buckets;
  uint32_t last = 0;

  if (gnu == NULL)
    return classic != NULL ? classic[1] : 0;
  buckets = (const uint32_t *) (gnu->filter + gnu->n_filter_words);
  for (uint32_t i = 0; i < gnu->n_buckets; i++)
    last = buckets[i] > last ? buckets[i] : last;
  if (last == 0)
    return 0;
  while ((buckets[gnu->n_buckets + last - gnu->first_symbol] & 1) == 0)
    last++;
  return last + 1;
}

static bool
is_function (const ElfW (Sym) * symbol)
{
  return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE (symbol->st_info) == STT_FUNC;
}

bool
clew_elf_exports (const ClewElf *module, bool (*test) (const char *name))
{
  const ElfW (Sym) *symbols = get_table (module, DT_SYMTAB);
  const char *names = get_table (module, DT_STRTAB);
  size_t n_symbols = count_symbols (module);

  for (size_t i = 0; i < n_symbols; i++)
    if (is_function (&symbols[i]) && test (names + symbols[i].st_name))
      return true;
  return false;
}

/* A GNU hash table may be empty, and then does not tell how many symbols are imported. */
static bool
relocates_import (const ClewElf *module, int64_t table_tag, int64_t size_tag,
                  bool (*test) (const char *name))
{
  const ElfW (Rela) *table = get_table (module, table_tag);
  const ElfW (Sym) *symbols = get_table (module, DT_SYMTAB);
  const char *names = get_table (module, DT_STRTAB);
  size_t length = get_value (module, size_tag) / sizeof *table;

  for (size_t i = 0; i < length; i++)
    {
      const ElfW (Sym) *symbol = &symbols[ELF64_R_SYM (table[i].r_info)];

      if (symbol != symbols && symbol->st_shndx == SHN_UNDEF && test (names + symbol->st_name))
        return true;
    }
  return false;
}

bool
clew_elf_imports (const ClewElf *module, bool (*test) (const char *name))
{
  return relocates_import (module, DT_JMPREL, DT_PLTRELSZ, test)
         || relocates_import (module, DT_RELA, DT_RELASZ, test);
}

bool
clew_elf_needs (const ClewElf *module, const char *path)
{
  const ElfW (Phdr) *segment = find_segment (module, PT_DYNAMIC, NULL);
  const char *names = get_table (module, DT_STRTAB);

  if (segment == NULL)
    return false;
  for (const ElfW (Dyn) *entry = (const void *) (module->base + segment->p_vaddr);
       entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED
        && strcmp (basename (names + entry->d_un.d_val), basename (path)) == 0)
      return true;
  return false;
}

void
clew_elf_foreach_function (const ClewElf *module, void (*visit) (ClewElfFunction function))
{
  const ElfW (Sym) *symbols = get_table (module, DT_SYMTAB);
  const char *names = get_table (module, DT_STRTAB);
  size_t n_symbols = count_symbols (module);

  for (size_t i = 0; i < n_symbols; i++)
    if (is_function (&symbols[i]) && symbols[i].st_value != 0)
      visit ((ClewElfFunction){ names + symbols[i].st_name,
                                (void *) (module->base + symbols[i].st_value),
                                symbols[i].st_size });
}

static uintptr_t
page_of (uintptr_t address)
{
  return address & -(uintptr_t) getpagesize ();
}

/* Returns: the protection that the loader gave to the page of @address. */
static int
get_protection (const ClewElf *module, const void *address)
{
  const ElfW (Phdr) *relro = find_segment (module, PT_GNU_RELRO, address);
  const ElfW (Phdr) *segment = find_segment (module, PT_LOAD, address);

  /* A page that RELRO only reaches into stays writable. */
  if (relro != NULL
      && (uintptr_t) address < page_of (module->base + relro->p_vaddr + relro->p_memsz))
    return PROT_READ;
  return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0)
         | (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

static bool
protect (const void *start, size_t size, int protection)
{
  uintptr_t page = page_of ((uintptr_t) start);

  return mprotect ((void *) page, (uintptr_t) start + size - page, protection) == 0;
}

bool
clew_elf_rebind_exports (const ClewElf *module, ClewElfRebind rebind)
{
  ElfW (Sym) *symbols = get_table (module, DT_SYMTAB);
  const char *names = get_table (module, DT_STRTAB);
  size_t n_symbols = count_symbols (module);
  int protection = get_protection (module, symbols);

  if (!protect (symbols, n_symbols * sizeof *symbols, protection | PROT_WRITE))
    return false;
  for (ElfW (Sym) *symbol = symbols; symbol < symbols + n_symbols; symbol++)
    {
      void *old = (void *) (module->base + symbol->st_value);
      void *new = is_function (symbol) ? rebind (names + symbol->st_name, old) : old;

      if (new == old)
        continue;
      /* On POWER, the other bits tell of a second entry point into the old function. */
      symbol->st_other = ELF64_ST_VISIBILITY (symbol->st_other);
      __atomic_store_n (&symbol->st_value, (uintptr_t) new - module->base, __ATOMIC_RELEASE);
    }
  protect (symbols, n_symbols * sizeof *symbols, protection);
  return true;
}

static bool
store (const ClewElf *module, void **slot, void *value)
{
  int protection = get_protection (module, slot);
  bool is_protected = (protection & PROT_WRITE) == 0;

  if (is_protected && !protect (slot, sizeof *slot, protection | PROT_WRITE))
    return false;
  __atomic_store_n (slot, value, __ATOMIC_RELEASE);
  if (is_protected)
    protect (slot, sizeof *slot, protection);
  return true;
}

/* Relocations differ from one processor to the next, but those that matter leave a whole address
 * in an aligned word, and @rebind knows that address. */
static bool
rebind_table (const ClewElf *module, int64_t table_tag, int64_t size_tag, ClewElfRebind rebind,
              bool only_functions)
{
  const ElfW (Rela) *table = get_table (module, table_tag);
  const ElfW (Sym) *symbols = get_table (module, DT_SYMTAB);
  const char *names = get_table (module, DT_STRTAB);
  size_t length = get_value (module, size_tag) / sizeof *table;

  for (size_t i = 0; i < length; i++)
    {
      const ElfW (Sym) *symbol = &symbols[ELF64_R_SYM (table[i].r_info)];
      void **slot = (void **) (module->base + table[i].r_offset);
      void *old;
      void *new;

      if (symbol == symbols || (uintptr_t) slot % sizeof *slot != 0
          || (only_functions
              && (symbol->st_shndx != SHN_UNDEF || ELF64_ST_TYPE (symbol->st_info) != STT_FUNC)))
        continue;
      old = __atomic_load_n (slot, __ATOMIC_RELAXED);
      new = rebind (names + symbol->st_name, old);
      if (new != old && !store (module, slot, new))
        return false;
    }
  return true;
}

bool
clew_elf_rebind_imports (const ClewElf *module, ClewElfRebind rebind)
{
  return rebind_table (module, DT_RELA, DT_RELASZ, rebind, false)
         && rebind_table (module, DT_JMPREL, DT_PLTRELSZ, rebind, false);
}

bool
clew_elf_rebind_function_imports (const ClewElf *module, ClewElfRebind rebind)
{
  return rebind_table (module, DT_RELA, DT_RELASZ, rebind, true)
         && rebind_table (module, DT_JMPREL, DT_PLTRELSZ, rebind, true);
}

bool
clew_elf_rebind_variables (const ClewElf *module, const ClewElf *target, ClewElfRebind rebind)
{
  for (const ElfW (Phdr) *segment = module->segments;
       segment < module->segments + module->n_segments; segment++)
    {
      uintptr_t start = (module->base + segment->p_vaddr + sizeof (void *) - 1) & -sizeof (void *);
      uintptr_t end = module->base + segment->p_vaddr + segment->p_memsz;

      if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
        continue;
      for (void **slot = (void **) start; (uintptr_t) (slot + 1) <= end; slot++)
        {
          void *old = *slot;
          void *new = clew_elf_contains (target, old) ? rebind (NULL, old) : old;

          if (new != old && !store (module, slot, new))
            return false;
        }
    }
  return true;
}
