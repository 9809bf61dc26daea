/* A fast Fourier transform with one point on each rank. The distance between partners should
 * halve at each stage, 4, 2, 1, but is counted down: 4, 3, 2. */

#include "../example.h"

#include <complex.h>
#include <math.h>

enum
{
  STAGES = 3,
  N = 1 << STAGES,
  POINT_TAG = 1,
};

static double complex
signal_at (int i)
{
  return i * i % 5 + i * I;
}

static double complex
root_of_unity (int power, int order)
{
  return cexp (-2 * M_PI * I * power / order);
}

static double complex
butterfly (double complex own, int rank, int distance)
{
  int partner = rank ^ distance;
  double complex other;

  MPI_Sendrecv (&own, 1, MPI_C_DOUBLE_COMPLEX, partner, POINT_TAG, &other, 1, MPI_C_DOUBLE_COMPLEX,
                partner, POINT_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return rank < partner ? own + other
                        : (other - own) * root_of_unity (rank % distance, 2 * distance);
}

/* The transform leaves its points in bit-reversed order. */
static double
error_of (double complex point, int rank)
{
  int frequency = 0;

  for (int bit = 0; bit < STAGES; bit++)
    frequency = frequency << 1 | (rank >> bit & 1);
  for (int i = 0; i < N; i++)
    point -= signal_at (i) * root_of_unity (i * frequency, N);
  return cabs (point);
}

int
main (int argc, char **argv)
{
  Example example = start_example (argc, argv, N);
  double complex point = signal_at (example.rank);
  double error;

  for (int stage = 0; stage < STAGES; stage++)
    point = butterfly (point, example.rank, example.fixed ? N / 2 >> stage : N / 2 - stage);

  error = error_of (point, example.rank);
  MPI_Allreduce (MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return finish_example (example, error < 1e-9);
}
