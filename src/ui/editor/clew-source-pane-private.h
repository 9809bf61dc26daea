/* Shared by the source pane's files. */
#pragma once

#include "clew-source-pane.h"
#include "clew-source-text.h"

#define CLEW_SOURCE_RANK_PARTS 12

struct _ClewSourcePane
{
  ClewPane parent_instance;
  GtkLabel *title;
  GtkWidget *frame_tools;
  GtkLabel *frame;
  GtkStack *stack;
  ClewSourceText *text;
  GtkLabel *message;
  GtkWidget *locate_button;
  GtkTreeView *list;
  GtkListStore *rows;
  GtkWidget *report_box;
  GtkTextView *report;

  const char *mode;   /* "selection", "breakpoint" or "end" */
  gboolean is_picked; /* it shows a picked line in place of the selection */

  /* What is shown. All three are NULL, or none. */
  ClewTrace *trace;
  GArray *sites;  /* ClewSiteRanks: the calls of MPI */
  GArray *places; /* ClewSiteRanks: the same, .height frames up */
  guint height;
  const char *file; /* nullable: the trace's name for the file in the text */
};

/* With no @sites, or none in them, it shows the message @otherwise. */
void clew_source_pane_show_sites (ClewSourcePane *self, ClewTrace *trace, GArray *sites,
                                  const char *otherwise);
void clew_source_pane_forget_sites (ClewSourcePane *self);
void clew_source_pane_set_height (ClewSourcePane *self, guint height);
void clew_source_pane_show_chosen_place (ClewSourcePane *self);
