/* The input is a summary, whose digest is mended so that the reader looks further. */

#include "clew-loops-file.h"
#include "fuzz.h"

#define DIGEST_START 12
#define DIGEST_END 32

static GBytes *
mend (const uint8_t *data, size_t size)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA1);
  guint8 *bytes = g_memdup2 (data, size);

  if (size >= DIGEST_END)
    {
      g_checksum_update (checksum, data + DIGEST_END, size - DIGEST_END);
      g_checksum_get_digest (checksum, bytes + DIGEST_START, &(gsize){ DIGEST_END - DIGEST_START });
    }
  return g_bytes_new_take (bytes, size);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = mend (data, size);
  g_autoptr (ClewLoops) loops = clew_loops_decode (bytes, "summary", &error);

  if (fuzz_accepted (loops, error))
    {
      fuzz_use_loop_items (loops->items);
      g_bytes_unref (clew_loops_encode (loops));
    }
  return 0;
}
