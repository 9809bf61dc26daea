/* What the parts of the OTF2 writer share. Events come first, and gather the definitions. */
#pragma once

#include "clew-otf2-common.h"
#include "clew-table.h"

typedef enum
{
  CLEW_OTF2_REGION_MPI,
  CLEW_OTF2_REGION_FUNCTION,
  CLEW_OTF2_REGION_USER_EVENT,
} ClewOtf2RegionKind;

typedef struct
{
  guint32 rank;
  guint32 thread;
  guint64 n_records;
} ClewOtf2Location;

/* Distinct things, numbered as they come. */
typedef struct
{
  ClewTable *table;
  GArray *items;
} ClewOtf2Catalog;

typedef struct
{
  const ClewTrace *trace; /* a plain one */
  OTF2_Archive *archive;
  guint32 *steps; /* for each event, if the trace lacks times; else NULL */
  gint64 origin;  /* the time of tick 0 */
  guint64 last_tick;
  guint8 *is_placed;     /* see clew_export_find_placed_shapes */
  GHashTable *word_tags; /* the numbers that stand for tags which have only a name */
  GArray *locations;     /* ClewOtf2Location; rank r's first thread is the r-th */
  ClewOtf2Catalog strings;
  ClewOtf2Catalog regions;
  ClewOtf2Catalog sources;
  ClewOtf2Catalog attributes;
} ClewOtf2Export;

void clew_otf2_open_catalogs (ClewOtf2Export *export);
void clew_otf2_free_catalogs (ClewOtf2Export *export);

/* Each returns the reference of a definition, which it adds if it is new. */
OTF2_StringRef clew_otf2_string (ClewOtf2Export *export, const char *text);
OTF2_RegionRef clew_otf2_region (ClewOtf2Export *export, ClewOtf2RegionKind kind, const char *name);
OTF2_SourceCodeLocationRef clew_otf2_source (ClewOtf2Export *export, const ClewSite *site);
OTF2_AttributeRef clew_otf2_attribute (ClewOtf2Export *export, const char *name, OTF2_Type type);

void clew_otf2_write_definitions (ClewOtf2Export *export);

/* What a call's region holds, in this order. */
typedef enum
{
  CLEW_OTF2_ITEM_POST,
  CLEW_OTF2_ITEM_EVENT,
  CLEW_OTF2_ITEM_SEND_COMPLETE,
  CLEW_OTF2_ITEM_BYSTANDER, /* of a broadcast on an intercommunicator; its .event is an aside */
} ClewOtf2ItemKind;

typedef struct
{
  guint32 call;
  ClewOtf2ItemKind kind;
  guint32 event;
  guint32 order; /* among the items of its call and kind */
  gboolean has_request;
} ClewOtf2Item;

/* Returns: (transfer full) (element-type ClewOtf2Item): @rank's items, in order. */
GArray *clew_otf2_list_items (const ClewOtf2Export *export, guint32 rank);

/* Whether @shape is written as a collective's records, and not as a message's. */
gboolean clew_otf2_is_collective (const ClewOtf2Export *export, const ClewShape *shape);

gboolean clew_otf2_write_rank (ClewOtf2Export *export, guint32 rank, GError **error);
