/* What `clew render` hands to the function of each of its views. */
#pragma once

#include "clew-pen.h"
#include "clew-picture.h"
#include "clew-traffic.h"

typedef struct
{
  ClewTrace *trace;     /* the plain one */
  ClewScene *scene;     /* NULL with no model, or no match in it */
  ClewSubset *subset;   /* nullable: the events of the node that the script selects last */
  ClewStopReport *stop; /* nullable: the script's last breakpoint */
  ClewPeriod period;    /* --time */
  ClewMeasure measure;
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

/* clew-render-messages.c */
gboolean clew_render_matrix (const ClewRendering *rendering, GError **error);
gboolean clew_render_graph (const ClewRendering *rendering, GError **error);
gboolean clew_render_sizes (const ClewRendering *rendering, GError **error);
gboolean clew_render_utilization (const ClewRendering *rendering, GError **error);

/* clew-render-timeline.c */
typedef struct
{
  gboolean is_logical;
  gboolean has_critical_path;
  char *group;
} ClewTimelineOptions;

extern ClewTimelineOptions clew_timeline_options;

gboolean clew_render_timeline (const ClewRendering *rendering, GError **error);
