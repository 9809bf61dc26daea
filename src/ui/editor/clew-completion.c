#include "clew-completion.h"

#include "clew-typing.h"

#define MIN_UNASKED_PREFIX 2
#define MAX_PROPOSALS 200

struct _ClewCompletion
{
  GObject parent_instance;
  ClewPane *pane; /* it outlives its view's completion */
};

static void clew_completion_provider_init (GtkSourceCompletionProviderIface *provider);

G_DEFINE_FINAL_TYPE_WITH_CODE (ClewCompletion, clew_completion, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GTK_SOURCE_TYPE_COMPLETION_PROVIDER,
                                                      clew_completion_provider_init))

static gboolean
is_in_comment (const GtkTextIter *cursor)
{
  GtkTextIter before = *cursor;

  return gtk_text_iter_backward_char (&before)
         && gtk_source_buffer_iter_has_context_class (
             GTK_SOURCE_BUFFER (gtk_text_iter_get_buffer (cursor)), &before, "comment");
}

static GList *
propose (ClewCompletion *self, const GtkTextIter *cursor, gboolean asked)
{
  ClewDocument *document = clew_pane_get_document (self->pane);
  g_autoptr (GPtrArray) words = NULL;
  g_autofree char *before = NULL;
  GList *proposals = NULL;
  const char *prefix;
  GtkTextIter start;

  gtk_text_buffer_get_start_iter (gtk_text_iter_get_buffer (cursor), &start);
  before = gtk_text_iter_get_text (&start, cursor);
  prefix = clew_last_word (before);
  if (!asked && (strlen (prefix) < MIN_UNASKED_PREFIX || is_in_comment (cursor)))
    return NULL;
  words = clew_complete (prefix, clew_document_get_vocabulary (document)->all, before);

  /* After a whole word, Enter must mean a new line. */
  if (!asked && words->len > 0 && g_str_equal (words->pdata[0], prefix))
    return NULL;
  for (guint i = MIN (words->len, MAX_PROPOSALS); i-- > 0;)
    proposals =
        g_list_prepend (proposals, g_object_new (GTK_SOURCE_TYPE_COMPLETION_ITEM, "label",
                                                 words->pdata[i], "text", words->pdata[i], NULL));
  return proposals;
}

static void
clew_completion_populate (GtkSourceCompletionProvider *provider,
                          GtkSourceCompletionContext *context)
{
  gboolean asked = gtk_source_completion_context_get_activation (context)
                   == GTK_SOURCE_COMPLETION_ACTIVATION_USER_REQUESTED;
  GList *proposals = NULL;
  GtkTextIter cursor;

  if (gtk_source_completion_context_get_iter (context, &cursor))
    proposals = propose (CLEW_COMPLETION (provider), &cursor, asked);
  gtk_source_completion_context_add_proposals (context, provider, proposals, TRUE);
  g_list_free_full (proposals, g_object_unref);
}

static void
clew_completion_provider_init (GtkSourceCompletionProviderIface *provider)
{
  provider->populate = clew_completion_populate;
}

static void
clew_completion_init (ClewCompletion *self)
{
}

static void
clew_completion_class_init (ClewCompletionClass *class)
{
}

void
clew_completion_attach (GtkSourceView *view, ClewPane *pane)
{
  g_autoptr (ClewCompletion) self = g_object_new (CLEW_TYPE_COMPLETION, NULL);
  GtkSourceCompletion *completion = gtk_source_view_get_completion (view);

  self->pane = pane;
  g_object_set (completion, "show-headers", FALSE, "show-icons", FALSE, "accelerators", 0, NULL);
  gtk_source_completion_add_provider (completion, GTK_SOURCE_COMPLETION_PROVIDER (self), NULL);
}
