"""Building and running programs that use an installed Neap."""

import os
import subprocess

GAIN_PRINTS = "0.761594\n"


def run(*command, env=None, **options):
    """What it prints, having succeeded."""
    variables = os.environ | {name: str(value) for name, value in (env or {}).items()}
    done = subprocess.run(
        list(map(str, command)),
        env=variables,
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def library_folder(prefix):
    return next(prefix.glob("lib*/**/libneap.so")).parent


def package_flags(prefix, *options):
    folder = library_folder(prefix) / "pkgconfig"
    return run("pkg-config", *options, "neap", env={"PKG_CONFIG_PATH": folder}).split()


def check_stock_lua(folder):
    """Compiling a kernel shows that it finds its modules."""
    variables = {"LUA_CPATH": folder / "?.so", "NEAP_JIT": "always"}
    code = 'print(require("neap").ones(3))'
    assert run("lua5.4", "-e", code, env=variables) == "{1.0, 1.0, 1.0}\n"


def check_installation(prefix, scratch):
    """The first host, a script and stock Lua."""
    examples, jit = prefix / "share/neap/examples", {"NEAP_JIT": "always"}
    flags = package_flags(prefix, "--cflags", "--libs")
    run("cc", "-Wall", "-Werror", examples / "hosts/gain.c", "-o", scratch / "gain", *flags)
    assert run(scratch / "gain", env=jit) == GAIN_PRINTS
    assert run(prefix / "bin/neap", examples / "kmeans.lua", env=jit, cwd=scratch)
    check_stock_lua(next(prefix.glob("lib*/**/lua/5.4")))
