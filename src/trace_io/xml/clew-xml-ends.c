/* How the ranks and the job ended, in XML. */
#include "clew-xml-ends.h"

static const char *const kinds[] = {
  [CLEW_END_SIGNAL] = "signal",
  [CLEW_END_ABORT] = "abort",
  [CLEW_END_EXIT] = "exit",
  [CLEW_END_ERROR] = "error",
  [CLEW_END_TERMINATED] = "terminated",
  [CLEW_END_VANISHED] = "vanished",
  [CLEW_END_THREAD] = "thread",
  [CLEW_END_THREAD_EXIT] = "thread-exit",
  [CLEW_END_BOUNDED_POLLS] = "bounded-polls",
  [CLEW_END_EXCEPTION] = "exception",
  [CLEW_END_SCRIPT_EXIT] = "script-exit",
  NULL,
};

static const ClewXmlFlag flags[] = {
  { "has-address", CLEW_END_HAS_ADDRESS }, { "overflow", CLEW_END_OVERFLOW },
  { "by-launcher", CLEW_END_BY_LAUNCHER }, { "unsure", CLEW_END_UNSURE },
  { "blocked", CLEW_END_BLOCKED },         { "may-call", CLEW_END_MAY_CALL },
  { "handled", CLEW_END_HANDLED },         { NULL },
};

static const char *const job_states[] = {
  [CLEW_JOB_UNTOLD] = "untold",   [CLEW_JOB_RUNNING] = "running",   [CLEW_JOB_ENDED] = "ended",
  [CLEW_JOB_STOPPED] = "stopped", [CLEW_JOB_WATCHDOG] = "watchdog", NULL,
};

void
clew_xml_put_job_end (ClewXmlOutput *out, ClewJobEnd job)
{
  clew_xml_put_text (out, "job", job.state != CLEW_JOB_UNTOLD ? job_states[job.state] : NULL);
  clew_xml_put_integer (out, "status", job.status, 0);
}

ClewJobEnd
clew_xml_get_job_end (ClewXmlParser *xml)
{
  return (ClewJobEnd){ clew_xml_choice (xml, "job", job_states, CLEW_JOB_UNTOLD),
                       (gint32) clew_xml_integer (xml, "status", G_MININT32, G_MAXINT32, 0) };
}

void
clew_xml_put_end_attributes (ClewXmlOutput *out, const ClewEnd *end)
{
  clew_xml_put_text (out, "kind", kinds[end->kind]);
  clew_xml_put_count (out, "thread", end->thread, CLEW_NONE);
  clew_xml_put_integer (out, "number", end->number, 0);
  clew_xml_put_integer (out, "detail", (gint64) end->detail, 0);
  clew_xml_put_text (out, "name", end->name);
  clew_xml_put_text (out, "arguments", end->arguments);
  clew_xml_put_seconds (out, "time", end->time);
  for (const ClewXmlFlag *flag = flags; flag->attribute != NULL; flag++)
    clew_xml_put_yes (out, flag->attribute, end->flags & flag->flag);
}

ClewEnd
clew_xml_get_end (ClewXmlReader *reader)
{
  ClewXmlParser *xml = reader->xml;

  clew_xml_require (xml, "kind");
  return (ClewEnd){
    .kind = clew_xml_choice (xml, "kind", kinds, CLEW_END_THREAD),
    .flags = clew_xml_get_flags (xml, flags),
    .thread = (guint32) clew_xml_integer (xml, "thread", 0, CLEW_NONE - 1, CLEW_NONE),
    .site = clew_xml_get_site (reader),
    .time = clew_xml_get_time (xml, "time"),
    .number = (gint32) clew_xml_integer (xml, "number", G_MININT32, G_MAXINT32, 0),
    .detail = clew_xml_integer (xml, "detail", G_MININT64, G_MAXINT64, 0),
    .name = clew_xml_get_name (reader, "name"),
    .arguments = clew_xml_get_name (reader, "arguments"),
  };
}
