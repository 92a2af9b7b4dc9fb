"""The strip above the workspace: a button for each step, and one for the next action."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QToolButton

from gapfill_gui.jobs.fill.reading import Role
from gapfill_gui.ui.fill.assembling import Assembling
from gapfill_gui.ui.fill.commands import Commands
from gapfill_gui.ui.fill.path import Next, Page, ScaffoldStatus, State, Step
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.widgets.controls import Glyph, Slot, button, row
from gapfill_gui.ui.widgets.icons import icon
from gapfill_gui.ui.widgets.text import tooltip
from gapfill_gui.ui.workspace import Menu

_PURPOSES = {
    Step.ASSEMBLE: "Build whole chains from de novo reads. With a scaffold, this is not needed",
    Step.HOMOLOGS: "Search a protein database for relatives, and see which gaps they reach",
    Step.FILL: "Look at each gap's ranked fills and their evidence, and accept one",
    Step.CHECK: "See all that is not measured, and weigh the chain against an intact mass",
    Step.EXPORT: "Save the sequences, the tables or a report",
}
_NEXT_TIPS = {
    Next.FIND: "Search a protein database on this computer",
    Next.ACCEPT: "Accept the first fill of each open gap. The check lists those that are unsure",
    Next.CORRECT: "See the known residues that may be misread. Nothing changes until you accept",
    Next.CHECK: "List all in this sequence that is not measured",
    Next.OTHER_SCAFFOLD: "Go to the next scaffold that has not been checked",
    Next.EXPORT: "Save all the completed sequences as FASTA",
}
_COLORS = {State.DONE: "success", State.IN_DOUBT: "warning"}


class _StepButton(QToolButton):
    """As wide whatever it says, so that the steps stay in their places."""

    def __init__(self, step: Step, slot: Slot) -> None:
        super().__init__(autoRaise=True)
        self.setCheckable(True)
        self._step = step
        self.state: State | None = None
        self.setToolTip(tooltip(_PURPOSES[step]))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIconSize(QSize(22, 18))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMaximumWidth(self.fontMetrics().horizontalAdvance("Homologs: germlines") + 56)
        self.clicked.connect(lambda: slot())

    def nextCheckState(self) -> None:
        """It is checked while its page is in view, and not by a click."""

    def show_state(self, state: State, words: str) -> None:
        self.setText(f"{self._step}: {words}" if words else self._step)
        if state is not self.state:
            self.state = state
            self.setIcon(icon(state, _COLORS.get(state, "muted")))
            self.setAccessibleDescription(state.name.lower().replace("_", " "))


class PathBar(QFrame):
    def __init__(
        self,
        session: Session,
        commands: Commands,
        assembling: Assembling,
        turn_to: Callable[[Page], object],
    ) -> None:
        super().__init__()
        self.setObjectName("path")
        self.setProperty("role", "card")
        self._session, self._commands = session, commands
        self._assembling, self._turn_to = assembling, turn_to
        self._next = Next.ACCEPT
        self._has_result = False
        self.exports = QMenu(self)
        self.exports.addActions(session.workspace.menu_actions[Menu.EXPORT])
        slots: dict[Step, Slot] = {
            Step.ASSEMBLE: self._assemble,
            Step.HOMOLOGS: partial(turn_to, Page.HITS),
            Step.FILL: partial(turn_to, Page.FILLS),
            Step.CHECK: partial(turn_to, Page.CHECKLIST),
            Step.EXPORT: self._offer_exports,
        }
        self.steps = {step: _StepButton(step, slot) for step, slot in slots.items()}
        self.next_button = button(Next.CHECK, self._go_on, primary=True)
        self.next_button.setMinimumWidth(
            round(self.fontMetrics().horizontalAdvance(Next.CHECK) * 1.4)
        )
        layout = row(spacing=4, margin=3)
        for step, each in self.steps.items():
            if step is not Step.ASSEMBLE:
                layout.addWidget(Glyph(icon("forward", "muted"), 12))
            layout.addWidget(each, 100)
        layout.addStretch(1)
        layout.addWidget(self.next_button)
        layout.addStrut(self.next_button.sizeHint().height())
        self.setLayout(layout)
        for control in (*self.steps.values(), self.next_button):
            # A click leaves the keyboard with the sequence.
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        session.workspace.shell.runner.changed.connect(self._enable_next)

    def refresh(self, page: Page | None = None, is_antibody: bool = False) -> None:
        """`page` is the one in view: None until there is a scaffold."""
        session, review = self._session, self._session.review
        states = dict.fromkeys(Step, (State.TO_DO, ""))
        in_view = Step.ASSEMBLE if session.document.inputs.reads else None
        self._has_result = bool(review and review.result)
        if review and page:
            status = ScaffoldStatus(
                session.document,
                review,
                session.answers.checks(review),
                is_antibody,
                is_searched=review.scaffold.name in self._commands.searching.asked,
                corrections_are_seen=review.scaffold.name in session.corrections_seen,
                is_checked=session.is_checked(review.entry),
                others_are_checked=self._unchecked() is None,
                is_exported=self._commands.exports.exported == session.document,
            )
            states, in_view = status.steps(), page.step
            if review.result:
                self._next = status.next()
        for step, each in self.steps.items():
            each.show_state(*states[step])
            each.setChecked(step is in_view)
            each.setEnabled(bool(page) or step is Step.ASSEMBLE)
        self.next_button.setToolTip(tooltip(_NEXT_TIPS[self._next]))
        self.next_button.setVisible(bool(page))
        self._enable_next()

    def _enable_next(self) -> None:
        """Fills that a running search is about to change are not offered for accepting."""
        is_searching = self._commands.searching.is_busy
        self.next_button.setText("Searching…" if is_searching else self._next)
        self.next_button.setEnabled(self._has_result and not is_searching)

    def _unchecked(self) -> int | None:
        """The next other scaffold, going round, whose checklist is yet to be seen."""
        session = self._session
        entries, here = session.document.entries, session.selection.entry
        others = ((here + ahead) % len(entries) for ahead in range(1, len(entries)))
        return next((at for at in others if not session.is_checked(entries[at])), None)

    def _go_on(self) -> None:
        commands = self._commands
        actions: dict[Next, Slot] = {
            Next.FIND: commands.searching.find_action.trigger,
            Next.ACCEPT: commands.accept_best.trigger,
            Next.CORRECT: partial(self._turn_to, Page.CORRECTIONS),
            Next.CHECK: commands.check.trigger,
            Next.OTHER_SCAFFOLD: self._go_to_unchecked,
            Next.EXPORT: commands.export_fasta.trigger,
        }
        actions[self._next]()

    def _go_to_unchecked(self) -> None:
        if (index := self._unchecked()) is not None:
            # First, or its checklist would count as seen in passing.
            if not all(self._session.document.entries[index].fills):
                self._turn_to(Page.FILLS)
            self._session.select(Selection(index))

    def _assemble(self) -> None:
        if self._session.document.inputs.reads:
            self._assembling.ask()
        else:
            self._commands.opening.ask(Role.READS)

    def _offer_exports(self) -> None:
        step = self.steps[Step.EXPORT]
        self.exports.popup(step.mapToGlobal(step.rect().bottomLeft()))
