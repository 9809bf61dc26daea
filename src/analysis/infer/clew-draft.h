/* The text of a model as it is written: its names, and its statements. */
#pragma once

#include "clew-base.h"

typedef struct
{
  GString *text;
  GHashTable *names; /* interned; those in use */
} ClewDraft;

void clew_draft_init (ClewDraft *draft);
void clew_draft_clear (ClewDraft *draft);

/* Returns: (nullable): the interned name that @function (nullable) suggests, without its scope,
 * or NULL if it says nothing, as `main` does. */
const char *clew_name_of_function (const char *function);

/* Returns: an interned name, not yet in use, that is @wish or close to it. */
const char *clew_draft_take_name (ClewDraft *draft, const char *wish);

/* Adds "KEYWORD NAME = BODY;", over several lines if it is long. */
void clew_draft_define (ClewDraft *draft, const char *keyword, const char *name, const char *body);

void clew_draft_comment (ClewDraft *draft, const char *format, ...) G_GNUC_PRINTF (2, 3);
