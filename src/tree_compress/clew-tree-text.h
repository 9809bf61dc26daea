/* Compressed trees and their nodes in words. */
#pragma once

#include "clew-outline.h"

/* The budget for clew_outline_compress where there is no width to go by. */
#define CLEW_JSON_COLUMNS 48

/* Returns: (transfer full): the compressed tree as indented lines, drawn in ASCII unless
 * @unicode. */
char *clew_scene_to_text (ClewScene *scene, gboolean unicode);

/* Returns: (transfer full): what a click on the box under @node shows: whole lines that give each
 * class of its children with its ranks, count and shape, and what its first member did. Small
 * classes are marked as odd. */
char *clew_describe_classes (const ClewTree *tree, guint32 node);

/* Returns: (transfer full): whole lines on @node of the shown tree: its place, what failed at it,
 * its values, and for an event what it did and where. */
char *clew_describe_node (const ClewScene *scene, guint32 node);
