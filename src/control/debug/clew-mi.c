#include "clew-mi.h"

#define MAX_DEPTH 32

void
clew_mi_free (ClewMi *value)
{
  g_free (value->name);
  g_free (value->text);
  g_ptr_array_unref (value->items);
  g_free (value);
}

static ClewMi *
value_new (void)
{
  ClewMi *value = g_new0 (ClewMi, 1);

  value->items = g_ptr_array_new_with_free_func ((GDestroyNotify) clew_mi_free);
  return value;
}

static char *
parse_string (const char **text)
{
  const char *start = *text + 1;
  const char *end = start;
  g_autofree char *escaped = NULL;

  while (*end != '\0' && *end != '"' && (*end != '\\' || end[1] != '\0'))
    end += *end == '\\' ? 2 : 1;
  escaped = g_strndup (start, end - start);
  *text = end + (*end != '\0');
  return g_strcompress (escaped);
}

static void
parse_items (const char **text, ClewMi *parent, guint depth)
{
  while (**text != '\0' && strchr ("]}", **text) == NULL)
    {
      gsize length = strcspn (*text, "=\"{[]},");
      ClewMi *item = value_new ();

      g_ptr_array_add (parent->items, item);
      if ((*text)[length] == '=')
        {
          item->name = g_strndup (*text, length);
          *text += length + 1;
        }
      if (**text == '"')
        item->text = parse_string (text);
      else if ((**text == '{' || **text == '[') && depth < MAX_DEPTH)
        {
          ++*text;
          parse_items (text, item, depth + 1);
          *text += **text != '\0';
        }
      if (**text != ',')
        break;
      ++*text;
    }
}

ClewMi *
clew_mi_parse (const char *text)
{
  ClewMi *results = value_new ();

  parse_items (&text, results, 0);
  return results;
}

const ClewMi *
clew_mi_get_item (const ClewMi *list, guint index)
{
  return list != NULL && index < list->items->len ? list->items->pdata[index] : NULL;
}

const ClewMi *
clew_mi_get (const ClewMi *tuple, const char *name)
{
  const ClewMi *item;

  for (guint i = 0; (item = clew_mi_get_item (tuple, i)) != NULL; i++)
    if (g_strcmp0 (item->name, name) == 0)
      break;
  return item;
}

const char *
clew_mi_get_text (const ClewMi *tuple, const char *name)
{
  const ClewMi *item = clew_mi_get (tuple, name);

  return item != NULL ? item->text : NULL;
}

char *
clew_mi_quote (const char *text)
{
  g_autofree char *escaped = g_strescape (text, NULL);

  return g_strdup_printf ("\"%s\"", escaped);
}
