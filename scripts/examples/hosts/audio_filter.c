// Filters mono float32 audio from standard input to standard output through a script's function
// `process`, and takes up each saved change to the script without dropping a sample.
//
//   sox in.wav -t f32 -c 1 -r 48000 - | audio_filter echo.lua | play -t f32 -c 1 -r 48000 -
//
// A script that does not load leaves the last good one playing. One that fails or runs away while
// it plays lets the sound through unchanged until it is saved again.
#include <neap.h>
#include <stdio.h>
#include <sys/stat.h>

enum { BLOCK = 256 };

typedef struct {
  const char *path;
  struct stat seen;
  neap_vm *vm; // NULL while there is no script that works
} filter;

static bool has_changed(filter *f) {
  struct stat now;
  if (stat(f->path, &now) != 0) return false; // an editor may be in the middle of saving
  bool is_same = now.st_ino == f->seen.st_ino && now.st_size == f->seen.st_size &&
                 now.st_mtim.tv_sec == f->seen.st_mtim.tv_sec &&
                 now.st_mtim.tv_nsec == f->seen.st_mtim.tv_nsec;
  f->seen = now;
  return !is_same;
}

static void replace_vm(filter *f, neap_vm *vm) {
  neap_close(f->vm);
  f->vm = vm;
}

// A VM opens in far less time than a block lasts, so each version of the script gets a clean one.
static void reload(filter *f) {
  neap_options options = NEAP_OPTIONS_INIT;
  options.sandbox = true;
  options.memory_limit = 64 << 20;
  options.time_limit = 0.5;
  options.threads = 1;
  options.jit = "never"; // compiling a kernel takes longer than a block lasts
  neap_vm *vm;
  if (neap_open(&options, &vm) == NEAP_OK && neap_run_file(vm, f->path) == NEAP_OK) {
    replace_vm(f, vm);
    return;
  }
  fprintf(stderr, "not loaded: %s\n", neap_error(vm));
  neap_close(vm);
}

static void process(filter *f, float *samples, size_t count) {
  neap_array *block, *result = NULL;
  bool done = neap_array_wrap(f->vm, samples, NEAP_FLOAT32, 1, (int64_t[]){(int64_t)count}, NULL,
                              NULL, &block) == NEAP_OK &&
              neap_call(f->vm, "process", &block, 1, &result, 1) == NEAP_OK &&
              (neap_array_dtype(result) == NEAP_FLOAT32
                   ? neap_array_read(result, samples, count * sizeof *samples)
                   : neap_fail(f->vm, "process must give float32")) == NEAP_OK;
  neap_array_free(result);
  neap_array_free(block);
  if (done) return;
  fprintf(stderr, "bypassed: %s\n", neap_error(f->vm));
  replace_vm(f, NULL);
}

int main(int count, char **words) {
  if (count != 2) {
    fputs("usage: audio_filter SCRIPT.lua <in.f32 >out.f32\n", stderr);
    return 2;
  }
  filter f = {.path = words[1]};
  if (stat(f.path, &(struct stat){0}) != 0) {
    perror(f.path);
    return 1;
  }
  float samples[BLOCK];
  for (size_t length; (length = fread(samples, sizeof *samples, BLOCK, stdin));) {
    if (has_changed(&f)) reload(&f);
    if (f.vm) process(&f, samples, length);
    if (fwrite(samples, sizeof *samples, length, stdout) != length || fflush(stdout) != 0) break;
  }
  neap_close(f.vm);
  return ferror(stdin) || ferror(stdout);
}
