#include "clew-monitor-hosts.h"

#include "clew-table.h"
#include "clew-user-site.h"

/* Milliseconds. A relay that meets a program for the first time reads its debug information. */
#define TIME_LIMIT 5000

#define MOST_INLINED 64

typedef struct
{
  ClewHostSample sample;
  ClewLink *relay; /* nullable */
  ClewQuestion question;
  guint64 time; /* of its latest reading, by its own clock; 0 before the first */
  guint64 received;
  guint64 sent;
} Host;

typedef struct
{
  GArray *sites; /* ClewSite: its own, and those of the calls that it was inlined through */
  ClewQuestion question;
} Line;

struct _ClewMonitorHosts
{
  clew_client *client;
  ClewTable *names;
  GArray *hosts;    /* Host, for each of the names */
  guint32 *host_of; /* for each rank, or CLEW_NONE */
  ClewTable *places;
  GArray *lines; /* Line, for each of the places */
};

gboolean
clew_question_is_free (ClewQuestion *question, clew_client *client)
{
  if (question->ticket != NULL && clew_ticket_is_settled (question->ticket))
    clew_client_await (client, g_steal_pointer (&question->ticket), 0, NULL);
  question->is_overdue = question->ticket != NULL;
  return !question->is_overdue;
}

gboolean
clew_question_hear (ClewQuestion *question, clew_client *client, gint64 deadline,
                    ClewMessage *reply)
{
  if (question->ticket == NULL)
    return FALSE;
  while (!clew_ticket_is_settled (question->ticket) && !question->is_overdue)
    question->is_overdue = clew_client_pump (client, deadline) != CLEW_CLIENT_OK;
  return clew_ticket_is_settled (question->ticket)
         && clew_client_await (client, g_steal_pointer (&question->ticket), 0, reply)
                == CLEW_CLIENT_OK;
}

static Host *
host_at (const ClewMonitorHosts *self, guint index)
{
  return &g_array_index (self->hosts, Host, index);
}

/* The totals can fall, since an interface that goes down is no longer counted. */
static double
rate_between (guint64 before, guint64 after, guint64 nanoseconds)
{
  return after > before ? (double) (after - before) * 1e9 / (double) nanoseconds : 0;
}

static void
decode_host (Host *host, const ClewMessage *reply)
{
  const guint64 *words = reply->words + 1;
  gboolean has_rates = host->time != 0 && words[0] > host->time;

  host->sample.n_cores = (guint32) words[1];
  host->sample.load = (double) words[2] / 1000;
  host->sample.memory = words[3];
  host->sample.available = MIN (words[4], words[3]);
  if (has_rates)
    {
      host->sample.received = rate_between (host->received, words[5], words[0] - host->time);
      host->sample.sent = rate_between (host->sent, words[6], words[0] - host->time);
    }
  host->time = words[0];
  host->received = words[5];
  host->sent = words[6];
}

static void
ask_hosts (ClewMonitorHosts *self)
{
  gint64 deadline = clew_deadline_after (TIME_LIMIT);
  ClewMessage reply;

  for (guint i = 0; i < self->hosts->len; i++)
    if (clew_question_is_free (&host_at (self, i)->question, self->client))
      host_at (self, i)->question.ticket =
          clew_client_post_on (self->client, host_at (self, i)->relay,
                               &(ClewMessage){ CLEW_KIND_HOST, CLEW_RELAY_RANK });
  for (guint i = self->hosts->len; i-- > 0;)
    {
      Host *host = host_at (self, i);

      host->sample.is_known = clew_question_hear (&host->question, self->client, deadline, &reply);
      if (host->sample.is_known)
        decode_host (host, &reply);
    }
}

/* A rank that was halted as the monitor came may greet it at any later time. */
static void
place_new_ranks (ClewMonitorHosts *self)
{
  for (int rank = 0; rank < clew_client_count_ranks (self->client); rank++)
    {
      const clew_rank_info *info = clew_client_get_rank (self->client, rank);
      Host *host;

      if (info == NULL || self->host_of[rank] != CLEW_NONE)
        continue;
      self->host_of[rank] = clew_table_add (self->names, info->host, strlen (info->host));
      if (self->host_of[rank] == self->hosts->len)
        g_array_append_vals (self->hosts, &(Host){ { clew_intern (info->host) } }, 1);
      host = host_at (self, self->host_of[rank]);
      host->sample.n_ranks++;
      if (host->relay == NULL)
        host->relay = clew_client_find_relay (self->client, rank);
    }
}

ClewMonitorHosts *
clew_monitor_hosts_new (clew_client *client)
{
  ClewMonitorHosts *self = g_new (ClewMonitorHosts, 1);
  gsize size = clew_client_count_ranks (client) * sizeof (guint32);

  *self = (ClewMonitorHosts){
    .client = client,
    .names = clew_table_new (),
    .hosts = g_array_new (FALSE, FALSE, sizeof (Host)),
    .host_of = memset (g_malloc (size), 0xff, size), /* CLEW_NONE */
    .places = clew_table_new (),
    .lines = g_array_new (FALSE, TRUE, sizeof (Line)),
  };
  place_new_ranks (self);
  ask_hosts (self);
  return self;
}

void
clew_monitor_hosts_free (ClewMonitorHosts *self)
{
  clew_table_free (self->names);
  g_array_unref (self->hosts);
  g_free (self->host_of);
  clew_table_free (self->places);
  for (guint i = 0; i < self->lines->len; i++)
    g_array_unref (g_array_index (self->lines, Line, i).sites);
  g_array_unref (self->lines);
  g_free (self);
}

/* Returns: the line of @place, which is asked for only the first time that any rank is there. */
static Line *
find_line (ClewMonitorHosts *self, const ClewCodePlace *place, ClewLink *relay)
{
  guint32 index = clew_table_add (self->places, place, sizeof *place);
  g_autoptr (GString) texts = NULL;
  Line line;

  if (index < self->lines->len)
    return &g_array_index (self->lines, Line, index);
  line = (Line){ g_array_new (FALSE, FALSE, sizeof (ClewSite)) };
  g_array_append_vals (line.sites, &(ClewSite){ .module = clew_intern (place->path) }, 1);
  texts = g_string_new (place->path);
  g_string_append (g_string_append_c (texts, '\0'), place->identity);
  line.question.ticket = clew_client_post_on (
      self->client, relay,
      &(ClewMessage){ CLEW_KIND_LINE, CLEW_RELAY_RANK, .words = { place->offset },
                      .data = texts->str, .size = texts->len + 1 });
  g_array_append_val (self->lines, line);
  return &g_array_index (self->lines, Line, index);
}

static const char *
text_or_null (const ClewMessage *reply, guint index)
{
  const char *text = clew_message_text (reply, 0, index);

  return *text != '\0' ? clew_intern (text) : NULL;
}

static void
decode_line (Line *line, const ClewMessage *reply)
{
  ClewSite site = g_array_index (line->sites, ClewSite, 0);

  g_array_set_size (line->sites, 0);
  for (guint i = 0; i <= MIN (reply->words[2], MOST_INLINED); i++)
    {
      site.line = i == 0 ? reply->words[1]
                         : g_ascii_strtoull (clew_message_text (reply, 0, 3 * i - 1), NULL, 10);
      site.file = text_or_null (reply, 3 * i);
      site.function = text_or_null (reply, 3 * i + 1);
      g_array_append_val (line->sites, site);
    }
}

static ClewSite
find_site (ClewMonitorHosts *self, const ClewCodeStack *stack, ClewLink *relay, gint64 deadline)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (ClewSite));
  ClewMessage reply;

  for (guint i = 0; i < stack->places->len; i++)
    {
      Line *line = find_line (self, &g_array_index (stack->places, ClewCodePlace, i), relay);

      if (clew_question_hear (&line->question, self->client, deadline, &reply))
        decode_line (line, &reply);
      g_array_append_vals (frames, line->sites->data, line->sites->len);
      if (clew_site_is_users (&g_array_index (frames, ClewSite, frames->len - 1)))
        break;
    }
  g_array_append_vals (frames, stack->python->data, stack->python->len);
  return clew_frames_get_site (frames);
}

void
clew_monitor_hosts_fill (ClewMonitorHosts *self, ClewSample *sample, const ClewCodeStack *stacks)
{
  gint64 deadline;

  place_new_ranks (self);
  ask_hosts (self);
  for (guint i = 0; i < self->hosts->len; i++)
    g_array_append_val (sample->hosts, host_at (self, i)->sample);
  deadline = clew_deadline_after (TIME_LIMIT);
  for (guint32 rank = 0; rank < sample->n_ranks; rank++)
    {
      guint32 host = sample->ranks[rank].host_index = self->host_of[rank];

      if (host != CLEW_NONE && stacks[rank].places != NULL)
        sample->ranks[rank].site =
            find_site (self, &stacks[rank], host_at (self, host)->relay, deadline);
    }
}
