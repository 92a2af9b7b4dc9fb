"""A tab's content, or in its place the reason that there is none."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.ui.fill.lookup import Reply
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.widgets.controls import button, column, row
from gapfill_gui.ui.widgets.text import label


class TabPage(QStackedWidget):
    """While an answer is awaited the content is hidden, so that an old one is never in view."""

    def __init__(self, session: Session, content: QLayout) -> None:
        super().__init__()
        self.session = session
        self.notice = label(role="muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.retry = button("Try again", session.answers.retry)
        empty = column(None, self.notice, row(None, self.retry, None), None, margin=12)
        self._pane = QWidget()
        for pane, layout in ((QWidget(), empty), (self._pane, content)):
            pane.setLayout(layout)
            self.addWidget(pane)
        # Where the focus was when the content was hidden, to give it back.
        self._focused: QWidget | None = None
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def refresh(self, review: Review) -> None:
        raise NotImplementedError

    def say(self, words: str, retry: bool = False) -> None:
        focused = self.window().focusWidget()
        if focused and self._pane.isAncestorOf(focused):
            self._focused = focused
            self.setFocus()
        self.notice.setText(words)
        self.retry.setVisible(retry)
        self.setCurrentIndex(0)

    def waits_for(self, reply: Reply, words: str) -> bool:
        if reply.pending or reply.failure:
            self.say(reply.failure or words, retry=bool(reply.failure))
        return reply.pending or bool(reply.failure)

    def waits_for_fills(self, review: Review) -> bool:
        if review.result:
            return False
        inputs, words = self.session.document.inputs, "Filling…"
        if not inputs.settings.model and inputs.settings.filler_type.needs_training:
            words += "\nThis method first trains on the homologs."
        return self.waits_for(self.session.answers.filled(inputs, review.entry), words)

    def show_content(self) -> None:
        waiting = self.window().focusWidget() is self
        self.setCurrentIndex(1)
        if self._focused and waiting:
            self._focused.setFocus()
        self._focused = None
