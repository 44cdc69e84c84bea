// Reading and verifying a .nbc file, which may hold any bytes at all.
#include "vm/programs/nbc.h"

#include "vm/budget.h"
#include "vm/files/input.h"
#include "vm/record.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
  vm *vm;
  vm_program *program;
  arena *arena, scratch;
  const uint8_t *start, *end;
  byte_reader at, lines, numbers, code;
  VEC(array_type) constants;
  VEC(int) files;
  site site; // of the lines' current run
  uint64_t run;
  int statements; // so far
} reader;

static bool malformed(const reader *r, const char *part) {
  return error_set(&r->vm->error, ERROR_INVALID, "it is malformed: %s", part);
}

static bool take_string(byte_reader *from, byte_reader *string) {
  int length;
  if (!bytecode_take_count(from, &length)) return false;
  *string = (byte_reader){from->at, from->at + length};
  from->at += length;
  return true;
}

// Names appear in messages, so they have no control codes.
static const char *take_name(reader *r) {
  byte_reader name;
  if (!take_string(&r->at, &name) || name.end - name.at > NBC_LONGEST_NAME) return NULL;
  char *copy = ARENA_NEW(r->arena, char, name.end - name.at + 1);
  for (char *to = copy; name.at < name.end; *to++ = (char)*name.at++)
    if (*name.at < ' ' || *name.at == 0x7f) return NULL;
  return copy;
}

static bool take_type(reader *r, int names, array_type *type) {
  uint64_t code, rank;
  if (!bytecode_take_number(&r->at, &code) || code >= DTYPE_COUNT ||
      !bytecode_take_number(&r->at, &rank) || rank > MAX_RANK)
    return false;
  *type = (array_type){(dtype)code, {(int)rank}};
  for (int64_t *size = type->shape.sizes; size < type->shape.sizes + rank; size++) {
    if (!bytecode_take_signed(&r->at, size) || *size < -names) return false;
    if (*size < 0) *size = free_size((int)(-1 - *size));
  }
  return shape_check_free(&type->shape, &r->vm->error);
}

static bool take_structure(reader *r, structure *s, int *arrays) {
  byte_reader bytes;
  if (!take_string(&r->at, &bytes)) return false;
  s->size = (size_t)(bytes.end - bytes.at);
  s->bytes = arena_copy(r->arena, bytes.at, s->size);
  *arrays = structure_check(*s);
  return *arrays >= 0 && *arrays <= MIN(r->at.end - r->at.at, MOST_STATEMENTS);
}

static bool take_arguments(reader *r, vm_program *p) {
  if (!bytecode_take_count(&r->at, &p->size_count) || p->size_count > MOST_SIZE_NAMES) return false;
  const char **names = ARENA_NEW(r->arena, const char *, p->size_count);
  for (int i = 0; i < p->size_count; i++)
    if (!(names[i] = take_name(r))) return false;
  p->size_names = names;
  if (!take_structure(r, &p->arguments, &p->argument_count)) return false;
  array_type *types = ARENA_NEW(r->arena, array_type, p->argument_count);
  for (int i = 0; i < p->argument_count; i++)
    if (!take_type(r, p->size_count, &types[i])) return false;
  p->argument_types = types;
  return true;
}

static bool take_other_inputs(reader *r, vm_program *p) {
  int count;
  if (!bytecode_take_count(&r->at, &p->seed_count) || p->seed_count > MOST_STATEMENTS) return false;
  uint64_t *draws = ARENA_NEW(r->arena, uint64_t, p->seed_count);
  for (int i = 0; i < p->seed_count; i++)
    if (!bytecode_take_number(&r->at, &draws[i])) return false;
  p->draws = draws;
  if (!bytecode_take_count(&r->at, &count) || count > MOST_STATEMENTS) return false;
  for (array_type type; r->constants.count < count; ARENA_PUSH(&r->scratch, r->constants, type))
    if (!take_type(r, 0, &type)) return false;
  return true;
}

static bool take_results(reader *r, vm_program *p) {
  if (!take_structure(r, &p->results, &p->result_count)) return false;
  bool *weak = ARENA_NEW(r->arena, bool, p->result_count);
  for (int i = 0; i < p->result_count; i++) {
    uint64_t flag;
    if (!bytecode_take_number(&r->at, &flag) || flag > 1) return false;
    weak[i] = flag;
  }
  p->weak_results = weak;
  return true;
}

static bool take_files(reader *r) {
  int count;
  if (!bytecode_take_count(&r->at, &count) || count > NBC_MOST_FILES)
    return malformed(r, "its source files");
  site caller = r->vm->site;
  while (r->files.count < count) {
    const char *name = take_name(r);
    if (!name) return malformed(r, "its source files");
    if (!vm_set_site(r->vm, name, 0)) return false;
    int file = r->vm->site.file;
    r->vm->site = caller;
    ARENA_PUSH(&r->scratch, r->files, file);
  }
  return true;
}

static bool take_site(reader *r, site *where) {
  uint64_t file, line;
  if (!r->run) {
    if (!bytecode_take_number(&r->lines, &r->run) || !r->run ||
        !bytecode_take_number(&r->lines, &file) || file >= (uint64_t)r->files.count ||
        !bytecode_take_number(&r->lines, &line) || line > INT32_MAX)
      return malformed(r, "its line table");
    r->site = (site){r->files.items[file], (int)line};
  }
  r->run--;
  *where = r->site;
  return true;
}

static bool take_number(reader *r, statement *s) {
  if ((uint64_t)s->attributes[0] >= DTYPE_COUNT) return true; // which body_add refuses
  dtype type = (dtype)s->attributes[0];
  if (r->numbers.end - r->numbers.at < dtype_size(type)) return malformed(r, "its numbers");
  scalar bits = 0;
  memcpy(&bits, r->numbers.at, (size_t)dtype_size(type));
  r->numbers.at += dtype_size(type);
  s->number = scalar_load(type, &bits, 0);
  return true;
}

static bool invalid(const reader *r, int statement, const char *why) {
  return error_set(&r->vm->error, ERROR_INVALID, "invalid bytecode at instruction %d: %s",
                   statement, why);
}

// The recursion is at most MOST_NESTING deep.
static const body *take_body(reader *r, int depth) {
  int count;
  body *b = ARENA_NEW(r->arena, body, 1);
  if (!bytecode_take_count(&r->code, &count))
    return invalid(r, r->statements, "it is cut short"), NULL;
  while (b->statements.count < count) {
    instruction in;
    int number = r->statements++;
    const char *fault = bytecode_take(r->arena, &r->code, b->statements.count, &in);
    if (!fault && in.op == OP_TRANSFER) fault = "a file names no device";
    if (!fault && op_bodies(in.op) && depth == MOST_NESTING)
      fault = "control flow is nested too deeply: the limit is 16";
    if (fault) return invalid(r, number, fault), NULL;
    statement s = {in.op,       in.operand_count, in.attribute_count,
                   in.operands, in.attributes,    .device = DEVICE_NONE};
    if (!take_site(r, &s.site) || (s.op == OP_PARAMETER && !take_number(r, &s))) return NULL;
    for (int side = 0; side < op_bodies(s.op); side++)
      if (!(s.bodies[side] = take_body(r, depth + 1))) return NULL;
    error_info cause;
    if (!body_add(r->arena, b, &s, &cause)) return invalid(r, number, cause.message), NULL;
  }
  return b;
}

static bool is_spent(byte_reader bytes) { return bytes.at == bytes.end; }

static bool take_description(reader *r, vm_program *p) {
  if (!take_arguments(r, p)) return malformed(r, "its arguments");
  if (!take_other_inputs(r, p)) return malformed(r, "its seeds or constants");
  if (!take_results(r, p)) return malformed(r, "its results");
  if (!take_files(r)) return false;
  if (!take_string(&r->at, &r->lines) || !take_string(&r->at, &r->numbers) ||
      !take_string(&r->at, &r->code))
    return malformed(r, "its code is cut short, or passes the limit of 64 MiB");
  if (!(p->body = take_body(r, 0))) return false;
  if (!is_spent(r->code) || !is_spent(r->numbers) || !is_spent(r->lines) || r->run)
    return malformed(r, "its code, numbers and lines do not end together");
  return (p->body->inputs == p->argument_count + p->seed_count + r->constants.count &&
          p->body->outputs == p->result_count) ||
         malformed(r, "its code does not match its arguments and results");
}

// Every size is checked against the file's before any memory is taken.
static bool take_constants(reader *r, vm_program *p) {
  vm *vm = r->vm;
  size_t first = (size_t)(r->at.at - r->start), size = (size_t)(r->end - r->start), at = first;
  VEC_EACH (type, r->constants)
    if (at <= size) at = round_up(at, NBC_ALIGNMENT) + array_type_bytes(type);
  if (at != size) return malformed(r, "its constants do not end where it does");
  if (!VEC_RESERVE(p->constants, r->constants.count)) return error_no_memory(&vm->error);
  at = first;
  VEC_EACH (type, r->constants) {
    int before = vm->temporaries.count;
    node *n = record_array(vm, type);
    if (!n) return false;
    (p->constants.items[p->constants.count++] = n)->references++;
    node_drop_temporaries(vm, before);
    at = round_up(at, NBC_ALIGNMENT);
    uint8_t *data = memcpy(n->buffer->copies[DEVICE_HOST], r->start + at, node_bytes(n));
    for (size_t i = 0; type->dtype == DTYPE_BOOL && i < n->buffer->bytes; i++)
      data[i] = data[i] != 0;
    at += node_bytes(n);
  }
  return true;
}

static bool take_program(void *context) {
  reader *r = context;
  vm_program *p = r->program;
  if (!take_description(r, p) || !take_constants(r, p)) return false;
  unfolding unused;
  unfold_request request = {.types = p->argument_types, .free_sizes = p->size_count};
  if (program_unfold(r->vm, &r->scratch, p, request, &unused)) return true;
  error_info cause = r->vm->error;
  return error_set(&r->vm->error, ERROR_INVALID, "invalid bytecode: %s", cause.message);
}

// `size` is the file's, of which `bytes` has at least the header or else the whole.
static bool check_header(const void *bytes, uint64_t size, error_info *error) {
  nbc_header h = {0};
  if (!size) return error_set(error, ERROR_INVALID, "it is empty");
  memcpy(&h, bytes, MIN(size, sizeof h));
  if (memcmp(h.magic, NBC_MAGIC, MIN(size, sizeof h.magic)) != 0)
    return error_set(error, ERROR_INVALID,
                     memcmp(h.magic, NBC_MAGIC, 4) != 0
                         ? "it is not a Neap program: np.export and 'neap compile' write those"
                         : "it is damaged, as by a copy that changed its line ends");
  if (size < sizeof h) return error_truncated(error, "header");
  if (h.version > NBC_VERSION)
    return error_set(error, ERROR_INVALID,
                     "it is from a newer release: its format is version %" PRIu32
                     ", and Neap " NEAP_VERSION " reads up to version %d",
                     h.version, NBC_VERSION);
  if (h.version == 0 || h.flags || h.size < sizeof h)
    return error_set(error, ERROR_INVALID, "it is damaged: its header is not valid");
  if (h.size != size)
    return error_set(error, ERROR_INVALID,
                     "it is %s: it has %" PRIu64 " bytes, and should have %" PRIu64,
                     size < h.size ? "truncated" : "damaged", size, h.size);
  return size <= NBC_LARGEST ||
         error_set(error, ERROR_INVALID, "it is too large: the limit is 16 GiB");
}

vm_program *program_read(vm *vm, const void *bytes, size_t size) {
  if (!check_header(bytes, size, &vm->error)) return NULL;
  nbc_header header;
  memcpy(&header, bytes, sizeof header);
  const uint8_t *start = bytes, *rest = start + sizeof header;
  if (hash_bytes(rest, size - sizeof header) != header.checksum) {
    error_set(&vm->error, ERROR_INVALID, "it is damaged: its checksum is wrong");
    return NULL;
  }
  vm_program *p = memory_zeroed(sizeof *p);
  if (!p) {
    error_no_memory(&vm->error);
    return NULL;
  }
  reader r = {vm,
              p,
              &p->arena,
              {0},
              start,
              start + size,
              {rest, rest + MIN(size - sizeof header, NBC_LONGEST_DESCRIPTION)}};
  bool done = arena_guard(r.arena, &r.scratch, take_program, &r, &vm->error);
  arena_free(&r.scratch);
  budget_count_program(vm, &p->arena, 1);
  if (!done) program_free(vm, p);
  return done ? p : NULL;
}

// The header is checked before the rest is read. A pipe is taken at its header's word.
static vm_program *load_open(vm *vm, FILE *file) {
  struct stat status;
  nbc_header header = {0};
  size_t got = fread(&header, 1, sizeof header, file);
  if (ferror(file) || fstat(fileno(file), &status) != 0) {
    error_from_errno(&vm->error, errno);
    return NULL;
  }
  uint64_t size = got < sizeof header       ? got
                  : S_ISREG(status.st_mode) ? (uint64_t)status.st_size
                                            : MAX(header.size, sizeof header);
  if (!check_header(&header, size, &vm->error)) return NULL;
  char *bytes = memory_allocate(size);
  if (!bytes) {
    error_no_memory(&vm->error);
    return NULL;
  }
  memcpy(bytes, &header, got);
  got += fread(bytes + got, 1, size - got, file);
  vm_program *p = NULL;
  if (ferror(file))
    error_from_errno(&vm->error, errno);
  else
    p = program_read(vm, bytes, got);
  memory_free(bytes);
  return p;
}

vm_program *program_load(vm *vm, const char *path) {
  trace_activity previous = trace_begin(vm->trace, TRACE_LOAD, "read a file");
  FILE *file = fopen(path, "rbe");
  if (!file) error_from_errno(&vm->error, errno);
  vm_program *p = file ? load_open(vm, file) : NULL;
  if (file) fclose(file);
  trace_end(vm->trace, &previous);
  if (!p) error_name_file(&vm->error, "load", path);
  return p;
}
