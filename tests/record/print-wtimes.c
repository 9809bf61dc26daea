/* print-wtimes RECORDING RANK: the values that MPI_Wtime gave a rank, which no trace shows. */
#include "clew-recording-frames.h"

int
main (int argc, char **argv)
{
  ClewDecoder decoder;
  ClewRankFile file;
  ClewFrame frame;

  g_assert_cmpint (argc, ==, 3);
  clew_rank_file_load (&file, argv[1], g_ascii_strtoull (argv[2], NULL, 10));
  g_assert_cmpint (file.ending, ==, CLEW_ENDING_WHOLE);
  clew_decoder_init (&decoder, &file);
  while (clew_decoder_next (&decoder, &frame))
    if (frame.kind == CLEW_FRAME_WTIME)
      g_print ("%a\n", frame.wtime);
  clew_decoder_clear (&decoder);
  clew_rank_file_clear (&file);
  return decoder.is_damaged;
}
