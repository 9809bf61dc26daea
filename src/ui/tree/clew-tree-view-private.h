#pragma once

#include "clew-diagram.h"
#include "clew-tree-view.h"

typedef enum
{
  CLEW_DRAG_NONE,
  CLEW_DRAG_BLANK, /* pressed on the background, and not yet moved */
  CLEW_DRAG_PAN,
  CLEW_DRAG_SLIDER,
} ClewDragKind;

typedef struct
{
  ClewDragKind kind;
  double x; /* where the pointer last was, in the widget */
  double y;
  guint32 node; /* whose children the slider scrolls */
  guint32 n_siblings;
  ClewRect slider; /* where it was when it was pressed, in the widget */
} ClewDrag;

/* Scrolling moves a run from under the pointer. While the pointer rests, more of the same input
 * goes on scrolling the same siblings. */
typedef struct
{
  guint32 node;      /* their parent, or CLEW_NONE */
  ClewPartKind part; /* a button, or the body for the wheel */
  double x;
  double y;
  guint32 time;
} ClewLatch;

struct _ClewTreeView
{
  GtkDrawingArea parent_instance;

  ClewOutline *outline; /* nullable; the diagram is there when it is */
  ClewDiagram *diagram;
  ClewPen *pen;
  gboolean box_selected;
  guint32 focused_family; /* the node on a run of whose children the focus is, or CLEW_NONE */
  guint32 focused_position;
  ClewDiagramPart hovered;

  GtkAdjustment *adjustments[2]; /* by GtkOrientation */
  GtkScrollablePolicy policies[2];
  int width; /* as last allocated */
  int height;
  double zoom;
  gboolean zoom_chosen; /* until then, it shrinks a little to fit */
  double text_scale;
  double legend_height;

  ClewDrag drag;
  ClewLatch latch;
  double wheel_remainder;
};

/* Chooses and places the items anew, which voids all spots. */
void clew_tree_view_lay_out (ClewTreeView *self);

/* Nodes are those of the shown tree here. All of these need a scene. */

void clew_tree_view_bring_into_sight (ClewTreeView *self, ClewDiagramPart spot);
void clew_tree_view_bring_subject_into_sight (ClewTreeView *self);
ClewDiagramPart clew_tree_view_hit (ClewTreeView *self, double x, double y);
ClewRect clew_tree_view_to_widget (ClewTreeView *self, ClewRect rect);

/* Returns: the node of the bar at @x in the strip of @item, or CLEW_NONE. */
guint32 clew_tree_view_find_bar (ClewTreeView *self, guint32 item, double x);

ClewDiagramPart clew_tree_view_get_selected_spot (ClewTreeView *self);

/* Returns: where the keyboard acts: a run, or else the selection, or else the root. */
ClewDiagramPart clew_tree_view_get_focused_spot (ClewTreeView *self);

/* Returns: (transfer full): the tooltip of @spot. */
char *clew_tree_view_describe (ClewTreeView *self, ClewDiagramPart spot);

/* What the user can do. */
void clew_tree_view_pick_node (ClewTreeView *self, guint32 node, gboolean box);
void clew_tree_view_pick (ClewTreeView *self, ClewDiagramPart spot);
void clew_tree_view_toggle (ClewTreeView *self, guint32 item);
void clew_tree_view_step (ClewTreeView *self, guint32 run, int steps);
void clew_tree_view_scroll (ClewTreeView *self, guint32 node, guint32 position);
void clew_tree_view_pan (ClewTreeView *self, double dx, double dy);
void clew_tree_view_zoom_at (ClewTreeView *self, double zoom, double x, double y);
void clew_tree_view_ask_for_menu (ClewTreeView *self);

#define CLEW_ZOOM_STEP 1.2

void clew_tree_view_class_add_viewport (GtkWidgetClass *widget_class);
void clew_tree_view_class_add_pointer (GtkWidgetClass *widget_class);
void clew_tree_view_class_add_keys (GtkWidgetClass *widget_class);

static inline const ClewOutlineItem *
clew_tree_view_item (ClewTreeView *self, guint32 item)
{
  return CLEW_OUTLINE_ITEM (self->diagram->items, item);
}
