#include "clew-top-json.h"

#include "clew-json.h"

#include <math.h>

static void
write_spread (ClewJson *json, const char *key, clew_spread spread)
{
  clew_json_begin_object (json, key);
  clew_json_real (json, "min", spread.min);
  clew_json_real (json, "mean", spread.mean);
  clew_json_real (json, "max", spread.max);
  clew_json_end_object (json);
}

static void
write_rate (ClewJson *json, const char *key, clew_rate rate)
{
  clew_json_begin_object (json, key);
  clew_json_real (json, "messages", rate.messages);
  clew_json_real (json, "bytes", rate.bytes);
  clew_json_end_object (json);
}

static void
write_rank (ClewJson *json, const ClewSample *sample, guint32 number)
{
  const ClewRankSample *rank = &sample->ranks[number];
  const clew_figures *figures = clew_rank_sample_has_figures (rank) ? &rank->figures : NULL;
  const clew_spread unknown = { NAN, NAN, NAN };

  clew_json_begin_object (json, NULL);
  clew_json_unsigned (json, "rank", number);
  clew_json_string (json, "host", rank->host);
  clew_json_integer (json, "pid", rank->pid);
  clew_json_string (json, "state", clew_rank_state_name (rank->state));
  clew_json_string (json, "call", clew_rank_sample_get_call (rank));
  write_spread (json, "cpu", figures != NULL ? figures->cpu : unknown);
  write_spread (json, "memory", figures != NULL ? figures->memory : unknown);
  if (figures != NULL)
    {
      clew_json_string (json, "last_call", rank->call);
      clew_json_seconds (json, "since", rank->age);
      clew_json_string (json, "file", rank->site.file);
      clew_json_integer (json, "line", rank->site.line);
      clew_json_string (json, "function", rank->site.function);
      clew_json_string (json, "entry", rank->site.entry);
      clew_json_integer (json, "nice", rank->nice);
      clew_json_real (json, "window", figures->window);
      clew_json_real (json, "computing", figures->computing);
      clew_json_real (json, "communicating", figures->communicating);
      clew_json_real (json, "waiting", figures->waiting);
      clew_json_real (json, "calls", figures->calls);
      write_rate (json, "sent", figures->sent);
      write_rate (json, "received", figures->received);
      write_rate (json, "collective", figures->collective);
    }
  clew_json_end_object (json);
}

static void
write_host (ClewJson *json, const ClewHostSample *host)
{
  clew_json_begin_object (json, NULL);
  clew_json_string (json, "host", host->name);
  clew_json_unsigned (json, "ranks", host->n_ranks);
  if (host->is_known)
    {
      clew_json_unsigned (json, "cores", host->n_cores);
      clew_json_real (json, "load", host->load);
      clew_json_unsigned (json, "memory", host->memory);
      clew_json_unsigned (json, "available", host->available);
      clew_json_real (json, "received", host->received);
      clew_json_real (json, "sent", host->sent);
    }
  clew_json_end_object (json);
}

void
clew_sample_write_json (const ClewSample *sample)
{
  ClewJson json = { stdout };

  clew_json_begin_object (&json, NULL);
  clew_json_string (&json, "job", sample->job);
  clew_json_seconds (&json, "time", 1000 * sample->time);
  clew_json_begin_array (&json, "ranks");
  for (guint32 rank = 0; rank < sample->n_ranks; rank++)
    write_rank (&json, sample, rank);
  clew_json_end_array (&json);
  clew_json_begin_array (&json, "hosts");
  for (guint i = 0; i < sample->hosts->len; i++)
    write_host (&json, clew_sample_host (sample, i));
  clew_json_end_array (&json);
  clew_json_end_object (&json);
}
