/* Turns one rank's recording into the plan that replays it. */
#pragma once

#include "clew-plan.h"
#include "clew-recording-file.h"

/* A wildcard that is to take another message. Ranks are those of its communicator. */
typedef struct
{
  guint32 call;    /* that posts it */
  gint32 source;   /* of the message that it took */
  gint32 tag;      /* likewise */
  guint32 n_alike; /* how many operations of that call took such a message before it */
  gint32 new_source;
  gint32 new_tag;
} ClewTurn;

typedef struct
{
  guint32 n_forced;     /* the calls that are forced before the rank runs free; CLEW_NONE for all */
  const ClewTurn *turn; /* nullable */
  gboolean runs_free;   /* after its last step, whatever that is */
  gboolean is_recorded;
  gboolean can_stop;
} ClewPlanOptions;

/* Returns: (transfer full): the path of @rank's file of the kind @name, in a replay's @folder. */
char *clew_plan_name_file (const char *folder, const char *name, guint32 rank);

/* Writes the plan for @file, which a trace has been read from, to @path. */
gboolean clew_plan_write (const ClewRankFile *file, const ClewPlanOptions *options,
                          const char *path, GError **error);
