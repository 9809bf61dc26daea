/* The program that a rank runs: its modules, where they lie, and what their files say. */
#pragma once

#include "clew-client.h"
#include "clew-debug-info.h"

/* The files that have been opened, which ranks share. */
typedef struct _ClewBuilds ClewBuilds;

ClewBuilds *clew_builds_new (void);
void clew_builds_free (ClewBuilds *builds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewBuilds, clew_builds_free)

typedef struct _ClewProgram ClewProgram;

/* Returns: (transfer full): a program with no modules yet. @builds must outlive it. */
ClewProgram *clew_program_new (ClewBuilds *builds);
void clew_program_free (ClewProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewProgram, clew_program_free)

/* A clew_module_visitor. */
void clew_program_add_module (const clew_module_info *module, void *program);

/* Returns: (transfer none) (nullable): module number @index, and the one around @address. */
const clew_module_info *clew_program_get_module (const ClewProgram *program, guint index);
const clew_module_info *clew_program_find_module (const ClewProgram *program, guint64 address);

/* Returns: (transfer none) (nullable): NULL unless this host has that very build of @module. */
ClewDebugInfo *clew_program_open (const ClewProgram *program, const clew_module_info *module);

/* Appends to @sites (element-type ClewSite) where the call that returns to @address is, however
 * little is known of it, and then each call that it was inlined through. */
void clew_program_look_up (const ClewProgram *program, guint64 address, GArray *sites);

/* Returns: (transfer full) (element-type ClewSite): the same for a stack of return addresses, as
 * far out as the user's line. */
GArray *clew_program_look_up_stack (const ClewProgram *program, const guint64 *frames,
                                    guint n_frames);

/* Returns: whether @module is a library that is not the user's own. */
gboolean clew_program_is_foreign (const ClewProgram *program, const clew_module_info *module);

/* Returns: the index among the return addresses in @frames of the one that the user is shown, if it
 * has a source line; or else @n_frames. */
guint clew_program_choose_frame (const ClewProgram *program, const guint64 *frames, guint n_frames);

/* Returns: (transfer full) (element-type ClewAddressRange): the code of that line. */
GArray *clew_program_find_line (const ClewProgram *program, const char *file, guint64 line);
