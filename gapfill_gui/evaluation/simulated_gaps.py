"""Gaps with known answers, made by hiding stretches of known residues."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Gap, GapMass, Record, Scaffold

Span = tuple[int, int]

# All set by hand, to match the benchmark's test cases.
GAP_LENGTHS = (3, 12)
SPACING = (12, 39)  # Known residues between two gaps.
MASS_NOISE = 0.004  # The standard deviation of a measured mass, in Da.
SWAP_RATE = 1 / 40  # The share of neighbouring residues that are read in the wrong order.


class GapKind(StrEnum):
    """What is told of a hidden stretch. `NOISY` is `MASS` with de novo errors in the flanks."""

    LENGTH = "length"
    MASS = "mass"
    NOMINAL = "nominal"
    NOISY = "noisy"


@dataclass(frozen=True)
class SimulatedScaffold:
    """A scaffold with stretches hidden as gaps, and the residues that they hide.

    `answers` is by gap index; gaps that were there before have none.
    """

    scaffold: Scaffold
    answers: Mapping[int, str]


def choose_spans(
    scaffold: Scaffold,
    rng: np.random.Generator,
    lengths: Span = GAP_LENGTHS,
    spacing: Span = SPACING,
) -> list[Span]:
    """Half-open spans of known residues to hide, left to right. Both ranges are inclusive.

    A span never touches a gap or an end, nor holds a residue whose true form is in doubt.
    """
    doubtful = np.array([residue not in ALPHABET for residue in scaffold.residues] + [False])
    doubtful[[placed.position for placed in scaffold.modifications]] = True
    for start, stop in scaffold.unordered:
        doubtful[start:stop] = True
    edges = [0, *(gap.position for gap in scaffold.gaps), len(scaffold.residues)]
    spans: list[Span] = []
    stop = 0
    while True:
        start = stop + int(rng.integers(*spacing, endpoint=True))
        stop = start + int(rng.integers(*lengths, endpoint=True))
        if stop >= len(scaffold.residues):
            return spans
        if not doubtful[start:stop].any() and not any(start <= edge <= stop for edge in edges):
            spans.append((start, stop))


def _describe(
    position: int, answer: str, kind: GapKind, rng: np.random.Generator, chemistry: Chemistry
) -> Gap:
    if kind == GapKind.LENGTH:
        return Gap(position, lengths=(len(answer), len(answer)))
    if kind == GapKind.NOMINAL:
        # A whole number is read as a nominal mass, unless the user weighs by average masses.
        scale = chemistry.scale(GapMass(0, 0))
        return Gap(position, mass=GapMass(round(scale.weigh(answer)), 0))
    measured = chemistry.scale().weigh(answer) + rng.normal(0, MASS_NOISE)
    return Gap(position, mass=GapMass(round(measured, 4), 4))


def _misread(residues: str, rng: np.random.Generator) -> str:
    letters = list(residues.replace("I", "L"))
    for index in np.flatnonzero(rng.random(max(len(letters) - 1, 0)) < SWAP_RATE):
        letters[index], letters[index + 1] = letters[index + 1], letters[index]
    return "".join(letters)


def hide(
    scaffold: Scaffold,
    spans: Sequence[Span],
    kind: GapKind,
    rng: np.random.Generator,
    chemistry: Chemistry | None = None,
) -> SimulatedScaffold:
    """Turn `choose_spans`' spans into gaps. The same spans can be hidden as each kind in turn."""

    def moved(position: int) -> int:
        return position - sum(stop - start for start, stop in spans if stop <= position)

    gaps = [(replace(gap, position=moved(gap.position)), "") for gap in scaffold.gaps]
    for start, stop in spans:
        answer = scaffold.residues[start:stop]
        gaps.append((_describe(moved(start), answer, kind, rng, chemistry or Chemistry()), answer))
    gaps.sort(key=lambda pair: pair[0].position)

    edges = [0, *(edge for span in spans for edge in span), len(scaffold.residues)]
    tags = [scaffold.residues[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)]
    hidden = replace(
        scaffold,
        residues="".join(_misread(tag, rng) if kind == GapKind.NOISY else tag for tag in tags),
        gaps=tuple(gap for gap, _ in gaps),
        modifications=tuple(replace(m, position=moved(m.position)) for m in scaffold.modifications),
        unordered=tuple((moved(start), moved(stop)) for start, stop in scaffold.unordered),
    )
    return SimulatedScaffold(hidden, {i: answer for i, (_, answer) in enumerate(gaps) if answer})


def cut_gaps(
    record: Record,
    kind: GapKind,
    rng: np.random.Generator,
    lengths: Span = GAP_LENGTHS,
    spacing: Span = SPACING,
) -> SimulatedScaffold:
    """A whole sequence as a scaffold with gaps of 3 to 12 residues, 12 to 39 apart."""
    whole = Scaffold(record.name, record.residues)
    return hide(whole, choose_spans(whole, rng, lengths, spacing), kind, rng)
