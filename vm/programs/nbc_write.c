// Writing a program as a .nbc file.
#include "vm/programs/nbc.h"

#include "vm/files/input.h"
#include "vm/replace.h"
#include "vm/residency.h"

#include <string.h>

static bool end_run(nbc_code *c) {
  int file = 0;
  while (file < c->files.count && c->files.items[file] != c->site.file) file++;
  return !c->run || ((file < c->files.count || VEC_PUSH(c->files, c->site.file)) &&
                     bytecode_put_number(&c->lines, (uint64_t)c->run) &&
                     bytecode_put_number(&c->lines, (uint64_t)file) &&
                     bytecode_put_number(&c->lines, (uint64_t)MAX(c->site.line, 0)));
}

static bool put_site(nbc_code *c, site where) {
  if (where.file != c->site.file || where.line != c->site.line) {
    if (!end_run(c)) return false;
    c->site = where;
    c->run = 0;
  }
  c->run++;
  return true;
}

// A file names no device, so to let data in is only to copy it.
static bool put_statement(nbc_code *c, const statement *s, int index) {
  int *distances = memory_allocate(sizeof(int) * (size_t)(s->operand_count + 1));
  for (int i = 0; i < s->operand_count && distances; i++) distances[i] = index - s->operands[i];
  bool enters = s->op == OP_TRANSFER;
  bool done = distances && put_site(c, s->site) &&
              bytecode_put(&c->code, enters ? OP_COPY : s->op, distances, s->operand_count,
                           s->attributes, enters ? 0 : s->attribute_count);
  memory_free(distances);
  for (int i = 0; s->op == OP_PARAMETER && i < dtype_size((dtype)s->attributes[0]); i++)
    done = done && VEC_PUSH(c->numbers, (uint8_t)(s->number >> 8 * i));
  return done;
}

// The recursion is at most MOST_NESTING deep.
static bool put_body(vm *vm, nbc_code *c, const body *b) {
  if (!bytecode_put_number(&c->code, (uint64_t)b->statements.count))
    return error_no_memory(&vm->error);
  for (int i = 0; i < b->statements.count; i++) {
    const statement *s = &b->statements.items[i];
    if (s->op == OP_TRANSFER && !s->attributes[0])
      return error_set(&vm->error, ERROR_INVALID,
                       "a file names no device, but %s:%d moves an array with :to",
                       vm_file_name(vm, s->site), s->site.line);
    if (!put_statement(c, s, i)) return error_no_memory(&vm->error);
    for (int side = 0; side < op_bodies(s->op); side++)
      if (!put_body(vm, c, s->bodies[side])) return false;
  }
  return true;
}

bool nbc_encode(vm *vm, const body *b, nbc_code *result) {
  *result = (nbc_code){0};
  return put_body(vm, result, b) && (end_run(result) || error_no_memory(&vm->error));
}

void nbc_code_free(nbc_code *c) {
  VEC_FREE(c->code);
  VEC_FREE(c->numbers);
  VEC_FREE(c->lines);
  VEC_FREE(c->files);
}

static bool put_type(byte_vec *out, const array_type *type) {
  bool done =
      bytecode_put_number(out, type->dtype) && bytecode_put_number(out, (uint64_t)type->shape.rank);
  for (int i = 0; i < type->shape.rank; i++) {
    int64_t size = type->shape.sizes[i];
    done = done && bytecode_put_signed(out, size_is_free(size) ? -1 - free_number(size) : size);
  }
  return done;
}

static bool put_name(byte_vec *out, const char *name) {
  size_t length = MIN(strlen(name), NBC_LONGEST_NAME);
  if (!bytecode_put_string(out, name, length)) return false;
  for (uint8_t *at = out->items + out->count - length; length--; at++)
    if (*at < ' ' || *at == 0x7f) *at = '?';
  return true;
}

static bool put_description(const vm *vm, byte_vec *out, const vm_program *p, const nbc_code *c) {
  bool done = bytecode_put_number(out, (uint64_t)p->size_count);
  for (int i = 0; i < p->size_count; i++) done = done && put_name(out, p->size_names[i]);
  done = done && bytecode_put_string(out, p->arguments.bytes, p->arguments.size);
  for (int i = 0; i < p->argument_count; i++) done = done && put_type(out, &p->argument_types[i]);
  done = done && bytecode_put_number(out, (uint64_t)p->seed_count);
  for (int i = 0; i < p->seed_count; i++) done = done && bytecode_put_number(out, p->draws[i]);
  done = done && bytecode_put_number(out, (uint64_t)p->constants.count);
  VEC_EACH (constant, p->constants) done = done && put_type(out, &(*constant)->value.type);
  done = done && bytecode_put_string(out, p->results.bytes, p->results.size);
  for (int i = 0; i < p->result_count; i++)
    done = done && bytecode_put_number(out, p->weak_results[i]);
  done = done && bytecode_put_number(out, (uint64_t)c->files.count);
  VEC_EACH (file, c->files) done = done && put_name(out, vm_file_name(vm, (site){*file}));
  return done && bytecode_put_string(out, c->lines.items, (size_t)c->lines.count) &&
         bytecode_put_string(out, c->numbers.items, (size_t)c->numbers.count) &&
         bytecode_put_string(out, c->code.items, (size_t)c->code.count);
}

static bool write_description(vm *vm, const vm_program *p, text *file) {
  nbc_code code;
  byte_vec out = {0};
  bool done = nbc_encode(vm, p->body, &code) &&
              (put_description(vm, &out, p, &code) || error_no_memory(&vm->error));
  if (done && (out.count > NBC_LONGEST_DESCRIPTION || code.files.count > NBC_MOST_FILES))
    done = error_set(&vm->error, ERROR_INVALID,
                     "the program is too large: the limits are 64 MiB of code and %d source files",
                     NBC_MOST_FILES);
  if (done) text_append(file, (const char *)out.items, (size_t)out.count);
  nbc_code_free(&code);
  VEC_FREE(out);
  return done;
}

static bool write_constants(vm *vm, const vm_program *p, text *file) {
  static const char padding[NBC_ALIGNMENT];
  uint64_t size = file->length;
  VEC_EACH (constant, p->constants) {
    size = round_up(size, NBC_ALIGNMENT) + node_bytes(*constant);
    if (size > NBC_LARGEST)
      return error_set(&vm->error, ERROR_INVALID,
                       "the constants are too large: the limit for a file is 16 GiB");
  }
  VEC_EACH (constant, p->constants) {
    if (!residency_read(vm, *constant)) return false;
    text_append(file, padding, round_up(file->length, NBC_ALIGNMENT) - file->length);
    text_append(file, node_data(*constant), node_bytes(*constant));
  }
  return true;
}

bool nbc_write(vm *vm, const vm_program *p, text *file) {
  nbc_header header = {.version = NBC_VERSION};
  memcpy(header.magic, NBC_MAGIC, sizeof header.magic);
  text_append(file, (const char *)&header, sizeof header);
  if (!write_description(vm, p, file) || !write_constants(vm, p, file)) return false;
  if (file->failed) return error_no_memory(&vm->error);
  header.size = file->length;
  header.checksum = hash_bytes(file->data + sizeof header, file->length - sizeof header);
  memcpy(file->data, &header, sizeof header);
  return true;
}

static int fill(int file, void *context) {
  const text *contents = context;
  return write_part(file, (file_part){contents->data, contents->length});
}

bool program_save(vm *vm, const vm_program *p, const char *path) {
  text file = {0};
  bool done = nbc_write(vm, p, &file);
  int failure = done ? replace_file_by(path, fill, &file) : 0;
  text_free(&file);
  if (!failure) return done;
  error_from_errno(&vm->error, failure);
  return error_name_file(&vm->error, "save", path);
}
