/* What a script's names mean, and the resolving of names in syntax. */
#pragma once

#include "clew-evaluator.h"
#include "clew-script.h"

/* A match, with what later statements have added to it. */
typedef struct
{
  ClewMatch *match;
  ClewAttributes *attributes;
  GHashTable *partitions; /* name to ClewPartition */
} ClewSubject;

struct _ClewDefinition
{
  ClewStatementKind kind;
  const char *name;
  ClewScalar value;     /* let */
  const guint32 *ranks; /* set, pch; ascending */
  guint32 n_ranks;
  ClewSubject *subject; /* match */

  const ClewPattern *pattern;
  const ClewPattern *filter; /* nullable */
  guint depth;
  guint n_parts; /* with its names written out */
  guint32 node_type;
  guint32 behaviour_type; /* pch */
  gboolean on_all;
};

typedef struct
{
  ClewTrace *trace;
  GPtrArray *arena;
  GPtrArray *diagnostics;
  GHashTable *definitions;  /* name to its latest ClewDefinition */
  GArray *types;            /* ClewNodeType */
  GPtrArray *subjects;      /* ClewSubject, in order */
  GHashTable *fields;       /* the names of user events' fields */
  GPtrArray *tagged;        /* events whose tag names are checked once the tags are final */
  ClewEvaluator *evaluator; /* for constants */
} ClewScope;

void clew_scope_init (ClewScope *scope, ClewTrace *trace);
void clew_scope_clear (ClewScope *scope);

/* Returns: (transfer none) (nullable) */
const ClewDefinition *clew_scope_lookup (const ClewScope *scope, const char *name);

/* Returns: (transfer none) (nullable): the definition of @name, which must be of that @kind. */
const ClewDefinition *clew_scope_expect (const ClewScope *scope, ClewName name,
                                         ClewStatementKind kind, ClewFault *fault);

/* Faults for a name that is undefined, or is not what is @wanted there. It suggests the nearest
 * of those @words (for @subject, nullable) and of the definitions whose kind's bit is in @kinds. */
void clew_scope_reject (const ClewScope *scope, ClewName name, const char *wanted, guint kinds,
                        ClewWords words, const ClewSubject *subject, ClewFault *fault);

guint32 clew_scope_add_type (ClewScope *scope, const char *name, ClewNodeKind kind,
                             ClewAssertion asserts);

/* Takes @match. Returns: (transfer none) */
ClewSubject *clew_scope_add_subject (ClewScope *scope, ClewMatch *match);

/* As clew_script_list_words. */
GPtrArray *clew_scope_list_words (const ClewScope *scope, const ClewSubject *subject,
                                  ClewWords kinds);

/* Returns: whether @text is an event name, which then fills @name. */
gboolean clew_event_name_parse (const char *text, ClewEventName *name);

/* Warns if the event's tag has a name that can match nothing. */
void clew_scope_check_tag (ClewScope *scope, const ClewEventName *event, ClewTextSpan span);

gboolean clew_resolve_node_name (ClewScope *scope, const ClewSubject *subject, ClewName name,
                                 ClewNodeName *resolved, ClewFault *fault);

typedef enum
{
  CLEW_IN_CONSTANT,
  CLEW_IN_CHAIN_COUNT, /* may use `pid` */
  CLEW_IN_CONDITION,
  CLEW_IN_QUERY,
} ClewSetting;

/* @subject is that of a query, and else NULL. @varies (optional) is set if the value depends on
 * `pid` in a count, or on more than the shape and call signature in a condition. */
gboolean clew_resolve_expr (ClewScope *scope, ClewSetting setting, const ClewSubject *subject,
                            ClewExpr *expr, gboolean *varies, ClewFault *fault);

/* Fills in @definition's pattern, filter and node types from a ch, pch, ptch or match. */
gboolean clew_resolve_definition (ClewScope *scope, const ClewStatement *statement,
                                  ClewDefinition *definition, ClewFault *fault);
