#include "clew-palette.h"

static ClewColour
from_hex (guint32 rgb)
{
  return (ClewColour){ (rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0, (rgb & 0xff) / 255.0 };
}

ClewPalette
clew_palette_default (gboolean dark)
{
  return (ClewPalette){
    .dark = dark,
    .background = from_hex (dark ? 0x1e2126 : 0xffffff),
    .text = from_hex (dark ? 0xe9ecf1 : 0x1f2733),
    .accent = from_hex (dark ? 0x6aa8f7 : 0x2470d6),
    .success = from_hex (dark ? 0x5fd394 : 0x1a8149),
    .warning = from_hex (dark ? 0xf2b950 : 0xa85f00),
    .error = from_hex (dark ? 0xff8178 : 0xc7202c),
    .calm = from_hex (dark ? 0x4fc3a1 : 0x4dbb9a),
    .slack = from_hex (dark ? 0xe8a33d : 0xf5a623),
    .rare = from_hex (dark ? 0xe08cff : 0x9326c4),
  };
}

ClewColour
clew_colour_mix (ClewColour a, ClewColour b, double share)
{
  return (ClewColour){ a.red + (b.red - a.red) * share, a.green + (b.green - a.green) * share,
                       a.blue + (b.blue - a.blue) * share };
}

gboolean
clew_colour_is_dark (ClewColour colour)
{
  /* Luminance, with squaring in place of the sRGB curve. */
  return 0.2126 * colour.red * colour.red + 0.7152 * colour.green * colour.green
             + 0.0722 * colour.blue * colour.blue
         < 0.3;
}

ClewColour
clew_colour_contrast (ClewColour fill)
{
  return from_hex (clew_colour_is_dark (fill) ? 0xffffff : 0x10151c);
}

ClewColour
clew_colour_on_scale (double fraction)
{
  /* Lightness rises all the way, so the order survives grey print and colour blindness. Neither
   * end vanishes into a light or a dark background. */
  static const guint32 stops[] = { 0x4b4a9e, 0x2f7bb0, 0x25a79b, 0x7ccb62, 0xf3d53c };
  double place = CLAMP (fraction, 0, 1) * (G_N_ELEMENTS (stops) - 1);
  gsize below = MIN ((gsize) place, G_N_ELEMENTS (stops) - 2);

  return clew_colour_mix (from_hex (stops[below]), from_hex (stops[below + 1]), place - below);
}

ClewColour
clew_colour_of_level (const ClewSeries *series, double level)
{
  static const guint32 categories[CLEW_N_CATEGORY_COLOURS + 1] = {
    0x5b9fe3, 0xf0a13a, 0x3fb58b, 0xd67ab1, 0xe8d44d, 0x7a62c9,
    0xc8553d, 0x7fd3de, 0x8a6a48, 0xa9c95a, 0x9aa0a8,
  };

  if (series->categories != NULL)
    return from_hex (categories[(gsize) MIN (level, CLEW_N_CATEGORY_COLOURS)]);
  return clew_colour_on_scale (clew_span_fraction (series->whole, level));
}
