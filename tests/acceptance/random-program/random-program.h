/* What the parts of the random program share. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

#define MAX_RANKS 16
#define MAX_MESSAGES 32
#define UNUSED_TAG 99
#define LARGE 3000 /* integers: too many for MPI to buffer */

/* A payload's first integers. */
enum
{
  SENDER,
  ORDINAL,
  TAG,
  LENGTH,
  HEADER
};

typedef struct
{
  MPI_Comm handle;
  bool is_inter;
  struct
  {
    int group;
    int rank;
  } members[MAX_RANKS]; /* by world rank */
} Comm;

typedef enum
{
  WORLD,
  SPLIT,
  COPY,
  HALF,
  BRIDGE,
  MERGED,
  N_COMMS
} CommKind;

extern int me, n_ranks;
extern Comm comms[N_COMMS];

/* Both return a number below @limit. All ranks agree on the same ones, and each chooses its own. */
int agree (int limit);
int choose (int limit);

/* Returns: a status or none, by chance. */
MPI_Status *any_status (void);

/* Fills in the header of a payload that is about to be sent. */
void stamp (int *payload, int tag, int length);
void log_receive (const int *payload, bool is_wildcard);

void make_comms (void);
void free_comms (void);
bool can_reach (const Comm *comm, int from, int to);

/* Returns: room for the statuses of all pending requests or none, by chance. */
MPI_Status *any_statuses (void);

/* Puts @request at a random place among the pending ones. A receive names its @payload. */
void add_pending (MPI_Request request, const int *payload, bool is_wildcard);
void complete_all (void);

/* Plays one plan of messages up to three times, on the same persistent requests. */
void scatter_messages (void);
