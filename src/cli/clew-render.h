/* What `clew render` hands to the function of each of its views. */
#pragma once

#include "clew-pen.h"
#include "clew-picture.h"
#include "clew-subset.h"

typedef struct
{
  ClewTrace *trace;   /* the plain one */
  ClewScene *scene;   /* NULL with no model, or no match in it */
  ClewSubset *subset; /* nullable: the events of the node that the script selects last */
  ClewStop *stop;     /* nullable: the script's last breakpoint */
  ClewPeriod period;  /* --time */
  ClewPen *pen;
  double width;
  double height; /* 0 unless --height was given */

  /*< private >*/
  const char *path;
  double scale;
} ClewRendering;

/* Writes the file, with what @paint draws in the rendering's width by @height, on the palette's
 * background. */
gboolean clew_rendering_save (const ClewRendering *rendering, double height, ClewPaintFunc paint,
                              gpointer data, GError **error);
