"""`gapfill_gui.fill`: what `gapfill fill` does, from Python."""

from collections.abc import Sequence
from inspect import Parameter, Signature, signature
from typing import Any

from gapfill_gui.api.fill_run import FillRun
from gapfill_gui.api.given import PathOrText, path_or_text, paths_or_texts
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.common.table_files import SEPARATORS, write_table
from gapfill_gui.common.tables import Cell, Table
from gapfill_gui.formats.reads.tables import UnknownColumnsError
from gapfill_gui.jobs.exports.checklist import checklist_table
from gapfill_gui.jobs.exports.fill_sequences import plain_sequence
from gapfill_gui.jobs.fill.options import FillOptions, flags_of
from gapfill_gui.jobs.fill.review import Review


class FillResult:
    """The ranked fills of some scaffolds, and the chains that they finish.

    `sequences` has each chain by name, as the FASTA export has it: a gap with no fill stays in
    scaffold notation. `checklist` has a dictionary for each thing in those sequences that is not
    measured. `notes` are the lines that the command writes to standard error.
    """

    def __init__(
        self, table: Table, reviews: Sequence[Review], best: bool, notes: list[str]
    ) -> None:
        self._table = Table(table.columns, list(table.rows))
        self.sequences = {r.scaffold.name: plain_sequence(r.completed(best)) for r in reviews}
        self.checklist = checklist_table(reviews, best).records()
        self.notes = notes
        self._gaps = sum(len(review.gaps) for review in reviews)

    def records(self) -> list[dict[str, Cell]]:
        """The rows of the candidates table, as dictionaries by column name."""
        return self._table.records()

    def __repr__(self) -> str:
        return (
            f"<FillResult scaffolds={len(self.sequences)} gaps={self._gaps} "
            f"checklist={len(self.checklist)} notes={len(self.notes)}>"
        )


def fill(scaffolds: PathOrText, **keywords: Any) -> FillResult:
    """Rank the fills of each gap of some scaffolds, and finish the chains with the best.

    `scaffolds` is the path of a file or a project, or the scaffolds' text. The keywords are the
    flags of `gapfill fill`, with underscores for dashes. `homologs`, `peptides` and `spectra`
    each take a path, or a list of them; the first two also take text. Nothing is printed, and no
    file is written but those that are named. Raises `InputError` for input that cannot be used.

    >>> fill("EVQLVESGGG---PGGSLRLSCAASGFTFSSYAMSWVRQAPGKGLEWVS").records()[0]["sequence"]
    'LVQ'
    """
    options = _options(keywords)
    notes: list[str] = []
    try:
        run = FillRun(path_or_text(scaffolds), options, UNWATCHED, notes.append)
    except UnknownColumnsError as error:
        raise InputError(f"{error} Use peptide_column.") from error
    reviews = list(run.reviews(gives_sequences=True))
    if options.output:
        separator = SEPARATORS.get(options.separator or "")
        sheet = run.settings_sheet()
        write_table(run.table(reviews), options.output, separator=separator, settings=sheet)
    return FillResult(run.table(reviews), reviews, not options.accepted_only, notes)


def _options(keywords: dict[str, Any]) -> FillOptions:
    flags = flags_of(FillOptions)
    for name, value in keywords.items():
        if name not in flags:
            raise TypeError(f"fill() got an unexpected keyword argument {name!r}")
        if flags[name].role and value is not None:
            keywords[name] = paths_or_texts(value) if flags[name].repeats else path_or_text(value)
    return FillOptions(**keywords)


# So that `help` and a notebook's completion list the keywords.
fill.__signature__ = Signature(  # type: ignore[attr-defined]
    [
        Parameter("scaffolds", Parameter.POSITIONAL_OR_KEYWORD),
        *(p.replace(annotation=p.empty) for p in signature(FillOptions).parameters.values()),
    ]
)
