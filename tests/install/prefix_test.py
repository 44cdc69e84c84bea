"""What cmake --install makes, after it has been moved: hosts in C, C++, Lua and Python use it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from harness.command import NEAP, ROOT
from harness.examples import fenced
from harness.hosts import GAIN_PRINTS, check_installation, library_folder, package_flags, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", Path(NEAP).parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def hosts(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosts")
    source = prefix / "share/neap/examples/hosts"
    run("cmake", "-G", "Ninja", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder)
    return folder


def test_a_host_a_script_and_stock_lua_work(prefix, tmp_path):
    check_installation(prefix, tmp_path)


def test_the_libraries_export_the_header_and_nothing_else(prefix):
    declared = set(re.findall(r"^NEAP_API .*?(\w+)\(", (ROOT / "include/neap.h").read_text(), re.M))
    folder = library_folder(prefix)
    for flag, name in [("-D", "libneap.so"), ("-g", "libneap.a"), ("-D", "lua/5.4/neap.so")]:
        listing = run("nm", "--defined-only", flag, folder / name)
        assert set(re.findall(r"^\w+ \w (\w+)", listing, re.M)) == declared, name
    assert "[libneap.so.0]" in run("readelf", "-d", folder / "libneap.so")
    assert "liblua" not in run("readelf", "-d", folder / "lua/5.4/neap.so")


def test_the_header_is_strict_c_and_cpp(prefix, tmp_path):
    code = """#include <neap.h>
    int main(void) { neap_options o = NEAP_OPTIONS_INIT; neap_vm *vm; return neap_open(&o, &vm); }
    """
    flags = [
        "-Wall",
        "-Wextra",
        "-pedantic",
        "-Werror",
        *package_flags(prefix, "--cflags", "--libs"),
    ]
    for compiler, language, standard in [("cc", "c", "c99"), ("c++", "c++", "c++11")]:
        command = [compiler, "-x", language, f"-std={standard}", "-", *flags]
        run(*command, input=code, cwd=tmp_path)
        run(tmp_path / "a.out")


def test_the_manuals_program_is_the_example():
    example = (ROOT / "scripts/examples/hosts/gain.c").read_text()
    assert example.endswith(fenced((ROOT / "docs/embedding.md").read_text(), "c")[0])


def test_the_man_page_has_every_option(prefix):
    page = (prefix / "share/man/man1/neap.1").read_text().replace("\\-", "-")
    for word in re.findall(r"--[a-z-]+|NEAP_\w+", run(prefix / "bin/neap", "--help")):
        assert word in page
    assert (prefix / "share/neap/luals/neap.d.lua").exists()


def test_the_example_hosts_work(hosts):
    assert run(hosts / "gain") == GAIN_PRINTS
    assert run(hosts / "own_state") == "0.000 5.051 95.051\n"


def test_a_static_host_finds_the_modules(prefix, tmp_path):
    flags = [
        flag.replace("-lneap", "-l:libneap.a")
        for flag in package_flags(prefix, "--cflags", "--libs", "--static")
    ]
    run("cc", prefix / "share/neap/examples/hosts/gain.c", *flags, cwd=tmp_path)
    assert run(tmp_path / "a.out", env={"NEAP_JIT": "always"}) == GAIN_PRINTS


def test_the_audio_filter_takes_up_changes_while_it_runs(hosts, prefix, tmp_path):
    script, block = tmp_path / "filter.lua", np.linspace(-1, 1, 256, dtype="float32")
    script.touch()
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([hosts / "audio_filter", script], **pipes) as host:

        def play(source):
            (tmp_path / "draft").write_text(source)
            os.replace(tmp_path / "draft", script)
            host.stdin.write(block.tobytes())
            host.stdin.flush()
            return np.frombuffer(host.stdout.read(block.nbytes), "float32")

        echo = (prefix / "share/neap/examples/hosts/echo.lua").read_text()
        np.testing.assert_allclose(play(echo), np.tanh(1.5 * block), rtol=1e-6)
        np.testing.assert_array_equal(play("function process(x) return x * 2 end"), block * 2)
        np.testing.assert_array_equal(play("function process("), block * 2)
        np.testing.assert_array_equal(play("function process() while 1 do end end"), block)
        np.testing.assert_array_equal(play("function process(x) return -x end"), -block)
        _, complaints = host.communicate()
    assert re.fullmatch(r"not loaded: .*\nbypassed: .*time limit.*\n", complaints.decode())


@pytest.mark.parametrize(
    ("python", "peer"), [(sys.executable, "numpy"), ("/usr/bin/python3", "torch")]
)
def test_a_tensor_goes_in_and_comes_back_by_dlpack(prefix, python, peer):
    library = library_folder(prefix) / "libneap.so"
    assert run(python, Path(__file__).parent / "dlpack_peer.py", library, peer) == "passed\n"
