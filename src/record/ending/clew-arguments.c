#include "clew-arguments.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define CLASS(name)                                                                                \
  {                                                                                                \
    MPI_ERR_##name, "MPI_ERR_" #name                                                               \
  }

static const struct
{
  int class;
  const char *name;
} classes[] = {
  CLASS (ACCESS),
  CLASS (AMODE),
  CLASS (ARG),
  CLASS (ASSERT),
  CLASS (BAD_FILE),
  CLASS (BASE),
  CLASS (BUFFER),
  CLASS (COMM),
  CLASS (CONVERSION),
  CLASS (COUNT),
  CLASS (DIMS),
  CLASS (DISP),
  CLASS (DUP_DATAREP),
  CLASS (FILE),
  CLASS (FILE_EXISTS),
  CLASS (FILE_IN_USE),
  CLASS (GROUP),
  CLASS (INFO),
  CLASS (INFO_KEY),
  CLASS (INFO_NOKEY),
  CLASS (INFO_VALUE),
  CLASS (INTERN),
  CLASS (IN_STATUS),
  CLASS (IO),
  CLASS (KEYVAL),
  CLASS (LOCKTYPE),
  CLASS (NAME),
  CLASS (NOT_SAME),
  CLASS (NO_MEM),
  CLASS (NO_SPACE),
  CLASS (NO_SUCH_FILE),
  CLASS (OP),
  CLASS (OTHER),
  CLASS (PENDING),
  CLASS (PORT),
  CLASS (QUOTA),
  CLASS (RANK),
  CLASS (READ_ONLY),
  CLASS (REQUEST),
  CLASS (RMA_ATTACH),
  CLASS (RMA_CONFLICT),
  CLASS (RMA_FLAVOR),
  CLASS (RMA_RANGE),
  CLASS (RMA_SHARED),
  CLASS (RMA_SYNC),
  CLASS (ROOT),
  CLASS (SERVICE),
  CLASS (SIZE),
  CLASS (SPAWN),
  CLASS (TAG),
  CLASS (TOPOLOGY),
  CLASS (TRUNCATE),
  CLASS (TYPE),
  CLASS (UNKNOWN),
  CLASS (UNSUPPORTED_DATAREP),
  CLASS (UNSUPPORTED_OPERATION),
  CLASS (WIN),
#ifdef MPI_ERR_SESSION
  CLASS (SESSION),
#endif
#ifdef MPI_ERR_VALUE_TOO_LARGE
  CLASS (VALUE_TOO_LARGE),
#endif
};

const char *
clew_error_class_name (int class)
{
  for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
    if (classes[i].class == class)
      return classes[i].name;
  return NULL;
}

/* Returns: (nullable): the name of MPI's constant that @value is. */
static const char *
name_constant (ClewParameterKind kind, const void *value)
{
  switch (kind)
    {
    case CLEW_PARAMETER_RANK:
      if (*(const int *) value == MPI_ANY_SOURCE)
        return "MPI_ANY_SOURCE";
      return *(const int *) value == MPI_PROC_NULL ? "MPI_PROC_NULL" : NULL;
    case CLEW_PARAMETER_TAG:
      return *(const int *) value == MPI_ANY_TAG ? "MPI_ANY_TAG" : NULL;
    case CLEW_PARAMETER_POINTER:
      return *(const void *const *) value == NULL ? "NULL" : NULL;
    case CLEW_PARAMETER_COMM:
      return *(const MPI_Comm *) value == MPI_COMM_NULL ? "MPI_COMM_NULL" : NULL;
    case CLEW_PARAMETER_TYPE:
      return *(const MPI_Datatype *) value == MPI_DATATYPE_NULL ? "MPI_DATATYPE_NULL" : NULL;
    case CLEW_PARAMETER_OP:
      return *(const MPI_Op *) value == MPI_OP_NULL ? "MPI_OP_NULL" : NULL;
    default:
      return NULL;
    }
}

void
clew_arguments_describe (char *text, ClewMpiCall call, const void *arguments)
{
  text[0] = '\0';
  for (const ClewParameter *parameter = clew_parameters[call];
       parameter != NULL && parameter->name != NULL; parameter++)
    {
      const void *value = (const char *) arguments + parameter->offset;
      const char *constant = name_constant (parameter->kind, value);
      const char *comma = text[0] != '\0' ? ", " : "";
      char *end = text + strlen (text);
      size_t room = text + CLEW_ARGUMENTS_SIZE - end;

      if (parameter->kind >= CLEW_PARAMETER_POINTER && constant != NULL)
        snprintf (end, room, "%s%s=%s", comma, parameter->name, constant);
      else if (constant != NULL)
        snprintf (end, room, "%s%s=%d (%s)", comma, parameter->name, *(const int *) value,
                  constant);
      else if (parameter->kind == CLEW_PARAMETER_COUNT)
        snprintf (end, room, "%s%s=%lld", comma, parameter->name,
                  (long long) *(const MPI_Count *) value);
      else if (parameter->kind < CLEW_PARAMETER_POINTER)
        snprintf (end, room, "%s%s=%d", comma, parameter->name, *(const int *) value);
    }
}
