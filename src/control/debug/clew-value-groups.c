#include "clew-value-groups.h"

static void
free_group (gpointer data)
{
  ClewValueGroup *group = data;

  g_array_unref (group->ranks);
  g_free (group->text);
  g_free (group);
}

GPtrArray *
clew_value_groups_new (void)
{
  return g_ptr_array_new_with_free_func (free_group);
}

void
clew_value_groups_add (GPtrArray *groups, guint32 rank, const char *name, const char *text,
                       gboolean is_error)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  guint place = groups->len;
  ClewValueGroup *group;

  name = clew_intern (name);
  for (guint i = 0; i < groups->len; i++)
    {
      group = groups->pdata[i];
      if (group->name != name)
        continue;
      if (group->is_error == is_error && g_str_equal (group->text, valid))
        {
          clew_indices_add (group->ranks, rank);
          return;
        }
      place = i + 1;
    }
  group = g_new (ClewValueGroup, 1);
  *group = (ClewValueGroup){ clew_indices_new (), g_steal_pointer (&valid), is_error, name };
  clew_indices_add (group->ranks, rank);
  g_ptr_array_insert (groups, place, group);
}
