"""A gap's posterior as results: each fill with its masses, support and sources."""

from collections import defaultdict
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.filling.mosaic.finalists import Finalists
from gapfill_gui.filling.mosaic.posterior import Posterior
from gapfill_gui.filling.results import Candidate, GapResult, HomologRow, ResidueSource
from gapfill_gui.homologs.alignment import Codes, HomologSet
from gapfill_gui.homologs.segments import tally
from gapfill_gui.sequences.residues import UNKNOWN, encode, merge_isoleucine, spell

_SHOWN_HOMOLOGS, _SHOWN_FLANK, _EXACT_FLANK = 40, 10, 4
_UNCOVERED = "No homolog covers this gap, so its fills are guesses."


class Presenter:
    def __init__(self, finalists: Finalists, posterior: Posterior, homologs: HomologSet) -> None:
        self._homologs = homologs
        self._finalists, self._posterior = finalists, posterior
        self._view = view = finalists.model.view
        alignment = view.kinship.alignment
        beside = alignment.inside[:, max(view.start - 3, 0) : view.stop + 3].any(axis=1)
        # The more homologs are searched, the better the best chance match.
        significance = max(np.log1p(len(homologs.records)) + 3, 7)
        self._trusted = beside & (view.kinship.evidence > significance)
        self._marginals: dict[int, NDArray[np.float64]] = {}

    def _held(self, length: int) -> Codes:
        """What the trusted homologs hold at each place of a fill of that length."""
        return self._view.threading(length).residues[self._trusted]

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for row in np.flatnonzero(self._trusted).tolist():
            holders[self._view.segments.text(row)].append(row)
        return holders

    def _support(self, fill: str) -> int:
        """Homologs that were not aligned count if they repeat the fill's surroundings exactly."""
        segments, records = self._view.segments, self._view.kinship.alignment.records
        if segments.opens_chain or segments.ends_chain:
            held = (self._view.threading(len(fill)).residues == encode(fill)).all(axis=1)
            rows = np.flatnonzero(held & self._trusted).tolist()
        else:
            rows = self._holders.get(fill, [])
        if not rows or len(self._homologs.records) <= len(records):
            return len(rows)
        whole, (first, last) = records[rows[0]].residues, segments.spans[rows[0]]
        first = last - len(fill) if segments.opens_chain else first
        before, after = (
            0 if end else _EXACT_FLANK for end in (segments.opens_chain, segments.ends_chain)
        )
        pattern = whole[max(first - before, 0) : first + len(fill) + after]
        aligned = sum(pattern in record.residues for record in records)
        return len(rows) + max(self._homologs.holding(pattern) - aligned, 0)

    def _residue_probabilities(self, length: int) -> NDArray[np.float64]:
        """[place, residue]. Fills of other lengths are counted from the nearer flank."""
        if length not in self._marginals:
            head, tail = length // 2, length - length // 2
            fills = self._posterior.probabilities
            laid = "".join(f[:head].ljust(head, "X") + f[-tail:].rjust(tail, "X") for f in fills)
            listed = tally(encode(laid).reshape(-1, length), np.array([*fills.values()]))
            model = self._finalists.model
            rest = self._posterior.unlisted * model.lengths[length] * model.template(length).profile
            self._marginals[length] = (listed[:, :UNKNOWN] + rest).clip(0, 1)
        return self._marginals[length]

    def candidate(self, fill: str) -> Candidate:
        target, codes = self._finalists.target, encode(fill)
        modifications = target.modifications(fill) if target else ()
        mass = self._finalists.chemistry.scale(self._finalists.gap.mass).weigh(fill, modifications)
        held = (self._held(len(fill)) == codes).any(axis=0)
        sources = [
            ResidueSource.HOMOLOGS if h else ResidueSource.MASS if target else ResidueSource.GUESS
            for h in held
        ]
        testimony = self._posterior.testimony.get(merge_isoleucine(fill), {})
        for source in (ResidueSource.SPECTRA, ResidueSource.READS):
            if source in testimony:
                for place in np.flatnonzero(testimony[source].covered):
                    sources[place] = source
        witnesses = {source: said.witnesses for source, said in testimony.items()}
        return Candidate(
            fill,
            mass,
            error=mass - target.value if target else None,
            support=self._support(fill),
            probability=self._posterior.probabilities.get(fill, 0.0),
            residue_probabilities=tuple(
                self._residue_probabilities(len(fill))[np.arange(len(fill)), codes].tolist()
            ),
            sources=tuple(sources),
            modifications=modifications,
            reads=witnesses.get(ResidueSource.READS, 0),
            spectra=witnesses.get(ResidueSource.SPECTRA, 0),
        )

    def _homolog_rows(self, left: slice, right: slice, length: int) -> tuple[HomologRow, ...]:
        view, kinship, segments = self._view, self._view.kinship, self._view.segments
        rows = view.rows[self._trusted[view.rows]]
        shares = view.weights[rows] / view.weights[rows].sum()

        def text(codes: Codes) -> str:
            return spell(codes).replace("X", "-")

        def fill(row: int) -> str:
            if segments.opens_chain or segments.ends_chain:
                return text(view.threading(length).residues[row])
            return segments.text(row)

        return tuple(
            HomologRow(
                kinship.alignment.records[row].name,
                float(kinship.identity[row]),
                share,
                text(kinship.columns[row, left]),
                fill(row),
                text(kinship.columns[row, right]),
            )
            for row, share in zip(rows[:_SHOWN_HOMOLOGS].tolist(), shares.tolist(), strict=False)
        )

    def result(self, ranks: int, flanks: tuple[str, str]) -> GapResult:
        """`flanks` are the known residues beside the gap."""
        view, target = self._view, self._finalists.target
        candidates = tuple(map(self.candidate, list(self._posterior.probabilities)[:ranks]))
        left, right = flanks[0][-_SHOWN_FLANK:], flanks[1][:_SHOWN_FLANK]
        length = len(candidates[0].sequence) if candidates else view.stop - view.start
        covered = bool((self._held(length) != UNKNOWN).any())
        note, guess = "", False
        if not candidates and target:
            note = (
                f"No fill has this mass to within {target.window:.3g} Da. "
                "Check the mass, the length, the tolerance and the cysteine setting."
            )
        elif not covered and not {ResidueSource.READS, ResidueSource.SPECTRA} & set(
            candidates[0].sources
        ):
            note, guess = _UNCOVERED, True
        beside = slice(view.start - len(left), view.start), slice(view.stop, view.stop + len(right))
        return GapResult(
            candidates,
            remainder=max(1 - sum(candidate.probability or 0 for candidate in candidates), 0.0),
            guess=guess,
            note=" ".join([note, *self._posterior.notes]).strip(),
            hints=self._finalists.hints,
            homologs=self._homolog_rows(*beside, length) if covered else (),
            left=left,
            right=right,
        )
