// A host's start and stop of a trace.
#include "vm/api/api.h"

static void tell_front_end(neap_vm *host) {
  if (host->front_end.state && host->front_end.retrace)
    host->front_end.retrace(host->front_end.state);
}

neap_status neap_trace_start(neap_vm *host, const char *path) {
  neap_status status = api_check(host, __func__);
  if (status != NEAP_OK) return status;
  if (!path) return api_refuse(host, "%s: the path is NULL", __func__);
  if (!tracing_start(host->vm, path, trace_clock())) return api_outcome(host, false);
  trace_switch(host->vm->trace, &api_host_activity);
  tell_front_end(host);
  return NEAP_OK;
}

neap_status neap_trace_stop(neap_vm *host) {
  neap_status status = api_check(host, __func__);
  if (status != NEAP_OK) return status;
  if (!host->vm->trace) return api_refuse(host, "%s: no trace is running", __func__);
  bool written = tracing_stop(host->vm, NULL);
  tell_front_end(host);
  return api_outcome(host, written);
}
