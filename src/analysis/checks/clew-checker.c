/* What the checks share: counting findings, and the phrases of their texts. */
#include "clew-check-private.h"

#include "clew-ranks.h"
#include "clew-user-site.h"
#include "clew-wording.h"

#define MOST_PARTS 8
#define MOST_CALLERS 4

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
      *finding = (ClewFinding){
        .kind = kind,
        .is_error = clew_check_table[kind].severity == CLEW_SEVERITY_ERROR,
        .text = g_string_new (NULL),
        .ranks = clew_indices_new (),
        .victims = clew_indices_new (),
        .places = g_array_new (FALSE, FALSE, sizeof (ClewPlace)),
        .sites = clew_indices_new (),
        .row = MIN (checker->row, kind),
      };
      g_ptr_array_add (checker->findings, finding);
    }
  finding = g_ptr_array_index (checker->findings, index);
  finding->count++;
  if (finding->ranks->len == 0 || CLEW_INDEX (finding->ranks, finding->ranks->len - 1) != rank)
    clew_indices_add (finding->ranks, rank);
  return finding;
}

ClewFinding *
clew_checker_count_at (ClewChecker *checker, ClewFindingKind kind, guint32 site, guint32 rank)
{
  guint32 line = clew_trace_line_of (checker->trace, site);
  ClewFinding *finding = clew_checker_count (checker, kind, &line, 1, rank);

  clew_finding_note_site (finding, rank, site);
  return finding;
}

void
clew_checker_follow_calls (ClewChecker *checker, ClewVisitor visitor, ClewReportFunc report,
                           GDestroyNotify free_data)
{
  ClewCallFollower follower = { visitor, report, free_data };

  g_array_append_val (checker->followers, follower);
}

ClewPlace
clew_checker_place_of (const ClewChecker *checker, guint32 rank, const ClewThreadStanding *thread)
{
  G_STATIC_ASSERT (CLEW_NONE == 0u - 1);
  gboolean has_call = thread != NULL && thread->call != CLEW_NONE;

  return (ClewPlace){ rank, has_call ? thread->call : clew_trace_n_calls (checker->trace, rank) - 1,
                      CLEW_NONE };
}

/* Returns: the communicator of the collective that the call at @place enters or awaits. */
static guint32
find_collective_comm (const ClewChecker *checker, ClewPlace place)
{
  const GArray *participants = checker->instances->participants;
  guint low = 0;

  for (guint high = participants->len; low < high;)
    {
      guint middle = low + (high - low) / 2;
      const ClewParticipant *participant = &g_array_index (participants, ClewParticipant, middle);

      if (participant->shape->rank < place.rank
          || (participant->shape->rank == place.rank && participant->call <= place.call))
        low = middle + 1;
      else
        high = middle;
    }
  while (low-- > 0 && g_array_index (participants, ClewParticipant, low).shape->rank == place.rank)
    {
      const ClewParticipant *participant = &g_array_index (participants, ClewParticipant, low);

      if (participant->call == place.call || participant->last_call == place.call)
        return participant->shape->comm;
    }
  return CLEW_NONE;
}

ClewFinding *
clew_checker_find_mismatch (const ClewChecker *checker, ClewPlace place)
{
  CLEW_FOREACH_POINTER (ClewFinding, finding, checker->findings)
    {
      guint32 comm;

      if (finding->kind != CLEW_FINDING_COLLECTIVE_MISMATCH
          || (comm = find_collective_comm (checker, place)) == CLEW_NONE)
        continue;
      for (guint at = 0; at < finding->places->len; at++)
        if (find_collective_comm (checker, g_array_index (finding->places, ClewPlace, at)) == comm)
          return finding;
    }
  return NULL;
}

void
clew_finding_add_place (ClewFinding *finding, ClewPlace place, guint32 site)
{
  if (place.call == CLEW_NONE)
    return;
  g_array_append_val (finding->places, place);
  clew_indices_add (finding->sites, site);
  clew_finding_note_site (finding, place.rank, site);
}

void
clew_finding_say_callers (ClewFinding *finding, const ClewTrace *trace, guint32 site)
{
  const ClewSite *latest = clew_trace_site (trace, site);
  guint n_said = 0;

  for (site = latest->caller; site != 0 && n_said < MOST_CALLERS;
       site = clew_trace_site (trace, site)->caller)
    {
      const ClewSite *frame = clew_trace_site (trace, site);
      g_autofree char *at = NULL;

      /* Recursion is said once. */
      if (!clew_site_is_users (frame) || frame->function == NULL
          || (frame->file == latest->file && frame->line == latest->line))
        continue;
      at = clew_phrase_site (trace, site);
      /* Translators: a function, and " at FILE:LINE". */
      clew_finding_say (finding, _ ("called from %s%s"), frame->function, at);
      latest = frame;
      n_said++;
    }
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
  clew_finding_add_place (finding, place, clew_place_site (trace, place));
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
clew_signature_name (const ClewSignature *signature)
{
  return signature != NULL && signature->name != NULL ? signature->name : _ ("a call");
}

const char *
clew_call_name (const ClewTrace *trace, guint32 rank, guint32 call)
{
  return clew_signature_name (call != CLEW_NONE ? clew_trace_call (trace, rank, call).signature
                                                : NULL);
}

gboolean
clew_call_takes_any (const ClewSignature *signature)
{
  return clew_mpi_call_is (signature->info, CLEW_TRAIT_POLL | CLEW_TRAIT_ANY)
         || signature->info->number == CLEW_MPI_REQUEST_FREE;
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
