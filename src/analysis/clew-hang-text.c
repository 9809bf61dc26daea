/* A deadlock in words. */

#include "clew-hang.h"
#include "clew-wording.h"

#define MOST_GROUPS 8

/* A small group of causes is spelled out rank by rank; a large one, by its first. */
#define MOST_SPELLED_OUT 4

static void
describe_near_miss (const ClewHang *hang, ClewFinding *finding, const ClewHungRank *own)
{
  const ClewTrace *trace = hang->checker->trace;
  guint32 send = own->near_miss.send;
  const ClewShape *sent = clew_trace_shape (trace, send);

  if (own->lack->shape->peer == (gint32) sent->rank)
    g_string_append (finding->text, _ (", which sent "));
  else
    g_string_append_printf (finding->text, _ (", but rank %u sent "), sent->rank);
  clew_append_tag (finding->text, sent);
  if (own->near_miss.slip == CLEW_SLIP_COMM)
    g_string_append_printf (finding->text, _ (" on communicator %u, not %u,"),
                            clew_trace_comm (trace, sent->comm)->id,
                            clew_trace_comm (trace, own->lack->shape->comm)->id);
  if (own->near_miss.slip == CLEW_SLIP_DESTINATION)
    g_string_append_printf (finding->text, _ (" to rank %d"), sent->peer);
  clew_finding_name_place (finding, trace,
                           (ClewPlace){ sent->rank, trace->events[send].call, send });
}

static void
describe_meeting (const ClewHang *hang, GString *out, const ClewLack *lack)
{
  const GArray *absent = CLEW_WAITER (hang->waiters, lack->node)->awaited;

  if (absent->len == 0)
    {
      g_string_append_printf (out, _ (" in a %s that other members take for another collective"),
                              lack->shape->word);
      return;
    }
  clew_append_ranks (g_string_append (out, _ (" for ")), absent);
  g_string_append_printf (out, _ (" to join the %s"), lack->shape->word);
}

static void
describe_lack (const ClewHang *hang, ClewFinding *finding, const ClewHungRank *own)
{
  const ClewShape *shape = own->lack->shape;
  GString *out = finding->text;

  if (own->lack->meeting != CLEW_NONE)
    describe_meeting (hang, out, own->lack);
  else if (shape->kind == CLEW_KIND_SEND)
    {
      g_string_append_printf (out, _ (" for rank %d to receive "), shape->peer);
      clew_append_tag (out, shape);
    }
  else
    {
      clew_append_tag (g_string_append (out, _ (" for ")), shape);
      if (shape->peer == CLEW_NO_PEER)
        g_string_append (out, _ (" from any rank"));
      else
        g_string_append_printf (out, _ (" from rank %d"), shape->peer);
    }

  if (own->near_miss.slip != CLEW_SLIP_NONE && own->role == CLEW_HANG_CAUSE)
    describe_near_miss (hang, finding, own);
  if (own->awaited != CLEW_NONE && hang->ranks[own->awaited].lack == NULL)
    g_string_append_printf (out, _ ("; rank %u has finished"), own->awaited);
}

static ClewPlace
place_of (const ClewHang *hang, guint32 rank)
{
  return (ClewPlace){ rank, CLEW_WAITER (hang->waiters, rank)->call,
                      hang->ranks[rank].lack->event };
}

static void
begin_line (GString *out)
{
  if (out->len > 0)
    g_string_append_c (out, '\n');
}

static void
describe_rank (const ClewHang *hang, ClewFinding *finding, guint32 rank)
{
  begin_line (finding->text);
  g_string_append_printf (finding->text, _ ("rank %u waits"), rank);
  clew_append_at_site (finding->text, hang->checker->trace,
                       clew_place_site (hang->checker->trace, place_of (hang, rank)));
  describe_lack (hang, finding, &hang->ranks[rank]);
}

static void
describe_group (const ClewHang *hang, ClewFinding *finding, const ClewHangGroup *group)
{
  const ClewHungRank *first = &hang->ranks[CLEW_INDEX (group->ranks, 0)];
  gboolean is_alike = first->lack->meeting != CLEW_NONE || group->ranks->len == 1;
  gboolean is_cause = group->role == CLEW_HANG_CAUSE;
  guint n_spelled = !is_cause || first->lack->meeting != CLEW_NONE ? 0
                    : group->ranks->len <= MOST_SPELLED_OUT        ? group->ranks->len
                                                                   : 1;
  g_autoptr (GArray) rest = clew_indices_new ();

  for (guint i = 0; i < group->ranks->len; i++)
    if (i < n_spelled)
      describe_rank (hang, finding, CLEW_INDEX (group->ranks, i));
    else
      clew_indices_add (rest, CLEW_INDEX (group->ranks, i));
  if (rest->len == 0)
    return;

  begin_line (finding->text);
  if (n_spelled > 0 || !is_cause)
    g_string_append (finding->text, is_cause ? _ ("likewise, ") : _ ("as a result, "));
  clew_append_ranks (finding->text, rest);
  g_string_append_printf (finding->text, ngettext (" waits in %s", " wait in %s", rest->len),
                          group->call);
  clew_append_at_site (finding->text, hang->checker->trace, group->site);
  if (is_alike)
    describe_lack (hang, finding, first);
}

void
clew_hang_describe (const ClewHang *hang, ClewFinding *finding)
{
  for (guint i = 0; i < finding->groups->len; i++)
    {
      const ClewHangGroup *group = &g_array_index (finding->groups, ClewHangGroup, i);

      if (group->role == CLEW_HANG_FINISHED)
        break;
      for (guint at = 0; at < group->ranks->len; at++)
        {
          ClewPlace place = place_of (hang, CLEW_INDEX (group->ranks, at));

          g_array_append_val (finding->places, place);
        }
      if (i < MOST_GROUPS)
        describe_group (hang, finding, group);
      else if (i == MOST_GROUPS)
        g_string_append (finding->text, _ ("\nother ranks wait at yet other lines"));
    }
}
