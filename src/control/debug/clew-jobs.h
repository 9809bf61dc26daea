/* The user's running jobs: listing them, and reaching all the ranks of one. */
#pragma once

#include "clew-base.h"
#include "clew-client.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (clew_client, clew_client_free)

typedef struct
{
  const char *name; /* the texts are interned */
  const char *command;
  const char *host;
  guint32 n_ranks;
  gint64 start;       /* seconds since 1970 */
  guint32 pid;        /* of its lowest rank on that host */
  gboolean has_agent; /* Clew started it, so it can be attached to and watched */
} ClewJob;

/* @host is NULL for this one.
 * Returns: (transfer full) (element-type ClewJob) (nullable): its jobs, the oldest first. */
GArray *clew_jobs_list (const char *host, GCancellable *cancellable, GError **error);

/* The same, with the MPI jobs that were started without Clew. */
GArray *clew_jobs_list_all (const char *host, GCancellable *cancellable, GError **error);

/* A job that is yet to start or is on other @hosts (nullable) needs its whole name, so that no
 * older job is taken for it.
 * Returns: (transfer none): the one job on this host whose name starts with @word, or @word. */
const char *clew_jobs_complete_name (const char *word, const char *const *hosts, double time_limit);

typedef struct
{
  const char *job;
  const char *const *hosts;   /* nullable; where else to look */
  const char *const *command; /* nullable; the launcher's command line, which may name hosts */
  GSubprocess *launcher;      /* nullable; there is no more to wait for once it has ended */
  double time_limit;          /* seconds to wait for the first rank; negative for no limit */
  gboolean takes_part;        /* make do with the ranks that can be reached */
} ClewAttachOptions;

/* Waits for the job's ranks, wherever they run. The error is G_IO_ERROR_NOT_FOUND if there is no
 * such job, or it ended first. Returns: (transfer full) (nullable) */
clew_client *clew_jobs_attach (const ClewAttachOptions *options, GCancellable *cancellable,
                               GError **error);

/* Returns: (transfer full): a client for @job (nullable), which finds Clew on other hosts. */
clew_client *clew_jobs_new_client (const char *job);

/* Sets @error to say that no relay could be started on @host. */
void clew_jobs_refuse_host (const char *host, GError **error);

/* Sets @error, in G_IO_ERROR, unless @status is success. Returns: whether it is. */
gboolean clew_status_check (clew_client_status status, GError **error);

/* A declaration that lets @cancellable end @client's waits, for as long as it is in scope. */
#define CLEW_CANCEL_SCOPE(client, cancellable)                                                     \
  G_GNUC_UNUSED g_auto (ClewCancelScope) cancel_scope = clew_cancel_scope (client, cancellable)

typedef struct
{
  clew_client *client;
  GCancellable *cancellable; /* nullable */
} ClewCancelScope;

ClewCancelScope clew_cancel_scope (clew_client *client, GCancellable *cancellable);
void clew_cancel_scope_clear (ClewCancelScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewCancelScope, clew_cancel_scope_clear)
