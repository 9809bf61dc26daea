#include "synthetic.h"

#include "clew-builder.h"

/* Nanoseconds. Ranks reach a step's calls at uneven times, and leave the last two together. */
#define CALL_TIME 200
#define COMPUTING_TIME 20000
#define STEP_TIME 30000
#define HOP_TIME 2000

typedef enum
{
  RECEIVE_WEST,
  RECEIVE_EAST,
  SEND_EAST,
  SEND_WEST,
  WAIT,
  REDUCE,
  SEND_TOKEN,
  RECEIVE_TOKEN,
  N_LINES,
} Line;

static const struct
{
  const char *call;
  const char *function;
  guint32 number;
} lines[N_LINES] = {
  [RECEIVE_WEST] = { "MPI_Irecv", "exchange_halos", 26 },
  [RECEIVE_EAST] = { "MPI_Irecv", "exchange_halos", 27 },
  [SEND_EAST] = { "MPI_Isend", "exchange_halos", 28 },
  [SEND_WEST] = { "MPI_Isend", "exchange_halos", 29 },
  [WAIT] = { "MPI_Waitall", "exchange_halos", 30 },
  [REDUCE] = { "MPI_Allreduce", "main", 60 },
  [SEND_TOKEN] = { "MPI_Send", "pass_token", 38 },
  [RECEIVE_TOKEN] = { "MPI_Recv", "pass_token", 40 },
};

typedef struct
{
  ClewLog *log;
  guint32 number;
  guint32 n_ranks;
  guint32 signatures[N_LINES];
  GRand *random;
} Rank;

static guint32
add_call (const Rank *rank, Line line, gint64 begin, gint64 end)
{
  guint32 call = clew_log_begin_call (rank->log, rank->signatures[line], begin);

  clew_log_end_call (rank->log, call, rank->signatures[line], end - begin, 1);
  return call;
}

static guint32
add_transfer (const Rank *rank, ClewKind kind, ClewShapeFlags flags, gint32 distance, gint32 tag)
{
  gint32 peer = (rank->number + rank->n_ranks + distance) % rank->n_ranks;

  return clew_log_add_shape (rank->log, &(ClewShape){ kind, flags, .peer = peer, tag, .size = 8 });
}

static void
exchange_halos (const Rank *rank, guint32 n_steps)
{
  const guint32 shapes[] = {
    [RECEIVE_WEST] = add_transfer (rank, CLEW_KIND_RECEIVE, CLEW_SHAPE_NONBLOCKING, -1, 1),
    [RECEIVE_EAST] = add_transfer (rank, CLEW_KIND_RECEIVE, CLEW_SHAPE_NONBLOCKING, +1, 2),
    [SEND_EAST] = add_transfer (rank, CLEW_KIND_SEND, CLEW_SHAPE_NONBLOCKING, +1, 1),
    [SEND_WEST] = add_transfer (rank, CLEW_KIND_SEND, CLEW_SHAPE_NONBLOCKING, -1, 2),
    [REDUCE] = clew_log_add_shape (
        rank->log, &(ClewShape){ CLEW_KIND_COLLECTIVE, .peer = CLEW_NO_PEER, .tag = CLEW_NO_TAG,
                                 .size = 8, .word = clew_intern ("allreduce") }),
  };

  for (gint64 start = 0; start < (gint64) n_steps * STEP_TIME; start += STEP_TIME)
    {
      gint64 time = start + g_rand_int_range (rank->random, COMPUTING_TIME / 2, COMPUTING_TIME);
      gint64 exchanged = start + (COMPUTING_TIME + STEP_TIME) / 2;
      guint32 calls[N_LINES];

      for (Line line = RECEIVE_WEST; line <= SEND_WEST; line++, time += 2 * CALL_TIME)
        calls[line] = add_call (rank, line, time, time + CALL_TIME);
      calls[WAIT] = add_call (rank, WAIT, time, exchanged);
      calls[REDUCE] = add_call (rank, REDUCE, exchanged + CALL_TIME, start + STEP_TIME);

      for (Line line = SEND_EAST; line <= SEND_WEST; line++)
        clew_log_add_event (rank->log, shapes[line], calls[line], calls[WAIT], 0);
      for (Line line = RECEIVE_WEST; line <= RECEIVE_EAST; line++)
        clew_log_add_event (rank->log, shapes[line], calls[WAIT], calls[line], calls[line]);
      clew_log_add_event (rank->log, shapes[REDUCE], calls[REDUCE], calls[REDUCE], calls[REDUCE]);
    }
}

/* Returns: @end. */
static gint64
move_token (const Rank *rank, Line line, gint64 begin, gint64 end)
{
  guint32 call = add_call (rank, line, begin, end);
  guint32 shape = line == SEND_TOKEN ? add_transfer (rank, CLEW_KIND_SEND, 0, +1, 1)
                                     : add_transfer (rank, CLEW_KIND_RECEIVE, 0, -1, 1);

  clew_log_add_event (rank->log, shape, call, call, call);
  return end;
}

static void
pass_token (const Rank *rank, guint32 n_laps)
{
  gint64 time = 0;

  for (guint32 lap = 0; lap < n_laps; lap++)
    {
      gint64 turn = ((gint64) lap * rank->n_ranks + rank->number) * HOP_TIME;

      if (rank->number > 0)
        move_token (rank, RECEIVE_TOKEN, time, turn);
      time = move_token (rank, SEND_TOKEN, turn, turn + CALL_TIME);
      if (rank->number == 0)
        move_token (rank, RECEIVE_TOKEN, time, turn + (gint64) rank->n_ranks * HOP_TIME);
    }
}

static ClewTrace *
synthesize (guint32 n_ranks, void (*run) (const Rank *rank, guint32 n_rounds), guint32 n_rounds)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (n_ranks, "synthetic");
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  ClewSignature signatures[N_LINES];

  for (Line line = 0; line < N_LINES; line++)
    {
      ClewSite site = { clew_intern ("ring.c"), clew_intern (lines[line].function),
                        .line = lines[line].number };

      signatures[line] =
          (ClewSignature){ clew_intern (lines[line].call), clew_builder_add_site (builder, &site) };
    }
  for (guint32 number = 0; number < n_ranks; number++)
    {
      Rank rank = { clew_builder_get_log (builder, number), number, n_ranks, .random = random };

      for (Line line = 0; line < N_LINES; line++)
        rank.signatures[line] = clew_log_add_signature (rank.log, &signatures[line]);
      run (&rank, n_rounds);
    }
  clew_builder_finalize_all (builder);
  return clew_builder_finish (builder, NULL, NULL);
}

ClewTrace *
clew_synthesize_ring (guint32 n_ranks, guint32 n_steps)
{
  return synthesize (n_ranks, exchange_halos, n_steps);
}

ClewTrace *
clew_synthesize_token_ring (guint32 n_ranks, guint32 n_laps)
{
  return synthesize (n_ranks, pass_token, n_laps);
}
