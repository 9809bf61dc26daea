#include "clew-otf2-stack.h"

/* Regions that are never left pile up, and are no real callers. */
#define MAX_CALLERS 64

/* Returns: the site of the innermost of the user's regions among @stack's first @depth frames. */
static guint32
find_site (ClewOtf2Rank *rank, const ClewOtf2Stack *stack, guint depth)
{
  guint first = depth;
  guint32 caller = 0;

  while (first > 0 && depth - first < MAX_CALLERS
         && clew_otf2_frame (stack, first - 1)->site == CLEW_NONE)
    first--;
  if (first > 0 && clew_otf2_frame (stack, first - 1)->site != CLEW_NONE)
    caller = clew_otf2_frame (stack, first - 1)->site;
  for (guint at = first; at < depth; at++)
    {
      ClewOtf2Frame *frame = clew_otf2_frame (stack, at);
      ClewSite site = frame->region->site;

      site.caller = at < MAX_CALLERS ? caller : 0;
      if (frame->call == CLEW_NONE && (at == 0 || frame->region != frame[-1].region))
        caller = clew_builder_add_site (rank->import->builder, &site);
      frame->site = caller;
    }
  return caller;
}

static inline ClewOtf2Origin
find_origin (ClewOtf2Rank *rank, const ClewOtf2Stack *stack, const char *name,
             const ClewOtf2Record *record)
{
  guint depth = stack->frames.length;
  ClewOtf2Origin origin = { name, record->source,
                            .flags = record->failed_polls > 0 ? CLEW_CALL_FAILED_POLL : 0 };

  if (origin.source == NULL)
    origin.caller = find_site (rank, stack, depth);
  else if (depth > 0 && clew_otf2_frame (stack, depth - 1)->call == CLEW_NONE)
    {
      origin.around = clew_otf2_frame (stack, depth - 1)->region;
      origin.caller = find_site (rank, stack, depth - 1);
    }
  return origin;
}

static guint32
add_site (ClewOtf2Rank *rank, const ClewOtf2Origin *origin)
{
  ClewSite site;

  if (origin->source == NULL)
    return origin->caller;
  site = *origin->source;
  if (origin->around != NULL)
    {
      site.function = origin->around->site.function;
      site.caller = origin->caller;
    }
  return clew_builder_add_site (rank->import->builder, &site);
}

const ClewOtf2Recent *
clew_otf2_find_signature (ClewOtf2Rank *rank, ClewOtf2Stack *stack, const char *name,
                          const ClewOtf2Record *record)
{
  ClewOtf2Origin origin = find_origin (rank, stack, name, record);
  guint line = origin.source != NULL ? origin.source->line : 0;
  ClewOtf2Recent *recent =
      &stack->recent[(record->subject + 7 * (origin.caller + line)) % CLEW_OTF2_N_RECENT];
  const ClewOtf2Origin *known = &recent->origin;

  if (!recent->is_known || known->name != origin.name || known->source != origin.source
      || known->around != origin.around || known->caller != origin.caller
      || known->flags != origin.flags)
    {
      *recent = (ClewOtf2Recent){ origin, TRUE };
      recent->signature =
          (ClewSignature){ name, add_site (rank, known), stack->thread, origin.flags };
      recent->index = clew_log_add_signature (rank->log, &recent->signature);
    }
  return recent;
}
