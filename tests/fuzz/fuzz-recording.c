/* The input is a recording's rank files, joined: `cat rank-*.rec`. Each is one block, whose length
 * and checksums are mended so that the reader looks further. */

#include "clew-format.h"
#include "fuzz.h"

static void
write_rank (guint32 rank, const uint8_t *data, size_t size)
{
  g_autofree char *name = g_strdup_printf (CLEW_RANK_FILE, rank);
  g_autofree ClewFileHeader *header = g_memdup2 (data, size);

  if (size >= sizeof (ClewFileHeader) + sizeof (ClewBlock))
    {
      ClewBlock *block = (ClewBlock *) (header + 1);

      header->n_ranks = MIN (header->n_ranks, FUZZ_MAX_RANKS);
      header->checksum = clew_header_checksum (header);
      block->used = size - sizeof *header - sizeof *block;
      block->checksum = clew_block_checksum (header, 0, block, block->frames);
    }
  g_free (fuzz_write (name, header, size));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const char *folder = fuzz_empty_folder ();
  const uint8_t *end = data + size;

  for (guint32 rank = 0; data < end; rank++)
    {
      const uint8_t *next =
          memmem (data + 1, end - data - 1, CLEW_FORMAT_MAGIC, strlen (CLEW_FORMAT_MAGIC));

      next = next != NULL ? next : end;
      write_rank (rank, data, next - data);
      data = next;
    }
  fuzz_use_trace (folder);
  return 0;
}
