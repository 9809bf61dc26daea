/* A scenario that uses clew.h, for three ranks. */
#include "scenario.h"

#include <clew.h>
#include <math.h>
#include <stdio.h>

static void
annotated (void)
{
  int value = rank == 0 ? 17 : 0;
  MPI_Comm copy;

  clew_name_tag (5, "pivot", CLEW_MULTICAST);
  MPI_Comm_dup (WORLD, &copy);
  clew_name_comm (copy, "rows");
  clew_event ("start"); /* plain event */
  for (int peer = 1; rank == 0 && peer < size; peer++)
    MPI_Send (&value, 1, MPI_INT, peer, 5, copy);
  if (rank != 0)
    MPI_Recv (&value, 1, MPI_INT, 0, 5, copy, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace (&value, 1, MPI_INT, rank, 6, rank, 6, WORLD, MPI_STATUS_IGNORE);
  clew_event ("merge", clew_int ("level", -5000000000 * rank), clew_real ("error", 0.25),
              clew_string ("side", "left of the middle"), clew_string ("digits", "12"),
              clew_real ("wild", INFINITY));
  if (rank == 1)
    printf ("got %d\n", value);
}

const Scenario annotated_scenarios[] = {
  { "annotated", annotated },
  { NULL },
};
