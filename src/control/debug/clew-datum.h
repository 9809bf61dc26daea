/* Global variables and their parts, read and written through the agent. That needs no debugger, and
 * does not halt the rank.
 *
 * A function here that fails without setting its error has met something that is left to gdb. */
#pragma once

#include "clew-data-type.h"
#include "clew-program.h"

/* A rank, and the frame in which names are meant. */
typedef struct
{
  clew_client *client;
  guint32 rank;
  const ClewProgram *program;
  guint64 frame; /* a return address; or 0 if that is unknown */
} ClewMemory;

typedef struct
{
  guint64 address;
  ClewDataType type;
} ClewDatum;

/* @path is a name with any of "[NUMBER]", ".MEMBER" and "->MEMBER" after it, and "*" before. */
gboolean clew_datum_find (const ClewMemory *memory, const char *path, ClewDatum *datum,
                          GError **error);

/* Returns: (transfer full) (nullable): the value, much as gdb would print it. */
char *clew_datum_read (const ClewMemory *memory, const ClewDatum *datum, GError **error);

/* The same for a value of @type that is at hand, in its first @size bytes. */
char *clew_datum_format (const ClewMemory *memory, const ClewDataType *type, const void *bytes,
                         gsize size);

/* @text is as for clew_data_type_parse. */
gboolean clew_datum_write (const ClewMemory *memory, const ClewDatum *datum, const char *text,
                           GError **error);
