"""Traces and profiles under mpirun."""

from harness.ranks import needs_mpi, on_ranks
from harness.traces import Trace


@needs_mpi
def test_each_rank_has_its_own_trace_and_says_when_it_waits_for_the_others(tmp_path):
    code = """np.dist.barrier()
    if np.dist.rank() == 2 then os.execute "sleep 0.3" end
    np.dist.all_reduce(np.ones(100))"""
    done = on_ranks(2, "--profile", "--trace", "trace.json", "-e", code, cwd=tmp_path)
    assert done.returncode == 0 and "rank 1\n" in done.stderr and "rank 2\n" in done.stderr
    early, late = (Trace(tmp_path / f"trace.{rank}.json") for rank in (1, 2))
    early.check_tiled()
    assert "MPI" in {s["name"] for s in early.spans("load", "(command line):1")}
    assert {s["args"]["for"] for s in early.spans("wait")} == {"the other ranks"}
    assert early.seconds("wait", "(command line):3") > 0.1
    assert late.seconds("script", "(command line):2") > 0.29
