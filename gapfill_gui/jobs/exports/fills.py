"""Fills as tables and as FASTA."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gapfill_gui.common.tables import Cell, Column
from gapfill_gui.filling.comparing import mass_groups
from gapfill_gui.filling.completion import complete
from gapfill_gui.filling.results import Candidate, GapResult, ScaffoldResult
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.gap_text import write_gap
from gapfill_gui.sequences.modifications import PlacedModification
from gapfill_gui.sequences.notation import write_scaffold
from gapfill_gui.sequences.types import Gap, Scaffold

COLUMNS = (
    Column("scaffold", "Scaffold"),
    Column("gap", "Gap"),
    Column("rank", "Rank"),
    Column("sequence", "Fill"),
    Column("probability", "Probability", ".4g"),
    Column("something_else", "Something else", ".4g"),
    Column("modifications", "Modifications"),
    Column("mass", "Mass (Da)", ".4f"),
    Column("error_da", "Error (Da)", ".4f"),
    Column("error_ppm", "Error (ppm)", ".1f"),
    Column("support", "Homologs"),
    Column("reads", "Reads"),
    Column("spectra", "Spectra"),
    Column("mass_group", "Same mass"),
    Column("residue_probabilities", "Probability of each residue"),
    Column("sources", "Source of each residue"),
    Column("score", "Score", ".4f"),
    Column("score_terms", "Terms of the score"),
    Column("gap_given_as", "Gap given as"),
    Column("status", "Status"),
    Column("note", "Note"),
)


def _row(**cells: Cell) -> list[Cell]:
    return [cells.get(column.name) for column in COLUMNS]


def _modifications(fill: Candidate) -> str:
    return "; ".join(
        f"{placed.modification.name} on {fill.sequence[placed.position]}{placed.position + 1}"
        for placed in fill.modifications
    )


def _gap_rows(name: str, number: int, gap: Gap, result: GapResult) -> Iterator[list[Cell]]:
    note = " ".join(filter(None, [result.note, *(hint.message for hint in result.hints)]))
    shared: dict[str, Cell] = {
        "scaffold": name,
        "gap": number,
        "something_else": result.remainder,
        "gap_given_as": write_gap(gap),
        "note": note,
    }
    if not result.candidates:
        yield _row(**shared, rank=1, status="no fill")
    groups = mass_groups(result.candidates)
    for rank, (fill, group) in enumerate(zip(result.candidates, groups, strict=True), 1):
        yield _row(
            **shared,
            rank=rank,
            sequence=fill.sequence,
            probability=fill.probability,
            modifications=_modifications(fill),
            mass=fill.mass,
            error_da=fill.error,
            error_ppm=1e6 * fill.error / gap.mass.value
            if gap.mass and fill.error is not None
            else None,
            support=fill.support,
            reads=fill.reads,
            spectra=fill.spectra,
            mass_group=group,
            residue_probabilities=" ".join(
                f"{residue}:{chance:.2f}"
                for residue, chance in zip(fill.sequence, fill.residue_probabilities, strict=False)
            ),
            sources="; ".join(fill.sources),
            score=fill.score,
            score_terms="; ".join(f"{term}: {value:.3f}" for term, value in fill.terms),
            status="guess" if result.guess else "ok",
        )


def candidate_rows(result: ScaffoldResult) -> Iterator[list[Cell]]:
    for number, pair in enumerate(zip(result.scaffold.gaps, result.gaps, strict=True), 1):
        yield from _gap_rows(result.scaffold.name, number, *pair)


def refusal_row(name: str, reason: str) -> list[Cell]:
    """The row of a scaffold that could not be read or filled."""
    return _row(scaffold=name, gap=1, rank=1, status="failed", note=reason)


def first_fills(result: ScaffoldResult) -> list[Candidate | None]:
    return [next(iter(gap.candidates), None) for gap in result.gaps]


def fasta_text(scaffolds: Iterable[Scaffold]) -> str:
    """Plain residues, with any open gap in scaffold notation so that it cannot pass unnoticed."""
    return "".join(
        f">{scaffold.name} {scaffold.description}".rstrip()
        + f"\n{write_scaffold(replace(scaffold, modifications=(), unordered=()))}\n"
        for scaffold in scaffolds
    )


def proforma_text(scaffolds: Iterable[Scaffold], chemistry: Chemistry) -> str:
    """A header and a ProForma line a scaffold, with the cysteine setting written on each C."""

    def alkylated(scaffold: Scaffold) -> Scaffold:
        if not chemistry.cysteine:
            return scaffold
        taken = {placed.position for placed in scaffold.modifications if not placed.terminus}
        sites = (i for i, r in enumerate(scaffold.residues) if r == "C" and i not in taken)
        added = tuple(PlacedModification(site, chemistry.cysteine) for site in sites)
        return replace(scaffold, modifications=scaffold.modifications + added)

    return "".join(f">{each.name}\n{write_scaffold(alkylated(each))}\n" for each in scaffolds)


def _alternatives(result: ScaffoldResult, chosen: Sequence[Candidate | None]) -> Iterator[Scaffold]:
    scaffold = result.scaffold
    fills = [mine or first for mine, first in zip(chosen, first_fills(result), strict=True)]
    variants = {scaffold.name: fills}
    for index, gap in enumerate(result.gaps):
        for rank, fill in enumerate(gap.candidates, 1):
            if fill.sequence != getattr(fills[index], "sequence", None):
                name = f"{scaffold.name}|gap{index + 1}|rank{rank}|{fill.sequence}"
                variants[name] = [*fills[:index], fill, *fills[index + 1 :]]
    for name, variant in variants.items():
        whole = complete(scaffold, variant)
        # Search engines take X for an unknown residue, and no gap notation.
        unknown = tuple(Gap(gap.position, (gap.length or 1,) * 2) for gap in whole.gaps)
        yield replace(whole, name=name, description="", gaps=unknown)


def alternatives_fasta(
    results: Iterable[ScaffoldResult], chosen: Iterable[Sequence[Candidate | None]] = ()
) -> str:
    """Each chain with its `chosen` or best fills, and then with each other fill in turn."""
    picks = iter(chosen)
    return fasta_text(
        variant
        for result in results
        for variant in _alternatives(result, next(picks, [None] * len(result.gaps)))
    )
