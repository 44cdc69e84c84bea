// The positions of the bytes that are not zero. Threads count those of each piece, and so know
// where to list them.
#include "backends/cpu/routine.h"
#include "base/memory.h"

#include <string.h>

enum { MOST_PIECES = 256, ELEMENT_WORK = 2, GROUP = 32 };

typedef struct {
  const uint8_t *a;
  int64_t *out;
  int64_t starts[MOST_PIECES + 1]; // of each piece's positions in `out`
} listing;

static int count_group(const uint8_t *a) {
  uint8_t count = 0;
  for (int i = 0; i < GROUP; i++) count += a[i] != 0;
  return count;
}

static void count_piece(void *context, piece p) {
  listing *l = context;
  int64_t count = 0, i = p.first;
  for (; i + GROUP <= p.end; i += GROUP) count += count_group(l->a + i);
  for (; i < p.end; i++) count += l->a[i] != 0;
  l->starts[p.number + 1] = count;
}

// Lists at most `room` positions from `i` up to `end`, and gives their number. Each position is
// written and then perhaps kept, since a branch on a random mask would cost far more.
static int64_t list(const uint8_t *a, int64_t i, int64_t end, int64_t *out, int64_t room) {
  int64_t found = 0;
  for (; i + GROUP <= end && found + GROUP <= room; i += GROUP) {
    if (!count_group(a + i)) continue;
#pragma GCC unroll 8
    for (int64_t j = i; j < i + GROUP; j++) {
      out[found] = j;
      found += a[j] != 0;
    }
  }
  for (; i < end && found < room; i++)
    if (a[i]) out[found++] = i;
  return found;
}

static void list_piece(void *context, piece p) {
  const listing *l = context;
  int64_t start = l->starts[p.number];
  list(l->a, p.first, p.end, l->out + start, l->starts[p.number + 1] - start);
}

static int64_t list_in_pieces(const routine *r, team t) {
  listing l = {r->a, r->out};
  int64_t length = divide_up(r->call.length, MOST_PIECES);
  team_run(t, r->call.length, length, count_piece, &l);
  for (int i = 1; i <= MOST_PIECES; i++)
    l.starts[i] = MIN(l.starts[i - 1] + l.starts[i], r->call.count);
  team_run(t, r->call.length, length, list_piece, &l);
  return l.starts[MOST_PIECES];
}

bool routine_nonzero(const routine *r) {
  team t = team_for(r->team, r->call.length * ELEMENT_WORK);
  int64_t *out = r->out, count = r->call.count;
  int64_t found = t.threads > 1 ? list_in_pieces(r, t) : list(r->a, 0, r->call.length, out, count);
  memset(out + found, 0, (size_t)(count - found) * sizeof *out);
  return true;
}
