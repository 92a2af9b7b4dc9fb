"""The upper half of the workspace: the scaffold's heading, its sequence and the selection bar."""

from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from gapfill_gui.jobs.fill.fragments import map_words
from gapfill_gui.jobs.fill.numbering import Numbering
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.ui.fill.edits import Edits
from gapfill_gui.ui.fill.sequence.fragments import Coverage
from gapfill_gui.ui.fill.sequence.legend import Legend
from gapfill_gui.ui.fill.sequence.painter import Rows
from gapfill_gui.ui.fill.sequence.selection_bar import SelectionBar
from gapfill_gui.ui.fill.sequence.view import SequenceView
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.widgets.controls import card, column, row
from gapfill_gui.ui.widgets.text import ElidedLabel, counted, tooltip


class SequenceCard(QWidget):
    def __init__(self, session: Session, edits: Edits) -> None:
        super().__init__()
        self._session, self._edits = session, edits
        # The last that was worked out for each scaffold, so that lines do not come and go.
        self._numberings: dict[str, Numbering] = {}
        self.name = ElidedLabel(role="heading")
        self.summary = ElidedLabel(role="muted")
        self.is_antibody = False
        self.view = SequenceView(session)
        self.bar = SelectionBar(session, edits)
        self.view.edit_requested.connect(self.bar.begin)
        self.view.delete_requested.connect(self._delete)
        self.bar.finished.connect(self.view.setFocus)
        self.coverage = Coverage()
        heading = row(self.name, self.summary)
        heading.setStretchFactor(self.summary, 1)
        body = card(heading, self.view, Legend(), self.coverage, self.bar, spacing=2)
        body.layout().setContentsMargins(10, 6, 6, 4)  # type: ignore[union-attr]
        self.setLayout(column(body))
        for layout in filter(None, (body.layout(), self.layout())):
            layout.setSizeConstraint(QLayout.SizeConstraint.SetMinAndMaxSize)
        for part in (self.name, self.summary, self.bar):
            part.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.name.setMaximumWidth(self.fontMetrics().horizontalAdvance("n") * 45)

    def refresh(self, review: Review) -> None:
        inputs, answers = self._session.document.inputs, self._session.answers
        scaffold, tracks = review.entry.scaffold, answers.tracks(inputs, review)
        if tracks.numbering.summary or not answers.is_numbering(review):
            self._numberings[scaffold.name] = tracks.numbering
        last = self._numberings.get(scaffold.name, Numbering())
        self.view.show_sequence(
            review.layout, tracks, Rows.of(bool(inputs.reads), last, bool(inputs.spectra))
        )
        self.bar.refresh(review, tracks)
        found = review.fragment_map
        self.coverage.show_words(map_words(found, len(review.layout)) if found else "")
        self.coverage.setVisible(bool(inputs.spectra))
        self.name.setText(scaffold.name)
        exact = all(
            slot.gap.length or (slot.fill and slot.fill.accepted) for slot in review.layout.slots
        )
        size = f"{'' if exact else 'about '}{counted(len(review.layout), 'residue')}"
        self.summary.setText(
            "  ·  ".join(filter(None, [size, last.summary or scaffold.description]))
        )
        self.summary.setToolTip(tooltip(f"{last.summary}\n{scaffold.description}".strip()))
        self.is_antibody = bool(last.summary)

    def _delete(self) -> None:
        stretch = self._session.selection.stretch
        if not stretch:
            self._edits.remove_gap()
        elif stretch[0] < stretch[1]:
            self.bar.apply()
