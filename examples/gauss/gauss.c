/* Gaussian elimination with one row on each rank, and a race.
 *
 * Each pivot row is broadcast by a loop of sends, and received from any source. When one
 * broadcast is slow, later pivots overtake it, and the answer is wrong. With --fixed, each
 * receive names the rank that it expects. */

#include "../example.h"

#include <math.h>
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

/* Returns: whether the solution is right. */
static bool
substitute_back (double rows[N][WIDTH])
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
  printf ("\n");
  return error < 1e-9;
}

int
main (int argc, char **argv)
{
  Example example = start_example (argc, argv, N);
  double row[WIDTH];
  double rows[N][WIDTH];

  make_row (row, example.rank);
  for (int step = 0; step < N - 1; step++)
    if (step == example.rank)
      broadcast_pivot (row, example.rank);
    else
      apply_pivot (row, example.rank, example.fixed ? step : MPI_ANY_SOURCE);

  MPI_Gather (row, WIDTH, MPI_DOUBLE, rows, WIDTH, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return finish_example (example, example.rank == 0 && substitute_back (rows));
}
