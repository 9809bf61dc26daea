/* What the parts of the XML reader share. */
#pragma once

#include "clew-builder.h"
#include "clew-xml-parser.h"
#include "clew-xml.h"

typedef struct _ClewXmlRank ClewXmlRank;

typedef struct
{
  ClewXmlParser *xml;
  ClewBuilder *builder;
  guint32 n_ranks;

  /* Declarations. They usually come first, and then one pass over the file is enough. */
  gboolean needs_passes; /* one came too late for a single pass */
  ClewTags *tags;
  GHashTable *tag_numbers; /* interned name -> its lowest number */
  GHashTable *comms;       /* id -> ClewXmlComm */
  GHashTable *sites;       /* id -> index */
  guint32 world;           /* the list of all ranks, once it is needed */

  GHashTable *seen_ranks;
  ClewXmlRank *rank; /* the open one */

  /* Where the last reading found the trace impossible, and why. */
  ClewCulprit culprit;
  const char *accusation;
} ClewXmlReader;

typedef struct
{
  guint32 index;
  GArray *members; /* ascending; NULL for the world, and where they were never declared */
} ClewXmlComm;

/* Attributes. Each returns a harmless value once the parser has failed. */

/* Returns: (transfer none) (nullable): the attribute's text, interned. */
const char *clew_xml_get_name (ClewXmlReader *reader, const char *attribute);
gint32 clew_xml_get_rank (ClewXmlReader *reader, const char *attribute);

/* Returns: (transfer full) (element-type guint32): the ranks, ascending, with no repeats. */
GArray *clew_xml_get_rank_set (ClewXmlReader *reader, const char *attribute);

/* Returns: the index of the site that "site" names, or that the element spells out. */
guint32 clew_xml_get_site (ClewXmlReader *reader);

/* Returns: (transfer none): the communicator that "comm" names. */
const ClewXmlComm *clew_xml_get_comm (ClewXmlReader *reader);

/* Sets @shape's tag or word. An absent tag is 0 or, if it @is_optional, none. */
void clew_xml_get_tag (ClewXmlReader *reader, ClewShape *shape, gboolean is_optional);

/* The elements. */

void clew_xml_start_trace (ClewXmlReader *reader);
void clew_xml_start_note (ClewXmlReader *reader);
void clew_xml_start_tag (ClewXmlReader *reader);
void clew_xml_start_comm (ClewXmlReader *reader);
void clew_xml_start_site (ClewXmlReader *reader);
void clew_xml_forget_declarations (ClewXmlReader *reader);

void clew_xml_start_rank (ClewXmlReader *reader);
void clew_xml_end_rank (ClewXmlReader *reader);
void clew_xml_start_call (ClewXmlReader *reader);
void clew_xml_start_event (ClewXmlReader *reader);
void clew_xml_start_field (ClewXmlReader *reader);
void clew_xml_end_event (ClewXmlReader *reader);
void clew_xml_start_aside (ClewXmlReader *reader);
void clew_xml_start_queues (ClewXmlReader *reader);
void clew_xml_rank_free (ClewXmlRank *rank);
