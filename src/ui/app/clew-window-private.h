/* Shared by the window's files. */
#pragma once

#include "clew-console.h"
#include "clew-editor.h"
#include "clew-loops-page.h"
#include "clew-window.h"

struct _ClewWindow
{
  GtkApplicationWindow parent_instance;
  ClewDocument *document;

  GtkHeaderBar *header;
  GtkWidget *menu_button;
  GtkStack *stack;
  GtkStack *pages;
  ClewLoopsPage *loops;
  ClewEditor *editor;
  ClewConsole *console;
  GtkWidget *details;
  GtkWidget *source;
  GtkWidget *lower_panes;
  GtkWindow *source_window; /* nullable */
  guint widened;            /* a bit for each pane that has given way to the page */

  GMenu *recent_menu;
  GtkContainer *recent_list;
  GtkWidget *recent_box;
  GtkWidget *draft_bar;
  char *draft_path; /* nullable: the orphan on offer */
};

/* clew-window.c */
void clew_window_show_workspace (ClewWindow *self);

/* clew-window-files.c: opening, saving and drafts. */
void clew_window_init_files (ClewWindow *self);

/* clew-window-recent.c. @model_path is nullable. */
void clew_window_init_recent (ClewWindow *self);
void clew_window_add_recent (ClewWindow *self, const char *path, const char *model_path);

/* clew-window-drops.c */
void clew_window_init_drops (ClewWindow *self);

/* clew-window-layout.c: sizes, hidden panes, and the source's own window. */
void clew_window_init_layout (ClewWindow *self);
void clew_window_save_layout (ClewWindow *self);
