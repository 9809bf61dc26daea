/* The time inside MPI by call path. A node is a call, of a function or of MPI, from one line. */
#pragma once

#include "clew-waits.h"

typedef struct
{
  const char *callee; /* nullable: the function, or for a leaf the MPI call */
  guint32 site;
  gboolean is_outermost;
  guint64 n_calls;     /* of MPI, here or below */
  ClewTimes times;     /* the sum over those */
  GPtrArray *children; /* ClewCallNode, the longest in MPI first; none for a call of MPI */
} ClewCallNode;

/* Returns: (transfer full): the root, which stands for the whole run. */
ClewCallNode *clew_call_tree_new (const ClewWaits *waits);
void clew_call_node_free (ClewCallNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewCallNode, clew_call_node_free)

/* Appends where the call is, unless that would only name the parent of @node again. */
void clew_call_node_append_site (GString *out, const ClewTrace *trace, const ClewCallNode *node);

/* Returns: whether @node has enough of the time of the @root to be unfolded at first. */
gboolean clew_call_node_is_major (const ClewCallNode *node, const ClewCallNode *root);
