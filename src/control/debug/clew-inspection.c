#include "clew-inspection.h"

#include "clew-cython.h"
#include "clew-user-site.h"

/* The most frames to show, since a runaway recursion has a great many. */
#define MAX_LEVEL 255

#define IN_OWN_FRAME "--thread %" G_GUINT64_FORMAT " --frame %u"

gboolean
clew_inspection_start (ClewInspection *inspection, ClewSession *session, guint32 rank,
                       GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) threads = clew_session_list_threads (session, rank, error);
  g_autoptr (GArray) stack = NULL;
  const ClewSessionStop *stop;
  const guint64 *frames = &inspection->thread.caller;
  guint n_frames = 1;
  guint own;

  *inspection = (ClewInspection){ session, cancellable, { session->client, rank } };
  clew_session_catch_up (session);
  if (threads == NULL
      || (inspection->memory.program = clew_session_get_program (session, rank, error)) == NULL)
    return FALSE;
  stop = clew_session_choose_stop (session, rank);
  for (guint i = threads->len; i-- > 0;)
    if (stop == NULL
        || (guint32) g_array_index (threads, clew_thread_info, i).thread == stop->position.thread)
      inspection->thread = g_array_index (threads, clew_thread_info, i);
  inspection->is_stopped = stop != NULL;
  if (stop != NULL && stop->frames->len > 0)
    {
      frames = (const void *) stop->frames->data;
      n_frames = stop->frames->len;
      /* Where in MPI a thread happened to be paused is of no interest. */
      for (guint i = 0; i < n_frames && stop->position.kind == CLEW_POSITION_PAUSED; i++)
        if (frames[i] != 0 && frames[i] == inspection->thread.caller)
          {
            frames += i;
            n_frames -= i;
            break;
          }
      inspection->thread.caller = frames[0];
    }
  else if (inspection->thread.caller != 0)
    {
      stack = clew_session_list_callers (session, rank, &inspection->thread);
      frames = (const void *) stack->data;
      n_frames = stack->len;
    }
  own = clew_program_choose_frame (inspection->memory.program, frames, n_frames);
  inspection->memory.frame = own < n_frames ? frames[own] : 0;
  inspection->python = clew_python_frames_new (session->client, rank, inspection->thread.thread,
                                               inspection->memory.program, frames, n_frames);
  return TRUE;
}

static const clew_rank_info *
get_rank (const ClewInspection *inspection)
{
  return clew_client_get_rank (inspection->memory.client, inspection->memory.rank);
}

static ClewGdb *
get_gdb (const ClewInspection *inspection)
{
  ClewSession *session = inspection->session;
  const char *route = get_rank (inspection)->route;

  if (session->debuggers == NULL)
    session->debuggers = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) clew_gdb_free);
  if (!g_hash_table_contains (session->debuggers, route))
    g_hash_table_insert (session->debuggers, (gpointer) route, clew_gdb_new (route));
  return g_hash_table_lookup (session->debuggers, route);
}

static clew_client_status
admit (const ClewInspection *inspection, gboolean is_admitted)
{
  return clew_client_admit_debugger (inspection->memory.client, inspection->memory.rank,
                                     is_admitted);
}

static guint64
get_number (const ClewMi *tuple, const char *name)
{
  const char *text = clew_mi_get_text (tuple, name);

  return text != NULL ? g_ascii_strtoull (text, NULL, 0) : 0;
}

static gboolean
choose_thread (ClewInspection *inspection, GError **error)
{
  g_autoptr (ClewMi) results =
      clew_gdb_ask (inspection->gdb, inspection->cancellable, error, "-thread-info");
  g_autofree char *pattern =
      g_strdup_printf ("\\b(LWP|process) %d\\b", inspection->thread.system_id);
  const ClewMi *thread;

  for (guint i = 0; (thread = clew_mi_get_item (clew_mi_get (results, "threads"), i)) != NULL; i++)
    {
      const char *name = clew_mi_get_text (thread, "target-id");

      if (i == 0 || (name != NULL && g_regex_match_simple (pattern, name, G_REGEX_RAW, 0)))
        {
          inspection->gdb_thread = get_number (thread, "id");
          inspection->thread_position = i + 1;
        }
    }
  return results != NULL;
}

/* Returns: (transfer none) (nullable) */
static const ClewMi *
get_frame (const ClewInspection *inspection, guint level)
{
  return clew_mi_get_item (clew_mi_get (inspection->stack, "stack"), level);
}

static ClewSite
get_site (const ClewInspection *inspection, const ClewMi *frame)
{
  const clew_module_info *module =
      clew_program_find_module (inspection->memory.program, get_number (frame, "addr"));
  const char *path = clew_mi_get_text (frame, "fullname");

  return (ClewSite){ clew_intern (path != NULL ? path : clew_mi_get_text (frame, "file")),
                     clew_demangle_cython (clew_intern (clew_mi_get_text (frame, "func"))),
                     module != NULL ? module->path : NULL, get_number (frame, "line") };
}

/* The agent gives an instruction that a signal interrupted as the address just after its start. */
static gboolean
is_at (const ClewMi *frame, guint64 address)
{
  return get_number (frame, "addr") == address || get_number (frame, "addr") + 1 == address;
}

static void
choose_frame (ClewInspection *inspection)
{
  g_autoptr (GArray) sites = g_array_new (FALSE, FALSE, sizeof (ClewSite));
  const ClewMi *frame;
  const char *entry;
  guint level = 0;
  guint own;

  while ((frame = get_frame (inspection, level)) != NULL
         && !is_at (frame, inspection->thread.caller))
    level++;
  level = inspection->first_level = frame != NULL && inspection->thread.caller != 0 ? level : 0;
  for (; (frame = get_frame (inspection, level)) != NULL; level++)
    {
      ClewSite site = get_site (inspection, frame);

      g_array_append_val (sites, site);
    }
  own = clew_frames_choose ((const void *) sites->data, sites->len, &entry);
  inspection->own_level = inspection->first_level + (own < sites->len ? own : 0);
}

/* Reading libc's debug information would take gdb twice as long as all the rest. */
static gboolean
choose_debug_folder (const ClewInspection *inspection, GError **error)
{
  const ClewProgram *program = inspection->memory.program;
  const clew_module_info *first = clew_program_get_module (program, 0);
  ClewDebugInfo *info = first != NULL ? clew_program_open (program, first) : NULL;
  gboolean is_whole =
      !inspection->needs_all_frames && info != NULL && !clew_debug_info_is_split (info);
  g_autoptr (ClewMi) results =
      clew_gdb_ask (inspection->gdb, inspection->cancellable, error,
                    "-gdb-set debug-file-directory %s", is_whole ? "" : CLEW_SYSTEM_DEBUG_FOLDER);

  return results != NULL;
}

static gboolean
attach_gdb (ClewInspection *inspection, GError **error)
{
  g_autoptr (ClewMi) results = NULL;

  if (inspection->stack != NULL)
    return TRUE;
  if (!clew_status_check (admit (inspection, TRUE), error))
    return FALSE;
  inspection->gdb = get_gdb (inspection);
  if (!choose_debug_folder (inspection, error))
    return FALSE;
  results = clew_gdb_ask (inspection->gdb, inspection->cancellable, error, "-target-attach %d",
                          get_rank (inspection)->pid);
  if (results != NULL && choose_thread (inspection, error))
    inspection->stack = clew_gdb_ask (inspection->gdb, inspection->cancellable, error,
                                      "-stack-list-frames --thread %" G_GUINT64_FORMAT " 0 %d",
                                      inspection->gdb_thread, MAX_LEVEL);
  choose_frame (inspection);
  return inspection->stack != NULL;
}

static void
detach_gdb (ClewInspection *inspection)
{
  if (inspection->gdb == NULL)
    return;
  clew_gdb_detach (g_steal_pointer (&inspection->gdb));
  g_clear_pointer (&inspection->stack, clew_mi_free);
  admit (inspection, FALSE);
}

void
clew_inspection_clear (ClewInspection *inspection)
{
  detach_gdb (inspection);
  g_clear_pointer (&inspection->python, clew_python_frames_free);
}

static char *
evaluate_python (const ClewInspection *inspection, ClewPythonOperation operation,
                 const char *subject, const char *value, GError **error)
{
  g_auto (GStrv) texts =
      clew_python_frames_ask (inspection->python, operation, subject, value, error);

  return texts != NULL ? g_strjoinv ("", texts) : NULL;
}

static char *
evaluate (ClewInspection *inspection, const char *expression, GError **error)
{
  g_autofree char *quoted = clew_mi_quote (expression);
  g_autoptr (ClewMi) results = NULL;
  const char *value;

  if (attach_gdb (inspection, error))
    results = clew_gdb_ask (inspection->gdb, inspection->cancellable, error,
                            "-data-evaluate-expression " IN_OWN_FRAME " %s", inspection->gdb_thread,
                            inspection->own_level, quoted);
  detach_gdb (inspection);
  value = clew_mi_get_text (results, "value");
  return results != NULL ? g_strdup (value != NULL ? value : "") : NULL;
}

char *
clew_inspection_read (ClewInspection *inspection, const char *expression, GError **error)
{
  GError *refusal = NULL;
  char *text = NULL;
  ClewDatum datum;

  if (inspection->python->own != NULL)
    return evaluate_python (inspection, CLEW_PYTHON_READ, expression, "", error);
  if (clew_datum_find (&inspection->memory, expression, &datum, &refusal))
    text = clew_datum_read (&inspection->memory, &datum, &refusal);
  if (refusal == NULL)
    return text != NULL ? text : evaluate (inspection, expression, error);
  g_propagate_error (error, refusal);
  return NULL;
}

char *
clew_inspection_write (ClewInspection *inspection, const char *variable, const char *value,
                       GError **error)
{
  g_autofree char *assignment = g_strdup_printf ("%s = %s", variable, value);
  GError *refusal = NULL;
  ClewDatum datum;

  if (inspection->python->own != NULL)
    return evaluate_python (inspection, CLEW_PYTHON_WRITE, variable, value, error);
  if (clew_datum_find (&inspection->memory, variable, &datum, &refusal)
      && clew_datum_write (&inspection->memory, &datum, value, &refusal))
    return clew_inspection_read (inspection, variable, error);
  if (refusal == NULL)
    return evaluate (inspection, assignment, error);
  g_propagate_error (error, refusal);
  return NULL;
}

/* Without addresses, which differ from rank to rank. */
static void
append_frame (GString *text, const ClewSite *frame, guint number)
{
  const char *path = frame->file != NULL ? frame->file : frame->module;
  g_autofree char *name = path != NULL ? g_path_get_basename (path) : NULL;

  g_string_append_printf (text, "  #%-2u %s", number,
                          frame->function != NULL ? frame->function : "??");
  if (name != NULL)
    g_string_append_printf (text, ", %s", name);
  if (frame->file != NULL)
    g_string_append_printf (text, ":%u", frame->line);
  g_string_append_c (text, '\n');
}

/* Adds those of gdb's frames to @sites that come before any of Python's. */
static gboolean
list_native_frames (ClewInspection *inspection, GArray *sites, GError **error)
{
  const ClewMi *frame;

  if (!attach_gdb (inspection, error))
    return FALSE;
  for (guint level = inspection->first_level;
       (frame = get_frame (inspection, level)) != NULL
       && !clew_python_frames_replace (inspection->python, get_number (frame, "addr"));
       level++)
    {
      ClewSite site = get_site (inspection, frame);

      g_array_append_val (sites, site);
    }
  return TRUE;
}

/* The Python frames are the ones that matter, so they are shown even if gdb cannot be had. */
static void
list_mixed_frames (ClewInspection *inspection, GArray *sites)
{
  g_autoptr (ClewPythonFrames) before = NULL;

  /* A rank that is dying of an exception has left the frames that are shown. */
  if (!inspection->is_stopped || inspection->thread.caller != 0)
    list_native_frames (inspection, sites, NULL);
  detach_gdb (inspection);
  before = inspection->python;
  inspection->python = clew_python_frames_new (before->client, before->rank, before->thread,
                                               inspection->memory.program, NULL, 0);
  /* If the script has moved on, gdb may have seen it at neither line. */
  if (!clew_python_frames_equal (before, inspection->python))
    g_array_set_size (sites, 0);
  g_array_append_vals (sites, inspection->python->frames->data, inspection->python->frames->len);
}

char *
clew_inspection_backtrace (ClewInspection *inspection, GError **error)
{
  g_autoptr (GArray) sites = g_array_new (FALSE, FALSE, sizeof (ClewSite));
  GString *text;

  if (inspection->python->frames->len > 0)
    list_mixed_frames (inspection, sites);
  if (sites->len == 0 && !list_native_frames (inspection, sites, error))
    return NULL;
  text = g_string_new (NULL);
  for (guint i = 0; i < sites->len; i++)
    append_frame (text, &g_array_index (sites, ClewSite, i), i);
  return g_string_free (text, FALSE);
}

GStrv
clew_inspection_list_locals (ClewInspection *inspection, GError **error)
{
  g_autoptr (GStrvBuilder) texts = g_strv_builder_new ();
  g_autoptr (ClewMi) results = NULL;
  const ClewMi *item;

  if (inspection->python->own != NULL)
    return clew_python_frames_ask (inspection->python, CLEW_PYTHON_LOCALS, "", "", error);
  if (attach_gdb (inspection, error))
    results = clew_gdb_ask (inspection->gdb, inspection->cancellable, error,
                            "-stack-list-variables " IN_OWN_FRAME " --all-values",
                            inspection->gdb_thread, inspection->own_level);
  for (guint i = 0; (item = clew_mi_get_item (clew_mi_get (results, "variables"), i)) != NULL; i++)
    if (clew_mi_get_text (item, "name") != NULL && clew_mi_get_text (item, "value") != NULL)
      g_strv_builder_add_many (texts, clew_mi_get_text (item, "name"),
                               clew_mi_get_text (item, "value"), NULL);
  return results != NULL ? g_strv_builder_end (texts) : NULL;
}

gboolean
clew_inspection_run_gdb (ClewInspection *inspection, GError **error)
{
  g_autofree char *process = g_strdup_printf ("--pid=%d", get_rank (inspection)->pid);
  g_autofree char *thread = NULL;
  g_autofree char *frame = NULL;
  gboolean has_run;

  inspection->needs_all_frames = TRUE;
  if (!attach_gdb (inspection, error))
    return FALSE;
  thread = g_strdup_printf ("--eval-command=thread %u", inspection->thread_position);
  frame = g_strdup_printf ("--eval-command=frame %u", inspection->own_level);
  detach_gdb (inspection);
  has_run =
      clew_status_check (admit (inspection, TRUE), error)
      && clew_gdb_run_for_user (get_gdb (inspection),
                                (const char *[]){ "--quiet", process, thread, frame, NULL }, error);
  admit (inspection, FALSE);
  return has_run;
}
