#include "clew-lexer.h"

#include "clew-text.h"

#define LONGEST_NAME 1024
#define MOST_TOKENS 2000000
#define BYTE_ORDER_MARK 0xFEFF
#define REPLACEMENT "\uFFFD"

const char *const clew_keywords[] = {
  "PROCS",     "after",   "and",       "any",  "assert",  "before",  "break", "by",
  "ch",        "compute", "create",    "end",  "failure", "foreach", "left",  "let",
  "match",     "mod",     "multicast", "not",  "onall",   "onsome",  "or",    "parent",
  "partition", "pch",     "print",     "ptch", "right",   "select",  "set",   "show",
  "tag",       "through", "view",      "with", "wrt",     NULL,
};

/* Longer ones first. */
static const char *const symbols[] = {
  "<:", ":>", "<@", "@>", "..", "==", "!=", "<=", ">=", "=", ";", ",", ".", "(", ")", "[",
  "]",  "{",  "}",  "<",  ">",  "|",  "&",  "@",  "*",  "+", "?", "^", "-", "/", "~",
};

typedef struct
{
  const ClewSource *source;
  const char *at;
  ClewFault *fault;
} Lexer;

static ClewTextSpan
span_between (const Lexer *lexer, const char *start, const char *end)
{
  return (ClewTextSpan){ lexer->source, start - lexer->source->text, end - lexer->source->text };
}

static gboolean
skip_blanks (Lexer *lexer)
{
  for (;;)
    {
      const char *at = lexer->at;

      if (g_unichar_isspace (g_utf8_get_char (at)) || g_utf8_get_char (at) == BYTE_ORDER_MARK)
        lexer->at = g_utf8_next_char (at);
      else if (at[0] == '#' || (at[0] == '/' && at[1] == '/'))
        lexer->at += strcspn (at, "\r\n");
      else if (at[0] != '/' || at[1] != '*')
        return TRUE;
      else if (strstr (at + 2, "*/") != NULL)
        lexer->at = strstr (at + 2, "*/") + 2;
      else
        return clew_fail (lexer->fault, span_between (lexer, at, at + 2),
                          _ ("this comment is never closed by \"*/\""));
    }
}

static const char *
skip_word (const char *at)
{
  while (*at == '_' || g_unichar_isalnum (g_utf8_get_char (at)))
    at = g_utf8_next_char (at);
  return at;
}

gboolean
clew_is_word (const char *text)
{
  return *text != '\0' && !g_ascii_isdigit (*text) && *skip_word (text) == '\0';
}

static gboolean
read_word (Lexer *lexer, ClewToken *token)
{
  const char *start = lexer->at;
  g_autofree char *word = NULL;

  lexer->at = skip_word (start);
  if (lexer->at - start > LONGEST_NAME)
    return clew_fail (lexer->fault, span_between (lexer, start, lexer->at),
                      _ ("a name may be at most %d bytes long"), LONGEST_NAME);
  word = g_strndup (start, lexer->at - start);
  token->text = g_intern_string (word);
  token->kind = g_strv_contains (clew_keywords, word) ? CLEW_TOKEN_KEYWORD : CLEW_TOKEN_NAME;
  return TRUE;
}

static const char *
skip_digits (const char *at)
{
  return at + strspn (at, "0123456789");
}

static gboolean
read_number (Lexer *lexer, ClewToken *token)
{
  const char *start = lexer->at;
  const char *integer_end = skip_digits (start);
  const char *end = integer_end;
  g_autofree char *text = NULL;

  if (end[0] == '.' && g_ascii_isdigit (end[1]))
    end = skip_digits (end + 1);
  if (end[0] == 'e' || end[0] == 'E')
    {
      const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');

      if (g_ascii_isdigit (*exponent))
        end = skip_digits (exponent);
    }
  lexer->at = end;
  text = g_strndup (start, end - start);
  token->kind = CLEW_TOKEN_LITERAL;
  token->value = clew_scalar_parse (text);
  if (token->value.type != (end == integer_end ? CLEW_SCALAR_INTEGER : CLEW_SCALAR_REAL))
    return clew_fail (lexer->fault, span_between (lexer, start, end),
                      _ ("this number does not fit in 64 bits"));
  return TRUE;
}

static gboolean
check_encoding (Lexer *lexer, const char *start, const char *end)
{
  const char *bad = memmem (start, end - start, REPLACEMENT, strlen (REPLACEMENT));

  if (bad == NULL || !lexer->source->has_replacements)
    return TRUE;
  return clew_fail (lexer->fault, span_between (lexer, bad, g_utf8_next_char (bad)),
                    _ ("this character is not in UTF-8; save the model as UTF-8"));
}

static gboolean
read_string (Lexer *lexer, ClewToken *token)
{
  const char *start = lexer->at;
  const char *end = start + 1 + strcspn (start + 1, "\"\r\n");
  g_autofree char *text = g_strndup (start + 1, end - start - 1);

  if (*end != '"')
    return clew_fail (lexer->fault, span_between (lexer, start, end),
                      _ ("this string is not closed on its line"));
  if (!check_encoding (lexer, start, end))
    return FALSE;
  lexer->at = end + 1;
  token->kind = CLEW_TOKEN_LITERAL;
  token->value = CLEW_STRING (g_intern_string (text));
  return TRUE;
}

static gboolean
read_symbol (Lexer *lexer, ClewToken *token)
{
  const char *start = lexer->at;
  const char *end = g_utf8_next_char (start);
  gunichar c = g_utf8_get_char (start);
  ClewTextSpan span = span_between (lexer, start, end);

  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++)
    if (strncmp (start, symbols[i], strlen (symbols[i])) == 0)
      {
        lexer->at += strlen (symbols[i]);
        token->kind = CLEW_TOKEN_SYMBOL;
        token->text = g_intern_static_string (symbols[i]);
        return TRUE;
      }
  if (!check_encoding (lexer, start, end))
    return FALSE;
  if (g_utf8_strchr ("'“”„‘’«»", -1, c) != NULL)
    return clew_fail (lexer->fault, span, _ ("strings take plain double quotes (\"), not %.*s"),
                      (int) (end - start), start);
  if (c == '%')
    return clew_fail (lexer->fault, span, _ ("the remainder is written \"mod\""));
  return clew_fail (lexer->fault, span, _ ("the character \"%.*s\" (U+%04X) has no meaning here"),
                    (int) (end - start), start, c);
}

static gboolean
read_token (Lexer *lexer, ClewToken *token)
{
  if (g_ascii_isdigit (*lexer->at))
    return read_number (lexer, token);
  if (*lexer->at == '"')
    return read_string (lexer, token);
  if (skip_word (lexer->at) > lexer->at)
    return read_word (lexer, token);
  return read_symbol (lexer, token);
}

GArray *
clew_tokenize (const ClewSource *source, ClewFault *fault)
{
  g_autoptr (GArray) tokens = g_array_new (FALSE, FALSE, sizeof (ClewToken));
  Lexer lexer = { source, source->text, fault };
  ClewToken end = { CLEW_TOKEN_END, { source } };

  while (skip_blanks (&lexer))
    {
      const char *start = lexer.at;
      ClewToken token = { 0 };

      if (*start == '\0')
        return g_array_append_val (g_steal_pointer (&tokens), end);
      if (!read_token (&lexer, &token))
        break;
      token.span = span_between (&lexer, start, lexer.at);
      if (tokens->len == MOST_TOKENS)
        {
          clew_fault_set (fault, token.span, _ ("a script may have at most %d words and symbols"),
                          MOST_TOKENS);
          break;
        }
      g_array_append_val (tokens, token);
      /* An error at the end points just after the last token, not at an empty line. */
      end.span.start = end.span.end = token.span.end;
    }
  return NULL;
}

char *
clew_model_to_utf8 (const char *name, const char *bytes, GError **error)
{
  g_autofree char *text = g_utf8_make_valid (bytes, -1);
  const ClewSource source = { name, text, .has_replacements = !g_str_equal (text, bytes) };
  g_autoptr (GPtrArray) diagnostics = clew_diagnostics_new ();
  g_auto (ClewFault) fault = { 0 };
  g_autoptr (GArray) tokens = NULL;

  if (!source.has_replacements || (tokens = clew_tokenize (&source, &fault)) != NULL)
    return g_steal_pointer (&text);
  clew_diagnostics_add_fault (diagnostics, &fault, error);
  return NULL;
}

char *
clew_model_load (const char *path, GError **error)
{
  g_autofree char *bytes = clew_text_load (path, error);

  return bytes != NULL ? clew_model_to_utf8 (path, bytes, error) : NULL;
}
