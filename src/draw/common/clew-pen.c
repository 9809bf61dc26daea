#include "clew-pen.h"

#define MAX_CACHED_LAYOUTS 2048

/* Pango measures all of a line to shorten it, and a name may be megabytes long. */
#define MAX_LINE_CHARACTERS 2000
#define ELLIPSIS 0x2026

static const struct
{
  double size;
  PangoWeight weight;
  PangoStyle style;
  int max_width;
  const char *family;
} fonts[CLEW_N_FONTS] = {
  [CLEW_FONT_PLAIN] = { CLEW_FONT_SIZE, PANGO_WEIGHT_NORMAL, PANGO_STYLE_NORMAL, 170 },
  [CLEW_FONT_BOLD] = { CLEW_FONT_SIZE, PANGO_WEIGHT_BOLD, PANGO_STYLE_NORMAL, 190 },
  [CLEW_FONT_BOLD_ITALIC] = { CLEW_FONT_SIZE, PANGO_WEIGHT_BOLD, PANGO_STYLE_ITALIC, 190 },
  [CLEW_FONT_SMALL] = { 11.5, PANGO_WEIGHT_NORMAL, PANGO_STYLE_NORMAL, 170 },
  [CLEW_FONT_SMALL_BOLD] = { 11.5, PANGO_WEIGHT_BOLD, PANGO_STYLE_NORMAL, 170 },
  [CLEW_FONT_TITLE] = { 12, PANGO_WEIGHT_BOLD, PANGO_STYLE_NORMAL, 340 },
  [CLEW_FONT_HEADING] = { 17, PANGO_WEIGHT_BOLD, PANGO_STYLE_NORMAL, 600 },
  [CLEW_FONT_CODE] = { 12, PANGO_WEIGHT_NORMAL, PANGO_STYLE_NORMAL, 600, "Monospace" },
};

ClewPen *
clew_pen_new (ClewPalette palette, const char *family)
{
  ClewPen *pen = g_new (ClewPen, 1);
  cairo_font_options_t *options = cairo_font_options_create ();

  pen->palette = palette;
  pen->family = g_strdup (family != NULL ? family : "Cantarell, Sans");
  pen->context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options (pen->context, options);
  pango_context_set_round_glyph_positions (pen->context, FALSE);
  cairo_font_options_destroy (options);
  for (ClewFont font = 0; font < CLEW_N_FONTS; font++)
    pen->layouts[font] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  return pen;
}

void
clew_pen_free (ClewPen *pen)
{
  for (ClewFont font = 0; font < CLEW_N_FONTS; font++)
    g_hash_table_unref (pen->layouts[font]);
  g_object_unref (pen->context);
  g_free (pen->family);
  g_free (pen);
}

void
clew_pen_snap_letters (ClewPen *pen)
{
  pango_context_set_round_glyph_positions (pen->context, TRUE);
}

/* Returns: (transfer full): @text made printable, with no line beyond MAX_LINE_CHARACTERS. */
static char *
shorten_lines (const char *text)
{
  g_autofree char *printable = clew_printable (text);
  GString *out = g_string_new (NULL);
  gsize column = 0;

  for (const char *at = printable; *at != '\0'; at = g_utf8_next_char (at))
    {
      column = *at == '\n' ? 0 : column + 1;
      if (column <= MAX_LINE_CHARACTERS)
        g_string_append_unichar (out,
                                 column < MAX_LINE_CHARACTERS ? g_utf8_get_char (at) : ELLIPSIS);
    }
  return g_string_free (out, FALSE);
}

static PangoLayout *
create_layout (ClewPen *pen, ClewFont font, const char *text)
{
  PangoLayout *layout = pango_layout_new (pen->context);
  PangoFontDescription *description = pango_font_description_new ();
  g_autofree char *printable = shorten_lines (text);

  pango_font_description_set_family (description,
                                     fonts[font].family ? fonts[font].family : pen->family);
  pango_font_description_set_absolute_size (description, fonts[font].size * PANGO_SCALE);
  pango_font_description_set_weight (description, fonts[font].weight);
  pango_font_description_set_style (description, fonts[font].style);
  pango_layout_set_font_description (layout, description);
  pango_font_description_free (description);
  pango_layout_set_auto_dir (layout, FALSE);
  pango_layout_set_text (layout, printable, -1);
  return layout;
}

/* Fitting a tree to a width measures the same few labels again and again. */
static PangoLayout *
get_line (ClewPen *pen, ClewFont font, const char *text)
{
  PangoLayout *layout = g_hash_table_lookup (pen->layouts[font], text);

  if (layout != NULL)
    return layout;
  if (g_hash_table_size (pen->layouts[font]) >= MAX_CACHED_LAYOUTS)
    g_hash_table_remove_all (pen->layouts[font]);
  layout = create_layout (pen, font, text);
  pango_layout_set_single_paragraph_mode (layout, TRUE);
  pango_layout_set_width (layout, fonts[font].max_width * PANGO_SCALE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_MIDDLE);
  g_hash_table_insert (pen->layouts[font], g_strdup (text), layout);
  return layout;
}

double
clew_pen_measure (ClewPen *pen, ClewFont font, const char *text)
{
  int width = 0;

  if (text != NULL)
    pango_layout_get_size (get_line (pen, font, text), &width, NULL);
  return pango_units_to_double (width);
}

static void
show_layout (cairo_t *cr, PangoLayout *layout, double x, double y)
{
  cairo_move_to (cr, x, y);
  pango_cairo_show_layout (cr, layout);
  cairo_new_path (cr);
}

double
clew_pen_write (ClewPen *pen, cairo_t *cr, ClewFont font, const char *text, double x, double y,
                ClewAlign align)
{
  double width = clew_pen_measure (pen, font, text);
  PangoLayout *layout = get_line (pen, font, text);
  /* Typefaces differ in the room that they leave around a line, but hardly in this. */
  double baseline = y + 0.35 * fonts[font].size;

  show_layout (cr, layout, x - width * align / CLEW_ALIGN_RIGHT,
               baseline - pango_units_to_double (pango_layout_get_baseline (layout)));
  return width;
}

double
clew_pen_write_lines (ClewPen *pen, cairo_t *cr, ClewFont font, const char *text, double x,
                      double y, double width)
{
  g_autoptr (PangoLayout) layout = create_layout (pen, font, text);
  int height;

  pango_layout_set_width (layout, pango_units_from_double (width));
  pango_layout_set_wrap (layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_spacing (layout, 3 * PANGO_SCALE);
  pango_layout_get_pixel_size (layout, NULL, &height);
  if (cr != NULL)
    show_layout (cr, layout, x, y);
  return height;
}

void
clew_path_rounded (cairo_t *cr, ClewRect rect, double radius)
{
  double r = MIN (radius, MIN (rect.width, rect.height) / 2);
  double right = rect.x + rect.width;
  double bottom = rect.y + rect.height;

  cairo_new_sub_path (cr);
  cairo_arc (cr, right - r, rect.y + r, r, -G_PI_2, 0);
  cairo_arc (cr, right - r, bottom - r, r, 0, G_PI_2);
  cairo_arc (cr, rect.x + r, bottom - r, r, G_PI_2, G_PI);
  cairo_arc (cr, rect.x + r, rect.y + r, r, G_PI, G_PI + G_PI_2);
  cairo_close_path (cr);
}

void
clew_paint_card (cairo_t *cr, ClewRect rect, double radius, ClewColour fill, ClewColour border,
                 double border_width)
{
  clew_path_rounded (cr, clew_rect_grow (rect, -border_width / 2), radius);
  clew_set_colour (cr, fill);
  cairo_fill_preserve (cr);
  clew_set_colour (cr, border);
  cairo_set_line_width (cr, border_width);
  cairo_stroke (cr);
}

void
clew_paint_dot (cairo_t *cr, double x, double y, double radius)
{
  cairo_new_sub_path (cr);
  cairo_arc (cr, x, y, radius, 0, 2 * G_PI);
  cairo_fill (cr);
}

void
clew_paint_line (cairo_t *cr, double x1, double y1, double x2, double y2)
{
  cairo_move_to (cr, x1, y1);
  cairo_line_to (cr, x2, y2);
  cairo_stroke (cr);
}
