#include "clew-otf2-stack.h"

/* Regions that are never left pile up, and are no real callers. */
#define MAX_CALLERS 64

/* A damaged tree of calling contexts may have a cycle. */
#define MAX_CONTEXT_DEPTH 1024

/* A context's line is where its function stands, so a call's line is that of the context above. */
static guint32
add_context_site (ClewOtf2Import *import, const ClewOtf2CallingContext *context)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (ClewSite));
  const ClewSite *innermost = clew_otf2_look_up (import->sources, context->source);
  guint32 caller = 0;

  for (guint depth = 0; context != NULL && depth < MAX_CONTEXT_DEPTH; depth++)
    {
      const ClewOtf2Region *region = clew_otf2_look_up (import->regions, context->region);
      const ClewSite *source = clew_otf2_look_up (import->sources, context->source);
      ClewSite site = region != NULL ? region->site : (ClewSite){ NULL };

      context = clew_otf2_look_up (import->contexts, context->parent);
      if (region == NULL || region->function != NULL)
        continue;
      if (source == NULL && frames->len == 0)
        source = innermost;
      if (source != NULL)
        site = (ClewSite){ source->file, site.function, .line = source->line };
      g_array_append_val (frames, site);
    }
  if (frames->len == 0 && innermost != NULL)
    g_array_append_vals (frames, innermost, 1);
  for (guint i = frames->len; i-- > 0;)
    {
      g_array_index (frames, ClewSite, i).caller = caller;
      caller = clew_builder_add_site (import->builder, &g_array_index (frames, ClewSite, i));
    }
  return caller;
}

/* Threads that race here find the same site, since the builder keeps equal ones once. */
guint32
clew_otf2_find_context_site (ClewOtf2Import *import, ClewOtf2CallingContext *context)
{
  if (g_atomic_int_get (&context->site) == 0)
    g_atomic_int_set (&context->site, (int) add_context_site (import, context) + 1);
  return (guint32) g_atomic_int_get (&context->site) - 1;
}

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

  if (record->type == CLEW_OTF2_ENTER && record->site > 0)
    {
      origin.source = NULL;
      origin.caller = record->site - 1;
    }
  else if (origin.source == NULL)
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
