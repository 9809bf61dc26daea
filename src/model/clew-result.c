#include "clew-result.h"

ClewResult *
clew_result_ref (ClewResult *result)
{
  return g_atomic_rc_box_acquire (result);
}

static void
clear_result (gpointer data)
{
  ClewResult *result = data;

  g_free (result->statement);
  g_free (result->expression);
  clew_match_unref (result->match);
  g_clear_pointer (&result->values, clew_column_unref);
  g_clear_pointer (&result->failed_at, g_array_unref);
  g_clear_pointer (&result->evidence, g_ptr_array_unref);
  g_clear_pointer (&result->partition, clew_partition_unref);
  g_clear_pointer (&result->view, clew_tree_unref);
  g_clear_pointer (&result->stop, clew_stop_unref);
}

void
clew_result_unref (ClewResult *result)
{
  g_atomic_rc_box_release_full (result, clear_result);
}

gboolean
clew_result_fails (const ClewResult *result, gboolean strict)
{
  const ClewMatch *match = result->match;

  if (result->kind == CLEW_RESULT_ASSERT)
    return !result->holds;
  return result->kind == CLEW_RESULT_MATCH
         && (match->status != CLEW_MATCHED || (strict && match->unmatched + match->unpaired > 0));
}
