/* Precompiled for the window, in a sanitized build. */
#include <gtksourceview/gtksource.h>
