"""Gaps with known answers, cut from protein families at several depths and distances."""

import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from gapfill_gui.antibodies.templates import germline_homologs
from gapfill_gui.evaluation.simulated_gaps import GapKind, SimulatedScaffold, choose_spans, hide
from gapfill_gui.filling.mosaic.features import GapInputs, GapView, LengthInputs
from gapfill_gui.filling.mosaic.homolog_features import HomologFeatures
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.homologs.alignment import SIMILARITY, HomologSet
from gapfill_gui.homologs.columns import align_twice
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.lengths import LONGEST_FILL, mass_density
from gapfill_gui.sequences.residues import ALPHABET, encode
from gapfill_gui.sequences.types import Gap, Record, Scaffold

ANTIBODIES = "therapeutic_antibodies"
HELD_OUT = ("dhfr", "flavodoxin", "lysozyme_c", "sod_femn", "trypsin_s1a")

# All set by hand. Each maps a choice to the share of examples that get it.
DEPTHS = {0: 0.01, 1: 0.03, 3: 0.03, 10: 0.08, 40: 0.08, 200: 0.12, 1000: 0.65}
# A homolog's score against the target, as a share of a perfect one, follows its identity closely.
CEILINGS = {1.0: 0.14, 0.975: 0.56, 0.9: 0.1, 0.7: 0.08, 0.5: 0.09, 0.3: 0.03}
KINDS = {GapKind.LENGTH: 0.35, GapKind.MASS: 0.35, GapKind.NOMINAL: 0.1, GapKind.NOISY: 0.2}
GAP_LENGTHS = {(3, 12): 0.81, (1, 4): 0.1, (10, 22): 0.07, (39, 40): 0.02}
GERMLINE_SHARE, GERMLINES_ALONE_SHARE = 0.85, 0.2
WRONG_FAMILY_SHARE, SEARCHED_SHARE = 0.02, 0.3

Option = TypeVar("Option")
Parts = TypeVar("Parts", GapInputs, LengthInputs)


class GapExample(NamedTuple):
    """A gap with its answer.

    `history` is the residues before the gap, and then the answer. `length_odds` is what the gap's
    description says of each length.
    """

    gap: GapInputs
    inputs: LengthInputs
    history: np.ndarray
    length_odds: np.ndarray


def _perfect_score(record: Record) -> float:
    return SIMILARITY.diagonal()[encode(record.residues)].sum()


class Family:
    """A file of related proteins. `targets` are those that have only the twenty residues."""

    def __init__(self, path: Path) -> None:
        self.name = path.name.split(".")[0]
        self._members = HomologSet(read_records(path).items)
        self.records = self._members.records
        self.targets = [r for r in self.records if set(r.residues) <= set(ALPHABET)]
        self._perfect = np.array([_perfect_score(record) for record in self.records])

    def homologs_of(
        self, target: Record, depth: int, ceiling: float, rng: np.random.Generator
    ) -> list[Record]:
        """Up to `depth` members, none nearer to the target than `ceiling`.

        They are drawn at random or, as a database search would give them, from the nearest on.
        """
        if rng.random() < SEARCHED_SHARE:
            scores = self._members.scores(encode(target.residues))
            drawn = np.argsort(-scores)
            scores, depth = scores[drawn], min(depth, int(rng.choice([100, 250, 1000])))
        else:
            drawn = rng.permutation(len(self.records))[: 50 + depth * 11 // 10]
            scores = HomologSet(self.records[i] for i in drawn).scores(encode(target.residues))
        allowed = drawn[
            scores <= ceiling * np.minimum(_perfect_score(target), self._perfect[drawn])
        ]
        return [self.records[i] for i in allowed if self.records[i] is not target][:depth]


def _draw(options: Mapping[Option, float], rng: np.random.Generator) -> Option:
    return list(options)[rng.choice(len(options), p=list(options.values()))]


def _simulate(target: Record, rng: np.random.Generator) -> SimulatedScaffold:
    """Some targets are cut short or lose an end, and some gaps their length, as users' do."""
    residues = target.residues
    if rng.random() < 0.12:
        size = int(rng.integers(25, 120))
        start = int(rng.integers(max(len(residues) - size, 1)))
        residues = residues[start : start + size]
    whole = Scaffold(target.name, residues)
    lengths = _draw(GAP_LENGTHS, rng)
    spans = choose_spans(whole, rng, lengths, (12, 39) if rng.random() < 0.8 else (2, 20))
    if spans and rng.random() < 0.2:
        spans[0] = (0, min(spans[0][1] - spans[0][0], len(residues) // 2))
    if len(spans) > 1 and rng.random() < 0.2:
        spans[-1] = (len(residues) - spans[-1][1] + spans[-1][0], len(residues))
    hidden = hide(whole, spans, _draw(KINDS, rng), rng)
    if rng.random() < 0.08:
        gaps = tuple(Gap(gap.position) for gap in hidden.scaffold.gaps)
        return SimulatedScaffold(Scaffold("", hidden.scaffold.residues, gaps), hidden.answers)
    return hidden


def _length_odds(gap: Gap) -> np.ndarray:
    lengths = np.arange(LONGEST_FILL + 1)
    if gap.length:
        return (lengths == gap.length).astype(np.float16)
    odds = mass_density(gap.mass.value, lengths.clip(1)) if gap.mass else np.ones(len(lengths))
    return (odds / odds.max() + 1e-4).astype(np.float16)


def _compact(parts: Parts) -> Parts:
    return type(parts)(*(p.astype(np.float16 if p.dtype.kind == "f" else np.uint8) for p in parts))


def examples(
    family: Family, other: Family, targets: list[Record], count: int, seed: int
) -> Iterator[GapExample]:
    """About `count` gaps from `targets`; `other` stands in as the wrong family now and then."""
    rng = np.random.default_rng([zlib.crc32(family.name.encode()), seed])
    chemistry = Chemistry()
    while count > 0:
        target = targets[rng.integers(len(targets))]
        hidden = _simulate(target, rng)
        if not hidden.answers:
            continue
        source = other if rng.random() < WRONG_FAMILY_SHARE else family
        homologs = source.homologs_of(target, _draw(DEPTHS, rng), _draw(CEILINGS, rng), rng)
        germlines = germline_homologs(hidden.scaffold) if rng.random() < GERMLINE_SHARE else []
        if germlines and rng.random() < GERMLINES_ALONE_SHARE:
            homologs = []
        layout, alignment = align_twice(hidden.scaffold, HomologSet(homologs), germlines, chemistry)
        aligned = HomologFeatures(layout, alignment, set(germlines), chemistry)
        for index, answer in hidden.answers.items():
            view = GapView(aligned, *layout.spans[index])
            yield GapExample(
                _compact(view.inputs),
                _compact(view.at_length(len(answer))),
                np.append(view.preceding, encode(answer)),
                _length_odds(layout.gaps[index]),
            )
        count -= len(hidden.answers)
