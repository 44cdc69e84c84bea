# The benchmark of `run`, which sets the variables used here.
# shellcheck shell=bash disable=SC2154

python() {
  LD_LIBRARY_PATH=$system_libraries TORCHINDUCTOR_CACHE_DIR=$scratch/inductor \
    PYTHONPATH=$bundle/scripts/benchmarks${PYTHONPATH:+:$PYTHONPATH} \
    timeout "${NEAP_TORCH_SECONDS:-300}" python3 -B -u "$@"
}

# PyTorch's troubles are told, but are not Neap's failures.
run_torch() {
  local peer status
  if [[ ${NEAP_TORCH_SECONDS:-} == 0 || $place == stand-in ]]; then return; fi
  if ! python -c 'import torch; assert torch.cuda.is_available()' 2>/dev/null; then
    printf '\nThere is no PyTorch that sees a GPU.\n'
    return
  fi
  for peer in torch torch.compile; do
    status=0
    python "$bundle/scripts/gpu/time_torch.py" $peer cuda "$scratch/times" || status=$?
    if ((status == 124)); then echo "$peer ran out of time"; fi
  done
}

run_bench() {
  local size=full name names=()
  for name in $(cut -d ' ' -f 1 "$bundle/scripts/gpu/expected.txt" | uniq) launches; do
    if [[ $name =~ $pattern ]]; then names+=("$name"); fi
  done
  ((${#names[@]})) || return 0
  matches=$((matches + ${#names[@]}))
  echo
  if [[ $place == stand-in ]]; then
    size=small
    echo "Small sizes on the stand-in: the results are checked, but the times mean nothing."
  fi
  NEAP_PROBE=$bundle/bin/gpu_probe "$NEAP_COMMAND" --device cuda "$bundle/scripts/gpu/bench.lua" \
    $size "$scratch/times" "${names[@]}" || failures=$((failures + 1))
  if [[ -s $scratch/times ]]; then run_torch; fi
}
