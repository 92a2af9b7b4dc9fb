"""The workspace's menu actions, and when each can be used."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from gapfill_gui.common.errors import InputError
from gapfill_gui.jobs.fill.entry import rewrite
from gapfill_gui.jobs.fill.reading import Role
from gapfill_gui.sequences.notation import parse_scaffold, write_scaffold
from gapfill_gui.sequences.words import without_words
from gapfill_gui.ui import theme
from gapfill_gui.ui.fill.edits import Edits
from gapfill_gui.ui.fill.exports import FillExports
from gapfill_gui.ui.fill.opening import Opening
from gapfill_gui.ui.fill.path import Page
from gapfill_gui.ui.fill.searching import Searching
from gapfill_gui.ui.fill.sequence.stepping import step_to_doubt
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.widgets.controls import Slot
from gapfill_gui.ui.widgets.forms import Prompt
from gapfill_gui.ui.workspace import Menu, make_action


class Commands:
    def __init__(
        self, session: Session, type_gap: Slot, copy: Slot, turn_to: Callable[[Page], object]
    ) -> None:
        """`type_gap` hands the focus to the selection's length or mass."""
        self._session = session
        show_checklist = partial(turn_to, Page.CHECKLIST)
        self.edits, self.opening, self.exports = (
            Edits(session),
            Opening(session),
            FillExports(session, show_checklist),
        )
        self._conditions: dict[QAction, Callable[[], object]] = {}
        self.searching = Searching(session)
        self._add_file_actions()
        self._add_edit_actions(type_gap, copy)
        self._add_page_actions(turn_to)
        self._add_export_actions()

    def refresh(self) -> None:
        self.searching.refresh()
        has_entry = self._session.entry is not None
        for action, condition in self._conditions.items():
            action.setEnabled(has_entry and bool(condition()))

    def _add(
        self,
        menu: Menu,
        text: str,
        slot: Slot,
        shortcut: str = "",
        tip: str = "",
        when: Callable[[], object] = lambda: True,
    ) -> QAction:
        """It needs a scaffold, and whatever else `when` asks."""
        action = self._session.workspace.add_action(menu, text, slot, shortcut, tip)
        self._conditions[action] = when
        return action

    def _add_file_actions(self) -> None:
        workspace, opening = self._session.workspace, self.opening
        opens = {
            role: workspace.add_action(Menu.FILE, f"Add {role}…", partial(opening.ask, role))
            for role in (Role.SCAFFOLDS, Role.HOMOLOGS, Role.READS, Role.SPECTRA)
        }
        pastes = {
            role: make_action(workspace, f"Paste {role}", partial(opening.paste, role))
            for role in (Role.SCAFFOLDS, Role.HOMOLOGS, Role.READS, Role.SPECTRA)
        }
        self.add_scaffolds = [opens.pop(Role.SCAFFOLDS), pastes.pop(Role.SCAFFOLDS)]
        self.add_evidence = [self.searching.find_action, *opens.values(), *pastes.values()]

    def _add_edit_actions(self, type_gap: Slot, copy: Slot) -> None:
        session, edits = self._session, self.edits
        edit, view = partial(self._add, Menu.EDIT), partial(self._add, Menu.VIEW)

        def has_gap() -> bool:
            return session.selection.gap is not None

        def is_accepted() -> bool:
            entry, gap = session.entry, session.selection.gap
            return bool(entry and gap is not None and entry.fills[gap])

        self.of_sequence = [
            edit("&Mark or edit the gap", type_gap, "Ctrl+G", when=edits.proposed_gap),
            edit(
                "Remo&ve the gap",
                edits.remove_gap,
                when=lambda: has_gap() and not session.selection.stretch,
            ),
            edit("&Delete the residues", edits.delete_residues, when=edits.selected_residues),
            edit("&Accept the fill", edits.accept, "Ctrl+Return", when=session.fill),
            edit("Re&open the gap", edits.reopen, when=is_accepted),
            make_action(session.workspace, "&Copy", copy),
            edit("Copy the completed &sequence", self.exports.copy_completed, "Ctrl+Shift+C"),
        ]
        self.accept_best = edit(
            "Accept &best fills",
            edits.accept_best,
            "Ctrl+Shift+Return",
            "Accept the first fill of each open gap of this scaffold",
            lambda: session.review and session.review.has_fills_to_accept,
        )
        edit(
            "Accept best fills in a&ll scaffolds", edits.accept_best_everywhere, when=self._is_batch
        )
        self.of_scaffold = [
            edit("Re&name the scaffold…", self._rename),
            edit("Edit the scaffold as &text…", self._edit_as_text),
        ]
        view("&Next gap", partial(edits.step, 1), "F3", when=has_gap)
        view("&Previous gap", partial(edits.step, -1), "Shift+F3", when=has_gap)
        view(
            "Next &doubtful place",
            partial(step_to_doubt, session, 1),
            "F8",
            "An unsure gap, or known residues that are suspect, unusual or without reads",
        )
        view("Previous dou&btful place", partial(step_to_doubt, session, -1), "Shift+F8")
        self.classify = self._add(
            Menu.TOOLS,
            "C&lassify",
            self.exports.classify,
            tip="Name the CATH architecture of this sequence, with its fills as they are shown",
            when=lambda: session.review and session.review.result,
        )
        self._add(Menu.TOOLS, "Copy as co&mmand", self.exports.copy_command)

    def _add_page_actions(self, turn_to: Callable[[Page], object]) -> None:
        def view(text: str, page: Page, shortcut: str = "", tip: str = "") -> QAction:
            return self._add(Menu.VIEW, text, partial(turn_to, page), shortcut, tip)

        view("&Hits", Page.HITS)
        view("&Fills", Page.FILLS)
        self.check = view(
            "&Check before ordering",
            Page.CHECKLIST,
            "Ctrl+K",
            "List all in this sequence that is not measured",
        )
        self.add_evidence.append(view("&Intact mass", Page.INTACT))
        self.more_checks = [
            view("&Reference", Page.REFERENCE),
            view("No&tes", Page.NOTES),
            self.classify,
        ]

    def _add_export_actions(self) -> None:
        export, exports = partial(self._add, Menu.EXPORT), self.exports
        export("Ranked &fills as CSV or Excel…", exports.candidates, "Ctrl+E")
        self.export_fasta = export("Completed &sequences as FASTA…", exports.fasta, "Ctrl+Shift+E")
        export("Completed sequences as &ProForma…", exports.proforma)
        export("&Alternative fills as FASTA, for a search…", exports.alternatives)
        export("&Checklist as CSV or Excel…", exports.checklist)
        export("PDF &report of this scaffold…", partial(exports.report, False), "Ctrl+P")
        export("PDF report of a&ll scaffolds…", partial(exports.report, True), when=self._is_batch)

    def _is_batch(self) -> bool:
        return len(self._session.document.entries) > 1

    def _rename(self) -> None:
        session, entry = self._session, self._session.entry
        assert entry
        field = QLineEdit(entry.scaffold.name)

        def apply() -> None:
            # In FASTA, a name ends at the first space.
            name = "_".join(field.text().split())
            taken = {each.name for each in session.document.scaffolds} - {entry.scaffold.name}
            if not name or name in taken:
                raise InputError("Type a name that no other scaffold has.")
            renamed = replace(entry, scaffold=replace(entry.scaffold, name=name))
            session.edit_entry("rename a scaffold", renamed)

        Prompt(session.workspace, "Rename", "The scaffold's name:", field, apply)

    def _edit_as_text(self) -> None:
        session, entry = self._session, self._session.entry
        assert entry
        old = entry.scaffold
        field = QPlainTextEdit(tabChangesFocus=True)
        field.setFont(theme.monospace())
        field.setPlainText(write_scaffold(old))

        def apply() -> None:
            if field.toPlainText() == write_scaffold(old):
                return
            notes: list[str] = []
            new = replace(
                parse_scaffold(without_words(field.toPlainText()), old.name, notes),
                description=old.description,
            )
            session.edit_entry(
                "edit a scaffold", rewrite(entry, new), Selection(session.selection.entry)
            )
            if notes:
                session.workspace.messages.warning(" ".join(notes), FillTopic.OPEN_NOTES)

        words = (
            "XXX is a gap of three residues, X[+420.18] one of that mass, X{?} one of any length."
        )
        Prompt(session.workspace, "Edit the scaffold", words, field, apply).resize(720, 360)
