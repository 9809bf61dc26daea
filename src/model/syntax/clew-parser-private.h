/* Recursive descent. Each function returns NULL or FALSE once it has set the fault. */
#pragma once

#include "clew-lexer.h"
#include "clew-parser.h"

typedef struct
{
  const ClewToken *token; /* the next one */
  GPtrArray *arena;
  ClewFault *fault;
  guint depth;
} ClewParser;

static inline gboolean
clew_token_is (const ClewToken *token, const char *text)
{
  return token->text != NULL && g_str_equal (token->text, text);
}

/* Returns: whether the next token is @text, which is then passed. */
static inline gboolean
clew_parser_accept (ClewParser *parser, const char *text)
{
  if (!clew_token_is (parser->token, text))
    return FALSE;
  parser->token++;
  return TRUE;
}

/* Passes the next token, and returns it as a name. */
static inline ClewName
clew_parser_take (ClewParser *parser)
{
  const ClewToken *token = parser->token++;

  return (ClewName){ token->text, token->span };
}

/* Returns: the span from @first to the last token passed. */
static inline ClewTextSpan
clew_parser_span_from (const ClewParser *parser, const ClewToken *first)
{
  return (ClewTextSpan){ first->span.source, first->span.start, parser->token[-1].span.end };
}

/* Faults at the next token, saying that @wanted should stand there. */
void clew_parser_expected (ClewParser *parser, const char *wanted);

gboolean clew_parser_expect (ClewParser *parser, const char *text);

/* Goes one level of nesting deeper. The caller lowers .depth again. */
gboolean clew_parser_descend (ClewParser *parser);

ClewExpr *clew_parse_expr (ClewParser *parser);

/* A literal or a name alone, which must be the next token. */
ClewExpr *clew_parse_atom (ClewParser *parser);

ClewPattern *clew_parse_chain (ClewParser *parser);
ClewPattern *clew_parse_phases (ClewParser *parser);
ClewPattern *clew_parse_filter (ClewParser *parser);
