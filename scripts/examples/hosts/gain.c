// The smallest host: cc gain.c $(pkg-config --cflags --libs neap)
#include <neap.h>
#include <stdio.h>

int main(void) {
  neap_vm *vm;
  neap_options options = NEAP_OPTIONS_INIT;
  options.sandbox = true;
  if (neap_open(&options, &vm) != NEAP_OK) return 1;
  neap_run_string(vm, "local np = require 'neap'; function gain(x, k) return np.tanh(x * k) end",
                  "gain.lua");

  float samples[256] = {0.5f}, out[256];
  neap_array *args[2], *result;
  neap_array_wrap(vm, samples, NEAP_FLOAT32, 1, (int64_t[]){256}, NULL, NULL, &args[0]);
  neap_array_number(vm, 2.0, &args[1]);
  if (neap_call(vm, "gain", args, 2, &result, 1) != NEAP_OK)
    puts(neap_error(vm));
  else if (neap_array_read(result, out, sizeof out) == NEAP_OK)
    printf("%.6f\n", out[0]);
  neap_array_free(result);
  neap_array_free(args[0]);
  neap_array_free(args[1]);
  neap_close(vm);
  return 0;
}
