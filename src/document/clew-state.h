/* What a window shows, as a file that a later window can reopen. See docs/window.md. */
#pragma once

#include "clew-choice.h"
#include "clew-outline.h"

#define CLEW_STATE_SUFFIX ".clew-state"

/* Paths are absolute here. In the file they are relative where they lie under its folder, so that
 * the folder can be moved. Any string may be NULL. */
typedef struct
{
  char *trace_path;
  char *model_path;
  char *model;               /* the text that was run */
  char *draft;               /* the editor's text, where it differs */
  GPtrArray *statements;     /* char *: what was run after the model */
  GPtrArray *source_folders; /* char * */

  char *match; /* the one in view */
  char *page;
  char *time;  /* the timeline's: "clock" or "logical" */
  char *lanes; /* and their order */
  ClewSceneParts parts;
  double zoom;
  guint32 n_nodes;   /* of the shown tree: the numbers below mean nothing in another */
  guint32 selection; /* a node of the match's tree, or CLEW_NONE */
  GArray *folds;     /* ClewFoldState */

  guint32 n_events; /* of the trace: the next two mean nothing in another */
  ClewChoice choice;
  ClewPeriod period;
} ClewState;

ClewState *clew_state_new (void);
void clew_state_free (ClewState *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewState, clew_state_free)

/* Returns: whether @path is meant to be a state file, by its name or its first element. */
gboolean clew_state_sniff (const char *path);

/* Returns: (transfer full) */
ClewState *clew_state_load (const char *path, GError **error);

gboolean clew_state_save (const ClewState *state, const char *path, GError **error);
