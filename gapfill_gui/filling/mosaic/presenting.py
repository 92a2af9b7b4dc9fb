"""A gap's posterior as results: each fill with its masses, support and sources."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.filling.chemistry.variants import after_deamidation
from gapfill_gui.filling.mosaic.listed_fills import ListedFills
from gapfill_gui.filling.mosaic.posterior import FillSupport, Posterior
from gapfill_gui.filling.results import Candidate, GapResult, HomologRow, ResidueSource, WIon
from gapfill_gui.homologs.alignment import HomologSet
from gapfill_gui.homologs.segments import tally
from gapfill_gui.sequences.modifications import PlacedModification
from gapfill_gui.sequences.residues import UNKNOWN, Codes, encode, merge_isoleucine, spell

# How many homologs are shown under a gap, and how many residues of each flank.
_SHOWN_HOMOLOGS = 40  # by hand
_SHOWN_FLANK = 10  # by hand
# A homolog that was not aligned supports a fill if it also repeats this much of each flank.
_EXACT_FLANK = 4  # by hand
# A homolog is trusted at a gap if its alignment comes within this many columns, with an E-value
# below exp(-significance) both among all the homologs and for the one pair.
_ALIGNED_WITHIN = 3  # by hand
_SEARCH_SIGNIFICANCE = 3  # by hand
_PAIR_SIGNIFICANCE = 7  # by hand
# Kinds of evidence that measure residues. Where several show one, it is credited to the last.
_MEASURED = (ResidueSource.SPECTRA, ResidueSource.READS)
# A fill that needs the gap's mass to be off is listed only from this probability.
_SLIP_LISTED_FROM = 0.005  # by hand
# One that needs an undeclared modification is listed from this share of the first's probability.
_MODIFIED_LISTED_FROM = 0.002  # by hand

_UNCOVERED = "No homolog covers this gap, so its fills are guesses."


class Presenter:
    """Makes one gap's `Candidate`s and `GapResult`. It changes no probability."""

    def __init__(
        self, listed: ListedFills, posterior: Posterior, homologs: HomologSet, caveat: str
    ) -> None:
        """`caveat` is about the homologs, and is told if nothing measures the first fill."""
        self._homologs, self._caveat = homologs, caveat
        self._listed, self._posterior = listed, posterior
        self._view = view = listed.model.view
        nearby = slice(max(view.start - _ALIGNED_WITHIN, 0), view.stop + _ALIGNED_WITHIN)
        beside = view.homologs.alignment.inside[:, nearby].any(axis=1)
        # The more homologs are searched, the better the best chance match.
        needed = max(np.log1p(len(homologs.records)) + _SEARCH_SIGNIFICANCE, _PAIR_SIGNIFICANCE)
        self._trusted = beside & (view.homologs.significance > needed)
        self._marginals: dict[int, NDArray[np.float64]] = {}

    def _held(self, length: int) -> Codes:
        """What the trusted homologs hold at each place of a fill of that length."""
        return self._view.threading(length).residues[self._trusted]

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        """The trusted homologs, by what they hold between the flanks."""
        holders = defaultdict(list)
        for row in np.flatnonzero(self._trusted).tolist():
            holders[self._view.segments.text(row)].append(row)
        return holders

    def _support(self, fill: str) -> int:
        """The number of homologs that hold a fill.

        Those that were not aligned count if they repeat the fill's surroundings exactly.
        """
        segments, records = self._view.segments, self._view.homologs.alignment.records
        if segments.at_terminus:
            held = (self._view.threading(len(fill)).residues == encode(fill)).all(axis=1)
            rows = np.flatnonzero(held & self._trusted).tolist()
        else:
            rows = self._holders.get(fill, [])
        if not rows or len(self._homologs.records) <= len(records):
            return len(rows)
        whole, (first, last) = records[rows[0]].residues, segments.spans[rows[0]]
        first = last - len(fill) if segments.opens_chain else first
        before = 0 if segments.opens_chain else _EXACT_FLANK
        after = 0 if segments.ends_chain else _EXACT_FLANK
        pattern = whole[max(first - before, 0) : first + len(fill) + after]
        aligned = sum(pattern in record.residues for record in records)
        return len(rows) + max(self._homologs.count_containing(pattern) - aligned, 0)

    def _residue_probabilities(self, length: int) -> NDArray[np.float64]:
        """[place, residue] marginals. Fills of other lengths are counted from the nearer flank."""
        if length not in self._marginals:
            head, tail = length // 2, length - length // 2
            fills = self._posterior.probabilities
            laid = "".join(f[:head].ljust(head, "X") + f[-tail:].rjust(tail, "X") for f in fills)
            counts = tally(encode(laid).reshape(-1, length), np.array([*fills.values()]))
            model = self._listed.model
            rest = self._posterior.unlisted * model.lengths[length] * model.encoded(length).profile
            self._marginals[length] = (counts[:, :UNKNOWN] + rest).clip(0, 1)
        return self._marginals[length]

    def _sources(
        self,
        held: NDArray[np.bool_],
        support: dict[ResidueSource, FillSupport],
        w_ions: Sequence[WIon],
    ) -> tuple[ResidueSource, ...]:
        """What each residue of a fill rests on. `held` marks those that some homolog has."""
        otherwise = ResidueSource.MASS if self._listed.target else ResidueSource.GUESS
        sources = [ResidueSource.HOMOLOGS if is_held else otherwise for is_held in held]
        for source in _MEASURED:
            if source in support:
                for place in np.flatnonzero(support[source].covered):
                    sources[place] = source
        for ion in w_ions:
            sources[ion.position] = ResidueSource.SPECTRA
        return tuple(sources)

    def _modifications(self, fills: Sequence[str]) -> list[tuple[PlacedModification, ...]]:
        """Those that evidence has placed, or else the likeliest that meet the gap's mass."""
        target, placed = self._listed.target, self._posterior.modifications
        by_mass: list[tuple[PlacedModification, ...]] = [()] * len(fills)
        if target and fills:
            forms = target.prior.modified(fills, target.variants(fills), most=1)
            by_mass = [each[0].modifications if each else () for each in forms]
        return [placed.get(merge_isoleucine(f), m) for f, m in zip(fills, by_mass, strict=True)]

    def candidates(self, fills: Sequence[str]) -> list[Candidate]:
        """Any fills of the gap, with their probabilities and support."""
        return list(map(self._candidate, fills, self._modifications(fills)))

    def _candidate(self, fill: str, modifications: tuple[PlacedModification, ...]) -> Candidate:
        target, codes = self._listed.target, encode(fill)
        mass = self._listed.chemistry.scale(self._listed.gap.mass).weigh(fill, modifications)
        support = self._posterior.support.get(merge_isoleucine(fill), {})
        counts = {source: found.count for source, found in support.items()}
        found = self._posterior.w_ions.get(merge_isoleucine(fill), ())
        w_ions = tuple(ion for ion in found if fill[ion.position] == ion.residue)
        held = (self._held(len(codes)) == codes).any(axis=0)
        return Candidate(
            fill,
            mass,
            error=mass - target.value if target else None,
            support=self._support(fill),
            probability=self._posterior.probabilities.get(fill, 0.0),
            residue_probabilities=tuple(
                self._residue_probabilities(len(fill))[np.arange(len(fill)), codes].tolist()
            ),
            sources=self._sources(held, support, w_ions),
            modifications=modifications,
            reads=counts.get(ResidueSource.READS, 0),
            spectra=counts.get(ResidueSource.SPECTRA, 0),
            mass_slip=target.slip(fill, modifications) if target else None,
            w_ions=w_ions,
            open_leucines=tuple(at for at, r in enumerate(fill) if r in "IL" and not held[at]),
        )

    def _ranked(self, ranks: int) -> tuple[Candidate, ...]:
        """The best fills. Far-fetched chemistry is left to "something else".

        A fill that differs from the first only as D does from deamidated N is never left out.
        """
        chances, target = self._posterior.probabilities, self._listed.target
        chemistry = self._listed.chemistry
        fills = list(chances)[: 2 * ranks]
        forms = dict(zip(fills, self._modifications(fills), strict=True))

        def is_listed(fill: str) -> bool:
            if target and target.slip(fill, forms[fill]):
                return chances[fill] >= _SLIP_LISTED_FROM
            carried = {placed.modification for placed in forms[fill]}
            return (
                carried <= {chemistry.cysteine, *chemistry.variable}
                or chances[fill] >= _MODIFIED_LISTED_FROM * chances[fills[0]]
                or len({after_deamidation(each, forms[each]) for each in (fill, fills[0])}) == 1
            )

        return tuple(self._candidate(f, forms[f]) for f in islice(filter(is_listed, fills), ranks))

    def _homolog_rows(self, left: slice, right: slice, length: int) -> tuple[HomologRow, ...]:
        view, aligned, segments = self._view, self._view.homologs, self._view.segments
        rows = view.rows[self._trusted[view.rows]]
        shares = view.weights[rows] / view.weights[rows].sum()

        def text(codes: Codes) -> str:
            return spell(codes).replace("X", "-")

        def fill(row: int) -> str:
            if segments.at_terminus:
                return text(view.threading(length).residues[row])
            return segments.text(row)

        return tuple(
            HomologRow(
                aligned.alignment.records[row].name,
                float(aligned.identity[row]),
                share,
                text(aligned.residues[row, left]),
                fill(row),
                text(aligned.residues[row, right]),
            )
            for row, share in zip(rows[:_SHOWN_HOMOLOGS].tolist(), shares.tolist(), strict=False)
        )

    def result(self, ranks: int, flanks: tuple[str, str]) -> GapResult:
        """The gap's first `ranks` fills. `flanks` are the known residues beside it."""
        view, target = self._view, self._listed.target
        candidates = self._ranked(ranks)
        left, right = flanks[0][-_SHOWN_FLANK:], flanks[1][:_SHOWN_FLANK]
        length = len(candidates[0].sequence) if candidates else view.stop - view.start
        covered = bool((self._held(length) != UNKNOWN).any())
        note, guess = "", False
        if not candidates and target:
            note = (
                f"No fill has this mass to within {target.window:.3g} Da. "
                "Check the mass, the length, the tolerance and the cysteine setting."
            )
        elif candidates and set(_MEASURED).isdisjoint(candidates[0].sources):
            note, guess = (self._caveat, False) if covered else (_UNCOVERED, True)
        beside = slice(view.start - len(left), view.start), slice(view.stop, view.stop + len(right))
        return GapResult(
            candidates,
            remainder=max(1 - sum(candidate.probability or 0 for candidate in candidates), 0.0),
            guess=guess,
            note=" ".join([note, *self._posterior.notes]).strip(),
            hints=self._listed.hints,
            homologs=self._homolog_rows(*beside, length) if covered else (),
            left=left,
            right=right,
        )
