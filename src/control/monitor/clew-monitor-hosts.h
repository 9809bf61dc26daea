/* What a monitor asks of the relay on each host: the host's figures, and source lines. */
#pragma once

#include "clew-client-internal.h"
#include "clew-sample.h"

/* A question that is put again and again, to someone who may be halted for a long time. */
typedef struct
{
  ClewTicket *ticket; /* nullable; the client frees it at last */
  gboolean is_overdue;
} ClewQuestion;

/* Drops an answer that has come too late. Returns: whether the question may be put again. */
gboolean clew_question_is_free (ClewQuestion *question, clew_client *client);

/* Waits until @deadline, unless the question is overdue already.
 * Returns: whether there is a @reply, which lasts until the client's next one. */
gboolean clew_question_hear (ClewQuestion *question, clew_client *client, gint64 deadline,
                             ClewMessage *reply);

/* A return address in a module. The texts are interned. */
typedef struct
{
  const char *path;
  const char *identity;
  guint64 offset;
} ClewCodePlace;

/* The stack of a rank's latest call, innermost first. Both are NULL if the rank has not answered.
 */
typedef struct
{
  GArray *places; /* ClewCodePlace */
  GArray *python; /* ClewSite: the frames beyond those */
} ClewCodeStack;

typedef struct _ClewMonitorHosts ClewMonitorHosts;

/* Starts the relays, and takes a first reading of the networks. @client must outlive it. */
ClewMonitorHosts *clew_monitor_hosts_new (clew_client *client);
void clew_monitor_hosts_free (ClewMonitorHosts *self);

/* Adds the hosts to @sample, and gives each rank the site of its one of @places. */
void clew_monitor_hosts_fill (ClewMonitorHosts *self, ClewSample *sample,
                              const ClewCodeStack *stacks);
