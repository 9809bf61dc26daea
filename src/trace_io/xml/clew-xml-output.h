/* Writes XML elements, one a line. */
#pragma once

#include "clew-base.h"

#include <stdio.h>

typedef struct
{
  FILE *stream;
  guint depth;
  GString *escaped; /* the current element's attributes that hold what XML cannot */
} ClewXmlOutput;

/* Starts a tag, which then takes attributes until it is ended or opened. */
void clew_xml_put_start (ClewXmlOutput *out, const char *element);

/* Ends the tag of an element that holds nothing. */
void clew_xml_put_end (ClewXmlOutput *out);

/* Ends the tag of an element whose children follow, up to its clew_xml_put_close. */
void clew_xml_put_open (ClewXmlOutput *out);
void clew_xml_put_close (ClewXmlOutput *out, const char *element);

/* Each leaves its attribute out where the value is NULL, @usual, FALSE or CLEW_NO_TIME. */
void clew_xml_put_text (ClewXmlOutput *out, const char *attribute, const char *text);
void clew_xml_put_integer (ClewXmlOutput *out, const char *attribute, gint64 value, gint64 usual);
void clew_xml_put_count (ClewXmlOutput *out, const char *attribute, guint64 value, guint64 usual);
void clew_xml_put_yes (ClewXmlOutput *out, const char *attribute, gboolean value);
void clew_xml_put_seconds (ClewXmlOutput *out, const char *attribute, gint64 nanoseconds);

void clew_xml_put_ranks (ClewXmlOutput *out, const char *attribute, const GArray *ranks);
