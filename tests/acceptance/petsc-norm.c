/* Only rank 0 asks for a norm, which is collective, unless there is an argument.
 * The few declarations spare the tests PETSc's headers, and all the packages that those need. */
#include <mpi.h>

typedef struct _p_Vec *Vec;

int PetscInitializeNoArguments (void);
int PetscFinalize (void);
int VecCreateMPI (MPI_Comm comm, int local_size, int size, Vec *vector);
int VecSetRandom (Vec vector, void *generator);
int VecNorm (Vec vector, int type, double *norm);
int VecSum (Vec vector, double *sum);

int
main (int argc, char **argv)
{
  double result;
  Vec vector;
  int rank;

  PetscInitializeNoArguments ();
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  VecCreateMPI (MPI_COMM_WORLD, 4, -1, &vector);
  VecSetRandom (vector, 0);
  if (rank == 0 && argc == 1)
    VecNorm (vector, 1, &result); /* alone */
  for (int step = 0; step < 3; step++)
    VecSum (vector, &result);
  return PetscFinalize ();
}
