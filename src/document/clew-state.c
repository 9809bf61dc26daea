#include "clew-state.h"

#include "clew-files.h"
#include "clew-text.h"

#include <glib/gstdio.h>

#define ROOT "clew-state"
#define VERSION 1
#define MAX_ZOOM_PERCENT 10000

/* The attributes of <view> that turn parts of the scene off. */
static const struct
{
  const char *name;
  ClewSceneParts part;
} switches[] = {
  { "partition", CLEW_SCENE_VIEW },
  { "numbers", CLEW_SCENE_NUMBERS },
  { "colours", CLEW_SCENE_COLOURS },
};

ClewState *
clew_state_new (void)
{
  ClewState *state = g_new0 (ClewState, 1);

  state->statements = g_ptr_array_new_with_free_func (g_free);
  state->source_folders = g_ptr_array_new_with_free_func (g_free);
  state->parts = CLEW_SCENE_ALL;
  state->zoom = 1;
  state->selection = CLEW_NONE;
  state->period = CLEW_WHOLE_RUN;
  state->folds = g_array_new (FALSE, FALSE, sizeof (ClewFoldState));
  return state;
}

void
clew_state_free (ClewState *state)
{
  g_free (state->trace_path);
  g_free (state->model_path);
  g_free (state->model);
  g_free (state->draft);
  g_ptr_array_unref (state->statements);
  g_ptr_array_unref (state->source_folders);
  g_free (state->match);
  g_free (state->page);
  g_free (state->time);
  g_free (state->lanes);
  g_array_unref (state->folds);
  clew_choice_clear (&state->choice);
  g_free (state);
}

static GFile *
folder_of (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return g_file_new_for_path (folder);
}

/* Writing */

static void
append_attribute (GString *xml, const char *name, const char *value)
{
  g_autofree char *attribute = NULL;

  if (value == NULL)
    return;
  attribute = g_markup_printf_escaped (" %s=\"%s\"", name, value);
  g_string_append (xml, attribute);
}

static void
append_index (GString *xml, const char *name, guint32 index)
{
  if (index != CLEW_NONE)
    g_string_append_printf (xml, " %s=\"%u\"", name, index);
}

/* A path is any bytes, and XML is text, so it is escaped as in a URI. */
static void
append_path (GString *xml, const char *element, const char *path, GFile *folder)
{
  g_autoptr (GFile) file = NULL;
  g_autofree char *relative = NULL;
  g_autofree char *href = NULL;

  if (path == NULL)
    return;
  file = g_file_new_for_path (path);
  relative = g_file_equal (folder, file) ? g_strdup (".") : g_file_get_relative_path (folder, file);
  href = g_uri_escape_string (relative != NULL ? relative : path, "/", TRUE);
  g_string_append_printf (xml, "  <%s href=\"%s\"/>\n", element, href);
}

static void
append_text (GString *xml, const char *element, const char *text)
{
  g_autoptr (GString) lines = NULL;
  g_autofree char *printable = NULL;
  g_autofree char *line = NULL;

  if (text == NULL)
    return;
  /* XML has no way to write control characters. */
  lines = g_string_new (text);
  g_string_replace (lines, "\r\n", "\n", 0);
  g_strdelimit (lines->str, "\r\f\v", '\n');
  printable = clew_printable (lines->str);
  line = g_markup_printf_escaped ("  <%s>%s</%s>\n", element, printable, element);
  g_string_append (xml, line);
}

static void
append_view (GString *xml, const ClewState *state)
{
  g_string_append (xml, "  <view");
  append_attribute (xml, "match", state->match);
  append_attribute (xml, "page", state->page);
  append_attribute (xml, "time", state->time);
  append_attribute (xml, "lanes", state->lanes);
  append_index (xml, "zoom", (guint32) (state->zoom * 100 + 0.5));
  append_index (xml, "nodes", state->n_nodes);
  append_index (xml, "events", state->n_events);
  append_index (xml, "selection", state->selection);
  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    append_attribute (xml, switches[i].name, state->parts & switches[i].part ? NULL : "off");
  g_string_append (xml, "/>\n");

  CLEW_FOREACH (const ClewFoldState, fold, state->folds)
    {
      g_string_append_printf (xml, "  <fold node=\"%u\" state=\"%s\"", fold->node,
                              clew_fold_names[fold->fold]);
      if (fold->levels == CLEW_ALL_LEVELS)
        append_attribute (xml, "levels", "all");
      else if (fold->levels > 0)
        append_index (xml, "levels", fold->levels);
      append_index (xml, "position", fold->position);
      g_string_append (xml, "/>\n");
    }
}

static void
append_choice (GString *xml, const ClewChoice *choice)
{
  g_autofree char *text = NULL;

  if (choice->kind == CLEW_SELECTED_NODE)
    return;
  if (choice->text != NULL)
    text = g_uri_escape_string (choice->text, "/ ", TRUE);
  g_string_append (xml, "  <choice");
  append_attribute (xml, "kind", clew_selection_kind_to_name (choice->kind));
  append_attribute (xml, "text", text);
  g_string_append (xml, " numbers=\"");
  for (guint i = 0; i < choice->numbers->len; i++)
    g_string_append_printf (xml, "%s%d", i > 0 ? " " : "",
                            (gint32) CLEW_INDEX (choice->numbers, i));
  g_string_append (xml, "\"/>\n");
}

gboolean
clew_state_save (const ClewState *state, const char *path, GError **error)
{
  g_autoptr (GFile) folder = folder_of (path);
  g_autoptr (GString) xml = g_string_new ("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");

  g_string_append_printf (xml, "<" ROOT " version=\"%d\">\n", VERSION);
  append_path (xml, "trace", state->trace_path, folder);
  append_path (xml, "model-file", state->model_path, folder);
  for (guint i = 0; i < state->source_folders->len; i++)
    append_path (xml, "source-folder", state->source_folders->pdata[i], folder);
  append_text (xml, "model", state->model);
  append_text (xml, "draft", state->draft);
  for (guint i = 0; i < state->statements->len; i++)
    append_text (xml, "statement", state->statements->pdata[i]);
  append_view (xml, state);
  append_choice (xml, &state->choice);
  if (!clew_period_is_whole (state->period))
    g_string_append_printf (
        xml, "  <period from=\"%" G_GINT64_FORMAT "\" to=\"%" G_GINT64_FORMAT "\"/>\n",
        state->period.begin, state->period.end);
  g_string_append (xml, "</" ROOT ">\n");
  return clew_save_text (path, xml->str, error);
}

/* Reading. Unknown elements and attributes are passed over, so that version 1 can grow. */

typedef struct
{
  ClewState *state;
  GFile *folder;
  guint depth;
  GString *text;      /* of the element being read */
  const char **names; /* and its attributes */
  const char **values;
} Reader;

#define REFUSE(error, ...) clew_fail_with (error, CLEW_ERROR_USAGE, __VA_ARGS__)

static const char *
attribute (const Reader *reader, const char *name)
{
  for (guint i = 0; reader->names[i] != NULL; i++)
    if (g_str_equal (reader->names[i], name))
      return reader->values[i];
  return NULL;
}

/* Leaves @number alone if the attribute is absent. */
static gboolean
read_number (const Reader *reader, const char *name, guint32 *number, GError **error)
{
  const char *text = attribute (reader, name);
  guint64 value;

  if (text == NULL)
    return TRUE;
  if (!g_ascii_string_to_unsigned (text, 10, 0, CLEW_NONE - 1, &value, NULL))
    return REFUSE (error, _ ("%s=\"%s\" is not a whole number in range"), name, text);
  *number = value;
  return TRUE;
}

static char *
read_path (const Reader *reader, GError **error)
{
  g_autofree char *path = g_uri_unescape_string (attribute (reader, "href"), NULL);

  if (path == NULL)
    {
      REFUSE (error, _ ("the attribute href is missing or wrongly escaped"));
      return NULL;
    }
  return g_canonicalize_filename (path, g_file_peek_path (reader->folder));
}

static void
replace (char **field, char *value)
{
  g_free (*field);
  *field = value;
}

static void
read_root (Reader *reader, const char *element, GError **error)
{
  guint32 version = 0;

  if (!g_str_equal (element, ROOT))
    REFUSE (error, _ ("not a saved window: expected <%s>, found <%s>"), ROOT, element);
  else if (!read_number (reader, "version", &version, error))
    return;
  else if (version == 0)
    REFUSE (error, _ ("<%s> has no version"), ROOT);
  else if (version > VERSION)
    REFUSE (error, _ ("it is of version %u, and this Clew reads up to version %d"), version,
            VERSION);
}

static void
read_trace (Reader *reader, GError **error)
{
  replace (&reader->state->trace_path, read_path (reader, error));
}

static void
read_model_file (Reader *reader, GError **error)
{
  replace (&reader->state->model_path, read_path (reader, error));
}

static void
read_source_folder (Reader *reader, GError **error)
{
  g_ptr_array_add (reader->state->source_folders, read_path (reader, error));
}

static void
read_view (Reader *reader, GError **error)
{
  ClewState *state = reader->state;
  guint32 percent = 100;

  replace (&state->match, g_strdup (attribute (reader, "match")));
  replace (&state->page, g_strdup (attribute (reader, "page")));
  replace (&state->time, g_strdup (attribute (reader, "time")));
  replace (&state->lanes, g_strdup (attribute (reader, "lanes")));
  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    if (g_strcmp0 (attribute (reader, switches[i].name), "off") == 0)
      state->parts &= ~switches[i].part;
  if (read_number (reader, "nodes", &state->n_nodes, error)
      && read_number (reader, "events", &state->n_events, error)
      && read_number (reader, "selection", &state->selection, error)
      && read_number (reader, "zoom", &percent, error))
    state->zoom = CLAMP (percent, 1, MAX_ZOOM_PERCENT) / 100.0;
}

static void
read_fold (Reader *reader, GError **error)
{
  ClewFoldState fold = { CLEW_NONE, CLEW_FOLD_AUTOMATIC, CLEW_ALL_LEVELS, CLEW_NONE };

  for (ClewFold known = 0; known < CLEW_N_FOLDS; known++)
    if (g_strcmp0 (attribute (reader, "state"), clew_fold_names[known]) == 0)
      fold.fold = known;
  if (g_strcmp0 (attribute (reader, "levels"), "all") != 0)
    {
      fold.levels = 0;
      if (!read_number (reader, "levels", &fold.levels, error))
        return;
    }
  if (read_number (reader, "node", &fold.node, error)
      && read_number (reader, "position", &fold.position, error) && fold.node != CLEW_NONE)
    g_array_append_val (reader->state->folds, fold);
}

static gboolean
parse_signed (const char *name, const char *text, gint64 least, gint64 most, gint64 *number,
              GError **error)
{
  return (text != NULL && g_ascii_string_to_signed (text, 10, least, most, number, NULL))
         || REFUSE (error, _ ("%s=\"%s\" is not a whole number in range"), name,
                    text != NULL ? text : "");
}

static void
read_choice (Reader *reader, GError **error)
{
  ClewSelectionKind kind = clew_selection_kind_from_name (attribute (reader, "kind"));
  g_autofree char *text = g_uri_unescape_string (attribute (reader, "text"), NULL);
  g_auto (GStrv) words = NULL;
  ClewChoice *choice = &reader->state->choice;
  gint64 number;

  if (kind == CLEW_SELECTED_NODE || attribute (reader, "numbers") == NULL)
    return;
  words = g_strsplit (attribute (reader, "numbers"), " ", -1);
  clew_choice_clear (choice);
  *choice = clew_choice_make (kind, NULL, 0, text);
  for (char **word = words;
       *word != NULL && parse_signed ("numbers", *word, -1, G_MAXINT32, &number, error); word++)
    clew_indices_add (choice->numbers, (guint32) number);
}

static void
read_period (Reader *reader, GError **error)
{
  ClewPeriod *period = &reader->state->period;

  if (parse_signed ("from", attribute (reader, "from"), -CLEW_MAX_TIME, 2 * CLEW_MAX_TIME - 1,
                    &period->begin, error))
    parse_signed ("to", attribute (reader, "to"), period->begin + 1, G_MAXINT64, &period->end,
                  error);
}

static void
start_element (GMarkupParseContext *context, const char *element, const char **names,
               const char **values, gpointer data, GError **error)
{
  static const struct
  {
    const char *name;
    void (*read) (Reader *reader, GError **error);
  } elements[] = {
    { "trace", read_trace },   { "model-file", read_model_file },       { "view", read_view },
    { "fold", read_fold },     { "source-folder", read_source_folder }, { "choice", read_choice },
    { "period", read_period },
  };
  Reader *reader = data;

  reader->names = names;
  reader->values = values;
  g_string_truncate (reader->text, 0);
  if (++reader->depth == 1)
    read_root (reader, element, error);
  for (gsize i = 0; reader->depth == 2 && i < G_N_ELEMENTS (elements); i++)
    if (g_str_equal (element, elements[i].name))
      elements[i].read (reader, error);
}

static void
add_text (GMarkupParseContext *context, const char *text, gsize length, gpointer data,
          GError **error)
{
  g_string_append_len (((Reader *) data)->text, text, (gssize) length);
}

static void
end_element (GMarkupParseContext *context, const char *element, gpointer data, GError **error)
{
  Reader *reader = data;

  if (reader->depth-- != 2)
    return;
  if (g_str_equal (element, "model"))
    replace (&reader->state->model, g_strdup (reader->text->str));
  else if (g_str_equal (element, "draft"))
    replace (&reader->state->draft, g_strdup (reader->text->str));
  else if (g_str_equal (element, "statement"))
    g_ptr_array_add (reader->state->statements, g_strdup (reader->text->str));
}

ClewState *
clew_state_load (const char *path, GError **error)
{
  static const GMarkupParser parser = { start_element, end_element, add_text };
  g_autofree char *xml = clew_text_load (path, error);
  g_autoptr (ClewState) state = clew_state_new ();
  g_autoptr (GFile) folder = folder_of (path);
  g_autoptr (GString) text = g_string_new (NULL);
  Reader reader = { state, folder, .text = text };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &reader, NULL);
  int line;
  int column;

  if (xml == NULL)
    return NULL;
  if (g_markup_parse_context_parse (context, xml, -1, error)
      && g_markup_parse_context_end_parse (context, error))
    return g_steal_pointer (&state);
  g_markup_parse_context_get_position (context, &line, &column);
  g_prefix_error (error, "%s:%d:%d: ", path, line, column);
  return NULL;
}

gboolean
clew_state_sniff (const char *path)
{
  char start[256] = "";
  FILE *file;

  if (g_str_has_suffix (path, CLEW_STATE_SUFFIX))
    return TRUE;
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR) || (file = g_fopen (path, "re")) == NULL)
    return FALSE;
  start[fread (start, 1, sizeof start - 1, file)] = '\0';
  fclose (file);
  return strstr (start, "<" ROOT " ") != NULL;
}
