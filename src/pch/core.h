/* Precompiled for the core, in a sanitized build. */
#include <gio/gio.h>
