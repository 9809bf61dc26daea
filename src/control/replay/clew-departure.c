#include "clew-departure.h"

#include "clew-mpi-calls.h"
#include "clew-program.h"
#include "clew-recording-frames.h"
#include "clew-suspects-text.h"
#include "clew-user-site.h"
#include "clew-wording.h"

/* A list shows this many of its requests or members. */
#define MOST_LISTED 6

static void
append_envelope (GString *out, ClewWord peer, ClewWord tag)
{
  if (peer >= 0)
    g_string_append_printf (out, _ ("rank %d"), (int) peer);
  else
    g_string_append (out, peer == CLEW_PEER_ANY    ? _ ("any rank")
                          : peer == CLEW_PEER_NULL ? "MPI_PROC_NULL"
                                                   : _ ("an illegal rank"));
  if (tag >= 0)
    g_string_append_printf (out, _ (", tag %d"), (int) tag);
  else
    g_string_append (out, tag == CLEW_TAG_ANY ? _ (", any tag") : _ (", an illegal tag"));
}

static void
append_bytes (GString *out, ClewWord bytes)
{
  g_string_append_printf (out, ngettext ("%lld byte", "%lld bytes", bytes), (long long) bytes);
}

static void
append_operation (GString *out, const ClewItem *item)
{
  const ClewWord *arguments = item->arguments;

  if (item->kind != CLEW_ITEM_COLLECTIVE)
    {
      g_string_append (out, item->kind == CLEW_ITEM_SEND ? _ (" to ") : _ (" from "));
      append_envelope (out, arguments[1], arguments[2]);
    }
  else if (arguments[1] >= 0)
    g_string_append_printf (out, _ (" with root %d"), (int) arguments[1]);
  if (item->length > 3)
    append_bytes (g_string_append (out, ", "), arguments[3]);
  if (arguments[0] != 0)
    g_string_append_printf (out, _ (", on the rank's communicator %d"), (int) arguments[0]);
}

static void
append_requests (GString *out, const ClewItem *item)
{
  g_string_append_printf (out, ngettext (" on %d request", " on %d requests", item->length),
                          (int) item->length);
  for (gsize i = 0; i < MIN (item->length, MOST_LISTED); i++)
    {
      ClewWord label = item->arguments[i];

      g_string_append (out, i == 0 ? " (" : "; ");
      if (label > 0)
        append_envelope (g_string_append (out, _ ("a receive from ")), CLEW_LABEL_PEER (label),
                         CLEW_LABEL_TAG (label));
      else
        g_string_append (out, label == 0 ? _ ("a send or other") : _ ("inactive"));
    }
  if (item->length > 0)
    g_string_append (out, item->length > MOST_LISTED ? "; ...)" : ")");
}

/* The members follow four other arguments, as runs of first, count and stride. */
static void
append_members (GString *out, const ClewItem *item)
{
  int n_listed = 0;

  g_string_append (out, item->length > 4 ? _ (", making a communicator of the ranks") : "");
  for (gsize run = 4; run + 2 < item->length; run += 3)
    for (ClewWord i = 0; i < item->arguments[run + 1] && n_listed <= MOST_LISTED; i++)
      if (n_listed++ < MOST_LISTED)
        g_string_append_printf (out, " %d",
                                (int) (item->arguments[run] + i * item->arguments[run + 2]));
      else
        g_string_append (out, " ...");
}

static void
append_item (GString *out, const ClewItem *item)
{
  const ClewWord *arguments = item->arguments;

  switch (item->kind)
    {
    case CLEW_ITEM_ENTER:
      g_string_append (out, arguments[0] == CLEW_CALL_KEY_WTIME
                                ? "MPI_Wtime"
                                : clew_mpi_calls[arguments[0]].name);
      break;
    case CLEW_ITEM_SEND:
    case CLEW_ITEM_RECEIVE:
    case CLEW_ITEM_PROBE:
    case CLEW_ITEM_COLLECTIVE:
      append_operation (out, item);
      break;
    case CLEW_ITEM_AWAIT:
    case CLEW_ITEM_START:
    case CLEW_ITEM_CANCEL:
    case CLEW_ITEM_FREE:
      append_requests (out, item);
      break;
    case CLEW_ITEM_LEVEL:
      g_string_append_printf (out, " (%d)", (int) arguments[0]);
      break;
    case CLEW_ITEM_PARTITIONS:
      g_string_append_printf (out,
                              ngettext (", in %d partition", ", in %d partitions", arguments[0]),
                              (int) arguments[0]);
      break;
    case CLEW_ITEM_ARRIVED:
      g_string_append_printf (out, _ (", for partition %d"), (int) arguments[0]);
      break;
    case CLEW_ITEM_EVENT:
      g_string_append_printf (out, " \"%s\"", clew_item_text (item, &(gsize){ 0 }));
      break;
    case CLEW_ITEM_ERROR:
      g_string_append_printf (out, _ (", failing with error class %d"), (int) arguments[0]);
      break;
    case CLEW_ITEM_RECEIVED:
      append_bytes (g_string_append (out, _ (", getting ")), arguments[3]);
      append_envelope (g_string_append (out, _ (" from ")), arguments[1], arguments[2]);
      break;
    case CLEW_ITEM_CANCELLED:
      g_string_append_printf (out, _ (", with request %d cancelled"), (int) arguments[0]);
      break;
    case CLEW_ITEM_COMM:
      append_members (out, item);
      break;
    default:
      break;
    }
}

static void
append_key (GString *out, const ClewWord *key)
{
  ClewItems items = { key + 1, CLEW_CALL_KEY_END (key) };
  ClewItem item;

  while (items.next < items.end && clew_items_next (&items, &item))
    if (items.next <= items.end)
      append_item (out, &item);
    else
      g_string_append (out, " ...");
}

static void
append_place (GString *out, const ClewSite *site)
{
  if (site->file != NULL && site->line != 0)
    g_string_append_printf (out, _ (", at %s:%u"), site->file, site->line);
  else if (site->function != NULL || site->module != NULL)
    g_string_append_printf (out, _ (", in %s"),
                            site->function != NULL ? site->function : site->module);
  clew_site_append_entry (out, site);
}

static void
add_native_frames (GArray *frames, const ClewDeparture *departure)
{
  g_autoptr (ClewBuilds) builds = clew_builds_new ();
  g_autofree char *text = g_strndup (departure->frames, sizeof departure->frames);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) parts = g_strsplit (*line, "\t", 3);
      g_autoptr (ClewProgram) program = clew_program_new (builds);

      if (g_strv_length (parts) < 3 || parts[2][0] == '\0')
        continue;
      clew_program_add_module (&(clew_module_info){ parts[2], parts[1], .end = G_MAXUINT64 },
                               program);
      clew_program_look_up (program, g_ascii_strtoull (parts[0], NULL, 10), frames);
    }
}

static void
add_python_frames (GArray *frames, const ClewDeparture *departure)
{
  g_autofree char *text = g_strndup (departure->python_frames, sizeof departure->python_frames);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines; *line != NULL && **line != '\0'; line++)
    {
      char *file;
      ClewSite site = { .line = g_ascii_strtoull (*line, &file, 10) };

      site.file = clew_intern (g_strchug (file));
      g_array_append_val (frames, site);
    }
}

static void
append_found_place (GString *out, const ClewDeparture *departure)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, TRUE, sizeof (ClewSite));
  ClewSite site;

  add_native_frames (frames, departure);
  add_python_frames (frames, departure);
  site = clew_frames_get_site (frames);
  append_place (out, &site);
}

static void
append_size (GString *out, guint32 n_ranks)
{
  g_string_append_printf (out, ngettext ("a job of %u rank", "a job of %u ranks", n_ranks),
                          n_ranks);
}

static void
append_expected (GString *out, const ClewDeparture *departure, const ClewTrace *trace, guint32 rank,
                 const ClewPlan *plan)
{
  const ClewPlanStep *step =
      departure->step < plan->header->n_steps ? plan->steps + departure->step : NULL;

  if (departure->kind == CLEW_DEPARTURE_SIZE)
    append_size (out, plan->header->n_ranks);
  else if (step == NULL)
    g_string_append (out, departure->kind == CLEW_DEPARTURE_ABSENT
                              ? "MPI_Init"
                              : _ ("no more calls from this thread"));
  if (step == NULL)
    return;
  append_key (out, plan->words + step->entry);
  if (departure->kind == CLEW_DEPARTURE_OUTCOME)
    append_key (out, plan->words + step->outcome);
  if (trace == NULL || step->call >= clew_trace_n_calls (trace, rank))
    return;
  if (departure->repeats > 0)
    g_string_append_printf (
        out, ngettext (", failing %llu more time", ", failing %llu more times", departure->repeats),
        (unsigned long long) departure->repeats);
  append_place (out,
                clew_trace_site (trace, clew_trace_call (trace, rank, step->call).signature->site));
}

static void
append_found (GString *out, const ClewDeparture *departure, const ClewPlan *plan)
{
  static const char *const silences[] = {
    [CLEW_DEPARTURE_ABSENT] = N_ ("the job ended, and the rank never came through it under Clew"),
    [CLEW_DEPARTURE_EXIT] = N_ ("the rank exited"),
    [CLEW_DEPARTURE_DEATH] = N_ ("the rank crashed or was killed"),
    [CLEW_DEPARTURE_STALL] = N_ ("that call does not return, and no rank moves"),
  };

  if (departure->kind >= CLEW_DEPARTURE_ABSENT)
    g_string_append (out, _ (silences[departure->kind]));
  else if (departure->kind == CLEW_DEPARTURE_SIZE)
    append_size (out, departure->n_ranks);
  else
    {
      if (departure->kind == CLEW_DEPARTURE_OUTCOME)
        append_key (out, plan->words + plan->steps[departure->step].entry);
      append_key (out, departure->found);
      append_found_place (out, departure);
    }
}

char *
clew_departure_describe (const ClewDeparture *departure, const ClewTrace *trace, guint32 rank,
                         const ClewPlan *plan)
{
  g_autoptr (GString) expected = g_string_new (NULL);
  g_autoptr (GString) found = g_string_new (NULL);
  g_autoptr (GString) causes = g_string_new (NULL);

  append_expected (expected, departure, trace, rank, plan);
  append_found (found, departure, plan);
  clew_suspects_append (causes, departure);
  return g_strdup_printf (_ ("the replay departs from the recording on rank %u%s\n"
                             "  expected: %s\n"
                             "  found:    %s"),
                          rank, causes->str, expected->str, found->str);
}
