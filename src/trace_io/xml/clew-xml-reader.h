/* What the parts of the XML reader share. */
#pragma once

#include "clew-xml-draft.h"
#include "clew-xml-parser.h"
#include "clew-xml.h"

typedef struct _ClewXmlRank ClewXmlRank;

#define CLEW_XML_N_RECENT_NAMES 256

/* Each piece of a file has a copy of the reader that read the declarations. */
typedef struct
{
  ClewXmlParser *xml;
  ClewBuilder *builder;
  guint32 n_ranks;
  guint *seen_ranks; /* a bit for each; atomic */

  /* Declarations. They usually come first, and then one pass over the file is enough. */
  gboolean needs_passes; /* one came too late for a single pass */
  ClewTags *tags;
  GHashTable *tag_numbers; /* interned name -> its lowest number; NULL until the ranks begin */
  GHashTable *comms;       /* id -> ClewXmlComm */
  GHashTable *sites;       /* id -> index */

  /* The copy's own. */
  ClewXmlDraft *draft;
  ClewXmlRank *rank; /* the open one */
  gboolean has_assumed_comms;
  const char *recent_names[CLEW_XML_N_RECENT_NAMES]; /* by hash: interning takes a global lock */

  /* Where the last reading found the trace impossible, and why. */
  ClewImpossibleEvent culprit;
  const char *accusation;
} ClewXmlReader;

typedef struct
{
  guint32 index;
  GArray *members; /* ascending; NULL for the world, and once committed for an undeclared one */
} ClewXmlComm;

/* Which children of <trace> a pass reads. */
typedef enum
{
  CLEW_XML_DECLARATIONS = 1 << 0,
  CLEW_XML_RANKS = 1 << 1,
  CLEW_XML_ALL = CLEW_XML_DECLARATIONS | CLEW_XML_RANKS,
} ClewXmlParts;

/* Reads @piece (nullable) or else the whole file, and leaves a draft. Names that it does not know
 * get a note and join @unknown_names, or fail a piece, which has none. */
gboolean clew_xml_run_pass (ClewXmlReader *reader, ClewXmlParts parts, const char *path,
                            const ClewXmlPiece *piece, GHashTable *unknown_names,
                            GCancellable *cancellable, GError **error);

/* Takes @draft, once no pass is running. */
void clew_xml_commit (ClewXmlReader *reader, ClewXmlDraft *draft);

/* Attributes. Each returns a harmless value once the parser has failed. */

guint32 clew_xml_get_flags (ClewXmlParser *xml, const ClewXmlFlag *table);
gint64 clew_xml_get_time (ClewXmlParser *xml, const char *attribute);

/* Returns: (transfer none) (nullable): the attribute's text, interned. */
const char *clew_xml_get_name (ClewXmlReader *reader, const char *attribute);
gint32 clew_xml_get_rank (ClewXmlReader *reader, const char *attribute);

/* Returns: (transfer full) (element-type guint32): the ranks, ascending, with no repeats. */
GArray *clew_xml_get_rank_set (ClewXmlReader *reader, const char *attribute);

/* Returns: the draft's number for the site that "site" names, or that the element spells out. */
guint32 clew_xml_get_site (ClewXmlReader *reader);

/* Sets @shape's communicator. Returns: (transfer none) (nullable): its declaration. */
const ClewXmlComm *clew_xml_get_comm (ClewXmlReader *reader, ClewShape *shape);

/* Sets @shape's tag or word. An absent tag is 0 or, if it @is_optional, none. */
void clew_xml_get_tag (ClewXmlReader *reader, ClewShape *shape, gboolean is_optional);

/* The elements. */

void clew_xml_start_trace (ClewXmlReader *reader);
void clew_xml_start_note (ClewXmlReader *reader);
void clew_xml_start_tag (ClewXmlReader *reader);
void clew_xml_start_comm (ClewXmlReader *reader);
void clew_xml_start_site (ClewXmlReader *reader);
void clew_xml_start_source (ClewXmlReader *reader);
void clew_xml_close_declarations (ClewXmlReader *reader);
void clew_xml_forget_declarations (ClewXmlReader *reader);

void clew_xml_start_rank (ClewXmlReader *reader);
void clew_xml_end_rank (ClewXmlReader *reader);
void clew_xml_start_call (ClewXmlReader *reader);
void clew_xml_start_event (ClewXmlReader *reader);
void clew_xml_start_field (ClewXmlReader *reader);
void clew_xml_end_event (ClewXmlReader *reader);
void clew_xml_start_aside (ClewXmlReader *reader);
void clew_xml_start_gap (ClewXmlReader *reader);
void clew_xml_start_queues (ClewXmlReader *reader);
void clew_xml_start_end (ClewXmlReader *reader);
void clew_xml_start_work (ClewXmlReader *reader);
void clew_xml_rank_free (ClewXmlRank *rank);
