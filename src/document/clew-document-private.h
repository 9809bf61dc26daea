/* The document is three files, and each calls only those above it:
 *   clew-document.c       holds the state, and emits the signals
 *   clew-picking.c        changes the selection
 *   clew-document-jobs.c  opens traces, runs statements and makes the scene */
#pragma once

#include "clew-document.h"

struct _ClewDocument
{
  GObject parent_instance;
  ClewQueue *queue;

  /* Only the queue's jobs change these, when they are done, so their work may read them. */
  char *trace_path;
  ClewTrace *trace;
  ClewTotals totals;
  ClewStopReport *end;
  ClewScript *script;
  char *model;
  GPtrArray *statements;
  ClewScene *scene;
  GPtrArray *reports;
  ClewVocabulary vocabulary;

  /* The same holds for what the next scene is to show. */
  struct
  {
    gboolean differs;
    gboolean stop_differs;
    ClewMatch *match; /* the script's; NULL for the default */
    ClewSceneParts parts;
    ClewResult *select; /* the script's; nullable */
  } next;

  ClewStopReport *breakpoint;
  ClewSelection selection;
  ClewChoice choice; /* that made it */
  char *selection_title;
  ClewSubset *subset;
  GCancellable *search; /* nullable: for the next subset */
  ClewPeriod period;
  gboolean selection_recorded; /* the script's `select` is, or is about to be, the selection */
  GPtrArray *source_folders;
  char *fault;
};

/* clew-document.c */
void clew_vocabulary_init (ClewVocabulary *vocabulary, ClewScript *script, ClewMatch *match);
void clew_vocabulary_clear (ClewVocabulary *vocabulary);
gboolean clew_document_is_searching_long (ClewDocument *self);
void clew_document_stop_search (ClewDocument *self);

/* clew-picking.c. The first takes @choice. */
void clew_document_select_choice (ClewDocument *self, ClewChoice choice);

/* Finds the node of a selection that is no node, in a new scene. */
void clew_document_carry_selection (ClewDocument *self);
