/* The stacks of the ranks on one host. Its relay takes them, since only that host is sure to have
 * the binaries, and the client adds them to those of the others. */
#pragma once

#include "clew-job-scan.h"
#include "clew-stack-set.h"

#define CLEW_MAX_SAMPLES 1000
#define CLEW_MAX_SAMPLE_INTERVAL 60

typedef struct
{
  guint n_samples;
  double interval; /* seconds */
} ClewSampling;

/* Returns: (transfer floating): the request to sample @ranks (element-type ClewRankProcess). */
GVariant *clew_host_stacks_request (const GArray *ranks, ClewSampling sampling);

/* Does what @request says, in the relay, for as long as the descriptor @client is open at its far
 * end. Returns: (transfer floating) */
GVariant *clew_host_stacks_serve (GBytes *request, int client);

/* Adds the relay's @answer, which need not be sound, to @set. */
void clew_host_stacks_add_to_set (GBytes *answer, ClewStackSet *set);
