// What a host pays for libneap. Each line is a name and a figure, for embedding.py.
#include "base/clock.h"
#include "scripts/benchmarks/median.h"

#include <neap.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { OPENS = 201, BATCHES = 1000, BATCH = 1000, SAMPLES = 256 };

static void check(const neap_vm *vm, neap_status status) {
  if (status == NEAP_OK) return;
  fprintf(stderr, "%s\n", neap_error(vm));
  exit(EXIT_FAILURE);
}

static double peak_resident_bytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (double)usage.ru_maxrss * 1024;
}

static neap_vm *open_vm(void) {
  neap_options options = NEAP_OPTIONS_INIT;
  options.sandbox = true;
  neap_vm *vm;
  check(NULL, neap_open(&options, &vm));
  return vm;
}

static void load_gain(neap_vm *vm) {
  static const char code[] =
      "local np = require 'neap'; function gain(x, k) return np.tanh(x * k) end";
  check(vm, neap_run_string(vm, code, "gain.lua"));
}

static void time_opening(void) {
  double opened[OPENS], loaded[OPENS];
  for (int i = 0; i < OPENS; i++) {
    double start = clock_seconds();
    neap_vm *vm = open_vm();
    opened[i] = clock_seconds() - start;
    load_gain(vm);
    loaded[i] = clock_seconds() - start;
    neap_close(vm);
  }
  printf("open %g\nopen_and_load %g\n", median(opened, OPENS), median(loaded, OPENS));
}

static void process_block(neap_vm *vm, float *samples) {
  neap_array *arguments[2], *result;
  check(vm, neap_array_wrap(vm, samples, NEAP_FLOAT32, 1, (int64_t[]){SAMPLES}, NULL, NULL,
                            &arguments[0]));
  check(vm, neap_array_number(vm, 2, &arguments[1]));
  check(vm, neap_call(vm, "gain", arguments, 2, &result, 1));
  check(vm, neap_array_read(result, samples, SAMPLES * sizeof *samples));
  neap_array_free(result);
  neap_array_free(arguments[0]);
  neap_array_free(arguments[1]);
}

// By a tenth of the way, the JIT has been loaded and has compiled the kernel.
static void time_calls(void) {
  neap_vm *vm = open_vm();
  load_gain(vm);
  float samples[SAMPLES] = {0.5F};
  double times[BATCHES] = {0}, warm = 0;
  for (int batch = 0; batch < BATCHES; batch++) {
    double start = clock_seconds();
    for (int i = 0; i < BATCH; i++) process_block(vm, samples);
    times[batch] = (clock_seconds() - start) / BATCH;
    if (batch == BATCHES / 10) warm = peak_resident_bytes();
  }
  printf("call %g\ngrowth %g\nsample %.9g\n", median(times, BATCHES), peak_resident_bytes() - warm,
         samples[0]);
  neap_close(vm);
}

int main(void) {
  time_opening();
  time_calls();
  return 0;
}
