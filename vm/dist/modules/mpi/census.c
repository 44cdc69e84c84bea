// The census.
#include "vm/dist/modules/mpi/census.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

enum { MOST_DESCRIBED = 8 };

bool census_open(census *c, MPI_Comm ranks) {
  *c = (census){.request = MPI_REQUEST_NULL};
  if (MPI_Comm_dup(ranks, &c->ranks) || MPI_Comm_size(ranks, &c->size)) return false;
  c->latest = memory_zeroed(sizeof(rank_state) * (size_t)c->size);
  c->previous = memory_zeroed(sizeof(rank_state) * (size_t)c->size);
  return c->latest && c->previous;
}

static bool can_go_on(const census *c) {
  int64_t begun_by_all = INT64_MAX;
  for (int i = 0; i < c->size; i++) begun_by_all = MIN(begun_by_all, c->latest[i].collectives);
  for (int i = 0; i < c->size; i++) {
    const rank_state *s = &c->latest[i];
    if (s->is_collective && s->collectives <= begun_by_all) return true;
    if (s->to != NO_RANK && c->latest[s->to].from == i) return true;
  }
  return false;
}

static void describe(text *out, const rank_state *s) {
  if (s->has_finished) {
    text_printf(out, "has finished");
    return;
  }
  text_printf(out, "waits in %s", s->name);
  if (s->to != NO_RANK) text_printf(out, " to send to %d", s->to + 1);
  if (s->from != NO_RANK)
    text_printf(out, "%s to receive from %d", s->to != NO_RANK ? " and" : "", s->from + 1);
}

static bool are_alike(const rank_state *a, const rank_state *b) {
  return a->has_finished == b->has_finished && a->to == b->to && a->from == b->from &&
         !strcmp(a->name, b->name);
}

static bool report(const census *c, error_info *error) {
  text states = {0};
  for (int first = 0, end, count = 0; first < c->size && count < MOST_DESCRIBED;
       first = end, count++) {
    for (end = first + 1; end < c->size && are_alike(&c->latest[first], &c->latest[end]);) end++;
    text_printf(&states, "%s", first ? "; " : "");
    if (end - first > 1)
      text_printf(&states, "each of ranks %d to %d ", first + 1, end);
    else
      text_printf(&states, "rank %d ", end);
    describe(&states, &c->latest[first]);
  }
  error_set(error, ERROR_INVALID, "the ranks would wait for ever: %s",
            states.data ? states.data : "");
  text_free(&states);
  return false;
}

bool census_poll(census *c, const rank_state *own, error_info *error) {
  if (c->request == MPI_REQUEST_NULL) {
    c->given = *own;
    MPI_Iallgather(&c->given, sizeof *own, MPI_BYTE, c->latest, sizeof *own, MPI_BYTE, c->ranks,
                   &c->request);
  }
  int has_ended = false;
  MPI_Test(&c->request, &has_ended, MPI_STATUS_IGNORE);
  if (!has_ended) return true;
  size_t bytes = sizeof *own * (size_t)c->size;
  if (!memcmp(c->latest, c->previous, bytes) && !can_go_on(c)) return report(c, error);
  memcpy(c->previous, c->latest, bytes);
  return true;
}
