/* The match tree with its tools and menus. Its actions are tree.*. */
#include "clew-pane.h"
#include "clew-query-form.h"
#include "clew-tree-view.h"

#include <math.h>

#define ZOOM_STEP 1.25

G_DECLARE_FINAL_TYPE (ClewTreePage, clew_tree_page, CLEW, TREE_PAGE, ClewPane)

struct _ClewTreePage
{
  ClewPane parent_instance;
  GtkStack *stack;
  GtkLabel *advice;
  ClewTreeView *view;
  GtkWidget *query_popover;
  GMenu *partitions;
  GMenuModel *break_menu;
  GMenuModel *fold_menu;
  GtkWidget *context_menu; /* nullable */
};

G_DEFINE_FINAL_TYPE (ClewTreePage, clew_tree_page, CLEW_TYPE_PANE)

/* The selection */

static void
on_selection_changed (ClewTreePage *self)
{
  clew_document_select (clew_pane_get_document (self),
                        (ClewSelection){ clew_tree_view_get_selected (self->view),
                                         clew_tree_view_get_selected_shown (self->view),
                                         clew_tree_view_is_box_selected (self->view) });
}

static void
clew_tree_page_selection_changed (ClewPane *pane)
{
  ClewTreePage *self = CLEW_TREE_PAGE (pane);
  const ClewSelection *selection = clew_document_get_selection (clew_pane_get_document (self));

  if (selection->shown != clew_tree_view_get_selected_shown (self->view)
      || selection->box != clew_tree_view_is_box_selected (self->view))
    clew_tree_view_select (self->view, selection->node);
}

static void
on_context_menu (ClewTreePage *self, GdkRectangle *where)
{
  ClewDocument *document = clew_pane_get_document (self);
  const char *node_name = clew_document_get_selected_name (document);
  g_autoptr (GMenu) menu = g_menu_new ();

  g_menu_append_section (menu, NULL, self->break_menu);
  g_menu_append_section (menu, NULL, self->fold_menu);
  if (node_name != NULL)
    {
      g_autoptr (GMenuModel) queries = clew_query_menu_new (document, node_name);

      g_menu_append_section (menu, NULL, queries);
    }
  g_clear_pointer (&self->context_menu, gtk_widget_destroy);
  self->context_menu = gtk_menu_new_from_model (G_MENU_MODEL (menu));
  gtk_menu_attach_to_widget (GTK_MENU (self->context_menu), GTK_WIDGET (self->view), NULL);
  gtk_menu_popup_at_rect (GTK_MENU (self->context_menu),
                          gtk_widget_get_window (GTK_WIDGET (self->view)), where,
                          GDK_GRAVITY_SOUTH_WEST, GDK_GRAVITY_NORTH_WEST, NULL);
}

/* Actions */

static void
fold_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewTreePage *self = data;
  const char *name = g_variant_get_string (parameter, NULL);

  if (g_str_equal (name, "all"))
    clew_tree_view_fold (self->view, CLEW_FOLD_OPEN, CLEW_ALL_LEVELS);
  for (ClewFold fold = 0; fold < CLEW_N_FOLDS; fold++)
    if (g_str_equal (name, clew_fold_names[fold]))
      clew_tree_view_fold (self->view, fold, 0);
}

/* The parameter is a number of steps; none goes back to the natural size. */
static void
zoom_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewTreePage *self = data;
  int steps = g_variant_get_int32 (parameter);

  clew_tree_view_set_zoom (
      self->view, steps == 0 ? 1 : clew_tree_view_get_zoom (self->view) * pow (ZOOM_STEP, steps));
}

static void
fit_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  clew_tree_view_zoom_to_fit (CLEW_TREE_PAGE (self)->view);
}

static void
hide_numbers_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  clew_document_hide (clew_pane_get_document (self), CLEW_SCENE_NUMBERS);
}

static void
hide_colours_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  clew_document_hide (clew_pane_get_document (self), CLEW_SCENE_COLOURS);
}

/* The state is the partition's name, and empty for none. */
static void
partition_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  const char *name = g_variant_get_string (parameter, NULL);
  g_autofree char *statement = g_strdup_printf ("view %s through partition %s;",
                                                clew_pane_get_scene (self)->match->name, name);

  if (*name == '\0')
    clew_document_hide (clew_pane_get_document (self), CLEW_SCENE_VIEW);
  else
    clew_document_run (clew_pane_get_document (self), statement);
}

static const GActionEntry actions[] = {
  { "fold", fold_activated, "s" },
  { "zoom", zoom_activated, "i" },
  { "fit", fit_activated },
  { "hide-numbers", hide_numbers_activated },
  { "hide-colours", hide_colours_activated },
  { "partition", partition_activated, "s", "''" },
};

/* The timeline zooms with the same keys. */
static void
update_zooming (ClewTreePage *self)
{
  gboolean is_seen = gtk_widget_get_mapped (GTK_WIDGET (self->view));

  clew_pane_enable (self, "zoom", is_seen);
  clew_pane_enable (self, "fit", is_seen);
}

static void
update_actions (ClewTreePage *self, const ClewScene *scene)
{
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    clew_pane_enable (self, actions[i].name, scene != NULL);
  update_zooming (self);
  if (scene == NULL)
    return;
  clew_pane_enable (self, "hide-numbers", scene->print != NULL);
  clew_pane_enable (self, "hide-colours", scene->show != NULL);
  g_simple_action_set_state (
      clew_pane_get_action (self, "partition"),
      g_variant_new_string (scene->view != NULL ? scene->view->partition->name : ""));
}

/* The document's signals */

static const char *
advise (ClewDocument *document)
{
  if (clew_document_get_trace (document) == NULL)
    return _ ("Open a trace to run the model on.");
  if (clew_document_get_totals (document)->complete)
    return _ ("Write or open a model with a match statement, and run it.");
  return _ ("The source pane shows where each rank stood when the trace ended. For a tree, "
            "write or open a model, and run it.");
}

static void
clew_tree_page_scene_changed (ClewPane *pane)
{
  ClewTreePage *self = CLEW_TREE_PAGE (pane);
  ClewDocument *document = clew_pane_get_document (self);
  const GPtrArray *partitions = clew_document_get_vocabulary (document)->partitions;
  ClewScene *scene = clew_document_get_scene (document);

  gtk_widget_hide (self->query_popover);
  clew_tree_view_set_scene (self->view, scene);
  gtk_label_set_text (self->advice, advise (document));
  gtk_stack_set_visible_child_name (self->stack, scene != NULL ? "tree" : "empty");
  update_actions (self, scene);

  g_menu_remove_all (self->partitions);
  for (guint i = 0; i < partitions->len; i++)
    clew_menu_append (self->partitions, partitions->pdata[i], "tree.partition",
                      g_variant_new_string (partitions->pdata[i]));
}

static void
clew_tree_page_saving (ClewPane *pane, ClewState *state)
{
  ClewTreePage *self = CLEW_TREE_PAGE (pane);

  if (clew_pane_get_scene (self) == NULL)
    return;
  g_array_unref (state->folds);
  state->folds = clew_tree_view_get_folds (self->view);
  state->zoom = clew_tree_view_get_zoom (self->view);
}

static void
clew_tree_page_restored (ClewPane *pane, const ClewState *state)
{
  ClewTreePage *self = CLEW_TREE_PAGE (pane);

  if (clew_pane_get_scene (self) == NULL)
    return;
  clew_tree_view_set_folds (self->view, state->folds);
  clew_tree_view_set_zoom (self->view, state->zoom);
}

static void
clew_tree_page_init (ClewTreePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "tree", actions, G_N_ELEMENTS (actions));
  update_actions (self, NULL);
  g_signal_connect_object (self->view, "map", G_CALLBACK (update_zooming), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_object (self->view, "unmap", G_CALLBACK (update_zooming), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_object_bind_property (self, "document", gtk_bin_get_child (GTK_BIN (self->query_popover)),
                          "document", G_BINDING_DEFAULT);
}

static void
clew_tree_page_class_init (ClewTreePageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  CLEW_PANE_CLASS (class)->scene_changed = clew_tree_page_scene_changed;
  CLEW_PANE_CLASS (class)->selection_changed = clew_tree_page_selection_changed;
  CLEW_PANE_CLASS (class)->saving = clew_tree_page_saving;
  CLEW_PANE_CLASS (class)->restored = clew_tree_page_restored;

  g_type_ensure (CLEW_TYPE_QUERY_FORM);
  g_type_ensure (CLEW_TYPE_TREE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/tree-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewTreePage, stack);
  gtk_widget_class_bind_template_child (widget_class, ClewTreePage, advice);
  gtk_widget_class_bind_template_child (widget_class, ClewTreePage, view);
  gtk_widget_class_bind_template_child (widget_class, ClewTreePage, query_popover);
  gtk_widget_class_bind_template_child (widget_class, ClewTreePage, partitions);
  gtk_widget_class_bind_template_child (widget_class, ClewTreePage, break_menu);
  gtk_widget_class_bind_template_child (widget_class, ClewTreePage, fold_menu);
  gtk_widget_class_bind_template_callback (widget_class, on_selection_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_context_menu);
}
