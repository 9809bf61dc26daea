/* The steps that need MPI 4. */

#include "random-program.h"

#include <stdlib.h>

#define N_TRANSFERS 4
#define N_PARTITIONS 4
#define N_COLLECTIVES 4

static MPI_Session session = MPI_SESSION_NULL;
static bool has_init;

static void
complete_new_requests (void)
{
  avoids_testall = true;
  complete_all ();
  avoids_testall = false;
}

void
start_mpi (int seed)
{
  MPI_Group all;

  has_init = seed % 3 != 0;
  if (seed % 3 != 1)
    MPI_Session_init (MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  if (has_init)
    MPI_Init (NULL, NULL);
  if (session == MPI_SESSION_NULL)
    return;
  MPI_Group_from_session_pset (session, "mpi://WORLD", &all);
  MPI_Comm_create_from_group (all, "world", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &world);
  MPI_Group_free (&all);
}

/* The session's communicator outlives MPI_Finalize. */
void
end_mpi (void)
{
  if (has_init)
    MPI_Finalize ();
  if (session == MPI_SESSION_NULL)
    return;
  MPI_Barrier (world);
  MPI_Comm_free (&world);
  MPI_Session_finalize (&session);
}

void
remake_comms (void)
{
  MPI_Request request;
  MPI_Group own;
  MPI_Group other;

  MPI_Comm_free (&comms[COPY].handle);
  MPI_Comm_idup_with_info (comms[SPLIT].handle, MPI_INFO_NULL, &comms[COPY].handle, &request);
  MPI_Wait (&request, any_status ());

  MPI_Comm_group (comms[BRIDGE].handle, &own);
  MPI_Comm_remote_group (comms[BRIDGE].handle, &other);
  MPI_Comm_free (&comms[HALF].handle);
  MPI_Comm_create_from_group (own, me % 2 ? "odd" : "even", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
                              &comms[HALF].handle);
  MPI_Comm_free (&comms[BRIDGE].handle);
  MPI_Intercomm_create_from_groups (own, 0, other, 0, "bridge", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
                                    &comms[BRIDGE].handle);
  MPI_Group_free (&own);
  MPI_Group_free (&other);
}

/* Each rank sends to each other one, and its wildcards take the messages in any order. */
void
shift_without_blocking (void)
{
  static int outgoing[MAX_RANKS][LARGE];
  static int incoming[MAX_RANKS][LARGE];
  int length = agree (3) == 0 ? LARGE : HEADER;
  bool is_wildcard = agree (2);

  for (int step = 1; step < n_ranks; step++)
    {
      int to = (me + step) % n_ranks;
      int from = is_wildcard ? MPI_ANY_SOURCE : (me + n_ranks - step) % n_ranks;
      bool replaces = choose (2);
      MPI_Request request;

      stamp (replaces ? incoming[step] : outgoing[step], 1, length);
      if (replaces)
        EITHER_FORM (MPI_Isendrecv_replace, incoming[step], length, MPI_INT, to, 1, from, 1, world,
                     &request);
      else
        EITHER_FORM (MPI_Isendrecv, outgoing[step], length, MPI_INT, to, 1, incoming[step], LARGE,
                     MPI_INT, from, 1, world, &request);
      add_pending (request, incoming[step], is_wildcard);
    }
  complete_all ();
  MPI_Barrier (world);
}

static void
shuffle (int *order, int n)
{
  for (int i = 0; i < n; i++)
    {
      int place = choose (i + 1);

      order[i] = place < i ? order[place] : i;
      order[place] = i;
    }
}

/* The first partition holds the header, and is ready last. */
static void
mark_ready (MPI_Request request, int *payload, int length)
{
  int form = choose (3);

  if (form == 0)
    MPI_Pready_range (1, N_PARTITIONS - 1, request);
  else if (form == 1)
    MPI_Pready_list (3, (int[]){ 3, 1, 2 }, request);
  for (int partition = 1; form == 2 && partition < N_PARTITIONS; partition++)
    MPI_Pready (partition, request);
  stamp (payload, 0, length);
  MPI_Pready (0, request);
}

/* All go round the ring with one tag, as does a plain message. Only the order in which they were
 * made tells them apart, and they are started in any other. */
void
transfer_partitions (void)
{
  static int outgoing[N_TRANSFERS][LARGE];
  static int incoming[N_TRANSFERS][LARGE];
  int length = agree (2) ? LARGE : N_PARTITIONS * HEADER;
  int to = (me + 1) % n_ranks;
  int from = (me + n_ranks - 1) % n_ranks;
  MPI_Request sends[N_TRANSFERS];
  MPI_Request receives[N_TRANSFERS];
  int order[N_TRANSFERS];
  int plain[HEADER];

#ifdef OPEN_MPI
  /* Its partitioned transfers need MPI_Init. */
  if (!has_init)
    return;
#endif
  for (int i = 0; i < N_TRANSFERS; i++)
    {
      MPI_Psend_init (outgoing[i], N_PARTITIONS, length / N_PARTITIONS, MPI_INT, to, 0, world,
                      MPI_INFO_NULL, &sends[i]);
      MPI_Precv_init (incoming[i], 2, length / 2, MPI_INT, from, 0, world, MPI_INFO_NULL,
                      &receives[i]);
    }
  for (int n = 1 + agree (2); n > 0; n--)
    {
      MPI_Startall (N_TRANSFERS, receives);
      shuffle (order, N_TRANSFERS);
      for (int i = 0; i < N_TRANSFERS; i++)
        {
          MPI_Start (&sends[order[i]]);
          mark_ready (sends[order[i]], outgoing[order[i]], length);
          add_pending (sends[order[i]], NULL, false);
          add_pending (receives[i], incoming[i], false);
        }
      if (agree (2))
        {
          stamp (plain, 0, HEADER);
          MPI_Sendrecv_replace (plain, HEADER, MPI_INT, to, 0, from, 0, world, any_status ());
          log_receive (plain, false);
        }
      for (int has_arrived = choose (2); !has_arrived;)
        MPI_Parrived (receives[order[0]], 1, &has_arrived);
      complete_new_requests ();
    }
  for (int i = 0; i < N_TRANSFERS; i++)
    {
      MPI_Request_free (&sends[i]);
      MPI_Request_free (&receives[i]);
    }
}

/* They differ in their sizes, operations and roots, so a wrong match would be a finding. */
void
repeat_collectives (void)
{
  static int own[N_COLLECTIVES] = { 1, 1, 1, 1 };
  static int sums[N_COLLECTIVES][N_COLLECTIVES];
  MPI_Comm comm = comms[agree (2) ? WORLD : MERGED].handle;
  MPI_Request requests[N_COLLECTIVES];
  int order[N_COLLECTIVES];

#if defined MPICH && !defined WITH_MPI_4_1
  /* After the other steps, MPICH 4.0 now and then hangs in these, also without Clew. */
  return;
#endif
  EITHER_FORM (MPI_Allreduce_init, own, sums[0], 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL,
               &requests[0]);
  EITHER_FORM (MPI_Allreduce_init, own, sums[1], 2, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL,
               &requests[1]);
  EITHER_FORM (MPI_Reduce_init, own, sums[2], 3, MPI_INT, MPI_SUM, 1, comm, MPI_INFO_NULL,
               &requests[2]);
  EITHER_FORM (MPI_Bcast_init, sums[3], 4, MPI_INT, 0, comm, MPI_INFO_NULL, &requests[3]);
  for (int n = 1 + agree (2); n > 0; n--)
    {
      sums[1][1] = 0;
      shuffle (order, N_COLLECTIVES);
      for (int i = 0; i < N_COLLECTIVES; i++)
        {
          MPI_Start (&requests[order[i]]);
          add_pending (requests[order[i]], NULL, false);
        }
      complete_new_requests ();
      if (sums[1][1] != n_ranks)
        abort ();
    }
  for (int i = 0; i < N_COLLECTIVES; i++)
    MPI_Request_free (&requests[i]);
}
