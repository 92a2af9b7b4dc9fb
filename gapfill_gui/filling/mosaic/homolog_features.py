"""How each aligned homolog relates to the whole scaffold, and to the other homologs."""

from collections.abc import Container

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.layers import stack_features
from gapfill_gui.filling.mosaic.kriging import Floats, Kernel, PairwiseDistances
from gapfill_gui.homologs.alignment import SIMILARITY, Alignment
from gapfill_gui.homologs.columns import IDENTITY_SHARPNESS, ScaffoldColumns
from gapfill_gui.homologs.segments import Segments
from gapfill_gui.sequences.alphabet import MERGED
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN, Codes
from gapfill_gui.sequences.types import Record

# What is known of a homolog at each column: how like the scaffold it is there, and what is amiss.
LIKENESS_SIGNALS = ("match", "blosum", "rare_match")
FAULT_SIGNALS = ("missing", "indel", "unaligned")
SIGNALS = (*LIKENESS_SIGNALS, *FAULT_SIGNALS)

OVERALL_FEATURES = (
    *(f"mean_{signal}" for signal in SIGNALS),
    "identity",
    "mean_match_behind_best",
    "mean_rare_match_behind_best",
    "divergence",
    "rank",
    "significance",
    "loose_redundancy",
    "close_redundancy",
    "broad_kriging",
    "sharp_kriging",
    "is_germline",
)

_BROAD_KERNEL = Kernel(falloff=1.5, noise=0.04)  # by hand, refit
_SHARP_KERNEL = Kernel(falloff=6, noise=0.1)  # by hand, refit
# A homolog's redundancy counts the homologs like it, each as exp(-falloff x distance).
_LOOSE_FALLOFF = 10  # by hand, refit
_CLOSE_FALLOFF = 40  # by hand, refit
# Blocks of these sizes match if their masses agree this closely, in Da.
_MISREAD_SIZES = (2, 3)  # by hand, refit
_EQUAL_MASS = 0.005  # by hand, refit
_RARITY_PSEUDOCOUNT = 0.02  # by hand, refit
_COMPOSITION_PSEUDOCOUNT = 2  # by hand, refit

_MASSES = MassScale().array(unknown=np.nan).astype(np.float32)


def rarity(share: NDArray) -> NDArray:
    """Half the surprisal of what a `share` of the homologs have."""
    return -np.log(share + _RARITY_PSEUDOCOUNT) / 2


def divergence(identity: NDArray) -> NDArray:
    """The per cent of residues that differ, on a log scale."""
    return np.log1p(100 * (1 - identity)) / 3


def kriging_feature(weights: Floats) -> NDArray:
    """Kriging weights on a scale that is linear near zero, and logarithmic beyond."""
    return np.arcsinh(20 * weights) / 2


class HomologFeatures:
    """What is known of each homolog of one scaffold, whichever gap is being filled.

    By homolog:
        identity: over the known columns that it covers.
        coverage: its matches, as a share of all known columns.
        nearness: a weight that is 1 for the best coverage, and falls quickly below it.
        diversity: weights that add up to 1, with a group of near copies counting as one.
        broad_kriging, sharp_kriging: weights that predict the scaffold from the homologs.
        overall: the network's `OVERALL_FEATURES`, by name.
        mass_fits: for each mass gap's span of columns, whether it has that mass there.
    By column, the share of homologs that match the scaffold:
        agreement: weighted by `nearness`.
        conservation: weighted by `diversity`.
    `residues` is [homolog, column], and `signals` is [one of `SIGNALS`, homolog, column].
    """

    def __init__(
        self,
        layout: ScaffoldColumns,
        alignment: Alignment,
        germlines: Container[Record],
        chemistry: Chemistry,
    ) -> None:
        self.layout, self.alignment = layout, alignment
        self.residues = alignment.columns()
        known, drafted = layout.known, MERGED[layout.codes]
        query = np.where(known, drafted, UNKNOWN)
        rows = _forgive_misreadings(MERGED[self.residues], query)
        present = (rows != UNKNOWN) & known
        match = (rows == drafted) & present
        self._known_count = np.float32(max(known.sum(), 1))

        self.distances = PairwiseDistances(np.vstack([query, np.where(known, rows, UNKNOWN)]))
        distances = self.distances.overall(self._known_count)
        self.broad_kriging = _BROAD_KERNEL.weights(distances)
        self.sharp_kriging = _SHARP_KERNEL.weights(distances)
        self._loose_redundancy = np.exp(-_LOOSE_FALLOFF * distances[1:, 1:]).sum(axis=1)
        self._close_redundancy = np.exp(-_CLOSE_FALLOFF * distances[1:, 1:]).sum(axis=1)
        self.diversity = 1 / self._loose_redundancy / (1 / self._loose_redundancy).sum()

        self.identity = match.sum(axis=1) / (present.sum(axis=1) + 1e-6)
        self.coverage = match.sum(axis=1) / self._known_count
        self.nearness = np.exp(IDENTITY_SHARPNESS * behind_best(self.coverage))
        self.agreement = (self.nearness @ match / (self.nearness.sum() + 1e-12)).astype(np.float32)
        self.conservation = self.diversity @ match

        self.signals = self._signals(match, present, SIMILARITY[rows, drafted])
        self.overall = self._overall(germlines)
        self.mass_fits = _mass_fits(layout, alignment, chemistry)
        self.composition = _composition(layout.codes[known])
        self.significance = alignment.significance_without(layout.codes, ~known)

    def _signals(
        self, match: NDArray[np.bool_], present: NDArray[np.bool_], blosum: Floats
    ) -> Floats:
        index = self.alignment.index
        signals = {
            "match": match,
            "blosum": blosum / 4,
            "rare_match": np.where(match, rarity(self.conservation), 0),
            "missing": ~present,
            "indel": np.diff(index, axis=1, prepend=index[:, :1] - 1) != 1,
            "unaligned": ~self.alignment.inside,
        }
        return stack_features(signals, SIGNALS, match.shape)

    def _overall(self, germlines: Container[Record]) -> dict[str, Floats]:
        averaging = (self.layout.known / self._known_count).astype(np.float32)
        means = dict(zip(SIGNALS, self.signals @ averaging, strict=True))
        features = {
            **{f"mean_{signal}": mean for signal, mean in means.items()},
            "identity": self.identity,
            "mean_match_behind_best": 5 * behind_best(self.coverage),
            "mean_rare_match_behind_best": 5 * behind_best(means["rare_match"]),
            "divergence": divergence(self.identity),
            "rank": np.log1p(np.argsort(np.argsort(-self.coverage, kind="stable"))) / 4,
            "significance": np.log(self.alignment.significance) / 4,
            "loose_redundancy": np.log(self._loose_redundancy) / 2,
            "close_redundancy": np.log(self._close_redundancy) / 2,
            "broad_kriging": kriging_feature(self.broad_kriging),
            "sharp_kriging": kriging_feature(self.sharp_kriging),
            "is_germline": [record in germlines for record in self.alignment.records],
        }
        return {name: np.asarray(values, np.float32) for name, values in features.items()}


def behind_best(values: NDArray) -> NDArray:
    """Each homolog's value less the best one's, so that the best has 0."""
    return values - values.max(initial=0)


def _forgive_misreadings(rows: Codes, query: Codes) -> Codes:
    """Let a homolog match the query in short blocks of equal mass, which sequencing confuses."""
    excess = _MASSES[rows] - _MASSES[query]
    differs, forgiven = rows != query, np.zeros(rows.shape, bool)
    for size in _MISREAD_SIZES:
        blocks = max(len(query) - size + 1, 0)
        # The first column of every block, then the second, and so on.
        columns = [slice(offset, blocks + offset) for offset in range(size)]
        equal = np.abs(sum(excess[:, column] for column in columns)) < _EQUAL_MASS
        misread = equal & differs[:, columns[0]] & differs[:, columns[-1]]
        for column in columns:
            forgiven[:, column] |= misread
    return np.where(forgiven, query, rows)


def _mass_fits(
    layout: ScaffoldColumns, alignment: Alignment, chemistry: Chemistry
) -> dict[tuple[int, int], NDArray[np.bool_]]:
    return {
        span: Segments(alignment, *span).have_mass(gap.mass, chemistry)
        for gap, span in zip(layout.gaps, layout.spans, strict=True)
        if gap.mass
    }


def _composition(codes: Codes) -> NDArray[np.float64]:
    counts = np.bincount(codes, minlength=SYMBOLS)[:UNKNOWN] + _COMPOSITION_PSEUDOCOUNT
    return counts / counts.sum()
