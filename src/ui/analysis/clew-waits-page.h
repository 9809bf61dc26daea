/* Where each rank's time went, the lines that wait most, and the lengths of MPI's queues. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_WAITS_PAGE (clew_waits_page_get_type ())
G_DECLARE_FINAL_TYPE (ClewWaitsPage, clew_waits_page, CLEW, WAITS_PAGE, ClewPane)
