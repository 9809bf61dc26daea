#include "clew-application.h"

int
main (int argc, char **argv)
{
  return clew_application_run (argc, argv);
}
