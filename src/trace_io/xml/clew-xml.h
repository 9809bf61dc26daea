/* XML traces, as docs/traces.md describes them. */
#pragma once

#include "clew-builder.h"

#define CLEW_XML_VERSION 1

gboolean clew_xml_sniff (const char *path);
ClewTrace *clew_xml_read (const char *path, GCancellable *cancellable, GError **error);
gboolean clew_xml_write (const ClewTrace *trace, const char *path, GCancellable *cancellable,
                         GError **error);

/* How clew_xml_read starts on a large file: in parallel, in pieces of about @piece_size bytes.
 * Returns: (transfer full) (nullable): what one pass would give, or NULL if that is in doubt. */
ClewBuilder *clew_xml_build_in_pieces (const char *path, gsize piece_size,
                                       GCancellable *cancellable);

/* The words for each ClewKind, ClewAsideKind, ClewNoteKind and ClewScalarType, ended by NULL. */
extern const char *const clew_xml_kinds[];
extern const char *const clew_xml_aside_kinds[];
extern const char *const clew_xml_note_kinds[];
extern const char *const clew_xml_scalar_types[];

/* For each ClewKind but U, the attribute that holds its peer or destinations. */
extern const char *const clew_xml_partners[];

/* A yes-or-no attribute that stands for a flag. Tables of them end with a NULL name. */
typedef struct
{
  const char *attribute;
  guint32 flag;
} ClewXmlFlag;

extern const ClewXmlFlag clew_xml_call_flags[];
extern const ClewXmlFlag clew_xml_shape_flags[];

/* Returns: whether @tag is read as a number, sound or not, and so not as a name. */
gboolean clew_xml_is_numeric (const char *tag);
