/* What every part of the core shares: errors, the null index, and scalar values. */
#pragma once

#include <gio/gio.h>
#include <glib/gi18n.h>

/* No such call, event, site or node. */
#define CLEW_NONE G_MAXUINT32

/* Sets the locale, keeping numbers as in C, and finds the translations beside the program. */
void clew_init_locale (void);

/* Returns: (transfer full): the folder that holds the running program. */
char *clew_program_folder (void);

typedef enum
{
  CLEW_FOLDER_RECORDER,
  CLEW_FOLDER_DATA,
  CLEW_FOLDER_LOCALE,
} ClewOwnFolder;

/* Returns: (transfer full): where the running program has @folder, be it in a build folder or in
 * an installation, which may have been moved. It need not exist. */
char *clew_find_folder (ClewOwnFolder folder);

/* Returns: the size of the file at @path, or 0 if that cannot be told. */
guint64 clew_file_size (const char *path);

/* Bad input. The message is complete, and starts with "file:line:column: " where there is one. */
#define CLEW_ERROR (clew_error_quark ())
GQuark clew_error_quark (void);

typedef enum
{
  CLEW_ERROR_TRACE,
  CLEW_ERROR_MODEL,
  CLEW_ERROR_USAGE,
} ClewError;

/* Sets @error. Returns: FALSE */
gboolean clew_fail_with (GError **error, ClewError code, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Both set @error from the errno @code, and return FALSE. */
gboolean clew_fail_with_errno (int code, GError **error);
gboolean clew_fail_to_write (const char *path, int code, GError **error);

typedef enum
{
  CLEW_SCALAR_INTEGER,
  CLEW_SCALAR_REAL,
  CLEW_SCALAR_STRING,
} ClewScalarType;

typedef struct
{
  ClewScalarType type;
  union
  {
    gint64 integer;
    double real;
    const char *string; /* interned, valid UTF-8 */
  };
} ClewScalar;

#define CLEW_INTEGER(value) ((ClewScalar){ .type = CLEW_SCALAR_INTEGER, .integer = (value) })
#define CLEW_REAL(value) ((ClewScalar){ .type = CLEW_SCALAR_REAL, .real = (value) })
#define CLEW_STRING(value) ((ClewScalar){ .type = CLEW_SCALAR_STRING, .string = (value) })

/* Returns: an integer or a finite real where @text reads as one, and otherwise a string. */
ClewScalar clew_scalar_parse (const char *text);

/* Returns: @real, or the string "nan" for what is no number and would compare equal to all. */
ClewScalar clew_scalar_from_real (double real);

/* Appends the shortest text that reads back as @scalar, in any locale. Strings are not quoted. */
void clew_scalar_append (GString *out, ClewScalar scalar);

/* A total order: numbers by value, then strings. */
int clew_scalar_compare (ClewScalar a, ClewScalar b);

static inline double
clew_scalar_to_real (ClewScalar number)
{
  return number.type == CLEW_SCALAR_REAL ? number.real : (double) number.integer;
}

/* Returns: (transfer none) (nullable): @text interned, with invalid UTF-8 replaced.
 * Names in traces and trees are all interned, so they compare as pointers. */
const char *clew_intern (const char *text);

/* Returns: (transfer full): @text with control characters replaced, safe for a terminal.
 * Newlines and tabs stay. */
char *clew_printable (const char *text);

/* Orders two guint32s, for qsort and g_array_sort. */
int clew_compare_indices (gconstpointer a, gconstpointer b);

/* Orders two pointers to strings by their bytes, for qsort and g_ptr_array_sort. */
int clew_compare_strings (gconstpointer a, gconstpointer b);

/* Returns: how many of the ascending @indices are below @limit. */
guint32 clew_count_below (const guint32 *indices, guint32 n_indices, guint32 limit);

/* Returns: (transfer full): an empty array of guint32. */
static inline GArray *
clew_indices_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (guint32));
}

static inline void
clew_indices_add (GArray *indices, guint32 index)
{
  g_array_append_val (indices, index);
}

#define CLEW_INDEX(indices, i) g_array_index (indices, guint32, i)
#define CLEW_INDICES(indices) ((guint32 *) (void *) (indices)->data)

/* NOLINTBEGIN(bugprone-macro-parentheses): @Type and @item are for declarations */

/* Loops over a GArray, a GPtrArray and an array of guint32. The first two must not grow meanwhile.
 */
#define CLEW_FOREACH(Type, item, array)                                                            \
  for (Type *item = (gpointer) (array)->data;                                                      \
       item != NULL && item < &g_array_index (array, Type, (array)->len); item++)
#define CLEW_FOREACH_POINTER(Type, item, array)                                                    \
  for (Type * item, **item##_link = (gpointer) (array)->pdata;                                     \
       item##_link != NULL && (gpointer *) item##_link < (array)->pdata + (array)->len             \
       && (item = *item##_link, TRUE);                                                             \
       item##_link++)
#define CLEW_FOREACH_INDEX(item, array)                                                            \
  for (guint32 item, item##_at = 0;                                                                \
       item##_at < (array)->len && (item = CLEW_INDEX (array, item##_at), TRUE); item##_at++)

/* A binary search. Returns: the first @i from @begin for which @is_before is false, or else @end.
 */
#define CLEW_BISECT(i, begin, end, is_before)                                                      \
  ({                                                                                               \
    guint32 i##_low = (begin);                                                                     \
    for (guint32 i##_high = (end); i##_low < i##_high;)                                            \
      {                                                                                            \
        guint32 i = i##_low + (i##_high - i##_low) / 2;                                            \
        if (is_before)                                                                             \
          i##_low = i + 1;                                                                         \
        else                                                                                       \
          i##_high = i;                                                                            \
      }                                                                                            \
    i##_low;                                                                                       \
  })

/* Defines @prefix_ref and @prefix_unref for a @box of @Type from g_atomic_rc_box_new. */
#define CLEW_DEFINE_REFERENCES(Type, box, prefix, clear)                                           \
  Type *prefix##_ref (Type *box) { return g_atomic_rc_box_acquire (box); }                         \
  void prefix##_unref (Type *box) { g_atomic_rc_box_release_full (box, clear); }

/* NOLINTEND(bugprone-macro-parentheses) */

/* Sorts an array whose items start with a guint32 by that number. Equal ones keep their order. */
void clew_sort_by_index (GArray *items);

/* Sorts an array of guint32 and drops its repeats. */
void clew_indices_sort_unique (GArray *indices);
