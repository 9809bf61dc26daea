/* Statements. */

#include "clew-parser-private.h"

static char *
suggest_among (const ClewToken *token, const char *const *words)
{
  g_autoptr (GPtrArray) known = g_ptr_array_new ();

  for (; token->kind == CLEW_TOKEN_NAME && *words != NULL; words++)
    g_ptr_array_add (known, (gpointer) *words);
  return clew_suggest (token->kind == CLEW_TOKEN_NAME ? token->text : "", known);
}

void
clew_parser_expected (ClewParser *parser, const char *wanted)
{
  const ClewToken *token = parser->token;
  g_autofree char *found = clew_span_text (token->span);
  g_autofree char *hint = suggest_among (token, clew_keywords);

  if (token->kind == CLEW_TOKEN_END)
    clew_fault_set (parser->fault, token->span, _ ("expected %s, but the text ends here"), wanted);
  else if (token->kind == CLEW_TOKEN_KEYWORD)
    clew_fault_set (parser->fault, token->span,
                    _ ("expected %s, but found the reserved word \"%s\""), wanted, found);
  else
    clew_fault_set (parser->fault, token->span, _ ("expected %s, but found \"%s\"%s"), wanted,
                    found, hint);
}

static gboolean
refuse (ClewParser *parser, const char *wanted)
{
  clew_parser_expected (parser, wanted);
  return FALSE;
}

gboolean
clew_parser_expect (ClewParser *parser, const char *text)
{
  g_autofree char *quoted = NULL;

  if (clew_parser_accept (parser, text))
    return TRUE;
  quoted = g_strdup_printf ("\"%s\"", text);
  return refuse (parser, quoted);
}

gboolean
clew_parser_descend (ClewParser *parser)
{
  if (++parser->depth > CLEW_MAX_DEPTH)
    return clew_fail (parser->fault, parser->token->span, _ ("this is nested more than %d deep"),
                      CLEW_MAX_DEPTH);
  return TRUE;
}

/* @reserved (nullable) is the one reserved word that will do as well. */
static gboolean
parse_name (ClewParser *parser, ClewName *name, const char *reserved)
{
  if (parser->token->kind != CLEW_TOKEN_NAME
      && (reserved == NULL || !clew_token_is (parser->token, reserved)))
    return refuse (parser, _ ("a name"));
  *name = clew_parser_take (parser);
  return TRUE;
}

static gboolean
parse_defined_name (ClewParser *parser, ClewStatement *statement)
{
  return parse_name (parser, &statement->name, NULL) && clew_parser_expect (parser, "=");
}

static gboolean
parse_expr_into (ClewParser *parser, ClewExpr **expr)
{
  return (*expr = clew_parse_expr (parser)) != NULL;
}

static gboolean
at_integer (const ClewParser *parser)
{
  return parser->token->kind == CLEW_TOKEN_LITERAL
         && parser->token->value.type == CLEW_SCALAR_INTEGER;
}

/* Parses what follows a "{". */
static gboolean
parse_ranges (ClewParser *parser, ClewRange **link)
{
  do
    {
      ClewRange *range = *link = clew_arena_new (parser->arena, ClewRange);

      link = &range->next;
      if (!parse_expr_into (parser, &range->first))
        return FALSE;
      if (clew_parser_accept (parser, "..")
          && (!parse_expr_into (parser, &range->last)
              || (clew_parser_accept (parser, "by") && !parse_expr_into (parser, &range->step))))
        return FALSE;
    }
  while (clew_parser_accept (parser, ","));
  return clew_parser_expect (parser, "}");
}

static gboolean
parse_set (ClewParser *parser, ClewSetSyntax *set)
{
  const ClewToken *first = parser->token;

  if (first->kind == CLEW_TOKEN_NAME || clew_token_is (first, "PROCS"))
    set->name = clew_parser_take (parser);
  else if (!clew_parser_accept (parser, "{"))
    return refuse (parser, _ ("a set of ranks: a name, PROCS, or ranges such as {0..7}"));
  else if (!parse_ranges (parser, &set->ranges))
    return FALSE;
  set->span = clew_parser_span_from (parser, first);
  return TRUE;
}

static gboolean
parse_tag (ClewParser *parser, ClewStatement *statement)
{
  /* Tag names are a namespace of their own, so "left" and "right" will do. */
  const char *reserved = parser->token->kind == CLEW_TOKEN_KEYWORD ? parser->token->text : NULL;

  if (!parse_name (parser, &statement->name, reserved) || !clew_parser_expect (parser, "="))
    return FALSE;
  if (at_integer (parser))
    {
      statement->set.ranges = clew_arena_new (parser->arena, ClewRange);
      statement->set.ranges->first = clew_parse_atom (parser);
    }
  else if (!clew_parser_accept (parser, "{"))
    return refuse (parser, _ ("a tag's number, or ranges such as {10..13}"));
  else if (!parse_ranges (parser, &statement->set.ranges))
    return FALSE;
  statement->multicast = clew_parser_accept (parser, "multicast");
  return TRUE;
}

static gboolean
parse_let (ClewParser *parser, ClewStatement *statement)
{
  return parse_defined_name (parser, statement) && parse_expr_into (parser, &statement->expr);
}

static gboolean
parse_set_statement (ClewParser *parser, ClewStatement *statement)
{
  return parse_defined_name (parser, statement) && parse_set (parser, &statement->set);
}

static gboolean
parse_optional_filter (ClewParser *parser, ClewStatement *statement)
{
  return !clew_parser_accept (parser, "wrt")
         || (statement->filter = clew_parse_filter (parser)) != NULL;
}

static gboolean
parse_chain (ClewParser *parser, ClewStatement *statement)
{
  return parse_defined_name (parser, statement)
         && (statement->pattern = clew_parse_chain (parser)) != NULL
         && parse_optional_filter (parser, statement);
}

static gboolean
parse_p_chain (ClewParser *parser, ClewStatement *statement)
{
  if (!parse_defined_name (parser, statement)
      || (statement->pattern = clew_parse_chain (parser)) == NULL)
    return FALSE;
  statement->on_all = clew_parser_accept (parser, "onall");
  if (!statement->on_all && !clew_parser_accept (parser, "onsome"))
    return refuse (parser, _ ("\"onall\" or \"onsome\" and a set of ranks"));
  return parse_set (parser, &statement->set) && parse_optional_filter (parser, statement);
}

static gboolean
parse_pt_chain (ClewParser *parser, ClewStatement *statement)
{
  return parse_defined_name (parser, statement)
         && (statement->pattern = clew_parse_phases (parser)) != NULL
         && parse_optional_filter (parser, statement);
}

static gboolean
parse_match (ClewParser *parser, ClewStatement *statement)
{
  if (!parse_pt_chain (parser, statement))
    return FALSE;
  /* Without its bracket, a "with" is the next statement after a forgotten semicolon. */
  if (!clew_token_is (parser->token, "with") || !clew_token_is (parser->token + 1, "["))
    return TRUE;
  parser->token += 2;
  return parse_name (parser, &statement->tree, NULL) && clew_parser_expect (parser, "]");
}

static gboolean
parse_partition (ClewParser *parser, ClewStatement *statement)
{
  if (!clew_parser_expect (parser, "partition") || !parse_name (parser, &statement->name, NULL)
      || !clew_parser_expect (parser, "wrt"))
    return FALSE;
  if (parser->token->kind != CLEW_TOKEN_NAME && !clew_token_is (parser->token, "tag"))
    return refuse (parser, _ ("the name of an attribute"));
  statement->expr = clew_parse_atom (parser);
  return TRUE;
}

static gboolean
parse_bare_expr (ClewParser *parser, ClewStatement *statement)
{
  return parse_expr_into (parser, &statement->expr);
}

typedef struct
{
  const char *keyword;
  ClewStatementKind kind;
  gboolean (*parse) (ClewParser *parser, ClewStatement *statement);
} Form;

static gboolean
parse_form (ClewParser *parser, ClewStatement *statement, const Form *forms, const char *wanted)
{
  for (const Form *form = forms; form->keyword != NULL; form++)
    if (clew_parser_accept (parser, form->keyword))
      {
        statement->kind = form->kind;
        return form->parse (parser, statement);
      }
  return refuse (parser, wanted);
}

static gboolean
parse_query (ClewParser *parser, ClewStatement *statement)
{
  static const Form actions[] = {
    { "compute", CLEW_STATEMENT_COMPUTE, parse_let },
    { "print", CLEW_STATEMENT_PRINT, parse_bare_expr },
    { "assert", CLEW_STATEMENT_ASSERT, parse_bare_expr },
    { "create", CLEW_STATEMENT_PARTITION, parse_partition },
    { NULL },
  };

  if (!parse_name (parser, &statement->tree, NULL))
    return FALSE;
  if (clew_parser_accept (parser, "show"))
    return parse_bare_expr (parser, statement) && clew_parser_expect (parser, "wrt")
           && parse_name (parser, &statement->nodes, "any");
  if (!clew_parser_accept (parser, "foreach"))
    return refuse (parser, _ ("\"foreach\" or \"show\""));
  return parse_name (parser, &statement->nodes, "any")
         && parse_form (parser, statement, actions,
                        _ ("\"compute\", \"print\", \"assert\" or \"create partition\""));
}

static gboolean
parse_view (ClewParser *parser, ClewStatement *statement)
{
  return parse_name (parser, &statement->tree, NULL) && clew_parser_expect (parser, "through")
         && clew_parser_expect (parser, "partition") && parse_name (parser, &statement->name, NULL);
}

static gboolean
parse_place_step (ClewParser *parser, ClewStep *step)
{
  gboolean from_end;

  if (!parse_name (parser, &step->name, "any") || !clew_parser_expect (parser, "["))
    return FALSE;
  from_end = clew_parser_accept (parser, "-");
  if (!at_integer (parser))
    return refuse (parser, _ ("an integer"));
  step->index = (parser->token++)->value.integer * (from_end ? -1 : 1);
  return clew_parser_expect (parser, "]");
}

static gboolean
parse_place (ClewParser *parser, ClewTarget *target)
{
  if (!parse_name (parser, &target->root, NULL))
    return FALSE;
  if (clew_token_is (parser->token, "["))
    return clew_fail (parser->fault, target->root.span,
                      _ ("a place starts with the name of its match, as in \"run.%s[0]\""),
                      target->root.text);
  for (ClewStep **link = &target->steps; clew_parser_accept (parser, "."); link = &(*link)->next)
    if (!parse_place_step (parser, *link = clew_arena_new (parser->arena, ClewStep)))
      return FALSE;
  return TRUE;
}

static gboolean
parse_select (ClewParser *parser, ClewStatement *statement)
{
  return parse_place (parser, statement->targets = clew_arena_new (parser->arena, ClewTarget));
}

static gboolean
parse_target (ClewParser *parser, ClewTarget *target)
{
  guint n_open = 0;

  while (clew_parser_accept (parser, "("))
    n_open++;
  if (clew_token_is (parser->token, "select") || clew_token_is (parser->token, "failure"))
    target->root = clew_parser_take (parser);
  else if (!parse_place (parser, target))
    return FALSE;
  while (n_open-- > 0)
    if (!clew_parser_expect (parser, ")"))
      return FALSE;
  return TRUE;
}

static gboolean
parse_break (ClewParser *parser, ClewStatement *statement)
{
  ClewTarget **link = &statement->targets;

  if (clew_parser_accept (parser, "after"))
    statement->break_kind = CLEW_BREAK_AFTER;
  else if (clew_parser_accept (parser, "through"))
    statement->break_kind = CLEW_BREAK_THROUGH;
  else if (!clew_parser_accept (parser, "before"))
    return refuse (parser, _ ("\"before\", \"after\" or \"through\""));
  do
    {
      if (!parse_target (parser, *link = clew_arena_new (parser->arena, ClewTarget)))
        return FALSE;
      link = &(*link)->next;
    }
  while (clew_parser_accept (parser, ","));
  return TRUE;
}

/* A forgotten semicolon is missing where the line ends, not where the next one begins. */
static gboolean
expect_semicolon (ClewParser *parser)
{
  ClewTextSpan gap = parser->token[-1].span;

  gap.start = gap.end;
  if (!clew_token_is (parser->token, ";")
      && memchr (gap.source->text + gap.end, '\n', parser->token->span.start - gap.end) != NULL)
    return clew_fail (parser->fault, gap, _ ("expected \";\" to end the statement"));
  return clew_parser_expect (parser, ";");
}

static gboolean
parse_statement (ClewParser *parser, ClewStatement *statement)
{
  static const Form forms[] = {
    { "tag", CLEW_STATEMENT_TAG, parse_tag },
    { "let", CLEW_STATEMENT_LET, parse_let },
    { "set", CLEW_STATEMENT_SET, parse_set_statement },
    { "ch", CLEW_STATEMENT_CHAIN, parse_chain },
    { "pch", CLEW_STATEMENT_P_CHAIN, parse_p_chain },
    { "ptch", CLEW_STATEMENT_PT_CHAIN, parse_pt_chain },
    { "match", CLEW_STATEMENT_MATCH, parse_match },
    { "with", CLEW_STATEMENT_SHOW, parse_query },
    { "view", CLEW_STATEMENT_VIEW, parse_view },
    { "select", CLEW_STATEMENT_SELECT, parse_select },
    { "break", CLEW_STATEMENT_BREAK, parse_break },
    { NULL },
  };
  const ClewToken *first;

  clew_parser_accept (parser, "?");
  first = parser->token;
  if (!parse_form (parser, statement, forms, _ ("a statement, such as \"pch\" or \"match\"")))
    return FALSE;
  /* The last semicolon may be left out. */
  if (parser->token->kind != CLEW_TOKEN_END && !expect_semicolon (parser))
    return FALSE;
  statement->span = clew_parser_span_from (parser, first);
  return TRUE;
}

GPtrArray *
clew_parse_script (const ClewSource *source, GPtrArray *arena, ClewFault *fault)
{
  g_autoptr (GArray) tokens = clew_tokenize (source, fault);
  g_autoptr (GPtrArray) statements = g_ptr_array_new ();
  ClewParser parser = { .arena = arena, .fault = fault };

  if (tokens == NULL)
    return NULL;
  for (parser.token = (void *) tokens->data; parser.token->kind != CLEW_TOKEN_END;)
    {
      ClewStatement *statement = clew_arena_new (arena, ClewStatement);

      if (!parse_statement (&parser, statement))
        return NULL;
      g_ptr_array_add (statements, statement);
    }
  return g_steal_pointer (&statements);
}

ClewExpr *
clew_parse_lone_expr (const ClewSource *source, GPtrArray *arena, ClewFault *fault)
{
  g_autoptr (GArray) tokens = clew_tokenize (source, fault);
  ClewParser parser = { .arena = arena, .fault = fault };
  ClewExpr *expr;

  if (tokens == NULL)
    return NULL;
  parser.token = (void *) tokens->data;
  expr = clew_parse_expr (&parser);
  if (expr == NULL || parser.token->kind == CLEW_TOKEN_END)
    return expr;
  clew_parser_expected (&parser, _ ("the end of the expression"));
  return NULL;
}
