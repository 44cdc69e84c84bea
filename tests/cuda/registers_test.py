"""The routines' kernels keep their values in registers."""

import re

from harness.command import ROOT, output
from harness.nvrtc import compile_cubin

TABLE = ROOT / "backends/cuda/routines/routines.h"
ENTRY = re.compile(rb"__grid_constant__ \w+_arguments a\) \{\s+(\w+)")
# Uses every kernel, with elements of 8 bytes.
SCRIPT = """
local x = np.random.uniform { 300, 8 }:astype "float64"
local flat, index = x:reshape { -1 }, np.range(0, 299) % 100 + 1
np.eval(x:cumsum(2), x:cumprod(1), flat:cumprod(), x:argsort(), flat:argsort())
np.eval(np.scatter_max(x, index, x), np.scatter_max(x[{ {}, 1 }], index, 1))
np.eval(np.scatter_add(index, index, 1), np.scatter_add(index[{ { 1, 2 } }], index % 2 + 1, 1))
np.eval(np.nonzero(np.ones(5000)))
x[{ { 2, -2 }, { 2, -2 } }] = x[{ { 1, -3 }, { 1, -3 } }]
np.eval(x)
"""


def test_no_kernel_spills(tmp_path):
    variables = {"NEAP_CUDA_DUMP": tmp_path, "NEAP_CACHE_DIR": tmp_path / "cache"}
    output("--device", "cuda", "-e", SCRIPT, env=variables)
    sources = [path.read_bytes() for path in tmp_path.glob("*.cu")]
    sources = [source for source in sources if ENTRY.search(source)]
    listed = re.findall(rb"  X\([A-Z_]+, (\w+), \w+\)", TABLE.read_bytes())
    assert {ENTRY.search(source)[1] for source in sources} == set(listed)
    for source in sources:
        for architecture in (80, 90, 120):
            _, log = compile_cubin(source, architecture)
            assert set(re.findall(r"(\d+) bytes (?:spill|stack)", log)) == {"0"}, log
