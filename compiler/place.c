// Placement.
#include "compiler/place.h"

#include "compiler/linalg.h"

static int sole_device(device_set set) {
  return set && !(set & (set - 1)) ? __builtin_ctz(set) : DEVICE_HOST;
}

static location locate(const instruction *in, residence at, device_set users, bool pin) {
  bool is_known = pin && at.host_known;
  bool is_small = is_known && shape_count(&in->value.type.shape) <= MOST_PINNED;
  if (in->op == OP_INPUT || in->op == OP_TRANSFER) { // which compute nothing
    if (is_small) return (location){DEVICE_HOST, .is_pinned = true};
    return (location){(int16_t)(at.device == DEVICE_NONE ? sole_device(users) : at.device)};
  }
  // A device's own maths would give other bits than the host's.
  bool stays = is_small && op_is_approximate(in->op);
  if (!stays && (at.device == DEVICE_NONE || (is_known && ops[in->op].class == CLASS_VIEW))) {
    int device = sole_device(users);
    return (location){(int16_t)device, is_small && device == DEVICE_HOST, device != DEVICE_HOST};
  }
  return is_small ? (location){DEVICE_HOST, .is_pinned = true} : (location){at.device};
}

bool place_program(arena *arena, program *program, const residence *residences, bool pin,
                   error_info *error) {
  device_set *users = ARENA_NEW(arena, device_set, program->count);
  for (int i = program->count - 1; i >= 0; i--) {
    instruction *in = &program->items[i];
    if (in->op != OP_OUTPUT) in->location = locate(in, residences[i], users[i], pin);
    if (op_is_linalg(in->op) &&
        (in->location.device != DEVICE_HOST || residences[i].device > DEVICE_HOST))
      return linalg_refuse_device(error);
    // What leaves the plan or its device is kept, and so must be where a later user expects it.
    int wanted = in->op == OP_TRANSFER ? DEVICE_HOST : in->location.device;
    for (int o = 0; o < in->operand_count && in->op != OP_COUNT; o++)
      users[in->operands[o]] |= 1U << wanted;
  }
  return true;
}
