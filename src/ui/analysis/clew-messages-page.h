/* The matrix of messages, the graph of ranks, the histogram of sizes, and the utilization. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_MESSAGES_PAGE (clew_messages_page_get_type ())
G_DECLARE_FINAL_TYPE (ClewMessagesPage, clew_messages_page, CLEW, MESSAGES_PAGE, ClewPane)
