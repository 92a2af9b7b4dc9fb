"""Known residues that are unusual beside their homologs or germlines, and so worth checking.

A small network has learnt to tell the errors of an assembly from a protein's own differences. It
sees how each residue and its neighbours differ from the homologs, and how alike they are elsewhere:
one change in a constant region stands out, where ten in a CDR do not. The factors around features
are set by hand, to bring each to about unit size. Changing one forces a refit.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.layers import stack_features
from gapfill_gui.common.model_files import shipped_path
from gapfill_gui.common.perceptron import Perceptron
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.ranges import runs
from gapfill_gui.filling.flags import Flag, FlagKind
from gapfill_gui.filling.mosaic.homolog_features import SIGNALS, HomologFeatures, rarity
from gapfill_gui.homologs.alignment import SIMILARITY
from gapfill_gui.homologs.columns import IDENTITY_SHARPNESS
from gapfill_gui.homologs.segments import tally
from gapfill_gui.sequences.alphabet import MERGED
from gapfill_gui.sequences.residues import ALPHABET, ISOLEUCINE, LEUCINE, UNKNOWN, encode, spell

MODEL_KIND = "unusual"
# A residue is marked from this probability of being wrong, in a scaffold as error-prone as those
# that the network was fitted on. Marks with so few residues between them are joined.
MARKED_FROM = 0.15  # by hand, on simulated errors
_JOINED_ACROSS = 2  # by hand
# A cysteine is odd or lost, and an I or L contrary, if this share of the homologs say so. For an I
# or L, the nearest must also be this identical around it.
_NEARLY_ALL = 0.95  # by hand

# A homolog is judged near or far at a column by its identity within so many columns.
_LOCAL_REACH = 40  # by hand, refit
# A homolog is left out unless its alignment has an E-value below exp(-this).
_LEAST_SIGNIFICANCE = 7  # by hand, refit

_OF_COLUMN = (
    *("differs", "rarity", "similarity", "variety", "breaks_conservation", "misread"),
    *("indel", "new_indel", "odd_cysteine", "lost_cysteine", "unaligned"),
)
# The same are averaged over so many columns on each side, and each side is also given alone.
_REACHES = (2, 6)  # by hand, refit
_SIDES = {"before": -1, "after": 1}
FEATURES = (
    *_OF_COLUMN,
    *(f"{name}_{side}" for side in _SIDES for name in _OF_COLUMN),
    *(f"{name}_within_{reach}" for reach in _REACHES for name in _OF_COLUMN),
    *("divergence_before", "divergence_after", "divergence_around", "homologs", "germline"),
)

(_CYSTEINE,) = encode("C")


@cache
def shipped_network() -> Perceptron:
    return Perceptron.load(shipped_path(MODEL_KIND), MODEL_KIND, FEATURES)


def _window_sums(values: NDArray, first: int, last: int) -> NDArray:
    """Along the last axis, the sum from `first` to `last` places after each place."""
    size = values.shape[-1]
    sums = np.cumsum(np.insert(values, 0, 0, axis=-1), axis=-1, dtype=np.float32)
    places = np.arange(size)
    return sums[..., (places + last + 1).clip(0, size)] - sums[..., (places + first).clip(0, size)]


class ColumnComparison:
    """Each column of an aligned scaffold beside its homologs. I counts as L.

    `covered` says where any homolog has a residue.
    """

    def __init__(self, aligned: HomologFeatures) -> None:
        rows = aligned.significance > _LEAST_SIGNIFICANCE
        self._known, self._codes = aligned.layout.known, MERGED[aligned.layout.codes]
        self._signals = dict(zip(SIGNALS, aligned.signals[:, rows], strict=True))
        self._residues = MERGED[aligned.residues[rows]]
        self._is_germline = aligned.overall["is_germline"][rows]
        self._present = (self._residues != UNKNOWN) & self._known
        self._same = (self._residues == self._codes) & self._present
        self._diversity = aligned.diversity[rows]
        matches = _window_sums(self._same, -_LOCAL_REACH, _LOCAL_REACH)
        identity = matches / _window_sums(self._known, -_LOCAL_REACH, _LOCAL_REACH).clip(1)
        near = np.exp(IDENTITY_SHARPNESS * (identity - identity.max(axis=0, initial=0)))
        self._near = near / near.sum(axis=0).clip(1)
        self.covered = (self._present & aligned.alignment.inside[rows]).any(axis=0)
        self._votes = tally(aligned.residues[rows], self._near)
        self._letters, self._nearest = aligned.layout.codes, identity.max(axis=0, initial=0)
        self.of_column = self._of_column()

    def _among_near(self, values: NDArray) -> Doubles:
        return (self._near * values).sum(axis=0)

    def _of_column(self) -> dict[str, Doubles]:
        counts = tally(self._residues, self._diversity)[:, :UNKNOWN]
        shares = counts / counts.sum(axis=1, keepdims=True).clip(1e-9)
        share = self._diversity @ self._same / (self._diversity @ self._present).clip(1e-9)
        differs = self._among_near(self._present & ~self._same)
        is_cysteine, indel = self._codes == _CYSTEINE, self._among_near(self._signals["indel"])
        values = {
            "differs": differs,
            "rarity": rarity(share) * self._present.any(axis=0),
            "similarity": self._among_near(SIMILARITY[self._residues, self._codes].clip(max=1)) / 2,
            "variety": 1 - np.square(shares).sum(axis=1),
            "breaks_conservation": differs * shares.max(axis=1) ** 2 * (1 - share),
            # A block of equal mass matches in `signals`, and not letter for letter.
            "misread": self._among_near(self._signals["match"].astype(bool) & ~self._same),
            "indel": indel,
            "new_indel": indel * (self._diversity @ self._signals["indel"]) ** 2,
            "odd_cysteine": is_cysteine * (1 - share),
            "lost_cysteine": ~is_cysteine * self._among_near(self._residues == _CYSTEINE),
            "unaligned": self._among_near(self._signals["unaligned"]),
        }
        return {name: value * self._known for name, value in values.items()}

    def features(self) -> NDArray[np.float32]:
        """[column, one of `FEATURES`]."""
        values = dict(self.of_column)
        for name, value in self.of_column.items():
            for side, step in _SIDES.items():
                values[f"{name}_{side}"] = _window_sums(value, step, step)
            for reach in _REACHES:
                values[f"{name}_within_{reach}"] = _window_sums(value, -reach, reach) / reach
        # Without the column's own neighbourhood, which an error would cloud.
        differs, far, close = self.of_column["differs"], _LOCAL_REACH, _REACHES[-1]
        before, after = _window_sums(differs, -far, -close), _window_sums(differs, close, far)
        values |= {
            "divergence_before": np.log1p(before) / 2,
            "divergence_after": np.log1p(after) / 2,
            "divergence_around": np.log1p(_window_sums(differs, -3 * far, 3 * far)) / 3,
            "homologs": np.log1p(self._present.sum(axis=0)) / 4,
            "germline": self._among_near(self._is_germline[:, None]),
        }
        return stack_features(values, FEATURES, (len(self._codes),)).T

    def flags(self, network: Perceptron | None = None) -> Iterator[Flag]:
        """The unusual stretches, in the positions of the known residues."""
        if not self.covered.any():
            return
        logits = (network or shipped_network())(self.features())
        marked = logits > np.log(MARKED_FROM / (1 - MARKED_FROM))
        # In an antibody an unpaired cysteine matters, however natural a mutation it may be.
        cysteines = np.maximum(self.of_column["odd_cysteine"], self.of_column["lost_cysteine"])
        marked |= (cysteines > _NEARLY_ALL) & self.covered & self._is_germline.any()
        reach = _JOINED_ACROSS
        marked |= (_window_sums(marked, -reach, -1) > 0) & (_window_sums(marked, 1, reach) > 0)
        positions = np.append(0, self._known.cumsum()).tolist()
        for start, stop in runs(marked & self._known):
            reason = self._reason(slice(start, stop))
            yield Flag(positions[start], positions[stop], FlagKind.UNUSUAL, reason)

    def leucine_flags(self) -> Iterator[Flag]:
        """Each I or L where homologs that are otherwise the same have the other."""
        positions = np.append(0, self._known.cumsum()).tolist()
        for written, other in ((ISOLEUCINE, LEUCINE), (LEUCINE, ISOLEUCINE)):
            is_contrary = (self._letters == written) & (self._votes[:, other] > _NEARLY_ALL)
            for column in np.flatnonzero(is_contrary & self._known & (self._nearest > _NEARLY_ALL)):
                others = self._others(slice(column, column + 1))
                reason = (
                    f"Mass cannot tell I from L, and the nearest {others} have {ALPHABET[other]}"
                )
                yield Flag(positions[column], positions[column + 1], FlagKind.I_OR_L, reason)

    def _others(self, span: slice) -> str:
        is_germline = self._is_germline @ self._near[:, span].mean(axis=1) > 0.5
        return "germline genes" if is_germline else "homologs"

    def _reason(self, span: slice) -> str:
        others = self._others(span)

        def shows(name: str, beyond: int = 0) -> bool:
            return bool(self.of_column[name][span.start : span.stop + beyond].max() > 0.5)

        if shows("indel", beyond=1):
            return f"An insertion or deletion that the nearest {others} lack"
        if shows("odd_cysteine"):
            return f"A cysteine that few {others} have"
        if shows("lost_cysteine"):
            return f"The nearest {others} have a cysteine here"
        usual = spell(self._votes[span].argmax(axis=1))
        if "X" in usual or not shows("differs"):
            return f"Unlike the nearest {others}"
        return f"The nearest {others} have {usual} here"
