#include "clew-check-errors.h"

#include "clew-call-work.h"

/* In nanoseconds. */
#define LONG_WAIT 1e9

/* A message, and the receive that was too short for it. */
typedef struct
{
  guint32 send; /* or CLEW_NONE */
  guint32 posting_call;
  guint64 room; /* or G_MAXUINT64: a completed receive keeps only what it got */
} Overflow;

static const Overflow no_overflow = { CLEW_NONE };

/* Returns: a message that is too long for the unfinished receive @aside, or CLEW_NONE. A wildcard
 * has no message of its own; it is taken to have met one only if an error @was_raised. */
static guint32
find_long_message (const ClewChecker *checker, const ClewAside *aside, gboolean was_raised)
{
  const ClewTrace *trace = checker->trace;
  const ClewShape *posted = clew_trace_nth_shape (trace, aside->shape);

  if (aside->kind != CLEW_ASIDE_UNFINISHED || posted->kind != CLEW_KIND_RECEIVE
      || clew_shape_is_collective (posted)
      || clew_trace_call (trace, posted->rank, aside->call).signature->info->family
             == CLEW_FAMILY_PROBE)
    return CLEW_NONE;
  if (!(posted->flags & CLEW_SHAPE_WILDCARD))
    return aside->send != CLEW_NONE && clew_trace_shape (trace, aside->send)->size > posted->size
               ? aside->send
               : CLEW_NONE;
  for (guint32 send = 0; was_raised && send < trace->n_events; send++)
    {
      const ClewShape *sent = clew_trace_shape (trace, send);

      if (sent->kind == CLEW_KIND_SEND && sent->peer == (gint32) posted->rank
          && clew_trace_event (trace, send)->partner == CLEW_NONE && sent->comm == posted->comm
          && sent->size > posted->size && clew_tag_fits (posted, sent)
          && clew_source_fits (posted, sent))
        return send;
    }
  return CLEW_NONE;
}

/* Of several receives that one call completed, the short one got less than was sent. */
static Overflow
find_completed_overflow (const ClewTrace *trace, ClewPlace place, gboolean is_certain)
{
  guint32 first = clew_trace_event_from_call (trace, place.rank, place.call);
  Overflow only = no_overflow;
  guint n_receives = 0;

  for (guint32 id = first; id < clew_trace_events_end (trace, place.rank)
                           && clew_trace_event (trace, id)->call == place.call;
       id++)
    {
      const ClewShape *shape = clew_trace_shape (trace, id);

      if (shape->kind != CLEW_KIND_RECEIVE || clew_shape_is_collective (shape)
          || clew_trace_event (trace, id)->partner == CLEW_NONE)
        continue;
      only = (Overflow){ clew_trace_event (trace, id)->partner, clew_trace_posting_call (trace, id),
                         G_MAXUINT64 };
      if (clew_trace_shape (trace, only.send)->size > shape->size)
        return only;
      n_receives++;
    }
  return n_receives == 1 && is_certain ? only : no_overflow;
}

static Overflow
find_overflow (const ClewChecker *checker, ClewPlace place, const char *name)
{
  const ClewTrace *trace = checker->trace;
  gboolean is_certain = g_strcmp0 (name, "MPI_ERR_TRUNCATE") == 0;

  if (!checker->has_pairing
      || (!is_certain && name != NULL && !g_str_equal (name, "MPI_ERR_IN_STATUS")))
    return no_overflow;
  for (guint32 i = clew_trace_first_aside (trace, place.rank);
       i < clew_trace_first_aside (trace, place.rank + 1); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      guint32 send = aside->other_call == place.call
                         ? find_long_message (checker, aside, name != NULL)
                         : CLEW_NONE;

      if (send != CLEW_NONE)
        return (Overflow){ send, aside->call, clew_trace_nth_shape (trace, aside->shape)->size };
    }
  return find_completed_overflow (trace, place, is_certain);
}

ClewFindingKind
clew_classify_error (const ClewChecker *checker, ClewPlace place, const char *name)
{
  if (clew_error_is_about_arguments (name))
    return CLEW_FINDING_INVALID_ARGUMENT;
  if (g_strcmp0 (name, "MPI_ERR_TRUNCATE") == 0
      || find_overflow (checker, place, name).send != CLEW_NONE)
    return CLEW_FINDING_TRUNCATION;
  return CLEW_FINDING_MPI_ERROR;
}

/* The receive's line goes first among the places, ahead of that of its wait. */
static void
describe_overflow (ClewFinding *finding, const ClewTrace *trace, guint32 rank, Overflow overflow)
{
  const ClewShape *sent = clew_trace_shape (trace, overflow.send);
  ClewPlace receive = { rank, overflow.posting_call, CLEW_NONE };
  guint32 site = clew_place_site (trace, receive);
  g_autofree char *at = clew_phrase_site (trace, site);
  g_autofree char *from = NULL;

  if (finding->places->len == 0
      || g_array_index (finding->places, ClewPlace, 0).call != receive.call)
    {
      g_array_prepend_val (finding->places, receive);
      g_array_prepend_val (finding->sites, site);
    }
  from = clew_finding_cite (
      finding, trace,
      (ClewPlace){ sent->rank, clew_trace_event (trace, overflow.send)->call, overflow.send });
  if (overflow.room == G_MAXUINT64)
    /* Translators: here and below, both strings are like " at FILE:LINE". */
    clew_finding_say (finding,
                      _ ("rank %u has too little room%s for the %llu bytes that rank %u sent%s"),
                      rank, at, (unsigned long long) sent->size, sent->rank, from);
  else
    clew_finding_say (finding, _ ("rank %u has room for %llu bytes%s, but rank %u sent %llu%s"),
                      rank, (unsigned long long) overflow.room, at, sent->rank,
                      (unsigned long long) sent->size, from);
}

void
clew_describe_error (ClewFinding *finding, const ClewChecker *checker, ClewPlace place,
                     guint32 site, ClewRaisedError error)
{
  Overflow overflow = find_overflow (checker, place, error.name);
  g_autofree char *at = clew_phrase_site (checker->trace, site);
  g_autofree char *class = g_strdup_printf (_ ("an error of class %d"), error.class);

  if (overflow.send != CLEW_NONE)
    describe_overflow (finding, checker->trace, place.rank, overflow);
  /* Translators: the strings are like "MPI_Send", "MPI_ERR_TAG" and " at FILE:LINE". */
  clew_finding_say (finding, _ ("%s raised %s on rank %u%s"), error.call,
                    error.name != NULL ? error.name : class, place.rank, at);
  if (error.arguments != NULL && overflow.send == CLEW_NONE)
    clew_finding_say (finding, _ ("it was called with %s"), error.arguments);
}

static void
report_handled (ClewChecker *checker, ClewPlace place, const ClewSignature *signature)
{
  guint32 key[] = { clew_trace_line_of (checker->trace, signature->site), signature->detail };
  ClewFinding *finding;

  /* A collective whose members disagree has its finding. */
  if (!clew_error_is_about_arguments (signature->error)
      && clew_checker_find_mismatch (checker, place) != NULL)
    return;
  finding = clew_checker_count (checker, clew_classify_error (checker, place, signature->error),
                                key, G_N_ELEMENTS (key), place.rank);
  clew_finding_note_site (finding, place.rank, signature->site);
  if (finding->count > 1)
    return;
  finding->is_error = FALSE;
  clew_finding_add_place (finding, place, signature->site);
  clew_describe_error (finding, checker, place, signature->site,
                       (ClewRaisedError){ clew_call_name (checker->trace, place.rank, place.call),
                                          signature->error, signature->detail,
                                          signature->arguments });
  clew_finding_say (finding, _ ("the program was left to handle the error"));
}

void
clew_check_handled_errors (ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    for (guint32 call = 0; call < clew_trace_n_calls (trace, rank); call++)
      {
        const ClewSignature *signature = clew_trace_call (trace, rank, call).signature;

        if (signature->flags & CLEW_CALL_ERROR)
          report_handled (checker, (ClewPlace){ rank, call, CLEW_NONE }, signature);
      }
}

/* MPI says nothing until the receive completes, and a trace with no ends lacks what it said. */
void
clew_check_truncation (ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;

  for (guint32 i = 0; i < clew_trace_n_asides (trace); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      const ClewShape *posted = clew_trace_nth_shape (trace, aside->shape);
      Overflow overflow = { find_long_message (checker, aside, FALSE), aside->call, posted->size };
      const ClewStanding *standing = &checker->standings->ranks[posted->rank];
      guint32 site;
      ClewFinding *finding;

      /* The others have reported it, and among threads the pairing may be a guess. A receive with
       * no size is one whose trace gives none. */
      if (overflow.send == CLEW_NONE || checker->standings->dead->len > 0 || standing->n_threads > 1
          || posted->size == 0
          || (aside->other_call != CLEW_NONE
              && (clew_trace_call (trace, posted->rank, aside->other_call).signature->flags
                  & CLEW_CALL_ERROR)))
        continue;
      site = clew_place_site (trace, (ClewPlace){ posted->rank, aside->call });
      finding = clew_checker_count (checker, CLEW_FINDING_TRUNCATION, &site, 1, posted->rank);
      /* A job that could go on might have handled the error, unless MPI hangs over it. */
      finding->ended_run |=
          standing->state == CLEW_STANDING_WAITING && standing->threads[0].call == aside->other_call
          && (double) checker->standings->time - (double) standing->threads[0].since > LONG_WAIT;
      finding->is_error = finding->ended_run || !checker->standings->was_stopped;
      if (finding->count == 1)
        describe_overflow (finding, trace, posted->rank, overflow);
    }
}
