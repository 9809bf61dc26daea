#include "clew-widget-pen.h"

/* Up to this size of the theme's text, pictures keep their lines on whole pixels. */
#define ORDINARY_TEXT_PIXELS 15.0

static ClewColour
look_up (GtkWidget *widget, const char *name, ClewColour fallback)
{
  GdkRGBA rgba;

  if (!gtk_style_context_lookup_color (gtk_widget_get_style_context (widget), name, &rgba))
    return fallback;
  return (ClewColour){ rgba.red, rgba.green, rgba.blue };
}

ClewPen *
clew_widget_create_pen (GtkWidget *widget)
{
  PangoContext *context = gtk_widget_get_pango_context (widget);
  ClewColour background =
      look_up (widget, "theme_base_color", clew_palette_default (FALSE).background);
  ClewPalette palette = clew_palette_default (clew_colour_is_dark (background));
  ClewPen *pen;

  palette.background = background;
  palette.text = look_up (widget, "theme_text_color", palette.text);
  palette.accent = look_up (widget, "theme_selected_bg_color", palette.accent);
  /* A dark theme's accent is made to lie behind text, and is too dim for thin lines. */
  if (palette.dark && clew_colour_is_dark (palette.accent))
    palette.accent = clew_colour_mix (palette.accent, palette.text, 0.4);
  pen = clew_pen_new (
      palette, pango_font_description_get_family (pango_context_get_font_description (context)));
  if (gtk_widget_get_scale_factor (widget) == 1)
    clew_pen_snap_letters (pen);
  return pen;
}

double
clew_widget_get_text_scale (GtkWidget *widget)
{
  PangoContext *context = gtk_widget_get_pango_context (widget);
  const PangoFontDescription *font = pango_context_get_font_description (context);
  double size = pango_units_to_double (pango_font_description_get_size (font));

  if (!pango_font_description_get_size_is_absolute (font))
    size *= pango_cairo_context_get_resolution (context) / 72;
  return MAX (size / ORDINARY_TEXT_PIXELS, 1);
}
