/* The attributes of one tree's nodes: built in, fields of user events, and computed. */
#pragma once

#include "clew-syntax.h"

typedef struct _ClewAttributes ClewAttributes;

typedef enum
{
  CLEW_OF_SHAPE, /* events of one shape and call signature agree on it */
  CLEW_OF_EVENT,
  CLEW_OF_TREE,
} ClewAttributeScope;

struct _ClewBuiltIn
{
  const char *name;
  ClewAttributeScope scope;
  /* Each appends to @values, and returns whether the event or node has the attribute itself. */
  gboolean (*of_event) (const ClewTrace *trace, guint32 event, GArray *values);
  gboolean (*of_node) (ClewAttributes *attributes, guint32 node, GArray *values);
};

/* Ended by one with no name. */
extern const ClewBuiltIn clew_built_ins[];

/* Returns: (nullable) */
const ClewBuiltIn *clew_built_in_find (const char *name);

/* @tree is borrowed. */
ClewAttributes *clew_attributes_new (const ClewTree *tree);
void clew_attributes_free (ClewAttributes *attributes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewAttributes, clew_attributes_free)

const ClewTree *clew_attributes_get_tree (const ClewAttributes *attributes);

void clew_attributes_set (ClewAttributes *attributes, const char *name, ClewColumn *values);
gboolean clew_attributes_is_computed (const ClewAttributes *attributes, const char *name);

/* Adds the names of the computed ones to @names. */
void clew_attributes_list_computed (const ClewAttributes *attributes, GPtrArray *names);

/* Appends @node's value to @values (element-type ClewScalar): its own, or else its children's.
 * @built_in is the one of that name, if any. */
void clew_attributes_get (ClewAttributes *attributes, const char *name, const ClewBuiltIn *built_in,
                          guint32 node, GArray *values);

/* Returns: the nearest sibling with the same name on that side, or CLEW_NONE. */
guint32 clew_attributes_get_left (ClewAttributes *attributes, guint32 node);
guint32 clew_attributes_get_right (ClewAttributes *attributes, guint32 node);

/* Returns: the class of a behaviour, or the number of classes of an instance. */
guint32 clew_attributes_get_class (ClewAttributes *attributes, guint32 node);
