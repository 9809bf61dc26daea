/* Evaluates expressions whose names have been resolved. */
#pragma once

#include "clew-attributes.h"

typedef struct _ClewEvaluator ClewEvaluator;

/* For the nodes of one tree. @attributes is borrowed. */
ClewEvaluator *clew_evaluator_new (ClewAttributes *attributes);

/* For what has no tree: constants, counts, and the conditions of events. */
ClewEvaluator *clew_evaluator_new_for_events (ClewTrace *trace);

void clew_evaluator_free (ClewEvaluator *evaluator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewEvaluator, clew_evaluator_free)

/* @subject is a node; with no tree, the event of a condition or the head's rank for a count.
 * @value lasts until the next evaluation. */
gboolean clew_evaluate (ClewEvaluator *evaluator, const ClewExpr *expr, guint32 subject,
                        ClewValue *value, ClewFault *fault);

gboolean clew_evaluate_integer (ClewEvaluator *evaluator, const ClewExpr *expr, guint32 subject,
                                gint64 *integer, ClewFault *fault);

/* Evaluates a repeat count, which must not be negative. */
gboolean clew_evaluate_count (ClewEvaluator *evaluator, const ClewExpr *expr, guint32 rank,
                              gint64 *count, ClewFault *fault);

gboolean clew_value_has_zero (ClewValue value);
