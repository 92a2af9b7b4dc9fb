"""Classify's Export menu. Each export takes the rows that pass the filter, in the order shown."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from gapfill_gui.common.shell import gapfill_command
from gapfill_gui.jobs.classify.rows import DomainRow, domain_table
from gapfill_gui.jobs.exports import domains as domain_exports
from gapfill_gui.jobs.exports.domains import Writer
from gapfill_gui.ui.classify.batch_panel import BatchPanel
from gapfill_gui.ui.classify.results import Results
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.text import counted
from gapfill_gui.ui.workspace import Menu, Workspace

_COORDINATES = {"Zip of PDB files": ".zip", "One mmCIF file": ".cif", "One PDB file": ".pdb"}
_FILES: dict[str, tuple[Writer, dict[str, str]]] = {
    "Domains as &FASTA…": (domain_exports.write_fasta, {"FASTA": ".fasta"}),
    "Domains as &coordinates…": (domain_exports.write_coordinates, _COORDINATES),
    "Selections for &PyMOL…": (domain_exports.write_pymol, {"PyMOL script": ".pml"}),
    "Selections for Chimera&X…": (domain_exports.write_chimerax, {"ChimeraX script": ".cxc"}),
}


class DomainExports(QObject):
    def __init__(self, workspace: Workspace, results: Results, batch: BatchPanel) -> None:
        super().__init__(workspace)
        self._workspace, self._results, self._batch = workspace, results, batch
        # The folders and files as the user gave them, for the command line.
        self.given: dict[Path, None] = {}
        add = partial(workspace.add_action, Menu.EXPORT)
        self.actions = [add("&Table of domains…", self._export_table, "Ctrl+E")]
        self.actions += [add(text, partial(self._export, *how)) for text, how in _FILES.items()]
        self.actions.append(add("Copy as co&mmand", self._copy_command))

    def _rows(self) -> list[DomainRow] | None:
        """Asks which, where the selection or the filter leaves room for doubt."""
        shown, count = self._batch.shown_rows(), len(self._results.rows)
        options: dict[str, Sequence[int]] = {}
        selected = self._batch.selected_rows()
        if len(self._batch.in_view.selected_rows()) > 1 and len(selected) < len(shown):
            options[f"The {len(selected):,} selected"] = selected
        if len(shown) < count:
            options[f"The {len(shown):,} shown"] = shown
        options[f"All {counted(count, 'row')}"] = shown if len(shown) == count else range(count)
        choice: str | None = next(iter(options))
        if len(options) > 1:
            choice = dialogs.ask_choice(self._workspace, "Export which rows?", "", list(options))
        if choice is None:
            return None
        return self._results.chains.for_export(self._results.rows[i] for i in options[choice])

    def _export_table(self) -> None:
        if (rows := self._rows()) is None:
            return
        settings = self._results.setup.settings.summary()
        self._workspace.export_table(domain_table(iter(rows)), "domains", settings)

    def _export(self, write: Writer, formats: dict[str, str]) -> None:
        if self._results.chains.out_of_date:
            # Unlike the table, these files have no column in which to say so.
            message = "Some rows are out of date. Let them be classified again before this export."
            self._workspace.messages.warning(message, ShellTopic.EXPORT)
            return
        rows = self._rows()
        if rows is not None and (
            answer := dialogs.ask_save_path(self._workspace, "Export", "domains", formats)
        ):
            self._workspace.export_to(answer[0], partial(write, rows, answer[0]))

    def _copy_command(self) -> None:
        document = self._results.document()
        files = dict.fromkeys(Path(source.path) for source in document.sources())
        roots = dict.fromkeys(
            next((each for each in (file, *file.parents) if each in self.given), file)
            for file in files
            if file.is_absolute()
        )
        words = ["classify", *map(str, roots), *document.setup.settings.flags()]
        if not all(file.is_absolute() for file in files):
            words.insert(1, "SEQUENCES.fasta")
        note = "Copied the command."
        if any(chain.first.edited or chain.asked_language_model for chain in document.chains):
            note += (
                " It classifies afresh. To keep your changes to single chains, save the project"
                " and give that to gapfill classify."
            )

        def copy(changed: str) -> None:
            if changed:
                self._workspace.messages.warning(
                    f"{changed} has changed or gone since it was read, so a command would not give "
                    "this table. Add it again, or save the project and give that to gapfill "
                    "classify.",
                    ShellTopic.EXPORT,
                )
                return
            command = gapfill_command([*words, "--output", "domains.csv"])
            QGuiApplication.clipboard().setText(command)
            self._workspace.messages.success(note, ShellTopic.EXPORT)

        self._workspace.run(ShellTopic.EXPORT, "Checking the files", document.first_changed, copy)
