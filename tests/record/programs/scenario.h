/* MPI programs for the recorder's tests. The first argument chooses a scenario. */
#pragma once

#include <mpi.h>
#include <stddef.h>

#define WORLD MPI_COMM_WORLD

/* Holds also with NDEBUG: the recorder must not change what MPI gives the program. */
#define EXPECT(condition) expect (condition, #condition, __LINE__)

typedef struct
{
  const char *name;
  void (*run) (void);
} Scenario;

/* Each ends with an empty row. */
extern const Scenario transfer_scenarios[];
extern const Scenario collective_scenarios[];
extern const Scenario fault_scenarios[];
extern const Scenario annotated_scenarios[];

extern int rank;
extern int size;
extern char **arguments; /* the program's name first */

void expect (int holds, const char *condition, int line);
