/* A set of stacks merged into one tree, and the rows that show it in the room that there is. */
#pragma once

#include "clew-stack-set.h"

#define CLEW_ALL_ROWS G_MAXUINT

/* The fewest rows that hold the oddest stack, whatever the tree. */
#define CLEW_MIN_STACK_ROWS 12

typedef enum
{
  CLEW_STACK_ROW_FRAME,
  CLEW_STACK_ROW_FRAMES,   /* counts frames that follow each other */
  CLEW_STACK_ROW_BRANCHES, /* counts siblings */
} ClewStackRowKind;

/* Rows stand in pre-order. A frame's only callee follows at the same depth, and several callees
 * each start a branch one deeper. */
typedef struct
{
  ClewStackRowKind kind;
  guint depth;
  gboolean starts_branch;
  guint32 node; /* the frame, the first of the frames, or the caller of the branches */
  guint32 site; /* that node's */
  char *label;  /* none of the texts is NULL */
  char *place;
  char *ranks; /* empty where they are those of the row above */
  char *state; /* of the threads whose stacks end here */
} ClewStackRow;

typedef struct _ClewStackTree ClewStackTree;

/* The finished @set must outlive the tree. Returns: (transfer full) */
ClewStackTree *clew_stack_tree_new (const ClewStackSet *set, guint max_rows);
void clew_stack_tree_free (ClewStackTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewStackTree, clew_stack_tree_free)

/* Returns: (transfer full) (element-type ClewStackRow) */
GArray *clew_stack_tree_list_rows (ClewStackTree *tree);

/* Shows what @row counts, or some more of it, even if that takes more rows than were allowed. */
void clew_stack_tree_open (ClewStackTree *tree, const ClewStackRow *row);

/* Returns: (transfer full) (element-type guint32): the groups whose stacks pass through @row. */
GArray *clew_stack_tree_list_groups (const ClewStackTree *tree, const ClewStackRow *row);
