"""What the ensemble makes of fills: Algorithm 2's beam search, and the terms of the scores.

Each function takes many gaps or fills and asks the ensemble about all their windows at once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.ensemble.model import Ensemble
from gapfill_gui.filling.ensemble.predictors import Floats
from gapfill_gui.filling.ensemble.samples import MASK, WIDTH, tokens
from gapfill_gui.filling.ensemble.settings import SearchSettings
from gapfill_gui.sequences.residues import ALPHABET

# The paper's ε, which keeps logarithms finite; its size is set by hand. It is added for each
# residue: added once, it would hide all differences between long fills.
EPSILON = 1e-9
# How far a window reaches from a residue at its end.
_REACH = WIDTH - 1


class Placed(NamedTuple):
    """A fill between its flanks."""

    left: str
    fill: str
    right: str


def _before(left: str) -> str:
    """The end of a left flank, padded if the chain starts within reach."""
    return left[-_REACH:].rjust(_REACH, "-")


def residue_probabilities(
    ensemble: Ensemble, fills: Sequence[Placed], masked: int, progress: Progress
) -> list[Floats]:
    """For each fill, the probability of each of its residues when it is masked in its window.

    `masked` is the residue's place in the window: FIRST sees only rightwards, LAST only leftwards.
    """
    if not fills:
        return []
    stacks = []
    for left, fill, right in fills:
        text = tokens(_before(left) + fill + right[:_REACH].ljust(_REACH, "-"))
        stacks.append(sliding_window_view(text, WIDTH)[_REACH - masked :][: len(fill)])
    windows = np.concatenate(stacks)
    hidden = windows[:, masked].astype(int)
    windows[:, masked] = MASK
    given = ensemble.predict(windows, progress)[np.arange(len(windows)), hidden - 1]
    # No model names a non-standard letter.
    given[hidden == MASK] = 0
    return np.split(given, np.cumsum([len(stack) for stack in stacks[:-1]], dtype=int))


def log_probability(probabilities: Floats) -> float:
    return float(np.log(probabilities + EPSILON).sum())


def beam_search(
    ensemble: Ensemble,
    gaps: Sequence[tuple[str, int]],
    settings: SearchSettings,
    progress: Progress,
) -> list[list[str]]:
    """The likeliest fills of each gap, grown a residue at a time from its left flank.

    A gap is given as that flank and its length. A beam holds log-probabilities and partial fills.
    """
    beams: list[list[tuple[float, str]]] = [[(0.0, "")] for _ in gaps]
    longest = max((length for _, length in gaps), default=0)
    for step in range(longest):
        progress.report(step, longest, "Searching for fills")
        growing = [index for index, (_, length) in enumerate(gaps) if length > step]
        prefixes = [_before(gaps[i][0] + fill) + "-" for i in growing for _, fill in beams[i]]
        windows = tokens("".join(prefixes)).reshape(-1, WIDTH)
        logs = np.log(ensemble.predict(windows, progress) + EPSILON)
        likeliest = np.argsort(-logs, axis=1, kind="stable")[:, : settings.top_residues]
        # A row for each partial fill, beam after beam: each beam takes its own from the front.
        rows = zip(logs.tolist(), likeliest.tolist(), strict=True)
        for index in growing:
            extended = [
                (so_far + row[residue], fill + ALPHABET[residue])
                for (so_far, fill), (row, residues) in zip(beams[index], rows, strict=False)
                for residue in residues
            ]
            beams[index] = sorted(extended, key=lambda pair: -pair[0])[: settings.beam_width]
    return [[fill for _, fill in beam] for beam in beams]
