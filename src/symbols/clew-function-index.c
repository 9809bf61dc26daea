#include "clew-function-index.h"

#include "clew-base.h"

#include <gelf.h>

typedef struct
{
  guint64 start;
  guint64 size;
  union
  {
    const char *symbol;
    Dwarf_Die entry;
  };
} Function;

struct _ClewFunctionIndex
{
  GHashTable *lists; /* an Elf or a Dwarf_CU → GArray of Function */
};

ClewFunctionIndex *
clew_function_index_new (void)
{
  ClewFunctionIndex *index = g_new (ClewFunctionIndex, 1);

  index->lists = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  return index;
}

void
clew_function_index_free (ClewFunctionIndex *index)
{
  g_hash_table_unref (index->lists);
  g_free (index);
}

static GArray *
add_list (ClewFunctionIndex *index, gpointer key)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (Function));

  g_hash_table_insert (index->lists, key, list);
  return list;
}

static Function *
search_list (const GArray *list, guint64 address)
{
  CLEW_FOREACH (Function, function, list)
    if (address - function->start < function->size)
      return function;
  return NULL;
}

static void
list_symbols (Elf *elf, GArray *list)
{
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    {
      GElf_Shdr header;
      GElf_Sym symbol;
      Elf_Data *data;

      if (gelf_getshdr (section, &header) == NULL
          || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
        continue;
      data = elf_getdata (section, NULL);
      for (int i = 0; gelf_getsym (data, i, &symbol) != NULL; i++)
        if (GELF_ST_TYPE (symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
          {
            Function function = { symbol.st_value, symbol.st_size,
                                  .symbol = elf_strptr (elf, header.sh_link, symbol.st_name) };

            g_array_append_val (list, function);
          }
    }
}

const char *
clew_function_index_find_symbol (ClewFunctionIndex *index, Elf *elf, guint64 address)
{
  GArray *list = g_hash_table_lookup (index->lists, elf);
  const Function *function;

  if (list == NULL)
    list_symbols (elf, list = add_list (index, elf));
  function = search_list (list, address);
  return function != NULL ? function->symbol : NULL;
}

/* A function may be declared inside a function, class or module that does not hold its code. */
static void
list_entries (Dwarf_Die *parent, guint depth, GArray *list)
{
  Dwarf_Addr base, start, end;
  Dwarf_Die die;

  if (depth > CLEW_MAX_NESTING || dwarf_child (parent, &die) != 0)
    return;
  do
    {
      if (dwarf_tag (&die) == DW_TAG_subprogram)
        for (ptrdiff_t at = 0; (at = dwarf_ranges (&die, at, &base, &start, &end)) > 0;)
          g_array_append_vals (list, &(Function){ start, end - start, .entry = die }, 1);
      list_entries (&die, depth + 1, list);
    }
  while (dwarf_siblingof (&die, &die) == 0);
}

/* Returns: whether it has found any under @parent. */
static gboolean
find_inlined (Dwarf_Die *parent, guint64 address, guint depth, GArray *functions)
{
  Dwarf_Die die;

  if (depth > CLEW_MAX_NESTING || dwarf_child (parent, &die) != 0)
    return FALSE;
  do
    {
      gboolean holds =
          dwarf_tag (&die) == DW_TAG_inlined_subroutine && dwarf_haspc (&die, address) > 0;

      if (holds)
        g_array_append_val (functions, die);
      if (find_inlined (&die, address, depth + 1, functions) || holds)
        return TRUE;
    }
  while (dwarf_siblingof (&die, &die) == 0);
  return FALSE;
}

void
clew_function_index_find_entries (ClewFunctionIndex *index, Dwarf_Die *unit, guint64 address,
                                  GArray *functions)
{
  GArray *list = g_hash_table_lookup (index->lists, unit->cu);
  Function *function;

  if (list == NULL)
    {
      Dwarf_Die whole = clew_unit_get_whole (unit);

      list_entries (&whole, 0, list = add_list (index, unit->cu));
    }
  function = search_list (list, address);
  if (function == NULL)
    return;
  g_array_append_val (functions, function->entry);
  find_inlined (&function->entry, address, 0, functions);
}
