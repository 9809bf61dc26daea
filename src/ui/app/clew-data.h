/* The window's data files, which lie beside the program in a build folder and in any prefix. */
#pragma once

#include "clew-base.h"

/* Finds the settings' schema, and shows GtkSourceView the language and the colour schemes. */
gboolean clew_data_init (GError **error);

/* Returns: (transfer none) */
GSettings *clew_settings (void);
