/* Shared by the document's files. */
#pragma once

#include "clew-job-controller.h"

struct _ClewDocument
{
  GObject parent_instance;
  ClewQueue *queue;
  ClewJobController *pilot;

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

/* Makes @stop (nullable), where a live job stands, the breakpoint. */
void clew_document_show_stop (ClewDocument *self, ClewStopReport *stop);

/* For a job's work: a report may read all of a tree. Returns: (transfer full) */
char *clew_document_report_on (ClewDocument *self, const ClewResult *result);

void clew_vocabulary_init (ClewVocabulary *vocabulary, ClewScript *script, ClewMatch *match);
void clew_vocabulary_clear (ClewVocabulary *vocabulary);

/* With no @model_name, @text is a statement. With no @text, the model is inferred. */
void clew_document_queue_running (ClewDocument *self, const char *model_name, const char *text,
                                  GCancellable *batch);

/* Takes @state (nullable), which is being restored. */
void clew_document_queue_staging (ClewDocument *self, ClewSceneParts hide, ClewState *state);

/* Puts @script, which it takes, in place of the old one and all that came of it. */
void clew_document_start_afresh (ClewDocument *self, ClewScript *script, const char *model);

/* Takes @scene (nullable). The selection stays as far as it still means something. */
void clew_document_set_scene (ClewDocument *self, ClewScene *scene);

/* clew-picking.c. The first takes @choice. */
void clew_document_select_choice (ClewDocument *self, ClewChoice choice);
gboolean clew_document_is_searching_long (ClewDocument *self);
void clew_document_stop_search (ClewDocument *self);

/* Finds the node of a selection that is no node, in a new scene. */
void clew_document_carry_selection (ClewDocument *self);
