/* Gaussian elimination with one row on each rank, and a race.
 *
 * Each pivot row is broadcast by a loop of sends, and received from any source. When one
 * broadcast is slow, later pivots overtake it, and the answer is wrong. With --fixed, each
 * receive names the rank that it expects. */

#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum
{
  N = 8,
  WIDTH = N + 1, /* a row and its right-hand side */
  PIVOT_TAG = 1,
};

/* The system whose solution is x = 1, 2, ..., N. */
static void
make_row (double row[WIDTH], int rank)
{
  row[N] = 0;
  for (int column = 0; column < N; column++)
    {
      row[column] = column == rank ? 2 * N : 1 + (rank + 2 * column) % 3;
      row[N] += row[column] * (column + 1);
    }
}

static void
broadcast_pivot (const double row[WIDTH], int rank)
{
  for (int other = 0; other < N; other++)
    {
      /* A stall, as a busy network might cause, makes the race dependable. */
      if (rank == 0 && other == 5)
        usleep (700 * 1000);
      if (other != rank)
        MPI_Send (row, WIDTH, MPI_DOUBLE, other, PIVOT_TAG, MPI_COMM_WORLD);
    }
}

static void
apply_pivot (double row[WIDTH], int rank, int source)
{
  double pivot[WIDTH];
  MPI_Status status;

  MPI_Recv (pivot, WIDTH, MPI_DOUBLE, source, PIVOT_TAG, MPI_COMM_WORLD, &status);
  if (status.MPI_SOURCE < rank)
    {
      double factor = row[status.MPI_SOURCE] / pivot[status.MPI_SOURCE];

      for (int column = 0; column < WIDTH; column++)
        row[column] -= factor * pivot[column];
    }
}

static void
print_solution (double rows[N][WIDTH])
{
  double x[N];
  double error = 0;

  for (int i = N - 1; i >= 0; i--)
    {
      x[i] = rows[i][N];
      for (int column = i + 1; column < N; column++)
        x[i] -= rows[i][column] * x[column];
      x[i] /= rows[i][i];
      error = fmax (error, fabs (x[i] - (i + 1)));
    }
  printf ("x =");
  for (int i = 0; i < N; i++)
    printf (" %.3f", x[i]);
  printf ("\nThe solution is %s.\n", error < 1e-9 ? "right" : "WRONG");
}

int
main (int argc, char **argv)
{
  bool fixed = argc > 1 && strcmp (argv[1], "--fixed") == 0;
  double row[WIDTH];
  double rows[N][WIDTH];
  int rank, n_ranks;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &n_ranks);
  if (n_ranks != N)
    {
      fprintf (stderr, "gauss needs %d ranks\n", N);
      MPI_Abort (MPI_COMM_WORLD, 2);
    }

  make_row (row, rank);
  for (int step = 0; step < N - 1; step++)
    if (step == rank)
      broadcast_pivot (row, rank);
    else
      apply_pivot (row, rank, fixed ? step : MPI_ANY_SOURCE);

  MPI_Gather (row, WIDTH, MPI_DOUBLE, rows, WIDTH, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  if (rank == 0)
    print_solution (rows);
  MPI_Finalize ();
  return 0;
}
