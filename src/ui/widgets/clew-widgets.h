/* Small things that several views do with GTK's widgets. */
#pragma once

#include "clew-base.h"

#include <gtksourceview/gtksource.h>

#define CLEW_APPLICATION_ID "org.clew.Clew"
#define CLEW_RESOURCE(name) "/org/clew/Clew/" name

/* Returns: (transfer none) (nullable): the window that holds @widget. */
GtkWindow *clew_window_of (gpointer widget);

void clew_set_style_class (gpointer widget, const char *name, gboolean present);

/* Gives each button under @widget that has only an icon its tooltip as its accessible name. */
void clew_name_icon_buttons (GtkWidget *widget);

void clew_set_accessible_name (gpointer widget, const char *name);

/* Keeps the colours of @view's highlighting fit for the theme, light or dark. */
void clew_follow_theme (GtkSourceView *view);

/* Returns: the theme's colour of that name, such as "error_color", with opacity @alpha. */
GdkRGBA clew_theme_colour (gpointer widget, const char *name, double alpha);

/* Tints the lines that have a mark of @category with the theme's @colour.
 * Returns: (transfer none): how such marks are drawn. */
GtkSourceMarkAttributes *clew_add_mark_category (GtkSourceView *view, const char *category,
                                                 const char *colour, int priority);

typedef enum
{
  CLEW_TEXT_PLAIN,
  CLEW_TEXT_HEADING,
  CLEW_TEXT_ERROR,
  CLEW_TEXT_WARNING,
} ClewTextStyle;

void clew_text_clear (GtkTextView *view);

/* Appends @lines (nullable) as a paragraph or several. A very long text is cut short, and says so.
 */
void clew_text_append (GtkTextView *view, ClewTextStyle style, const char *lines);

/* Lists @words (element-type utf8), and makes @active (nullable), or else the first, the choice.
 * Each word is its own ID. */
void clew_combo_fill (GtkComboBoxText *combo, const GPtrArray *words, const char *active);

/* Appends an item that shows @label as it is, with no mnemonic. */
void clew_menu_append (GMenu *menu, const char *label, const char *action, GVariant *target);

/* Puts @list's cursor on the row at @path, or with none, leaves no row selected. */
void clew_list_mark_row (GtkTreeView *list, GtkTreePath *path);
