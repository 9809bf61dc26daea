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

/* Returns: where the call that returns to @address is, however little is known of it. */
ClewSite clew_program_locate (const ClewProgram *program, guint64 address);

/* Returns: whether @module came with the system or with Clew, and is not the user's own. */
gboolean clew_program_is_foreign (const ClewProgram *program, const clew_module_info *module);

/* Returns: whether @file (nullable) is a source of the user's, and no header of another's. */
gboolean clew_source_is_own (const char *file);

/* Returns: the index of the user's own frame among the return addresses in @frames: the first with
 * a source line in a module that is not foreign; or else @n_frames. */
guint clew_program_choose_frame (const ClewProgram *program, const guint64 *frames, guint n_frames);

/* Returns: (transfer full) (element-type ClewAddressRange): the code of that line. */
GArray *clew_program_find_line (const ClewProgram *program, const char *file, guint64 line);
