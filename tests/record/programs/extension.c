/* An extension of MPI that Clew does not know. Its calls only pretend to communicate. */
#include <unistd.h>

int PMPIX_Share (int *value);
int PMPIX_Sum (int a, int b, int c, int d, int e, int f, int g, int h, int i, int j);
int PMPIX_Hang (void);
void pmpi_share_ (int *value);

int
PMPIX_Share (int *value)
{
  *value = 7;
  return 0;
}

int
PMPIX_Sum (int a, int b, int c, int d, int e, int f, int g, int h, int i, int j)
{
  return a + b + c + d + e + f + g + h + i + j;
}

int
PMPIX_Hang (void)
{
  return pause ();
}

void
pmpi_share_ (int *value)
{
  PMPIX_Share (value);
}

#pragma weak MPIX_Share = PMPIX_Share
#pragma weak MPIX_Sum = PMPIX_Sum
#pragma weak MPIX_Hang = PMPIX_Hang
#pragma weak mpi_share_ = pmpi_share_
