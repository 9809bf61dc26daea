/* The input is an XML trace. */

#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *path = NULL;

  fuzz_empty_folder ();
  path = fuzz_write ("trace.xml", data, size);
  fuzz_use_trace (path);
  return 0;
}
