#include "clew-write-chain.h"

#include "clew-columns.h"
#include "clew-formula.h"
#include "clew-ranks.h"
#include "clew-roles.h"

/* A chain of more characters than this is a list of events, and no description of them. */
#define LONGEST_CHAIN 900

/* Roles with more symbols than this in all are not worth lining up. */
#define MOST_SYMBOLS 5000

typedef struct
{
  const ClewStructure *structure;
  const ClewMotif *motif;
  ClewRepetitionRule repetition;
} Pen;

static void
append_texts (GString *out, const ClewEventSymbol *symbol, const char *separator)
{
  g_string_append (out, symbol->texts->len > 1 ? "(" : "");
  for (guint i = 0; i < symbol->texts->len; i++)
    g_string_append_printf (out, "%s%s", i > 0 ? separator : "", (char *) symbol->texts->pdata[i]);
  g_string_append (out, symbol->texts->len > 1 ? ")" : "");
}

void
clew_event_symbol_append (GString *out, const ClewEventSymbol *symbol)
{
  append_texts (out, symbol, " | ");
}

static void
append_route (GString *out, const ClewRoute *route)
{
  gint32 offset = route->operands[CLEW_RULE_OFFSET];

  if (route->rules & 1 << CLEW_RULE_SAME)
    g_string_append_printf (out, "[peer == %d]", route->operands[CLEW_RULE_SAME]);
  else if (route->rules & 1 << CLEW_RULE_OFFSET && offset == 0)
    g_string_append (out, "[peer == pid]");
  else if (route->rules & 1 << CLEW_RULE_OFFSET)
    g_string_append_printf (out, "[peer == (pid %c %d) mod nprocs]", offset < 0 ? '-' : '+',
                            ABS (offset));
  else if (route->rules & 1 << CLEW_RULE_XOR)
    g_string_append_printf (out, "[peer == xor(pid, %d)]", route->operands[CLEW_RULE_XOR]);
}

static void append_terms (GString *out, const Pen *pen, guint32 body);

static void
append_what (GString *out, const Pen *pen, guint32 what)
{
  if (what & CLEW_BODY)
    {
      append_terms (g_string_append_c (out, '('), pen, what);
      g_string_append_c (out, ')');
      return;
    }
  clew_event_symbol_append (out, clew_alphabet_symbol (pen->structure->alphabet, what));
  for (guint i = 0; i < pen->motif->routes->len && out->str[out->len - 1] != ']'; i++)
    if (g_array_index (pen->motif->routes, ClewRoute, i).symbol == what)
      append_route (out, &g_array_index (pen->motif->routes, ClewRoute, i));
}

static void
append_repeat (GString *out, const Pen *pen, ClewTerm term)
{
  if (clew_term_is_free (pen->structure, term, pen->repetition))
    g_string_append_c (out, '*');
  else if (term.count > 1)
    g_string_append_printf (out, "^%u", term.count);
}

static void
append_term (GString *out, const Pen *pen, ClewTerm term)
{
  const ClewEventSymbol *symbol =
      term.what & CLEW_BODY ? NULL : clew_alphabet_symbol (pen->structure->alphabet, term.what);

  if (symbol != NULL && symbol->shuffled && pen->motif->is_plain
      && term.count % symbol->texts->len == 0)
    {
      append_texts (out, symbol, " & ");
      term.count /= symbol->texts->len;
    }
  else
    append_what (out, pen, term.what);
  append_repeat (out, pen, term);
}

static void
append_terms (GString *out, const Pen *pen, guint32 body)
{
  const GArray *terms = clew_grammar_terms (pen->structure->chains, body);

  for (guint i = 0; i < terms->len; i++)
    append_term (g_string_append (out, i > 0 ? " " : ""), pen, CLEW_TERM (terms, i));
}

static GArray *
list_ranks (const ClewMotif *motif)
{
  GArray *ranks = clew_indices_new ();

  for (guint32 rank = 0; motif->lengths != NULL && rank < motif->n_ranks; rank++)
    clew_indices_add (ranks, rank);
  for (guint i = 0; i < motif->assignments->len; i++)
    clew_indices_add (ranks, g_array_index (motif->assignments, ClewRoleAssignment, i).rank);
  return ranks;
}

/* Appends "^(...)", which gives each rank its role's entry in @counts. */
static void
append_counts (GString *out, const ClewMotif *motif, const guint32 *counts)
{
  g_autoptr (GArray) ranks = list_ranks (motif);
  g_autoptr (GArray) values = clew_indices_new ();

  for (guint i = 0; i < ranks->len; i++)
    clew_indices_add (values,
                      counts[motif->lengths != NULL
                                 ? i
                                 : g_array_index (motif->assignments, ClewRoleAssignment, i).role]);
  clew_append_formula (g_string_append (out, "^("), ranks, CLEW_INDICES (values), motif->n_ranks);
  g_string_append_c (out, ')');
}

/* Sets @has to 1 for each role that has @column. Returns: their count, or 0 if they disagree. */
static guint32
common_count (const ClewCountedTerm *column, guint n_roles, guint32 *has)
{
  guint32 least = G_MAXUINT32, most = 0;

  for (guint role = 0; role < n_roles; role++)
    if ((has[role] = column->counts[role] > 0))
      {
        least = MIN (least, column->counts[role]);
        most = MAX (most, column->counts[role]);
      }
  return least == most ? most : 0;
}

/* Appends the columns from @first on that the same roles have. Returns: how many they are. */
static guint
append_columns (GString *out, const Pen *pen, const GPtrArray *columns, guint first)
{
  guint n_roles = pen->motif->roles->len;
  g_autofree guint32 *has = g_new (guint32, n_roles);
  g_autofree guint32 *next_has = g_new (guint32, n_roles);
  const ClewCountedTerm *column = columns->pdata[first];
  guint32 count = common_count (column, n_roles, has);
  gsize start = out->len;
  guint end = first + 1, n_having = 0;

  if (count == 0)
    {
      append_what (out, pen, column->what);
      append_counts (out, pen->motif, column->counts);
      return 1;
    }
  append_term (out, pen, (ClewTerm){ column->what, count });
  for (guint32 next; end < columns->len; end++)
    {
      column = columns->pdata[end];
      next = common_count (column, n_roles, next_has);
      if (next == 0 || memcmp (has, next_has, n_roles * sizeof *has) != 0)
        break;
      append_term (g_string_append_c (out, ' '), pen, (ClewTerm){ column->what, next });
    }
  for (guint role = 0; role < n_roles; role++)
    n_having += has[role];
  if (n_having < n_roles && (end > first + 1 || count > 1))
    g_string_append_c (g_string_insert_c (out, (gssize) start, '('), ')');
  if (n_having < n_roles)
    append_counts (out, pen->motif, has);
  return end - first;
}

/* One sequence for all the ranks, with counts that depend on the rank. */
static void
append_lined_up (GString *out, const Pen *pen)
{
  g_autoptr (GArray) bodies = clew_indices_new ();
  g_autoptr (GPtrArray) columns = NULL;

  for (guint role = 0; role < pen->motif->roles->len; role++)
    clew_indices_add (bodies, clew_motif_role (pen->motif, role)->body);
  columns = clew_line_up (pen->structure->chains, CLEW_INDICES (bodies), bodies->len);
  for (guint i = 0; i < columns->len;)
    i += append_columns (g_string_append (out, i > 0 ? " " : ""), pen, columns, i);
}

void
clew_motif_append_chain (GString *out, const ClewStructure *structure, const ClewMotif *motif)
{
  Pen pen = { structure, motif, CLEW_REPETITION_RULE_EXACT };

  if (!motif->is_reassigned && !(motif->is_plain && motif->kind == CLEW_PHASE_COLLECTIVE))
    append_lined_up (out, &pen);
  else
    for (guint role = 0; role < motif->roles->len; role++)
      append_terms (g_string_append (out, role > 0 ? " | " : ""), &pen,
                    clew_motif_role (motif, role)->body);
}

static const char *
name_after (const char *function, const char *fallback)
{
  return clew_name_of_function (function) != NULL ? clew_name_of_function (function) : fallback;
}

/* Each outermost loop gets a name, so that each of its rounds is a node. */
static void
append_role (GString *out, ClewDraft *draft, const Pen *pen, guint32 body, const char *role_name)
{
  const GArray *terms = clew_grammar_terms (pen->structure->chains, body);
  g_autofree char *wish = g_strconcat (role_name, "_round", NULL);

  for (guint i = 0; i < terms->len; i++)
    {
      ClewTerm term = CLEW_TERM (terms, i);
      g_autoptr (GString) round = g_string_new (NULL);
      const char *name;

      g_string_append (out, i == 0                                        ? ""
                            : pen->repetition == CLEW_REPETITION_RULE_BAG ? " | "
                                                                          : " ");
      if (!(term.what & CLEW_BODY))
        {
          append_term (out, pen, term);
          continue;
        }
      name = clew_draft_take_name (draft, wish);
      append_terms (round, pen, term.what);
      clew_draft_define (draft, "ch", name, round->str);
      append_repeat (g_string_append (out, name), pen, term);
    }
}

static void
append_elastic (GString *out, ClewDraft *draft, const ClewStructure *structure,
                const ClewMotif *motif)
{
  g_autofree guint32 *has = g_new0 (guint32, motif->roles->len);

  for (guint i = 0; i < motif->roles->len; i++)
    {
      const ClewRole *role = clew_motif_role (motif, i);
      const char *name = clew_draft_take_name (
          draft, name_after (role->function,
                             role->repetition == CLEW_REPETITION_RULE_EXACT ? "master" : "worker"));
      g_autoptr (GString) chain = g_string_new (NULL);

      append_role (chain, draft, &(Pen){ structure, motif, role->repetition }, role->body, name);
      if (role->repetition == CLEW_REPETITION_RULE_BAG)
        {
          clew_draft_comment (draft, _ ("No structure was found in the order of these events."));
          g_string_append (g_string_prepend_c (chain, '('), ")*");
        }
      clew_draft_define (draft, "ch", name, chain->str);
      g_string_append_printf (out, "%s%s", i > 0 ? " " : "", name);
      has[i] = 1;
      if (motif->roles->len > 1)
        append_counts (out, motif, has);
      has[i] = 0;
    }
}

/* Says only how many events each rank has. */
static void
append_rough (GString *out, ClewDraft *draft, const ClewStructure *structure,
              const ClewMotif *motif)
{
  g_autoptr (GArray) lengths =
      motif->lengths != NULL ? g_array_ref (motif->lengths) : clew_indices_new ();

  for (guint i = 0; i < motif->roles->len; i++)
    clew_indices_add (lengths,
                      clew_grammar_length (structure->chains, clew_motif_role (motif, i)->body));
  clew_draft_comment (draft, _ ("No structure was found here: only the events are counted."));
  append_counts (g_string_append (out, "any"), motif, CLEW_INDICES (lengths));
}

const char *
clew_motif_word (const ClewStructure *structure, const ClewMotif *motif)
{
  guint32 what;

  if (motif->roles->len == 0)
    return "irregular";
  for (what = clew_motif_role (motif, 0)->body; what & CLEW_BODY;)
    what = CLEW_TERM (clew_grammar_terms (structure->chains, what), 0).what;
  return name_after (clew_alphabet_symbol (structure->alphabet, what)->word, "exchange");
}

const char *
clew_motif_name (const ClewStructure *structure, const ClewMotif *motif)
{
  /* Its roles have the functions' names. */
  if (motif->kind == CLEW_PHASE_ELASTIC)
    return "farm";
  return name_after (motif->function, clew_motif_word (structure, motif));
}

/* A function's second phase is told from its first by what it does. */
static const char *
take_name (ClewDraft *draft, const ClewStructure *structure, const ClewMotif *motif)
{
  const char *name = clew_motif_name (structure, motif);
  const char *word = clew_motif_word (structure, motif);
  g_autofree char *longer = g_strjoin ("_", name, word, NULL);
  gboolean is_taken = g_hash_table_contains (draft->names, g_intern_string (name));

  return clew_draft_take_name (
      draft, is_taken && motif->kind == CLEW_PHASE_COLLECTIVE && !g_str_equal (name, word) ? longer
                                                                                           : name);
}

const char *
clew_motif_define (ClewDraft *draft, const ClewStructure *structure, const ClewMotif *motif)
{
  g_autoptr (GString) chain = g_string_new (NULL);
  g_autoptr (GArray) ranks = list_ranks (motif);
  const char *name;
  guint64 n_symbols = 0;

  for (guint i = 0; i < motif->roles->len; i++)
    n_symbols += clew_grammar_size (structure->chains, clew_motif_role (motif, i)->body);
  if (motif->kind == CLEW_PHASE_ELASTIC)
    append_elastic (chain, draft, structure, motif);
  else if (motif->lengths == NULL && (motif->is_reassigned || n_symbols <= MOST_SYMBOLS))
    clew_motif_append_chain (chain, structure, motif);
  if (chain->len == 0
      || (chain->len > LONGEST_CHAIN && !motif->is_reassigned && motif->kind != CLEW_PHASE_ELASTIC))
    append_rough (g_string_truncate (chain, 0), draft, structure, motif);

  if (motif->has_everyone || motif->lengths != NULL)
    g_string_append (chain, " onall PROCS");
  else
    {
      clew_ranks_append_folded (g_string_append (chain, " onall {"), CLEW_INDICES (ranks),
                                ranks->len, G_MAXUINT);
      g_string_append_c (chain, '}');
    }
  name = take_name (draft, structure, motif);
  clew_draft_define (draft, "pch", name, chain->str);
  return name;
}
