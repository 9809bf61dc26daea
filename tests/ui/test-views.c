/* The tree and plot widgets in a real window, found through their accessibles. */
#include "clew-busy.h"
#include "clew-plot-view.h"
#include "clew-tree-view.h"
#include "scenes.h"

#define N_STEPS 100
#define ODD_STEP 40

typedef struct
{
  ClewScene *scene;
  GtkWidget *window;
  GtkWidget *widget;
  guint n_changes;
  guint n_menus;
} Fixture;

static void
count (guint *counter)
{
  (*counter)++;
}

static void
show (Fixture *fixture, GtkWidget *widget, GtkWidget *content)
{
  fixture->widget = widget;
  fixture->window = gtk_window_new (GTK_WINDOW_TOPLEVEL);
  gtk_window_set_default_size (GTK_WINDOW (fixture->window), 800, 400);
  gtk_container_add (GTK_CONTAINER (fixture->window), content);
  g_signal_connect_swapped (widget, "selection-changed", G_CALLBACK (count), &fixture->n_changes);
  gtk_widget_show_all (fixture->window);
  gtk_test_widget_wait_for_draw (fixture->window);
}

static void
set_up_tree (Fixture *fixture, gconstpointer unused)
{
  GtkWidget *scroller = gtk_scrolled_window_new (NULL, NULL);
  GtkWidget *view = clew_tree_view_new ();

  fixture->scene = scene_of_long_run (N_STEPS, ODD_STEP, SCENE_FLAT);
  clew_tree_view_set_scene (CLEW_TREE_VIEW (view), fixture->scene);
  g_signal_connect_swapped (view, "context-menu", G_CALLBACK (count), &fixture->n_menus);
  gtk_container_add (GTK_CONTAINER (scroller), view);
  show (fixture, view, scroller);
}

static void
set_up_plot (Fixture *fixture, gconstpointer unused)
{
  GtkWidget *view = clew_plot_view_new ();

  fixture->scene = scene_of_long_run (N_STEPS, ODD_STEP, SCENE_FLAT "with run show classes wrt a;");
  clew_plot_view_set_scene (CLEW_PLOT_VIEW (view), fixture->scene);
  show (fixture, view, view);
}

static void
tear_down (Fixture *fixture, gconstpointer unused)
{
  gtk_test_widget_wait_for_draw (fixture->window);
  gtk_widget_destroy (fixture->window);
  clew_scene_unref (fixture->scene);
}

/* Returns: (transfer none) (nullable): the first child whose name fits the glob @pattern. */
static AtkObject *
find (Fixture *fixture, const char *pattern)
{
  AtkObject *tree = gtk_widget_get_accessible (fixture->widget);

  for (int i = 0; i < atk_object_get_n_accessible_children (tree); i++)
    {
      g_autoptr (AtkObject) child = atk_object_ref_accessible_child (tree, i);

      if (g_pattern_match_simple (pattern, atk_object_get_name (child)))
        return child;
    }
  return NULL;
}

static gboolean
has_state (AtkObject *object, AtkStateType state)
{
  g_autoptr (AtkStateSet) set = atk_object_ref_state_set (object);

  return atk_state_set_contains_state (set, state);
}

static GdkRectangle
extents (Fixture *fixture, const char *pattern)
{
  GdkRectangle rect;

  g_assert_nonnull (find (fixture, pattern));
  atk_component_get_extents (ATK_COMPONENT (find (fixture, pattern)), &rect.x, &rect.y, &rect.width,
                             &rect.height, ATK_XY_WINDOW);
  return rect;
}

static GdkPoint
centre (Fixture *fixture, const char *pattern)
{
  GdkRectangle rect = extents (fixture, pattern);

  return (GdkPoint){ rect.x + rect.width / 2, rect.y + rect.height / 2 };
}

static GdkEvent *
new_event (Fixture *fixture, GdkEventType type)
{
  GdkSeat *seat = gdk_display_get_default_seat (gdk_display_get_default ());
  GdkEvent *event = gdk_event_new (type);

  event->any.window = g_object_ref (gtk_widget_get_window (fixture->widget));
  gdk_event_set_device (event, type == GDK_KEY_PRESS ? gdk_seat_get_keyboard (seat)
                                                     : gdk_seat_get_pointer (seat));
  return event;
}

static void
send_button (Fixture *fixture, GdkEventType type, guint button, GdkPoint point)
{
  g_autoptr (GdkEvent) event = new_event (fixture, type);

  event->button.button = button;
  event->button.x = point.x;
  event->button.y = point.y;
  gtk_widget_event (fixture->widget, event);
}

static void
click (Fixture *fixture, GdkPoint point)
{
  send_button (fixture, GDK_BUTTON_PRESS, GDK_BUTTON_PRIMARY, point);
  send_button (fixture, GDK_BUTTON_RELEASE, GDK_BUTTON_PRIMARY, point);
}

static void
double_click (Fixture *fixture, GdkPoint point)
{
  click (fixture, point);
  send_button (fixture, GDK_BUTTON_PRESS, GDK_BUTTON_PRIMARY, point);
  send_button (fixture, GDK_2BUTTON_PRESS, GDK_BUTTON_PRIMARY, point);
  send_button (fixture, GDK_BUTTON_RELEASE, GDK_BUTTON_PRIMARY, point);
}

static void
drag (Fixture *fixture, GdkPoint from, GdkPoint to)
{
  g_autoptr (GdkEvent) event = new_event (fixture, GDK_MOTION_NOTIFY);

  event->motion.x = to.x;
  event->motion.y = to.y;
  send_button (fixture, GDK_BUTTON_PRESS, GDK_BUTTON_PRIMARY, from);
  gtk_widget_event (fixture->widget, event);
  send_button (fixture, GDK_BUTTON_RELEASE, GDK_BUTTON_PRIMARY, to);
}

static void
turn_wheel (Fixture *fixture, GdkPoint point, GdkScrollDirection direction, GdkModifierType state)
{
  g_autoptr (GdkEvent) event = new_event (fixture, GDK_SCROLL);

  event->scroll.x = point.x;
  event->scroll.y = point.y;
  event->scroll.direction = direction;
  event->scroll.state = state;
  gtk_widget_event (fixture->widget, event);
}

/* @keys are names, with spaces between them. */
static void
type (Fixture *fixture, const char *keys)
{
  g_auto (GStrv) names = g_strsplit (keys, " ", -1);

  for (char **name = names; *name != NULL; name++)
    {
      g_autoptr (GdkEvent) event = new_event (fixture, GDK_KEY_PRESS);

      event->key.keyval = gdk_keyval_from_name (*name);
      gtk_widget_event (fixture->widget, event);
    }
}

static guint32
step_node (Fixture *fixture, guint32 step)
{
  return nth_child (fixture->scene->match->tree, 0, step);
}

static void
test_clicking_a_box (Fixture *fixture, gconstpointer unused)
{
  ClewTreeView *view = CLEW_TREE_VIEW (fixture->widget);
  GdkPoint box = centre (fixture, "a[40] box 4,2");

  click (fixture, box);
  g_assert_cmpuint (clew_tree_view_get_selected (view), ==, step_node (fixture, ODD_STEP));
  g_assert_true (clew_tree_view_is_box_selected (view));
  g_assert_true (has_state (find (fixture, "a[40] box*"), ATK_STATE_CHECKED));
  g_assert_nonnull (strstr (atk_object_get_description (find (fixture, "a[40] box*")), "odd one"));

  double_click (fixture, box);
  g_assert_true (has_state (find (fixture, "a[40]"), ATK_STATE_EXPANDED));
  g_assert_nonnull (find (fixture, "U_extra"));
  g_assert_cmpuint (fixture->n_changes, ==, 1);
  double_click (fixture, centre (fixture, "a[40]"));
  g_assert_null (find (fixture, "proc"));

  send_button (fixture, GDK_BUTTON_PRESS, GDK_BUTTON_SECONDARY, centre (fixture, "a[0]"));
  g_assert_cmpuint (fixture->n_menus, ==, 1);
  g_assert_cmpuint (clew_tree_view_get_selected (view), ==, step_node (fixture, 0));
  click (fixture, (GdkPoint){ 5, 5 });
  g_assert_cmpuint (clew_tree_view_get_selected (view), ==, CLEW_NONE);
}

static void
test_scrolling_siblings (Fixture *fixture, gconstpointer unused)
{
  GdkPoint point = centre (fixture, "Next in run");
  GdkRectangle run;

  /* The pointer rests while the picture moves under it. */
  for (int i = 0; i < 5; i++)
    click (fixture, point);
  g_assert_nonnull (find (fixture, "a[6]"));
  point = centre (fixture, "* hidden in run");
  for (int i = 0; i < 3; i++)
    turn_wheel (fixture, point, GDK_SCROLL_DOWN, 0);
  g_assert_nonnull (find (fixture, "a[9]"));
  g_assert_null (find (fixture, "a[6]"));

  run = extents (fixture, "* hidden in run");
  point = (GdkPoint){ run.x + run.width / 2, run.y + run.height - 6 };
  drag (fixture, point, (GdkPoint){ point.x - 200, point.y });
  g_assert_null (find (fixture, "a[9]"));
  run = extents (fixture, "* hidden in run");
  click (fixture, (GdkPoint){ run.x + run.width / 2, point.y });
  g_assert_nonnull (find (fixture, "a[50]"));
  g_assert_nonnull (find (fixture, "a[40]"));
  g_assert_cmpuint (fixture->n_changes, ==, 0);
}

static void
test_keys (Fixture *fixture, gconstpointer unused)
{
  ClewTreeView *view = CLEW_TREE_VIEW (fixture->widget);

  type (fixture, "Down Right Right Right space");
  g_assert_cmpuint (clew_tree_view_get_selected (view), ==, step_node (fixture, ODD_STEP));
  g_assert_true (clew_tree_view_is_box_selected (view));
  type (fixture, "Return");
  g_assert_nonnull (find (fixture, "U_extra"));
  type (fixture, "1");
  g_assert_nonnull (find (fixture, "proc box 2,2"));
  type (fixture, "Return Home bracketright bracketright");
  g_assert_nonnull (find (fixture, "a[3]"));
  type (fixture, "Page_Down");
  g_assert_nonnull (find (fixture, "a[13]"));
  type (fixture, "Up Return");
  g_assert_nonnull (find (fixture, "run box 100,2"));
  type (fixture, "Escape");
  g_assert_cmpuint (clew_tree_view_get_selected (view), ==, CLEW_NONE);
}

static void
test_zoom_and_pan (Fixture *fixture, gconstpointer unused)
{
  int width = extents (fixture, "run").width;
  GdkPoint before;

  clew_tree_view_set_zoom (CLEW_TREE_VIEW (fixture->widget), 3);
  g_assert_cmpint (extents (fixture, "run").width, ==, 3 * width);
  g_assert_false (has_state (find (fixture, "a[99]"), ATK_STATE_SHOWING));
  before = centre (fixture, "run");
  drag (fixture, (GdkPoint){ 100, 5 }, (GdkPoint){ 60, 5 });
  g_assert_cmpint (centre (fixture, "run").x, ==, before.x - 40);
  turn_wheel (fixture, before, GDK_SCROLL_DOWN, GDK_CONTROL_MASK);
  g_assert_cmpfloat_with_epsilon (clew_tree_view_get_zoom (CLEW_TREE_VIEW (fixture->widget)), 2.5,
                                  0.01);
  type (fixture, "f");
  g_assert_true (has_state (find (fixture, "a[0]"), ATK_STATE_SHOWING));
  g_assert_true (has_state (find (fixture, "a[99]"), ATK_STATE_SHOWING));
}

static void
test_scenes_keep_selection_and_folds (Fixture *fixture, gconstpointer unused)
{
  ClewTreeView *view = CLEW_TREE_VIEW (fixture->widget);
  g_autoptr (GPtrArray) results =
      results_of_steps ("aAa", SCENE_FLAT "view run through partition default;");
  g_autoptr (ClewScene) plain = clew_scene_new (results, NULL, 0);
  g_autoptr (ClewScene) again = clew_scene_new (results, NULL, 0);
  g_autoptr (ClewScene) grouped = clew_scene_new (results, NULL, CLEW_SCENE_ALL);
  g_autoptr (AtkObject) old_root = g_object_ref (find (fixture, "run"));
  guint32 last = nth_child (plain->tree, 0, 2);

  clew_tree_view_select (view, step_node (fixture, 77));
  g_assert_true (has_state (find (fixture, "a[77]"), ATK_STATE_SELECTED));
  g_assert_true (has_state (old_root, ATK_STATE_DEFUNCT));

  clew_tree_view_set_scene (view, plain);
  g_assert_cmpuint (clew_tree_view_get_selected (view), ==, CLEW_NONE);
  clew_tree_view_select (view, last);
  clew_tree_view_fold (view, CLEW_FOLD_CLASSES, 0);
  clew_tree_view_set_scene (view, again);
  g_assert_true (has_state (find (fixture, "a[2]"), ATK_STATE_EXPANDED));
  clew_tree_view_set_scene (view, grouped);
  g_assert_cmpuint (clew_tree_view_get_selected (view), ==, last);
  g_assert_cmpuint (fixture->n_changes, ==, 0);

  click (fixture, centre (fixture, "default = 1"));
  g_assert_cmpuint (clew_tree_view_get_selected (view), ==, CLEW_NONE);
  g_assert_cmpint (clew_tree_kind (grouped->tree, clew_tree_view_get_selected_shown (view)), ==,
                   CLEW_NODE_GROUP);
  clew_tree_view_set_scene (view, NULL);
  g_assert_null (find (fixture, "*"));
}

static void
test_plot (Fixture *fixture, gconstpointer unused)
{
  ClewPlotView *view = CLEW_PLOT_VIEW (fixture->widget);

  click (fixture, (GdkPoint){ 780, 200 });
  g_assert_cmpuint (clew_plot_view_get_selected (view), ==, step_node (fixture, N_STEPS - 1));
  type (fixture, "Up");
  g_assert_cmpuint (clew_plot_view_get_selected (view), ==, step_node (fixture, ODD_STEP));
  type (fixture, "Left Page_Up");
  g_assert_cmpuint (clew_plot_view_get_selected (view), ==, step_node (fixture, ODD_STEP - 11));
  clew_plot_view_select (view, step_node (fixture, 3));
  g_assert_true (g_str_has_prefix (
      atk_object_get_description (gtk_widget_get_accessible (fixture->widget)), "run.a[3]"));
  g_assert_cmpuint (fixture->n_changes, ==, 4);
}

static void
count_resumption (guint *count)
{
  (*count)++;
}

static void
test_stopping_and_resuming (void)
{
  g_autoptr (GtkWidget) busy = g_object_ref_sink (g_object_new (CLEW_TYPE_BUSY, NULL));
  g_autoptr (GList) children = gtk_container_get_children (GTK_CONTAINER (busy));
  g_autoptr (GCancellable) work = g_cancellable_new ();
  GtkButton *button = g_list_last (children)->data;
  guint n_resumptions = 0;

  g_signal_connect_swapped (busy, "resume", G_CALLBACK (count_resumption), &n_resumptions);
  clew_busy_show (CLEW_BUSY (busy), work);
  g_assert_false (gtk_widget_get_visible (busy));
  while (!gtk_widget_get_visible (busy))
    g_main_context_iteration (NULL, TRUE);
  gtk_button_clicked (button);
  g_assert_true (g_cancellable_is_cancelled (work));
  g_assert_cmpuint (n_resumptions, ==, 0);
  gtk_button_clicked (button);
  g_assert_cmpuint (n_resumptions, ==, 1);
  clew_busy_show (CLEW_BUSY (busy), NULL);
  g_assert_false (gtk_widget_get_visible (busy));
}

int
main (int argc, char **argv)
{
  gtk_test_init (&argc, &argv, NULL);
  g_test_add ("/tree-view/box", Fixture, NULL, set_up_tree, test_clicking_a_box, tear_down);
  g_test_add ("/tree-view/scroll", Fixture, NULL, set_up_tree, test_scrolling_siblings, tear_down);
  g_test_add ("/tree-view/keys", Fixture, NULL, set_up_tree, test_keys, tear_down);
  g_test_add ("/tree-view/zoom", Fixture, NULL, set_up_tree, test_zoom_and_pan, tear_down);
  g_test_add ("/tree-view/scenes", Fixture, NULL, set_up_tree, test_scenes_keep_selection_and_folds,
              tear_down);
  g_test_add ("/plot-view/select", Fixture, NULL, set_up_plot, test_plot, tear_down);
  g_test_add_func ("/busy/stop-and-resume", test_stopping_and_resuming);
  return g_test_run ();
}
