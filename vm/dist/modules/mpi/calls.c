// Each call: comparing its terms with the other ranks', and then moving its data.
#include "base/clock.h"
#include "base/memory.h"
#include "vm/dist/modules/mpi/job.h"

#include <limits.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

static const double patience = 0.05; // seconds of spinning, before a rank sleeps and joins a census
enum { NAP_MICROSECONDS = 200 };

enum { TAG_OFFER, TAG_DEMAND, TAG_DATA };

// One turn of a wait with no data on the move. False if it must be given up.
static bool idle(job *j, double since, const stop_flag *stop) {
  if (clock_seconds() - since < patience) {
    sched_yield();
    return true;
  }
  usleep(NAP_MICROSECONDS);
  return (!stop || stop_check(stop, &j->failure)) &&
         census_poll(&j->census, &j->state, &j->failure);
}

static bool has_ended(MPI_Request *request) {
  int ended = false;
  MPI_Test(request, &ended, MPI_STATUS_IGNORE);
  return ended;
}

static bool check_terms(const dist_terms *a, int a_rank, const dist_terms *b, int b_rank,
                        error_info *error) {
  if (strcmp(a->name, b->name) != 0)
    return error_set(error, ERROR_INVALID, "rank %d called %s, but rank %d called %s", a_rank + 1,
                     a->name, b_rank + 1, b->name);
  if (a->type.dtype != b->type.dtype || !shape_equal(&a->type.shape, &b->type.shape))
    return error_set(error, ERROR_INVALID,
                     "the ranks' arrays differ: rank %d has %s of shape %s, and rank %d has %s of "
                     "shape %s",
                     a_rank + 1, dtype_name(a->type.dtype), shape_text(&a->type.shape).text,
                     b_rank + 1, dtype_name(b->type.dtype), shape_text(&b->type.shape).text);
  return (a->motion == b->motion && a->root == b->root) ||
         error_set(error, ERROR_INVALID, "ranks %d and %d are at different steps of %s", a_rank + 1,
                   b_rank + 1, a->name);
}

// MPI counts in `int`, so a large message is one item of a type of its own.
typedef struct {
  int count;
  MPI_Datatype type;
} extent;

static extent extent_of(size_t bytes) {
  enum { BLOCK = 1 << 30 };
  if (bytes <= INT_MAX) return (extent){(int)bytes, MPI_BYTE};
  MPI_Datatype block, whole;
  MPI_Type_contiguous(BLOCK, MPI_BYTE, &block);
  MPI_Type_create_struct(2, (int[]){(int)(bytes / BLOCK), (int)(bytes % BLOCK)},
                         (MPI_Aint[]){0, (MPI_Aint)(bytes - bytes % BLOCK)},
                         (MPI_Datatype[]){block, MPI_BYTE}, &whole);
  MPI_Type_commit(&whole);
  MPI_Type_free(&block);
  return (extent){1, whole};
}

static void extent_free(extent e) {
  if (e.type != MPI_BYTE) MPI_Type_free(&e.type);
}

static void move_together(const job *j, const dist_call *call) {
  dist_motion motion = call->terms.motion;
  size_t bytes = array_type_bytes(&call->terms.type);
  if (motion == DIST_AGREE || !bytes) return;
  extent e = extent_of(motion == DIST_DEAL ? bytes / (size_t)j->group.size : bytes);
  if (motion == DIST_BROADCAST) {
    if (j->group.rank == call->terms.root) memcpy(call->out, call->in, bytes);
    MPI_Bcast(call->out, e.count, e.type, call->terms.root, j->ranks);
  } else {
    (motion == DIST_DEAL ? MPI_Alltoall : MPI_Allgather)(call->in, e.count, e.type, call->out,
                                                         e.count, e.type, j->ranks);
  }
  extent_free(e);
}

static bool collective(job *j, const dist_call *call, error_info *error) {
  j->state.is_collective = true;
  j->state.collectives++;
  MPI_Request request;
  MPI_Iallgather(&j->own, sizeof j->own, MPI_BYTE, j->others, sizeof j->own, MPI_BYTE, j->ranks,
                 &request);
  for (double since = clock_seconds(); !has_ended(&request);)
    if (!idle(j, since, call->stop)) return false;
  for (int i = 1; i < j->group.size; i++)
    if (!check_terms(&j->others[0], 0, &j->others[i], i, error)) return false;
  move_together(j, call);
  return true;
}

// One direction of an exchange. Each end tells the other its terms. Then the data goes, or none if
// they differ, by a synchronous send, so that neither end is idle before the other has its terms.
typedef struct {
  bool sends;
  int32_t *awaited; // the other end in the rank's state, until its terms have come
  dist_terms *theirs;
  MPI_Request told, heard, data;
} link_end;

static void begin_link(job *j, link_end *l) {
  l->told = l->heard = l->data = MPI_REQUEST_NULL;
  if (*l->awaited == NO_RANK) return;
  MPI_Irecv(l->theirs, sizeof j->own, MPI_BYTE, *l->awaited, l->sends ? TAG_DEMAND : TAG_OFFER,
            j->ranks, &l->heard);
  MPI_Isend(&j->own, sizeof j->own, MPI_BYTE, *l->awaited, l->sends ? TAG_OFFER : TAG_DEMAND,
            j->ranks, &l->told);
}

// False if the terms have come, and differ.
static bool advance_link(const job *j, link_end *l, const dist_call *call, error_info *error) {
  int other = *l->awaited;
  if (other == NO_RANK || !has_ended(&l->heard)) return true;
  *l->awaited = NO_RANK;
  bool agrees = check_terms(&j->own, j->group.rank, l->theirs, other, error);
  extent e = extent_of(agrees ? array_type_bytes(&j->own.type) : 0);
  if (l->sends)
    MPI_Issend(call->in, e.count, e.type, other, TAG_DATA, j->ranks, &l->data);
  else
    MPI_Irecv(call->out, e.count, e.type, other, TAG_DATA, j->ranks, &l->data);
  extent_free(e);
  return agrees;
}

static bool exchange(job *j, const dist_call *call, error_info *error) {
  j->state.to = call->to;
  j->state.from = call->from;
  link_end links[] = {{true, &j->state.to, &j->others[0]}, {false, &j->state.from, &j->others[1]}};
  for (int i = 0; i < 2; i++) begin_link(j, &links[i]);
  bool agrees = true;
  for (double since = clock_seconds();;) {
    bool is_moving = false;
    for (int i = 0; i < 2; i++) {
      agrees &= advance_link(j, &links[i], call, error);
      is_moving |= !has_ended(&links[i].data);
    }
    if (is_moving) continue;
    if (j->state.to == NO_RANK && j->state.from == NO_RANK) break;
    if (!idle(j, since, call->stop)) return false;
  }
  for (int i = 0; i < 2; i++) MPI_Wait(&links[i].told, MPI_STATUS_IGNORE);
  return agrees;
}

static void begin_call(job *j, const dist_terms *terms) {
  j->own = *terms;
  j->state = (rank_state){"", j->state.calls + 1, j->state.collectives, NO_RANK, NO_RANK};
  memcpy(j->state.name, terms->name, sizeof terms->name);
}

bool job_move(job *j, const dist_call *call, error_info *error) {
  if (j->failure.code)
    return error_set(error, ERROR_INVALID, "the ranks have been out of step since this error: %s",
                     j->failure.message);
  begin_call(j, &call->terms);
  bool done = (call->terms.motion == DIST_EXCHANGE ? exchange : collective)(j, call, error);
  if (j->failure.code) *error = j->failure;
  return done;
}

void job_finish(job *j) {
  if (j->failure.code) return;
  begin_call(j, &(dist_terms){0});
  j->state.has_finished = true;
  while (idle(j, -patience, NULL)) continue;
}
