// A libFuzzer target: it loads, verifies, prints, plans and runs any bytes as a .nbc file.
// scripts/fuzz builds and starts it.
#include "vm/api/program.h"
#include "vm/programs/nbc.h"

#include <stdlib.h>
#include <string.h>

enum { MEMORY_LIMIT = 32 << 20, LARGEST_ARGUMENT = 1 << 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

// With no pool, the sanitizer knows each buffer's own bounds.
static neap_vm *open_vm(const char *disable) {
  neap_options options = NEAP_OPTIONS_INIT;
  options.threads = 1;
  options.jit = "never";
  options.disable = disable;
  options.memory_limit = MEMORY_LIMIT;
  options.time_limit = 0.05;
  neap_vm *vm;
  if (neap_open(&options, &vm) != NEAP_OK) abort();
  return vm;
}

// The size and the checksum are made right, so that the rest is reached.
static neap_program *load(neap_vm *vm, const uint8_t *data, size_t size) {
  uint8_t *bytes = memcpy(malloc(size + !size), data, size);
  nbc_header header;
  if (size >= sizeof header) {
    memcpy(&header, bytes, sizeof header);
    header.size = size;
    header.checksum = hash_bytes(bytes + sizeof header, size - sizeof header);
    memcpy(bytes, &header, sizeof header);
  }
  neap_program *program;
  neap_program_read(vm, bytes, size, &program);
  free(bytes);
  return program;
}

// Each free size is `size`. The bytes are small integers at any width, which make valid indices.
static neap_array *make_argument(neap_vm *vm, const neap_program *program, int index,
                                 int64_t size) {
  static uint8_t data[LARGEST_ARGUMENT];
  array_type type = program->program->argument_types[index];
  for (int i = 0; i < type.shape.rank; i++)
    if (size_is_free(type.shape.sizes[i])) type.shape.sizes[i] = size;
  error_info unused;
  if (!shape_check(&type.shape, &unused) || array_type_bytes(&type) > sizeof data) return NULL;
  for (size_t i = 0; i < array_type_bytes(&type); i++) data[i] = i % 8 ? 0 : 1 + i / 8 % 2;
  neap_array *array;
  neap_array_copy(vm, data, (neap_dtype)type.dtype, type.shape.rank, type.shape.sizes, &array);
  return array;
}

static void run(neap_vm *vm, neap_program *program, int64_t size) {
  int count = neap_program_argument_count(program), made = neap_program_result_count(program);
  neap_array **arrays = (neap_array **)calloc((size_t)count + (size_t)made + 1, sizeof *arrays);
  for (int i = 0; i < count; i++) arrays[i] = make_argument(vm, program, i, size);
  neap_program_run(program, arrays, count, arrays + count, made);
  for (int i = 0; i < count + made; i++) neap_array_free(arrays[i]);
  free((void *)arrays);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const passes[] = {"reuse", "reuse", "fold", "fuse"};
  static const int64_t sizes[] = {0, 1, 2, 7, 70, 1100};
  uint64_t choice = hash_bytes(data, size);
  neap_vm *vm = open_vm(passes[choice % COUNT_OF(passes)]);
  neap_program *program = load(vm, data, size);
  if (program) {
    text listing = {0};
    program_print(vm->vm, program->program, &listing);
    text_free(&listing);
    run(vm, program, 3);
    run(vm, program, sizes[(choice >> 8) % COUNT_OF(sizes)]);
  }
  neap_program_free(program);
  neap_close(vm);
  return 0;
}

static int below(unsigned *seed, int limit) { return limit > 0 ? rand_r(seed) % limit : 0; }

static int64_t some_number(unsigned *seed) {
  static const int64_t edges[] = {INT64_MIN, INT64_MAX, INT32_MAX, MAX_ELEMENTS,   1LL << 32,
                                  255,       64,        1000,      FREE_UNNUMBERED};
  return below(seed, 8) ? below(seed, 16) - 3 : edges[below(seed, COUNT_OF(edges))];
}

// Changes one statement, here or in a body inside. The lists have room for any op's parts.
static void change_statement(const body *b, unsigned *seed) {
  static int operands[8];
  static int64_t attributes[8];
  int index = below(seed, b->statements.count);
  statement *s = b->statements.count ? &b->statements.items[index] : NULL;
  opcode op = (opcode)below(seed, OP_LIMIT);
  if (!s) return;
  if (op_bodies(s->op) && below(seed, 4)) {
    change_statement(s->bodies[below(seed, op_bodies(s->op))], seed);
  } else if (s->op == OP_PARAMETER && below(seed, 2)) {
    s->number = (scalar)some_number(seed);
  } else if (s->operand_count && below(seed, 2)) {
    s->operands[below(seed, s->operand_count)] = below(seed, index);
  } else if (s->attribute_count && s->op != OP_PARAMETER && below(seed, 2)) {
    s->attributes[below(seed, s->attribute_count)] = some_number(seed);
  } else if (ops[op].name && !op_bodies(op) && op != OP_PARAMETER && index) {
    for (int i = 0; i < 8; i++) {
      operands[i] = i < s->operand_count ? s->operands[i] : below(seed, index);
      attributes[i] = below(seed, 2) ? below(seed, 2) : some_number(seed);
    }
    *s = (statement){op,
                     ops[op].operands == VARIES ? 1 + below(seed, 4) : ops[op].operands,
                     ops[op].attributes == VARIES ? below(seed, 4) : ops[op].attributes,
                     operands,
                     attributes,
                     .site = s->site};
  }
}

static void change_argument(const vm_program *p, unsigned *seed) {
  if (!p->argument_count) return;
  shape *of = (shape *)&p->argument_types[below(seed, p->argument_count)].shape;
  if (of->rank) of->sizes[below(seed, of->rank)] = below(seed, 4) ? below(seed, 6) : 40;
}

// Changing bytes seldom leaves the lengths and tables in step, so most changes are to a loaded
// program, which is then written again.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  static neap_vm *vm;
  if (!below(&seed, 3)) return LLVMFuzzerMutate(data, size, room);
  if (!vm) vm = open_vm(NULL);
  neap_program *program = load(vm, data, size);
  text file = {0};
  if (program && below(&seed, 8))
    change_statement(program->program->body, &seed);
  else if (program)
    change_argument(program->program, &seed);
  bool is_written = program && nbc_write(vm->vm, program->program, &file) && file.length <= room;
  if (is_written) memcpy(data, file.data, size = file.length);
  text_free(&file);
  neap_program_free(program);
  return is_written ? size : LLVMFuzzerMutate(data, size, room);
}
