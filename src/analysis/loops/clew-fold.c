/* The terms so far are a stack. After each push, its tail folds if it is another round of a loop
 * just before it, or if it is the same sequence twice. */
#include "clew-fold.h"

/* How many places are tried for each. It bounds the time for a symbol, and not a loop's length. */
#define MOST_TRIES 48

typedef struct
{
  GArray *terms;
  guint32 size;
  guint64 length;
} Body;

struct _ClewGrammar
{
  ClewTable *table;
  GArray *bodies;
  GHashTable *loops; /* from a hash that rotation leaves alone to a loop's body */
};

typedef struct
{
  guint32 same; /* the nearest earlier term with this .what, or CLEW_NONE */
  guint32 loop; /* the nearest earlier one that has a body, or CLEW_NONE */
  guint32 first_leaf;
} Link;

struct _ClewFolder
{
  ClewGrammar *grammar;
  GArray *leaves;
  ClewJoinFunc join;
  guint32 n_leaves;
  guint32 n_terms;
  guint32 capacity;
  ClewTerm *terms;
  Link *links;
  GArray *latest; /* guint32: for each .what, one past its last term, or 0 */
};

ClewGrammar *
clew_grammar_new (void)
{
  ClewGrammar *grammar = g_new (ClewGrammar, 1);

  *grammar = (ClewGrammar){ clew_table_new (), g_array_new (FALSE, FALSE, sizeof (Body)),
                            g_hash_table_new (NULL, NULL) };
  return grammar;
}

static const Body *
get_body (const ClewGrammar *grammar, guint32 body)
{
  return &g_array_index (grammar->bodies, Body, body & ~CLEW_BODY);
}

void
clew_grammar_free (ClewGrammar *grammar)
{
  for (guint i = 0; i < grammar->bodies->len; i++)
    g_array_unref (get_body (grammar, i)->terms);
  g_array_unref (grammar->bodies);
  g_hash_table_unref (grammar->loops);
  clew_table_free (grammar->table);
  g_free (grammar);
}

guint32
clew_grammar_add (ClewGrammar *grammar, const ClewTerm *terms, guint n_terms)
{
  guint32 number = clew_table_add (grammar->table, terms, n_terms * sizeof *terms);

  if (number == grammar->bodies->len)
    {
      Body body = { g_array_append_vals (clew_terms_new (), terms, n_terms) };

      for (guint i = 0; i < n_terms; i++)
        {
          body.size += clew_grammar_size (grammar, terms[i].what);
          body.length += clew_grammar_length (grammar, terms[i].what) * terms[i].count;
        }
      g_array_append_val (grammar->bodies, body);
    }
  return number | CLEW_BODY;
}

const GArray *
clew_grammar_terms (const ClewGrammar *grammar, guint32 body)
{
  return get_body (grammar, body)->terms;
}

guint32
clew_grammar_size (const ClewGrammar *grammar, guint32 what)
{
  return what & CLEW_BODY ? get_body (grammar, what)->size : 1;
}

guint64
clew_grammar_length (const ClewGrammar *grammar, guint32 what)
{
  return what & CLEW_BODY ? get_body (grammar, what)->length : 1;
}

ClewFolder *
clew_folder_new (ClewGrammar *grammar, GArray *leaves, ClewJoinFunc join)
{
  ClewFolder *folder = g_new (ClewFolder, 1);

  *folder =
      (ClewFolder){ grammar, leaves, join, .latest = g_array_new (FALSE, TRUE, sizeof (guint32)) };
  return folder;
}

void
clew_folder_free (ClewFolder *folder)
{
  g_array_unref (folder->latest);
  g_free (folder->terms);
  g_free (folder->links);
  g_free (folder);
}

static guint32 *
latest_of (ClewFolder *folder, guint32 what)
{
  guint32 slot = what << 1 | what >> 31;

  if (slot >= folder->latest->len)
    g_array_set_size (folder->latest, slot + 1);
  return &CLEW_INDEX (folder->latest, slot);
}

static guint32
last_loop (const ClewFolder *folder)
{
  guint32 top = folder->n_terms - 1;

  if (folder->n_terms == 0)
    return CLEW_NONE;
  return folder->terms[top].what & CLEW_BODY ? top : folder->links[top].loop;
}

static void
push (ClewFolder *folder, ClewTerm term, guint32 first_leaf)
{
  guint32 *latest = latest_of (folder, term.what);

  if (folder->n_terms == folder->capacity)
    {
      folder->capacity = 2 * folder->capacity + 16;
      folder->terms = g_renew (ClewTerm, folder->terms, folder->capacity);
      folder->links = g_renew (Link, folder->links, folder->capacity);
    }
  folder->links[folder->n_terms] = (Link){ *latest - 1, last_loop (folder), first_leaf };
  folder->terms[folder->n_terms++] = term;
  *latest = folder->n_terms;
}

static void
pop_to (ClewFolder *folder, guint32 n_terms)
{
  while (folder->n_terms > n_terms)
    {
      guint32 top = --folder->n_terms;

      *latest_of (folder, folder->terms[top].what) = folder->links[top].same + 1;
    }
}

static char *
leaf_at (const ClewFolder *folder, gsize leaf)
{
  return folder->leaves->data + leaf * g_array_get_element_size (folder->leaves);
}

/* Drops the terms from @tail on, which repeat what stands from @head on. */
static void
absorb (ClewFolder *folder, guint32 head, guint32 tail)
{
  guint32 into = folder->links[head].first_leaf;
  guint32 from = folder->links[tail].first_leaf;

  if (folder->leaves != NULL)
    {
      for (guint32 i = 0; from + i < folder->n_leaves; i++)
        folder->join (leaf_at (folder, into + i), leaf_at (folder, from + i));
      g_array_set_size (folder->leaves, from);
    }
  folder->n_leaves = from;
  pop_to (folder, tail);
}

static gboolean
fold_next_round (ClewFolder *folder)
{
  guint32 top = folder->n_terms - 1;
  guint32 loop = folder->links[top].loop;

  for (guint tries = 0; loop != CLEW_NONE && tries < MOST_TRIES; tries++)
    {
      ClewTerm *term = &folder->terms[loop];
      const GArray *body = clew_grammar_terms (folder->grammar, term->what);
      gboolean is_twin = loop + 1 == top && term->what == term[1].what;

      if (is_twin
          || (loop + body->len == top
              && memcmp (term + 1, body->data, body->len * sizeof *term) == 0))
        {
          term->count += is_twin ? term[1].count : 1;
          absorb (folder, loop, loop + 1);
          return TRUE;
        }
      loop = folder->links[loop].loop;
    }
  return FALSE;
}

static gpointer
hash_cycle (const ClewTerm *terms, guint32 period)
{
  guint64 hash = 0;

  for (guint32 i = 0; i < period; i++)
    {
      guint64 mixed = (terms[i].what + ((guint64) terms[i].count << 32) + 1) * 0x9E3779B97F4A7C15;

      hash += mixed ^ mixed >> 29;
    }
  return GSIZE_TO_POINTER (hash);
}

/* A loop that goes on after an odd round is first seen again from the middle of a round. Waiting
 * for the start keeps its body the same. @terms holds two rounds.
 * Returns: the body, or CLEW_NONE if it is better to wait. */
static guint32
choose_body (ClewGrammar *grammar, const ClewTerm *terms, guint32 period)
{
  gpointer hash = hash_cycle (terms, period);
  guint32 body = GPOINTER_TO_UINT (g_hash_table_lookup (grammar->loops, hash));

  if (body != 0 && clew_grammar_terms (grammar, body)->len == period)
    for (guint32 turn = 0; turn < period; turn++)
      if (memcmp (terms + turn, clew_grammar_terms (grammar, body)->data, period * sizeof *terms)
          == 0)
        return turn == 0 ? body : CLEW_NONE;
  body = clew_grammar_add (grammar, terms, period);
  g_hash_table_insert (grammar->loops, hash, GUINT_TO_POINTER (body));
  return body;
}

static gboolean
fold_new_loop (ClewFolder *folder)
{
  guint32 top = folder->n_terms - 1;
  guint32 same = folder->links[top].same;

  for (guint tries = 0; same != CLEW_NONE && top - same <= same + 1 && tries < MOST_TRIES; tries++)
    {
      guint32 period = top - same;
      guint32 head = same + 1 - period;
      const ClewTerm *terms = folder->terms + head;

      if (memcmp (terms, terms + period, period * sizeof *terms) == 0)
        {
          ClewTerm loop = { choose_body (folder->grammar, terms, period), 2 };

          if (loop.what == CLEW_NONE)
            return FALSE;
          absorb (folder, head, head + period);
          pop_to (folder, head);
          push (folder, loop, folder->links[head].first_leaf);
          return TRUE;
        }
      same = folder->links[same].same;
    }
  return FALSE;
}

static void
fold_tail (ClewFolder *folder)
{
  while (folder->n_terms > 0 && (fold_next_round (folder) || fold_new_loop (folder)))
    continue;
}

void
clew_folder_add (ClewFolder *folder, guint32 symbol, gconstpointer leaf)
{
  if (folder->n_terms > 0 && folder->terms[folder->n_terms - 1].what == symbol)
    {
      folder->terms[folder->n_terms - 1].count++;
      if (folder->leaves != NULL)
        folder->join (leaf_at (folder, folder->n_leaves - 1), leaf);
      return;
    }
  /* Only now is the count of the last symbol final. */
  fold_tail (folder);
  push (folder, (ClewTerm){ symbol, 1 }, folder->n_leaves++);
  if (folder->leaves != NULL)
    g_array_append_vals (folder->leaves, leaf, 1);
}

guint32
clew_folder_finish (ClewFolder *folder)
{
  guint32 body;

  fold_tail (folder);
  body = clew_grammar_add (folder->grammar, folder->terms, folder->n_terms);
  pop_to (folder, 0);
  folder->n_leaves = 0;
  return body;
}
