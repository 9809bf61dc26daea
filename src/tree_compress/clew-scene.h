/* What a script's results amount to in a picture: which tree, with which numbers, colours, plot
 * and failures. A scene never changes, and any thread may make or read it. */
#pragma once

#include "clew-result.h"

typedef struct _ClewSeries ClewSeries;
typedef struct _ClewShapeCensus ClewShapeCensus;

/* What a scene takes from the statements after its match. */
typedef enum
{
  CLEW_SCENE_VIEW = 1 << 0,    /* the latest `view` */
  CLEW_SCENE_NUMBERS = 1 << 1, /* the latest `print` */
  CLEW_SCENE_COLOURS = 1 << 2, /* the latest `show` */
  CLEW_SCENE_ALL = CLEW_SCENE_VIEW | CLEW_SCENE_NUMBERS | CLEW_SCENE_COLOURS,
} ClewSceneParts;

typedef struct
{
  ClewMatch *match;
  ClewTree *tree; /* the shown tree: the match's own, or a view of it */

  ClewResult *verdict;   /* the `match` */
  ClewResult *view;      /* nullable */
  ClewResult *print;     /* nullable */
  ClewResult *show;      /* nullable */
  GPtrArray *assertions; /* ClewResult: those that failed */

  /* Nodes of the match's tree. */
  guint32 selected; /* by the latest `select`, or CLEW_NONE */
  guint32 stopped;  /* after which the search stopped, or CLEW_NONE */
  GArray *failures; /* guint32, ascending: the failing pair, .stopped, and failed assertions */

  /* In terms of the shown tree. */
  GArray *shown_failures; /* guint32, ascending */
  GArray *groups;         /* guint32, ascending: a view's group nodes */
  ClewShapeCensus *census;
  ClewSeries *numbers; /* nullable: .print's values */
  ClewSeries *colours; /* nullable: .show's values */

  ClewSeries *plot; /* nullable: .show's values on the match's tree */
} ClewScene;

/* Takes time linear in the tree. @match (nullable) chooses among the matches of @results
 * (element-type ClewResult); by default it is that of the last `match` or `view`.
 * Returns: (transfer full) (nullable): the scene, or NULL if there is no such match. */
ClewScene *clew_scene_new (GPtrArray *results, ClewMatch *match, ClewSceneParts parts);

/* Returns: (transfer full): the scene of the `match` or `view` at @index, with only the failures
 * and the selection from the other @results. */
ClewScene *clew_scene_new_for_result (const GPtrArray *results, guint index);

ClewScene *clew_scene_ref (ClewScene *scene);
void clew_scene_unref (ClewScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewScene, clew_scene_unref)

/* Returns: the failure that follows (or, @backwards, precedes) @node of the match's tree, going
 * round at the ends; the first (or last) for CLEW_NONE; CLEW_NONE if nothing failed. */
guint32 clew_scene_next_failure (const ClewScene *scene, guint32 node, gboolean backwards);

/* Returns: (transfer none) (nullable): the first assertion that fails at @node of the match's
 * tree. */
const ClewResult *clew_scene_find_assertion (const ClewScene *scene, guint32 node);

/* Returns: the shown tree's number for @node of the match's tree. CLEW_NONE stays. */
static inline guint32
clew_scene_to_shown (const ClewScene *scene, guint32 node)
{
  return scene->tree->images != NULL && node != CLEW_NONE ? scene->tree->images[node] : node;
}

/* Returns: the match's number for @node of the shown tree, or CLEW_NONE for a group. */
static inline guint32
clew_scene_to_match (const ClewScene *scene, guint32 node)
{
  return scene->tree->origins != NULL && node != CLEW_NONE ? scene->tree->origins[node] : node;
}
