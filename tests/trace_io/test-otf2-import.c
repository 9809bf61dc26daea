/* Archives as untidy as other tools' are written here through libotf2, and imported. */
#include "clew-check.h"
#include "clew-trace-io.h"
#include "scratch.h"

#include <otf2/otf2.h>

#define N_RANKS 3
#define SECOND_THREAD N_RANKS /* of rank 0 */
#define LOCATION(index) ((index) *1000003u)
#define PROC_NULL 4294967294u
#define START 5000 /* the first tick; a tick is a microsecond */

enum
{
  SOLVE,
  HALO,
  SEND,
  RECV,
  ISEND,
  IRECV,
  WAIT,
  SENDRECV,
  BCAST,
  SPLIT,
  INIT,
  FINALIZE,
  PLAIN_SEND,
  FREE,
  BARRIER,
  SEND_INIT,
  N_REGIONS
};

static const char *const region_names[] = {
  "solve",    "mpi_halo",         "mpi_ssend_",  "MPI_Recv",       "MPI_Isend", "MPI_Irecv",
  "MPI_Wait", "MPI_Sendrecv",     "MPI_Bcast",   "MPI_Comm_split", "MPI_Init",  "MPI_Finalize",
  "MPI_Send", "MPI_Request_free", "MPI_Barrier", "MPI_Send_init",
};

/* The world is not the first. ROW is ranks 2 and 0, and BRIDGE joins them to rank 1. */
enum
{
  ROW,
  WORLD,
  SELF,
  BRIDGE
};

/* Calling contexts. Each has the line 10 times its number plus 10, but for MPI's own. */
enum
{
  IN_SOLVE,
  IN_HALO,
  IN_SEND,
  IN_RECV,
  IN_LOOP, /* it is its own parent */
  N_CONTEXTS
};

typedef struct
{
  OTF2_Archive *archive;
  OTF2_EvtWriter *writers[N_RANKS + 1];
  guint64 tick;
  ClewTrace *trace;
} Fixture;

/* Writes a record on a location, one tick after the last. */
#define PUT(location, record, ...)                                                                 \
  OTF2_EvtWriter_##record (f->writers[location], NULL, f->tick++, __VA_ARGS__)
#define CALL(location, region, ...)                                                                \
  (PUT (location, Enter, region), PUT (location, __VA_ARGS__), PUT (location, Leave, region))

#define SILENT(location, region) (PUT (location, Enter, region), PUT (location, Leave, region))
#define PAUSE(location)                                                                            \
  (PUT (location, MeasurementOnOff, OTF2_MEASUREMENT_OFF),                                         \
   PUT (location, MeasurementOnOff, OTF2_MEASUREMENT_ON))
#define SEND_TO(location, peer) CALL (location, PLAIN_SEND, MpiSend, peer, WORLD, 0, 4)
#define RECEIVE_FROM(location, peer) CALL (location, RECV, MpiRecv, peer, WORLD, 0, 4)
#define MEET(location, comm)                                                                       \
  CALL (location, BARRIER, MpiCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER, comm,                     \
        OTF2_COLLECTIVE_ROOT_NONE, 0, 0)
#define BROADCAST(location, comm, root)                                                            \
  CALL (location, BCAST, MpiCollectiveEnd, OTF2_COLLECTIVE_OP_BCAST, comm, root, 4, 4)

/* One for each test. */
static const char *
get_folder (void)
{
  return strrchr (g_test_get_path (), '/') + 1;
}

static OTF2_FlushType
flush (void *data, OTF2_FileType type, OTF2_LocationRef location, void *caller, bool is_last)
{
  return OTF2_FLUSH;
}

static void
set_up (Fixture *f, gconstpointer data)
{
  static const OTF2_FlushCallbacks flushing = { flush };

  f->archive =
      OTF2_Archive_Open (get_folder (), "any name", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                         OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  OTF2_Archive_SetFlushCallbacks (f->archive, &flushing, NULL);
  OTF2_Archive_SetSerialCollectiveCallbacks (f->archive);
  OTF2_Archive_OpenEvtFiles (f->archive);
  for (guint i = 0; i < G_N_ELEMENTS (f->writers); i++)
    f->writers[i] = OTF2_Archive_GetEvtWriter (f->archive, LOCATION (i));
  f->tick = START;
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  clew_trace_unref (f->trace);
}

static void
define_group (OTF2_GlobalDefWriter *out, OTF2_GroupRef self, OTF2_GroupType type, guint32 size,
              const uint64_t *members)
{
  OTF2_GlobalDefWriter_WriteGroup (out, self, OTF2_UNDEFINED_STRING, type, OTF2_PARADIGM_MPI, 0,
                                   size, members);
}

static void
define_contexts (OTF2_GlobalDefWriter *out)
{
  static const guint32 regions[] = { SOLVE, HALO, PLAIN_SEND, RECV, HALO };
  static const guint32 parents[] = { OTF2_UNDEFINED_CALLING_CONTEXT, IN_SOLVE, IN_HALO, IN_SOLVE,
                                     IN_LOOP };

  OTF2_GlobalDefWriter_WriteString (out, N_REGIONS, "app.c");
  for (guint i = 0; i < N_CONTEXTS; i++)
    {
      OTF2_GlobalDefWriter_WriteCallingContext (
          out, i, regions[i], i <= IN_HALO ? i : OTF2_UNDEFINED_SOURCE_CODE_LOCATION, parents[i]);
      OTF2_GlobalDefWriter_WriteSourceCodeLocation (out, i, N_REGIONS, 10 * i + 10);
    }
}

/* Everything is used before it is defined, and group 0 is defined twice. */
static void
define (OTF2_GlobalDefWriter *out)
{
  const OTF2_StringRef none = OTF2_UNDEFINED_STRING;

  OTF2_GlobalDefWriter_WriteComm (out, ROW, none, 1, WORLD, 0);
  OTF2_GlobalDefWriter_WriteComm (out, WORLD, none, 0, OTF2_UNDEFINED_COMM, 0);
  OTF2_GlobalDefWriter_WriteComm (out, SELF, none, 2, OTF2_UNDEFINED_COMM, 0);
  OTF2_GlobalDefWriter_WriteInterComm (out, BRIDGE, none, 1, 3, WORLD, 0);
  define_group (out, 0, OTF2_GROUP_TYPE_COMM_GROUP, 3, (uint64_t[]){ 0, 1, 2 });
  define_group (out, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, 3,
                (uint64_t[]){ LOCATION (0), LOCATION (1), LOCATION (2) });
  define_group (out, 1, OTF2_GROUP_TYPE_COMM_GROUP, 2, (uint64_t[]){ 2, 0 });
  define_group (out, 2, OTF2_GROUP_TYPE_COMM_SELF, 0, NULL);
  define_group (out, 3, OTF2_GROUP_TYPE_COMM_GROUP, 1, (uint64_t[]){ 1 });
  for (guint i = N_RANKS + 1; i-- > 0;)
    OTF2_GlobalDefWriter_WriteLocation (out, LOCATION (i), none, OTF2_LOCATION_TYPE_CPU_THREAD, 2,
                                        i % N_RANKS);
  for (guint i = 0; i < N_REGIONS; i++)
    {
      OTF2_GlobalDefWriter_WriteRegion (out, i, i, i, none, OTF2_REGION_ROLE_FUNCTION,
                                        OTF2_PARADIGM_USER, 0, i, 0, 0);
      OTF2_GlobalDefWriter_WriteString (out, i, region_names[i]);
    }
  define_contexts (out);
  OTF2_GlobalDefWriter_WriteClockProperties (out, 1000000, START, 1, OTF2_UNDEFINED_TIMESTAMP);
}

static const ClewTrace *
import (Fixture *f)
{
  g_autoptr (GError) error = NULL;

  OTF2_Archive_CloseEvtFiles (f->archive);
  define (OTF2_Archive_GetGlobalDefWriter (f->archive));
  OTF2_Archive_Close (f->archive);
  f->trace = clew_trace_open (get_folder (), NULL, &error);
  g_assert_no_error (error);
  return f->trace;
}

/* Returns: (nullable): the note of @kind that holds @text. */
static const char *
find_note (const ClewTrace *trace, ClewNoteKind kind, const char *text)
{
  for (guint i = 0; i < trace->notes->len; i++)
    {
      const ClewNote *note = &g_array_index (trace->notes, ClewNote, i);

      if (note->kind == kind && strstr (note->text, text) != NULL)
        return note->text;
    }
  return NULL;
}

/* @expected has "RANK:NAME/PEER@COMM" for each event, and "<EVENT" after a paired receive. */
static void
assert_events (const ClewTrace *trace, const char *expected)
{
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint32 id = 0; id < trace->n_events; id++)
    {
      const ClewShape *shape = clew_trace_shape (trace, id);

      g_string_append_printf (found, " %u:%s/%d@%u", shape->rank, shape->name, shape->peer,
                              clew_trace_comm (trace, shape->comm)->id);
      if (shape->kind == CLEW_KIND_RECEIVE && clew_trace_is_paired (trace, id))
        g_string_append_printf (found, "<%u", clew_trace_event (trace, id)->partner);
    }
  g_assert_cmpstr (g_strchug (found->str), ==, expected);
}

static void
test_communicators (Fixture *f, gconstpointer data)
{
  CALL (0, SEND, MpiSend, 0, ROW, 1, 8);
  CALL (0, SEND, MpiSend, 0, BRIDGE, 2, 8);
  CALL (1, RECV, MpiRecv, 1, BRIDGE, 2, 8);
  CALL (1, SEND, MpiSend, 0, SELF, 3, 8);
  CALL (1, RECV, MpiRecv, 0, SELF, 3, 8);
  CALL (2, RECV, MpiRecv, 1, ROW, 1, 8);
  CALL (2, SEND, MpiSend, 0, SELF, 3, 8);
  CALL (2, SEND, MpiSend, PROC_NULL, WORLD, 3, 8);
  assert_events (import (f),
                 "0:W_1/2@1 0:W_2/1@3 1:R_2/0@3<1 1:W_3/1@5 1:R_3/1@5<3 2:R_1/0@1<0 2:W_3/2@6");
  g_assert_cmpint (g_array_index (f->trace->asides, ClewAside, 0).kind, ==, CLEW_ASIDE_NULL_PEER);
  g_assert_null (find_note (f->trace, CLEW_NOTE_LACKS_RECORDS, ""));
  g_assert_null (find_note (f->trace, CLEW_NOTE_DAMAGED, ""));
}

static void
test_collectives (Fixture *f, gconstpointer data)
{
  const guint32 no_root = OTF2_COLLECTIVE_ROOT_NONE;

  for (guint rank = 0; rank < N_RANKS; rank++)
    {
      CALL (rank, INIT, MpiCollectiveEnd, OTF2_COLLECTIVE_OP_CREATE_HANDLE, WORLD, no_root, 0, 0);
      CALL (rank, SPLIT, MpiCollectiveEnd, OTF2_COLLECTIVE_OP_CREATE_HANDLE, WORLD, no_root, 0, 0);
    }
  CALL (2, BCAST, MpiCollectiveEnd, OTF2_COLLECTIVE_OP_BCAST, ROW, 0, 16, 8);
  CALL (0, BCAST, MpiCollectiveEnd, OTF2_COLLECTIVE_OP_BCAST, ROW, 0, 0, 8);
  CALL (0, FINALIZE, MpiCollectiveEnd, OTF2_COLLECTIVE_OP_DESTROY_HANDLE, WORLD, no_root, 0, 0);
  assert_events (
      import (f),
      "0:C_comm_split/-1@0 0:R_bcast/2@1<4 1:C_comm_split/-1@0 2:C_comm_split/-1@0 2:M_bcast/-1@1");
  g_assert_cmpuint (clew_trace_shape (f->trace, 4)->size, ==, 8);
  g_assert_true (clew_trace_rank (f->trace, 0)->finalized);
  g_assert_false (clew_trace_rank (f->trace, 1)->finalized);
}

static void
test_requests (Fixture *f, gconstpointer data)
{
  for (guint i = 0; i < 3; i++)
    CALL (0, ISEND, MpiIsend, 1, WORLD, 0, i, 70 + i);
  CALL (0, WAIT, MpiRequestCancelled, 70);
  CALL (0, WAIT, MpiIsendComplete, 72);
  CALL (1, IRECV, MpiIrecvRequest, 70);
  CALL (1, IRECV, MpiIrecvRequest, 71);
  CALL (1, WAIT, MpiIrecv, 0, WORLD, 0, 2, 71);
  CALL (1, WAIT, MpiIrecv, 0, WORLD, 0, 1, 70);
  assert_events (import (f), "0:W_0/1@0 0:W_0/1@0 1:R_0/0@0<1 1:R_0/0@0<0");
  g_assert_cmpuint (clew_trace_event (f->trace, 0)->other_call, ==, CLEW_NONE);
  g_assert_cmpuint (clew_trace_event (f->trace, 1)->other_call, ==, 4);
  g_assert_cmpuint (clew_trace_event (f->trace, 2)->other_call, ==, 1);
  g_assert_null (find_note (f->trace, CLEW_NOTE_LACKS_RECORDS, ""));
}

/* They end in the reverse order, and the first two never do. */
static void
test_many_open_requests (Fixture *f, gconstpointer data)
{
  const guint n_requests = 200;

  for (guint i = 0; i < n_requests; i++)
    {
      CALL (0, SEND, MpiSend, 1, WORLD, i, 0);
      CALL (1, IRECV, MpiIrecvRequest, 48 * i);
    }
  for (guint i = n_requests; i-- > 2;)
    CALL (1, WAIT, MpiIrecv, 0, WORLD, i, 0, 48 * i);
  import (f);
  g_assert_cmpuint (f->trace->n_events, ==, 2 * n_requests - 2);
  for (guint32 receive = n_requests; receive < f->trace->n_events; receive++)
    g_assert_cmpuint (clew_trace_event (f->trace, receive)->other_call, ==,
                      clew_trace_shape (f->trace, receive)->tag);
  g_assert_nonnull (find_note (f->trace, CLEW_NOTE_LACKS_RECORDS, "completions of 2 "));
}

static void
test_lacking_records (Fixture *f, gconstpointer data)
{
  CALL (0, IRECV, MpiIrecvRequest, 9);
  CALL (0, IRECV, MpiIrecvRequest, 9);
  PUT (0, Enter, SENDRECV);
  PUT (0, Leave, SENDRECV);
  PUT (1, MeasurementOnOff, OTF2_MEASUREMENT_OFF);
  PUT (2, Enter, 999);
  CALL (2, SEND, MpiSend, 2, ROW, 0, 0);
  CALL (2, SEND, MpiSend, 0, 999, 0, 0);
  assert_events (import (f), "");
  g_assert_nonnull (find_note (f->trace, CLEW_NOTE_LACKS_RECORDS, "completions of 2 "));
  g_assert_nonnull (find_note (f->trace, CLEW_NOTE_LACKS_RECORDS, "no events: MPI_Sendrecv."));
  g_assert_nonnull (find_note (f->trace, CLEW_NOTE_GAP, "switched off"));
  g_assert_nonnull (find_note (f->trace, CLEW_NOTE_DAMAGED, "3 records"));
}

static const ClewSite *
site_of_call (const ClewTrace *trace, guint32 rank, guint32 call)
{
  return clew_trace_site (trace, clew_trace_call (trace, rank, call).signature->site);
}

static void
test_regions (Fixture *f, gconstpointer data)
{
  const ClewTrace *trace;

  PUT (1, Leave, HALO);
  PUT (1, Enter, SOLVE);
  PUT (1, Enter, HALO);
  PUT (1, Enter, HALO);
  CALL (1, SEND, MpiSend, 2, WORLD, 0, 0);
  PUT (1, Leave, SOLVE);
  PUT (1, MpiSend, 2, WORLD, 0, 0);
  PUT (2, Enter, SOLVE);
  PUT (2, Enter, WAIT);
  PUT (2, Leave, SOLVE);
  trace = import (f);

  g_assert_cmpstr (clew_trace_call (trace, 1, 0).signature->name, ==, "MPI_Ssend");
  g_assert_cmpint (clew_trace_call (trace, 1, 0).begin, ==, 4000);
  g_assert_cmpint (clew_trace_call (trace, 1, 0).duration, ==, 2000);
  g_assert_cmpuint (clew_trace_shape (trace, 0)->flags, ==, CLEW_SHAPE_SYNCHRONOUS);
  g_assert_cmpstr (site_of_call (trace, 1, 0)->function, ==, "mpi_halo");
  g_assert_null (site_of_call (trace, 1, 0)->file);
  g_assert_cmpstr (clew_trace_site (trace, site_of_call (trace, 1, 0)->caller)->function, ==,
                   "solve");
  g_assert_null (site_of_call (trace, 1, 1)->function);
  g_assert_true (clew_trace_rank (trace, 1)->finalized);
  g_assert_cmpuint (clew_trace_call (trace, 2, 0).signature->flags, ==, CLEW_CALL_OPEN);
  g_assert_false (clew_trace_rank (trace, 2)->finalized);
}

static void
test_threads (Fixture *f, gconstpointer data)
{
  PUT (0, Enter, RECV);
  CALL (SECOND_THREAD, SEND, MpiSend, 0, WORLD, 1, 0);
  PUT (0, MpiRecv, 0, WORLD, 1, 0);
  PUT (0, Leave, RECV);
  CALL (SECOND_THREAD, SEND, MpiSend, 1, WORLD, 2, 0);
  assert_events (import (f), "0:W_1/0@0 0:R_1/0@0<0 0:W_2/1@0");
  g_assert_cmpuint (clew_trace_event (f->trace, 1)->call, ==, 0);
  g_assert_cmpuint (clew_trace_event_call (f->trace, 0).signature->thread, ==, 1);
}

static gint64
flight_of (const ClewTrace *trace, guint32 receive)
{
  ClewCall call = clew_trace_event_call (trace, receive);

  return call.begin + call.duration
         - clew_trace_event_call (trace, clew_trace_event (trace, receive)->partner).begin;
}

/* Each rank's clock is 28 ms behind that of the rank that sends to it. */
static void
test_clocks (Fixture *f, gconstpointer data)
{
  CALL (0, RECV, MpiRecv, 1, WORLD, 0, 0);
  f->tick += 28000;
  CALL (1, RECV, MpiRecv, 2, WORLD, 0, 0);
  CALL (1, SEND, MpiSend, 0, WORLD, 0, 0);
  f->tick += 28000;
  CALL (2, SEND, MpiSend, 1, WORLD, 0, 0);
  import (f);
  for (guint32 receive = 0; receive < 2; receive++)
    g_assert_cmpint (flight_of (f->trace, receive), ==, 0);
  g_assert_nonnull (find_note (f->trace, CLEW_NOTE_REMARK, "56 ms"));
}

/* The reply is stamped before the request, so no fixed offset suits both. */
static void
test_drift (Fixture *f, gconstpointer data)
{
  CALL (1, RECV, MpiRecv, 0, WORLD, 0, 0);
  f->tick += 100;
  CALL (0, SEND, MpiSend, 1, WORLD, 0, 0);
  CALL (0, RECV, MpiRecv, 1, WORLD, 0, 0);
  f->tick += 100;
  CALL (1, SEND, MpiSend, 0, WORLD, 0, 0);
  assert_events (import (f), "0:W_0/1@0 0:R_0/1@0<3 1:R_0/0@0<0 1:W_0/0@0");
  for (guint32 receive = 1; receive < 3; receive++)
    g_assert_cmpint (flight_of (f->trace, receive), >=, 0);
}

static void
test_calling_contexts (Fixture *f, gconstpointer data)
{
  const ClewSite *site;

  PUT (0, CallingContextEnter, IN_SEND, 3);
  PUT (0, MpiSend, 1, WORLD, 0, 0);
  PUT (0, CallingContextSample, IN_HALO, 1, 0);
  PUT (0, CallingContextLeave, IN_SEND);
  PUT (1, CallingContextEnter, IN_LOOP, 1);
  PUT (1, CallingContextLeave, IN_LOOP);
  PUT (1, CallingContextEnter, N_CONTEXTS, 1);
  PUT (1, CallingContextEnter, IN_RECV, 2);
  PUT (1, MpiRecv, 0, WORLD, 0, 0);
  PUT (1, CallingContextLeave, IN_RECV);
  assert_events (import (f), "0:W_0/1@0 1:R_0/0@0<0");

  g_assert_cmpstr (clew_trace_call (f->trace, 0, 0).signature->name, ==, "MPI_Send");
  g_assert_cmpint (clew_trace_call (f->trace, 0, 0).duration, ==, 3000);
  site = site_of_call (f->trace, 0, 0);
  g_assert_cmpstr (site->function, ==, "mpi_halo");
  g_assert_cmpstr (site->file, ==, "app.c");
  g_assert_cmpuint (site->line, ==, 20);
  site = clew_trace_site (f->trace, site->caller);
  g_assert_cmpstr (site->function, ==, "solve");
  g_assert_cmpuint (site->line, ==, 10);
  g_assert_cmpuint (site->caller, ==, 0);
  g_assert_true (site_of_call (f->trace, 1, 0) == site);
  g_assert_nonnull (find_note (f->trace, CLEW_NOTE_DAMAGED, "1 record"));
}

/* @expected is the verdict, and then the kind of each finding. */
static void
assert_verdict (ClewTrace *trace, const char *expected)
{
  g_autoptr (ClewChecks) checks = clew_checks_new (trace, NULL);
  g_autoptr (GString) found = g_string_new (clew_verdict_name (checks->verdict));

  for (guint i = 0; i < checks->findings->len; i++)
    g_string_append_printf (
        found, " %s", clew_finding_kind_name (((ClewFinding *) checks->findings->pdata[i])->kind));
  g_assert_cmpstr (found->str, ==, expected);
}

typedef struct
{
  const char *name;
  void (*write) (Fixture *f);
  const char *verdict;
} Case;

/* Clew's own exports of the archive must come to the same verdict. */
static void
test_verdict (Fixture *f, gconstpointer data)
{
  static const char *const suffixes[] = { ".xml", ".otf2" };
  const Case *own = data;

  for (guint rank = 0; rank < N_RANKS; rank++)
    {
      PAUSE (rank);
      SILENT (rank, INIT);
    }
  own->write (f);
  for (guint rank = 0; rank < N_RANKS; rank++)
    {
      SILENT (rank, FINALIZE);
      PAUSE (rank);
    }
  import (f);
  assert_verdict (f->trace, own->verdict);
  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    {
      g_autofree char *path = g_strconcat (get_folder (), "-copy", suffixes[i], NULL);
      g_autoptr (ClewTrace) copy = NULL;

      g_assert_true (clew_trace_save (f->trace, path, NULL, NULL));
      copy = clew_trace_open (path, NULL, NULL);
      g_assert_nonnull (copy);
      assert_verdict (copy, own->verdict);
    }
}

static void
write_unsafe_exchange (Fixture *f)
{
  SEND_TO (0, 1);
  SEND_TO (1, 0);
  RECEIVE_FROM (0, 1);
  RECEIVE_FROM (1, 0);
}

static void
write_leaked_send (Fixture *f)
{
  CALL (0, ISEND, MpiIsend, 1, WORLD, 0, 4, 7);
  RECEIVE_FROM (1, 0);
}

static void
write_freed_send (Fixture *f)
{
  write_leaked_send (f);
  SILENT (0, FREE);
}

static void
write_one_free_for_two (Fixture *f)
{
  write_leaked_send (f);
  write_freed_send (f);
}

static void
write_free_before_send (Fixture *f)
{
  SILENT (0, FREE);
  write_leaked_send (f);
}

static void
write_free_of_either (Fixture *f)
{
  SILENT (0, SEND_INIT);
  write_freed_send (f);
}

static void
write_freed_receive (Fixture *f)
{
  CALL (1, IRECV, MpiIrecvRequest, 7);
  SILENT (1, FREE);
  SEND_TO (0, 1);
}

/* Rank 2 is the root, rank 0 stands by, and rank 1 is the other group. */
static void
write_bridge_broadcast (Fixture *f)
{
  BROADCAST (2, BRIDGE, OTF2_COLLECTIVE_ROOT_SELF);
  BROADCAST (0, BRIDGE, OTF2_COLLECTIVE_ROOT_THIS_GROUP);
  BROADCAST (1, BRIDGE, 0);
  for (guint rank = 0; rank < N_RANKS; rank++)
    MEET (rank, BRIDGE);
}

static void
write_silent_bystander (Fixture *f)
{
  BROADCAST (2, BRIDGE, OTF2_COLLECTIVE_ROOT_SELF);
  SILENT (0, BCAST);
  BROADCAST (1, BRIDGE, 0);
  for (guint rank = 0; rank < N_RANKS; rank++)
    MEET (rank, BRIDGE);
}

static void
write_absent_bystander (Fixture *f)
{
  BROADCAST (2, BRIDGE, OTF2_COLLECTIVE_ROOT_SELF);
  BROADCAST (1, BRIDGE, 0);
}

/* If rank 0's first receive names rank 2, this needs buffering. */
static void
write_possible_wildcard (Fixture *f)
{
  SEND_TO (1, 0);
  SEND_TO (1, 2);
  RECEIVE_FROM (2, 1);
  SEND_TO (2, 0);
  RECEIVE_FROM (0, 2);
  RECEIVE_FROM (0, 1);
}

static void
write_faults_before_gap (Fixture *f)
{
  write_unsafe_exchange (f);
  MEET (0, ROW);
  BROADCAST (2, ROW, 0);
  for (guint rank = 0; rank < N_RANKS; rank++)
    PAUSE (rank);
}

static void
write_faults_after_gap (Fixture *f)
{
  for (guint rank = 0; rank < N_RANKS; rank++)
    PAUSE (rank);
  write_unsafe_exchange (f);
  write_leaked_send (f);
  MEET (0, ROW);
  BROADCAST (2, ROW, 0);
}

static void
write_fault_beside_gap (Fixture *f)
{
  PAUSE (2);
  SEND_TO (0, 1);
}

/* Rank 0's gap hides a send, a receive, the end of a request and a broadcast. Counting alone would
 * pair its second send with the first receive, and so close a cycle. */
static void
write_halves_in_gap (Fixture *f)
{
  CALL (0, ISEND, MpiIsend, 2, WORLD, 0, 4, 7);
  RECEIVE_FROM (2, 0);
  PUT (0, MeasurementOnOff, OTF2_MEASUREMENT_OFF);
  SEND_TO (2, 0);
  BROADCAST (2, ROW, 0);
  RECEIVE_FROM (1, 0);
  PUT (0, MeasurementOnOff, OTF2_MEASUREMENT_ON);
  SEND_TO (1, 0);
  RECEIVE_FROM (0, 1);
  SEND_TO (0, 1);
  RECEIVE_FROM (1, 0);
  SEND_TO (2, 0);
  RECEIVE_FROM (0, 2);
  MEET (0, ROW);
  MEET (2, ROW);
}

static void
test_pairs_around_gap (Fixture *f, gconstpointer data)
{
  write_halves_in_gap (f);
  assert_events (import (f), "0:W_0/2@0 0:R_0/1@0<6 0:W_0/1@0 0:R_0/2@0<11 0:C_barrier/-1@1 "
                             "1:R_0/0@0 1:W_0/0@0 1:R_0/0@0<2 "
                             "2:R_0/0@0<0 2:W_0/0@0 2:M_bcast/-1@1 2:W_0/0@0 2:C_barrier/-1@1");
}

static const Case cases[] = {
  { "unsafe-exchange", write_unsafe_exchange, "fault needs-buffering" },
  { "leaked-send", write_leaked_send, "fault unfinished-request" },
  { "freed-send", write_freed_send, "clean" },
  { "one-free-for-two", write_one_free_for_two, "fault unfinished-request" },
  { "free-before-send", write_free_before_send, "fault unfinished-request" },
  { "free-of-either", write_free_of_either, "unknown" },
  { "freed-receive", write_freed_receive, "unknown" },
  { "bridge-broadcast", write_bridge_broadcast, "clean" },
  { "silent-bystander", write_silent_bystander, "unknown" },
  { "absent-bystander", write_absent_bystander, "fault collective-mismatch" },
  { "possible-wildcard", write_possible_wildcard, "clean" },
  { "faults-before-gap", write_faults_before_gap, "fault collective-mismatch needs-buffering" },
  { "faults-after-gap", write_faults_after_gap,
    "fault collective-mismatch unfinished-request needs-buffering" },
  { "fault-beside-gap", write_fault_beside_gap, "fault unreceived-message" },
  { "halves-in-gap", write_halves_in_gap, "unknown" },
};

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/otf2/communicators", Fixture, NULL, set_up, test_communicators, tear_down);
  g_test_add ("/otf2/collectives", Fixture, NULL, set_up, test_collectives, tear_down);
  g_test_add ("/otf2/requests", Fixture, NULL, set_up, test_requests, tear_down);
  g_test_add ("/otf2/many-open-requests", Fixture, NULL, set_up, test_many_open_requests,
              tear_down);
  g_test_add ("/otf2/lacking-records", Fixture, NULL, set_up, test_lacking_records, tear_down);
  g_test_add ("/otf2/regions", Fixture, NULL, set_up, test_regions, tear_down);
  g_test_add ("/otf2/threads", Fixture, NULL, set_up, test_threads, tear_down);
  g_test_add ("/otf2/clocks", Fixture, NULL, set_up, test_clocks, tear_down);
  g_test_add ("/otf2/drift", Fixture, NULL, set_up, test_drift, tear_down);
  g_test_add ("/otf2/calling-contexts", Fixture, NULL, set_up, test_calling_contexts, tear_down);
  g_test_add ("/otf2/pairs-around-gap", Fixture, NULL, set_up, test_pairs_around_gap, tear_down);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/otf2/verdict/", cases[i].name, NULL);

      g_test_add (path, Fixture, &cases[i], set_up, test_verdict, tear_down);
    }
  return run_tests_in_scratch_folder ();
}
