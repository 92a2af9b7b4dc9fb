import numpy as np
import pytest

from gapfill_gui.common.errors import InputError
from gapfill_gui.evaluation.simulated_gaps import GapKind, SimulatedScaffold
from gapfill_gui.evaluation.trials import choose_stretches, trial_tables, try_filler
from gapfill_gui.filling.results import Candidate, GapResult, ScaffoldResult
from gapfill_gui.sequences.types import Scaffold
from tests.filling.ensemble.small_model import ANCESTOR


class Scripted:
    def fill(self, scaffold, progress):
        gaps = [{"ALK": 0.6, "AIK": 0.35}, {"GGGG": 0.1}, {"WWW": 1.0}, {}]
        results = (tuple(Candidate(s, 0, probability=p) for s, p in gap.items()) for gap in gaps)
        return ScaffoldResult(scaffold, tuple(map(GapResult, results)))


def tables(kind):
    hidden = SimulatedScaffold(Scaffold("s", ""), {0: "AIK", 1: "GGGA", 3: "MMM"})
    return trial_tables(try_filler("scripted", Scripted(), kind, hidden))


def test_for_a_mass_isoleucine_is_leucine_and_their_probabilities_add():
    found = tables(GapKind.MASS)
    (summary,) = found["summary"].rows
    assert summary[:4] == ["scripted", "mass", 3, pytest.approx(1 / 3)]
    assert summary[6:9] == [pytest.approx((0.95 + 0.1) / 2), 1, 1.0]
    assert [row[2:5] for row in found["by-length"].rows] == [[3, 2, 0.5], [4, 1, 0.0]]
    assert [row[2:5] for row in found["calibration"].rows] == [[0.1, 1, 0], [0.95, 1, 1]]


def test_for_a_length_the_spelling_must_be_right():
    assert [row[5:7] for row in tables(GapKind.LENGTH)["gaps"].rows] == [
        [0, 0.6],
        [0, 0.1],
        [0, None],
    ]


def test_no_stretch_is_hidden_twice():
    def spans(count):
        chosen = choose_stretches(
            [Scaffold("s", ANCESTOR)], count, (4, 4), np.random.default_rng(0)
        )
        return [span for _, each in chosen for span in each]

    assert len(set(spans(20))) == 20
    assert len(set(spans(1000))) == len(spans(1000)) < len(ANCESTOR)


def test_a_scaffold_too_short_to_hide_anything_is_said_to_be():
    with pytest.raises(InputError, match="no stretch to hide"):
        choose_stretches([Scaffold("s", "ACDEFGHIK")], 5, (3, 12), np.random.default_rng(0))
