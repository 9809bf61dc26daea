#pragma once

#include "clew-scope.h"

struct _ClewScript
{
  ClewScope scope;
  ClewTags *tags;         /* as the script has changed them; NULL while it has not */
  guint64 n_tags;         /* that its statements have named */
  GHashTable *overrides;  /* name to ClewScalar */
  GHashTable *overridden; /* the names among them that a `let` has met */
  GPtrArray *results;
  ClewMatch *selected_match; /* nullable; one of the scope's subjects owns it */
  guint32 selected_node;
  GCancellable *cancellable; /* of the run at hand */
};

/* Returns: (transfer none): a new result, already among the script's. */
ClewResult *clew_script_add_result (ClewScript *script, const ClewStatement *statement,
                                    ClewResultKind kind, ClewMatch *match);

/* Each runs one kind of statement. They return FALSE with @fault set, or when cancelled. */
typedef gboolean ClewRunFunc (ClewScript *script, const ClewStatement *statement, ClewFault *fault);

ClewRunFunc clew_run_tag;
ClewRunFunc clew_run_definition;
ClewRunFunc clew_run_compute;
ClewRunFunc clew_run_values;
ClewRunFunc clew_run_partition;
ClewRunFunc clew_run_view;
ClewRunFunc clew_run_select;
ClewRunFunc clew_run_break;

/* Returns: (transfer full) (nullable): @expr at each of the subject's nodes named @nodes. */
ClewColumn *clew_query_values (ClewScript *script, ClewSubject *subject, ClewName nodes,
                               ClewExpr *expr, ClewFault *fault);
