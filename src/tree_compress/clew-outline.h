/* Which nodes of a scene's tree are shown. Vertical compression folds a node's children into a
 * box; horizontal compression counts runs of siblings. Nodes are those of the shown tree. */
#pragma once

#include "clew-scene.h"

typedef enum
{
  CLEW_FOLD_AUTOMATIC, /* open down to the instances, as far as there is room */
  CLEW_FOLD_CLOSED,
  CLEW_FOLD_CLASSES, /* one child of each class */
  CLEW_FOLD_OPEN,
  CLEW_N_FOLDS,
} ClewFold;

/* "automatic", "closed", "classes" and "open", for files. */
extern const char *const clew_fold_names[CLEW_N_FOLDS];

#define CLEW_ALL_LEVELS G_MAXUINT32

/* Returns: how @node opens unless the user says otherwise. */
ClewFold clew_usual_fold (const ClewTree *tree, guint32 node);

/* What the user has done to one node. */
typedef struct
{
  guint32 node;
  ClewFold fold;
  guint32 levels;   /* how many levels an open node shows; 0 leaves the lower ones automatic */
  guint32 position; /* the child that has been scrolled into sight, from 0, or CLEW_NONE */
} ClewFoldState;

typedef enum
{
  CLEW_OUTLINE_ITEM_NODE,
  CLEW_OUTLINE_ITEM_HIDDEN, /* a counted run of siblings */
} ClewOutlineItemKind;

typedef enum
{
  CLEW_MARK_BROKEN = 1 << 0,    /* one of the pair whose relation failed */
  CLEW_MARK_STOPPED = 1 << 1,   /* the search stopped after it */
  CLEW_MARK_ASSERTION = 1 << 2, /* an assertion failed at it */
  CLEW_MARK_RARE = 1 << 3,      /* far fewer nodes have its shape than have the usual one */
  CLEW_MARK_FAILED = CLEW_MARK_BROKEN | CLEW_MARK_STOPPED | CLEW_MARK_ASSERTION,
} ClewMarks;

/* Items stand in pre-order, as the nodes of a tree do, so item 0 is the root. */
typedef struct
{
  ClewOutlineItemKind kind;
  guint32 parent; /* an item; CLEW_NONE for the root */
  guint32 end;    /* one past the last item below it */
  guint32 depth;
  guint32 node;        /* of a run, its first */
  guint32 last;        /* a run's last node; otherwise .node */
  guint32 count;       /* the siblings that it stands for: 1, a representative's class, or a run */
  guint32 ordinal;     /* CLEW_NONE where no sibling has its name */
  const GArray *alike; /* nullable; guint32: the class that it represents, owned by the outline */
  ClewMarks marks;
  guint32 hidden_failures; /* among the nodes that it counts or folds away */

  /* Its place among what its parent could show: the children, or one of each class. */
  guint32 position;
  guint32 n_positions; /* 1, or the length of a run */
  guint32 n_siblings;

  /* Only for a node with children. */
  ClewFold fold;  /* as it is shown, so never automatic */
  gboolean boxed; /* a box labelled n,k stands under it: it is an instance, or not fully open */
  guint32 n;
  guint32 k;
} ClewOutlineItem;

#define CLEW_OUTLINE_ITEM(items, i) (&g_array_index (items, ClewOutlineItem, i))

#define CLEW_FOREACH_ITEM(child, items, item)                                                      \
  for (guint32 child = (item) + 1; (child) < CLEW_OUTLINE_ITEM (items, item)->end;                 \
       (child) = CLEW_OUTLINE_ITEM (items, child)->end)

typedef struct _ClewOutline ClewOutline;

ClewOutline *clew_outline_new (ClewScene *scene);
void clew_outline_free (ClewOutline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewOutline, clew_outline_free)

/* Returns: (transfer none) */
ClewScene *clew_outline_get_scene (const ClewOutline *outline);

/* Chooses what to show in about @columns items with nothing below them. The failing pair, the
 * place where the search stopped, the first failed assertion, the rarest shape, the selection and
 * what the user opened are there even if they need more. It costs what it returns, once the
 * children of those nodes have been counted.
 * Returns: (transfer full) (element-type ClewOutlineItem) */
GArray *clew_outline_compress (ClewOutline *outline, guint columns);

/* The same, and then spends @extra columns on opening the nodes that were left closed. In a
 * picture, their children often fit below their siblings at no cost in width. */
GArray *clew_outline_compress_deeper (ClewOutline *outline, guint columns, guint extra);

/* Keeps @node in sight, and undoes the folds that hide it. CLEW_NONE selects nothing. */
void clew_outline_select (ClewOutline *outline, guint32 node);
guint32 clew_outline_get_selected (const ClewOutline *outline);

/* Folds or opens @node, and forgets what was done below it. @levels is as in ClewFoldState. */
void clew_outline_fold (ClewOutline *outline, guint32 node, ClewFold fold, guint32 levels);

/* Keeps the child of @node at @position in sight, in place of the one last scrolled to. */
void clew_outline_scroll (ClewOutline *outline, guint32 node, guint32 position);

/* Scrolls the siblings of the hidden @run of @items by @steps, so that one that was hidden comes
 * into sight. Returns: FALSE if there is none in that direction. */
gboolean clew_outline_step (ClewOutline *outline, const GArray *items, guint32 run, int steps);

/* Returns: the position last scrolled to among the children of @node, or CLEW_NONE. */
guint32 clew_outline_get_position (const ClewOutline *outline, guint32 node);

/* Returns: (transfer full) (element-type ClewFoldState): by ascending node. */
GArray *clew_outline_get_folds (const ClewOutline *outline);

/* Replaces all folds. States that do not fit the tree are ignored. */
void clew_outline_set_folds (ClewOutline *outline, const GArray *folds);
