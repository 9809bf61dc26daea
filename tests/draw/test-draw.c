#include "clew-diagram.h"
#include "clew-plot.h"
#include "scenes.h"

static ClewPen *pen;

static gboolean
overlap (ClewRect a, ClewRect b)
{
  return a.width > 0 && b.width > 0 && a.x < b.x + b.width && b.x < a.x + a.width
         && a.y < b.y + b.height && b.y < a.y + a.height;
}

static void
assert_tidy (const ClewDiagram *diagram, guint32 index)
{
  ClewRect bounds = clew_rect_grow ((ClewRect){ 0, 0, diagram->width, diagram->height }, 0.5);

  for (ClewPartKind part = CLEW_PART_BODY; part < CLEW_N_PARTS; part++)
    {
      ClewRect rect = diagram->figures[index].parts[part];

      if (rect.width == 0)
        continue;
      g_assert_true (clew_rect_contains (bounds, rect.x, rect.y));
      g_assert_true (clew_rect_contains (bounds, rect.x + rect.width, rect.y + rect.height));
      g_assert_true (clew_diagram_part_equal (
          clew_diagram_hit (diagram, clew_rect_centre_x (rect), clew_rect_centre_y (rect)),
          (ClewDiagramPart){ index, part }));
      for (guint32 other = 0; other < index; other++)
        for (ClewPartKind other_part = CLEW_PART_BODY; other_part < CLEW_N_PARTS; other_part++)
          g_assert_false (overlap (rect, diagram->figures[other].parts[other_part]));
    }
}

static void
test_figures_never_collide (void)
{
  g_autoptr (ClewScene) scene = scene_of_steps (
      "erabrAbrabbbbbbbbbbbbbberaxyarabrabrabrabrabrabrabrabrabraBeraeeera",
      SCENE_NESTED "with run foreach round print sum(step); with run show max(step) wrt b;");
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < 100; round++)
    {
      g_autoptr (ClewDiagram) diagram =
          clew_diagram_new (outline, pen, g_rand_int_range (rand, 0, 2000));
      const ClewOutlineItem *item =
          CLEW_OUTLINE_ITEM (diagram->items, g_rand_int_range (rand, 0, diagram->items->len));

      for (guint32 i = 0; i < diagram->items->len; i++)
        assert_tidy (diagram, i);
      clew_outline_fold (outline, item->node, g_rand_int_range (rand, 0, CLEW_N_FOLDS), 0);
    }
}

static void
test_wider_shows_more_and_still_fits (void)
{
  g_autoptr (ClewScene) scene = scene_of_long_run (20, 11, SCENE_FLAT);
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);
  g_autoptr (ClewDiagram) narrow = clew_diagram_new (outline, pen, 600);
  g_autoptr (ClewDiagram) wide = clew_diagram_new (outline, pen, 2000);

  g_assert_cmpfloat (narrow->width, <=, 600);
  g_assert_cmpuint (narrow->items->len, <, 21);
  g_assert_true (clew_diagram_shows (narrow, nth_child (scene->tree, 0, 11)));
  g_assert_cmpfloat (wide->width, <=, 2000);
  g_assert_cmpuint (wide->items->len, ==, 21);
}

static void
test_room_below_is_used (void)
{
  g_autoptr (ClewScene) scene =
      scene_of_steps ("erarararararararararAbrararararararararara", SCENE_NESTED);
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);
  g_autoptr (ClewDiagram) least = clew_diagram_new (outline, pen, 0);
  g_autoptr (ClewDiagram) diagram = clew_diagram_new (outline, pen, 900);

  g_assert_cmpuint (least->items->len, <, diagram->items->len);
  for (guint i = 0; i < diagram->items->len; i++)
    {
      const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (diagram->items, i);

      if (item->boxed)
        g_assert_cmpint (clew_tree_kind (scene->tree, item->node), ==, CLEW_NODE_INSTANCE);
    }
}

static void
test_failing_pair_is_bold_italic (void)
{
  g_autoptr (ClewScene) scene = scene_of_steps ("axya", SCENE_FLAT);
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);
  g_autoptr (ClewDiagram) diagram = clew_diagram_new (outline, pen, 1000);

  g_assert_cmpuint (diagram->items->len, ==, 5);
  for (guint i = 0; i < 5; i++)
    g_assert_cmpint (diagram->figures[i].font, ==,
                     i == 2 || i == 3 ? CLEW_FONT_BOLD_ITALIC : CLEW_FONT_PLAIN);
}

static void
test_a_strip_leads_to_its_peak (void)
{
  g_autoptr (ClewScene) scene = scene_of_long_run (
      5000, CLEW_NONE, SCENE_FLAT "with run show 9 * (ordinal == 0) + (ordinal == 2500) wrt a;");
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);
  g_autoptr (ClewDiagram) diagram = clew_diagram_new (outline, pen, 1000);
  guint32 run = clew_diagram_find_run (diagram, 0, 2500);
  ClewRect strip = clew_diagram_rect (diagram, (ClewDiagramPart){ run, CLEW_PART_STRIP });
  gboolean found = FALSE;

  g_assert_cmpuint (diagram->figures[run].bars.n_points, ==,
                    CLEW_OUTLINE_ITEM (diagram->items, run)->count);
  for (int x = 0; x < strip.width; x++)
    found |= clew_diagram_find_bar (diagram, run, strip.x + x) == nth_child (scene->tree, 0, 2500);
  g_assert_true (found);
}

static void
test_a_lone_peak_can_be_clicked (void)
{
  g_autoptr (ClewScene) scene =
      scene_of_long_run (20000, 12345, SCENE_FLAT "with run show classes wrt a;");
  ClewPlot plot = clew_plot_lay_out (scene, pen, (ClewRect){ 0, 0, 500, 200 });

  g_assert_cmpuint (plot.n_bins, <, 500);
  g_assert_cmpuint (clew_plot_hit (&plot, clew_plot_x (&plot, 12345) + 4, clew_plot_y (&plot, 2)),
                    ==, 12345);
  g_assert_cmpuint (clew_plot_hit (&plot, 250, 0), ==, CLEW_NONE);
}

static void
test_ticks (void)
{
  static const struct
  {
    ClewSpan span;
    gboolean integral;
    const char *labels;
  } cases[] = {
    { { 0, 99999 }, TRUE, "0 20000 40000 60000 80000" },
    { { 0, 2 }, TRUE, "0 1 2" },
    { { 0, 0 }, TRUE, "0" },
    { { -0.3, 0.19 }, FALSE, "-0.3 -0.2 -0.1 0 0.1" },
    { { 5, 5 }, FALSE, "5" },
    { { -G_MAXDOUBLE, G_MAXDOUBLE }, FALSE, "-1e+308 0 1e+308" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      ClewTicks ticks = clew_ticks_within (cases[i].span, 6, cases[i].integral);
      g_autoptr (GString) labels = g_string_new (NULL);

      for (guint j = 0; j < ticks.n_ticks; j++)
        {
          g_autofree char *label = clew_ticks_label (ticks, j);

          g_string_append_printf (labels, "%s%s", j > 0 ? " " : "", label);
        }
      g_assert_cmpstr (labels->str, ==, cases[i].labels);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (ClewPen) light = clew_pen_new (clew_palette_default (FALSE), NULL);

  pen = light;
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/diagram/no-collisions", test_figures_never_collide);
  g_test_add_func ("/diagram/fits", test_wider_shows_more_and_still_fits);
  g_test_add_func ("/diagram/room-below", test_room_below_is_used);
  g_test_add_func ("/diagram/failing-pair", test_failing_pair_is_bold_italic);
  g_test_add_func ("/diagram/strip", test_a_strip_leads_to_its_peak);
  g_test_add_func ("/plot/lone-peak", test_a_lone_peak_can_be_clicked);
  g_test_add_func ("/axis/ticks", test_ticks);
  return g_test_run ();
}
