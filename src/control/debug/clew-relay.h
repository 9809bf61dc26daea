/* The relay: it carries messages between one client and the agents of this host. */
#pragma once

#include "clew-base.h"

/* Serves the client on standard input and output, until it goes. */
void clew_relay_run (void);
