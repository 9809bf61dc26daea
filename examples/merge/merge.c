/* Compresses a binary image by merging: at each level, two neighbouring blocks of one colour
 * become one. Each rank has a row. A block whose merge failed should be final, but stays in the
 * running, and at the next level swallows the pixels that it could not merge with. */

#include "../example.h"

#include <clew.h>

enum
{
  N = 4,
  WIDTH = 16,
};

static const char *const image[N] = {
  "........########",
  ".#......####....",
  "####..####..####",
  "................",
};

typedef struct
{
  int length; /* 0 where no block starts */
  bool final;
} Block;

/* Returns: how many blocks of @length it has merged. */
static int
merge_level (Block blocks[WIDTH], int rank, int length, bool fixed)
{
  int n_merged = 0;

  for (int left = 0; left < WIDTH; left += 2 * length)
    {
      int right = left + length;

      if (!blocks[left].final && !blocks[right].final && image[rank][left] == image[rank][right])
        {
          clew_event ("merge", clew_int ("elem", rank * WIDTH + left), clew_int ("length", length));
          blocks[left].length = 2 * length;
          memset (&blocks[left + 1], 0, (2 * length - 1) * sizeof *blocks);
          n_merged++;
        }
      else
        {
          clew_event ("skip", clew_int ("elem", rank * WIDTH + left));
          blocks[left].final = fixed;
        }
    }
  return n_merged;
}

static int
count_wrong_pixels (const Block blocks[WIDTH], int rank)
{
  int n_wrong = 0;

  for (int start = 0; start < WIDTH; start++)
    for (int i = 0; i < blocks[start].length; i++)
      n_wrong += image[rank][start + i] != image[rank][start];
  return n_wrong;
}

int
main (int argc, char **argv)
{
  Example example = start_example (argc, argv, N);
  Block blocks[WIDTH];
  int n_merged = 1;
  int n_wrong;

  for (int i = 0; i < WIDTH; i++)
    blocks[i] = (Block){ .length = 1 };
  for (int length = 1; length < WIDTH && n_merged > 0; length *= 2)
    {
      n_merged = merge_level (blocks, example.rank, length, example.fixed);
      MPI_Allreduce (MPI_IN_PLACE, &n_merged, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }

  n_wrong = count_wrong_pixels (blocks, example.rank);
  MPI_Reduce (example.rank == 0 ? MPI_IN_PLACE : &n_wrong, &n_wrong, 1, MPI_INT, MPI_SUM, 0,
              MPI_COMM_WORLD);
  return finish_example (example, n_wrong == 0);
}
