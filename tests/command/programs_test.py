"""neap compile, run, dis and cache; damaged programs; and the format as its page specifies it."""

import re
import struct

import numpy as np
import pytest

from harness.command import IS_EMULATED, ROOT, neap, output

MODEL = """local np = require "neap"
return function(x, at)
  local d = np.tanh(x) - x:mean()
  return d / x:std(), x[at]
end, np.spec({ "n" }, "float32"), np.spec({ "m" }, "int64")
"""
PLAIN = """local y, picked = dofile "model.lua"(np.load "x.npy", np.load "at.npy")
np.save("plain.npz", { y, picked })"""
VERSION_1 = sorted((ROOT / "tests/version1").glob("*.nbc"))


@pytest.fixture(name="folder")
def folder_with_a_model(tmp_path):
    (tmp_path / "model.lua").write_text(MODEL)
    np.save(tmp_path / "x.npy", np.float32([1, 2, 4]))
    np.save(tmp_path / "at.npy", np.int64([3]))
    assert output("compile", "model.lua", "-o", "f.nbc", cwd=tmp_path) == []
    return tmp_path


def failure(*words, status=1, **options):
    done = neap(*words, **options)
    assert (done.returncode, done.stdout) == (status, "")
    return done.stderr


def test_run_gives_the_plain_scripts_bits_at_every_size(folder):
    for size in 0, 1, 7, 10**6:
        np.save(folder / "x.npy", np.random.default_rng(size).normal(size=size).astype("f4"))
        np.save(folder / "at.npy", np.arange(size, 0, -1))
        output("run", "f.nbc", "x.npy", "at.npy", "-o", "out.npz", cwd=folder)
        output("-e", PLAIN, cwd=folder)
        got, wanted = np.load(folder / "out.npz"), np.load(folder / "plain.npz")
        assert sorted(got) == ["1", "2"]
        for name in got:
            assert (got[name].shape, got[name].tobytes()) == ((size,), wanted[name].tobytes())


def test_run_prints_or_saves_and_takes_options_anywhere(folder):
    assert output("run", "f.nbc", "x.npy", "--jit", "never", "at.npy", cwd=folder)[-1] == "{4.0}"
    output("-e", "np.export('t.nbc', np.transpose, np.spec({ 2, 3 }, 'bool'))", cwd=folder)
    mask = np.asfortranarray([[True, False, True], [False, False, True]])
    np.save(folder / "mask.npy", mask)
    output("run", "-o", "out.npy", "t.nbc", "mask.npy", cwd=folder)
    np.testing.assert_array_equal(np.load(folder / "out.npy"), mask.T)


def test_a_sandboxed_script_compiles_but_writes_no_file_of_its_own(folder):
    output("--sandbox", "compile", "model.lua", "-o", "boxed.nbc", cwd=folder)
    assert (folder / "boxed.nbc").read_bytes() == (folder / "f.nbc").read_bytes()
    (folder / "own.lua").write_text('return function() require("neap").save("own.npy", 1) end')
    assert "sandbox" in failure("--sandbox", "compile", "own.lua", "-o", "own.nbc", cwd=folder)
    assert not list(folder.glob("own.n*"))


def test_errors_and_profiles_name_the_source_line(folder):
    np.save(folder / "long.npy", np.ones(10**5, "f4"))
    profiled = neap("--profile", "run", "f.nbc", "long.npy", "at.npy", cwd=folder)
    assert re.search(r"kernel +model.lua:[34]", profiled.stderr)
    np.save(folder / "at.npy", np.int64([4]))
    message = failure("run", "f.nbc", "x.npy", "at.npy", "-o", "out.npz", cwd=folder)
    assert "model.lua:4: index 4 is out of range" in message
    assert not (folder / "out.npz").exists()


@pytest.mark.parametrize(
    ("words", "status", "fact"),
    [
        ("run f.nbc x.npy", 1, "takes 2 arrays, but was given 1"),
        ("run f.nbc at.npy at.npy", 1, "wrong dtype: it must be float32{n}, but is int64{1}"),
        ("run f.nbc x.npy at.npy -o out.npy", 1, "write an .npz"),
        ("run x.npy", 1, "not a Neap program"),
        ("run f.nbc f.nbc", 1, "np.import"),
        ("compile - -o g.nbc", 1, "cannot open"),
        ("compile /dev/null -o g.nbc", 1, "return fn, spec"),
        ("run", 2, ".nbc"),
        ("run f.nbc -o out.txt", 2, ".npy or .npz"),
        ("compile model.lua", 2, "-o"),
        ("compile model.lua -o model.lua", 2, "replace the script"),
        ("dis f.nbc f.nbc", 2, "one .nbc"),
        ("cache purge", 2, "clear"),
    ],
)
def test_wrong_use_says_what_is_wrong(folder, words, status, fact):
    assert fact in failure(*words.split(), status=status, cwd=folder)


def test_a_damaged_file_says_how(folder):
    good = (folder / "f.nbc").read_bytes()
    for damaged, fact in [
        (b"", "empty"),
        (good[:20], "truncated"),
        (good[:-1], "truncated"),
        (good + b"\0", "damaged"),
        (good[:40] + bytes([good[40] ^ 1]) + good[41:], "checksum"),
        (good[:8] + b"\2" + good[9:], "newer release"),
        (good.replace(b"\r\n", b"\n", 1), "line ends"),
        (b"\x1bLua" + good, "not a Neap program"),
    ]:
        (folder / "bad.nbc").write_bytes(damaged)
        assert re.search(f"bad.nbc.*{fact}", failure("dis", "bad.nbc", cwd=folder))


@pytest.mark.parametrize("jit", ["never", "always"])
def test_an_endless_loop_meets_the_time_limit(folder, jit):
    loop = "function(x) return np.while_loop(function(v) return v:ge(0) end, np.sqrt, x[1]) end"
    output("-e", f"np.export('loop.nbc', {loop}, np.spec(3, 'float32'))", cwd=folder)
    # A compile cannot be stopped, and an emulated one lasts until the watchdog ends the process.
    limit = "15" if IS_EMULATED and jit == "always" else "0.5"
    message = failure("--jit", jit, "--time-limit", limit, "run", "loop.nbc", "x.npy", cwd=folder)
    assert message == "neap: the time limit has passed\n"


def test_dis_lists_types_and_lines(folder):
    listing = neap("dis", "f.nbc", cwd=folder).stdout
    assert "argument 1: float32{n}" in listing and "result 2: float32{m}" in listing
    assert re.search(r"= tanh %0 : float32\{n\} +model.lua:3", listing)


def test_cache_counts_and_clears_only_its_own(tmp_path):
    env = {"NEAP_CACHE_DIR": tmp_path / "cache"}
    assert output("cache", env=env)[1:3] == ["0", "kernels,"]
    output("--jit", "always", "-e", "np.eval(np.range(1, 500) * 2)", env=env)
    (tmp_path / "cache/notes.txt").touch()
    assert output("cache", env=env)[1:3] == ["1", "kernel,"]
    assert output("cache", "clear", env=env)[1:3] == ["removed", "1"]
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["notes.txt"]


def test_the_workloads_take_at_most_5_bytes_an_instruction(tmp_path):
    script = """
    local inputs = { softmax = { { 8, 8 } }, chain = { 8, 8, 8, 8 }, black_scholes = { 8, 8, 8 },
      norm_gelu = { { 8, 8 }, { 8, 8 }, 8, 8 }, column_stats = { { 8, 8 } }, jacobi = { { 8, 8 } },
      nbody = { 8, 8, 8, 8 }, nearest = { { 8, 3 }, { 4, 3 } }, logistic_map = { 8, 8 },
      hash_grid = { 8, 8, 8, 16, { 1 << 20, 2 } }, ragged_mean = { { 8, 8 }, 4 },
      mlp = { { 8, 8 }, { 8, 8 }, 8, { 8, 8 }, 8 },
      attention = { { 2, 8, 8 }, { 2, 8, 8 }, { 2, 8, 8 } } }
    for name, shapes in pairs(inputs) do
      for i, shape in ipairs(shapes) do shapes[i] = np.spec(shape, "float32") end
      if name == "ragged_mean" then shapes[2] = np.spec(4, "int64") end
      np.export(name .. ".nbc", workloads[name], table.unpack(shapes))
    end"""
    workloads = f"workloads = dofile '{ROOT}/scripts/benchmarks/workloads.lua'"
    output("-e", workloads + script, cwd=tmp_path)
    files = [Reader(path) for path in tmp_path.glob("*.nbc")]
    assert len(files) == 13  # the 14th reads at each step
    assert sum(file.code_size for file in files) <= 5 * sum(len(file.names) for file in files)


def specified_ops():
    """From docs/bytecode.md: each code's name, and its counts of operands and attributes."""
    page = (ROOT / "docs/bytecode.md").read_text()
    rows = re.findall(r"^\| (\d+) \| `(\w+)` \| (\d|any) \| (\d|any) \|", page, re.MULTILINE)
    ops = {int(code): tuple(rest) for code, *rest in rows}
    for count, cell in re.findall(r"^\| (\d) \| [^|`]* \| (\d+ `.*?) \|", page, re.MULTILINE):
        ops |= {int(code): (name, count, "0") for code, name in re.findall(r"(\d+) `(\w+)`", cell)}
    return ops


class Reader:
    """A second reader, which knows only what docs/bytecode.md says."""

    def __init__(self, path):
        self.data, self.at, self.names = path.read_bytes(), 32, []
        self.ops = specified_ops()
        header = struct.unpack_from("<8sIIQ", self.data)
        assert header == (b"\x89NBC\r\n\x1a\n", 1, 0, len(self.data))
        self.each(self.string)
        self.each(self.type, self.structure())
        self.each(self.number)
        constants = self.each(self.type)
        self.each(self.number, self.structure())
        self.each(self.string)
        self.each(self.string, 2)
        self.code_size = self.number()
        end = self.at + self.code_size
        self.body()
        assert self.at == end
        for size in constants:
            end += -end % 64 + size
        assert end == len(self.data)

    def each(self, read, count=None):
        return [read() for _ in range(self.number() if count is None else count)]

    def number(self):
        self.at += 1
        byte = self.data[self.at - 1]
        return byte if byte < 128 else byte - 128 + 128 * self.number()

    def string(self):
        length = self.number()
        self.at += length

    def type(self):
        size = [1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8][self.number()]
        return size * int(np.prod([zigzag // 2 for zigzag in self.each(self.number)]))

    def structure(self):
        self.number()
        return sum(self.each(self.value))

    def value(self):
        return 1 if self.number() == 0 else sum(self.each(self.entry))

    def entry(self):
        {2: self.number, 3: self.string}[self.number()]()
        return self.value()

    def body(self):
        for _ in range(self.number()):
            name, *counts = self.ops[self.data[self.at]]
            self.at += 1
            self.names.append(name)
            for count in counts:
                self.each(self.number, None if count == "any" else int(count))
            self.each(self.body, {"cond": 2, "while_loop": 2, "scan_loop": 1}.get(name, 0))


def test_the_page_has_every_op():
    table = re.findall(r'X\(\w+, (\d+), "(\w+)"', (ROOT / "compiler/ops.h").read_text())
    assert {code: op[0] for code, op in specified_ops().items()} == {int(c): n for c, n in table}


@pytest.mark.parametrize("path", VERSION_1, ids=lambda path: path.stem)
def test_the_page_is_enough_to_read_a_file(path):
    listed = re.findall(r"^ +(?:%\d+ = )?(\w+) .*:\d+$", neap("dis", path).stdout, re.MULTILINE)
    assert Reader(path).names == listed


def test_the_files_of_version_1_have_every_op():
    used = {name for path in VERSION_1 for name in Reader(path).names}
    assert {op[0] for op in specified_ops().values()} - used == {"transfer", "nonzero"}
