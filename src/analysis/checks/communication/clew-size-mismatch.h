/* Compares what the members of a collective send with what they expect. */
#pragma once

#include "clew-collective-instances.h"

typedef enum
{
  CLEW_SIZES_AGREE,  /* as far as the trace tells */
  CLEW_SIZES_DIFFER, /* the members must give the same sizes, and do not */
  CLEW_SIZES_BLOCK,  /* .sender sends .sent bytes to .receiver, which expects .expected */
  CLEW_SIZES_EXCESS, /* likewise, but only the difference between the two is known */
  CLEW_SIZES_TOTAL,  /* several blocks are wrong; the sizes are totals, of .receiver or of all */
} ClewSizeVerdict;

typedef struct
{
  ClewSizeVerdict verdict;
  const ClewParticipant *sender;   /* nullable */
  const ClewParticipant *receiver; /* nullable */
  guint64 sent;
  guint64 expected;
  gboolean receiver_is_odd; /* rather than the sender */
} ClewSizeMismatch;

typedef struct _ClewSizeChecker ClewSizeChecker;

ClewSizeChecker *clew_size_checker_new (const ClewTrace *plain,
                                        const ClewCollectiveInstances *instances);
void clew_size_checker_free (ClewSizeChecker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewSizeChecker, clew_size_checker_free)

/* The members of @instance must agree on the operation and root. */
ClewSizeMismatch clew_size_checker_check (ClewSizeChecker *checker,
                                          const ClewCollectiveInstance *instance);

/* Returns: the sizes, which are unknown if the trace has none or MPI refused the call. */
ClewSizes clew_participant_sizes (const ClewParticipant *participant);

/* Returns: whether @participant, of the instance last checked, is in an intercommunicator's second
 * group.
 */
gboolean clew_size_checker_is_second (const ClewSizeChecker *checker,
                                      const ClewParticipant *participant);
