#include "clew-symbol-table.h"

#include "clew-debug-info-private.h"

#include <gelf.h>
#include <stdlib.h>

typedef struct
{
  const char *name;
  int tag;
  gboolean is_qualified; /* the name is a function's, with all its scopes */
  gboolean ignores_case;
  guint n_found;
  guint n_members; /* of classes, which have the name too */
  ClewDebugInfo *info;
  ClewSymbol *symbol;
} Search;

/* In the symbol tables, which need no debug information. @function (nullable) must hold it. */
static gboolean
find_listed (ClewDebugInfo *info, const char *name, Dwarf_Die *function, GElf_Sym *symbol)
{
  GElf_Shdr header;
  Elf *elf;

  for (guint file = 0; info != NULL && (elf = clew_debug_info_get_elf (info, file)) != NULL; file++)
    for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
      if (gelf_getshdr (section, &header) != NULL
          && (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
        for (int i = 0; gelf_getsym (elf_getdata (section, NULL), i, symbol) != NULL; i++)
          if (symbol->st_shndx != SHN_UNDEF
              && g_strcmp0 (elf_strptr (elf, header.sh_link, symbol->st_name), name) == 0
              && (function == NULL || dwarf_haspc (function, symbol->st_value) > 0))
            return TRUE;
  return FALSE;
}

/* The optimiser's copies of a function take other arguments, and are listed under other names. */
static gboolean
find_entry_point (ClewDebugInfo *info, Dwarf_Die *function, guint64 *address)
{
  const char *mangled = clew_die_string (function, DW_AT_linkage_name);
  GElf_Sym symbol;

  if (!find_listed (info, mangled != NULL ? mangled : clew_die_string (function, DW_AT_name),
                    function, &symbol))
    return FALSE;
  *address = symbol.st_value;
  return TRUE;
}

static gboolean
find_fixed_address (Dwarf_Die *entry, guint64 *address)
{
  Dwarf_Attribute location;
  Dwarf_Attribute indexed;
  Dwarf_Op *operations;
  size_t n_operations;

  if (dwarf_attr (entry, DW_AT_location, &location) == NULL
      || dwarf_getlocation (&location, &operations, &n_operations) != 0 || n_operations != 1)
    return FALSE;
  if (operations->atom == DW_OP_addrx)
    return dwarf_getlocation_attr (&location, operations, &indexed) == 0
           && dwarf_formaddr (&indexed, address) == 0;
  *address = operations->number;
  return operations->atom == DW_OP_addr && *address != 0;
}

static gboolean
is_named (const Search *search, Dwarf_Die *entry)
{
  const char *name = clew_die_string (entry, DW_AT_name);

  if (name != NULL && search->is_qualified && g_str_has_suffix (search->name, name))
    name = clew_die_function_name (entry, NULL);
  return name != NULL
         && (search->ignores_case ? g_ascii_strcasecmp (name, search->name) == 0
                                  : g_str_equal (name, search->name));
}

static gboolean
holds_names (int tag)
{
  return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type
         || tag == DW_TAG_structure_type;
}

static void
search_under (Search *search, Dwarf_Die *parent, guint depth)
{
  guint64 address;
  Dwarf_Die entry;

  if (depth > CLEW_MAX_NESTING || dwarf_child (parent, &entry) != 0)
    return;
  do
    if (holds_names (dwarf_tag (&entry)))
      search_under (search, &entry, depth + 1);
    else if (dwarf_tag (&entry) == DW_TAG_member)
      search->n_members += is_named (search, &entry);
    /* Several units may describe one thing. */
    else if (dwarf_tag (&entry) == search->tag && is_named (search, &entry)
             && (search->tag == DW_TAG_subprogram
                     ? find_entry_point (search->info, &entry, &address)
                     : find_fixed_address (&entry, &address))
             && (search->n_found == 0 || address != search->symbol->address)
             && search->n_found++ == 0)
      *search->symbol = (ClewSymbol){ address, TRUE, .entry = entry };
  while (dwarf_siblingof (&entry, &entry) == 0);
}

static void
search_unit (Search *search, Dwarf_Die *unit)
{
  Dwarf_Die whole = clew_unit_get_whole (unit);

  search->ignores_case = clew_unit_is_fortran (&whole);
  search_under (search, &whole, 0);
}

/* Returns: (nullable): the first of the user's own modules that has the name. */
static const clew_module_info *
search_modules (Search *search, const ClewProgram *program)
{
  const clew_module_info *module;

  for (guint i = 0; (module = clew_program_get_module (program, i)) != NULL; i++)
    {
      ClewDebugInfo *info =
          clew_program_is_foreign (program, module) ? NULL : clew_program_open (program, module);
      Dwarf *dwarf = info != NULL ? clew_debug_info_get_dwarf (info) : NULL;
      Dwarf_Die unit;

      search->info = info;
      for (Dwarf_CU *each = NULL;
           dwarf != NULL && dwarf_get_units (dwarf, each, &each, NULL, NULL, &unit, NULL) == 0;)
        search_unit (search, &unit);
      if (search->n_found > 0)
        break;
    }
  return module;
}

/* The loader moves a library's variable into the program that uses it. */
static void
relocate (const ClewProgram *program, const clew_module_info *module, const char *name,
          ClewSymbol *symbol)
{
  const clew_module_info *first = clew_program_get_module (program, 0);
  GElf_Sym copy;

  symbol->address += module->bias;
  if (module != first && dwarf_hasattr_integrate (&symbol->entry, DW_AT_external)
      && find_listed (clew_program_open (program, first), name, NULL, &copy)
      && GELF_ST_TYPE (copy.st_info) == STT_OBJECT && GELF_ST_BIND (copy.st_info) != STB_LOCAL)
    symbol->address = first->bias + copy.st_value;
}

typedef enum
{
  SCOPE_LACKS_IT,
  SCOPE_FIXES_IT,
  SCOPE_HIDES_IT, /* it is local, or only a debugger can tell */
} Scope;

static gboolean
is_c (Dwarf_Die *unit)
{
  int language = dwarf_srclang (unit);

  return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99
         || language == DW_LANG_C11;
}

static Scope
search_scopes (const ClewProgram *program, const clew_module_info *module, const char *name,
               guint64 frame, ClewSymbol *symbol)
{
  ClewDebugInfo *info = clew_program_open (program, module);
  guint64 address = frame - 1 - module->bias;
  Search rivals = { name, DW_TAG_variable, .symbol = &(ClewSymbol){ 0 } };
  g_autofree char *spelling = NULL;
  Dwarf_Die *scopes = NULL;
  Dwarf_Die unit;
  int n_scopes;
  int found;

  if (info == NULL || !clew_dwarf_find_unit (clew_debug_info_get_dwarf (info), address, &unit))
    return SCOPE_LACKS_IT;
  spelling = clew_unit_is_fortran (&unit) ? g_ascii_strdown (name, -1) : g_strdup (name);
  n_scopes = dwarf_getscopes (&unit, address, &scopes);
  found = dwarf_getscopevar (scopes, n_scopes, spelling, 0, NULL, 0, 0, &symbol->entry);
  free (scopes);
  if (!is_c (&unit))
    search_unit (&rivals, &unit);
  if (n_scopes <= 0 || rivals.n_found + rivals.n_members > 1)
    return SCOPE_HIDES_IT;
  if (found < 0 || dwarf_hasattr (&symbol->entry, DW_AT_declaration))
    return rivals.n_members > 0 ? SCOPE_HIDES_IT : SCOPE_LACKS_IT;
  symbol->has_entry = TRUE;
  return find_fixed_address (&symbol->entry, &symbol->address) ? SCOPE_FIXES_IT : SCOPE_HIDES_IT;
}

gboolean
clew_symbol_table_find_variable (const ClewProgram *program, const char *name, guint64 frame,
                                 ClewSymbol *symbol)
{
  const clew_module_info *module = clew_program_find_module (program, frame);
  Scope scope =
      module != NULL ? search_scopes (program, module, name, frame, symbol) : SCOPE_LACKS_IT;
  Search search = { name, DW_TAG_variable, .symbol = symbol };

  if (scope == SCOPE_LACKS_IT)
    module = search_modules (&search, program);
  if (scope != SCOPE_FIXES_IT && search.n_found != 1)
    return FALSE;
  relocate (program, module, name, symbol);
  return TRUE;
}

gboolean
clew_symbol_table_find_function (const ClewProgram *program, const char *name, ClewSymbol *symbol)
{
  Search search = { name, DW_TAG_subprogram, TRUE, .symbol = symbol };
  const clew_module_info *module = search_modules (&search, program);
  GElf_Sym found;

  search.is_qualified = FALSE;
  if (search.n_found == 0)
    module = search_modules (&search, program);
  if (search.n_found == 1)
    {
      symbol->address += module->bias;
      return TRUE;
    }
  for (guint i = 0; search.n_found == 0 && (module = clew_program_get_module (program, i)) != NULL;
       i++)
    if (find_listed (clew_program_open (program, module), name, NULL, &found)
        && (GELF_ST_TYPE (found.st_info) == STT_FUNC
            || GELF_ST_TYPE (found.st_info) == STT_GNU_IFUNC))
      {
        *symbol = (ClewSymbol){ module->bias + found.st_value,
                                .is_indirect = GELF_ST_TYPE (found.st_info) == STT_GNU_IFUNC };
        return TRUE;
      }
  return FALSE;
}
