/* Races, as findings. */

#include "clew-check-private.h"
#include "clew-races.h"

static void
name_send (ClewFinding *finding, const ClewTrace *trace, guint32 send)
{
  const ClewShape *shape = clew_trace_shape (trace, send);

  g_string_append_printf (finding->text, _ ("what rank %u sent"), shape->rank);
  clew_finding_name_place (finding, trace,
                           (ClewPlace){ shape->rank, trace->events[send].call, send });
}

static void
describe_race (const ClewChecker *checker, ClewFinding *finding, ClewPlace place,
               const ClewRace *race)
{
  const ClewTrace *trace = checker->trace;

  g_string_append_printf (finding->text, _ ("rank %u's wildcard"), place.rank);
  clew_finding_name_place (finding, trace, place);
  g_string_append (finding->text, _ (" got "));
  name_send (finding, trace, race->send);
  g_string_append (finding->text, _ (", but could have got "));
  name_send (finding, trace, race->rival);
  if (race->receive != CLEW_NONE)
    g_string_append_printf (
        finding->text, _ ("\nto see whether it matters: clew replay TRACE --flip %u:%u -o DIR"),
        place.rank,
        clew_trace_index_of (checker->shown,
                             clew_trace_event_from_plain (checker->shown, race->receive)));
}

void
clew_check_races (ClewChecker *checker)
{
  g_autoptr (ClewRaceFinder) finder = clew_race_finder_new (checker->trace);

  for (guint32 rank = 0; rank < checker->trace->n_ranks; rank++)
    {
      g_autoptr (GArray) races = clew_race_finder_find (finder, rank);

      for (guint i = 0; i < races->len; i++)
        {
          const ClewRace *race = &g_array_index (races, ClewRace, i);
          ClewPlace place = { rank, race->call, race->receive };
          guint32 site = clew_place_site (checker->trace, place);
          ClewFinding *finding = clew_checker_count (checker, CLEW_FINDING_RACE, &site, 1, rank);

          if (finding->count == 1)
            describe_race (checker, finding, place, race);
        }
    }
}
