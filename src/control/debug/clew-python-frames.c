#include "clew-python-frames.h"

#include "clew-client-internal.h"
#include "clew-jobs.h"
#include "clew-user-site.h"

/* Milliseconds to wait for an answer. A call that holds the GIL may never give it up. */
#define TIME_LIMIT 10000

static gboolean
has_own_native_frame (const ClewPythonFrames *python, const ClewProgram *program,
                      const guint64 *native, guint n_native)
{
  for (guint i = 0; i < n_native && !clew_python_frames_replace (python, native[i]); i++)
    {
      const clew_module_info *module = clew_program_find_module (program, native[i]);
      ClewSite site = { .module = module != NULL ? module->path : NULL };
      g_autoptr (GArray) sites = NULL;

      /* The path alone rules most modules out, and spares reading their debug information. */
      if (module == NULL || clew_site_owner (&site) != CLEW_OWNER_USER)
        continue;
      sites = clew_program_look_up_stack (program, &native[i], 1);
      site = clew_frames_get_site (sites);
      if (clew_site_is_users (&site))
        return TRUE;
    }
  return FALSE;
}

GArray *
clew_python_frames_decode (ClewMessage list)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (ClewSite));
  ClewMessage item;

  while (clew_message_take_item (&list, &item))
    {
      const char *module = clew_message_text (&item, 0, 2);
      ClewSite site = { clew_intern (clew_message_text (&item, 0, 0)),
                        clew_intern (clew_message_text (&item, 0, 1)),
                        module[0] != '\0' ? clew_intern (module) : NULL, item.words[0] };

      g_array_append_val (frames, site);
    }
  return frames;
}

/* Returns: the user's innermost of @frames; or, in an installed program, the innermost. */
static const ClewSite *
choose_frame (const GArray *frames)
{
  for (guint i = 0; i < frames->len; i++)
    if (clew_site_is_users (&g_array_index (frames, ClewSite, i)))
      return &g_array_index (frames, ClewSite, i);
  return frames->len > 0 ? &g_array_index (frames, ClewSite, 0) : NULL;
}

ClewPythonFrames *
clew_python_frames_new (clew_client *client, guint32 rank, guint32 thread,
                        const ClewProgram *program, const guint64 *native, guint n_native)
{
  ClewPythonFrames *python = g_new (ClewPythonFrames, 1);
  ClewMessage list = { 0 };

  clew_client_ask (client, &(ClewMessage){ CLEW_KIND_PYTHON_FRAMES, rank, .words = { thread } },
                   &list);
  *python =
      (ClewPythonFrames){ client, rank,          thread,       clew_python_frames_decode (list),
                          NULL,   list.words[1], list.words[2] };
  if (python->frames->len > 0 && !has_own_native_frame (python, program, native, n_native))
    python->own = choose_frame (python->frames);
  return python;
}

void
clew_python_frames_free (ClewPythonFrames *python)
{
  g_array_unref (python->frames);
  g_free (python);
}

gboolean
clew_python_frames_replace (const ClewPythonFrames *python, guint64 address)
{
  return python->frames->len > 0 && address >= python->interpreter_start
         && address < python->interpreter_end;
}

gboolean
clew_python_frames_equal (const ClewPythonFrames *a, const ClewPythonFrames *b)
{
  for (guint i = 0; i < MIN (a->frames->len, b->frames->len); i++)
    if (g_array_index (a->frames, ClewSite, i).file != g_array_index (b->frames, ClewSite, i).file
        || g_array_index (a->frames, ClewSite, i).line
               != g_array_index (b->frames, ClewSite, i).line)
      return FALSE;
  return a->frames->len == b->frames->len;
}

static GStrv
list_texts (const ClewMessage *reply)
{
  g_autoptr (GStrvBuilder) texts = g_strv_builder_new ();

  for (gsize offset = 0; offset < reply->size;)
    {
      const char *text = clew_message_text (reply, offset, 0);

      g_strv_builder_add (texts, text);
      offset += strlen (text) + 1;
    }
  return g_strv_builder_end (texts);
}

GStrv
clew_python_frames_ask (const ClewPythonFrames *python, ClewPythonOperation operation,
                        const char *subject, const char *value, GError **error)
{
  const char *const texts[] = { python->own->file, python->own->function, subject, value };
  g_autoptr (GString) data = g_string_new (NULL);
  ClewMessage request = { CLEW_KIND_PYTHON, python->rank,
                          .words = { python->thread, operation, TIME_LIMIT } };
  ClewMessage reply = { 0 };
  clew_client_status status;

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    g_string_append_len (data, texts[i], (gssize) strlen (texts[i]) + 1);
  request.data = data->str;
  request.size = data->len;
  status = clew_client_await (python->client, clew_client_post (python->client, &request),
                              TIME_LIMIT, &reply);
  if (status == CLEW_CLIENT_OK && reply.words[1] != 0)
    return list_texts (&reply);

  if (status == CLEW_CLIENT_TIMEOUT || status == CLEW_CLIENT_BUSY)
    g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                         _ ("Python does not answer: an expression is still at work, or a thread "
                            "that is not stopped keeps the GIL"));
  else if (clew_status_check (status, error))
    g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                         reply.size > 0 ? clew_message_text (&reply, 0, 0)
                                        : _ ("the thread has left that frame; stop it first"));
  return NULL;
}
