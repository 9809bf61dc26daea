#include "clew-picture.h"

#include "clew-save.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

/* Half a gigabyte of pixels. */
#define MAX_PIXELS (1 << 27)

typedef struct
{
  const char *suffix;
  cairo_surface_t *(*create) (cairo_write_func_t write, void *closure, double width, double height);
  /* Nullable, where the surface writes by itself. */
  cairo_status_t (*encode) (cairo_surface_t *surface, cairo_write_func_t write, void *closure);
} Format;

static cairo_surface_t *
create_svg (cairo_write_func_t write, void *closure, double width, double height)
{
  cairo_surface_t *surface = cairo_svg_surface_create_for_stream (write, closure, width, height);

  cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);
  return surface;
}

static cairo_surface_t *
create_image (cairo_write_func_t write, void *closure, double width, double height)
{
  return cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height);
}

static const Format formats[] = {
  { ".svg", create_svg },
  { ".png", create_image, cairo_surface_write_to_png_stream },
  { ".pdf", cairo_pdf_surface_create_for_stream },
};

static const Format *
find_format (const char *path, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_str_has_suffix (lower, formats[i].suffix))
      return &formats[i];
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE,
               _ ("%s: a picture's name must end in .svg, .png or .pdf"), path);
  return NULL;
}

gboolean
clew_picture_check_path (const char *path, GError **error)
{
  return find_format (path, error) != NULL;
}

gboolean
clew_picture_is_bitmap (const char *path)
{
  const Format *format = find_format (path, NULL);

  return format != NULL && format->encode != NULL;
}

static cairo_status_t
append_bytes (void *bytes, const unsigned char *data, unsigned int length)
{
  g_byte_array_append (bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t
encode (const Format *format, GByteArray *bytes, double width, double height, double scale,
        ClewPaintFunc paint, gpointer data)
{
  cairo_surface_t *surface;
  cairo_status_t status;
  cairo_t *cr;

  if (format->encode != NULL && width * height > MAX_PIXELS)
    return CAIRO_STATUS_INVALID_SIZE;
  surface = format->create (append_bytes, bytes, width, height);
  cr = cairo_create (surface);
  cairo_scale (cr, scale, scale);
  if (cairo_status (cr) == CAIRO_STATUS_SUCCESS)
    paint (cr, data);
  status = cairo_status (cr);
  cairo_destroy (cr);

  if (status == CAIRO_STATUS_SUCCESS && format->encode != NULL)
    status = format->encode (surface, append_bytes, bytes);
  cairo_surface_finish (surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status (surface);
  cairo_surface_destroy (surface);
  return status;
}

gboolean
clew_picture_save (const char *path, double width, double height, double scale, ClewPaintFunc paint,
                   gpointer data, GError **error)
{
  const Format *format = find_format (path, error);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  cairo_status_t status;

  if (format == NULL)
    return FALSE;
  width = ceil (width * scale);
  height = ceil (height * scale);
  status = encode (format, bytes, width, height, scale, paint, data);
  if (status != CAIRO_STATUS_SUCCESS)
    return clew_fail_with (error, CLEW_ERROR_USAGE, _ ("%s: cannot draw %.0f by %.0f pixels: %s"),
                           path, width, height, cairo_status_to_string (status));
  return clew_save_bytes (path, bytes->data, bytes->len, error);
}
