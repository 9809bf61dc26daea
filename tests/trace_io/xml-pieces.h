/* Compares the two ways to read an XML trace. */
#pragma once

#include "clew-trace-io.h"
#include "clew-xml.h"

/* Returns: (transfer full): @trace as XML, which is left at @path. */
static inline char *
spell_trace (ClewTrace *trace, const char *path)
{
  char *text = NULL;

  g_assert_true (clew_xml_write (trace, path, NULL, NULL));
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

/* Asserts that the small file at @path reads in pieces as it does whole, down to the numbers in
 * its tables, unless the pieces are in doubt. Returns: whether they were not. */
static inline gboolean
pieces_agree (const char *path, gsize piece_size)
{
  g_autoptr (ClewBuilder) builder = clew_xml_build_in_pieces (path, piece_size, NULL);
  g_autofree char *copy = g_strconcat (path, ".copy", NULL);
  g_autoptr (ClewTrace) pieced = NULL;
  g_autoptr (ClewTrace) whole = NULL;
  g_autofree char *pieced_text = NULL;
  g_autofree char *whole_text = NULL;

  if (builder == NULL)
    return FALSE;
  pieced = clew_builder_finish (builder, NULL, NULL);
  whole = clew_xml_read (path, NULL, NULL);
  g_assert_cmpint (pieced != NULL, ==, whole != NULL);
  if (whole == NULL)
    return TRUE;
  pieced_text = spell_trace (pieced, copy);
  whole_text = spell_trace (whole, copy);
  g_assert_cmpstr (pieced_text, ==, whole_text);
  g_assert_cmpmem (pieced->sites->data, pieced->sites->len * sizeof (ClewSite), whole->sites->data,
                   whole->sites->len * sizeof (ClewSite));
  /* Each trace has its own copy of the sizes, which the texts have compared. */
  g_assert_cmpuint (pieced->n_shapes, ==, whole->n_shapes);
  for (guint32 i = 0; i < whole->n_shapes; i++)
    g_assert_cmpmem (&pieced->shapes[i], offsetof (ClewShape, sizes), &whole->shapes[i],
                     offsetof (ClewShape, sizes));
  return TRUE;
}
