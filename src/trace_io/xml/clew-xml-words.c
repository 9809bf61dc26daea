/* The vocabulary that the XML reader and writer share. */
#include "clew-xml.h"

const char *const clew_xml_kinds[] = {
  [CLEW_KIND_SEND] = "send",           [CLEW_KIND_RECEIVE] = "recv",
  [CLEW_KIND_MULTICAST] = "multicast", [CLEW_KIND_COLLECTIVE] = "coll",
  [CLEW_KIND_USER] = "user",           NULL,
};

const char *const clew_xml_aside_kinds[] = {
  [CLEW_ASIDE_UNFINISHED] = "unfinished",
  [CLEW_ASIDE_STARTED] = "started",
  [CLEW_ASIDE_PROBE] = "probe",
  [CLEW_ASIDE_CANCELLED] = "cancelled",
  [CLEW_ASIDE_NULL_PEER] = "null-peer",
  [CLEW_ASIDE_WAIT] = "wait",
  NULL,
};

const char *const clew_xml_note_kinds[] = {
  [CLEW_NOTE_REMARK] = "remark",
  [CLEW_NOTE_LACKS_RECORDS] = "lacks-records",
  [CLEW_NOTE_DAMAGED] = "damaged",
  [CLEW_NOTE_LACKS_ORDER] = "lacks-order",
  [CLEW_NOTE_DISORDER] = "disorder",
  [CLEW_NOTE_GAP] = "gap",
  NULL,
};

const char *const clew_xml_scalar_types[] = {
  [CLEW_SCALAR_INTEGER] = "integer",
  [CLEW_SCALAR_REAL] = "real",
  [CLEW_SCALAR_STRING] = "string",
  NULL,
};

const ClewXmlFlag clew_xml_call_flags[] = {
  { "open", CLEW_CALL_OPEN },
  { "failed-poll", CLEW_CALL_FAILED_POLL },
  { "error", CLEW_CALL_ERROR },
  { NULL },
};

const ClewXmlFlag clew_xml_shape_flags[] = {
  { "any-source", CLEW_SHAPE_ANY_SOURCE },
  { "any-tag", CLEW_SHAPE_ANY_TAG },
  { "probed-wildcard", CLEW_SHAPE_PROBED_WILDCARD },
  { "maybe-wildcard", CLEW_SHAPE_MAYBE_WILDCARD },
  { "synchronous", CLEW_SHAPE_SYNCHRONOUS },
  { "buffered", CLEW_SHAPE_BUFFERED },
  { "ready", CLEW_SHAPE_READY },
  { "nonblocking", CLEW_SHAPE_NONBLOCKING },
  { NULL },
};

const char *const clew_xml_partners[] = {
  [CLEW_KIND_SEND] = "to",
  [CLEW_KIND_RECEIVE] = "from",
  [CLEW_KIND_MULTICAST] = "to",
  [CLEW_KIND_COLLECTIVE] = "root",
};

gboolean
clew_xml_is_numeric (const char *tag)
{
  return tag[strspn (tag, "0123456789+-. \t\r\n")] == '\0';
}
