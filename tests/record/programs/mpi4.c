/* Calls of MPI 4 on two ranks, in the scenario that the argument names. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define N_THREADS 3
#define N_PARTITIONS 12

static MPI_Session session;
static MPI_Comm comm;
static MPI_Request request;
static int rank;

static void
open_session (void)
{
  MPI_Group all;
  MPI_Info info;

  MPI_Info_create (&info);
  MPI_Info_set (info, "thread_level", "MPI_THREAD_MULTIPLE");
  MPI_Session_init (info, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Info_free (&info);
  MPI_Group_from_session_pset (session, "mpi://WORLD", &all);
  MPI_Comm_create_from_group (all, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Group_free (&all);
  MPI_Comm_rank (comm, &rank);
}

static void
close_session (void)
{
  MPI_Comm_free (&comm);
  MPI_Session_finalize (&session);
}

static void
start_and_free (void)
{
  MPI_Start (&request);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
  MPI_Request_free (&request);
}

/* Runs a collective in its blocking form and in its persistent one. */
#define BOTH(name, suffix, ...)                                                                    \
  (MPI_##name##suffix (__VA_ARGS__),                                                               \
   MPI_##name##_init##suffix (__VA_ARGS__, MPI_INFO_NULL, &request), start_and_free ())

/* Rank 0 has blocks of one item, and rank 1 of two. */
#define RUN_COLLECTIVES(suffix, Count, Displacement)                                               \
  do                                                                                               \
    {                                                                                              \
      const Count counts[] = { 1, 2 };                                                             \
      const Count own[] = { rank + 1, rank + 1 };                                                  \
      const Count other[] = { 2 - rank, 2 - rank };                                                \
      const Displacement places[] = { 0, 8 };                                                      \
                                                                                                   \
      BOTH (Bcast, suffix, in, 3, MPI_INT, 1, comm);                                               \
      BOTH (Scatter, suffix, out, 2, MPI_INT, in, 2, MPI_INT, 0, comm);                            \
      BOTH (Scatterv, suffix, out, counts, places, MPI_INT, in, *own, MPI_INT, 0, comm);           \
      BOTH (Gather, suffix, out, 2, MPI_INT, in, 2, MPI_INT, 1, comm);                             \
      BOTH (Gatherv, suffix, out, *own, MPI_INT, in, counts, places, MPI_INT, 1, comm);            \
      BOTH (Allgather, suffix, out, 2, MPI_INT, in, 2, MPI_INT, comm);                             \
      BOTH (Allgatherv, suffix, out, *own, MPI_INT, in, counts, places, MPI_INT, comm);            \
      BOTH (Alltoall, suffix, out, 2, MPI_INT, in, 2, MPI_INT, comm);                              \
      BOTH (Alltoallv, suffix, out, own, places, MPI_INT, in, counts, places, MPI_INT, comm);      \
      BOTH (Alltoallw, suffix, out, own, places, types, in, counts, places, types, comm);          \
      BOTH (Reduce, suffix, out, in, 3, MPI_INT, MPI_SUM, 0, comm);                                \
      BOTH (Allreduce, suffix, out, in, 3, MPI_INT, MPI_SUM, comm);                                \
      BOTH (Reduce_scatter, suffix, out, in, counts, MPI_INT, MPI_SUM, comm);                      \
      BOTH (Reduce_scatter_block, suffix, out, in, 2, MPI_INT, MPI_SUM, comm);                     \
      BOTH (Scan, suffix, out, in, 3, MPI_INT, MPI_SUM, comm);                                     \
      BOTH (Exscan, suffix, out, in, 3, MPI_INT, MPI_SUM, comm);                                   \
      BOTH (Neighbor_allgather, suffix, out, 2, MPI_INT, in, 2, MPI_INT, pair);                    \
      BOTH (Neighbor_allgatherv, suffix, out, *own, MPI_INT, in, other, places, MPI_INT, pair);    \
      BOTH (Neighbor_alltoall, suffix, out, 2, MPI_INT, in, 2, MPI_INT, pair);                     \
      BOTH (Neighbor_alltoallv, suffix, out, own, places, MPI_INT, in, other, places, MPI_INT,     \
            pair);                                                                                 \
      BOTH (Neighbor_alltoallw, suffix, out, own, bytes, types, in, other, bytes, types, pair);    \
    }                                                                                              \
  while (0)

static void
run_collectives (void)
{
  const MPI_Datatype types[] = { MPI_INT, MPI_INT };
  const MPI_Aint bytes[] = { 0, 8 };
  int peer = 1 - rank;
  int out[16] = { 0 };
  int in[16] = { 0 };
  MPI_Comm pair;

  MPI_Dist_graph_create_adjacent (comm, 1, &peer, &(int){ 1 }, 1, &peer, &(int){ 1 }, MPI_INFO_NULL,
                                  0, &pair);
  MPI_Barrier_init (comm, MPI_INFO_NULL, &request);
  start_and_free ();
  RUN_COLLECTIVES (, int, int);
#if MPI_VERSION >= 4
  RUN_COLLECTIVES (_c, MPI_Count, MPI_Aint);
  MPI_Send_c (out, 5000000000, MPI_INT, MPI_PROC_NULL, 0, comm);
#endif
  MPI_Comm_free (&pair);
}

/* The ranks start two alike collectives in opposite orders. */
static void
run_crosswise (void)
{
  int own[] = { 1, 10, 10 };
  int sums[3];
  MPI_Request requests[2];

  MPI_Allreduce_init (own, sums, 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]);
  MPI_Allreduce_init (own + 1, sums + 1, 2, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[1]);
  MPI_Start (&requests[rank]);
  MPI_Start (&requests[!rank]);
  for (int i = 0; i < 2; i++)
    {
      MPI_Wait (&requests[i], MPI_STATUS_IGNORE);
      MPI_Request_free (&requests[i]);
    }
  if (rank == 0)
    printf ("got %d %d\n", sums[0], sums[1]);
}

/* Whichever thread comes first takes the next partition. */
static void *
mark_partitions (void *next)
{
  for (int partition;
       (partition = __atomic_fetch_add ((int *) next, 1, __ATOMIC_RELAXED)) < N_PARTITIONS;)
    MPI_Pready (partition, request);
  return NULL;
}

static void
run_threads (void)
{
  int values[N_PARTITIONS] = { 0 };

  /* Open MPI's partitioned transfers need it. */
  MPI_Init_thread (NULL, NULL, MPI_THREAD_MULTIPLE, &(int){ 0 });
  if (rank == 0)
    MPI_Psend_init (values, N_PARTITIONS, 1, MPI_INT, 1, 5, comm, MPI_INFO_NULL, &request);
  else
    MPI_Precv_init (values, 2, N_PARTITIONS / 2, MPI_INT, 0, 5, comm, MPI_INFO_NULL, &request);
  for (int round = 1; round <= 3; round++)
    {
      pthread_t threads[N_THREADS];
      int next = 0;

      values[N_PARTITIONS - 1] = rank == 0 ? round : 0;
      MPI_Start (&request);
      for (int i = 0; rank == 0 && i < N_THREADS; i++)
        pthread_create (&threads[i], NULL, mark_partitions, &next);
      if (rank == 0)
        mark_partitions (&next);
      for (int i = 0; rank == 0 && i < N_THREADS; i++)
        pthread_join (threads[i], NULL);
      for (int has_arrived = rank == 0; !has_arrived;)
        MPI_Parrived (request, 1, &has_arrived);
      MPI_Wait (&request, MPI_STATUS_IGNORE);
      if (rank == 1)
        printf ("got %d\n", values[N_PARTITIONS - 1]);
    }
  MPI_Request_free (&request);
  MPI_Finalize ();
}

static void
swap (void)
{
  int value = rank + 7;

  MPI_Isendrecv_replace (&value, 1, MPI_INT, 1 - rank, rank, MPI_ANY_SOURCE, MPI_ANY_TAG, comm,
                         &request);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
  if (rank == 0)
    printf ("got %d\n", value);
}

#if 10 * MPI_VERSION + MPI_SUBVERSION >= 41
static void
run_buffers (void)
{
  int value = 0;
  void *buffer;
  int size;

  MPI_Session_attach_buffer (session, MPI_BUFFER_AUTOMATIC, 0);
  MPI_Session_flush_buffer (session);
  MPI_Session_iflush_buffer (session, &request);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
  MPI_Session_detach_buffer (session, &buffer, &size);
  MPI_Comm_attach_buffer (comm, MPI_BUFFER_AUTOMATIC, 0);
  MPI_Bsend (&value, 1, MPI_INT, 1 - rank, 0, comm);
  MPI_Comm_iflush_buffer (comm, &request);
  MPI_Recv (&value, 1, MPI_INT, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
  MPI_Comm_flush_buffer (comm);
  MPI_Comm_detach_buffer (comm, &buffer, &size);
}
#endif

int
main (int argc, char **argv)
{
  open_session ();
  if (strcmp (argv[1], "collectives") == 0)
    run_collectives ();
  else if (strcmp (argv[1], "crosswise") == 0)
    run_crosswise ();
  else if (strcmp (argv[1], "threads") == 0)
    run_threads ();
  else if (strcmp (argv[1], "error") == 0 && rank == 1)
    MPI_Isendrecv_replace (&rank, -3, MPI_INT, 0, 0, 0, 0, comm, &request); /* bad count */
  else if (strcmp (argv[1], "restart") == 0)
    {
      swap ();
      close_session ();
      open_session ();
      swap ();
    }
#if 10 * MPI_VERSION + MPI_SUBVERSION >= 41
  else if (strcmp (argv[1], "buffers") == 0)
    run_buffers ();
#endif
  MPI_Barrier (comm);
  close_session ();
  return 0;
}
