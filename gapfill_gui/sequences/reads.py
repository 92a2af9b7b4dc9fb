"""Reads, held as two long strings so that a million fit in memory and in a project file."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import LimitError
from gapfill_gui.sequences.modifications import Modification, PlacedModification

# Limits of the product: docs/using/limits.md.
MAX_READS = 2_000_000
MAX_READ_RESIDUES = 200

# As in FASTQ, a confidence is one character: "#" is 100%, and each later one is 1% less.
_CERTAIN, _UNSTATED = ord("#"), ord(" ")


@dataclass(frozen=True, slots=True)
class Read:
    """The residues that a de novo tool read from one spectrum.

    `confidence` is 0 to 1 for each residue, or empty if the tool gives none.
    X stands for residues that the tool left open; their mass, if known, is its modification.
    """

    residues: str
    confidence: tuple[float, ...] = ()
    modifications: tuple[PlacedModification, ...] = ()


@dataclass(frozen=True)
class ModifiedResidues:
    """Every place of one modification in a `ReadSet`, as rising offsets into its `residues`."""

    modification: Modification
    terminus: str
    offsets: tuple[int, ...]


@dataclass(frozen=True)
class ReadSet:
    """The reads of one file or paste. Iterating gives each `Read`.

    In `residues` a space follows each read; `confidence` runs alongside, character by character.
    `skipped` counts rows whose read could not be made out. `notes` tell the user of those,
    and of whatever else was left out.
    """

    name: str
    tool: str
    residues: str
    confidence: str
    modified: tuple[ModifiedResidues, ...] = ()
    skipped: int = 0
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.residues) != len(self.confidence):
            raise ValueError("residues and confidence differ in length")

    def __len__(self) -> int:
        return self.residues.count(" ")

    def __iter__(self) -> Iterator[Read]:
        confidences, start = self.confidences().astype(float).round(2), 0
        for residues in self.residues.split():
            stop = start + len(residues)
            stated = () if np.isnan(confidences[start]) else confidences[start:stop].tolist()
            yield Read(residues, tuple(stated), self._modifications(start, stop))
            start = stop + 1

    def confidences(self) -> NDArray[np.float32]:
        """0 to 1 for each character of `residues`; NaN where the tool gives none."""
        values = np.full(256, np.nan, np.float32)
        values[_CERTAIN : _CERTAIN + 101] = np.linspace(1, 0, 101)
        return values[np.frombuffer(self.confidence.encode("latin-1"), np.uint8)]

    def _modifications(self, start: int, stop: int) -> tuple[PlacedModification, ...]:
        placed = (
            PlacedModification(offset - start, kind.modification, kind.terminus)
            for kind in self.modified
            for offset in kind.offsets[
                bisect_left(kind.offsets, start) : bisect_left(kind.offsets, stop)
            ]
        )
        return tuple(sorted(placed, key=lambda one: (one.position, one.terminus != "N")))

    @classmethod
    def of(cls, reads: Iterable[Read | None], name: str = "reads", tool: str = "") -> "ReadSet":
        """Pack reads, counting each None as skipped.

        >>> list(ReadSet.of([Read("PEK", (0.5, 1.0, 0.9))]))
        [Read(residues='PEK', confidence=(0.5, 1.0, 0.9), modifications=())]
        """
        sequences: list[str] = []
        values = array("f")
        offsets: dict[tuple[Modification, str], list[int]] = defaultdict(list)
        skipped = 0
        for read in reads:
            if read is None:
                skipped += 1
                continue
            if len(sequences) == MAX_READS:
                raise LimitError(name, MAX_READS, "reads")
            for placed in read.modifications:
                offsets[placed.modification, placed.terminus].append(len(values) + placed.position)
            sequences.append(read.residues)
            values.extend(read.confidence or (np.nan,) * len(read.residues))
            values.append(np.nan)
        steps = _CERTAIN + 100 - np.rint(np.frombuffer(values, np.float32).clip(0, 1) * 100)
        characters = np.nan_to_num(steps, copy=False, nan=_UNSTATED).astype(np.uint8)
        modified = tuple(ModifiedResidues(*kind, tuple(at)) for kind, at in offsets.items())
        residues = " ".join([*sequences, ""])
        return cls(name, tool, residues, characters.tobytes().decode("latin-1"), modified, skipped)
