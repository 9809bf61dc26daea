/* Groups stand in columns: finished ranks, causes, and victims by their distance from a cause.
 * A full column ends in one card for all the rest, so the picture's size has a bound. */
#include "clew-figure.h"

#include "clew-ranks.h"
#include "clew-wording.h"

#include <math.h>

#define MAX_ROWS 6
#define MAX_RANK_PARTS 3
#define CARD_HEIGHT 58.0
#define CARD_PADDING 10.0
#define ROW_GAP 14.0
#define COLUMN_GAP 56.0
#define HEADING_HEIGHT 24.0
#define LEGEND_HEIGHT 24.0
#define LOOP_REACH 34.0
#define ARROW_LENGTH 9.0

enum
{
  FINISHED,
  CAUSES,
  VICTIMS,
  N_COLUMNS = VICTIMS + 3,
  N_CARDS = N_COLUMNS * MAX_ROWS,
};

typedef struct
{
  const ClewHangGroup *group; /* the first of those that it stands for */
  guint n_groups;
  guint n_ranks;
  char *lines[3];
  ClewRect rect;
} Card;

typedef struct
{
  const ClewWaitGraph *graph;
  guint8 *card_of; /* for each group */
  Card cards[N_CARDS];
  ClewRect bounds;
} Layout;

static const ClewFont line_fonts[] = { CLEW_FONT_BOLD, CLEW_FONT_SMALL, CLEW_FONT_SMALL };

static const ClewHangGroup *
group_at (const ClewWaitGraph *graph, guint index)
{
  return &g_array_index (graph->groups, ClewHangGroup, index);
}

static char *
name_ranks (const ClewHangGroup *group)
{
  return clew_ranks_name (group->ranks, MAX_RANK_PARTS);
}

static char *
name_call (const ClewWaitGraph *graph, const ClewHangGroup *group)
{
  GString *text = g_string_new (group->call);

  clew_append_at_site (text, graph->trace, group->site);
  return g_string_free (text, FALSE);
}

static const char *
name_need (const ClewHangGroup *group)
{
  if (group->role == CLEW_HANG_FINISHED)
    return _ ("has finished");
  return group->needs_any ? _ ("needs any one (OR)") : _ ("needs all (AND)");
}

/* Layout */

static gboolean
awaits_column (const ClewHangGroup *group, const guint8 *columns, guint column)
{
  for (guint i = 0; i < group->awaited->len; i++)
    if (columns[CLEW_INDEX (group->awaited, i)] <= column)
      return TRUE;
  return FALSE;
}

static void
choose_columns (const ClewWaitGraph *graph, guint8 *columns)
{
  static const guint8 by_role[] = {
    [CLEW_HANG_CAUSE] = CAUSES, [CLEW_HANG_VICTIM] = N_COLUMNS - 1, [CLEW_HANG_FINISHED] = FINISHED
  };

  for (guint i = 0; i < graph->groups->len; i++)
    columns[i] = by_role[group_at (graph, i)->role];
  for (guint column = VICTIMS; column < N_COLUMNS - 1; column++)
    for (guint i = 0; i < graph->groups->len; i++)
      if (columns[i] > column && awaits_column (group_at (graph, i), columns, column - 1))
        columns[i] = column;
}

static void
deal_cards (Layout *layout)
{
  guint n_rows[N_COLUMNS] = { 0 };

  choose_columns (layout->graph, layout->card_of);
  for (guint i = 0; i < layout->graph->groups->len; i++)
    {
      guint column = layout->card_of[i];
      Card *card;

      n_rows[column] = MIN (n_rows[column] + 1, MAX_ROWS);
      layout->card_of[i] = column * MAX_ROWS + n_rows[column] - 1;
      card = &layout->cards[layout->card_of[i]];
      if (card->n_groups++ == 0)
        card->group = group_at (layout->graph, i);
      card->n_ranks += group_at (layout->graph, i)->ranks->len;
    }
}

/* Returns: the width that the card needs. */
static double
label_card (const ClewWaitGraph *graph, Card *card, ClewPen *pen)
{
  double width = 0;

  if (card->n_groups == 1)
    {
      card->lines[0] = name_ranks (card->group);
      card->lines[1] = name_call (graph, card->group);
      card->lines[2] = g_strdup (name_need (card->group));
    }
  else
    {
      card->lines[0] = g_strdup_printf (ngettext ("%u more rank", "%u more ranks", card->n_ranks),
                                        card->n_ranks);
      card->lines[1] = g_strdup_printf (ngettext ("in %u group", "in %u groups", card->n_groups),
                                        card->n_groups);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (card->lines); i++)
    width = MAX (width, clew_pen_measure (pen, line_fonts[i], card->lines[i]));
  return ceil (width) + 2 * CARD_PADDING;
}

static void
place_cards (Layout *layout, ClewPen *pen)
{
  double x = LOOP_REACH;

  for (Card *column = layout->cards; column < layout->cards + N_CARDS; column += MAX_ROWS)
    {
      double width = 0;
      guint n_rows = 0;

      for (; n_rows < MAX_ROWS && column[n_rows].group != NULL; n_rows++)
        {
          double needed = label_card (layout->graph, &column[n_rows], pen);

          width = MAX (width, needed);
        }
      for (guint row = 0; row < n_rows; row++)
        {
          double y = HEADING_HEIGHT + row * (CARD_HEIGHT + ROW_GAP);

          column[row].rect = (ClewRect){ x, y, width, CARD_HEIGHT };
          layout->bounds.width = x + width + LOOP_REACH;
          layout->bounds.height = MAX (layout->bounds.height, y + CARD_HEIGHT + 2 * ROW_GAP);
        }
      x += n_rows > 0 ? width + COLUMN_GAP : 0;
    }
}

/* Painting */

/* Strokes the path, which ends at @x and @y heading right (1) or left (-1), as an arrow. */
static void
finish_arrow (cairo_t *cr, const ClewPalette *palette, double x, double y, int heading,
              gboolean is_any)
{
  static const double dashes[] = { 4, 3 };

  clew_set_colour (cr, clew_grey (palette, CLEW_GREY_MUTED));
  cairo_set_line_width (cr, 1.4);
  cairo_set_dash (cr, dashes, is_any ? G_N_ELEMENTS (dashes) : 0, 0);
  cairo_stroke (cr);
  cairo_set_dash (cr, NULL, 0, 0);
  cairo_move_to (cr, x + heading * (ARROW_LENGTH - 1), y);
  cairo_line_to (cr, x, y - 4);
  cairo_line_to (cr, x, y + 4);
  cairo_close_path (cr);
  cairo_stroke_preserve (cr);
  if (is_any)
    clew_set_colour (cr, palette->background);
  cairo_fill (cr);
}

/* An arrow within a column swings out on its outer side. One that goes down encloses one that
 * comes back up. */
static void
paint_loop (cairo_t *cr, const ClewPalette *palette, ClewRect from, ClewRect to, gboolean is_any)
{
  int heading = from.x > LOOP_REACH ? -1 : 1;
  double side = heading > 0 ? from.x : from.x + from.width;
  double lane = to.y > from.y ? -22 : to.y < from.y ? -12 : 5;
  double reach = to.y > from.y ? LOOP_REACH + 6 : LOOP_REACH - 8;
  double x = side - heading * ARROW_LENGTH;
  double y1 = clew_rect_centre_y (from) + lane;
  double y2 = clew_rect_centre_y (to) - lane;

  cairo_move_to (cr, side, y1);
  cairo_curve_to (cr, side - heading * reach, y1, side - heading * reach, y2, x, y2);
  finish_arrow (cr, palette, x, y2, heading, is_any);
}

/* Each direction and kind has a height of its own, so that unlike arrows never merge. */
static void
paint_arrow (cairo_t *cr, const ClewPalette *palette, ClewRect from, ClewRect to, gboolean is_any)
{
  int heading = to.x < from.x ? -1 : 1;
  double x1 = heading > 0 ? from.x + from.width : from.x;
  double x2 = (heading > 0 ? to.x : to.x + to.width) - heading * ARROW_LENGTH;
  double lane = heading * (is_any ? 18 : 6);
  double y1 = clew_rect_centre_y (from) + lane;
  double y2 = clew_rect_centre_y (to) + lane;
  double below = MAX (from.y, to.y) + CARD_HEIGHT + ROW_GAP / 2;
  double gap = heading * COLUMN_GAP / 2;

  cairo_move_to (cr, x1, y1);
  if (fabs (x2 - x1) <= COLUMN_GAP)
    cairo_curve_to (cr, (x1 + x2) / 2, y1, (x1 + x2) / 2, y2, x2, y2);
  else
    {
      /* It passes the columns between in the gap under a row. */
      cairo_curve_to (cr, x1 + gap, y1, x1 + gap / 2, below, x1 + 2 * gap, below);
      cairo_line_to (cr, x2 - 1.6 * gap, below);
      cairo_curve_to (cr, x2 - gap / 2, below, x2 - gap, y2, x2, y2);
    }
  finish_arrow (cr, palette, x2, y2, heading, is_any);
}

static void
paint_arrows (const Layout *layout, ClewPen *pen, cairo_t *cr)
{
  gboolean is_drawn[N_CARDS][N_CARDS] = { 0 };

  for (guint i = 0; i < layout->graph->groups->len; i++)
    {
      const ClewHangGroup *group = group_at (layout->graph, i);

      for (guint at = 0; at < group->awaited->len; at++)
        {
          guint from = layout->card_of[i];
          guint to = layout->card_of[CLEW_INDEX (group->awaited, at)];

          /* A wildcard would take the rank's own message too, which is not worth an arrow. */
          if (is_drawn[from][to] || (from == to && group->needs_any && group->awaited->len > 1))
            continue;
          is_drawn[from][to] = TRUE;
          (from / MAX_ROWS == to / MAX_ROWS ? paint_loop : paint_arrow) (
              cr, &pen->palette, layout->cards[from].rect, layout->cards[to].rect,
              group->needs_any);
        }
    }
}

static void
paint_card (const Card *card, ClewPen *pen, cairo_t *cr)
{
  const ClewPalette *palette = &pen->palette;
  ClewColour line = clew_grey (palette, CLEW_GREY_LINE);

  if (card->group->role == CLEW_HANG_CAUSE)
    clew_paint_card (cr, card->rect, 6, clew_tint (palette, palette->error, 0.12), palette->error,
                     3);
  else if (card->group->role == CLEW_HANG_VICTIM)
    clew_paint_card (cr, card->rect, 6, palette->background, line, 1);
  else
    clew_paint_card (cr, card->rect, 0, clew_grey (palette, CLEW_GREY_FAINT), line, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (card->lines) && card->lines[i] != NULL; i++)
    {
      clew_set_colour (cr, clew_grey (palette, i < 2 ? 1 : CLEW_GREY_MUTED));
      clew_pen_write (pen, cr, line_fonts[i], card->lines[i], card->rect.x + CARD_PADDING,
                      card->rect.y + 14 + 15.5 * (double) i, CLEW_ALIGN_LEFT);
    }
}

static void
paint_cards (const Layout *layout, ClewPen *pen, cairo_t *cr)
{
  static const char *const headings[] = {
    [CLEW_HANG_CAUSE] = N_ ("Cause"),
    [CLEW_HANG_VICTIM] = N_ ("Victims"),
    [CLEW_HANG_FINISHED] = N_ ("Finished"),
  };

  for (guint i = 0; i < N_CARDS; i++)
    {
      const Card *card = &layout->cards[i];

      if (card->group == NULL)
        continue;
      paint_card (card, pen, cr);
      clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_MUTED));
      if (i % MAX_ROWS == 0)
        clew_pen_write (pen, cr, CLEW_FONT_SMALL_BOLD, _ (headings[card->group->role]),
                        card->rect.x, HEADING_HEIGHT / 2, CLEW_ALIGN_LEFT);
    }
}

/* Returns: its width. */
static double
paint_legend (ClewPen *pen, cairo_t *cr, double y)
{
  const char *const meanings[] = { _ ("waits for each"), _ ("waits for any one") };
  double x = LOOP_REACH;

  for (int is_any = 0; is_any <= 1; is_any++)
    {
      if (cr != NULL)
        {
          cairo_move_to (cr, x, y);
          cairo_line_to (cr, x + 22, y);
          finish_arrow (cr, &pen->palette, x + 22, y, 1, is_any);
          clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_MUTED));
          clew_pen_write (pen, cr, CLEW_FONT_SMALL, meanings[is_any], x + 38, y, CLEW_ALIGN_LEFT);
        }
      x += 56 + ceil (clew_pen_measure (pen, CLEW_FONT_SMALL, meanings[is_any]));
    }
  return x;
}

ClewRect
clew_wait_graph_figure (gconstpointer subject, ClewPen *pen, cairo_t *cr, double width)
{
  const ClewWaitGraph *graph = subject;
  g_autofree guint8 *card_of = g_new (guint8, graph->groups->len);
  Layout layout = { graph, card_of };
  double legend_width;

  deal_cards (&layout);
  place_cards (&layout, pen);
  if (cr != NULL)
    {
      paint_arrows (&layout, pen, cr);
      paint_cards (&layout, pen, cr);
    }
  legend_width = paint_legend (pen, cr, layout.bounds.height);
  for (guint i = 0; i < N_CARDS; i++)
    for (gsize line = 0; line < G_N_ELEMENTS (line_fonts); line++)
      g_free (layout.cards[i].lines[line]);
  return (ClewRect){ 0, 0, MAX (layout.bounds.width, legend_width),
                     layout.bounds.height + LEGEND_HEIGHT / 2 };
}

char *
clew_wait_graph_describe (const ClewWaitGraph *graph)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MIN (graph->groups->len, N_CARDS); i++)
    {
      const ClewHangGroup *group = group_at (graph, i);
      g_autofree char *ranks = name_ranks (group);
      g_autofree char *call = name_call (graph, group);

      g_string_append_printf (
          text, group->role == CLEW_HANG_CAUSE ? _ ("Cause: %s, in %s, %s") : _ ("%s, in %s, %s"),
          ranks, call, name_need (group));
      for (guint at = 0; at < MIN (group->awaited->len, N_CARDS); at++)
        {
          g_autofree char *awaited = name_ranks (group_at (graph, CLEW_INDEX (group->awaited, at)));

          g_string_append_printf (text, "%s%s", at == 0 ? ": " : "; ", awaited);
        }
      g_string_append_c (text, '\n');
    }
  return g_string_free (text, FALSE);
}
