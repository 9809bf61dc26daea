#include "clew-otf2-common.h"

const char *const clew_otf2_attribute_names[] = {
  [CLEW_OTF2_SOURCE] = "SOURCE_CODE_LOCATION",         [CLEW_OTF2_POLLS] = "CLEW::FAILED_POLLS",
  [CLEW_OTF2_ANY_SOURCE] = "CLEW::ANY_SOURCE",         [CLEW_OTF2_ANY_TAG] = "CLEW::ANY_TAG",
  [CLEW_OTF2_OPERATION] = "CLEW::OPERATION",           [CLEW_OTF2_SIZES] = "CLEW::SIZES",
  [CLEW_OTF2_MAYBE_WILDCARD] = "CLEW::MAYBE_WILDCARD",
};

const ClewNoteKind clew_otf2_note_kinds[] = {
  CLEW_NOTE_REMARK,   CLEW_NOTE_LACKS_RECORDS, CLEW_NOTE_DAMAGED,
  CLEW_NOTE_DISORDER, CLEW_NOTE_LACKS_ORDER,   CLEW_NOTE_GAP,
};

static const char *const words[] = {
  [OTF2_COLLECTIVE_OP_BARRIER] = "barrier",
  [OTF2_COLLECTIVE_OP_BCAST] = "bcast",
  [OTF2_COLLECTIVE_OP_GATHER] = "gather",
  [OTF2_COLLECTIVE_OP_GATHERV] = "gatherv",
  [OTF2_COLLECTIVE_OP_SCATTER] = "scatter",
  [OTF2_COLLECTIVE_OP_SCATTERV] = "scatterv",
  [OTF2_COLLECTIVE_OP_ALLGATHER] = "allgather",
  [OTF2_COLLECTIVE_OP_ALLGATHERV] = "allgatherv",
  [OTF2_COLLECTIVE_OP_ALLTOALL] = "alltoall",
  [OTF2_COLLECTIVE_OP_ALLTOALLV] = "alltoallv",
  [OTF2_COLLECTIVE_OP_ALLTOALLW] = "alltoallw",
  [OTF2_COLLECTIVE_OP_ALLREDUCE] = "allreduce",
  [OTF2_COLLECTIVE_OP_REDUCE] = "reduce",
  [OTF2_COLLECTIVE_OP_REDUCE_SCATTER] = "reduce_scatter",
  [OTF2_COLLECTIVE_OP_SCAN] = "scan",
  [OTF2_COLLECTIVE_OP_EXSCAN] = "exscan",
  [OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK] = "reduce_scatter_block",
};

static _Thread_local OTF2_ErrorCode first_error;

const char *
clew_otf2_operation_word (OTF2_CollectiveOp operation)
{
  return operation < G_N_ELEMENTS (words) ? words[operation] : NULL;
}

OTF2_CollectiveOp
clew_otf2_find_operation (const char *word)
{
  for (gsize operation = 0; operation < G_N_ELEMENTS (words); operation++)
    if (g_str_equal (word + (word[0] == 'i'), words[operation]))
      return operation;
  return OTF2_COLLECTIVE_OP_CREATE_HANDLE;
}

gboolean
clew_otf2_is_multicast (OTF2_CollectiveOp operation)
{
  return operation == OTF2_COLLECTIVE_OP_BCAST || operation == OTF2_COLLECTIVE_OP_SCATTER
         || operation == OTF2_COLLECTIVE_OP_SCATTERV;
}

static OTF2_ErrorCode
keep_error (void *data, const char *file, uint64_t line, const char *function, OTF2_ErrorCode code,
            const char *format, va_list arguments)
{
  if (first_error == OTF2_SUCCESS && code > OTF2_SUCCESS)
    first_error = code;
  return code;
}

const char *
clew_otf2_take_error (void)
{
  static gsize is_registered;
  OTF2_ErrorCode code = first_error;

  if (g_once_init_enter (&is_registered))
    {
      OTF2_Error_RegisterCallback (keep_error, NULL);
      g_once_init_leave (&is_registered, TRUE);
    }
  first_error = OTF2_SUCCESS;
  return code != OTF2_SUCCESS ? OTF2_Error_GetDescription (code) : NULL;
}
