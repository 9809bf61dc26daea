/* watch-sends JOB: prints every message that a job sends with MPI_Send or MPI_Isend.
 *
 *   cc watch-sends.c -o watch-sends $(pkg-config --cflags --libs clew-client)
 *   clew record --hold --name ring -o ring.trace -- mpirun -n 4 ./ring &
 *   ./watch-sends ring */
#include <clew-client.h>
#include <stdio.h>

#define PATIENCE 60000 /* milliseconds */

enum
{
  SENDING = 1 /* the client's own ID for its handlers */
};

static clew_client_status
watch_rank (clew_client *client, int rank)
{
  clew_client_status status =
      clew_client_install (client, rank, CLEW_ANY_THREAD, "BEGIN_SEND", SENDING, NULL, 0);

  if (status == CLEW_CLIENT_OK)
    status = clew_client_install (client, rank, CLEW_ANY_THREAD, "BEGIN_ISEND", SENDING, NULL, 0);
  return status;
}

/* The thread is waiting, so its buffer holds still. */
static void
print_message (clew_client *client, const clew_stop *stop)
{
  unsigned char bytes[8];
  size_t size = stop->length < sizeof bytes ? stop->length : sizeof bytes;

  if (clew_client_read (client, stop->rank, stop->buffer, bytes, size) != CLEW_CLIENT_OK)
    size = 0;
  printf ("%d -> %d, tag %d, %llu bytes:", stop->rank, stop->peer, stop->tag,
          (unsigned long long) stop->length);
  for (size_t i = 0; i < size; i++)
    printf (" %02x", bytes[i]);
  putchar ('\n');
}

static clew_client_status
watch (clew_client *client)
{
  clew_client_status status = clew_client_attach (client, PATIENCE);
  const clew_stop *stop;

  for (int rank = 0; status == CLEW_CLIENT_OK && rank < clew_client_count_ranks (client); rank++)
    {
      status = watch_rank (client, rank);
      /* Only now, in case the job is held: no send is missed. */
      clew_client_continue (client, rank, CLEW_ANY_THREAD);
    }
  while (status == CLEW_CLIENT_OK
         && (status = clew_client_wait (client, -1, &stop)) == CLEW_CLIENT_OK)
    {
      print_message (client, stop);
      clew_client_continue (client, stop->rank, stop->thread);
    }
  return status;
}

int
main (int argc, char **argv)
{
  clew_client *client = argc == 2 ? clew_client_new (argv[1]) : NULL;
  clew_client_status status;

  if (client == NULL)
    {
      fputs ("usage: watch-sends JOB\n", stderr);
      return 2;
    }
  status = watch (client);
  clew_client_free (client);
  if (status != CLEW_CLIENT_ENDED)
    fprintf (stderr, "watch-sends: %s\n", clew_client_explain (status));
  return status != CLEW_CLIENT_ENDED;
}
