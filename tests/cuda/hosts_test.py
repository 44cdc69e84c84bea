"""A GPU under a host that has threads, forks and settings of its own."""

from harness.command import output
from harness.host_process import host_command
from harness.hosts import run


def test_a_vm_may_move_to_a_thread_that_has_never_used_cuda():
    code = """
run("m = np.ones({ 70, 70 }, { device = 'cuda' }):eval(); np.eval(m:matmul(m)); collectgarbage()")
run_in_thread("print(m:matmul(m):totable()[1][1])")
"""
    assert run(*host_command(code)) == "70.0\n"


def test_no_variable_of_the_host_makes_a_product_less_precise():
    code = """local a = np.full({ 256, 256 }, 1 + 2 ^ -15, { dtype = "float32" })
    print((a:matmul(np.eye(256, { dtype = "float32" })):min():item() - 1) * 2 ^ 15)"""
    assert output("--device", "cuda", "-e", code, env={"NVIDIA_TF32_OVERRIDE": 1}) == ["1.0"]


def test_the_child_of_a_fork_touches_no_status_word():
    code = """
run("x = np.range(1, 100, { device = 'cuda' }):eval()")
run("y = x[x]; np.eval(np.where(y:gt(0), y, 0):sum()); z = x[x]:to 'cpu'")
if not os.fork():
    for code in ["np.eval(x[x])", "print(z)", "print(np.ones(100):sum())"]:
        run(code)
    os._exit(0)
print(os.wait()[1], flush=True)
run("print(z:sum())")
"""
    gather, read, *rest = run(*host_command(code)).splitlines()
    assert "after a fork" in gather and "after a fork" in read
    assert rest == ["100.0", "0", "5050"]
