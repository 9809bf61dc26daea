#include "clew-query-form.h"

struct _ClewQueryForm
{
  ClewPane parent_instance;
  GtkComboBoxText *nodes;
  GtkComboBoxText *attributes;
  GtkEntry *expression;
};

G_DEFINE_FINAL_TYPE (ClewQueryForm, clew_query_form, CLEW_TYPE_PANE)

/* Statements are made of ${match}, ${nodes}, ${value} and ${name}. */
static const struct
{
  const char *id;
  const char *label;
  const char *action;
  const char *statements;
} queries[] = {
  { "numbers", N_ ("Show as _Numbers"), "win.run",
    "with ${match} foreach ${nodes} print ${value};" },
  { "colours", N_ ("Show as _Colours"), "win.run", "with ${match} show ${value} wrt ${nodes};" },
  { "plot", N_ ("_Plot"), "win.plot", "with ${match} show ${value} wrt ${nodes};" },
  { "partition", N_ ("Partition Children B_y"), "win.run",
    "with ${match} foreach ${nodes} create partition by_${name} wrt ${name};"
    "view ${match} through partition by_${name};" },
};

static GVariant *
fill_in (const char *statements, const ClewScene *scene, const char *nodes, const char *value,
         const char *name)
{
  g_autoptr (GString) text = g_string_new (statements);

  g_string_replace (text, "${match}", scene->match->name, 0);
  g_string_replace (text, "${nodes}", nodes, 0);
  g_string_replace (text, "${name}", name, 0);
  g_string_replace (text, "${value}", value, 0);
  return g_variant_new_string (text->str);
}

GMenuModel *
clew_query_menu_new (ClewDocument *document, const char *node_name)
{
  const GPtrArray *attributes = clew_document_get_vocabulary (document)->attributes;
  GMenu *menu = g_menu_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (queries); i++)
    {
      g_autoptr (GMenu) submenu = g_menu_new ();

      for (guint j = 0; j < attributes->len; j++)
        clew_menu_append (submenu, attributes->pdata[j], queries[i].action,
                          fill_in (queries[i].statements, clew_document_get_scene (document),
                                   node_name, attributes->pdata[j], attributes->pdata[j]));
      g_menu_append_submenu (menu, _ (queries[i].label), G_MENU_MODEL (submenu));
    }
  return G_MENU_MODEL (menu);
}

static gboolean
is_attribute (ClewQueryForm *self, const char *word)
{
  return g_ptr_array_find_with_equal_func (
      clew_document_get_vocabulary (clew_pane_get_document (self))->attributes, word, g_str_equal,
      NULL);
}

static void
ask_activated (GSimpleAction *action, GVariant *id, gpointer data)
{
  ClewQueryForm *self = data;
  const char *nodes = gtk_combo_box_get_active_id (GTK_COMBO_BOX (self->nodes));
  const char *value = gtk_entry_get_text (self->expression);

  for (gsize i = 0; i < G_N_ELEMENTS (queries); i++)
    if (g_str_equal (queries[i].id, g_variant_get_string (id, NULL)))
      g_action_group_activate_action (
          G_ACTION_GROUP (clew_window_of (self)), queries[i].action + strlen ("win."),
          fill_in (queries[i].statements, clew_pane_get_scene (self), nodes, value, value));
  gtk_widget_hide (gtk_widget_get_ancestor (GTK_WIDGET (self), GTK_TYPE_POPOVER));
}

static void
update_actions (ClewQueryForm *self)
{
  const char *value = gtk_entry_get_text (self->expression);
  gboolean has_nodes = gtk_combo_box_get_active (GTK_COMBO_BOX (self->nodes)) >= 0;

  clew_pane_enable (self, "ask", has_nodes && *value != '\0');
  /* The language partitions by an attribute, not by any expression. */
  clew_pane_enable (self, "partition", has_nodes && is_attribute (self, value));
}

/* Proposes the nodes like the selected one, and what was asked last time. */
static void
clew_query_form_map (GtkWidget *widget)
{
  ClewQueryForm *self = CLEW_QUERY_FORM (widget);
  ClewDocument *document = clew_pane_get_document (self);
  const ClewVocabulary *vocabulary = clew_document_get_vocabulary (document);
  g_autofree char *last = g_strdup (gtk_entry_get_text (self->expression));
  const char *nodes = clew_document_get_selected_name (document);

  if (nodes == NULL)
    nodes = gtk_combo_box_get_active_id (GTK_COMBO_BOX (self->nodes));
  clew_combo_fill (self->nodes, vocabulary->nodes,
                   nodes != NULL ? nodes : clew_document_get_usual_name (document));
  clew_combo_fill (self->attributes, vocabulary->attributes, NULL);
  gtk_entry_set_text (self->expression, *last != '\0' ? last : "size");
  update_actions (self);
  GTK_WIDGET_CLASS (clew_query_form_parent_class)->map (widget);
}

static void
clew_query_form_init (ClewQueryForm *self)
{
  static const GActionEntry actions[] = {
    { "ask", ask_activated, "s" },
    { "partition", ask_activated, "s" },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "query", actions, G_N_ELEMENTS (actions));
  clew_set_accessible_name (self->nodes, _ ("Nodes"));
  clew_set_accessible_name (self->expression, _ ("Attribute"));
}

static void
clew_query_form_class_init (ClewQueryFormClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->map = clew_query_form_map;
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/query-form.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewQueryForm, nodes);
  gtk_widget_class_bind_template_child (widget_class, ClewQueryForm, attributes);
  gtk_widget_class_bind_template_child (widget_class, ClewQueryForm, expression);
  gtk_widget_class_bind_template_callback (widget_class, update_actions);
}
