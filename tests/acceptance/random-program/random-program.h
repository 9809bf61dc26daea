/* What the parts of the random program share. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

/* With WITH_MPI_4, it also uses those calls of MPI 4.0 and 4.1 that its MPI has. */
#if defined WITH_MPI_4 && MPI_VERSION >= 4
#define WITH_LARGE_COUNTS
#define EITHER_FORM(call, ...) (choose (2) ? call##_c (__VA_ARGS__) : call (__VA_ARGS__))
#else
#define EITHER_FORM(call, ...) call (__VA_ARGS__)
#endif
#if defined WITH_MPI_4 && 10 * MPI_VERSION + MPI_SUBVERSION >= 41
#define WITH_MPI_4_1
#endif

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
extern MPI_Comm world; /* MPI_COMM_WORLD, or the like of it from a session */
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

/* MPICH's fails on partitioned requests and persistent collectives, and its way to peek at all. */
extern bool avoids_testall;

/* Returns: room for the statuses of all pending requests or none, by chance. */
MPI_Status *any_statuses (void);

/* Puts @request at a random place among the pending ones. A receive names its @payload. */
void add_pending (MPI_Request request, const int *payload, bool is_wildcard);
void complete_all (void);

/* Plays one plan of messages up to three times, on the same persistent requests. */
void scatter_messages (void);

#ifdef WITH_MPI_4
/* Start and end MPI by MPI_Init, by sessions, or by both, as @seed chooses. */
void start_mpi (int seed);
void end_mpi (void);

/* Makes some of the communicators again, in the ways of MPI 4. */
void remake_comms (void);

void shift_without_blocking (void);
void transfer_partitions (void);
void repeat_collectives (void);
#endif
