/* Work on all processors. */
#pragma once

#include "clew-base.h"

typedef void (*ClewPieceFunc) (guint32 piece, gpointer data);

/* Calls @func for each piece from 0 to before @n_pieces, and returns when all are done. */
void clew_parallel_for (guint32 n_pieces, ClewPieceFunc func, gpointer data);
