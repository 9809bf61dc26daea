#pragma once

#include "clew-xml-output.h"
#include "clew-xml-reader.h"

/* Attributes of <trace>. */
void clew_xml_put_job_end (ClewXmlOutput *out, ClewJobEnd job);
ClewJobEnd clew_xml_get_job_end (ClewXmlParser *xml);

/* Attributes of <end>. The writer leaves the site to its caller. */
void clew_xml_put_end_attributes (ClewXmlOutput *out, const ClewEnd *end);
ClewEnd clew_xml_get_end (ClewXmlReader *reader);
