"""The examples print right answers, checked here by other means."""

import re

import numpy as np
from scipy.signal import butter, freqz
from scipy.special import ndtr

from harness.command import ROOT, neap


def table(name, columns):
    """The lines of an example's output that are this many numbers, as columns."""
    done = neap("--profile", ROOT / f"scripts/examples/{name}.lua")
    assert (done.returncode, done.stderr.endswith("\nno advice\n")) == (0, True), done.stderr
    pattern = rf"( +-?\d[-+.e\d]*){{{columns}}}"
    rows = [line.split() for line in done.stdout.splitlines() if re.fullmatch(pattern, " " + line)]
    assert len(rows) >= 5, done.stdout
    return np.array(rows, float).T


def test_every_example_is_tested():
    names = {path.stem for path in (ROOT / "scripts/examples").glob("*.lua")}
    names -= {path.stem.removesuffix("_test") for path in ROOT.glob("tests/command/*_test.py")}
    assert {name for name in names if f"test_{name}" not in globals()} == set()


def test_options():
    strike, simulated, error, formula = table("options", 4)
    spot, rate, volatility = 100, 0.03, 0.25
    d1 = (np.log(spot / strike) + rate) / volatility + volatility / 2
    price = spot * ndtr(d1) - np.exp(-rate) * strike * ndtr(d1 - volatility)
    np.testing.assert_allclose(formula, price, atol=1e-4)
    assert np.all((error < 0.03) & (abs(simulated - price) < 5 * error))


def test_heat():
    time, centre, exact, error = table("heat", 4)
    solution = np.exp(-2 * np.pi**2 * time) - 0.8 * np.exp(-10 * np.pi**2 * time)
    np.testing.assert_allclose([centre, exact], [solution, solution], atol=2e-4)
    assert np.all((error > 0) & (error < 2e-4))


def test_heat_ranks():
    time, hottest, error = table("heat_ranks", 3)
    y, fade = np.linspace(0, np.pi, 1000)[:, None], np.exp(-(np.pi**2) * time)
    solution = fade**2 * np.sin(y) + 0.8 * fade**10 * np.sin(3 * y)
    np.testing.assert_allclose(hottest, solution.max(0), atol=2e-4)
    assert np.all((error > 0) & (error < 2e-4))


def test_conjugate_gradient():
    x, found, exact = table("conjugate_gradient", 3)
    np.testing.assert_allclose([found, exact], [x * (1 - x) * np.exp(x)] * 2, atol=1e-5)


def test_filter():
    hertz, measured, _ = table("filter", 3)
    _, response = freqz(*butter(2, 1000, fs=48000), hertz, fs=48000)
    np.testing.assert_allclose(measured, abs(response), atol=1e-4)


def test_kmeans():
    *coordinates, members = table("kmeans", 5)
    angles = np.arange(6) * np.pi / 3
    ring = [12 * np.cos(angles), 12 * np.sin(angles)]
    np.testing.assert_allclose(coordinates, ring + ring, atol=0.03)
    assert members.sum() == 200_000
    np.testing.assert_allclose(members, 200_000 / 6, rtol=0.03)
