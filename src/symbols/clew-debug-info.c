#include "clew-debug-info-private.h"

#include "clew-format.h"
#include "clew-function-index.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* From libiberty, which GCC may install without this header. With no options, the name that it
 * returns has no parameters. */
char *cplus_demangle_v3 (const char *symbol, int options);

typedef struct
{
  int fd;
  Elf *elf;
} Binary;

struct _ClewDebugInfo
{
  Binary *program;
  Binary *separate; /* nullable; the debug information, where it was split off */
  Dwarf *dwarf;     /* nullable */
  ClewFunctionIndex *functions;
};

static void
close_binary (Binary *binary)
{
  elf_end (binary->elf);
  close (binary->fd);
  g_free (binary);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Binary, close_binary)

static Binary *
open_binary (const char *path)
{
  int fd = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? open (path, O_RDONLY | O_CLOEXEC) : -1;
  g_autoptr (Binary) binary = NULL;

  if (fd < 0)
    return NULL;
  elf_version (EV_CURRENT);
  binary = g_new (Binary, 1);
  *binary = (Binary){ fd, elf_begin (fd, ELF_C_READ_MMAP, NULL) };
  return elf_kind (binary->elf) == ELF_K_ELF ? g_steal_pointer (&binary) : NULL;
}

static Binary *
open_build (const char *path, const char *identity)
{
  g_autoptr (Binary) binary = open_binary (path);
  char actual[CLEW_IDENTITY_SIZE];
  const void *build_id;
  gssize length;

  if (binary == NULL)
    return NULL;
  length = dwelf_elf_gnu_build_id (binary->elf, &build_id);
  if (length > 0)
    clew_build_id_identity (actual, build_id, length);
  else
    clew_file_identity (actual, path);
  return g_str_equal (actual, identity) ? g_steal_pointer (&binary) : NULL;
}

/* In the places where gdb looks. */
static Binary *
open_separate (const char *path, const char *identity, Elf *program)
{
  g_autoptr (GPtrArray) places = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *folder = g_path_get_dirname (path);
  const char *link = dwelf_elf_gnu_debuglink (program, &(GElf_Word){ 0 });
  Binary *binary = NULL;

  if (strlen (identity) > 2)
    g_ptr_array_add (places, g_strdup_printf (CLEW_SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug",
                                              identity, identity + 2));
  if (link != NULL)
    {
      g_ptr_array_add (places, g_build_filename (folder, link, NULL));
      g_ptr_array_add (places, g_build_filename (folder, ".debug", link, NULL));
      g_ptr_array_add (places, g_build_filename (CLEW_SYSTEM_DEBUG_FOLDER, folder, link, NULL));
    }
  for (guint i = 0; i < places->len && binary == NULL; i++)
    binary = open_build (g_ptr_array_index (places, i), identity);
  return binary;
}

ClewDebugInfo *
clew_debug_info_open (const char *path, const char *identity)
{
  Binary *program = open_build (path, identity);
  ClewDebugInfo *info;

  if (program == NULL)
    return NULL;
  info = g_new0 (ClewDebugInfo, 1);
  info->program = program;
  info->functions = clew_function_index_new ();
  info->dwarf = dwarf_begin_elf (program->elf, DWARF_C_READ, NULL);
  if (info->dwarf == NULL)
    info->separate = open_separate (path, identity, program->elf);
  if (info->separate != NULL)
    info->dwarf = dwarf_begin_elf (info->separate->elf, DWARF_C_READ, NULL);
  return info;
}

void
clew_debug_info_free (ClewDebugInfo *info)
{
  clew_function_index_free (info->functions);
  dwarf_end (info->dwarf);
  g_clear_pointer (&info->separate, close_binary);
  close_binary (info->program);
  g_free (info);
}

Dwarf *
clew_debug_info_get_dwarf (const ClewDebugInfo *info)
{
  return info->dwarf;
}

gboolean
clew_debug_info_is_split (const ClewDebugInfo *info)
{
  return clew_debug_info_get_elf (info, 1) != NULL;
}

Elf *
clew_debug_info_get_elf (const ClewDebugInfo *info, guint file)
{
  const Binary *binary = file == 0 ? info->program : file == 1 ? info->separate : NULL;

  return binary != NULL ? binary->elf : NULL;
}

/* Without parameters, and without what the optimiser appends to its copies of a function. */
static const char *
name_of_symbol (const char *symbol)
{
  g_autofree char *plain = g_strndup (symbol, strcspn (symbol, ".@"));
  g_autofree char *demangled = cplus_demangle_v3 (plain, 0);

  return plain[0] != '\0' ? clew_intern (demangled != NULL ? demangled : plain) : NULL;
}

static const char *
function_at (const ClewDebugInfo *info, guint64 address)
{
  const char *symbol =
      clew_function_index_find_symbol (info->functions, info->program->elf, address);

  if (symbol == NULL && info->separate != NULL)
    symbol = clew_function_index_find_symbol (info->functions, info->separate->elf, address);
  return symbol != NULL ? name_of_symbol (symbol) : NULL;
}

/* Not every compiler writes the index of address ranges. */
gboolean
clew_dwarf_find_unit (Dwarf *dwarf, guint64 address, Dwarf_Die *unit)
{
  if (dwarf == NULL)
    return FALSE;
  if (dwarf_addrdie (dwarf, address, unit) != NULL)
    return TRUE;
  for (Dwarf_CU *each = NULL; dwarf_get_units (dwarf, each, &each, NULL, NULL, unit, NULL) == 0;)
    if (dwarf_haspc (unit, address) > 0)
      return TRUE;
  return FALSE;
}

const char *
clew_die_string (Dwarf_Die *die, guint name)
{
  return dwarf_formstring (dwarf_attr_integrate (die, name, &(Dwarf_Attribute){ 0 }));
}

guint64
clew_die_number (Dwarf_Die *die, guint name)
{
  Dwarf_Word number = 0;

  dwarf_formudata (dwarf_attr (die, name, &(Dwarf_Attribute){ 0 }), &number);
  return number;
}

const char *
clew_unit_path (Dwarf_Die *unit, const char *file)
{
  const char *folder = clew_die_string (unit, DW_AT_comp_dir);
  g_autofree char *path = NULL;

  if (file == NULL || (!g_path_is_absolute (file) && (folder == NULL || folder[0] != '/')))
    return clew_intern (file);
  path = g_canonicalize_filename (file, g_path_is_absolute (file) ? "/" : folder);
  return clew_intern (path);
}

/* C++ needs a mangled name to give the scopes too. */
const char *
clew_die_function_name (Dwarf_Die *function, const char *symbol)
{
  const char *mangled = clew_die_string (function, DW_AT_linkage_name);
  const char *name = clew_die_string (function, DW_AT_name);

  if (mangled != NULL && g_str_has_prefix (mangled, "_Z"))
    return name_of_symbol (mangled);
  if (name == NULL || (symbol != NULL && strstr (symbol, "::") != NULL))
    return symbol;
  return name_of_symbol (name);
}

void
clew_debug_info_look_up (ClewDebugInfo *info, guint64 address, GArray *frames)
{
  g_autoptr (GArray) functions = g_array_new (FALSE, FALSE, sizeof (Dwarf_Die));
  const char *symbol = function_at (info, address);
  ClewSite site = { .function = symbol };
  Dwarf_Files *files = NULL;
  Dwarf_Die unit;

  if (clew_dwarf_find_unit (info->dwarf, address, &unit))
    {
      Dwarf_Line *line = dwarf_getsrc_die (&unit, address);
      int number = 0;

      dwarf_lineno (line, &number);
      site.line = MAX (number, 0);
      site.file = clew_unit_path (&unit, dwarf_linesrc (line, NULL, NULL));
      dwarf_getsrcfiles (&unit, &files, NULL);
      clew_function_index_find_entries (info->functions, &unit, address, functions);
    }
  if (functions->len == 0)
    g_array_append_val (frames, site);
  for (guint i = functions->len; i > 0; i--)
    {
      Dwarf_Die *function = &g_array_index (functions, Dwarf_Die, i - 1);

      site.function = clew_die_function_name (function, i == 1 ? symbol : NULL);
      g_array_append_val (frames, site);
      site.file = clew_unit_path (
          &unit, dwarf_filesrc (files, clew_die_number (function, DW_AT_call_file), NULL, NULL));
      site.line = clew_die_number (function, DW_AT_call_line);
    }
}

gboolean
clew_program_is_static (const char *path)
{
  g_autoptr (Binary) binary = open_binary (path);
  GElf_Phdr segment;

  if (binary == NULL || g_regex_match_simple ("\\.so(\\.[0-9]+)*$", path, G_REGEX_RAW, 0))
    return FALSE;
  for (int i = 0; gelf_getphdr (binary->elf, i, &segment) != NULL; i++)
    if (segment.p_type == PT_INTERP)
      return FALSE;
  return TRUE;
}
