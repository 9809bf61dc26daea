#include "clew-scope.h"

#include "clew-partition.h"

static void
free_subject (gpointer data)
{
  ClewSubject *subject = data;

  g_hash_table_unref (subject->partitions);
  clew_attributes_free (subject->attributes);
  clew_match_unref (subject->match);
  g_free (subject);
}

void
clew_scope_init (ClewScope *scope, ClewTrace *trace)
{
  *scope = (ClewScope){
    .trace = clew_trace_ref (trace),
    .arena = g_ptr_array_new_with_free_func (g_free),
    .diagnostics = clew_diagnostics_new (),
    .definitions = g_hash_table_new (NULL, NULL),
    .types = g_array_new (FALSE, FALSE, sizeof (ClewNodeType)),
    .subjects = g_ptr_array_new_with_free_func (free_subject),
    .fields = g_hash_table_new (NULL, NULL),
    .tagged = g_ptr_array_new (),
    .evaluator = clew_evaluator_new_for_events (trace),
  };
  clew_scope_add_type (scope, NULL, CLEW_NODE_EVENT, CLEW_ASSERTS_NOTHING);
  CLEW_FOREACH_POINTER (const GArray, fields, trace->field_sets)
    for (guint i = 0; i < fields->len; i++)
      g_hash_table_add (scope->fields, (gpointer) g_array_index (fields, ClewField, i).name);
}

void
clew_scope_clear (ClewScope *scope)
{
  clew_evaluator_free (scope->evaluator);
  g_ptr_array_unref (scope->tagged);
  g_hash_table_unref (scope->fields);
  g_ptr_array_unref (scope->subjects);
  g_array_unref (scope->types);
  g_hash_table_unref (scope->definitions);
  g_ptr_array_unref (scope->diagnostics);
  g_ptr_array_unref (scope->arena);
  clew_trace_unref (scope->trace);
}

const ClewDefinition *
clew_scope_lookup (const ClewScope *scope, const char *name)
{
  return g_hash_table_lookup (scope->definitions, name);
}

static const char *
describe_kind (ClewStatementKind kind)
{
  static const char *const descriptions[] = {
    [CLEW_STATEMENT_LET] = N_ ("a value (let)"),
    [CLEW_STATEMENT_SET] = N_ ("a set of ranks"),
    [CLEW_STATEMENT_CHAIN] = N_ ("a chain (ch)"),
    [CLEW_STATEMENT_P_CHAIN] = N_ ("a p-chain (pch)"),
    [CLEW_STATEMENT_PT_CHAIN] = N_ ("a pt-chain (ptch)"),
    [CLEW_STATEMENT_MATCH] = N_ ("a match"),
  };

  return _ (descriptions[kind]);
}

void
clew_scope_reject (const ClewScope *scope, ClewName name, const char *wanted, guint kinds,
                   ClewWords words, const ClewSubject *subject, ClewFault *fault)
{
  const ClewDefinition *definition = clew_scope_lookup (scope, name.text);
  g_autoptr (GPtrArray) known = clew_scope_list_words (scope, subject, words);
  g_autoptr (GPtrArray) defined = clew_scope_list_words (scope, subject, CLEW_WORDS_DEFINED);
  g_autofree char *hint = NULL;

  if (definition != NULL)
    {
      clew_fault_set (fault, name.span, _ ("\"%s\" is %s, but %s must stand here"), name.text,
                      describe_kind (definition->kind), wanted);
      return;
    }
  for (guint i = 0; i < defined->len; i++)
    if (kinds & 1u << clew_scope_lookup (scope, defined->pdata[i])->kind)
      g_ptr_array_add (known, defined->pdata[i]);
  hint = clew_suggest (name.text, known);
  clew_fault_set (fault, name.span, _ ("\"%s\" is not defined as %s%s"), name.text, wanted, hint);
}

const ClewDefinition *
clew_scope_expect (const ClewScope *scope, ClewName name, ClewStatementKind kind, ClewFault *fault)
{
  const ClewDefinition *definition = clew_scope_lookup (scope, name.text);

  if (definition != NULL && definition->kind == kind)
    return definition;
  clew_scope_reject (scope, name, describe_kind (kind), 1u << kind,
                     kind == CLEW_STATEMENT_SET ? CLEW_WORDS_KEYWORDS : 0, NULL, fault);
  return NULL;
}

guint32
clew_scope_add_type (ClewScope *scope, const char *name, ClewNodeKind kind, ClewAssertion asserts)
{
  ClewNodeType type = { g_intern_string (name), kind, asserts };

  return g_array_append_val (scope->types, type)->len - 1;
}

ClewSubject *
clew_scope_add_subject (ClewScope *scope, ClewMatch *match)
{
  ClewSubject *subject = g_new (ClewSubject, 1);

  subject->match = match;
  subject->attributes = clew_attributes_new (match->tree);
  subject->partitions =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) clew_partition_unref);
  g_ptr_array_add (scope->subjects, subject);
  return subject;
}

gboolean
clew_event_name_parse (const char *text, ClewEventName *name)
{
  const char *letter = strchr (CLEW_KIND_LETTERS, text[0] == 'B' ? 'M' : text[0]);

  *name = (ClewEventName){ .kind = CLEW_ANY_KIND, .number = G_MAXINT64 };
  if (g_str_equal (text, "any"))
    return TRUE;
  if (letter == NULL || *letter == '\0' || (text[1] != '\0' && (text[1] != '_' || text[2] == '\0')))
    return FALSE;
  name->kind = strcspn (CLEW_KIND_LETTERS, (char[]){ *letter, '\0' });
  if (text[1] == '\0')
    return TRUE;
  name->word = g_intern_string (text + 2);
  if (name->word[strspn (name->word, "0123456789")] == '\0')
    name->number = g_ascii_strtoll (name->word, NULL, 10);
  return TRUE;
}

/* Returns: (transfer container): every tag name that the script or the trace knows. */
static GPtrArray *
list_tag_names (const ClewTrace *trace)
{
  g_autoptr (GArray) tags = clew_tags_list (trace->tags);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; i < tags->len + trace->n_shapes; i++)
    {
      const char *name = i < tags->len ? g_array_index (tags, ClewTag, i).name
                                       : clew_trace_nth_shape (trace, i - tags->len)->word;

      if (name != NULL && g_hash_table_add (seen, (gpointer) name))
        g_ptr_array_add (names, (gpointer) name);
    }
  return names;
}

void
clew_scope_check_tag (ClewScope *scope, const ClewEventName *event, ClewTextSpan span)
{
  g_autoptr (GPtrArray) known = NULL;
  g_autofree char *hint = NULL;

  if (event->word == NULL || event->number != G_MAXINT64)
    return;
  if (event->kind == CLEW_KIND_COLLECTIVE && clew_word_names_multicast (event->word))
    {
      clew_diagnostics_warn (scope->diagnostics, span,
                             _ ("a %s is no C: it is M_%s at its root and R_%s at the others"),
                             event->word, event->word, event->word);
      return;
    }
  known = list_tag_names (scope->trace);
  if (g_ptr_array_find (known, event->word, NULL))
    return;
  hint = clew_suggest (event->word, known);
  clew_diagnostics_warn (scope->diagnostics, span,
                         _ ("neither the script nor the trace has a tag \"%s\", so this matches "
                            "nothing%s"),
                         event->word, hint);
}
