/* A whole scene on one page: verdict, tree, legend, one box's classes, and plot. */
#pragma once

#include "clew-pen.h"

typedef struct _ClewPoster ClewPoster;

/* With a @height of 0 the page is as high as it needs; otherwise it shrinks to fit. @pen must
 * outlive it. */
ClewPoster *clew_poster_new (ClewScene *scene, ClewPen *pen, double width, double height);
void clew_poster_free (ClewPoster *poster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewPoster, clew_poster_free)

double clew_poster_get_height (const ClewPoster *poster);

/* A ClewPaintFunc. */
void clew_poster_paint (cairo_t *cr, gpointer poster);
