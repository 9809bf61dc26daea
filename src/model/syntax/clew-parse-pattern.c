/* Chains and phases. */

#include "clew-parser-private.h"

typedef ClewPattern *(*ParseFunc) (ClewParser *parser);

/* Says whether a list goes on, and passes its separator if it has one. */
typedef gboolean (*MoreFunc) (ClewParser *parser);

static ClewPattern *
new_pattern (ClewParser *parser, ClewPatternKind kind, const ClewToken *first,
             ClewPattern *const *parts, guint n_parts)
{
  ClewPattern *pattern = clew_arena_new (parser->arena, ClewPattern);

  pattern->kind = kind;
  pattern->span = clew_parser_span_from (parser, first);
  pattern->n_parts = n_parts;
  if (n_parts > 0)
    pattern->parts = memcpy (clew_arena_allocate (parser->arena, n_parts * sizeof *parts), parts,
                             n_parts * sizeof *parts);
  return pattern;
}

/* A list of one is that one. */
static ClewPattern *
parse_list (ClewParser *parser, ClewPatternKind kind, ParseFunc parse_part, MoreFunc more)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  const ClewToken *first = parser->token;

  do
    {
      ClewPattern *part = parse_part (parser);

      if (part == NULL)
        return NULL;
      g_ptr_array_add (parts, part);
    }
  while (more (parser));
  if (parts->len == 1)
    return g_ptr_array_index (parts, 0);
  return new_pattern (parser, kind, first, (ClewPattern **) parts->pdata, parts->len);
}

static gboolean
at_one_of (const ClewParser *parser, const char *const *texts)
{
  return parser->token->text != NULL && g_strv_contains (texts, parser->token->text);
}

static ClewExpr *
parse_count (ClewParser *parser)
{
  const ClewToken *token = parser->token;
  ClewExpr *count;

  if (token->kind == CLEW_TOKEN_NAME
      || (token->kind == CLEW_TOKEN_LITERAL && token->value.type == CLEW_SCALAR_INTEGER))
    return clew_parse_atom (parser);
  if (!clew_parser_accept (parser, "("))
    {
      clew_parser_expected (parser,
                            _ ("a count: an integer, a name, or an expression in parentheses"));
      return NULL;
    }
  count = clew_parse_expr (parser);
  return count != NULL && clew_parser_expect (parser, ")") ? count : NULL;
}

static ClewPattern *
parse_repeat (ClewParser *parser, const ClewToken *first, ClewPattern *body)
{
  ClewExpr *count;
  ClewPattern *repeat;

  if (body == NULL)
    return NULL;
  if (clew_parser_accept (parser, "*"))
    return new_pattern (parser, CLEW_PATTERN_STAR, first, &body, 1);
  if (clew_parser_accept (parser, "+"))
    return new_pattern (parser, CLEW_PATTERN_PLUS, first, &body, 1);
  if (clew_parser_accept (parser, "?"))
    return new_pattern (parser, CLEW_PATTERN_OPTION, first, &body, 1);
  if (!clew_parser_accept (parser, "^"))
    return body;
  if ((count = parse_count (parser)) == NULL)
    return NULL;
  repeat = new_pattern (parser, CLEW_PATTERN_COUNT, first, &body, 1);
  repeat->expr = count;
  return repeat;
}

/* Parses what follows an opening bracket. */
static ClewPattern *
parse_enclosed (ClewParser *parser, ParseFunc parse, const char *closer)
{
  ClewPattern *inner = clew_parser_descend (parser) ? parse (parser) : NULL;

  parser->depth--;
  return inner != NULL && clew_parser_expect (parser, closer) ? inner : NULL;
}

static ClewPattern *
parse_parenthesized (ClewParser *parser, ParseFunc parse)
{
  ClewPattern *inner = parse_enclosed (parser, parse, ")");

  if (inner != NULL)
    inner->parenthesized = TRUE;
  return inner;
}

static ClewPattern *
parse_name (ClewParser *parser)
{
  const ClewToken *first = parser->token;
  ClewName name = clew_parser_take (parser);
  ClewPattern *pattern = new_pattern (parser, CLEW_PATTERN_NAME, first, NULL, 0);

  pattern->name = name;
  return pattern;
}

static gboolean
at_event (const ClewParser *parser)
{
  return parser->token->kind == CLEW_TOKEN_NAME || clew_token_is (parser->token, "any");
}

/* A chain's name looks just like an event. */
static ClewPattern *
parse_event (ClewParser *parser)
{
  const ClewToken *first = parser->token;
  ClewPattern *event;

  if (!at_event (parser))
    {
      clew_parser_expected (parser, _ ("an event, such as W or R_7"));
      return NULL;
    }
  event = parse_name (parser);
  if (clew_parser_accept (parser, "[")
      && ((event->expr = clew_parse_expr (parser)) == NULL || !clew_parser_expect (parser, "]")))
    return NULL;
  event->span = clew_parser_span_from (parser, first);
  return event;
}

static gboolean
at_step (ClewParser *parser)
{
  return at_event (parser) || at_one_of (parser, (const char *[]){ "@", "(", "<:", "<@", NULL });
}

/* <@ X @> is <: @ (X) :>. */
static ClewPattern *
parse_visit (ClewParser *parser, const ClewToken *first)
{
  ClewPattern *steps[2] = { new_pattern (parser, CLEW_PATTERN_FOLLOW, first, NULL, 0) };

  if ((steps[1] = parse_enclosed (parser, clew_parse_chain, "@>")) == NULL)
    return NULL;
  return new_pattern (parser, CLEW_PATTERN_SEQUENCE, first, steps, 2);
}

static ClewPattern *
parse_step (ClewParser *parser)
{
  const ClewToken *first = parser->token;
  ClewPattern *inner;

  if (clew_parser_accept (parser, "@"))
    {
      if (at_step (parser))
        return new_pattern (parser, CLEW_PATTERN_FOLLOW, first, NULL, 0);
      clew_fault_set (parser->fault, first->span,
                      _ ("\"@\" must be followed by what the receiver does, as in \"W @ R\""));
      return NULL;
    }
  if (clew_parser_accept (parser, "("))
    return parse_repeat (parser, first, parse_parenthesized (parser, clew_parse_chain));
  if (clew_parser_accept (parser, "<:"))
    inner = parse_enclosed (parser, clew_parse_chain, ":>");
  else if (clew_parser_accept (parser, "<@"))
    inner = parse_visit (parser, first);
  else
    return parse_repeat (parser, first, parse_event (parser));
  if (inner == NULL)
    return NULL;
  return parse_repeat (parser, first, new_pattern (parser, CLEW_PATTERN_RETURN, first, &inner, 1));
}

static gboolean
accept_ampersand (ClewParser *parser)
{
  return clew_parser_accept (parser, "&");
}

static gboolean
accept_bar (ClewParser *parser)
{
  return clew_parser_accept (parser, "|");
}

static ClewPattern *
parse_steps (ClewParser *parser)
{
  return parse_list (parser, CLEW_PATTERN_SEQUENCE, parse_step, at_step);
}

static ClewPattern *
parse_unordered (ClewParser *parser)
{
  return parse_list (parser, CLEW_PATTERN_ANY_ORDER, parse_steps, accept_ampersand);
}

ClewPattern *
clew_parse_chain (ClewParser *parser)
{
  return parse_list (parser, CLEW_PATTERN_CHOICE, parse_unordered, accept_bar);
}

static gboolean
more_events (ClewParser *parser)
{
  return clew_parser_accept (parser, ",") || at_event (parser);
}

ClewPattern *
clew_parse_filter (ClewParser *parser)
{
  const ClewToken *first = parser->token;
  ClewPattern *events;

  if (!clew_parser_expect (parser, "[")
      || (events = parse_list (parser, CLEW_PATTERN_CHOICE, parse_event, more_events)) == NULL
      || !clew_parser_expect (parser, "]"))
    return NULL;
  if (events->kind == CLEW_PATTERN_CHOICE)
    return events;
  return new_pattern (parser, CLEW_PATTERN_CHOICE, first, &events, 1);
}

static gboolean
at_parallel (const ClewParser *parser)
{
  return clew_token_is (parser->token, "|") && clew_token_is (parser->token + 1, "[");
}

static gboolean
at_phase (ClewParser *parser)
{
  return parser->token->kind == CLEW_TOKEN_NAME || at_parallel (parser)
         || at_one_of (parser, (const char *[]){ "end", "(", "<", "{", NULL });
}

static ClewPattern *
parse_bracket (ClewParser *parser, const ClewToken *first, ClewAssertion asserts,
               const char *closer)
{
  ClewPattern *inner = parse_enclosed (parser, clew_parse_phases, closer);
  ClewPattern *bracket;

  if (inner == NULL || (asserts == CLEW_ASSERTS_PARALLEL && !clew_parser_expect (parser, "|")))
    return NULL;
  /* A relation needs more than one node: < iter > is < iter+ >. */
  if (asserts != CLEW_ASSERTS_NOTHING && inner->kind == CLEW_PATTERN_NAME && !inner->parenthesized)
    inner = new_pattern (parser, CLEW_PATTERN_PLUS, first, &inner, 1);
  bracket = new_pattern (parser, CLEW_PATTERN_BRACKET, first, &inner, 1);
  bracket->asserts = asserts;
  return bracket;
}

static ClewPattern *
parse_single_phase (ClewParser *parser)
{
  const ClewToken *first = parser->token;

  if (first->kind == CLEW_TOKEN_NAME)
    return parse_name (parser);
  if (clew_parser_accept (parser, "("))
    return parse_parenthesized (parser, clew_parse_phases);
  if (clew_parser_accept (parser, "<"))
    return parse_bracket (parser, first, CLEW_ASSERTS_PRECEDES, ">");
  if (clew_parser_accept (parser, "{"))
    return parse_bracket (parser, first, CLEW_ASSERTS_NOTHING, "}");
  if (!at_parallel (parser))
    {
      clew_parser_expected (parser,
                            _ ("a phase: the name of a pch or ptch, a bracket, or \"end\""));
      return NULL;
    }
  parser->token += 2;
  return parse_bracket (parser, first, CLEW_ASSERTS_PARALLEL, "]");
}

static ClewPattern *
parse_phase (ClewParser *parser)
{
  const ClewToken *first = parser->token;

  if (clew_parser_accept (parser, "end"))
    return new_pattern (parser, CLEW_PATTERN_END, first, NULL, 0);
  return parse_repeat (parser, first, parse_single_phase (parser));
}

static ClewPattern *
parse_phase_sequence (ClewParser *parser)
{
  return parse_list (parser, CLEW_PATTERN_SEQUENCE, parse_phase, at_phase);
}

ClewPattern *
clew_parse_phases (ClewParser *parser)
{
  return parse_list (parser, CLEW_PATTERN_CHOICE, parse_phase_sequence, accept_bar);
}
