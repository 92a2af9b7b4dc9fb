"""Keeps the detail in step with the table's row, and turns boundary edits into undoable steps."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMenu

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.jobs.classify.chains import (
    ChainKey,
    ChainResult,
    ask_language_model,
    cut_afresh,
    key_of,
    with_domains,
)
from gapfill_gui.jobs.classify.job import load_with_others
from gapfill_gui.jobs.classify.rows import DomainRow, Status
from gapfill_gui.structures import edits
from gapfill_gui.structures.edits import Edge
from gapfill_gui.structures.ranges import parse_residues
from gapfill_gui.structures.types import Chain, Domain
from gapfill_gui.ui.classify import language_model
from gapfill_gui.ui.classify.detail import Detail
from gapfill_gui.ui.classify.results import ARCHITECTURE, STATUS, ChangeChains, Results
from gapfill_gui.ui.classify.selection import UNASSIGNED, ChainSelection, Depiction
from gapfill_gui.ui.classify.topics import ClassifyTopic
from gapfill_gui.ui.workspace import Menu, Workspace, make_action

# The last chain stays in view this long while the next is read, so that the panel does not blink.
_PATIENCE_MS = 120


def _depict(row: DomainRow, _: Progress) -> Depiction:
    try:
        return Depiction.of(*load_with_others(row))
    except InputError as error:
        # The author's numbers were in the file.
        unnumbered = Chain(row.chain or "", row.sequence, numbers=("",) * len(row.sequence))
        return Depiction(unnumbered, problem=str(error))


class Inspector(QObject):
    # Asks for the table's row to be this domain, from 0, of this chain.
    wanted = Signal(object, int)

    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__(workspace)
        self._workspace, self._results = workspace, results
        self.key: ChainKey | None = None
        self.index = 0
        self._depicted: ChainKey | None = None
        # Of the file that is drawn, or is being read to be drawn.
        self._signature = ""
        self._shown: tuple[ChainResult, int, bool] | None = None
        self.selection = ChainSelection(self)
        self.selection.picked.connect(lambda index: self.wanted.emit(self.key, index))
        self.selection.edited.connect(partial(self._edit, "move a boundary"))
        self.selection.changed.connect(self._enable_actions)
        add = partial(workspace.add_action, Menu.EDIT)
        self.split = add(
            "&Split here",
            self._split,
            "Ctrl+K",
            "Start a new domain at the marked residue (Ctrl+K)",
        )
        self.merge = add(
            "&Merge",
            self._merge,
            "Ctrl+J",
            "Join this domain and the next along the chain (Ctrl+J)",
        )
        self.merge_with = QMenu("Merge &with", workspace)
        self.merge_with.aboutToShow.connect(self._list_partners)
        workspace.menu_actions[Menu.EDIT].append(self.merge_with.menuAction())
        self.start = add("S&tart the domain here", partial(self._move, Edge.START), "Ctrl+[")
        self.end = add("E&nd the domain here", partial(self._move, Edge.STOP), "Ctrl+]")
        self.unassign = add("&Leave the domain unassigned", self._unassign)
        self.reset = add("Reset the &boundaries", self._reset)
        self._actions = [self.split, self.merge, self.merge_with.menuAction()]
        self._actions += [self.start, self.end, self.unassign, self.reset]
        self.detail = Detail(self.selection, self._actions, self._ask_language_model)
        self.detail.residues.editingFinished.connect(self._use_typed_residues)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(lambda: self.detail.show_notice("Reading the file…"))
        self.show(None)

    def show(self, row: DomainRow | None) -> None:
        key = key_of(row) if row else None
        self.index = (row.number or 1) - 1 if row else 0
        if key != self.key or row is None or row.signature != self._signature:
            self._workspace.cancel(ClassifyTopic.CHAIN)
            self._patience.stop()
            self.key, self._shown = key, None
        if row is None:
            self.detail.show_notice("Select a row to see its chain.")
        elif not row.sequence:
            status = f"{row.status.capitalize()}: {row.reason}"
            self.detail.show_notice(f"{row.source.label}\n\n{status}")
        elif key == self._depicted and row.signature == self._signature:
            self._refresh()
        elif not self._workspace.is_running(ClassifyTopic.CHAIN):
            self._depicted, self._signature = None, row.signature
            self._patience.start()
            self._workspace.run(ClassifyTopic.CHAIN, "", partial(_depict, row), self._receive)
        self._enable_actions()

    def forget_chain(self) -> None:
        """Its file may have changed."""
        self._depicted = None

    def _receive(self, depiction: Depiction) -> None:
        self._patience.stop()
        self._depicted, self._shown = self.key, None
        self._refresh(depiction)

    def _refresh(self, depiction: Depiction | None = None) -> None:
        chain = self._results.chain(self.key)
        if chain is None:
            return
        index = min(self.index, len(chain.rows) - 1)
        is_current = self._results.setup.is_current(chain)
        if self._shown == (chain, index, is_current):
            return
        self._shown = chain, index, is_current
        labels = tuple(
            str(row[ARCHITECTURE] or row[STATUS]) if is_current else "" for row in chain.shown
        )
        self.selection.show(depiction or self.selection.depiction, chain.domains, labels, index)
        row = chain.rows[index]
        asked = chain.asked_language_model or chain.basis.language_model
        offer = row.status is Status.UNCERTAIN and not row.from_structure and not asked
        self.detail.show_row(row, chain.title, is_current, offer)

    def _editable(self) -> ChainResult | None:
        depiction = self.selection.depiction
        if self.key != self._depicted or not depiction or depiction.problem:
            return None
        return self._results.chain(self.key)

    def _enable_actions(self) -> None:
        selection, chain = self.selection, self._editable()
        for action in self._actions:
            action.setEnabled(chain is not None)
        self.detail.residues.setEnabled(chain is not None)
        if chain:
            owner = selection.owners[selection.cursor]
            self.split.setEnabled(
                bool(
                    owner != UNASSIGNED and selection.cursor > selection.domains[owner].spans[0][0]
                )
            )
            for action in (self.merge, self.merge_with.menuAction(), self.unassign):
                action.setEnabled(len(selection.domains) > 1)
            self.reset.setEnabled(chain.first.edited)

    def _split(self) -> None:
        selection = self.selection
        owner = int(selection.owners[selection.cursor])
        self._edit("split a domain", edits.split(selection.domains, owner, selection.cursor))

    def _merge(self) -> None:
        current = self.selection.current
        self._merge_with(current + 1 if current + 1 < len(self.selection.domains) else current - 1)

    def _merge_with(self, other: int) -> None:
        selection = self.selection
        self._edit("merge domains", edits.merge(selection.domains, selection.current, other))

    def _list_partners(self) -> None:
        self.merge_with.clear()
        for other in range(len(self.selection.domains)):
            if other != self.selection.current:
                merge = partial(self._merge_with, other)
                self.merge_with.addAction(
                    make_action(self.merge_with, f"Domain {other + 1}", merge)
                )

    def _move(self, edge: Edge) -> None:
        selection = self.selection
        position = selection.cursor + 1 if edge is Edge.STOP else selection.cursor
        spans = selection.domains[selection.current].spans
        nearest = min(range(len(spans)), key=lambda span: abs(spans[span][edge] - position))
        moved = edits.move_boundary(selection.domains, selection.current, nearest, edge, position)
        if moved != selection.domains:
            self._edit("move a boundary", moved)

    def _use_typed_residues(self) -> None:
        field, selection = self.detail.residues, self.selection
        if not field.isModified() or not self._editable():
            return
        field.setModified(False)
        try:
            typed = parse_residues(field.text(), selection.chain)
        except InputError as error:
            self._workspace.messages.error(str(error), ClassifyTopic.EDIT)
            return
        self._workspace.messages.clear(ClassifyTopic.EDIT)
        if typed != selection.domains[selection.current]:
            self._edit("type boundaries", edits.assign(selection.domains, selection.current, typed))

    def _unassign(self) -> None:
        domains, current = self.selection.domains, self.selection.current
        self._edit("unassign a domain", domains[:current] + domains[current + 1 :])

    def _reset(self) -> None:
        setup = self._results.setup
        self._change("reset the boundaries", lambda c, progress: cut_afresh(c, setup, progress))

    def _ask_language_model(self) -> None:
        setup, key = self._results.setup, self.key
        language_model.once_ready(
            self._workspace,
            lambda: self._change(
                "ask the language model", lambda c, p: ask_language_model(c, setup, p), key
            ),
        )

    def _edit(self, text: str, domains: tuple[Domain, ...]) -> None:
        if not (chain := self._editable()):
            self.selection.restore()
            return
        self.selection.preview(domains)
        self.selection.settle()
        self.detail.show_row(
            chain.rows[min(self.index, len(chain.rows) - 1)], chain.title, False, False
        )
        setup, atoms = self._results.setup, self.selection.chain
        self._change(text, lambda chain, _: with_domains(chain, domains, setup, atoms))

    def _change(
        self,
        text: str,
        job: Callable[[ChainResult, Progress], ChainResult],
        key: ChainKey | None = None,
    ) -> None:
        chain = self._results.chain(key or self.key)
        if chain is None:
            return

        def redraw() -> None:
            if self.key == self._depicted:
                self._shown = None
                self._refresh()

        def apply(changed: ChainResult) -> None:
            if self._results.chain(chain.key):
                if self.key == chain.key:
                    self.index = self.selection.current
                command = ChangeChains(text, self._results, {chain.key: changed})
                self._workspace.undo_stack.push(command)
            redraw()

        def fail(message: str) -> None:
            self._workspace.messages.error(message, ClassifyTopic.EDIT)
            redraw()

        self._workspace.messages.clear(ClassifyTopic.EDIT)
        self._workspace.run(
            (ClassifyTopic.EDIT, chain.key),
            "Classifying again",
            partial(job, chain),
            apply,
            on_error=fail,
            on_cancel=redraw,
        )
