/* The plot of the latest `show`. */
#include "clew-pane.h"
#include "clew-plot-view.h"

G_DECLARE_FINAL_TYPE (ClewPlotPage, clew_plot_page, CLEW, PLOT_PAGE, ClewPane)

struct _ClewPlotPage
{
  ClewPane parent_instance;
  GtkStack *stack;
  ClewPlotView *view;
};

G_DEFINE_FINAL_TYPE (ClewPlotPage, clew_plot_page, CLEW_TYPE_PANE)

static void
on_selection_changed (ClewPlotPage *self)
{
  clew_document_select_node (clew_pane_get_document (self),
                             clew_plot_view_get_selected (self->view));
}

static void
clew_plot_page_selection_changed (ClewPane *pane)
{
  clew_plot_view_select (CLEW_PLOT_PAGE (pane)->view,
                         clew_document_get_selection (clew_pane_get_document (pane))->node);
}

static void
clew_plot_page_scene_changed (ClewPane *pane)
{
  ClewPlotPage *self = CLEW_PLOT_PAGE (pane);
  ClewScene *scene = clew_pane_get_scene (self);

  clew_plot_view_set_scene (self->view, scene);
  clew_plot_page_selection_changed (pane);
  gtk_stack_set_visible_child_name (self->stack,
                                    scene != NULL && scene->plot != NULL ? "plot" : "empty");
}

static void
clew_plot_page_init (ClewPlotPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
clew_plot_page_class_init (ClewPlotPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  CLEW_PANE_CLASS (class)->scene_changed = clew_plot_page_scene_changed;
  CLEW_PANE_CLASS (class)->selection_changed = clew_plot_page_selection_changed;

  g_type_ensure (CLEW_TYPE_PLOT_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/plot-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewPlotPage, stack);
  gtk_widget_class_bind_template_child (widget_class, ClewPlotPage, view);
  gtk_widget_class_bind_template_callback (widget_class, on_selection_changed);
}
