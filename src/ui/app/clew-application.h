#pragma once

/* Runs clew-gui. Returns: the exit status. */
int clew_application_run (int argc, char **argv);
