/* The input is a saved window. What is read must be written, and read again. */

#include "clew-state.h"
#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *path = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewState) state = NULL;
  g_autoptr (ClewState) copy = NULL;

  fuzz_empty_folder ();
  path = fuzz_write ("window" CLEW_STATE_SUFFIX, data, size);
  state = clew_state_load (path, &error);
  if (!fuzz_accepted (state, error))
    return 0;
  if (clew_state_save (state, path, &error))
    copy = clew_state_load (path, &error);
  g_assert_no_error (error);
  return 0;
}
