"""np.dist under mpirun: its results, and that no mistake or failure hangs."""

import numpy as np
import pytest

from harness.command import NEAP, ROOT, neap, output
from harness.examples import check_example, fenced
from harness.host_process import host_command, needs_plain_library
from harness.hosts import run
from harness.ranks import VARIABLES, launcher, needs_mpi, on_ranks

COLLECTIVES = [ROOT / "tests/lua/run.lua", ROOT / "tests/dist/collectives.lua"]
PRELUDE = """local dist = np.dist; local rank = dist.rank()
local function try(...) io.write(select(2, pcall(...)) .. "\\n"):flush() end
local function dawdle() local start = np.clock(); repeat until np.clock() - start > 0.2 end
"""


def lines(count, code, *flags):
    done = on_ranks(count, *flags, "-e", PRELUDE + code)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def count_of(part, printed):
    return sum(part in line for line in printed)


def test_without_mpirun_there_is_one_rank_and_no_library():
    assert "ok" in output(*COLLECTIVES)
    code = "print(np.dist.size(), io.open('/proc/self/maps'):read('a'):find 'libmpi')"
    assert output("-e", code) == ["1", "nil"]
    assert "wait for ever" in neap("-e", "np.dist.exchange(1, 1)").stderr
    assert "Open MPI" in neap("-e", "np.dist.rank()", env={"PMI_RANK": 0}).stderr


def test_the_manuals_example(tmp_path):
    (example,) = fenced((ROOT / "docs/distributed.md").read_text(), "lua")
    check_example(example, tmp_path)


@needs_mpi
def test_collectives():
    done = on_ranks(3, *COLLECTIVES)
    assert done.returncode == 0, done.stdout + done.stderr


@needs_mpi
def test_ranks_that_differ_all_get_an_error_and_go_on():
    printed = lines(
        3,
        """local odd = rank == 3
        try(dist.all_reduce, np.ones(odd and 100000 or 2))
        try(dist.all_gather, odd and 1 or 1.0)
        try(dist.broadcast, 1, odd and 2 or 1)
        try(dist.all_reduce, 1, odd and "max" or "sum")
        try(odd and dist.barrier or function() dist.all_gather(1) end)
        if rank == 2 then try(dist.exchange, np.ones(2), nil, 3) end
        if rank == 3 then try(dist.exchange, np.ones(3), 2, nil) end
        if odd then dawdle() end -- a slow rank is no error
        print(dist.all_reduce(rank))""",
    )
    for part, count in [
        ("rank 1 has float64 of shape {2}, and rank 3 has float64 of shape {100000}", 3),
        ("rank 1 has float64 of shape {}, and rank 3 has int64 of shape {}", 3),
        ("rank 1 called broadcast from 1, but rank 3 called broadcast from 2", 3),
        ("rank 1 called all_reduce by sum, but rank 3 called all_reduce by max", 3),
        ("rank 1 called all_gather, but rank 3 called barrier", 3),
        ("dist.exchange: the ranks' arrays differ", 2),
    ]:
        assert count_of(part, printed) == count, printed
    assert printed.count("6") == 3


@needs_mpi
@pytest.mark.parametrize(
    ("code", "message", "count"),
    [
        (
            "if rank < 3 then try(dist.barrier) end",
            "each of ranks 1 to 2 waits in barrier; rank 3 has finished",
            2,
        ),
        (
            "try(dist.exchange, 1, rank % 3 + 1, rank % 3 + 1); try(dist.barrier)",
            "rank 1 waits in exchange to send to 2 and to receive from 2; rank 2",
            6,
        ),
        (
            "if rank == 1 then try(dist.exchange, 1, 2, 3) end\n"
            "if rank == 2 then dist.exchange(1, nil, 1) end\n"
            "if rank > 1 then try(dist.all_gather, 1) end",
            "rank 1 waits in exchange to receive from 3; each of ranks 2 to 3 waits in all_gather",
            3,
        ),
    ],
)
def test_ranks_that_would_wait_for_ever_get_an_error(code, message, count):
    printed = lines(3, code)
    assert count_of(message, printed) == len(printed) == count, printed


@needs_mpi
@pytest.mark.parametrize(
    "code",
    [
        "if np.dist.rank() == 2 then error 'it broke' end; while true do np.clock() end",
        "if os.getenv 'OMPI_COMM_WORLD_RANK' == '1' then error 'it broke' end; np.dist.barrier()",
    ],
)
def test_a_rank_that_fails_ends_the_job(code):
    done = on_ranks(2, "-e", code)
    assert done.returncode == 1
    assert "it broke" in done.stderr


@needs_mpi
def test_a_rank_that_never_calls_is_seen_to_have_finished():
    code = f"""if os.getenv "OMPI_COMM_WORLD_RANK" == "1" then return end
    assert(os.execute "{NEAP} -e ''") -- which is not a rank
    np.dist.barrier()"""
    assert "rank 2 has finished" in on_ranks(2, "-e", code).stderr


@needs_mpi
@needs_plain_library
def test_a_host_that_started_mpi_for_one_thread_is_held_to_that():
    code = """
mpi = ctypes.CDLL(neap._name.replace("libneap.so", "neap-mpi.so")) # which links to libmpi
mpi.MPI_Init(None, None)
for caller in [run_in_thread, run, run_in_thread]:
    caller("print(np.dist.all_reduce(7))")
mpi.MPI_Finalize()
"""
    before, own, after = run(*launcher(1), *host_command(code), env=VARIABLES).splitlines()
    assert own == "7" and "MPI_THREAD_SERIALIZED" in before and "MPI_THREAD_SERIALIZED" in after


@needs_mpi
@needs_plain_library
def test_mpi_is_finalised_by_the_thread_that_started_it(tmp_path):
    spy = """#include <mpi.h>
    #include <stdio.h>
    int MPI_Finalize(void) {
      int is_main;
      PMPI_Is_thread_main(&is_main);
      printf("%s\\n", is_main ? "same" : "other");
      return PMPI_Finalize();
    }"""
    flags = run("pkg-config", "--cflags", "--libs", "ompi-c").split()
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "spy.so", *flags, input=spy)
    code = f"""
ctypes.CDLL({str(tmp_path / "spy.so")!r}, ctypes.RTLD_GLOBAL)
for caller in [run_in_thread, run]:
    caller("print(np.dist.all_reduce(7))")
"""
    printed = run(*launcher(1), *host_command(code), env=VARIABLES).split()
    assert printed == ["7", "7", "same"]


@needs_mpi
def test_ranks_share_the_cores_and_the_kernel_cache(tmp_path):
    code = """if rank == 2 then dist.barrier() end
    np.eval(np.sin(np.range(1, 1000)))
    print(np.stats().compiles, np.stats().cache_hits)
    if rank == 1 then dist.barrier() end"""
    done = on_ranks(2, "--jit", "always", "-e", PRELUDE + code, env={"NEAP_CACHE_DIR": tmp_path})
    assert sorted(done.stdout.splitlines()) == ["0\t1", "1\t0"]
    alone = int(output("devices")[1])
    shares = [
        line.split()[1] for line in on_ranks(2, "devices").stdout.splitlines() if "cpu" in line
    ]
    assert shares == [str(max(alone // 2, 1))] * 2


@needs_mpi
def test_heat_has_the_same_bits_on_any_number_of_ranks(tmp_path):
    script, printed = ROOT / "scripts/examples/heat_ranks.lua", set()
    for count in [1, 2, 4]:
        done = on_ranks(count, script, 48, 100, tmp_path / f"{count}.npy")
        assert done.returncode == 0, done.stderr
        printed.add(done.stdout)
    assert (
        len({(tmp_path / f"{count}.npy").read_bytes() for count in [1, 2, 4]}) == len(printed) == 1
    )
    assert np.load(tmp_path / "4.npy").shape == (48, 48)
