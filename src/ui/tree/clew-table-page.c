/* A sortable table of the nodes of one name. Its actions are table.*. */
#include "clew-background-task.h"
#include "clew-dialogs.h"
#include "clew-pane.h"
#include "clew-table-view.h"

G_DECLARE_FINAL_TYPE (ClewTablePage, clew_table_page, CLEW, TABLE_PAGE, ClewPane)

struct _ClewTablePage
{
  ClewPane parent_instance;
  GtkStack *stack;
  ClewTableView *view;
  GtkComboBoxText *nodes;
  GtkContainer *columns;
  GtkLabel *count;
  GtkSpinButton *page;

  gboolean stale;       /* the scene has changed, and the page was out of sight */
  gboolean listing;     /* the combos are being filled */
  GStrv expressions;    /* NULL while the table chooses its own columns */
  ClewNodeTable *table; /* nullable */
  GArray *order;        /* nullable */
  guint field;          /* by which it is, or is being, sorted */
  gboolean descending;
  GCancellable *pending;
};

G_DEFINE_FINAL_TYPE (ClewTablePage, clew_table_page, CLEW_TYPE_PANE)

static void list_columns (ClewTablePage *self);

/* Makes the table unless it is given, and then sorts it or, given a path, exports it. */
typedef struct
{
  ClewTablePage *page;
  GCancellable *cancellable;
  ClewMatch *match;
  const char *node_name;
  GStrv expressions;
  ClewNodeTable *table;
  GArray *order;
  char *path;
  guint field;
  gboolean descending;
} Job;

static void
free_job (gpointer data)
{
  Job *job = data;

  g_object_unref (job->page);
  g_object_unref (job->cancellable);
  g_clear_pointer (&job->match, clew_match_unref);
  g_strfreev (job->expressions);
  g_clear_pointer (&job->table, clew_node_table_unref);
  g_clear_pointer (&job->order, g_array_unref);
  g_free (job->path);
  g_free (job);
}

static Job *
new_job (ClewTablePage *self)
{
  Job *job = g_new0 (Job, 1);

  job->page = g_object_ref (self);
  job->cancellable = g_cancellable_new ();
  job->field = self->field;
  job->descending = self->descending;
  return job;
}

static gboolean
make_rows (gpointer data, GCancellable *cancellable, GError **error)
{
  Job *job = data;

  if (job->table == NULL)
    {
      ClewScript *script =
          clew_document_borrow_script (clew_pane_get_document (job->page), job->match);

      if (script == NULL)
        g_cancellable_cancel (cancellable);
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      job->table = clew_node_table_new (script, job->match, job->node_name,
                                        (const char *const *) job->expressions, cancellable, error);
    }
  if (job->table == NULL)
    return FALSE;
  job->order = clew_node_table_sort (job->table, job->field, job->descending, cancellable);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static void
set_rows (ClewTablePage *self, ClewNodeTable *table, GArray *order)
{
  guint n_rows = order != NULL ? order->len : 0;
  g_autofree char *count = g_strdup_printf (ngettext ("%u row", "%u rows", n_rows), n_rows);
  gboolean is_new = table != self->table;

  clew_table_view_set (self->view, table, order, self->field, self->descending);
  clew_discard (self->table, (GDestroyNotify) clew_node_table_unref);
  g_clear_pointer (&self->order, g_array_unref);
  self->table = table;
  self->order = order;
  gtk_label_set_text (self->count, table != NULL ? count : "");
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->page)),
                          gtk_adjustment_get_upper (clew_table_view_get_pager (self->view)) > 1);
  clew_pane_enable (self, "export", table != NULL);
  if (table != NULL && is_new)
    list_columns (self);
  /* Whoever sorts wants to see the top. */
  clew_table_view_select (
      self->view, clew_document_get_selection (clew_pane_get_document (self))->node, is_new);
}

static void
take_rows (gpointer data, const GError *error)
{
  Job *job = data;

  if (!clew_document_report (clew_pane_get_document (job->page), error)
      && !g_cancellable_is_cancelled (job->cancellable))
    set_rows (job->page, g_steal_pointer (&job->table), g_steal_pointer (&job->order));
}

static void
queue_rows (ClewTablePage *self, Job *job, const char *label)
{
  static const ClewJobType type = { make_rows, take_rows, free_job };

  g_cancellable_cancel (self->pending);
  g_set_object (&self->pending, job->cancellable);
  clew_document_add_job (clew_pane_get_document (self), &type, job, label, job->cancellable);
}

static void
rebuild (ClewTablePage *self)
{
  const char *node_name = gtk_combo_box_get_active_id (GTK_COMBO_BOX (self->nodes));
  Job *job;

  g_cancellable_cancel (self->pending);
  self->field = CLEW_TABLE_PLACE;
  self->descending = FALSE;
  set_rows (self, NULL, NULL);
  if (node_name == NULL)
    return;
  job = new_job (self);
  job->match = clew_match_ref (clew_pane_get_scene (self)->match);
  job->node_name = clew_intern (node_name);
  job->expressions = g_strdupv (self->expressions);
  queue_rows (self, job, _ ("Making the table…"));
}

static void
on_sort (ClewTablePage *self, guint field)
{
  Job *job;

  self->descending = field == self->field && !self->descending;
  self->field = field;
  job = new_job (self);
  job->table = clew_node_table_ref (self->table);
  queue_rows (self, job, _ ("Sorting…"));
}

static void
on_picked (ClewTablePage *self, guint node)
{
  clew_document_select_node (clew_pane_get_document (self), node);
}

static void
on_nodes_changed (ClewTablePage *self)
{
  if (self->listing)
    return;
  g_clear_pointer (&self->expressions, g_strfreev);
  rebuild (self);
}

/* Adds the item's column, or takes it away. */
static void
on_column_toggled (ClewTablePage *self, GtkMenuItem *item)
{
  const char *toggled = gtk_menu_item_get_label (item);
  g_autoptr (GStrvBuilder) expressions = g_strv_builder_new ();

  if (self->table == NULL)
    return;
  for (guint i = CLEW_TABLE_FIRST_VALUE; i < self->table->titles->len; i++)
    if (!g_str_equal (self->table->titles->pdata[i], toggled))
      g_strv_builder_add (expressions, self->table->titles->pdata[i]);
  if (gtk_check_menu_item_get_active (GTK_CHECK_MENU_ITEM (item)))
    g_strv_builder_add (expressions, toggled);
  g_strfreev (self->expressions);
  self->expressions = g_strv_builder_end (expressions);
  rebuild (self);
}

static void
offer_column (ClewTablePage *self, const char *expression, gboolean shown)
{
  GtkWidget *item = g_object_new (GTK_TYPE_CHECK_MENU_ITEM, "label", expression, "active", shown,
                                  "visible", TRUE, NULL);

  g_signal_connect_swapped (item, "toggled", G_CALLBACK (on_column_toggled), self);
  gtk_container_add (self->columns, item);
}

static void
list_columns (ClewTablePage *self)
{
  const GPtrArray *all = clew_document_get_vocabulary (clew_pane_get_document (self))->attributes;
  GPtrArray *shown = self->table->titles;

  gtk_container_foreach (self->columns, (GtkCallback) (GCallback) gtk_widget_destroy, NULL);
  for (guint i = CLEW_TABLE_FIRST_VALUE; i < shown->len; i++)
    offer_column (self, shown->pdata[i], TRUE);
  for (guint i = 0; i < all->len; i++)
    if (!g_ptr_array_find_with_equal_func (shown, all->pdata[i], g_str_equal, NULL))
      offer_column (self, all->pdata[i], FALSE);
}

static gboolean
write_rows (gpointer data, GCancellable *cancellable, GError **error)
{
  Job *job = data;

  return clew_node_table_export (job->table, job->order, job->path, cancellable, error);
}

static void
report_export (gpointer data, const GError *error)
{
  clew_document_report (clew_pane_get_document (((Job *) data)->page), error);
}

static void
export_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  static const ClewJobType type = { write_rows, report_export, free_job };
  ClewTablePage *self = data;
  ClewDocument *document = clew_pane_get_document (self);
  Job *job = new_job (self);

  job->table = clew_node_table_ref (self->table);
  job->order = g_array_ref (self->order);
  job->path = clew_choose_new_file (self, _ ("Export Table"), ".csv",
                                    clew_document_get_trace_path (document));
  if (job->path != NULL)
    clew_document_add_job (document, &type, job, _ ("Exporting the table…"), job->cancellable);
  else
    free_job (job);
}

/* A table can be large, so it is only made when it is in sight. */
static void
catch_up (ClewTablePage *self)
{
  ClewDocument *document = clew_pane_get_document (self);
  const ClewVocabulary *vocabulary = clew_document_get_vocabulary (document);
  const char *name = gtk_combo_box_get_active_id (GTK_COMBO_BOX (self->nodes));

  if (!self->stale || clew_pane_get_scene (self) == NULL
      || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  if (name == NULL || !g_ptr_array_find (vocabulary->nodes, clew_intern (name), NULL))
    name = clew_document_get_usual_name (document);
  self->stale = FALSE;
  self->listing = TRUE;
  clew_combo_fill (self->nodes, vocabulary->nodes, name);
  self->listing = FALSE;
  on_nodes_changed (self);
}

static void
clew_table_page_scene_changed (ClewPane *pane)
{
  ClewTablePage *self = CLEW_TABLE_PAGE (pane);

  g_cancellable_cancel (self->pending);
  set_rows (self, NULL, NULL);
  self->stale = TRUE;
  gtk_stack_set_visible_child_name (self->stack,
                                    clew_pane_get_scene (self) != NULL ? "table" : "empty");
  catch_up (self);
}

static void
clew_table_page_selection_changed (ClewPane *pane)
{
  clew_table_view_select (CLEW_TABLE_PAGE (pane)->view,
                          clew_document_get_selection (clew_pane_get_document (pane))->node, TRUE);
}

static void
clew_table_page_init (ClewTablePage *self)
{
  static const GActionEntry actions[] = {
    { "export", export_activated },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "table", actions, G_N_ELEMENTS (actions));
  clew_pane_enable (self, "export", FALSE);
  clew_set_accessible_name (self->view, _ ("Nodes and attributes"));
  clew_set_accessible_name (self->nodes, _ ("Rows"));
  clew_set_accessible_name (self->page, _ ("Page"));
  gtk_spin_button_set_adjustment (self->page, clew_table_view_get_pager (self->view));
}

static void
clew_table_page_finalize (GObject *object)
{
  ClewTablePage *self = CLEW_TABLE_PAGE (object);

  g_strfreev (self->expressions);
  g_clear_pointer (&self->table, clew_node_table_unref);
  g_clear_pointer (&self->order, g_array_unref);
  g_clear_object (&self->pending);
  G_OBJECT_CLASS (clew_table_page_parent_class)->finalize (object);
}

static void
clew_table_page_class_init (ClewTablePageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = clew_table_page_finalize;
  CLEW_PANE_CLASS (class)->scene_changed = clew_table_page_scene_changed;
  CLEW_PANE_CLASS (class)->selection_changed = clew_table_page_selection_changed;

  g_type_ensure (CLEW_TYPE_TABLE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/table-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewTablePage, stack);
  gtk_widget_class_bind_template_child (widget_class, ClewTablePage, view);
  gtk_widget_class_bind_template_child (widget_class, ClewTablePage, nodes);
  gtk_widget_class_bind_template_child (widget_class, ClewTablePage, columns);
  gtk_widget_class_bind_template_child (widget_class, ClewTablePage, count);
  gtk_widget_class_bind_template_child (widget_class, ClewTablePage, page);
  gtk_widget_class_bind_template_callback (widget_class, catch_up);
  gtk_widget_class_bind_template_callback (widget_class, on_nodes_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_picked);
  gtk_widget_class_bind_template_callback (widget_class, on_sort);
}
