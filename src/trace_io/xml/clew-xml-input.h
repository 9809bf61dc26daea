/* The text of an XML file as UTF-8, however it was saved. */
#pragma once

#include "clew-base.h"

typedef struct _ClewXmlInput ClewXmlInput;

/* A stretch of a file, with the tags that make it a document. */
typedef struct
{
  const char *opening;
  goffset start;
  goffset end;
  const char *closing;
} ClewXmlPiece;

/* Opens @piece (nullable) or else the whole file. Returns: (transfer full) (nullable) */
ClewXmlInput *clew_xml_input_open (const char *path, const ClewXmlPiece *piece, GError **error);
void clew_xml_input_free (ClewXmlInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewXmlInput, clew_xml_input_free)

/* Returns: how many bytes it put in @buffer, 0 at the end, or -1. */
gssize clew_xml_input_read (ClewXmlInput *input, char *buffer, gsize size,
                            GCancellable *cancellable, GError **error);

/* Returns: (transfer full) (element-type goffset): where @text first starts in each @stride bytes
 * of the file, if it does. There are none unless the file is in UTF-8. */
GArray *clew_xml_input_find (const char *path, const char *text, gsize stride,
                             GCancellable *cancellable);
