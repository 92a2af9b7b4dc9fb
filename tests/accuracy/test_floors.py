"""Each sample of floors.toml is scored, and held to its floors."""

import math
import tomllib
from pathlib import Path

import pytest

from tests.accuracy import examples, public
from tests.benchmarks.scoring import Product, show

FLOORS = tomllib.loads(Path(__file__).with_name("floors.toml").read_text(encoding="utf-8"))
# The tests themselves take every core.
PRODUCT = Product(options=("--jobs", "1"))


def slips(figures, n, at_least=(), at_most=()):
    """What falls short, in words. A figure that could not be measured is NaN, and meets nothing."""
    found = [f"n is {figures['n']}, not {n}"] if figures["n"] != n else []
    for name, floor in dict(at_least).items():
        if not figures[name] >= floor:
            found.append(f"{name} is {figures[name]:.3g}, under {floor}")
    for name, ceiling in dict(at_most).items():
        if not figures[name] <= ceiling:
            found.append(f"{name} is {figures[name]:.3g}, over {ceiling}")
    return found


def hold(name, figures, floors):
    show(name, figures)
    if found := slips(figures, **floors):
        pytest.fail(f"{name}: {'; '.join(found)}", pytrace=False)


@pytest.mark.parametrize("name", FLOORS["examples"])
def test_on_the_shipped_examples(name):
    hold(name, getattr(examples, name)(PRODUCT), FLOORS["examples"][name])


@pytest.mark.parametrize("name", FLOORS["public"])
def test_on_public_data(name, data):
    hold(name, getattr(public, name)(PRODUCT, data), FLOORS["public"][name])


def test_every_floor_is_run_and_has_a_sample():
    assert set(FLOORS) == {"examples", "public"}
    assert [name for name in FLOORS["public"] if not hasattr(public, name)] == []


def test_a_low_a_high_or_a_missing_figure_slips_and_so_does_a_smaller_sample():
    floors = {"n": 9, "at_least": {"accuracy": 0.8}, "at_most": {"ece": 0.1}}
    assert slips({"n": 9, "accuracy": 0.8, "ece": 0.1}, **floors) == []
    assert slips({"n": 8, "accuracy": 0.79, "ece": 0.11}, **floors) == [
        "n is 8, not 9",
        "accuracy is 0.79, under 0.8",
        "ece is 0.11, over 0.1",
    ]
    assert len(slips({"n": 9, "accuracy": math.nan, "ece": math.nan}, **floors)) == 2
