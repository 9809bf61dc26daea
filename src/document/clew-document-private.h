/* Shared by the document's files. */
#pragma once

#include "clew-pilot.h"

struct _ClewDocument
{
  GObject parent_instance;
  ClewQueue *queue;
  ClewPilot *pilot;

  /* Only the queue's jobs change these, when they are done, so their work may read them. */
  char *trace_path;
  ClewTrace *trace;
  ClewTotals totals;
  ClewStop *end;
  ClewScript *script;
  char *model;
  GPtrArray *statements;
  ClewScene *scene;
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

  ClewStop *breakpoint;
  ClewSelection selection;
  char *selection_title;
  ClewSubset *subset;
  GCancellable *search; /* nullable: for the next subset */
  ClewPeriod period;
  gboolean selection_recorded; /* the script's `select` is, or is about to be, the selection */
  GPtrArray *source_folders;
  char *fault;
};

/* Makes @stop, where a live job stands, the breakpoint. */
void clew_document_show_stop (ClewDocument *self, ClewStop *stop);

void clew_vocabulary_init (ClewVocabulary *vocabulary, ClewScript *script, ClewMatch *match);
void clew_vocabulary_clear (ClewVocabulary *vocabulary);

/* clew-picking.c */
void clew_document_stop_search (ClewDocument *self);

/* Finds the node of a selection that is no node, in a new scene. */
void clew_document_carry_selection (ClewDocument *self);
