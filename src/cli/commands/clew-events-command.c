#include "clew-events-command.h"

#include "clew-commands.h"
#include "clew-last-calls.h"
#include "clew-ranks.h"

static char *rank_set;
static char *range;
static gboolean as_summary;
static gboolean as_json;

void
clew_event_choice_foreach (const ClewEventChoice *choice, ClewEventFunc func, gpointer data)
{
  const ClewTrace *trace = choice->trace;

  CLEW_FOREACH_INDEX (rank, choice->ranks)
    {
      guint32 n_events = clew_trace_n_events_on (trace, rank);

      for (guint32 index = choice->first; index < n_events && index <= choice->last; index++)
        func (trace, clew_trace_first_event (trace, rank) + index, data);
    }
}

/* Returns: (transfer none): the events at the other end of a message, CLEW_NONE where missing. */
static const guint32 *
get_partners (const ClewTrace *trace, guint32 event, guint32 *n_partners)
{
  ClewKind kind = clew_trace_shape (trace, event)->kind;

  if (kind == CLEW_KIND_SEND || kind == CLEW_KIND_MULTICAST)
    return clew_trace_receives (trace, event, n_partners);
  *n_partners = kind == CLEW_KIND_RECEIVE;
  return &clew_trace_event (trace, event)->partner;
}

static void
append_partner (GString *cell, const ClewTrace *trace, guint32 event)
{
  guint32 n_partners;
  const guint32 *partners = get_partners (trace, event, &n_partners);

  if (!clew_trace_is_paired (trace, event))
    g_string_append (cell, _ ("unpaired"));
  else if (n_partners == 1)
    g_string_append_printf (cell, "%u:%u", clew_trace_rank_of (trace, partners[0]),
                            clew_trace_index_of (trace, partners[0]));
}

static const ClewGridColumn columns[] = {
  { N_ ("rank"), TRUE },     { N_ ("index"), TRUE },
  { N_ ("event") },          { N_ ("details") },
  { N_ ("partner") },        { N_ ("comm"), TRUE },
  { N_ ("size"), TRUE },     { N_ ("time"), TRUE },
  { N_ ("duration"), TRUE }, { N_ ("thread"), TRUE },
  { N_ ("call") },           { N_ ("source") },
  { N_ ("function") },       { NULL },
};

static void
add_row (const ClewTrace *trace, guint32 event, gpointer grid)
{
  const ClewShape *shape = clew_trace_shape (trace, event);
  ClewCall call = clew_trace_event_call (trace, event);

  clew_grid_number (grid, shape->rank);
  clew_grid_number (grid, clew_trace_index_of (trace, event));
  clew_grid_text (grid, shape->name);
  clew_append_peers (clew_grid_cell (grid), trace, shape);
  append_partner (clew_grid_cell (grid), trace, event);
  clew_grid_unless_zero (grid, clew_trace_comm (trace, shape->comm)->id);
  clew_grid_unless_zero (grid, shape->size);
  clew_grid_seconds (grid, call.begin);
  clew_grid_seconds (grid, call.duration);
  clew_grid_unless_zero (grid, call.signature->thread);
  clew_grid_text (grid, call.signature->name);
  clew_grid_site (grid, clew_trace_site (trace, call.signature->site));
  clew_grid_end_row (grid);
}

static void
fill_grid (ClewGrid *grid, gconstpointer choice)
{
  clew_event_choice_foreach (choice, add_row, grid);
}

static void
json_partners (ClewJson *json, const ClewTrace *trace, guint32 event)
{
  guint32 n_partners;
  const guint32 *partners = get_partners (trace, event, &n_partners);

  clew_json_boolean (json, "paired", clew_trace_is_paired (trace, event));
  clew_json_begin_array (json, "partners");
  for (guint32 i = 0; i < n_partners; i++)
    if (partners[i] != CLEW_NONE)
      {
        clew_json_begin_object (json, NULL);
        clew_json_unsigned (json, "rank", clew_trace_rank_of (trace, partners[i]));
        clew_json_unsigned (json, "index", clew_trace_index_of (trace, partners[i]));
        clew_json_end_object (json);
      }
  clew_json_end_array (json);
}

static void
json_event (const ClewTrace *trace, guint32 event, gpointer json)
{
  const ClewShape *shape = clew_trace_shape (trace, event);
  ClewCall call = clew_trace_event_call (trace, event);

  clew_json_begin_object (json, NULL);
  clew_json_unsigned (json, "rank", shape->rank);
  clew_json_unsigned (json, "index", clew_trace_index_of (trace, event));
  clew_json_string (json, "name", shape->name);
  clew_json_shape (json, trace, shape);
  if (shape->kind != CLEW_KIND_COLLECTIVE && shape->kind != CLEW_KIND_USER)
    json_partners (json, trace, event);
  clew_json_unsigned (json, "thread", call.signature->thread);
  if (call.signature->name != NULL)
    clew_json_string (json, "call", call.signature->name);
  if (call.begin != CLEW_NO_TIME)
    clew_json_seconds (json, "time", call.begin);
  if (call.duration != CLEW_NO_TIME)
    clew_json_seconds (json, "duration", call.duration);
  clew_json_site (json, trace, call.signature->site);
  clew_json_end_object (json);
}

static void
print_json (const ClewEventChoice *choice)
{
  g_autoptr (ClewStandings) standings = clew_standings_new (choice->trace);
  ClewJson json = { stdout };

  clew_json_begin_object (&json, NULL);
  if (as_summary)
    clew_events_summarize (choice, &json);
  else
    {
      clew_json_begin_array (&json, "events");
      clew_event_choice_foreach (choice, json_event, &json);
      clew_json_end_array (&json);
    }
  clew_last_calls_to_json (&json, standings, choice->ranks);
  clew_json_end_object (&json);
}

static void
print_text (const ClewEventChoice *choice)
{
  g_autoptr (ClewStandings) standings = clew_standings_new (choice->trace);

  if (as_summary)
    clew_events_summarize (choice, NULL);
  else
    clew_grid_print (columns, fill_grid, choice);
  clew_last_calls_print (standings, choice->ranks);
}

/* An empty @text leaves @bound as it is. */
static gboolean
parse_bound (char *text, guint32 *bound)
{
  guint64 value = *bound;

  if (*g_strstrip (text) != '\0'
      && !g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT64, &value, NULL))
    return FALSE;
  *bound = MIN (value, G_MAXUINT32);
  return TRUE;
}

static gboolean
parse_range (const char *text, ClewEventChoice *choice)
{
  g_auto (GStrv) bounds = g_strsplit (text, "..", 2);

  return bounds[0] != NULL && parse_bound (bounds[0], &choice->first)
         && parse_bound (bounds[bounds[1] != NULL], &choice->last) && choice->first <= choice->last;
}

static int
run (char **operands)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewTrace) trace = NULL;
  g_autoptr (GArray) ranks = NULL;
  ClewEventChoice choice = { .last = G_MAXUINT32 };

  if (range != NULL && !parse_range (range, &choice))
    return clew_cli_refuse (_ ("--range: \"%s\" is not a range of indices, such as 10..20 or 10.."),
                            range);
  trace = clew_cli_open_trace (operands[0], &error);
  if (trace == NULL)
    return clew_cli_fail (error);
  ranks = clew_ranks_parse (rank_set != NULL ? rank_set : "all", trace->n_ranks, &error);
  if (ranks == NULL)
    return clew_cli_refuse ("--rank: %s", error->message);
  choice.trace = trace;
  choice.ranks = ranks;
  (as_json ? print_json : print_text) (&choice);
  return CLEW_EXIT_OK;
}

static const GOptionEntry options[] = {
  { "rank", 0, 0, G_OPTION_ARG_STRING, &rank_set, N_ ("Only these ranks, such as 0,4..7"),
    N_ ("SET") },
  { "range", 0, 0, G_OPTION_ARG_STRING, &range,
    N_ ("Only the events with these indices on their ranks"), "A..B" },
  { "summary", 0, 0, G_OPTION_ARG_NONE, &as_summary,
    N_ ("Sum up the tags, communicators and call sites") },
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print JSON") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_events_command = {
  .name = "events",
  .arguments = N_ ("TRACE"),
  .summary = N_ ("List a trace's events"),
  .example = "clew events gauss.trace --rank 0..3 --range 0..20",
  .options = options,
  .min_operands = 1,
  .max_operands = 1,
  .run = run,
};
