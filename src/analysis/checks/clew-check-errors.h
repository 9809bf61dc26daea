/* Errors that MPI raised, whether or not the rank survived them. */
#pragma once

#include "clew-check-private.h"

typedef struct
{
  const char *call;
  const char *name; /* nullable; of its class */
  gint32 class;
  const char *arguments; /* nullable */
} ClewRaisedError;

/* Returns: the kind of finding for an error of the class @name (nullable) at @place. */
ClewFindingKind clew_classify_error (const ClewChecker *checker, ClewPlace place, const char *name);

/* Writes the finding's first lines. It has @place already, with @site. */
void clew_describe_error (ClewFinding *finding, const ClewChecker *checker, ClewPlace place,
                          guint32 site, ClewRaisedError error);
