/* The text of an XML file as UTF-8, however it was saved. */
#pragma once

#include "clew-base.h"

typedef struct _ClewXmlInput ClewXmlInput;

/* Returns: (transfer full) (nullable) */
ClewXmlInput *clew_xml_input_open (const char *path, GError **error);
void clew_xml_input_free (ClewXmlInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewXmlInput, clew_xml_input_free)

/* Returns: how many bytes it put in @buffer, 0 at the end, or -1. */
gssize clew_xml_input_read (ClewXmlInput *input, char *buffer, gsize size,
                            GCancellable *cancellable, GError **error);
