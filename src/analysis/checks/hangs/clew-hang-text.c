/* A deadlock in words. */

#include "clew-hang.h"

#define MOST_GROUPS 8

/* A small group of causes is spelled out rank by rank; a large one, by its first. */
#define MOST_SPELLED_OUT 4

static char *
phrase_comm (const ClewTrace *trace, guint32 comm)
{
  GString *text = g_string_new (NULL);

  clew_append_comm (text, trace, comm);
  return g_string_free (text, FALSE);
}

/* Returns: (transfer full): " for tag 7 from rank 1", and the like. */
static char *
phrase_pending (const ClewHang *hang, const ClewPending *pending)
{
  const GArray *absent = CLEW_WAIT_NODE (hang->graph, pending->node)->awaited;
  const ClewShape *shape = pending->shape;
  g_autofree char *comm = phrase_comm (hang->checker->trace, shape->comm);
  g_autofree char *what =
      clew_pending_is_collective (pending) ? clew_phrase_ranks (absent) : clew_phrase_tag (shape);

  if (pending->kind == CLEW_PENDING_MEMBERS)
    /* Translators: this and the next nine end a sentence such as "rank 3 waits". */
    return g_strdup_printf (_ (" for %s to disconnect %s"), what, comm);
  if (pending->kind == CLEW_PENDING_PARTITIONS)
    return g_strdup_printf (
        _ (" for its send of %s to rank %d, but has not marked all its partitions ready"), what,
        shape->peer);
  if (pending->kind == CLEW_PENDING_LEADER && shape->tag == CLEW_NO_TAG)
    return g_strdup_printf (_ (" for the leader, rank %d"), shape->peer);
  if (pending->kind == CLEW_PENDING_LEADER)
    return g_strdup_printf (_ (" for rank %d to lead the other group with %s on %s"), shape->peer,
                            what, comm);
  if (pending->instance != CLEW_NONE && absent->len == 0)
    return g_strdup_printf (_ (" in a %s that other members take for another collective"),
                            shape->word);
  if (pending->instance != CLEW_NONE && shape->comm != 0)
    return g_strdup_printf (_ (" for %s to join the %s on %s"), what, shape->word, comm);
  if (pending->instance != CLEW_NONE)
    return g_strdup_printf (_ (" for %s to join the %s"), what, shape->word);
  if (shape->kind == CLEW_KIND_SEND)
    return g_strdup_printf (_ (" for rank %d to receive %s"), shape->peer, what);
  if (shape->peer == CLEW_NO_PEER)
    return g_strdup_printf (_ (" for %s from any rank"), what);
  return g_strdup_printf (_ (" for %s from rank %d"), what, shape->peer);
}

/* Returns: (transfer full): the tag of the message that missed, and where else it went. */
static char *
phrase_unmatched_send (const ClewTrace *trace, const ClewHungRank *own)
{
  const ClewShape *sent = clew_trace_shape (trace, own->near_miss.send);
  g_autofree char *tag = clew_phrase_tag (sent);
  g_autofree char *used = phrase_comm (trace, sent->comm);
  g_autofree char *awaited = phrase_comm (trace, own->pending->shape->comm);

  if (own->near_miss.kind == CLEW_NEAR_MISS_KIND_COMM)
    /* Translators: "tag 7", and two communicators. */
    return g_strdup_printf (_ ("%s on %s, not on %s,"), tag, used, awaited);
  if (own->near_miss.kind == CLEW_NEAR_MISS_KIND_DESTINATION)
    return g_strdup_printf (_ ("%s to rank %d"), tag, sent->peer);
  return g_steal_pointer (&tag);
}

static void
add_near_miss (const ClewTrace *trace, ClewFinding *finding, const ClewHungRank *own)
{
  guint32 send = own->near_miss.send;
  guint32 sender = clew_trace_rank_of (trace, send);
  g_autofree char *unmatched_send = phrase_unmatched_send (trace, own);
  g_autofree char *at = clew_finding_cite (
      finding, trace, (ClewPlace){ sender, clew_trace_event (trace, send)->call, send });

  if (own->pending->shape->peer == (gint32) sender)
    /* Translators: it follows "from rank 1". The strings are like "tag 7", and " at FILE:LINE". */
    g_string_append_printf (finding->text, _ (", which sent %s%s"), unmatched_send, at);
  else
    g_string_append_printf (finding->text, _ (", but rank %u sent %s%s"), sender, unmatched_send,
                            at);
}

/* Adds the clauses that say why the rank's wait is in vain, and where it posted the operation. */
static void
add_reasons (const ClewHang *hang, ClewFinding *finding, const ClewHungRank *own)
{
  const ClewTrace *trace = hang->checker->trace;
  ClewPlace posting = { own->pending->shape->rank, own->pending->call, own->pending->event };

  if (own->near_miss.kind != CLEW_NEAR_MISS_KIND_NONE && own->role == CLEW_HANG_CAUSE)
    add_near_miss (trace, finding, own);
  if (own->role == CLEW_HANG_CAUSE
      && clew_place_line (trace, posting)
             != clew_place_line (trace, clew_hang_place_of (hang, posting.rank)))
    {
      g_autofree char *at = clew_finding_cite (finding, trace, posting);

      /* Translators: an MPI call, and " at FILE:LINE". */
      g_string_append_printf (finding->text, _ ("; it started that with %s%s"),
                              clew_call_name (trace, posting.rank, posting.call), at);
    }
  if (own->awaited != CLEW_NONE && hang->ranks[own->awaited].pending == NULL)
    {
      ClewPlace finalize = { own->awaited, hang->checker->standings->ranks[own->awaited].finalize,
                             CLEW_NONE };
      g_autofree char *at = clew_finding_cite (finding, trace, finalize);

      g_string_append_printf (finding->text, _ ("; rank %u has finished%s"), own->awaited, at);
    }
}

static void
describe_rank (const ClewHang *hang, ClewFinding *finding, guint32 rank)
{
  const ClewTrace *trace = hang->checker->trace;
  g_autofree char *at =
      clew_phrase_site (trace, clew_place_site (trace, clew_hang_place_of (hang, rank)));
  g_autofree char *pending = phrase_pending (hang, hang->ranks[rank].pending);

  /* Translators: the strings are like " at FILE:LINE" and " for tag 7 from rank 1". */
  clew_finding_say (finding, _ ("rank %u waits%s%s"), rank, at, pending);
  add_reasons (hang, finding, &hang->ranks[rank]);
}

/* @rest are the ranks of @group that have no line of their own. */
static void
describe_rest (const ClewHang *hang, ClewFinding *finding, const ClewHangGroup *group,
               const GArray *rest)
{
  const ClewHungRank *first = &hang->ranks[CLEW_INDEX (group->ranks, 0)];
  gboolean is_alike = clew_pending_is_collective (first->pending) || group->ranks->len == 1;
  g_autofree char *ranks = clew_phrase_ranks (rest);
  g_autofree char *at = clew_phrase_site (hang->checker->trace, group->site);
  g_autofree char *pending = is_alike ? phrase_pending (hang, first->pending) : g_strdup ("");
  const char *call = group->call;
  guint n = rest->len;

  if (group->role != CLEW_HANG_CAUSE)
    clew_finding_say (
        finding,
        /* Translators: like "rank 3", "MPI_Recv", " at FILE:LINE", " for tag 7 from rank 1". */
        ngettext ("as a result, %s waits in %s%s%s", "as a result, %s wait in %s%s%s", n), ranks,
        call, at, pending);
  else if (n < group->ranks->len)
    clew_finding_say (finding,
                      ngettext ("likewise, %s waits in %s%s%s", "likewise, %s wait in %s%s%s", n),
                      ranks, call, at, pending);
  else
    clew_finding_say (finding, ngettext ("%s waits in %s%s%s", "%s wait in %s%s%s", n), ranks, call,
                      at, pending);
  if (is_alike)
    add_reasons (hang, finding, first);
}

static void
describe_group (const ClewHang *hang, ClewFinding *finding, const ClewHangGroup *group)
{
  const ClewHungRank *first = &hang->ranks[CLEW_INDEX (group->ranks, 0)];
  gboolean is_cause = group->role == CLEW_HANG_CAUSE;
  guint n_spelled = !is_cause || clew_pending_is_collective (first->pending) ? 0
                    : group->ranks->len <= MOST_SPELLED_OUT                  ? group->ranks->len
                                                                             : 1;
  g_autoptr (GArray) rest = clew_indices_new ();

  for (guint i = 0; i < group->ranks->len; i++)
    if (i < n_spelled)
      describe_rank (hang, finding, CLEW_INDEX (group->ranks, i));
    else
      clew_indices_add (rest, CLEW_INDEX (group->ranks, i));
  if (rest->len > 0)
    describe_rest (hang, finding, group, rest);
}

static void
describe_result (const ClewHang *hang, ClewFinding *finding, const ClewHangGroup *group)
{
  g_autofree char *ranks = clew_phrase_ranks (group->ranks);
  g_autofree char *at = clew_phrase_site (hang->checker->trace, group->site);

  clew_finding_say (finding,
                    ngettext ("as a result, %s waits in %s%s%s", "as a result, %s wait in %s%s%s",
                              group->ranks->len),
                    ranks, group->call, at, "");
}

void
clew_hang_describe (const ClewHang *hang, ClewFinding *finding, gboolean is_explained)
{
  for (guint i = 0; i < finding->groups->len; i++)
    {
      const ClewHangGroup *group = &g_array_index (finding->groups, ClewHangGroup, i);

      if (group->role == CLEW_HANG_FINISHED)
        break;
      for (guint at = 0; at < group->ranks->len; at++)
        {
          ClewPlace place = clew_hang_place_of (hang, CLEW_INDEX (group->ranks, at));

          clew_finding_add_place (finding, place, clew_place_site (hang->checker->trace, place));
        }
      if (i < MOST_GROUPS && is_explained)
        describe_result (hang, finding, group);
      else if (i < MOST_GROUPS)
        describe_group (hang, finding, group);
      else if (i == MOST_GROUPS)
        clew_finding_say (finding, _ ("other ranks wait at yet other lines"));
    }
}
