#include "clew-parallel.h"

typedef struct
{
  guint32 n_pieces;
  ClewPieceFunc func;
  gpointer data;
  gsize next; /* atomic */
} Work;

static gpointer
take_pieces (gpointer data)
{
  Work *work = data;

  for (gsize piece; (piece = g_atomic_pointer_add (&work->next, 1)) < work->n_pieces;)
    work->func (piece, work->data);
  return NULL;
}

void
clew_parallel_for (guint32 n_pieces, ClewPieceFunc func, gpointer data)
{
  g_autoptr (GPtrArray) helpers = g_ptr_array_new ();
  guint n_threads = MIN (n_pieces, g_get_num_processors ());
  Work work = { n_pieces, func, data };
  GThread *helper;

  /* Where a limit on threads or memory allows fewer, the rest do more. */
  while (helpers->len + 1 < n_threads
         && (helper = g_thread_try_new ("clew-worker", take_pieces, &work, NULL)) != NULL)
    g_ptr_array_add (helpers, helper);
  take_pieces (&work);
  for (guint i = 0; i < helpers->len; i++)
    g_thread_join (helpers->pdata[i]);
}
