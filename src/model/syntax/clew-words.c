/* The words that may be written, for completion, menus and suggestions. */

#include "clew-functions.h"
#include "clew-lexer.h"
#include "clew-scope.h"

static void
add_word (GHashTable *words, const char *word)
{
  if (word != NULL)
    g_hash_table_add (words, (gpointer) word);
}

static void
add_key (gpointer key, gpointer value, gpointer words)
{
  add_word (words, key);
}

static void
add_keywords (GHashTable *words, const ClewScope *scope, const ClewSubject *subject)
{
  for (const char *const *keyword = clew_keywords; *keyword != NULL; keyword++)
    add_word (words, g_intern_string (*keyword));
  add_word (words, g_intern_string ("nprocs"));
}

static void
add_functions (GHashTable *words, const ClewScope *scope, const ClewSubject *subject)
{
  /* Those that give nodes are keywords. */
  for (const ClewNodeFunction *function = clew_node_functions; function->name != NULL; function++)
    if (function->kind < CLEW_EXPR_NODES)
      add_word (words, g_intern_string (function->name));
  for (const ClewFunction *function = clew_functions; function->name != NULL; function++)
    add_word (words, g_intern_string (function->name));
}

static void
add_defined (GHashTable *words, const ClewScope *scope, const ClewSubject *subject)
{
  g_hash_table_foreach (scope->definitions, add_key, words);
}

static void
add_events (GHashTable *words, const ClewScope *scope, const ClewSubject *subject)
{
  for (guint32 shape = 0; shape < scope->trace->n_shapes; shape++)
    if (clew_is_word (clew_trace_nth_shape (scope->trace, shape)->name))
      add_word (words, clew_trace_nth_shape (scope->trace, shape)->name);
}

static void
add_site_functions (GHashTable *words, const ClewScope *scope, const ClewSubject *subject)
{
  for (guint32 site = 0; site < clew_trace_n_sites (scope->trace); site++)
    add_word (words, clew_trace_site (scope->trace, site)->function);
}

static void
add_attributes (GHashTable *words, const ClewScope *scope, const ClewSubject *subject)
{
  g_autoptr (GPtrArray) computed = g_ptr_array_new ();

  for (const ClewBuiltIn *built_in = clew_built_ins; built_in->name != NULL; built_in++)
    add_word (words, g_intern_string (built_in->name));
  g_hash_table_foreach (scope->fields, add_key, words);
  for (guint i = 0; i < scope->subjects->len; i++)
    if (subject == NULL || subject == scope->subjects->pdata[i])
      clew_attributes_list_computed (((ClewSubject *) scope->subjects->pdata[i])->attributes,
                                     computed);
  for (guint i = 0; i < computed->len; i++)
    add_word (words, computed->pdata[i]);
}

static void
add_partitions (GHashTable *words, const ClewScope *scope, const ClewSubject *subject)
{
  add_word (words, g_intern_string ("default"));
  for (guint i = 0; i < scope->subjects->len; i++)
    if (subject == NULL || subject == scope->subjects->pdata[i])
      g_hash_table_foreach (((ClewSubject *) scope->subjects->pdata[i])->partitions, add_key,
                            words);
}

static void
add_nodes (GHashTable *words, const ClewScope *scope, const ClewSubject *subject)
{
  const ClewTree *tree = subject != NULL ? subject->match->tree : NULL;
  g_autoptr (GHashTable) names = g_hash_table_new (NULL, NULL);
  GHashTableIter iter;
  gpointer name;

  add_word (words, g_intern_string ("proc"));
  for (guint type = 0; tree == NULL && type < scope->types->len; type++)
    add_word (names, g_array_index (scope->types, ClewNodeType, type).name);
  if (tree != NULL)
    clew_tree_collect_names (tree, names);
  for (g_hash_table_iter_init (&iter, names); g_hash_table_iter_next (&iter, &name, NULL);)
    if (clew_is_word (name))
      add_word (words, name);
}

GPtrArray *
clew_scope_list_words (const ClewScope *scope, const ClewSubject *subject, ClewWords kinds)
{
  static const struct
  {
    ClewWords kind;
    void (*add) (GHashTable *words, const ClewScope *scope, const ClewSubject *subject);
  } sources[] = {
    { CLEW_WORDS_KEYWORDS, add_keywords },
    { CLEW_WORDS_FUNCTIONS, add_functions },
    { CLEW_WORDS_DEFINED, add_defined },
    { CLEW_WORDS_EVENTS, add_events },
    { CLEW_WORDS_SITE_FUNCTIONS, add_site_functions },
    { CLEW_WORDS_ATTRIBUTES, add_attributes },
    { CLEW_WORDS_PARTITIONS, add_partitions },
    { CLEW_WORDS_NODES, add_nodes },
  };
  g_autoptr (GHashTable) words = g_hash_table_new (NULL, NULL);
  GPtrArray *list = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer word;

  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++)
    if (kinds & sources[i].kind)
      sources[i].add (words, scope, subject);
  for (g_hash_table_iter_init (&iter, words); g_hash_table_iter_next (&iter, &word, NULL);)
    g_ptr_array_add (list, word);
  g_ptr_array_sort (list, clew_compare_strings);
  return list;
}
