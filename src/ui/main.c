#include "clew-application.h"
#include "clew-memory.h"

int
main (int argc, char **argv)
{
  /* More than a frame, which should not be mapped afresh each time. */
  clew_init_memory (4 << 20);
  return clew_application_run (argc, argv);
}
