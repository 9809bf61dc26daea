/* The charts of messages: at any size of run and picture, they hold all of it, and what one points
 * at is what one gets. */
#include "clew-chart.h"
#include "clew-ring.h"
#include "synthetic.h"

typedef struct
{
  ClewTraffic *traffic;
  ClewUtilization *utilization;
  ClewPen *pen;
} Fixture;

static const guint32 sizes_of_runs[] = { 1, 2, 7, 64, 1000, 10000 };
static const ClewRect rooms[] = { { 0, 0, 260, 150 }, { 0, 0, 640, 330 }, { 0, 0, 1900, 1000 } };

static void
set_up (Fixture *fixture, gconstpointer n_ranks)
{
  g_autoptr (ClewTrace) trace = clew_synthesize_ring (GPOINTER_TO_UINT (n_ranks), 2);
  g_autoptr (ClewIdleIndex) idle_index = clew_idle_index_new (trace, NULL);
  ClewRunPart all = { CLEW_WHOLE_RUN };

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      g_autofree char *host = g_strdup_printf ("node%u", rank / 24);

      trace->ranks[rank].host = clew_intern (host);
    }
  fixture->traffic = clew_traffic_new (idle_index, &all, NULL);
  fixture->utilization = clew_utilization_new (idle_index, &all, CLEW_CHART_SLICES, NULL);
  fixture->pen = clew_pen_new (clew_palette_default (FALSE), NULL);
}

static void
tear_down (Fixture *fixture, gconstpointer n_ranks)
{
  clew_traffic_free (fixture->traffic);
  g_free (fixture->utilization);
  clew_pen_free (fixture->pen);
}

static ClewChart *
make_chart (Fixture *fixture, ClewChartKind kind, ClewRect room, ClewSquare square)
{
  ClewChartSubject subject = { fixture->traffic, fixture->utilization, CLEW_MEASURE_BYTES, square };

  return clew_chart_new (kind, &subject, fixture->pen, room.width, room.height);
}

static void
check_spots (const ClewChart *chart, ClewRect room)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, 64, 64);
  cairo_t *cr = cairo_create (surface);
  ClewChartTarget last = clew_chart_get_target (chart, chart->n_items - 1);

  g_assert_cmpuint (chart->n_items, <=, 128 * 128);
  for (guint32 item = 0; item < chart->n_items; item++)
    {
      ClewChartTarget mark = clew_chart_get_target (chart, item);

      if (clew_chart_target_has_pair (&mark) || mark.has_event
          || !clew_period_is_empty (mark.period))
        g_assert_cmpuint (clew_chart_find (chart, &mark), ==, item);
    }
  for (int i = 0; i < 40; i++)
    {
      guint32 item = clew_chart_hit (chart, g_test_rand_double_range (0, room.width),
                                     g_test_rand_double_range (0, room.height));

      g_assert_true (item == CLEW_NONE || item < chart->n_items);
    }
  clew_chart_paint (chart, cr, &last, 0);
  g_assert_cmpint (cairo_status (cr), ==, CAIRO_STATUS_SUCCESS);
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
}

static void
test_spots (Fixture *fixture, gconstpointer n_ranks)
{
  for (ClewChartKind kind = 0; kind < CLEW_N_CHARTS; kind++)
    for (gsize i = 0; i < G_N_ELEMENTS (rooms); i++)
      {
        g_autoptr (ClewChart) chart = make_chart (fixture, kind, rooms[i], (ClewSquare){ 0 });

        g_assert_null (chart->placeholder);
        check_spots (chart, rooms[i]);
      }
}

static void
test_zoom (Fixture *fixture, gconstpointer n_ranks)
{
  guint32 last = GPOINTER_TO_UINT (n_ranks) - 1;
  ClewChartTarget corner = clew_chart_target_of_pair (last, 0);
  ClewSquare square = { 0 };

  for (int step = 0; step < 16; step++)
    {
      g_autoptr (ClewChart) chart = make_chart (fixture, CLEW_CHART_MATRIX, rooms[1], square);
      guint32 item = clew_chart_find (chart, &corner);

      g_assert_cmpuint (item, !=, CLEW_NONE);
      if (step == 8)
        g_assert_cmpuint (clew_chart_get_target (chart, item).senders.first, ==, last);
      square = clew_chart_zoom (chart, item, step < 8);
    }
  g_assert_cmpuint (square.length, ==, 0);
}

static void
test_nodes (Fixture *fixture, gconstpointer n_ranks)
{
  for (gsize i = 0; i < G_N_ELEMENTS (rooms); i++)
    {
      ClewRing *ring = clew_ring_new (fixture->traffic->idle_index->trace, fixture->pen, rooms[i]);
      guint n_placed = 0;

      for (guint node = 0; node < ring->nodes->len; node++)
        {
          ClewRect rect = clew_ring_node (ring, node)->rect;

          n_placed += clew_ring_node (ring, node)->ranks->len;
          g_assert_true (clew_rect_contains (clew_rect_grow (rooms[i], 1), rect.x, rect.y));
          for (guint other = 0; other < node; other++)
            g_assert_false (clew_rects_overlap (rect, clew_ring_node (ring, other)->rect));
        }
      g_assert_cmpuint (n_placed, ==, GPOINTER_TO_UINT (n_ranks));
      clew_ring_free (ring);
    }
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (Fixture *fixture, gconstpointer n_ranks);
  } tests[] = { { "items", test_spots }, { "zoom", test_zoom }, { "nodes", test_nodes } };

  g_test_init (&argc, &argv, NULL);
  for (gsize test = 0; test < G_N_ELEMENTS (tests); test++)
    for (gsize run = 0; run < G_N_ELEMENTS (sizes_of_runs); run++)
      {
        g_autofree char *path =
            g_strdup_printf ("/charts/%s/%u", tests[test].name, sizes_of_runs[run]);

        g_test_add (path, Fixture, GUINT_TO_POINTER (sizes_of_runs[run]), set_up, tests[test].run,
                    tear_down);
      }
  return g_test_run ();
}
