/* All that one window has open: a trace, the script run on it, the scene and the one selection.
 * Views read it, call it and listen to it, and know nothing of each other. It belongs to the main
 * thread; what takes time is queued, and its outcome comes as signals.
 *
 * Signals:
 *   "trace-changed", "scene-changed", "selection-changed", "stop-changed", "folders-changed" ()
 *   "subset-changed" (): the selection's calls and events are known; see clew_document_get_subset.
 *   "period-changed" (): see clew_document_get_period.
 *   "fault-changed" (): see clew_document_get_fault.
 *   "activity-changed" (): see clew_document_get_activity.
 *   "ran" (const ClewRun *): the model or a statement has been run.
 *   "job-changed", "printed", "recorded": see clew-job-controller.h.
 *   "line-picked" (const ClewPickedLine *): see clew-picking.h.
 *   "failed" (const char *message): something for the user to read went wrong. NULL withdraws it.
 *   "saving" (ClewState *): views add what only they know.
 *   "restored" (const ClewState *): and take it back. */
#pragma once

#include "clew-queue.h"
#include "clew-script.h"
#include "clew-source-files.h"
#include "clew-state.h"

#define CLEW_TYPE_DOCUMENT (clew_document_get_type ())
G_DECLARE_FINAL_TYPE (ClewDocument, clew_document, CLEW, DOCUMENT, GObject)

/* Any kind but a node is made through clew-picking.h, and its node is the leaf of its first event,
 * if the tree has that. */
typedef struct
{
  guint32 node;  /* of the match's tree; CLEW_NONE for nothing, and for a view's group */
  guint32 shown; /* of the shown tree, or CLEW_NONE */
  gboolean box;  /* it was the node's box that was picked */
  ClewSelectionKind kind;
  ClewRankRange senders; /* of a pair */
  ClewRankRange receivers;
  const char *file; /* of a line; interned */
  guint32 line;
} ClewSelection;

typedef struct
{
  gboolean is_model;
  gboolean is_inferred;
  gboolean stands; /* it has taken effect; a model with a late error has, up to there */
  char *text;
  GPtrArray *results;     /* ClewResult */
  GPtrArray *reports;     /* char *: one for each result, if it stands */
  GPtrArray *diagnostics; /* ClewDiagnostic */
} ClewRun;

/* Interned words. The last three are those of the scene's match. */
typedef struct
{
  GPtrArray *all;
  GPtrArray *matches;
  GPtrArray *nodes;
  GPtrArray *attributes;
  GPtrArray *partitions;
} ClewVocabulary;

/* Drops all work. The owner calls it before its views go. */
void clew_document_close (ClewDocument *self);

/* Opens @trace_path (nullable) in place of the trace, and then runs @model (nullable) afresh, in
 * place of all that was run before. Diagnostics call it @model_name. */
void clew_document_load (ClewDocument *self, const char *trace_path, const char *model_name,
                         const char *model);

/* Opens @trace_path in place of the trace, and infers a model for it and runs that. */
void clew_document_load_and_infer (ClewDocument *self, const char *trace_path);

/* Runs the statements in @text after all before, up to the first error. */
void clew_document_run (ClewDocument *self, const char *text);

/* Takes @state, and loads, runs and selects what it says. */
void clew_document_restore (ClewDocument *self, ClewState *state);

/* Returns: (transfer full) */
ClewState *clew_document_get_state (ClewDocument *self);

/* Returns: (transfer full): the model and the statements since, as one script. */
char *clew_document_to_script (ClewDocument *self);

/* Queues a view's own job; see clew_queue_add. */
void clew_document_add_job (ClewDocument *self, const ClewJobType *type, gpointer data,
                            const char *label, GCancellable *cancellable);

/* Only for a job's work.
 * Returns: (transfer none) (nullable): the script, if @match is the scene's. */
ClewScript *clew_document_borrow_script (ClewDocument *self, const ClewMatch *match);

/* Returns: (transfer none) (nullable): what is being worked on, for the user. */
const char *clew_document_get_activity (ClewDocument *self);
ClewMeterReading clew_document_read_meter (ClewDocument *self);

/* Cancels all queued work. A selection that is still being worked out is dropped. */
void clew_document_cancel (ClewDocument *self);

/* Emits "failed", unless @error is NULL or a cancellation. Returns: whether there is an error. */
gboolean clew_document_report (ClewDocument *self, const GError *error);

/* Withdraws the last failure, as the user tries something new. */
void clew_document_dismiss_failure (ClewDocument *self);

/* These return (transfer none) (nullable). */
ClewTrace *clew_document_get_trace (ClewDocument *self);
const char *clew_document_get_trace_path (ClewDocument *self);
ClewScene *clew_document_get_scene (ClewDocument *self);
ClewStopReport *clew_document_get_breakpoint (ClewDocument *self);
ClewStopReport *clew_document_get_end (ClewDocument *self);

/* Makes @stop (nullable), where a live job stands, the breakpoint. */
void clew_document_show_stop (ClewDocument *self, ClewStopReport *stop);

/* Whoever checks the trace passes on its @gravest finding. */
void clew_document_set_fault (ClewDocument *self, const ClewFinding *gravest);

/* Returns: (transfer none) (nullable): one line on the trace's gravest fault, if that is an error.
 */
const char *clew_document_get_fault (ClewDocument *self);

/* Returns: (transfer none) (element-type utf8): the reports on the scene's match and then on each
 * of its failed assertions; none with no scene. */
const GPtrArray *clew_document_get_reports (ClewDocument *self);

const ClewTotals *clew_document_get_totals (ClewDocument *self);
const ClewVocabulary *clew_document_get_vocabulary (ClewDocument *self);

/* Turns parts of the scene off, each until the next statement that makes it. */
void clew_document_hide (ClewDocument *self, ClewSceneParts parts);

const ClewSelection *clew_document_get_selection (ClewDocument *self);

/* Returns: (transfer none) (nullable): the selection as calls and events, whatever its kind. It is
 * worked out in another thread, so until "subset-changed" it is that of the selection before. */
ClewSubset *clew_document_get_subset (ClewDocument *self);

/* Returns: (transfer none) (nullable): words for a selection that is no node. */
const char *clew_document_get_selection_title (ClewDocument *self);

/* The selected stretch of time, which stands beside the selection: CLEW_WHOLE_RUN if there is none.
 */
ClewPeriod clew_document_get_period (ClewDocument *self);
void clew_document_set_period (ClewDocument *self, ClewPeriod period);

/* Selects a node, its box, or nothing. */
void clew_document_select (ClewDocument *self, ClewSelection selection);

/* Selects @node of the match's tree, or nothing. */
void clew_document_select_node (ClewDocument *self, guint32 node);

/* Returns: (transfer none) (nullable): what queries call the selected node. */
const char *clew_document_get_selected_name (ClewDocument *self);

/* Returns: (transfer none) (nullable): the name of the nodes that a query is likeliest to be on:
 * those like the selected one, or else the scene's instances. */
const char *clew_document_get_usual_name (ClewDocument *self);

/* Adds the `select` statement that stands for the selection. */
void clew_document_record_selection (ClewDocument *self);

/* Looks for the file of @site, which is one of @trace: among the recording's copies; in the folders
 * that the user gave, latest first; where it was compiled; and beside the trace. One that has the
 * recorded checksum comes before all others. @fit says whether the site's line can be trusted.
 * Returns: (transfer full) (nullable): its path. */
char *clew_document_find_source (ClewDocument *self, const ClewTrace *trace, const ClewSite *site,
                                 ClewSourceFit *fit);

void clew_document_add_source_folder (ClewDocument *self, const char *folder);
