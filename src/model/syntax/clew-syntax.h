/* A parsed script. The parser fills in what the text says; what the names mean is filled in when
 * their statement runs. All of it lives in one arena, as long as the script. */
#pragma once

#include "clew-cut.h"
#include "clew-diagnostic.h"
#include "clew-tree.h"

/* How deep expressions and definitions may nest, which bounds every recursion over them. */
#define CLEW_MAX_DEPTH 1000

/* Returns: (transfer none): zeroed memory that @arena, an array with g_free, owns. */
static inline void *
clew_arena_allocate (GPtrArray *arena, gsize size)
{
  g_ptr_array_add (arena, g_malloc0 (size));
  return g_ptr_array_index (arena, arena->len - 1);
}

#define clew_arena_new(arena, Type) ((Type *) clew_arena_allocate (arena, sizeof (Type)))

typedef struct
{
  const char *text; /* interned */
  ClewTextSpan span;
} ClewName;

#define CLEW_ANY_KIND CLEW_N_KINDS

/* "any", "W" or "R_pivot". */
typedef struct
{
  ClewKind kind;    /* or CLEW_ANY_KIND */
  const char *word; /* the tag as written, or NULL */
  gint64 number;    /* the tag, if it is written as a number; else G_MAXINT64 */
} ClewEventName;

static inline gboolean
clew_event_name_fits (const ClewEventName *name, const ClewShape *shape)
{
  return (name->kind == shape->kind || name->kind == CLEW_ANY_KIND)
         && (name->word == NULL || name->number == shape->tag || name->word == shape->word);
}

/* What a name in a query or a place stands for. */
typedef struct
{
  enum
  {
    CLEW_NAMES_INNER_NODES,
    CLEW_NAMES_BEHAVIOURS,
    CLEW_NAMES_EVENTS,
  } sort;
  const char *text;
  ClewEventName event;
} ClewNodeName;

static inline gboolean
clew_node_name_fits (const ClewNodeName *name, const ClewTree *tree, guint32 node)
{
  if (name->sort == CLEW_NAMES_INNER_NODES)
    return clew_tree_type (tree, node)->name == name->text;
  if (name->sort == CLEW_NAMES_BEHAVIOURS)
    return clew_tree_kind (tree, node) == CLEW_NODE_BEHAVIOUR;
  return clew_tree_kind (tree, node) == CLEW_NODE_EVENT
         && clew_event_name_fits (&name->event,
                                  clew_trace_shape (tree->trace, tree->nodes[node].datum));
}

typedef enum
{
  CLEW_EXPR_LITERAL,
  CLEW_EXPR_NAME,     /* with or without operands; it becomes one of the others */
  CLEW_EXPR_FUNCTION, /* an operator too */
  CLEW_EXPR_ATTRIBUTE,
  CLEW_EXPR_HEAD_RANK,
  CLEW_EXPR_COUNT,
  CLEW_EXPR_OWNER,
  CLEW_EXPR_RELATION,
  /* These give nodes. */
  CLEW_EXPR_NODES,
  CLEW_EXPR_PARENT,
  CLEW_EXPR_LEFT,
  CLEW_EXPR_RIGHT,
} ClewExprKind;

typedef struct _ClewFunction ClewFunction;
typedef struct _ClewBuiltIn ClewBuiltIn;
typedef struct _ClewExpr ClewExpr;

struct _ClewExpr
{
  ClewExprKind kind;
  ClewTextSpan span;
  ClewName name;
  guint depth;
  guint n_operands;
  ClewExpr *operands[2];
  union
  {
    ClewScalar literal;
    const ClewFunction *function;
    const ClewBuiltIn *built_in; /* of an attribute; NULL for a field or a computed one */
    guint relation;              /* ClewRelation */
    ClewNodeName nodes;
  };
};

typedef enum
{
  CLEW_PATTERN_NAME, /* it becomes an event or a use */
  CLEW_PATTERN_EVENT,
  CLEW_PATTERN_USE,
  CLEW_PATTERN_SEQUENCE,
  CLEW_PATTERN_CHOICE,
  CLEW_PATTERN_ANY_ORDER,
  CLEW_PATTERN_STAR,
  CLEW_PATTERN_PLUS,
  CLEW_PATTERN_OPTION,
  CLEW_PATTERN_COUNT,
  CLEW_PATTERN_FOLLOW,  /* @ */
  CLEW_PATTERN_RETURN,  /* <: :> */
  CLEW_PATTERN_BRACKET, /* < >, |[ ]| and { } */
  CLEW_PATTERN_END,
} ClewPatternKind;

typedef struct _ClewDefinition ClewDefinition;
typedef struct _ClewPattern ClewPattern;

/* Part of a chain, or of phases. */
struct _ClewPattern
{
  ClewPatternKind kind;
  ClewTextSpan span;
  gboolean parenthesized;
  guint n_parts;
  ClewPattern **parts;
  ClewName name;
  ClewExpr *expr; /* an event's condition, or a count */

  ClewEventName event;
  gboolean varies; /* as for clew_resolve_expr */
  gint64 count;    /* where it does not vary */
  gboolean warned; /* of a condition that could not be evaluated */

  const ClewDefinition *definition; /* of a use */
  ClewAssertion asserts;            /* of a bracket */
  guint32 node_type;                /* of a bracket; CLEW_NONE where its definition stands for it */
};

typedef struct _ClewRange ClewRange;

struct _ClewRange
{
  ClewExpr *first;
  ClewExpr *last; /* nullable */
  ClewExpr *step; /* nullable */
  ClewRange *next;
};

typedef struct
{
  ClewTextSpan span;
  ClewName name; /* a set's name, "PROCS", or NULL with ranges */
  ClewRange *ranges;
} ClewSetSyntax;

typedef struct _ClewStep ClewStep;

struct _ClewStep
{
  ClewName name;
  gint64 index;
  ClewStep *next;
};

typedef struct _ClewTarget ClewTarget;

/* A place, "select" or "failure". */
struct _ClewTarget
{
  ClewName root;
  ClewStep *steps;
  ClewTarget *next;
};

typedef enum
{
  CLEW_STATEMENT_TAG,
  CLEW_STATEMENT_LET,
  CLEW_STATEMENT_SET,
  CLEW_STATEMENT_CHAIN,
  CLEW_STATEMENT_P_CHAIN,
  CLEW_STATEMENT_PT_CHAIN,
  CLEW_STATEMENT_MATCH,
  CLEW_STATEMENT_COMPUTE,
  CLEW_STATEMENT_PRINT,
  CLEW_STATEMENT_ASSERT,
  CLEW_STATEMENT_SHOW,
  CLEW_STATEMENT_PARTITION,
  CLEW_STATEMENT_VIEW,
  CLEW_STATEMENT_SELECT,
  CLEW_STATEMENT_BREAK,
  CLEW_N_STATEMENTS,
} ClewStatementKind;

typedef struct
{
  ClewStatementKind kind;
  ClewTextSpan span;
  ClewName name;  /* what it defines; for a view, the partition */
  ClewName tree;  /* the match that a query or view is on, or that a match is narrowed to */
  ClewName nodes; /* that a query acts on */
  ClewExpr *expr;
  ClewPattern *pattern;
  ClewPattern *filter; /* nullable; its parts are the visible events */
  ClewSetSyntax set;
  gboolean multicast;
  gboolean on_all;
  ClewBreak break_kind;
  ClewTarget *targets;
} ClewStatement;
