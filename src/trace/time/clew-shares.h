/* How much of a rank's time counts as spent on MPI.
 *
 * Usually, all the time inside a call does. But a rank may work between the polls of a run, or on
 * one thread while another is inside a call. So the time in a call is weighted by the rank's share
 * of MPI, and the time in a delay by its share of waiting. */
#pragma once

#include "clew-period.h"
#include "clew-trace.h"

/* The shares from one time until the next step's. */
typedef struct
{
  gint64 begin;
  double mpi;     /* 1 less the share of work */
  double waiting; /* the part of that which did not hold up any work */

  /*< private >*/
  double mpi_before;
  double waiting_before;
} ClewShareStep;

/* Returns: (transfer none) (nullable) (element-type ClewShareStep): @rank's steps. Both shares are
 * 1 before the first and from the last on, and always where this is NULL. */
const GArray *clew_trace_get_shares (const ClewTrace *trace, guint32 rank);

/* Nanoseconds. */
typedef struct
{
  gint64 mpi;
  gint64 waiting;
} ClewTimeShares;

/* Returns: the length of @period, weighed by either share of the nullable @steps. */
ClewTimeShares clew_shares_weigh (const GArray *steps, ClewPeriod period);
