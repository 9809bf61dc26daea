/* The user's running jobs, here or on a named host. Those here are kept up to date while in view.
 *
 * Property: "for-stacks": it also has the jobs that were started without Clew.
 * Signal: "chosen" (const char *job, const char *host): @host is NULL for this one. */
#pragma once

#include <gtk/gtk.h>

#define CLEW_TYPE_JOB_LIST (clew_job_list_get_type ())
G_DECLARE_FINAL_TYPE (ClewJobList, clew_job_list, CLEW, JOB_LIST, GtkBox)
