/* A stack, the outermost frame first, and what is left of it:
 *
 *   _start  __libc_start_main  main  solve  mpi_recv_  PMPI_Recv  opal_progress  sched_yield
 *                              main  solve  MPI_Recv
 *
 * All that MPI calls is MPI's business, until it calls the user's code back. */
#include "clew-stack-folding.h"

#include "clew-code-owner.h"

#define CUT "(callers unknown)"
#define SOME_CALL "MPI"

GArray *
clew_frames_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (ClewStackFrame));
}

void
clew_frames_add_cut (GArray *frames)
{
  ClewStackFrame cut = { { .function = clew_intern (CUT) } };

  g_array_append_val (frames, cut);
}

gboolean
clew_site_is_cut (const ClewSite *site)
{
  return g_strcmp0 (site->function, CUT) == 0;
}

ClewSite
clew_site_of_mpi_call (const char *name)
{
  return (ClewSite){ .function = name != NULL ? name : clew_intern (SOME_CALL) };
}

gboolean
clew_site_is_mpi_call (const ClewSite *site)
{
  return site->module == NULL && site->file == NULL && site->function != NULL
         && g_str_has_prefix (site->function, SOME_CALL);
}

static const ClewSite *
site_at (const GArray *frames, guint index)
{
  return &g_array_index (frames, ClewStackFrame, index).site;
}

static gboolean
starts_threads (const ClewSite *site)
{
  static const char *const libraries[] = {
    "*/libc.so*", "*/libc-2*.so", "*/libpthread*", "*/ld-*.so*", "*/libclew-*",
  };

  for (gsize i = 0; site->module != NULL && i < G_N_ELEMENTS (libraries); i++)
    if (g_pattern_match_simple (libraries[i], site->module))
      return TRUE;
  return FALSE;
}

/* Each binding has several names for a call: PMPI_Recv, mpi_recv_, ompi_recv_f, mpi_recv_f08ts_.
 * Returns: (nullable): the one that C has for @function (nullable), interned. */
static const char *
name_call (const char *function)
{
  g_autofree char *lower = g_ascii_strdown (function != NULL ? function : "", -1);
  g_autofree char *name = NULL;
  char *word = lower + (*lower == 'p' || (*lower == 'o' && g_str_has_suffix (lower, "_f")));
  char *last;

  if (!g_str_has_prefix (word, "mpi_") || !g_ascii_isalpha (word[strlen ("mpi_")]))
    return NULL;
  word += strlen ("mpi_");
  while ((last = strrchr (word, '_')) != NULL
         && g_strv_contains ((const char *[]){ "_", "_f", "_f08", "_f08ts", NULL }, last))
    *last = '\0';
  name = g_strdup_printf ("MPI_%c%s", g_ascii_toupper (*word), word + 1);
  return clew_intern (name);
}

/* Where MPI is linked into the program, only the prefixes that the standard reserves tell. */
static gboolean
is_in_mpi (const ClewSite *site)
{
  if (clew_site_owner (site) == CLEW_OWNER_MPI)
    return TRUE;
  return site->function != NULL
         && (g_str_has_prefix (site->function, "PMPI_")
             || (g_str_has_prefix (site->function, "MPI_") && !clew_site_is_users (site)));
}

/* Returns: how many frames are inside those that started the thread. */
static guint
count_started (const GArray *frames)
{
  guint n_frames = frames->len;
  const char *second = n_frames > 1 ? site_at (frames, n_frames - 2)->function : NULL;

  /* A stripped program has no name for _start. */
  if ((n_frames > 1 && g_strcmp0 (site_at (frames, n_frames - 1)->function, "_start") == 0)
      || (second != NULL && g_str_has_prefix (second, "__libc_start_main")))
    n_frames--;
  while (n_frames > 0 && starts_threads (site_at (frames, n_frames - 1))
         && name_call (site_at (frames, n_frames - 1)->function) == NULL)
    n_frames--;
  return n_frames;
}

/* Makes one frame of the one at @entry and of those that it called. Returns: that frame's index. */
static guint
fold_call (GArray *frames, guint entry)
{
  const char *call = name_call (site_at (frames, entry)->function);
  gboolean is_linked_in = clew_site_owner (site_at (frames, entry)) != CLEW_OWNER_MPI;
  const char *module = site_at (frames, entry)->module;
  guint first = entry;

  for (; first > 0; first--)
    {
      const ClewSite *callee = site_at (frames, first - 1);

      if (!is_in_mpi (callee) && clew_site_is_users (callee)
          && !(is_linked_in && callee->module == module))
        break;
      if (call == NULL)
        call = name_call (callee->function);
    }
  g_array_remove_range (frames, first, entry - first);
  g_array_index (frames, ClewStackFrame, first) = (ClewStackFrame){ clew_site_of_mpi_call (call) };
  return first;
}

gboolean
clew_frames_fold (GArray *frames, gboolean is_main_thread)
{
  guint n_started = count_started (frames);

  if (n_started == 0)
    return is_main_thread || frames->len == 0;
  g_array_set_size (frames, n_started);
  for (guint i = frames->len; i-- > 0;)
    if (is_in_mpi (site_at (frames, i)))
      i = fold_call (frames, i);
  return is_main_thread || frames->len > 1
         || g_strcmp0 (site_at (frames, 0)->function, SOME_CALL) != 0;
}
