"""Masked 11-mers: the samples that the classifiers learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.ensemble.settings import TrainingSettings, ValidationSplit
from gapfill_gui.homologs.clusters import hold_out_clusters, stratified_split
from gapfill_gui.sequences.residues import ALPHABET, UNKNOWN, encode
from gapfill_gui.sequences.types import Record

# The paper's Table 6: a window's residues, and the places in it that are masked in turn.
WIDTH = 11
FIRST = 0
MIDDLE = WIDTH // 2
LAST = WIDTH - 1
MASKED_POSITIONS = (FIRST, MIDDLE, LAST)
# The code of the masked residue. A residue's code is its class plus 1.
MASK = 0
CLASSES = len(ALPHABET)

# Codes, [window, place].
Windows = NDArray[np.uint8]


def tokens(residues: str) -> NDArray[np.uint8]:
    """The paper's codes, 1 to 20. Any other letter keeps its place, coded as a mask.

    >>> tokens("ACX-Y").tolist()
    [1, 2, 0, 0, 20]
    """
    return (encode(residues) + 1) % np.uint8(UNKNOWN + 1)


def window_keys(windows: Windows) -> NDArray[np.int64]:
    """One number for each distinct window: its codes, read as digits."""
    return windows @ (CLASSES + 1) ** np.arange(WIDTH, dtype=np.int64)[::-1]


@dataclass(frozen=True, eq=False)
class MaskedWindows:
    """Samples: masked windows, and as `labels` the residues that their masks hide.

    Each distinct sample is held once, with its `repeats`. Homologs are alike, so this is up to
    seven times smaller than the list of samples.
    """

    windows: Windows
    labels: NDArray[np.uint8]
    repeats: NDArray[np.int64]

    @classmethod
    def counted(cls, windows: Windows, labels: NDArray[np.uint8]) -> "MaskedWindows":
        keys = window_keys(windows) * CLASSES + labels
        _, first, repeats = np.unique(keys, return_index=True, return_counts=True)
        return cls(windows[first], labels[first], repeats)

    @property
    def total(self) -> int:
        return int(self.repeats.sum())

    def with_repeats(self, repeats: NDArray[np.int64]) -> "MaskedWindows":
        """The same samples with other repeats, less those that now have none."""
        kept = repeats > 0
        return MaskedWindows(self.windows[kept], self.labels[kept], repeats[kept])

    def draw(self, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """The repeats of `count` samples drawn without replacement."""
        return rng.multivariate_hypergeometric(self.repeats, min(count, self.total))


def masked_windows(
    homologs: Sequence[Record], count: int, first: bool = False, seed: int = 0
) -> tuple[Windows, NDArray[np.uint8]]:
    """Up to `count` windows masked first, middle or last, and the classes that the masks hide.

    They are a random sample, or the `first` ones. A window that holds a non-standard letter is
    left out: deleting the letter would join residues that are not neighbours.
    """
    text = tokens("-".join(homolog.residues for homolog in homologs).ljust(WIDTH, "-"))
    every = sliding_window_view(text, WIDTH)
    starts = np.flatnonzero((every != MASK).all(axis=1))
    if not len(starts):
        raise InputError(
            f"The ensemble method learns from homologs, and none has {WIDTH} standard residues "
            "in a row. Add homologs, or use the default method."
        )
    total = len(starts) * len(MASKED_POSITIONS)
    if first or total <= count:
        chosen = np.arange(min(count, total))
    else:
        chosen = np.sort(np.random.default_rng(seed).choice(total, count, replace=False))
    window, variant = np.divmod(chosen, len(MASKED_POSITIONS))
    windows = every[starts[window]]
    masked = np.arange(len(windows)), np.take(MASKED_POSITIONS, variant)
    labels = windows[masked] - 1
    windows[masked] = MASK
    return windows, labels


def split_samples(
    homologs: Sequence[Record],
    split: ValidationSplit,
    settings: TrainingSettings,
    progress: Progress = UNWATCHED,
) -> tuple[MaskedWindows, MaskedWindows]:
    """The training and the validation samples of one protocol."""
    share, first, seed = settings.validation_share, settings.first_windows, settings.seed
    if split == ValidationSplit.RANDOM:
        windows, labels = masked_windows(homologs, settings.windows, first, seed)
        training, validation = (
            MaskedWindows.counted(windows[side], labels[side])
            for side in stratified_split(labels, share, seed)
        )
    else:
        sides = hold_out_clusters(homologs, share, settings.cluster_identity, seed, progress)
        training, validation = (
            MaskedWindows.counted(
                *masked_windows(side, round(settings.windows * part), first, seed)
            )
            for side, part in zip(sides, (1 - share, share), strict=True)
        )
    if len(np.unique(training.labels)) < 2:
        raise InputError("These homologs are too short or too plain to learn from. Add others.")
    return training, validation
