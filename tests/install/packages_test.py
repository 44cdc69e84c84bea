"""Installing from a fresh clone that is then deleted. It takes two builds, so only with --all."""

import shutil

import pytest

from harness.command import ROOT
from harness.hosts import check_installation, check_stock_lua, run
from harness.selection import ALL

pytestmark = pytest.mark.skipif(not ALL, reason="needs scripts/test --all")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    clone, build = folder / "clone", folder / "clone/build"
    run("git", "clone", ROOT, clone)
    run("cmake", "--preset", "release", "-DBUILD_TESTING=OFF", cwd=clone)
    run("cmake", "--build", build)
    run("cmake", "--install", build, "--prefix", folder / "prefix")
    run("cpack", "-B", folder, cwd=build)
    run("luarocks", "--lua-version", "5.4", "--tree", folder / "rocks", "make", cwd=clone)
    shutil.rmtree(clone)
    return folder


def test_a_prefix(made, tmp_path):
    check_installation(made / "prefix", tmp_path)


def test_the_deb(made, tmp_path):
    (package,) = made.glob("*.deb")
    needs = run("dpkg-deb", "--field", package, "Depends")
    for name in ["liblua5.4", "libllvm", "libdnnl", "libsleef", "libopenblas0-openmp", "libedit"]:
        assert name in needs
    run("dpkg-deb", "--extract", package, tmp_path)
    check_installation(tmp_path / "usr", tmp_path)


def test_the_rock(made):
    check_stock_lua(made / "rocks/lib/lua/5.4")
