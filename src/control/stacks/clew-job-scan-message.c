/* A scan for jobs as it travels to a relay and back. */
#include "clew-job-scan.h"
#include "clew-protocol.h"

/* The fields of a ClewJobQuery, of a ClewFoundJob, and of a ClewJobScan. */
#define REQUEST_TYPE "(umsmsau)"
#define JOB_TYPE "(sssuxa(uu)auasas)"
#define ANSWER_TYPE "(a" JOB_TYPE "(uums))"

static GVariant *
pack_array (const char *type, const GArray *array)
{
  return g_variant_new_fixed_array (G_VARIANT_TYPE (type), array->data, array->len,
                                    g_array_get_element_size ((GArray *) array));
}

static GVariant *
pack_texts (const GPtrArray *texts)
{
  return g_variant_new_strv ((const char *const *) texts->pdata, texts->len);
}

/* Both take @items. */
static void
unpack_indices (GVariantIter *items, GArray *indices)
{
  for (guint32 index; g_variant_iter_next (items, "u", &index);)
    clew_indices_add (indices, index);
  g_variant_iter_free (items);
}

static void
unpack_texts (GVariantIter *items, GPtrArray *texts)
{
  for (const char *text; g_variant_iter_next (items, "&s", &text);)
    g_ptr_array_add (texts, (gpointer) clew_intern (text));
  g_variant_iter_free (items);
}

GVariant *
clew_job_scan_request (const ClewJobQuery *query)
{
  g_autoptr (GArray) none = clew_indices_new ();

  return g_variant_new ("(umsms@au)", query->pid, clew_intern (query->name), query->identity,
                        pack_array ("u", query->ports != NULL ? query->ports : none));
}

GVariant *
clew_job_scan_serve (GBytes *request)
{
  g_autoptr (GVariant) asked =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (REQUEST_TYPE), request, FALSE));
  GVariantBuilder jobs = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" JOB_TYPE));
  g_autoptr (GArray) ports = clew_indices_new ();
  g_auto (ClewJobScan) scan = { 0 };
  ClewJobQuery query = { .ports = ports };
  GVariantIter *items;

  g_variant_get (asked, "(um&sm&sau)", &query.pid, &query.name, &query.identity, &items);
  unpack_indices (items, ports);
  scan = clew_job_scan (&query);
  CLEW_FOREACH_POINTER (const ClewFoundJob, job, scan.jobs)
    g_variant_builder_add (&jobs, "(sssux@a(uu)@au@as@as)", job->name, job->identity, job->command,
                           job->n_ranks, job->start, pack_array ("(uu)", job->ranks),
                           pack_array ("u", job->ports), pack_texts (job->hosts),
                           pack_texts (job->addresses));
  return g_variant_new (ANSWER_TYPE, &jobs, scan.refusal.kind, scan.refusal.number,
                        scan.refusal.name);
}

static ClewFoundJob *
unpack_job (GVariant *packed)
{
  ClewFoundJob *job = clew_found_job_new ();
  g_autoptr (GVariantIter) ranks = NULL;
  GVariantIter *ports, *hosts, *addresses;
  const char *name, *identity, *command;
  ClewRankProcess process;

  g_variant_get (packed, "(&s&s&suxa(uu)auasas)", &name, &identity, &command, &job->n_ranks,
                 &job->start, &ranks, &ports, &hosts, &addresses);
  job->name = clew_intern (name);
  job->identity = clew_intern (identity);
  job->command = clew_intern (command);
  job->n_ranks = MIN (job->n_ranks, CLEW_MAX_JOB_SIZE);
  while (g_variant_iter_next (ranks, "(uu)", &process.rank, &process.pid))
    if (process.rank < CLEW_MAX_JOB_SIZE)
      g_array_append_val (job->ranks, process);
  unpack_indices (ports, job->ports);
  unpack_texts (hosts, job->hosts);
  unpack_texts (addresses, job->addresses);
  return job;
}

ClewJobScan
clew_job_scan_from_answer (GBytes *answer)
{
  g_autoptr (GVariant) all =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (ANSWER_TYPE), answer, FALSE));
  ClewJobScan scan = { clew_found_jobs_new () };
  g_autoptr (GVariantIter) jobs = NULL;
  GVariant *job;

  g_variant_get (all, "(a" JOB_TYPE "(uum&s))", &jobs, &scan.refusal.kind, &scan.refusal.number,
                 &scan.refusal.name);
  scan.refusal.name = clew_intern (scan.refusal.name);
  while (g_variant_iter_loop (jobs, "@" JOB_TYPE, &job))
    g_ptr_array_add (scan.jobs, unpack_job (job));
  return scan;
}
