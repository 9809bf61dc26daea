/* Takes the place of usleep in an example. The slow rank goes on once the recording shows that it
 * has lost the race, however the ranks are scheduled: RANKS then have N_EVENTS between them. */

#include <stdio.h>
#include <stdlib.h>

#define TEXT_OF(value) #value
#define TEXT(value) TEXT_OF (value)

int wait_until_overtaken (unsigned microseconds);

int
wait_until_overtaken (unsigned microseconds)
{
  /* A replay forces the race. */
  if (getenv ("OMPI_CLEW_PLANS") != NULL)
    return 0;
  /* NOLINTNEXTLINE(cert-env33-c) */
  return system (
      "unset LD_PRELOAD; until [ $(for rank in " RANKS "; do"
      "  \"$CLEW_BUILD/clew\" events \"$OMPI_CLEW_FOLDER\" --rank $rank --json 2>/dev/null;"
      " done | grep -o '\"kind\"' | wc -l) -ge " TEXT (N_EVENTS) " ]; do sleep 0.05; done");
}
