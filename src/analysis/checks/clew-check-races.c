/* Races, as findings. */

#include "clew-check-private.h"
#include "clew-races.h"

static char *
cite_send (ClewFinding *finding, const ClewTrace *trace, guint32 send)
{
  return clew_finding_cite (
      finding, trace,
      (ClewPlace){ clew_trace_rank_of (trace, send), clew_trace_event (trace, send)->call, send });
}

static void
describe_race (const ClewChecker *checker, ClewFinding *finding, ClewPlace place,
               const ClewRace *race)
{
  const ClewTrace *trace = checker->trace;
  g_autofree char *at_wildcard = clew_finding_cite (finding, trace, place);
  g_autofree char *at_send = cite_send (finding, trace, race->send);
  g_autofree char *at_rival = cite_send (finding, trace, race->rival);

  clew_finding_say (finding,
                    /* Translators: each %s is " at FILE:LINE", or nothing. */
                    _ ("rank %u's wildcard%s got what rank %u sent%s, but could have got what "
                       "rank %u sent%s"),
                    place.rank, at_wildcard, clew_trace_rank_of (trace, race->send), at_send,
                    clew_trace_rank_of (trace, race->rival), at_rival);
  if (race->receive != CLEW_NONE)
    clew_finding_say (
        finding, _ ("to see whether it matters: clew replay TRACE --flip %u:%u -o DIR"), place.rank,
        clew_trace_index_of (checker->shown,
                             clew_trace_event_from_plain (checker->shown, race->receive)));
}

void
clew_check_races (ClewChecker *checker)
{
  g_autoptr (ClewRaceFinder) finder = clew_race_finder_new (checker->trace);

  /* Whether two messages race depends on what each receive before them got. */
  if (checker->unreceived->has_guesses)
    return;
  for (guint32 rank = 0; rank < checker->trace->n_ranks; rank++)
    {
      g_autoptr (GArray) races = clew_race_finder_find (finder, rank);

      CLEW_FOREACH (const ClewRace, race, races)
        {
          ClewPlace place = { rank, race->call, race->receive };
          guint32 site = clew_place_site (checker->trace, place);
          ClewFinding *finding = clew_checker_count_at (checker, CLEW_FINDING_RACE, site, rank);

          if (finding->count == 1)
            describe_race (checker, finding, place, race);
        }
    }
}
