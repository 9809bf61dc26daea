/* A compressed tree, laid out for painting and pointing. Its top left corner is at 0,0. */
#pragma once

#include "clew-label.h"
#include "clew-pen.h"

typedef enum
{
  CLEW_PART_NONE,
  CLEW_PART_BODY, /* a node, or a counted run */
  CLEW_PART_BOX,
  CLEW_PART_BACK, /* these three lie on a counted run */
  CLEW_PART_FORWARD,
  CLEW_PART_SLIDER,
  CLEW_PART_NUMBER,
  CLEW_PART_STRIP,
  CLEW_N_PARTS,
} ClewPartKind;

/* A part of one item. */
typedef struct
{
  guint32 item;
  ClewPartKind part;
} ClewDiagramPart;

#define CLEW_NO_SPOT ((ClewDiagramPart){ CLEW_NONE, CLEW_PART_NONE })

/* The bars of a strip. Where points outnumber them, a bar is the highest of its points. */
typedef struct
{
  guint32 first_point; /* of clew_diagram_strip_series */
  guint32 n_points;
  guint n_bars;
  guint pitch;
} ClewBars;

/* How one item is drawn. */
typedef struct
{
  ClewLabel label;
  ClewFont font;
  ClewRect parts[CLEW_N_PARTS]; /* of no width where it lacks one */
  ClewBars bars;
} ClewFigure;

typedef struct
{
  ClewOutline *outline; /* borrowed */
  const ClewScene *scene;
  GArray *items;       /* ClewOutlineItem */
  ClewFigure *figures; /* for each item */
  double width;
  double height;
} ClewDiagram;

/* Distances that layout and painting share. */
#define CLEW_BODY_PADDING 4
#define CLEW_TITLE_HEIGHT 18
#define CLEW_LINE_HEIGHT 13
#define CLEW_ROW_GAP 32

/* Returns: (transfer full): as much of @outline as fits @width. What must be in view can make it
 * wider. @outline must outlive it. */
ClewDiagram *clew_diagram_new (ClewOutline *outline, ClewPen *pen, double width);
void clew_diagram_free (ClewDiagram *diagram);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewDiagram, clew_diagram_free)

ClewDiagramPart clew_diagram_hit (const ClewDiagram *diagram, double x, double y);

/* Returns: the item that shows @node, or else the one that counts or folds it away. */
guint32 clew_diagram_find (const ClewDiagram *diagram, guint32 node);

/* Returns: whether that item is @node itself. */
gboolean clew_diagram_shows (const ClewDiagram *diagram, guint32 node);

/* Returns: the node that gives its height to the bar at @x in the strip of @item, or CLEW_NONE. */
guint32 clew_diagram_find_bar (const ClewDiagram *diagram, guint32 item, double x);

/* Returns: the run of hidden children of @node at or after @position, else the last, else
 * CLEW_NONE. */
guint32 clew_diagram_find_run (const ClewDiagram *diagram, guint32 node, guint32 position);

/* Returns: the position among @n_siblings that @x stands for on the track of a @slider. */
guint32 clew_slider_position (ClewRect slider, guint32 n_siblings, double x);

/* What is painted differently for the moment. */
typedef struct
{
  ClewDiagramPart selected;
  ClewDiagramPart focused;
  ClewDiagramPart hovered;
} ClewHighlights;

void clew_diagram_paint (const ClewDiagram *diagram, ClewPen *pen, cairo_t *cr,
                         ClewHighlights highlights);

static inline ClewRect
clew_diagram_rect (const ClewDiagram *diagram, ClewDiagramPart target)
{
  return diagram->figures[target.item].parts[target.part];
}

/* Returns: (transfer none) (nullable) */
static inline const ClewSeries *
clew_diagram_strip_series (const ClewDiagram *diagram)
{
  return diagram->scene->colours != NULL ? diagram->scene->colours : diagram->scene->numbers;
}

static inline gboolean
clew_diagram_part_equal (ClewDiagramPart a, ClewDiagramPart b)
{
  return a.item == b.item && a.part == b.part;
}

static inline guint32
clew_bars_start (ClewBars bars, guint bar)
{
  return bars.first_point + (guint64) bars.n_points * bar / bars.n_bars;
}

static inline double
clew_figure_bar_x (const ClewFigure *figure, guint bar)
{
  guint half = figure->bars.pitch * figure->bars.n_bars / 2;

  return clew_rect_centre_x (figure->parts[CLEW_PART_STRIP]) - half + figure->bars.pitch * bar;
}
