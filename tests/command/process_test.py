"""What Neap takes from its process: threads, libraries and the locale."""

import os
import re
import shutil
import subprocess

import pytest

from harness.command import IS_ARM, IS_EMULATED, output

UNSET = {"NEAP_JIT": None, "NEAP_THREADS": None, "OMP_NUM_THREADS": None}
LARGE_WORK = """np.eval(np.sin(np.range(1, 2000000)))
for _, dtype in ipairs { "float32", "float64" } do
  local m = np.random.uniform({ 400, 400 }, { dtype = dtype })
  np.eval(m:matmul(m[{ {}, { 1, 48 } }])) -- too narrow for Neap's own loops
end
"""


def threads(*flags, under=(), **variables):
    code = LARGE_WORK + "print(io.open('/proc/self/status'):read('a'):match 'Threads:%s*(%d+)')"
    count = int(output(*flags, "-e", code, env=UNSET | variables, under=under)[0])
    return count - 1 if IS_EMULATED else count  # qemu has one of its own


def libraries(code):
    maps = output("-e", code + "; print(io.open('/proc/self/maps'):read 'a')", env=UNSET)
    return set(re.findall("libLLVM|libdnnl|libopenblas", " ".join(maps)))


def test_kernels_and_libraries_share_the_threads_asked_for():
    assert threads("--threads", 1) == threads(NEAP_THREADS=1) == 1
    assert threads("--threads", 3, NEAP_THREADS=1) == 3


@pytest.mark.skipif(not shutil.which("taskset"), reason="needs taskset")
def test_one_core_means_one_thread():
    assert threads(under=["taskset", "-c", str(min(os.sched_getaffinity(0)))]) == 1


def test_small_work_loads_no_heavy_library():
    assert libraries("print(np.ones(3):sum(), np.exp(np.range(1, 100) / 7):max())") == set()


def test_large_products_load_their_libraries():
    # On Arm, OpenBLAS takes float32 too, since oneDNN has only a reference loop for it.
    expected = {"libopenblas"} if IS_ARM else {"libdnnl", "libopenblas"}
    assert libraries(LARGE_WORK) - {"libLLVM"} == expected


def test_a_locale_with_decimal_commas_changes_nothing(tmp_path):
    build = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "commas"]
    if (
        not shutil.which(build[0])
        or subprocess.run(build, capture_output=True, check=False).returncode
    ):
        pytest.skip("cannot build a German locale")
    work = """local x = np.tanh(np.linspace(0, 1.5, 4):astype "float32" * 0.25) + 1e-7
    print(x, x * 1e30, np.array(2.5))
    print((x:sum() * 1e6):astype("int64"):item(), np.explain(x * 0.5))
    np.savecsv("a.csv", { { 0.25, 1.5e-300 } })
    io.open("a.csv", "a"):write("2.5,9007199254740993.0\\n"):close() -- a tie, which strtod decides
    print(io.open("a.csv"):read "a", np.loadcsv("a.csv"):bitcast "int64")"""
    switch = "assert(os.setlocale 'commas'); assert(tostring(0.5) == '0,5'); "

    def run(code, cache):
        variables = {"LOCPATH": tmp_path, "NEAP_CACHE_DIR": tmp_path / cache}
        return output("--jit", "always", "-e", code, env=variables, cwd=tmp_path)

    assert run(switch + work, "first") == run(work, "second")


@pytest.mark.parametrize(
    "setting", [{"OMP_DYNAMIC": "true"}, {"OMP_THREAD_LIMIT": 2}, {"OMP_MAX_ACTIVE_LEVELS": 0}]
)
def test_libraries_do_all_their_work_when_openmp_starts_fewer_threads_than_asked(setting):
    code = """local x = np.ones({ 8, 16, 12, 12 }, { dtype = "float32" })
    local w = np.ones({ 16, 16, 3, 3 }, { dtype = "float32" })
    print(np.grad(function(w) return np.nn.conv2d(x, w):sum() end)(w):min())
    print(np.linalg.solve(np.eye(300) + 1, np.full(300, 301)):mean():round())"""
    assert output("--threads", 4, "-e", code, env=setting) == ["800.0", "1.0"]
