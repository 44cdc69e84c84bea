"""Every format: files that are cut, damaged or misnamed, and saves that fail."""

import random
import shutil

import pytest

from harness.command import IS_EMULATED, NEAP, neap, output, small_files
from harness.files import assert_refused, attempt

TABLE = "{ a = np.range(1, 6):reshape { 2, 3 }, b = { c = np.ones(3, { dtype = 'bool' }) } }"
SAVES = {
    "npy": "np.save('a.npy', np.range(1, 6))",
    "npz": f"np.save('a.npz', {TABLE})",
    "compressed.npz": f"np.save('a.compressed.npz', {TABLE}, {{ compressed = true }})",
    "safetensors": f"np.save('a.safetensors', {TABLE})",
    "png": "np.imsave('a.png', np.linspace(0, 1, 24):reshape { 2, 4, 3 })",
}


def sound_file(folder, suffix):
    output("-e", SAVES[suffix], cwd=folder)
    return (folder / f"a.{suffix}").read_bytes()


def reader_of(suffix):
    return "imread" if suffix == "png" else "load"


def damaged(data, generator):
    """With a few bytes overwritten, dropped or added."""
    start, count = generator.randrange(len(data)), generator.choice([1, 1, 2, 4, 8])
    patch = generator.choice(
        [generator.randbytes(count), b"\xff" * count, bytes(count), b"9" * count]
    )
    old, new = generator.choice([(count, patch)] * 4 + [(count, b""), (0, patch)])
    return data[:start] + new + data[start + old :]


@pytest.mark.parametrize("suffix", SAVES)
def test_every_truncation_is_refused_before_any_array_is_made(tmp_path, suffix):
    data = sound_file(tmp_path, suffix)
    rows = [(data[:size], "truncated" if size > 8 else "cannot load") for size in range(len(data))]
    assert_refused(tmp_path, reader_of(suffix), rows)


@pytest.mark.parametrize("suffix", SAVES)
def test_damage_never_crashes_or_allocates_more_than_the_file_holds(tmp_path, suffix):
    data, generator = sound_file(tmp_path, suffix), random.Random(suffix)
    files = [data] + [damaged(data, generator) for _ in range(400)]
    (needed, message), *results = attempt(tmp_path, reader_of(suffix), files)
    assert message == "loaded"
    assert max(allocated for allocated, _ in results) <= needed
    if suffix == "png":  # in which every byte is checked
        for file, (_, message) in zip(files[1:], results, strict=True):
            assert (message == "loaded") == (file == data)


def test_a_file_is_known_by_its_contents(tmp_path):
    rows = [
        (sound_file(tmp_path, "png"), "but a PNG image, which np.imread reads"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"<!DOCTYPE html>\n<title>Not found</title>", "a web page"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\3", "gzip"),
    ]
    assert_refused(tmp_path, "load", rows)
    assert_refused(tmp_path, "imread", [(sound_file(tmp_path, "npy"), "which np.load reads")])
    sound_file(tmp_path, "safetensors")
    code = "os.rename('a.safetensors', 'b.npy'); print(np.load('b.npy').a:sum():item())"
    assert output("-e", code, cwd=tmp_path) == ["21"]


def test_only_npy_is_read_from_a_pipe(tmp_path):
    def piped(suffix):
        sound_file(tmp_path, suffix)
        pipe = ["sh", "-c", f'cat a.{suffix} | "$@"', "sh"]
        return neap("-e", "print(np.load '/dev/stdin')", cwd=tmp_path, under=pipe)

    assert piped("npy").stdout == "{1, 2, 3, 4, 5, 6}\n"
    assert "no other format is read from a pipe" in piped("npz").stderr


@pytest.mark.parametrize("suffix", ["npz", "safetensors", "png"])
@pytest.mark.parametrize("side", [100, 1000])  # fails in the last flush, or midway
def test_a_save_that_fails_leaves_the_old_file_alone(tmp_path, suffix, side):
    old = sound_file(tmp_path, suffix)
    limit = small_files(4)
    save = "imsave" if suffix == "png" else "save"
    code = f"np.{save}('a.{suffix}', np.random.uniform {{ {side}, {side} }})"
    done = neap("--jit", "never", "-e", code, cwd=tmp_path, under=limit)
    assert done.returncode == 1
    assert done.stderr.endswith(f"cannot save 'a.{suffix}': File too large\n")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {f"a.{suffix}": old}


def test_a_missing_module_stops_only_its_own_format(tmp_path):
    if IS_EMULATED:
        pytest.skip("a copy of the emulator's script would run the original")
    alone = ["sh", "-c", 'shift; exec ./neap "$@"', "sh"]
    shutil.copy(NEAP, tmp_path / "neap")
    code = f"{SAVES['npy']}; print(#np.load 'a.npy'); {SAVES['npz']}"
    done = neap("--jit", "never", "-e", code, cwd=tmp_path, under=alone)
    assert done.stdout == "6\n"
    assert "cannot save 'a.npz': cannot find the npz module" in done.stderr
