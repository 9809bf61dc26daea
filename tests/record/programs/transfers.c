/* Point-to-point scenarios, for two ranks unless they say otherwise. */
#include "scenario.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int data[64];

/* Any number of ranks; the second argument is the number of steps. */
static void
ring (void)
{
  int token = rank;
  int got = 0;

  for (long step = strtol (arguments[2], NULL, 10); step > 0; step--, token = got)
    {
      MPI_Request requests[2];

      MPI_Irecv (&got, 1, MPI_INT, (rank + size - 1) % size, 1, WORLD, &requests[0]);
      MPI_Isend (&token, 1, MPI_INT, (rank + 1) % size, 1, WORLD, &requests[1]); /* ring send */
      MPI_Waitall (2, requests, MPI_STATUSES_IGNORE);                            /* ring wait */
    }
  if (rank == 0)
    printf ("token %d\n", token);
}

static void
send_in_every_mode (void)
{
  static char buffer[4096];
  MPI_Request requests[8];
  void *detached;
  int room;

  MPI_Buffer_attach (buffer, sizeof buffer);
  MPI_Send (data, 1, MPI_INT, 1, 0, WORLD);
  MPI_Ssend (data, 2, MPI_INT, 1, 1, WORLD);
  MPI_Bsend (data, 3, MPI_INT, 1, 2, WORLD);
  MPI_Rsend (data, 4, MPI_INT, 1, 3, WORLD);
  MPI_Isend (data, 5, MPI_INT, 1, 4, WORLD, &requests[0]);
  MPI_Issend (data, 6, MPI_INT, 1, 5, WORLD, &requests[1]);
  MPI_Ibsend (data, 7, MPI_INT, 1, 6, WORLD, &requests[2]);
  MPI_Irsend (data, 8, MPI_INT, 1, 7, WORLD, &requests[3]);
  MPI_Send_init (data, 9, MPI_INT, 1, 8, WORLD, &requests[4]);
  MPI_Ssend_init (data, 10, MPI_INT, 1, 9, WORLD, &requests[5]);
  MPI_Bsend_init (data, 11, MPI_INT, 1, 10, WORLD, &requests[6]);
  MPI_Rsend_init (data, 12, MPI_INT, 1, 11, WORLD, &requests[7]);
  MPI_Startall (4, requests + 4);
  MPI_Waitall (8, requests, MPI_STATUSES_IGNORE);
  for (int i = 4; i < 8; i++)
    MPI_Request_free (&requests[i]);
  MPI_Buffer_detach (&detached, &room);
}

static void
modes (void)
{
  static int inboxes[12][16];
  MPI_Request requests[12];

  for (int tag = 0; rank == 1 && tag < 12; tag++)
    MPI_Irecv (inboxes[tag], 16, MPI_INT, 0, tag, WORLD, &requests[tag]);
  MPI_Barrier (WORLD);
  if (rank == 0)
    send_in_every_mode ();
  else
    MPI_Waitall (12, requests, MPI_STATUSES_IGNORE);
}

/* Message k has k + 1 bytes. Each is completed in another way, the last to be posted first. */
static void
completions (void)
{
  enum
  {
    N = 10
  };
  MPI_Request requests[N];
  int flag = 0;
  int index;
  int count;

  for (int k = 0; k < N; k++)
    if (rank == 0)
      MPI_Send (data, k + 1, MPI_BYTE, 1, 5, WORLD);
    else
      MPI_Irecv (&data[4 * k], 16, MPI_BYTE, k % 2 ? MPI_ANY_SOURCE : 0, 5, WORLD, &requests[k]);
  if (rank == 0)
    return;
  MPI_Wait (&requests[9], MPI_STATUS_IGNORE);
  MPI_Waitany (2, &requests[8], &index, MPI_STATUS_IGNORE);
  MPI_Waitsome (3, &requests[7], &count, &index, MPI_STATUSES_IGNORE);
  for (flag = 0; !flag;)
    MPI_Test (&requests[6], &flag, MPI_STATUS_IGNORE);
  for (flag = 0; !flag;)
    MPI_Testany (2, &requests[5], &index, &flag, MPI_STATUS_IGNORE);
  for (count = 0; count == 0;)
    MPI_Testsome (2, &requests[4], &count, &index, MPI_STATUSES_IGNORE);
  for (flag = 0; !flag;)
    MPI_Request_get_status (requests[3], &flag, MPI_STATUS_IGNORE);
  for (flag = 0; !flag;)
    MPI_Testall (3, &requests[1], &flag, MPI_STATUSES_IGNORE);
  MPI_Waitall (N, requests, MPI_STATUSES_IGNORE);
  MPI_Waitany (N, requests, &index, MPI_STATUS_IGNORE);
  EXPECT (index == MPI_UNDEFINED);
}

static void
persistent (void)
{
  MPI_Request request;

  if (rank == 0)
    MPI_Send_init (data, 1, MPI_INT, 1, 2, WORLD, &request);
  else
    MPI_Recv_init (data, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < 3; i++)
    {
      MPI_Start (&request);
      MPI_Wait (&request, MPI_STATUS_IGNORE);
    }
  MPI_Request_free (&request);
}

static void
probes (void)
{
  MPI_Message messages[2];
  MPI_Request request;
  MPI_Status status;
  int flag = 0;

  for (int k = 0; rank == 0 && k < 4; k++)
    MPI_Send (data, k + 1, MPI_BYTE, 1, 5, WORLD);
  if (rank == 0)
    return;
  MPI_Probe (MPI_ANY_SOURCE, 5, WORLD, &status);
  MPI_Recv (data, 16, MPI_BYTE, status.MPI_SOURCE, 5, WORLD, MPI_STATUS_IGNORE);
  MPI_Mprobe (0, 5, WORLD, &messages[0], MPI_STATUS_IGNORE);
  while (!flag)
    MPI_Improbe (0, MPI_ANY_TAG, WORLD, &flag, &messages[1], MPI_STATUS_IGNORE);
  for (flag = 0; !flag;)
    MPI_Iprobe (0, 5, WORLD, &flag, MPI_STATUS_IGNORE);
  MPI_Recv (data, 16, MPI_BYTE, 0, 5, WORLD, MPI_STATUS_IGNORE);
  MPI_Imrecv (data, 16, MPI_BYTE, &messages[1], &request);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
  MPI_Mrecv (data, 16, MPI_BYTE, &messages[0], MPI_STATUS_IGNORE);
}

static void
exchanges (void)
{
  MPI_Datatype column;
  MPI_Status status;

  MPI_Type_vector (3, 1, 4, MPI_INT, &column);
  MPI_Type_commit (&column);
  MPI_Sendrecv (data, 2, column, 1 - rank, 1, data + 32, 8, MPI_INT, 1 - rank, 1, WORLD, &status);
  EXPECT (status.MPI_SOURCE == 1 - rank);
  MPI_Sendrecv_replace (data, 1, column, rank ? MPI_PROC_NULL : 1, 2, rank ? 0 : MPI_PROC_NULL, 2,
                        WORLD, MPI_STATUS_IGNORE);
  MPI_Type_free (&column);
}

static void
no_messages (void)
{
  MPI_Request requests[3];
  MPI_Message message;

  MPI_Send (data, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD);
  MPI_Recv (data, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, MPI_STATUS_IGNORE);
  MPI_Mprobe (MPI_PROC_NULL, 1, WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv (data, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Isend (data, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &requests[0]);
  MPI_Irecv (data, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &requests[1]);
  MPI_Irecv (data, 1, MPI_INT, 1 - rank, 1, WORLD, &requests[2]);
  MPI_Cancel (&requests[2]);
  MPI_Waitall (3, requests, MPI_STATUSES_IGNORE);

  /* The cancelled receive must not take this message's place. */
  MPI_Barrier (WORLD);
  MPI_Isend (data, 1, MPI_INT, 1 - rank, 1, WORLD, &requests[0]);
  MPI_Request_free (&requests[0]);
  MPI_Recv (data + 1, 1, MPI_INT, 1 - rank, 1, WORLD, MPI_STATUS_IGNORE);
}

static void
errors (void)
{
  MPI_Request request;

  MPI_Comm_set_errhandler (WORLD, MPI_ERRORS_RETURN);
  EXPECT (MPI_Send (data, 1, MPI_INT, size, 1, WORLD) != MPI_SUCCESS);
  EXPECT (MPI_Send (data, 1, MPI_DATATYPE_NULL, 1 - rank, 1, WORLD) != MPI_SUCCESS);
  EXPECT (MPI_Send (data, 1, MPI_INT, 0, 1, MPI_COMM_NULL) != MPI_SUCCESS);
  EXPECT (MPI_Recv (data, -1, MPI_INT, 1 - rank, 1, WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
  EXPECT (MPI_Bcast (data, 1, MPI_INT, size, WORLD) != MPI_SUCCESS);
  for (int k = 0; rank == 0 && k < 4; k++)
    MPI_Send (data, 2, MPI_INT, 1, 1, WORLD);
  if (rank == 0)
    return;
  EXPECT (MPI_Recv (data, 1, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
  MPI_Irecv (data, 1, MPI_INT, 0, 1, WORLD, &request);
  EXPECT (MPI_Wait (&request, MPI_STATUS_IGNORE) != MPI_SUCCESS);
  MPI_Irecv (data, 1, MPI_INT, 0, 1, WORLD, &request);
  EXPECT (MPI_Waitall (1, &request, MPI_STATUSES_IGNORE) != MPI_SUCCESS);
  MPI_Recv (data, 2, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
}

/* One rank. Three polls take turns, 50,000 times each, in each of two spells. */
static void
polls (void)
{
  MPI_Request requests[2];
  int flag;

  MPI_Irecv (data, 1, MPI_INT, 0, 0, WORLD, &requests[0]);
  MPI_Irecv (data + 1, 1, MPI_INT, 0, 1, WORLD, &requests[1]);
  for (int spell = 0; spell < 2; spell++)
    {
      for (int i = 0; i < 50000; i++)
        {
          MPI_Test (&requests[0], &flag, MPI_STATUS_IGNORE);
          MPI_Test (&requests[1], &flag, MPI_STATUS_IGNORE);
          MPI_Iprobe (0, 9, WORLD, &flag, MPI_STATUS_IGNORE);
        }
      MPI_Barrier (WORLD);
    }
  for (int tag = 0; tag < 2; tag++)
    {
      MPI_Send (data + 2, 1, MPI_INT, 0, tag, WORLD);
      MPI_Wait (&requests[tag], MPI_STATUS_IGNORE);
    }
}

/* One rank. More distinct calls than the recorder remembers, and a record that spans blocks. */
static void
variety (void)
{
  enum
  {
    N = 30000
  };
  static MPI_Request requests[N];

  for (int tag = 0; tag < N; tag++)
    {
      MPI_Isend (data, 1, MPI_INT, 0, tag, WORLD, &requests[tag]);
      MPI_Recv (data + 1, 1, MPI_INT, 0, tag, WORLD, MPI_STATUS_IGNORE);
    }
  MPI_Waitall (N, requests, MPI_STATUSES_IGNORE);
}

static void
read_the_clock (void)
{
  for (int i = 0; i < 5; i++)
    {
      printf ("%a\n", MPI_Wtime ());
      MPI_Barrier (WORLD);
      usleep (10000);
    }
}

static void *
converse (void *tag)
{
  for (int i = 0; i < 200; i++)
    {
      MPI_Request request;
      int got;

      MPI_Irecv (&got, 1, MPI_INT, 1 - rank, *(int *) tag, WORLD, &request);
      MPI_Send (&i, 1, MPI_INT, 1 - rank, *(int *) tag, WORLD);
      MPI_Wait (&request, MPI_STATUS_IGNORE);
    }
  return NULL;
}

/* The second argument says whether the threads' tags are "apart". */
static void
threads (void)
{
  pthread_t ids[3];
  int tags[3];

  for (int i = 0; i < 3; i++)
    {
      tags[i] = arguments[2][0] == 'a' ? i : 7;
      EXPECT (pthread_create (&ids[i], NULL, converse, &tags[i]) == 0);
    }
  for (int i = 0; i < 3; i++)
    pthread_join (ids[i], NULL);
  MPI_Barrier (WORLD);
}

const Scenario transfer_scenarios[] = {
  { "ring", ring },
  { "modes", modes },
  { "completions", completions },
  { "persistent", persistent },
  { "probes", probes },
  { "exchanges", exchanges },
  { "no-messages", no_messages },
  { "errors", errors },
  { "polls", polls },
  { "variety", variety },
  { "threads", threads },
  { "clock", read_the_clock },
  { NULL },
};
