#include "clew-wording.h"

#include "clew-builder.h"
#include "clew-ranks.h"

#define MOST_PARTS 6

void
clew_append_action (GString *out, const ClewTrace *trace, guint32 event)
{
  const ClewShape *shape = clew_trace_shape (trace, event);

  if (shape->kind == CLEW_KIND_SEND)
    g_string_append_printf (out, _ ("sending message to process %d"), shape->peer);
  else if (shape->kind == CLEW_KIND_RECEIVE)
    g_string_append_printf (out, _ ("receiving message from process %d"), shape->peer);
  else if (shape->kind == CLEW_KIND_MULTICAST)
    g_string_append (out, _ ("sending multicast message"));
  else if (shape->kind == CLEW_KIND_COLLECTIVE)
    g_string_append_printf (out, _ ("collective %s"), shape->word);
  else
    g_string_append_printf (out, _ ("user event %s"), shape->word);
}

void
clew_append_event (GString *out, const ClewTrace *trace, guint32 event)
{
  const ClewShape *shape = clew_trace_shape (trace, event);
  g_autofree char *destinations = NULL;

  if (shape->kind == CLEW_KIND_SEND)
    g_string_append_printf (out, _ ("%s to rank %d"), shape->name, shape->peer);
  else if (shape->kind == CLEW_KIND_RECEIVE)
    g_string_append_printf (out, _ ("%s from rank %d"), shape->name, shape->peer);
  else if (shape->kind == CLEW_KIND_MULTICAST && shape->list != 0)
    g_string_append_printf (
        out, _ ("%s to rank %s"), shape->name,
        destinations = clew_ranks_to_text (clew_trace_list (trace, shape->list), MOST_PARTS));
  else
    g_string_append (out, shape->name);
}

void
clew_append_tag (GString *out, const ClewShape *shape)
{
  if (shape->word != NULL)
    g_string_append_printf (out, _ ("tag %s"), shape->word);
  else if (shape->tag != CLEW_NO_TAG)
    g_string_append_printf (out, _ ("tag %d"), shape->tag);
  else
    g_string_append (out, _ ("any tag"));
}

static const char *
base_name (const char *path)
{
  return strrchr (path, '/') != NULL ? strrchr (path, '/') + 1 : path;
}

gboolean
clew_append_site (GString *out, const ClewTrace *trace, guint32 site)
{
  return clew_site_append (out, clew_trace_site (trace, site));
}

gboolean
clew_site_append (GString *out, const ClewSite *own)
{
  if (own->file != NULL && own->line != 0)
    g_string_append_printf (out, "%s:%u", base_name (own->file), own->line);
  else if (own->function != NULL)
    g_string_append (out, own->function);
  else if (own->file != NULL || own->module != NULL)
    g_string_append (out, base_name (own->file != NULL ? own->file : own->module));
  else
    return FALSE;
  clew_site_append_entry (out, own);
  return TRUE;
}

void
clew_site_append_entry (GString *out, const ClewSite *site)
{
  if (site->entry != NULL)
    /* Translators: it follows a source line, and names the library's function that it called. */
    g_string_append_printf (out, _ (", in %s"), site->entry);
}

void
clew_append_at_site (GString *out, const ClewTrace *trace, guint32 site)
{
  g_autoptr (GString) place = g_string_new (NULL);

  if (clew_append_site (place, trace, site))
    g_string_append_printf (out, _ (" at %s"), place->str);
}

void
clew_append_event_and_site (GString *out, const ClewTrace *trace, guint32 event)
{
  clew_append_event (out, trace, event);
  clew_append_at_site (out, trace, clew_trace_event_call (trace, event).signature->site);
}

void
clew_append_comm (GString *out, const ClewTrace *trace, guint32 comm)
{
  const ClewComm *own = clew_trace_comm (trace, comm);
  const char *name = own->name == NULL && comm == 0 ? "MPI_COMM_WORLD" : own->name;
  const ClewMpiCallInfo *maker = clew_find_call_info (own->name);
  g_autoptr (GString) place = g_string_new (NULL);

  /* A persistent request that is matched by itself is named after the call that made it. */
  if (clew_mpi_call_is (maker, CLEW_TRAIT_PARTITIONED))
    g_string_append (out, _ ("a partitioned request"));
  else if (clew_mpi_call_is (maker, CLEW_TRAIT_PERSISTENT))
    g_string_append_printf (out, _ ("the request of %s"), name);
  else if (name != NULL && g_str_has_prefix (name, "MPI_COMM_"))
    g_string_append (out, name);
  else if (name != NULL && name[0] != '\0')
    g_string_append_printf (out, _ ("communicator \"%s\""), name);
  else if (clew_append_site (place, trace, own->site))
    g_string_append_printf (out, _ ("the communicator made at %s"), place->str);
  else
    g_string_append_printf (out, _ ("communicator %u"), own->id);
  if (maker->operation != maker->number)
    clew_append_at_site (out, trace, own->site);
}
