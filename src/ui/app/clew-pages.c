#include "clew-pages.h"

/* In the order of the tabs. Each row also declares its page's type, so a page needs no header. */
#define PAGES(PAGE)                                                                                \
  PAGE ("tree", N_ ("Tree"), "<Alt>1", clew_tree_page_get_type)                                    \
  PAGE ("plot", N_ ("Plot"), "<Alt>2", clew_plot_page_get_type)                                    \
  PAGE ("table", N_ ("Table"), "<Alt>3", clew_table_page_get_type)                                 \
  PAGE ("loops", N_ ("Loops"), "<Alt>4", clew_loops_page_get_type)                                 \
  PAGE ("compare", N_ ("Compare"), "<Alt>5", clew_compare_page_get_type)                           \
  PAGE ("checks", N_ ("Checks"), "<Alt>6", clew_checks_page_get_type)                              \
  PAGE ("waits", N_ ("Waits"), "<Alt>7", clew_waits_page_get_type)                                 \
  PAGE ("timeline", N_ ("Timeline"), "<Alt>8", clew_timeline_page_get_type)                        \
  PAGE ("messages", N_ ("Messages"), "<Alt>9", clew_messages_page_get_type)                        \
  PAGE ("monitor", N_ ("Monitor"), "<Alt>0", clew_monitor_page_get_type)                           \
  PAGE ("stacks", N_ ("Stacks"), "<Alt>j", clew_stacks_page_get_type)

#define DECLARATION(name, title, shortcut, get_type) GType get_type (void);
#define ROW(...) { __VA_ARGS__ },

PAGES (DECLARATION)

const ClewPageInfo clew_pages[] = { PAGES (ROW){ NULL } };

void
clew_pages_create (GtkStack *stack, ClewDocument *document)
{
  for (const ClewPageInfo *page = clew_pages; page->name != NULL; page++)
    gtk_stack_add_titled (
        stack, g_object_new (page->get_type (), "visible", TRUE, "document", document, NULL),
        page->name, _ (page->title));
}
