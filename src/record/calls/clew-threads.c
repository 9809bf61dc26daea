#include "clew-threads.h"

#include "clew-ending.h"
#include "clew-ends.h"
#include "clew-invocation.h"
#include "clew-process.h"
#include "clew-thread-id.h"
#include "clew-workers.h"

#include <mpi.h>
#include <unistd.h>

static bool may_any_call;

static void
write_list (void)
{
  ClewRecord *fact = clew_stream_begin_fact ();

  clew_record_open_item (fact, CLEW_ITEM_THREADS);
  for (int place = 0; place < clew_process_n_places (); place++)
    {
      pid_t thread = clew_process_thread (place);

      if (thread != 0)
        clew_record_append (fact, thread);
    }
  clew_stream_end_fact ();
}

void
clew_threads_start (int level)
{
  clew_workers_start ();
  if (level < MPI_THREAD_SERIALIZED)
    return;
  __atomic_store_n (&may_any_call, true, __ATOMIC_SEQ_CST);
  write_list ();
}

void
clew_threads_note_change (void)
{
  clew_workers_note_threads ();
  if (__atomic_load_n (&may_any_call, __ATOMIC_SEQ_CST) && clew_ending_is_rank ())
    clew_invocation_run_locked (write_list);
}

bool
clew_threads_has_unlisted_runner (void)
{
  if (__atomic_load_n (&may_any_call, __ATOMIC_SEQ_CST))
    return false;
  /* Twice, since one thread may wake another that has already been looked at. */
  for (int pass = 0; pass < 2; pass++)
    for (int place = 0; place < clew_process_n_places (); place++)
      {
        pid_t thread = clew_process_thread (place);

        if (thread != 0 && thread != clew_thread_id ()
            && !clew_thread_is_blocked (getpid (), thread))
          return true;
      }
  return false;
}
