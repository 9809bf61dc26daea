#include "clew-recording-ends.h"

#include "clew-ends.h"
#include "clew-recording.h"

/* Far more than thousands of threads write. */
#define MAX_FILE_SIZE (256 << 20)

GArray *
clew_recording_load_ends (const char *path, const ClewFileHeader *header)
{
  GArray *words = g_array_sized_new (FALSE, FALSE, sizeof (ClewWord), 1);
  g_autofree char *file = clew_recording_end_path (path, header->rank);
  g_autofree char *bytes = NULL;
  gsize size;

  if (!g_file_test (file, G_FILE_TEST_IS_REGULAR) || clew_file_size (file) > MAX_FILE_SIZE
      || !g_file_get_contents (file, &bytes, &size, NULL))
    return words;
  /* What is not sound is skipped word by word: it may be an earlier run's. */
  for (gsize at = 0; at + sizeof (ClewEndHead) < size; at += sizeof (ClewWord))
    {
      const ClewEndHead *head = (const void *) (bytes + at);
      const ClewWord *entry = (const void *) (head + 1);

      if (head->n_words > MIN ((size - at - sizeof *head) / sizeof *entry, CLEW_MAX_END_WORDS)
          || (guint64) entry[0] % CLEW_ITEM_KINDS != CLEW_ITEM_END
          || head->checksum != clew_ends_checksum (header, entry, head->n_words)
          || !clew_items_are_sound ((ClewItems){ entry, entry + head->n_words }))
        continue;
      g_array_append_vals (words, entry, head->n_words);
      at += sizeof *head + (head->n_words - 1) * sizeof *entry;
    }
  return words;
}

ClewEndSummary
clew_recording_summarize_end (const char *path, guint32 rank, ClewFileHeader *header)
{
  g_autoptr (GArray) words = NULL;
  ClewRankStatus status;
  ClewEndSummary summary;
  ClewItems items;
  ClewItem item;

  if (!clew_rank_status_read (&status, path, rank))
    return CLEW_END_SUMMARY_UNREADABLE;
  *header = status.header;
  if (status.is_in_use)
    summary = CLEW_END_SUMMARY_RUNNING;
  else if (clew_rank_status_is_cut_off (&status))
    summary = CLEW_END_SUMMARY_UNREADABLE;
  else
    summary = status.state == CLEW_BLOCK_LAST ? CLEW_END_SUMMARY_FINISHED : CLEW_END_SUMMARY_SILENT;

  words = clew_recording_load_ends (path, header);
  for (items = clew_items_of_words (words); clew_items_next (&items, &item);)
    {
      if (item.kind == CLEW_ITEM_END && item.arguments[0] == CLEW_END_EXCEPTION)
        return CLEW_END_SUMMARY_DIED;
      if (item.kind != CLEW_ITEM_END || item.arguments[0] >= CLEW_END_THREAD
          || (item.arguments[0] == CLEW_END_SIGNAL && (item.arguments[1] & CLEW_END_HANDLED)))
        continue;
      if (item.arguments[0] == CLEW_END_TERMINATED && summary != CLEW_END_SUMMARY_FINISHED)
        return CLEW_END_SUMMARY_TERMINATED;
      if (item.arguments[0] == CLEW_END_ERROR && *clew_item_text (&item, &(gsize){ 6 }) == '\0')
        return CLEW_END_SUMMARY_DROPPED;
      if (item.arguments[0] != CLEW_END_TERMINATED
          && (item.arguments[0] != CLEW_END_EXIT || summary != CLEW_END_SUMMARY_FINISHED))
        return CLEW_END_SUMMARY_DIED;
    }
  return summary;
}

void
clew_recording_add_vanishing (const char *path, const ClewFileHeader *header, int signal_number,
                              gboolean is_sure)
{
  g_autofree char *file = clew_recording_end_path (path, header->rank);
  const ClewWord words[] = { CLEW_ITEM_HEAD (CLEW_ITEM_END, 6),
                             CLEW_END_VANISHED,
                             is_sure ? 0 : CLEW_END_UNSURE,
                             0,
                             0,
                             signal_number,
                             0 };

  clew_ends_append (file, header, words, G_N_ELEMENTS (words));
}
