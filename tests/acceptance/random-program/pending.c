/* Requests that are under way, and each way of completing them. */

#include "random-program.h"

#include <stddef.h>

#define MAX_PENDING (2 * MAX_MESSAGES + 1)

typedef struct
{
  const int *payload; /* NULL unless the request is a receive */
  bool is_wildcard;
} Receive;

bool avoids_testall;

static MPI_Request requests[MAX_PENDING];
static Receive receive_of[MAX_PENDING];
static int n_pending;

MPI_Status *
any_statuses (void)
{
  static MPI_Status statuses[MAX_PENDING];

  return choose (2) ? statuses : MPI_STATUSES_IGNORE;
}

void
add_pending (MPI_Request request, const int *payload, bool is_wildcard)
{
  int place = choose (n_pending + 1);

  requests[n_pending] = requests[place];
  receive_of[n_pending++] = receive_of[place];
  requests[place] = request;
  receive_of[place] = (Receive){ payload, is_wildcard };
}

/* Completes at least one of the first @n requests. Returns: how many; @done says which. */
static int
complete_some (int n, int *done)
{
  int drawn = choose (8);
  int form = drawn == 5 && avoids_testall ? 4 : drawn;
  int n_done = form == 4 || form == 5 ? n : 1;
  int flag = form % 2 == 0;

  for (int i = 0; i < n; i++)
    done[i] = i;
  do
    switch (form)
      {
      case 0:
        MPI_Wait (requests, any_status ());
        break;
      case 1:
        MPI_Test (requests, &flag, any_status ());
        break;
      case 2:
        MPI_Waitany (n, requests, done, any_status ());
        break;
      case 3:
        MPI_Testany (n, requests, done, &flag, any_status ());
        break;
      case 4:
        MPI_Waitall (n, requests, any_statuses ());
        break;
      case 5:
        MPI_Testall (n, requests, &flag, any_statuses ());
        break;
      case 6:
        MPI_Waitsome (n, requests, &n_done, done, any_statuses ());
        break;
      default:
        MPI_Testsome (n, requests, &n_done, done, any_statuses ());
        flag = n_done > 0;
      }
  while (!flag);
  return n_done;
}

#ifdef WITH_MPI_4_1
/* The same by looking at the requests, which are then waited for. */
static int
peek_at_some (int n, int *done)
{
  int form = avoids_testall ? 1 + choose (2) : choose (3);
  int n_done = form == 0 ? n : 1;

  for (int i = 0; i < n; i++)
    done[i] = i;
  for (int flag = 0; !flag;)
    if (form == 0)
      MPI_Request_get_status_all (n, requests, &flag, any_statuses ());
    else if (form == 1)
      MPI_Request_get_status_any (n, requests, done, &flag, any_status ());
    else
      {
        MPI_Request_get_status_some (n, requests, &n_done, done, any_statuses ());
        flag = n_done > 0;
      }
  for (int i = 0; i < n_done; i++)
    MPI_Wait (&requests[done[i]], any_status ());
  return n_done;
}
#endif

void
complete_all (void)
{
  while (n_pending > 0)
    {
      bool is_done[MAX_PENDING] = { false };
      int done[MAX_PENDING] = { 0 };
      int (*complete) (int, int *) = complete_some;
      int n_left = 0;

#ifdef WITH_MPI_4_1
      complete = choose (3) == 0 ? peek_at_some : complete_some;
#endif
      for (int i = complete (1 + choose (n_pending), done); i-- > 0;)
        is_done[done[i]] = true;
      for (int i = 0; i < n_pending; i++)
        if (!is_done[i])
          {
            requests[n_left] = requests[i];
            receive_of[n_left++] = receive_of[i];
          }
        else if (receive_of[i].payload != NULL)
          log_receive (receive_of[i].payload, receive_of[i].is_wildcard);
      n_pending = n_left;
    }
}
