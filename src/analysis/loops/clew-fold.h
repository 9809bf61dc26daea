/* Folds a stream of symbols into nested loops, in memory that grows only with the result. */
#pragma once

#include "clew-table.h"

/* Marks a ClewTerm.what that is a loop's body, and not a symbol. */
#define CLEW_BODY (1u << 31)

/* A symbol or a body, one or more times. */
typedef struct
{
  guint32 what;
  guint32 count;
} ClewTerm;

#define CLEW_TERM(terms, i) g_array_index (terms, ClewTerm, i)

static inline GArray *
clew_terms_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (ClewTerm));
}

/* The distinct sequences of terms. Equal ones have the same number. */
typedef struct _ClewGrammar ClewGrammar;

ClewGrammar *clew_grammar_new (void);
void clew_grammar_free (ClewGrammar *grammar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewGrammar, clew_grammar_free)

/* Returns: the body of these terms, with CLEW_BODY set. */
guint32 clew_grammar_add (ClewGrammar *grammar, const ClewTerm *terms, guint n_terms);

/* Returns: (transfer none) (element-type ClewTerm) */
const GArray *clew_grammar_terms (const ClewGrammar *grammar, guint32 body);

/* Returns: how many symbols @what is written with, and how many it expands to. */
guint32 clew_grammar_size (const ClewGrammar *grammar, guint32 what);
guint64 clew_grammar_length (const ClewGrammar *grammar, guint32 what);

typedef struct _ClewFolder ClewFolder;

typedef void (*ClewJoinFunc) (gpointer into, gconstpointer from);

/* With @leaves (nullable), each symbol brings an element of that array. When symbols fold into
 * one, @join adds up their elements, which leaves one for each written symbol, in order. */
ClewFolder *clew_folder_new (ClewGrammar *grammar, GArray *leaves, ClewJoinFunc join);
void clew_folder_free (ClewFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewFolder, clew_folder_free)

/* Symbols should be small numbers. */
void clew_folder_add (ClewFolder *folder, guint32 symbol, gconstpointer leaf);

/* Returns: the body of all that was added. The folder is then empty again. */
guint32 clew_folder_finish (ClewFolder *folder);
