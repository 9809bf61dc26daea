#include "clew-user.h"

#include "clew-agent.h"
#include "clew-comms.h"
#include "clew-invocation.h"
#include "clew-profile.h"
#include "clew-sampler.h"
#include "clew.h"

static void
add_field (ClewRecord *record, const clew_field *field)
{
  static const ClewFieldType types[] = {
    [CLEW_PRIVATE_INT] = CLEW_FIELD_INTEGER,
    [CLEW_PRIVATE_REAL] = CLEW_FIELD_REAL,
    [CLEW_PRIVATE_STRING] = CLEW_FIELD_TEXT,
  };
  ClewWord value = field->integer;

  if (field->name == NULL || (size_t) field->type >= sizeof types / sizeof *types)
    return;
  CLEW_RECORD_ADD (record, CLEW_ITEM_FIELD, types[field->type]);
  clew_record_append_text (record, field->name);
  if (field->type == CLEW_PRIVATE_REAL)
    memcpy (&value, &field->real, sizeof value);
  if (field->type == CLEW_PRIVATE_STRING)
    clew_record_append_text (record, field->string);
  else
    clew_record_append (record, value);
}

static int
do_nothing (const void *arguments)
{
  return MPI_SUCCESS;
}

static void
record_event (const char *name, const clew_field *fields, long n_fields, const void *caller)
{
  ClewInvocation call;
  ClewRecord *record;

  if (name == NULL || !clew_invocation_init (&call, CLEW_USER_EVENT, caller, do_nothing, NULL))
    return;
  record = clew_invocation_begin (&call);
  for (long i = 0; fields != NULL && i < n_fields; i++)
    add_field (record, &fields[i]);
  clew_record_open_item (record, CLEW_ITEM_EVENT);
  clew_record_append_text (record, name);
  clew_invocation_finish (&call);
  if (clew_agent_is_listening ())
    clew_agent_signal_user (name, fields, n_fields, caller);
}

static void
name_tag (int tag, const char *name, int flags)
{
  ClewRecord *fact = clew_stream_begin_fact ();

  CLEW_RECORD_ADD (fact, CLEW_ITEM_TAG_NAME, tag, (flags & CLEW_MULTICAST) != 0);
  clew_record_append_text (fact, name);
  clew_stream_end_fact ();
}

int
clew_user_hook (int request, const char *name, const void *data, long number, const void *caller)
{
  if (request == CLEW_PRIVATE_PROFILE)
    return 1 + (int) clew_profile_set (number, data);
  if (request == CLEW_PRIVATE_FIGURES)
    return clew_sampler_tell ((void *) data, number);
  /* What comes before MPI_Init must leave room for it. */
  if (request > CLEW_PRIVATE_NAME_COMM || clew_output_is_crowded ())
    return false;
  if (request == CLEW_PRIVATE_EVENT)
    record_event (name, data, number, caller);
  else if (clew_invocation_lock ())
    {
      if (request == CLEW_PRIVATE_NAME_TAG)
        name_tag (number, name, *(const int *) data);
      else
        clew_comms_note_name (*(const MPI_Comm *) data, name);
      clew_invocation_unlock ();
    }
  return true;
}
