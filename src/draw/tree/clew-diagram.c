/* Sizes each figure around 0,0, packs subtrees as closely as their contours allow, and tries
 * budgets until the result fits. */
#include "clew-diagram.h"

#include <math.h>

#define TEXT_MARGIN 9
#define MIN_BODY_WIDTH 40
#define BUTTON_WIDTH 19
#define SLIDER_HEIGHT 9
#define BOX_HEIGHT 19
#define MIN_BOX_WIDTH 34
#define BOX_GAP 8
#define STRIP_HEIGHT 20
#define STRIP_GAP 5
#define MIN_STRIP_WIDTH 44
#define MIN_BAR_PITCH 2
#define MAX_BAR_PITCH 9
#define NUMBER_HEIGHT 17
#define SIBLING_GAP 10
#define COUSIN_GAP 20
#define MAX_COLUMNS 128

/* Even widths keep centred shapes on whole pixels. */
static ClewRect
centred (double y, double width, double height)
{
  double half = ceil (width / 2);

  return (ClewRect){ -half, y, 2 * half, height };
}

static double
bottom_of (const ClewFigure *figure)
{
  double bottom = 0;

  for (ClewPartKind part = 0; part < CLEW_N_PARTS; part++)
    if (figure->parts[part].width > 0)
      bottom = MAX (bottom, figure->parts[part].y + figure->parts[part].height);
  return bottom;
}

static ClewFont
choose_font (const ClewScene *scene, const ClewOutlineItem *item)
{
  if (item->kind == CLEW_OUTLINE_ITEM_HIDDEN)
    return CLEW_FONT_SMALL;
  if (item->marks & CLEW_MARK_BROKEN)
    return CLEW_FONT_BOLD_ITALIC;
  return clew_tree_kind (scene->tree, item->node) == CLEW_NODE_GROUP ? CLEW_FONT_BOLD
                                                                     : CLEW_FONT_PLAIN;
}

static void
size_body (ClewFigure *figure, ClewPen *pen, gboolean is_run)
{
  const ClewLabel *label = &figure->label;
  ClewRect *parts = figure->parts;
  double title = clew_pen_measure (pen, figure->font, label->name)
                 + clew_pen_measure (pen, figure->font, label->ordinal);
  double below = MAX (clew_pen_measure (pen, CLEW_FONT_SMALL, label->caption),
                      clew_pen_measure (pen, CLEW_FONT_SMALL, label->note));
  double width = MAX (title + 2 * (is_run ? BUTTON_WIDTH : TEXT_MARGIN), below + 2 * TEXT_MARGIN);
  double end = CLEW_BODY_PADDING + CLEW_TITLE_HEIGHT
               + CLEW_LINE_HEIGHT * ((label->caption != NULL) + (label->note != NULL));
  ClewRect body = centred (0, MAX (width, MIN_BODY_WIDTH), end + CLEW_BODY_PADDING);

  if (is_run)
    {
      parts[CLEW_PART_BACK] = (ClewRect){ body.x, 0, BUTTON_WIDTH, end };
      parts[CLEW_PART_FORWARD] = (ClewRect){ -body.x - BUTTON_WIDTH, 0, BUTTON_WIDTH, end };
      parts[CLEW_PART_SLIDER] = centred (end, body.width - 2 * TEXT_MARGIN, SLIDER_HEIGHT);
      body.height += SLIDER_HEIGHT - 2;
    }
  parts[CLEW_PART_BODY] = body;
}

static void
size_strip (ClewFigure *figure, const ClewDiagram *diagram, const ClewOutlineItem *item)
{
  const ClewSeries *series = clew_diagram_strip_series (diagram);
  gboolean is_run = item->kind == CLEW_OUTLINE_ITEM_HIDDEN;
  guint width = MAX (figure->parts[CLEW_PART_BODY].width, MIN_STRIP_WIDTH);
  ClewBars *bars = &figure->bars;
  /* A run of classes is no stretch of the tree. */
  gboolean has_strip =
      is_run ? CLEW_OUTLINE_ITEM (diagram->items, item->parent)->fold == CLEW_FOLD_OPEN
             : item->fold == CLEW_FOLD_CLOSED;

  if (series == NULL || !has_strip)
    return;
  bars->first_point = clew_series_count_before (series, item->node + !is_run);
  bars->n_points = clew_series_count_before (series, diagram->scene->tree->nodes[item->last].end)
                   - bars->first_point;
  if (bars->n_points == 0)
    return;
  bars->n_bars = MIN (bars->n_points, width / MIN_BAR_PITCH);
  bars->pitch = MIN (width / bars->n_bars, MAX_BAR_PITCH);
  figure->parts[CLEW_PART_STRIP] = centred (bottom_of (figure) + STRIP_GAP, width, STRIP_HEIGHT);
}

static void
size_figure (ClewFigure *figure, const ClewDiagram *diagram, const ClewOutlineItem *item,
             ClewPen *pen)
{
  const ClewLabel *label = &figure->label;
  ClewRect *parts = figure->parts;

  clew_label_init (&figure->label, diagram->scene, item, TRUE);
  figure->font = choose_font (diagram->scene, item);
  size_body (figure, pen, item->kind == CLEW_OUTLINE_ITEM_HIDDEN);
  if (label->number != NULL)
    parts[CLEW_PART_NUMBER] =
        (ClewRect){ parts[CLEW_PART_BODY].width / 2 + 3, CLEW_BODY_PADDING,
                    ceil (clew_pen_measure (pen, CLEW_FONT_SMALL_BOLD, label->number)) + 10,
                    NUMBER_HEIGHT };
  if (label->box != NULL)
    {
      double width = clew_pen_measure (pen, CLEW_FONT_SMALL_BOLD, label->box) + 14;

      parts[CLEW_PART_BOX] =
          centred (bottom_of (figure) + BOX_GAP, MAX (width, MIN_BOX_WIDTH), BOX_HEIGHT);
    }
  size_strip (figure, diagram, item);
}

static ClewSpan
reach_of (const ClewFigure *figure)
{
  ClewSpan reach = { 0, 0 };

  for (ClewPartKind part = 0; part < CLEW_N_PARTS; part++)
    {
      reach.low = MIN (reach.low, figure->parts[part].x);
      reach.high = MAX (reach.high, figure->parts[part].x + figure->parts[part].width);
    }
  return reach;
}

/* A subtree while it is being placed. */
typedef struct
{
  guint32 item;
  GArray *contour; /* ClewSpan: its reach in each row, from its root's centre */
  double leftmost; /* its place when the siblings are pushed left, and right */
  double rightmost;
} Subtree;

#define SPAN(contour, row) g_array_index (contour, ClewSpan, row)

static double
separation (const Subtree *left, const Subtree *right)
{
  double distance = 0;

  for (guint row = 0; row < MIN (left->contour->len, right->contour->len); row++)
    distance = MAX (distance, SPAN (left->contour, row).high - SPAN (right->contour, row).low
                                  + (row == 0 ? SIBLING_GAP : COUSIN_GAP));
  return distance;
}

/* Packs from both sides; the mean of the two puts small subtrees midway between large ones. */
static void
pack (Subtree *subtrees, guint n)
{
  for (guint i = 0; i < n; i++)
    for (guint j = 0; j < i; j++)
      subtrees[i].leftmost = MAX (subtrees[i].leftmost,
                                  subtrees[j].leftmost + separation (&subtrees[j], &subtrees[i]));
  for (guint i = n; i-- > 0;)
    for (guint j = i + 1; j < n; j++)
      subtrees[i].rightmost = MIN (subtrees[i].rightmost,
                                   subtrees[j].rightmost - separation (&subtrees[i], &subtrees[j]));
}

static void
merge_below (GArray *contour, const GArray *child, double offset)
{
  for (guint row = 0; row < child->len; row++)
    {
      ClewSpan span = { SPAN (child, row).low + offset, SPAN (child, row).high + offset };

      if (row + 1 < contour->len)
        SPAN (contour, row + 1).high = span.high;
      else
        g_array_append_val (contour, span);
    }
}

/* Sets the @offsets of all below @item, each from its parent.
 * Returns: (transfer full): its contour. */
static GArray *
place_subtree (const ClewDiagram *diagram, guint32 item, double *offsets)
{
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (Subtree));
  GArray *contour = g_array_new (FALSE, FALSE, sizeof (ClewSpan));
  ClewSpan reach = reach_of (&diagram->figures[item]);

  g_array_append_val (contour, reach);
  CLEW_FOREACH_ITEM (child, diagram->items, item)
    {
      Subtree subtree = { child, place_subtree (diagram, child, offsets) };

      g_array_append_val (children, subtree);
    }
  pack ((Subtree *) (void *) children->data, children->len);
  CLEW_FOREACH (const Subtree, child, children)
    {
      offsets[child->item] = floor ((child->leftmost + child->rightmost) / 2);
      merge_below (contour, child->contour, offsets[child->item]);
      g_array_unref (child->contour);
    }
  return contour;
}

/* Returns: (transfer full): the top of each of @n_rows, and of one more. */
static double *
place_rows (const ClewDiagram *diagram, guint n_rows)
{
  double *tops = g_new0 (double, n_rows + 1);

  for (guint i = 0; i < diagram->items->len; i++)
    {
      guint below = CLEW_OUTLINE_ITEM (diagram->items, i)->depth + 1;

      tops[below] = MAX (tops[below], bottom_of (&diagram->figures[i]) + CLEW_ROW_GAP);
    }
  for (guint row = 1; row <= n_rows; row++)
    tops[row] += tops[row - 1];
  return tops;
}

static void
place_figures (ClewDiagram *diagram)
{
  g_autofree double *xs = g_new0 (double, diagram->items->len);
  g_autoptr (GArray) contour = place_subtree (diagram, 0, xs);
  g_autofree double *tops = place_rows (diagram, contour->len);
  double right = 0;

  for (guint row = 0; row < contour->len; row++)
    {
      xs[0] = MAX (xs[0], -SPAN (contour, row).low);
      right = MAX (right, SPAN (contour, row).high);
    }
  diagram->width = xs[0] + right;
  diagram->height = tops[contour->len] - CLEW_ROW_GAP;

  for (guint i = 0; i < diagram->items->len; i++)
    {
      const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (diagram->items, i);

      if (item->parent != CLEW_NONE)
        xs[i] += xs[item->parent];
      for (ClewPartKind part = 0; part < CLEW_N_PARTS; part++)
        {
          diagram->figures[i].parts[part].x += xs[i];
          diagram->figures[i].parts[part].y += tops[item->depth];
        }
    }
}

typedef struct
{
  guint columns;
  guint extra;
} Budget;

static ClewDiagram *
lay_out (ClewOutline *outline, ClewPen *pen, Budget budget)
{
  ClewDiagram *diagram = g_new0 (ClewDiagram, 1);

  diagram->outline = outline;
  diagram->scene = clew_outline_get_scene (outline);
  diagram->items = clew_outline_compress_deeper (outline, budget.columns, budget.extra);
  diagram->figures = g_new0 (ClewFigure, diagram->items->len);
  for (guint i = 0; i < diagram->items->len; i++)
    size_figure (&diagram->figures[i], diagram, CLEW_OUTLINE_ITEM (diagram->items, i), pen);
  place_figures (diagram);
  return diagram;
}

/* Raises @part, a field of @budget, as far as the diagram stays within @width.
 * Returns: (transfer full): that diagram, in place of @best, which is the one for @budget. */
static ClewDiagram *
grow (ClewDiagram *best, ClewPen *pen, double width, const Budget *budget, guint *part)
{
  guint too_many = CLAMP (width / MIN_BODY_WIDTH, 2, MAX_COLUMNS);
  guint enough = *part;

  while (too_many - enough > 1)
    {
      ClewDiagram *diagram;

      *part = (enough + too_many) / 2;
      diagram = lay_out (best->outline, pen, *budget);
      if (diagram->width <= width)
        {
          clew_diagram_free (best);
          best = diagram;
          enough = *part;
        }
      else
        {
          clew_diagram_free (diagram);
          too_many = *part;
        }
    }
  *part = enough;
  return best;
}

ClewDiagram *
clew_diagram_new (ClewOutline *outline, ClewPen *pen, double width)
{
  Budget budget = { .columns = 1 };
  ClewDiagram *diagram = lay_out (outline, pen, budget);

  /* Where the least is too wide already, use the room that it takes anyway. */
  width = MAX (width, diagram->width);
  diagram = grow (diagram, pen, width, &budget, &budget.columns);
  return grow (diagram, pen, width, &budget, &budget.extra);
}

void
clew_diagram_free (ClewDiagram *diagram)
{
  for (guint i = 0; i < diagram->items->len; i++)
    clew_label_clear (&diagram->figures[i].label);
  g_free (diagram->figures);
  g_array_unref (diagram->items);
  g_free (diagram);
}

ClewDiagramPart
clew_diagram_hit (const ClewDiagram *diagram, double x, double y)
{
  /* Later parts lie on top of earlier ones. */
  for (guint32 i = 0; i < diagram->items->len; i++)
    for (ClewPartKind part = CLEW_N_PARTS - 1; part > CLEW_PART_NONE; part--)
      if (clew_rect_contains (diagram->figures[i].parts[part], x, y))
        return (ClewDiagramPart){ i, part };
  return CLEW_NO_SPOT;
}

guint32
clew_diagram_find (const ClewDiagram *diagram, guint32 node)
{
  guint32 found = 0;

  for (guint32 i = 1; i < diagram->items->len; i++)
    {
      const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (diagram->items, i);

      if (item->node <= node && node < diagram->scene->tree->nodes[item->last].end)
        found = i;
    }
  return found;
}

gboolean
clew_diagram_shows (const ClewDiagram *diagram, guint32 node)
{
  const ClewOutlineItem *item =
      CLEW_OUTLINE_ITEM (diagram->items, clew_diagram_find (diagram, node));

  return item->kind == CLEW_OUTLINE_ITEM_NODE && item->node == node;
}

guint32
clew_diagram_find_bar (const ClewDiagram *diagram, guint32 item, double x)
{
  const ClewSeries *series = clew_diagram_strip_series (diagram);
  const ClewFigure *figure = &diagram->figures[item];
  double place = (x - clew_figure_bar_x (figure, 0)) / figure->bars.pitch;
  guint bar = CLAMP (place, 0, figure->bars.n_bars - 1);
  guint32 first = clew_bars_start (figure->bars, bar);
  guint32 end = clew_bars_start (figure->bars, bar + 1);

  if (clew_span_is_empty (clew_series_span (series, first, end)))
    return CLEW_NONE;
  return CLEW_INDEX (series->nodes, clew_series_find_extreme (series, first, end, TRUE));
}

guint32
clew_diagram_find_run (const ClewDiagram *diagram, guint32 node, guint32 position)
{
  guint32 parent = clew_diagram_find (diagram, node);
  guint32 found = CLEW_NONE;

  if (!clew_diagram_shows (diagram, node))
    return CLEW_NONE;
  CLEW_FOREACH_ITEM (i, diagram->items, parent)
    {
      const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (diagram->items, i);

      if (item->kind != CLEW_OUTLINE_ITEM_HIDDEN)
        continue;
      found = i;
      if (position < item->position + item->n_positions)
        break;
    }
  return found;
}

guint32
clew_slider_position (ClewRect slider, guint32 n_siblings, double x)
{
  double position = (x - slider.x) / slider.width * n_siblings;

  return CLAMP (position, 0, n_siblings - 1);
}
