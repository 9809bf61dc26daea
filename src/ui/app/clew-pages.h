/* The table of the window's pages, from which come their tabs and their shortcuts. */
#pragma once

#include "clew-pane.h"

typedef struct
{
  const char *name;  /* the target of win.page; saved windows store it */
  const char *title; /* untranslated */
  const char *shortcut;
  GType (*get_type) (void); /* of a ClewPane */
} ClewPageInfo;

/* It ends with a row that has no name. */
extern const ClewPageInfo clew_pages[];

/* Adds one of each page to @stack. */
void clew_pages_create (GtkStack *stack, ClewDocument *document);
