/* Part of Clew's programs only in a sanitized build: how the sanitizers are to behave. */

#include <stddef.h>

/* GLib's table of quarks grows by this much, and leaves the old one behind for readers. */
#define QUARK_BLOCK_SIZE (2048 * sizeof (char *))

/* GCC's headers lack some of these, and Clang's come in a package of their own. */
const char *__asan_default_options (void);
const char *__lsan_default_options (void);
const char *__lsan_default_suppressions (void);
int __lsan_is_turned_off (void);
void __lsan_ignore_object (const void *block);
const char *__ubsan_default_options (void);
void __sanitizer_malloc_hook (const volatile void *block, size_t size);

int PMPI_Finalize (void) __attribute__ ((weak));

/* A report aborts, since the sanitizers' own exit status, 1, is also that of a failed match.
 * Tests preload libraries, which then come before the sanitizer's. */
const char *
__asan_default_options (void)
{
  return "abort_on_error=1:quarantine_size_mb=32:verify_asan_link_order=0";
}

const char *
__ubsan_default_options (void)
{
  return "abort_on_error=1:print_stacktrace=1";
}

/* Fontconfig keeps offsets in place of pointers. */
const char *
__lsan_default_suppressions (void)
{
  return "leak:libfontconfig\n";
}

const char *
__lsan_default_options (void)
{
  return "print_suppressions=0";
}

/* Open MPI loses memory in modules that it unloads, which no suppression can name. */
int
__lsan_is_turned_off (void)
{
  return PMPI_Finalize != NULL;
}

/* The quark table goes by its size: to name it would take the slow unwinder, which makes the tests
 * four times as slow. An array of such a size is still reported, through its owner. */
void
__sanitizer_malloc_hook (const volatile void *block, size_t size)
{
  if (size > 0 && size % QUARK_BLOCK_SIZE == 0)
    __lsan_ignore_object ((const void *) block);
}
