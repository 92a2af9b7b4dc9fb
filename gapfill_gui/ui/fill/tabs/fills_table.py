"""The table of one gap's fills."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.filling.comparing import mass_groups, same_fill
from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.exports.fills import error_ppm
from gapfill_gui.jobs.fill.words import LONG_FILL, Chance, differences, spell_fill
from gapfill_gui.sequences.types import Gap
from gapfill_gui.ui import theme
from gapfill_gui.ui.widgets.table_model import Index, cell_text
from gapfill_gui.ui.widgets.table_view import TableView

_ROWS_MEASURED = 40
# An unlikely fill with many modifications must not widen the table: only these are shown whole.
_FILLS_MEASURED = 3
_COLUMNS = (
    Column(
        "rank",
        "#",
        tooltip="The rank, or – for a fill from outside the list. ✓ marks the accepted fill.",
    ),
    Column("sequence", "Fill"),
    Column(
        "differences", "Differs", tooltip="From the first fill: K5R has R for its fifth residue"
    ),
    Column("probability", "Probability", ".1%", "The chance that this is exactly right"),
    Column("mass_slip", "If the gap's mass is", tooltip="The fill fits only with this error"),
    Column("score", "Score", ".2f", "For ranking only: a score is not a probability"),
    Column("support", "Homologs", ",", "Distinct near homologs that hold this fill"),
    Column("reads", "Reads", ",", "Distinct reads that agree with this fill"),
    Column("spectra", "Spectra", ",", "Spectra that support this fill"),
    Column("error_da", "Error (Da)", "+z.4f", "The fill's mass less the gap's"),
    Column("error_ppm", "ppm", "+z.1f", "The error in parts per million of the gap's mass"),
    Column("mass", "Mass (Da)", ".3f", "The sum of the residues' masses, without water"),
    Column("mass_group", "Same mass", tooltip="Mass cannot tell apart fills with one letter"),
)


def _letters(number: int) -> str:
    """
    >>> _letters(1), _letters(28)
    ('A', 'AB')
    """
    return _letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""


def _table(gap: Gap, fills: Sequence[Candidate], ranked: int, accepted: Candidate | None) -> Table:
    """The first `ranked` fills are the method's. Columns with nothing to tell are left out."""
    has_reads, has_spectra = any(f.reads for f in fills), any(f.spectra for f in fills)
    has_homologs = any(f.support for f in fills)
    groups, is_long = mass_groups(fills), any(len(fill.sequence) > LONG_FILL for fill in fills)
    shared = [group for group, size in Counter(groups).items() if 1 < size < len(fills)]
    # A nominal mass is met exactly or not at all.
    exact = bool(gap.mass and gap.mass.decimals)
    rows: list[dict[str, Cell]] = []
    for rank, (fill, group) in enumerate(zip(fills, groups, strict=True), 1):
        place = str(rank) if rank <= ranked else "–"
        rows.append(
            {
                "rank": f"{place} ✓" if same_fill(fill, accepted) else place,
                "sequence": spell_fill(fill),
                "differences": differences(fills[0], fill) if is_long else None,
                "probability": None if fill.probability is None else Chance(fill.probability),
                "mass_slip": fill.mass_slip and str(fill.mass_slip),
                "score": fill.score,
                "error_da": fill.error if exact or fill.error else None,
                "error_ppm": error_ppm(fill, gap) if exact else None,
                "mass": None if gap.mass else fill.mass,
                "support": fill.support if has_homologs else None,
                "reads": fill.reads if has_reads else None,
                "spectra": fill.spectra if has_spectra else None,
                "mass_group": _letters(shared.index(group) + 1) if group in shared else None,
                **dict(fill.terms),
            }
        )
    terms = [
        Column(name, name.capitalize(), ".2f", "A term of the score")
        for name in dict.fromkeys(name for fill in fills for name, _ in fill.terms)
    ]
    after_score = [column.name for column in _COLUMNS].index("score") + 1
    ordered = (*_COLUMNS[:after_score], *terms, *_COLUMNS[after_score:])
    columns = [c for c in ordered if any(row.get(c.name) is not None for row in rows)]
    return Table(columns, [[row.get(each.name) for each in columns] for row in rows])


class _Residues(QStyledItemDelegate):
    """In a fixed font, fills line up and their differences show."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.font = theme.monospace()


class FillsTable(TableView):
    def __init__(self) -> None:
        super().__init__("fills")
        self._residues = _Residues(self)
        self.show_bars("probability")

    def show_fills(
        self, gap: Gap, fills: Sequence[Candidate], ranked: int, accepted: Candidate | None
    ) -> None:
        table = _table(gap, fills, ranked, accepted)
        self.set_table(table)
        self.fit_columns()
        # Tighter than a table's own fit, so that every column is in view on a small screen.
        fixed, names = QFontMetrics(theme.monospace()), [each.name for each in table.columns]
        most = fixed.horizontalAdvance("G") * (14 if "differences" in names else 2 * LONG_FILL)
        for place, each in enumerate(table.columns):
            metrics = self.fontMetrics()
            if each.name == "sequence":
                metrics = fixed
                self.setItemDelegateForColumn(place, self._residues)
            if each.name != "probability":
                texts = [cell_text(row[place], each) for row in self.rows[:_ROWS_MEASURED]]
                if each.name == "sequence":
                    texts = [*texts[:_FILLS_MEASURED], *(fill.sequence for fill in fills)]
                title = self.fontMetrics().horizontalAdvance(each.title) * 1.06 + 15
                widest = max(map(metrics.horizontalAdvance, texts)) + 14
                self.setColumnWidth(place, round(max(title, min(widest, most))))
