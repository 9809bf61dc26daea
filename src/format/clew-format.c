#include "clew-format.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static uint64_t
mix (uint64_t sum, uint64_t word)
{
  sum = (sum ^ word) * CLEW_GOLDEN_RATIO;
  return sum ^ (sum >> 32);
}

uint64_t
clew_checksum (uint64_t seed, const void *bytes, size_t length)
{
  const uint8_t *next = bytes;
  uint64_t sum = mix (seed, length);
  uint64_t word;

  for (; length >= sizeof word; next += sizeof word, length -= sizeof word)
    {
      memcpy (&word, next, sizeof word);
      sum = mix (sum, word);
    }
  word = 0;
  memcpy (&word, next, length);
  return mix (sum, word);
}

uint64_t
clew_header_checksum (const ClewFileHeader *header)
{
  return clew_checksum (0, header, offsetof (ClewFileHeader, checksum));
}

uint64_t
clew_block_checksum (const ClewFileHeader *header, uint64_t number, const ClewBlock *head,
                     const uint8_t *frames)
{
  uint64_t sum = clew_checksum (header->checksum + number, head, offsetof (ClewBlock, checksum));

  sum = clew_checksum (sum, &head->instant, sizeof head->instant);
  return clew_checksum (sum, frames, head->used);
}

void
clew_build_id_identity (char *identity, const uint8_t *build_id, size_t length)
{
  identity[0] = '\0';
  for (size_t i = 0; i < length && 2 * i + 2 < CLEW_IDENTITY_SIZE; i++)
    snprintf (identity + 2 * i, 3, "%02x", build_id[i]);
}

void
clew_file_identity (char *identity, const char *path)
{
  struct stat file = { 0 };

  stat (path, &file);
  snprintf (identity, CLEW_IDENTITY_SIZE, "%lld-%lld.%09ld", (long long) file.st_size,
            (long long) file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}
