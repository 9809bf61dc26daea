#include "clew-check-private.h"
#include "clew-meter.h"

#include "clew-ranks.h"
#include "clew-wording.h"

#define MOST_PARTS 8

const char *
clew_finding_kind_name (ClewFindingKind kind)
{
  static const char *const names[] = {
    "deadlock",           "collective-mismatch", "unreceived-message",
    "unfinished-request", "needs-buffering",     "race",
  };

  return names[kind];
}

static void
free_finding (gpointer data)
{
  ClewFinding *finding = data;

  g_string_free (finding->text, TRUE);
  g_array_unref (finding->ranks);
  g_array_unref (finding->places);
  g_clear_pointer (&finding->groups, g_array_unref);
  g_free (finding);
}

ClewFinding *
clew_checker_count (ClewChecker *checker, ClewFindingKind kind, const guint32 *key,
                    guint key_length, guint32 rank)
{
  g_autoptr (GArray) whole = g_array_append_vals (clew_indices_new (), key, key_length);
  ClewFinding *finding;
  guint32 index;

  clew_indices_add (whole, kind);
  index = clew_table_add (checker->keys, whole->data, whole->len * sizeof (guint32));
  if (index == checker->findings->len)
    {
      finding = g_new (ClewFinding, 1);
      *finding = (ClewFinding){ kind, g_string_new (NULL), clew_indices_new (),
                                g_array_new (FALSE, FALSE, sizeof (ClewPlace)) };
      g_ptr_array_add (checker->findings, finding);
    }
  finding = g_ptr_array_index (checker->findings, index);
  finding->count++;
  if (finding->ranks->len == 0 || CLEW_INDEX (finding->ranks, finding->ranks->len - 1) != rank)
    clew_indices_add (finding->ranks, rank);
  return finding;
}

char *
clew_phrase_site (const ClewTrace *trace, guint32 site)
{
  GString *text = g_string_new (NULL);

  clew_append_at_site (text, trace, site);
  return g_string_free (text, FALSE);
}

char *
clew_finding_cite (ClewFinding *finding, const ClewTrace *trace, ClewPlace place)
{
  g_array_append_val (finding->places, place);
  return clew_phrase_site (trace, clew_place_site (trace, place));
}

char *
clew_phrase_tag (const ClewShape *shape)
{
  GString *text = g_string_new (NULL);

  clew_append_tag (text, shape);
  return g_string_free (text, FALSE);
}

char *
clew_phrase_ranks (const GArray *ranks)
{
  return clew_ranks_name (ranks, MOST_PARTS);
}

void
clew_finding_say (ClewFinding *finding, const char *format, ...)
{
  va_list arguments;

  if (finding->text->len > 0)
    g_string_append_c (finding->text, '\n');
  va_start (arguments, format);
  g_string_append_vprintf (finding->text, format, arguments);
  va_end (arguments);
}

const char *
clew_call_name (const ClewTrace *trace, guint32 rank, guint32 call)
{
  const char *name = clew_trace_call (trace, rank, call).signature->name;

  return name != NULL ? name : _ ("a call");
}

gboolean
clew_call_takes_any (const ClewSignature *signature)
{
  static const char *const prefixes[] = { "MPI_Test",   "MPI_Waitany", "MPI_Waitsome",
                                          "MPI_Iprobe", "MPI_Improbe", "MPI_Request_" };

  for (gsize i = 0; signature->name != NULL && i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (signature->name, prefixes[i]))
      return TRUE;
  return FALSE;
}

GPtrArray *
clew_find_cycles (const guint32 *next, guint32 n_ranks)
{
  GPtrArray *cycles = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  /* One past the rank whose walk came here first. */
  g_autofree guint32 *walked_from = g_new0 (guint32, n_ranks);

  for (guint32 start = 0; start < n_ranks; start++)
    {
      guint32 rank = start;
      GArray *cycle;

      for (; rank != CLEW_NONE && walked_from[rank] == 0; rank = next[rank])
        walked_from[rank] = start + 1;
      if (rank == CLEW_NONE || walked_from[rank] != start + 1)
        continue;
      g_ptr_array_add (cycles, cycle = clew_indices_new ());
      for (; cycle->len == 0 || rank != CLEW_INDEX (cycle, 0); rank = next[rank])
        clew_indices_add (cycle, rank);
    }
  return cycles;
}

static gboolean
has_note (const ClewTrace *trace, ClewNoteKind kind)
{
  for (guint i = 0; i < trace->notes->len; i++)
    if (g_array_index (trace->notes, ClewNote, i).kind == kind)
      return TRUE;
  return FALSE;
}

static void
finish_finding (gpointer data, gpointer unused)
{
  ClewFinding *finding = data;
  g_autofree char *ranks = NULL;

  clew_indices_sort_unique (finding->ranks);
  if (finding->count == 1)
    return;
  ranks = clew_phrase_ranks (finding->ranks);
  clew_finding_say (
      finding,
      ngettext ("it happens %llu time, on %s", "it happens %llu times, on %s", finding->count),
      (unsigned long long) finding->count, ranks);
}

static void
run_checks (ClewChecks *checks, gboolean has_true_end, GCancellable *cancellable)
{
  static const struct
  {
    void (*run) (ClewChecker *checker);
    gboolean needs_true_end;
  } all[] = {
    { clew_check_deadlock, TRUE },   { clew_check_collectives, FALSE },
    { clew_check_unreceived, TRUE }, { clew_check_unfinished, TRUE },
    { clew_check_buffering, FALSE }, { clew_check_races, FALSE },
  };
  const ClewTrace *plain = checks->trace->plain;
  g_autoptr (ClewMeetings) meetings = clew_meetings_new (plain);
  g_autoptr (ClewLooseSends) loose_sends = clew_loose_sends_new (plain);
  g_autoptr (ClewTable) keys = clew_table_new ();
  ClewChecker checker = { checks->trace,    plain, has_true_end, meetings, loose_sends,
                          checks->findings, keys };

  clew_meter_begin (cancellable, _ ("Looking for faults"), G_N_ELEMENTS (all));
  for (gsize i = 0; i < G_N_ELEMENTS (all) && clew_meter_reach (cancellable, i); i++)
    if (has_true_end || !all[i].needs_true_end)
      all[i].run (&checker);
  g_ptr_array_foreach (checks->findings, finish_finding, NULL);
}

ClewChecks *
clew_checks_new (ClewTrace *trace, GCancellable *cancellable)
{
  ClewChecks *checks = g_new0 (ClewChecks, 1);
  gboolean is_damaged = has_note (trace, CLEW_NOTE_DAMAGED);

  checks->trace = clew_trace_ref (trace);
  checks->findings = g_ptr_array_new_with_free_func (free_finding);
  if (has_note (trace, CLEW_NOTE_LACKS_RECORDS))
    {
      checks->note = _ ("Nothing was checked: the trace lacks records, so its gaps would pass for "
                        "the program's faults.");
      return checks;
    }
  if (is_damaged)
    checks->note = _ ("Part of the run is missing from the trace, so it was not checked for "
                      "deadlock, unreceived messages or unfinished requests.");
  run_checks (checks, !is_damaged, cancellable);
  return checks;
}

void
clew_checks_free (ClewChecks *checks)
{
  g_ptr_array_unref (checks->findings);
  clew_trace_unref (checks->trace);
  g_free (checks);
}
