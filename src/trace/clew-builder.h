/* How readers make a trace.
 *
 * A builder holds what the ranks share, and any thread may add to it. Each rank has a log, which
 * one thread fills, so ranks can be read in parallel. Tables give equal entries the same index.
 * Readers check their input: a rank, call or table index out of range here is a bug. Strings
 * inside the structs passed in must come from clew_intern. */
#pragma once

#include "clew-trace.h"

typedef struct _ClewBuilder ClewBuilder;
typedef struct _ClewLog ClewLog;

/* @format names the kind of file for the user. The world, communicator 0, is already there. */
ClewBuilder *clew_builder_new (guint32 n_ranks, const char *format);
void clew_builder_free (ClewBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewBuilder, clew_builder_free)

guint32 clew_builder_add_site (ClewBuilder *builder, const ClewSite *site);

/* Returns: the site that a call with @stack is shown at. Finishing does this for all calls. */
guint32 clew_builder_choose_site (ClewBuilder *builder, guint32 stack);

guint32 clew_builder_add_list (ClewBuilder *builder, const guint32 *ranks, guint32 n_ranks);
guint32 clew_builder_add_fields (ClewBuilder *builder, const ClewField *fields, guint32 n_fields);

/* Returns: the index of a new communicator, whatever its members. */
guint32 clew_builder_add_comm (ClewBuilder *builder, const ClewComm *comm);
void clew_builder_name_comm (ClewBuilder *builder, guint32 comm, const char *name);

/* Keeps the first @site that is given for @comm. */
void clew_builder_place_comm (ClewBuilder *builder, guint32 comm, guint32 site);
void clew_builder_name_tag (ClewBuilder *builder, gint32 tag, const char *name, gboolean multicast);
void clew_builder_add_source_file (ClewBuilder *builder, const ClewSourceFile *source);
void clew_builder_set_command (ClewBuilder *builder, const char *command);
void clew_builder_set_job (ClewBuilder *builder, ClewJobEnd job);

/* The same note is kept once. */
void clew_builder_add_note (ClewBuilder *builder, ClewNoteKind kind, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Returns: the row of the call table for @name, which is interned or NULL; or clew_unlisted_call.
 */
const ClewMpiCallInfo *clew_find_call_info (const char *name);

/* Lets @cancellable (nullable), which must outlive the builder, follow and stop the finishing. */
void clew_builder_set_cancellable (ClewBuilder *builder, GCancellable *cancellable);

/* Returns: (transfer none): the trace to be, which so far has only what the ranks share. */
const ClewTrace *clew_builder_peek (const ClewBuilder *builder);

/* Marks every rank as having reached MPI_Finalize, for formats that tell only of exceptions. */
void clew_builder_finalize_all (ClewBuilder *builder);

/* Returns: (transfer none) */
ClewLog *clew_builder_get_log (ClewBuilder *builder, guint32 rank);

/* Returns: (transfer none): the rank, for the reader to set .host and .finalized, and to correct
 * the .begin of its calls. */
ClewRank *clew_log_get_rank (ClewLog *log);

guint32 clew_log_add_signature (ClewLog *log, const ClewSignature *signature);
guint32 clew_log_add_shape (ClewLog *log, const ClewShape *shape);

/* Returns: the index of a new call, of unknown duration. */
guint32 clew_log_begin_call (ClewLog *log, guint32 signature, gint64 begin);

/* Sets what is known only once @call has returned. @duration is CLEW_NO_TIME or not negative. */
void clew_log_end_call (ClewLog *log, guint32 call, guint32 signature, gint64 duration,
                        guint64 repeats);

/* Appends an event, and returns its index on this rank.
 *
 * MPI pairs receives and collectives in the order in which they were posted, which @order gives:
 * any number that grows with each post on this rank; equal ones keep the order of the events. A
 * probe takes a number as a post does; a matched probe shares its number with its receive, and a
 * CLEW_ASIDE_STARTED with its C. With CLEW_SHAPE_PLACED, @order is instead the very place, from 0,
 * among the receives of its channel or the collectives of its communicator. */
guint32 clew_log_add_event (ClewLog *log, guint32 shape, guint32 call, guint32 other_call,
                            guint32 order);

/* Names the call that completed, or awaits, the send at @index. */
void clew_log_set_other_call (ClewLog *log, guint32 index, guint32 other_call);

/* Turns the send at @index into a CLEW_ASIDE_CANCELLED. Indices stay as they are until the end. */
void clew_log_cancel_send (ClewLog *log, guint32 index, guint32 other_call);

/* Says that calls may be missing before @call, or with CLEW_NONE after the last one. */
void clew_log_add_gap (ClewLog *log, guint32 call);

void clew_log_add_aside (ClewLog *log, const ClewAside *aside);
void clew_log_add_queue_sample (ClewLog *log, ClewQueueSample sample);
void clew_log_add_end (ClewLog *log, const ClewEnd *end);
guint32 clew_log_get_n_events (const ClewLog *log);

/* The builder's index for each number that a reader gave out by itself. */
typedef struct
{
  const guint32 *sites;
  const guint32 *lists;
  const guint32 *field_sets;
  const guint32 *comms;
} ClewNumbering;

/* Translates the numbers in @log's signatures and shapes. No more of those may be added. */
void clew_log_renumber (ClewLog *log, const ClewNumbering *numbering);

/* The event that makes a trace impossible. */
typedef struct
{
  guint32 rank;
  guint32 index;
} ClewImpossibleEvent;

/* Pairs the events, orders them, and applies the tags. The builder can then only be freed.
 * Returns: (transfer full): the trace, or NULL if it was cancelled, or has a cycle of messages or
 * places that clash; @culprit (optional) then says where, and the caller prefixes the file to
 * @error. */
ClewTrace *clew_builder_finish (ClewBuilder *builder, ClewImpossibleEvent *culprit, GError **error);

/* Adds a note that needs the finished @trace. Its reader must not have shared the trace yet. */
void clew_trace_add_note (ClewTrace *trace, ClewNoteKind kind, const char *text);
