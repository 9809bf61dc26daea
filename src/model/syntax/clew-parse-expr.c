#include "clew-functions.h"
#include "clew-parser-private.h"

typedef struct
{
  gboolean prefix;
  const char *operators[8];
} Level;

/* Loosest first. */
static const Level levels[] = {
  { FALSE, { "or" } },     { FALSE, { "and" } },
  { TRUE, { "not" } },     { FALSE, { "==", "!=", "~", "<", "<=", ">", ">=" } },
  { FALSE, { "+", "-" } }, { FALSE, { "*", "/", "mod" } },
  { TRUE, { "-" } },
};

/* The reserved words that can stand where a name does. */
static const char *const reserved_names[] = { "tag", "any", "parent", "left", "right", NULL };

static gboolean
add_operand (ClewParser *parser, ClewExpr *expr, ClewExpr *operand)
{
  if (operand == NULL)
    return FALSE;
  expr->operands[expr->n_operands++] = operand;
  expr->depth = MAX (expr->depth, operand->depth + 1);
  if (expr->depth > CLEW_MAX_DEPTH)
    return clew_fail (parser->fault, expr->name.span, _ ("this is nested more than %d deep"),
                      CLEW_MAX_DEPTH);
  return TRUE;
}

ClewExpr *
clew_parse_atom (ClewParser *parser)
{
  ClewExpr *expr = clew_arena_new (parser->arena, ClewExpr);

  expr->kind = parser->token->kind == CLEW_TOKEN_LITERAL ? CLEW_EXPR_LITERAL : CLEW_EXPR_NAME;
  expr->literal = parser->token->value;
  expr->span = parser->token->span;
  expr->name = clew_parser_take (parser);
  return expr;
}

static ClewExpr *
parse_name_or_call (ClewParser *parser)
{
  const ClewToken *first = parser->token;
  ClewExpr *expr = clew_parse_atom (parser);

  if (!clew_parser_accept (parser, "("))
    return expr;
  if (!add_operand (parser, expr, clew_parse_expr (parser))
      || (clew_parser_accept (parser, ",") && !add_operand (parser, expr, clew_parse_expr (parser)))
      || !clew_parser_expect (parser, ")"))
    return NULL;
  expr->span = clew_parser_span_from (parser, first);
  return expr;
}

static ClewExpr *
parse_primary (ClewParser *parser)
{
  const ClewToken *token = parser->token;
  ClewExpr *expr;

  if (token->kind == CLEW_TOKEN_LITERAL)
    return clew_parse_atom (parser);
  if (token->kind == CLEW_TOKEN_NAME
      || (token->kind == CLEW_TOKEN_KEYWORD && g_strv_contains (reserved_names, token->text)))
    return parse_name_or_call (parser);
  if (!clew_parser_accept (parser, "("))
    {
      clew_parser_expected (parser, _ ("a value"));
      return NULL;
    }
  expr = clew_parse_expr (parser);
  return expr != NULL && clew_parser_expect (parser, ")") ? expr : NULL;
}

static gboolean
at_operator (const ClewParser *parser, guint level)
{
  return parser->token->text != NULL
         && g_strv_contains (levels[level].operators, parser->token->text);
}

static ClewExpr *parse_level (ClewParser *parser, guint level);

/* The operator is the next token, and the whole operation began at @first. */
static ClewExpr *
parse_operation (ClewParser *parser, const ClewToken *first, ClewExpr *left, guint level)
{
  ClewExpr *expr = clew_parse_atom (parser);

  if (!clew_parser_descend (parser) || (left != NULL && !add_operand (parser, expr, left))
      || !add_operand (parser, expr, parse_level (parser, level)))
    return NULL;
  parser->depth--;
  expr->kind = CLEW_EXPR_FUNCTION;
  expr->function = clew_operator_find (expr->name.text, expr->n_operands);
  expr->span = clew_parser_span_from (parser, first);
  return expr;
}

static ClewExpr *
parse_level (ClewParser *parser, guint level)
{
  const ClewToken *first = parser->token;
  ClewExpr *expr;

  if (level == G_N_ELEMENTS (levels))
    return parse_primary (parser);
  if (levels[level].prefix)
    return at_operator (parser, level) ? parse_operation (parser, first, NULL, level)
                                       : parse_level (parser, level + 1);
  expr = parse_level (parser, level + 1);
  while (expr != NULL && at_operator (parser, level))
    expr = parse_operation (parser, first, expr, level + 1);
  return expr;
}

ClewExpr *
clew_parse_expr (ClewParser *parser)
{
  ClewExpr *expr = clew_parser_descend (parser) ? parse_level (parser, 0) : NULL;

  parser->depth--;
  return expr;
}
