/* The sites, lists, fields and communicators that some ranks of an XML trace use, under numbers of
 * their own. Threads fill a draft each, and the drafts are then committed in the order of the
 * file, so the trace's numbers do not depend on who came first. */
#pragma once

#include "clew-builder.h"

typedef struct _ClewXmlDraft ClewXmlDraft;

ClewXmlDraft *clew_xml_draft_new (void);
void clew_xml_draft_free (ClewXmlDraft *draft);

/* Says that @log uses this draft's numbers. */
void clew_xml_draft_add_log (ClewXmlDraft *draft, ClewLog *log);

/* Each returns a number. As in the trace, 0 is the unknown site, the empty list and the world. */
guint32 clew_xml_draft_add_site (ClewXmlDraft *draft, const ClewSite *site);
guint32 clew_xml_draft_add_list (ClewXmlDraft *draft, GArray *ranks);
guint32 clew_xml_draft_add_fields (ClewXmlDraft *draft, const GArray *fields);
guint32 clew_xml_draft_add_comm (ClewXmlDraft *draft, guint32 id);

/* Returns: the index in the trace of the communicator @id. */
typedef guint32 (*ClewXmlCommFunc) (guint32 id, gpointer data);

/* Adds what @draft holds to @builder, and gives its logs the builder's numbers. */
void clew_xml_draft_commit (ClewXmlDraft *draft, ClewBuilder *builder, ClewXmlCommFunc index_comm,
                            gpointer data);
