/* Stands in for the reader and the writer in a build without libotf2. */
#include "clew-otf2.h"

static const char *
excuse (void)
{
  return _("this Clew was built without OTF2");
}

ClewTrace *
clew_otf2_read (const char *path, GCancellable *cancellable, GError **error)
{
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE, "%s: %s", path, excuse ());
  return NULL;
}

gboolean
clew_otf2_write (const ClewTrace *trace, const char *path, GCancellable *cancellable,
                 GError **error)
{
  g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE, excuse ());
  return FALSE;
}
