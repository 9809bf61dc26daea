/* The ranks or the hosts of one sample after another, as a table that keeps its place.
 *
 * Signal: "picked" (): the user chose a row. */
#pragma once

#include "clew-sample.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_SAMPLE_VIEW (clew_sample_view_get_type ())
G_DECLARE_FINAL_TYPE (ClewSampleView, clew_sample_view, CLEW, SAMPLE_VIEW, GtkTreeView)

/* GTK does work for each row, so no more are shown. Sorting chooses which. */
#define CLEW_MOST_SAMPLE_ROWS 256

/* Call it once, first. */
void clew_sample_view_set_up (ClewSampleView *self, gboolean lists_hosts);

/* @sample is nullable. */
void clew_sample_view_show (ClewSampleView *self, ClewSample *sample);

/* The selection is a rank, the index of a host, or CLEW_NONE. */
guint32 clew_sample_view_get_selected (ClewSampleView *self);
void clew_sample_view_select (ClewSampleView *self, guint32 selected);
