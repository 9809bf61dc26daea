#include "scenario.h"

#include <clew.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rank;
int size;
char **arguments;

void
expect (int holds, const char *condition, int line)
{
  if (holds)
    return;
  fprintf (stderr, "rank %d, line %d: expected %s\n", rank, line, condition);
  exit (EXIT_FAILURE);
}

int
main (int argc, char **argv)
{
  const Scenario *const tables[] = { transfer_scenarios, collective_scenarios, fault_scenarios,
                                     annotated_scenarios };
  int found = 0;
  int provided;

  EXPECT (argc > 1);
  arguments = argv;
  if (strcmp (argv[1], "annotated") == 0)
    clew_name_tag (6, "early", 0);
  MPI_Init_thread (&argc, &argv, strstr (argv[1], "threads") ? MPI_THREAD_MULTIPLE : 0, &provided);
  MPI_Comm_rank (WORLD, &rank);
  MPI_Comm_size (WORLD, &size);
  for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
    for (const Scenario *scenario = tables[i]; scenario->name != NULL; scenario++)
      if (strcmp (scenario->name, argv[1]) == 0)
        {
          found = 1;
          scenario->run ();
        }
  EXPECT (found);
  MPI_Finalize ();
  return EXIT_SUCCESS;
}
