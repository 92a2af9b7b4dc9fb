"""Fills and corrections as tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.filling.comparing import mass_groups
from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.fill.fragments import leucine_grounds
from gapfill_gui.jobs.fill.intact_words import needed_by
from gapfill_gui.jobs.fill.reading import RefusedScaffold
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.words import slip_words
from gapfill_gui.sequences.gap_text import write_gap
from gapfill_gui.sequences.types import Gap

_COLUMNS = (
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
_ACCEPTED = Column("accepted", "Accepted")
_LATER_COLUMNS = (
    Column("position", "Position"),
    Column("left_flank", "Left flank"),
    Column("right_flank", "Right flank"),
    Column("cdr", "CDR"),
    Column("intact_mass_needs", "To meet the intact mass"),
    Column("i_or_l", "What decided each I or L"),
)
# Set by hand: enough known residues to find a gap again in another program.
_FLANK = 10
_CORRECTION_COLUMNS = (
    Column("scaffold"),
    Column("first_residue"),
    Column("written"),
    Column("suggested"),
    Column("probability", spec=".3f"),
    Column("reason"),
)

# A row's cells by column name. Those that are left out are empty.
_Row = dict[str, Cell]


def candidates_table(
    reviews: Iterable[Review], refused: Sequence[RefusedScaffold] = (), marks_accepted: bool = True
) -> Table:
    """A row for each fill of each gap, as a stream. An unlisted accepted fill has no rank.

    A gap with no fill, and a scaffold that was `refused`, keep one row with the reason.
    """
    columns = (*_COLUMNS, *([_ACCEPTED] if marks_accepted else []), *_LATER_COLUMNS)
    rows = _candidate_rows(reviews, refused)
    return Table(columns, ([row.get(column.name) for column in columns] for row in rows))


def corrections_table(reviews: Iterable[Review]) -> Table:
    """The suspect known residues, placed by counting the known residues alone."""
    rows: list[list[Cell]] = [
        [
            review.scaffold.name,
            listed.change.start + 1,
            listed.written,
            listed.change.replacement,
            listed.change.probability,
            listed.change.reason,
        ]
        for review in reviews
        for listed in review.corrections
    ]
    return Table(_CORRECTION_COLUMNS, rows)


def comparison_table(reviews: Iterable[Review]) -> Table:
    """The accepted or first fills of the entries that have a reference, beside its residues."""
    from gapfill_gui.evaluation.reference import Comparison, compare_with_references

    return compare_with_references(
        Comparison(review.result, review.entry.reference, review.chemistry, review.entry.fills)
        for review in reviews
        if review.result and review.entry.reference
    )


def error_ppm(fill: Candidate, gap: Gap) -> float | None:
    """A fill's mass error in parts per million of the gap's mass."""
    return 1e6 * fill.error / gap.mass.value if gap.mass and fill.error is not None else None


def _candidate_rows(
    reviews: Iterable[Review], refused: Sequence[RefusedScaffold]
) -> Iterator[_Row]:
    refusals: dict[int, list[_Row]] = defaultdict(list)
    for each in refused:
        refusals[each.place].append(
            {"scaffold": each.name, "gap": 1, "rank": 1, "status": "failed", "note": each.reason}
        )
    yield from refusals[0]
    for done, review in enumerate(reviews, 1):
        for index in range(len(review.gaps)):
            yield from _gap_rows(review, index)
        yield from refusals[done]


def _gap_rows(review: Review, index: int) -> Iterator[_Row]:
    gap, found, shown = review.scaffold.gaps[index], review.gaps[index], review.shown[index]
    accepted = shown.candidate if shown and shown.accepted else None
    fills = review.candidates(index) if accepted else found.candidates
    left, right = review.scaffold.flanks(index)
    notes = [found.note, *(hint.message for hint in found.hints)]
    shared: _Row = {
        "scaffold": review.scaffold.name,
        "gap": index + 1,
        "something_else": found.remainder,
        "gap_given_as": write_gap(gap),
        "accepted": "",
        "position": review.layout.slots[index].start + 1,
        "left_flank": left[-_FLANK:],
        "right_flank": right[:_FLANK],
        "cdr": review.cdrs[index] if review.cdrs else "",
        "note": " ".join(filter(None, notes)),
    }
    if not fills:
        yield shared | {"rank": 1, "status": "no fill"}
    for rank, (fill, group) in enumerate(zip(fills, mass_groups(fills), strict=True), 1):
        yield {
            **shared,
            **_fill_cells(fill, gap),
            "rank": rank if rank <= len(found.candidates) else None,
            "mass_group": group,
            "status": "guess" if found.guess else "ok",
            "accepted": "yes" if fill == accepted else "",
            "note": " ".join(filter(None, [slip_words(fill), *notes])),
            "intact_mass_needs": needed_by(review, index, fill),
        }


def _fill_cells(fill: Candidate, gap: Gap) -> _Row:
    return {
        "sequence": fill.sequence,
        "probability": fill.probability,
        "modifications": "; ".join(
            f"{placed.modification.name} on {fill.sequence[placed.position]}{placed.position + 1}"
            for placed in fill.modifications
        ),
        "mass": fill.mass,
        "error_da": fill.error,
        "error_ppm": error_ppm(fill, gap),
        "support": fill.support,
        "reads": fill.reads,
        "spectra": fill.spectra,
        "residue_probabilities": " ".join(
            f"{residue}:{chance:.2f}"
            for residue, chance in zip(fill.sequence, fill.residue_probabilities, strict=False)
        ),
        "sources": "; ".join(fill.sources),
        "i_or_l": "; ".join(leucine_grounds(fill)),
        "score": fill.score,
        "score_terms": "; ".join(f"{term}: {value:.3f}" for term, value in fill.terms),
    }
