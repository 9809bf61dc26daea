/* Takes the place of usleep in an example, so that the test decides when the slow rank goes on. */

#include <stdio.h>

int wait_for_input (unsigned microseconds);

int
wait_for_input (unsigned microseconds)
{
  return getchar () == EOF ? -1 : 0;
}
