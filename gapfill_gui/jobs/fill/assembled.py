"""Gaps that came from an assembly, which keep the fills that it ranked.

The assembly knew which reads are another chain's and how the sample deamidates, and the filler
knows neither. But only the filler weighs spectra, so in a gap that those bear on, each has
half the say.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from gapfill_gui.common.errors import InputError
from gapfill_gui.filling.results import Candidate, GapResult, ScaffoldResult
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.sequences.types import Scaffold

_SHARE_BESIDE_SPECTRA = 0.5  # by hand
# Rating takes time, so less probable fills go without.
_RATED_FROM = 0.01  # by hand


def as_assembled(entry: ScaffoldEntry) -> ScaffoldResult:
    """The assembly's own fills of each gap, with no filler run."""
    unfilled = ScaffoldResult(entry.scaffold, (GapResult(),) * len(entry.states))
    return with_assembled_fills(unfilled, entry, has_spectra=False)


def with_assembled_fills(
    result: ScaffoldResult,
    entry: ScaffoldEntry,
    has_spectra: bool,
    rate: Callable[[Scaffold, int, str], Candidate] | None = None,
) -> ScaffoldResult:
    """A filler's result, with the assembly's say in each gap that is as the assembly left it.

    `rate` counts the reads and homologs of a likely fill that the filler did not list.
    """

    def with_unlisted(index: int, found: GapResult) -> GapResult:
        listed, more = {fill.sequence for fill in found.candidates}, []
        for fill in entry.states[index].assembled:
            if rate and fill.sequence not in listed and _chance(fill) >= _RATED_FROM:
                with suppress(InputError):
                    more.append(rate(result.scaffold, index, fill.sequence))
        return replace(found, candidates=(*found.candidates, *more))

    def share(found: GapResult) -> float:
        is_measured = has_spectra and any(fill.spectra or fill.w_ions for fill in found.candidates)
        return _SHARE_BESIDE_SPECTRA if is_measured else 1.0

    gaps = (
        _pooled(with_unlisted(index, found), state.assembled, share(found))
        if state.assembled
        else found
        for index, (found, state) in enumerate(zip(result.gaps, entry.states, strict=True))
    )
    return replace(result, gaps=tuple(gaps))


def within_remainders(
    rated: Sequence[tuple[int, Candidate]], result: ScaffoldResult, entry: ScaffoldEntry
) -> list[tuple[int, Candidate]]:
    """Fills that only the filler rated, by gap index: they share what the assembly left over."""

    def scaled(index: int, fill: Candidate) -> Candidate:
        return replace(fill, probability=_chance(fill) * (result.gaps[index].remainder or 0.0))

    return [(at, scaled(at, fill) if entry.states[at].assembled else fill) for at, fill in rated]


def _pooled(found: GapResult, assembled: Sequence[Candidate], share: float) -> GapResult:
    ours = {fill.sequence: fill for fill in assembled}
    theirs = {fill.sequence: fill for fill in reversed(found.candidates)}

    def pooled(sequence: str) -> Candidate:
        own, other = ours.get(sequence), theirs.get(sequence)
        chance = share * _chance(own) + (1 - share) * _chance(other)
        fill = replace(other or ours[sequence], probability=chance)
        residues = zip(_by_residue(own, sequence), _by_residue(other, sequence), strict=True)
        return replace(
            fill, residue_probabilities=tuple(share * a + (1 - share) * b for a, b in residues)
        )

    fills = sorted(map(pooled, ours | theirs if share < 1 else ours), key=lambda f: -_chance(f))
    remainder = max(1 - sum(map(_chance, fills)), 0)
    return replace(found, candidates=tuple(fills), remainder=remainder, note="", guess=False)


def _chance(fill: Candidate | None) -> float:
    return (fill.probability or 0.0) if fill else 0.0


def _by_residue(fill: Candidate | None, sequence: str) -> Sequence[float]:
    """A fill's residues are at least as probable as it is."""
    return (fill and fill.residue_probabilities) or [_chance(fill)] * len(sequence)
