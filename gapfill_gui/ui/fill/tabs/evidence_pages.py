"""Why the selected fill ranks where it does: its scores, homologs, reads and spectra."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QMoveEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QToolTip, QWidget

from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.comparing import mass_groups, misfit, same_fill
from gapfill_gui.filling.evidence.spectra.views import AnnotatedSpectrum
from gapfill_gui.filling.results import Candidate, GapResult
from gapfill_gui.jobs.fill.cells import ShownFill
from gapfill_gui.jobs.fill.fragments import leucine_grounds
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.words import percent, support_words
from gapfill_gui.ui import theme
from gapfill_gui.ui.fill.charts import RankingChart, ResidueChart
from gapfill_gui.ui.fill.look import Look
from gapfill_gui.ui.fill.lookup import Lookup
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.fill.tabs.page import TabPage
from gapfill_gui.ui.fill.tabs.pileup import PileupView, homolog_pileup, read_pileup
from gapfill_gui.ui.widgets.controls import column
from gapfill_gui.ui.widgets.forms import choice
from gapfill_gui.ui.widgets.pictures import show_picture_menu
from gapfill_gui.ui.widgets.text import ElidedLabel, counted, label, tooltip


class EvidencePage(TabPage):
    def refresh(self, review: Review) -> None:
        session = self.session
        found, fill = session.gap_result, session.fill()
        if found and fill and session.selection.gap is not None:
            self.show_evidence(review, session.selection.gap, found, fill)
        else:
            self.say("This gap has no fill to show the evidence for." if found else "")

    def show_evidence(self, review: Review, index: int, found: GapResult, fill: Candidate) -> None:
        raise NotImplementedError

    def question(self, review: Review, index: int, fill: Candidate) -> tuple[Any, ...]:
        """About this fill, with the other gaps filled as they are shown."""
        fills = [each.sequence if each else "" for each in review.fills()]
        fills[index] = fill.sequence
        return self.session.document.inputs, review.scaffold, fills, index


class ScoreCharts(QWidget):
    """The fill's residues, above the ranking."""

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="scores")
        self._session = session
        self.content: tuple[ShownFill, Sequence[Candidate], float | None] | None = None
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def charts(self) -> tuple[ResidueChart, RankingChart]:
        assert self.content
        (shown, fills, remainder), look = self.content, Look.of_window()
        return (
            ResidueChart(shown.candidate, shown.confidences, look),
            RankingChart(fills, remainder, look, shown.candidate),
        )

    def heightForWidth(self, width: int) -> int:
        return round(sum(chart.height(width) for chart in self.charts())) if self.content else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.colors().surface)
            if not self.content:
                return
            residues, ranking = self.charts()
            residues.paint(painter, self.width())
            painter.translate(0, top := round(residues.height(self.width())))
            # On the screen, half a row would be misread. A saved picture has them all.
            if (seen := self.visibleRegion().boundingRect()).contains(event.rect()):
                painter.setClipRect(ranking.whole_rows(seen.translated(0, -top)))
            ranking.paint(painter, self.width())

    def moveEvent(self, event: QMoveEvent) -> None:
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        residues, ranking = self.charts()
        if fill := ranking.fill_at(event.position().y() - residues.height(self.width())):
            self._session.select(replace(self._session.selection, fill=fill))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_picture_menu(self, event.globalPos())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip and self.content:
            QToolTip.showText(event.globalPos(), tooltip(self._tip(QPointF(event.pos()))), self)
            return True
        return super().event(event)

    def _tip(self, point: QPointF) -> str:
        residues, ranking = self.charts()
        fill, at = residues.fill, residues.residue_at(point, self.width())
        if at is not None:
            facts = [f"{fill.sequence[at]}, {residues.confidences[at]}"]
            facts += [f"Source: {source}" for source in fill.sources[at : at + 1]]
            facts += [f"Probability {percent(p)}" for p in fill.residue_probabilities[at : at + 1]]
            return "\n".join(facts)
        other = ranking.fill_at(point.y() - residues.height(self.width()))
        return "\n".join(f"{name}: {value:.2f}" for name, value in other.terms) if other else ""


class ScoresPage(EvidencePage):
    def __init__(self, session: Session) -> None:
        self.words = label(wrap=True)
        self.charts = ScoreCharts(session)
        area = QScrollArea(widgetResizable=True)
        area.setAccessibleName("Scores")
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setWidget(self.charts)
        super().__init__(session, column(self.words, area, spacing=4))

    def show_evidence(self, review: Review, index: int, found: GapResult, fill: Candidate) -> None:
        fault = misfit(review.scaffold.gaps[index], fill, review.chemistry)
        content = ShownFill(fill, False, found.guess, fault), found.candidates, found.remainder
        if content != self.charts.content:
            self.charts.content = content
            self.charts.updateGeometry()
            self.charts.update()
        words = [support_words(fill)]
        if alike := mass_groups([fill, *(f for f in found.candidates if f != fill)]).count(1) - 1:
            words.append(f"Mass cannot tell it from {counted(alike, 'other listed fill')}.")
        if grounds := "; ".join(leucine_grounds(fill)):
            words.append(f"I or L is decided: {grounds}.")
        accepted = review.entry.states[index].accepted
        if accepted and same_fill(accepted.candidate, fill):
            then = percent(accepted.candidate.probability)
            if then and then != percent(fill.probability):
                words.append(f"It stood at {then} when you accepted it ({accepted.basis}).")
        self.words.setText(" ".join(words))
        self.show_content()


class HomologsPage(TabPage):
    def __init__(self, session: Session) -> None:
        self.view = PileupView("homologs")
        super().__init__(session, column(self.view, self.view.key, spacing=0))

    def refresh(self, review: Review) -> None:
        """Even with no fill: what homologs hold may show what is wrong with the gap."""
        found, fill = self.session.gap_result, self.session.fill()
        if not found or not found.homologs:
            self.say("No homolog is aligned at this gap." if found else "")
            return
        self.view.set_pileup(homolog_pileup(found, fill.sequence if fill else ""))
        self.show_content()


class ReadsPage(EvidencePage):
    """The one kind of evidence that is also shown for known residues."""

    def __init__(self, session: Session) -> None:
        self.view = PileupView("reads")
        super().__init__(session, column(self.view, self.view.key, spacing=0))

    def refresh(self, review: Review) -> None:
        """Under the selected residues, or the two beside a caret; or else under the gap's fill."""
        layout, selection = review.layout, self.session.selection
        if selection.stretch:
            start, stop = selection.stretch
            if start == stop:
                start, stop = max(start - 1, 0), min(stop + 1, len(layout.scaffold.residues))
            self._show_stack(layout.letters, layout.cell(start), layout.cell(stop - 1) + 1)
        elif selection.gap is None:
            self.say("Click any residue to see the reads under it.")
        else:
            super().refresh(review)

    def show_evidence(self, review: Review, index: int, found: GapResult, fill: Candidate) -> None:
        letters, slot = review.layout.letters, review.layout.slots[index]
        chain = letters[: slot.start] + fill.sequence + letters[slot.stop :]
        self._show_stack(chain, slot.start, slot.start + len(fill.sequence))

    def _show_stack(self, chain: str, start: int, stop: int) -> None:
        inputs = self.session.document.inputs
        reply = self.session.answers.stacks.ask(inputs, chain, start, stop)
        if self.waits_for(reply, "Stacking the reads…") or not (stack := reply.answer):
            return
        if not stack.reads:
            self.say("No read lies here.")
            return
        self.view.set_pileup(read_pileup(stack))
        self.show_content()


def _load_plotting(progress: Progress) -> bool:
    import gapfill_gui.ui.fill.tabs.spectrum_plot  # noqa: F401

    return True


class SpectraPage(EvidencePage):
    def __init__(self, session: Session) -> None:
        self._matches: Sequence[AnnotatedSpectrum] = ()
        self._plotting = Lookup(session.workspace, "", _load_plotting, session.changed.emit)
        self.ladder: Any = None
        self.plot: Any = None
        self.which = choice([], self._show_match)
        self.which.setAccessibleName("Spectrum")
        self.words = ElidedLabel(role="muted")
        self._content = column(self.which, self.words, spacing=2)
        super().__init__(session, self._content)

    def show_evidence(self, review: Review, index: int, found: GapResult, fill: Candidate) -> None:
        reply = self.session.answers.spectra.ask(
            *self.question(review, index, fill), review.chemistry
        )
        if any(
            self.waits_for(each, "Matching the spectra…") for each in (reply, self._plotting.ask())
        ):
            return
        if not reply.answer:
            words = "No spectrum matches a peptide across this fill better than chance."
            if review.fragment_map and review.fragment_map.readings:
                words = "The bonds that fragments of the chain show are flagged on the sequence."
            self.say(words)
            return
        if reply.answer is not self._matches:
            self._matches = reply.answer
            self.which.clear()
            self.which.addItems(
                [
                    f"{number} of {len(reply.answer)}: m/z {match.spectrum.precursor_mz:.3f}, "
                    f"{match.charge}+, {match.spectrum.title}"
                    for number, match in enumerate(reply.answer, 1)
                ]
            )
            self._show_match(0)
        self.show_content()

    def _show_match(self, index: int) -> None:
        from gapfill_gui.ui.fill.tabs.spectrum_plot import Ladder, SpectrumPlot

        if not self.plot:
            self.ladder, self.plot = Ladder(), SpectrumPlot()
            self._content.insertWidget(1, self.ladder)
            self._content.insertWidget(2, self.plot, 1)
        match = self.ladder.match = self.plot.match = self._matches[index]
        self.ladder.update()
        self.plot.redraw()
        unproven = ", ".join(match.peptide[start:stop] for start, stop in match.unproven)
        self.words.setText(
            f"This spectrum does not prove the order of {unproven} (hatched)."
            if unproven
            else "This spectrum shows every bond of the fill."
        )
