/* A whole scene on one page: verdict, tree, legend, one box's classes, and plot. */
#pragma once

#include "clew-pen.h"

typedef struct _ClewScenePage ClewScenePage;

/* With a @height of 0 the page is as high as it needs; otherwise it shrinks to fit. @pen must
 * outlive it. */
ClewScenePage *clew_scene_page_new (ClewScene *scene, ClewPen *pen, double width, double height);
void clew_scene_page_free (ClewScenePage *scene_page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewScenePage, clew_scene_page_free)

double clew_scene_page_get_height (const ClewScenePage *scene_page);

/* A ClewPaintFunc. */
void clew_scene_page_paint (cairo_t *cr, gpointer scene_page);
