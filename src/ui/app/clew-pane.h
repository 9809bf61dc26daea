/* The base of every view of the document. A page is a subclass with a template, and a row in
 * clew-pages.c. */
#pragma once

#include "clew-picking.h"
#include "clew-widgets.h"

#define CLEW_TYPE_PANE (clew_pane_get_type ())
G_DECLARE_DERIVABLE_TYPE (ClewPane, clew_pane, CLEW, PANE, GtkBox)

struct _ClewPaneClass
{
  GtkBoxClass parent_class;

  /* The document's signals. Any may be NULL. */
  void (*trace_changed) (ClewPane *pane);
  void (*scene_changed) (ClewPane *pane);
  void (*selection_changed) (ClewPane *pane);
  void (*subset_changed) (ClewPane *pane);
  void (*period_changed) (ClewPane *pane);
  void (*fault_changed) (ClewPane *pane);
  void (*stop_changed) (ClewPane *pane);
  void (*folders_changed) (ClewPane *pane);
  void (*activity_changed) (ClewPane *pane);
  void (*failed) (ClewPane *pane, const char *message);
  void (*line_picked) (ClewPane *pane, const ClewPickedLine *line);
  void (*job_changed) (ClewPane *pane);
  void (*printed) (ClewPane *pane, const char *text);
  void (*ran) (ClewPane *pane, const ClewRun *run);
  void (*saving) (ClewPane *pane, ClewState *state);
  void (*restored) (ClewPane *pane, const ClewState *state);
};

/* These return (transfer none). The scene is nullable. */
ClewDocument *clew_pane_get_document (gpointer pane);
ClewScene *clew_pane_get_scene (gpointer pane);

/* Gives the pane its actions, which work anywhere in the window that holds it as @prefix.NAME.
 * The pane is their data. @prefix must be static. */
void clew_pane_add_actions (gpointer pane, const char *prefix, const GActionEntry *entries,
                            int n_entries);

/* Returns: (transfer none) */
GSimpleAction *clew_pane_get_action (gpointer pane, const char *name);

void clew_pane_enable (gpointer pane, const char *action, gboolean enabled);

/* The next two are for pages. This one sets the text on the tab. */
void clew_pane_set_title (gpointer page, const char *title);

/* Brings @page to the front, unless the user has turned away from the first page.
 * Returns: whether it did. */
gboolean clew_pane_come_forward (gpointer page);
