/* How each example starts. Every one has a planted bug, which --fixed leaves out. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct
{
  int rank;
  bool fixed;
} Example;

static inline Example
start_example (int argc, char **argv, int n_ranks_needed)
{
  Example example = { .fixed = argc > 1 && strcmp (argv[1], "--fixed") == 0 };
  int n_ranks;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &example.rank);
  MPI_Comm_size (MPI_COMM_WORLD, &n_ranks);
  if (n_ranks != n_ranks_needed)
    {
      if (example.rank == 0)
        fprintf (stderr, "%s needs %d ranks\n", argv[0], n_ranks_needed);
      MPI_Abort (MPI_COMM_WORLD, 2);
    }
  return example;
}

/* Rank 0 says whether the result is @right. Returns: the exit status. */
static inline int
finish_example (Example example, bool right)
{
  if (example.rank == 0)
    printf ("The result is %s.\n", right ? "right" : "WRONG");
  MPI_Finalize ();
  return 0;
}
