#include "clew-application.h"
#include "clew-memory.h"

int
main (int argc, char **argv)
{
  clew_init_memory ();
  return clew_application_run (argc, argv);
}
