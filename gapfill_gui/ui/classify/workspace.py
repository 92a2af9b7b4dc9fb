"""The Classify workspace: takes files in, runs the batch, and joins the panels."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QStackedWidget, QWidget

from gapfill_gui.common.progress import Progress
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.kinds import Kind
from gapfill_gui.jobs.classify.chains import Setup, key_of
from gapfill_gui.jobs.classify.inputs import ClassifyInputs, list_inputs
from gapfill_gui.jobs.classify.pasted import pasted_inputs, unused_labels
from gapfill_gui.jobs.classify.updates import Arrival, catch_up
from gapfill_gui.project.classify.document import ClassifyDocument
from gapfill_gui.sequences.questions import NO_ANSWERS, Answers
from gapfill_gui.ui.classify.batch_panel import BatchPanel
from gapfill_gui.ui.classify.exports import DomainExports
from gapfill_gui.ui.classify.inspector import Inspector
from gapfill_gui.ui.classify.results import ChangeChains, Listing, Results
from gapfill_gui.ui.classify.settings_bar import SettingsBar
from gapfill_gui.ui.classify.topics import ClassifyTopic
from gapfill_gui.ui.runner import TaskProgress
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import action_button, button, column, row, splitter
from gapfill_gui.ui.widgets.empty_state import EmptyState
from gapfill_gui.ui.widgets.icons import icon
from gapfill_gui.ui.widgets.questions import ask_reading
from gapfill_gui.ui.widgets.text import counted
from gapfill_gui.ui.workspace import Menu, Shell, Workspace

EXAMPLE = RESOURCES / "examples" / "structures"
_NOTES_SHOWN = 3


class ClassifyWorkspace(Workspace):
    help_page = "using/classifying.md"
    edit_topics = (ClassifyTopic.EDIT,)

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._additions = count()
        self.results = Results(self)
        self.batch = BatchPanel(self.results)
        self.inspector = Inspector(self, self.results)
        self.settings = SettingsBar(self)
        self.exports = DomainExports(self, self.results, self.batch)
        self._lay_out()

        self.results.rebuilt.connect(self._show_rebuilt)
        self.batch.row_chosen.connect(self.inspector.show)
        self.batch.summarised.connect(self.set_status)
        self.inspector.wanted.connect(self.batch.select)
        self.settings.chosen.connect(self._use_setup)
        self.undo_stack.indexChanged.connect(self._after_undo_step)
        self._refresh()

    def accepts(self, kind: Kind) -> bool:
        return kind in (Kind.STRUCTURE, Kind.SEQUENCES, Kind.MODEL)

    def open_files(self, files: Mapping[Kind, list[Path]]) -> None:
        for model in files.get(Kind.MODEL, [])[:1]:
            self.use_model(model)
        if paths := [path for kind in files if kind is not Kind.MODEL for path in files[kind]]:
            self.shell.take_up_changed(paths, partial(self._add_paths, paths))

    def open_text(self, text: str, kind: Kind) -> None:
        if kind is Kind.STRUCTURE:
            super().open_text(text, kind)
            return
        label = next(unused_labels(self.results.document().sources()))
        self._add(lambda _, answers: pasted_inputs(text, label, answers))

    def add_sequences(self, sequences: Sequence[tuple[str, str]]) -> None:
        self._add(lambda *_: ClassifyInputs.of_sequences(sequences, "from Fill gaps"))

    def use_model(self, path: Path) -> None:
        self.settings.choose_file(path)

    def open_example(self) -> None:
        self.open_files({Kind.STRUCTURE: [EXAMPLE]})

    def input_paths(self) -> Iterable[Path]:
        return self.results.document().paths()

    def has_own_work(self) -> bool:
        document = self.results.document()
        return any(chain.first.edited for chain in document.chains) or any(
            Path(source.path).parent != EXAMPLE for source in document.sources()
        )

    def copy(self) -> None:
        self.batch.in_view.copy()

    def document(self) -> ClassifyDocument | None:
        return self.results.document() if self.results.rows or self.results.chains.waiting else None

    def set_document(self, document: ClassifyDocument | Listing | None) -> None:
        self.inspector.forget_chain()
        self.exports.given.clear()
        self.batch.filter.clear()
        listing = (
            document if isinstance(document, Listing) else Listing(document or ClassifyDocument())
        )
        self.results.load(listing)
        self.batch.table.fit_columns()
        self.settings.show_setup(self.results.setup)
        self._offer_resume()

    def _lay_out(self) -> None:
        add_files = self.add_action(Menu.FILE, "&Add files…", self._ask_files)
        add_folder = self.add_action(Menu.FILE, "Add a &folder…", self._ask_folder, "Ctrl+Shift+O")
        add_folder.setIconText("Add folder")
        add_files.setIcon(icon("add"))
        add_folder.setIcon(icon("open"))
        self.add_action(Menu.EDIT, "&Filter", self.batch.filter.setFocus, "Ctrl+F")
        self._remove = self.add_action(
            Menu.EDIT,
            "Remo&ve the selected chains",
            self._remove_selected,
            QKeySequence.StandardKey.Delete,
        )
        self._remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.batch.table.addAction(self._remove)
        self.batch.proteins.addAction(self._remove)
        self.empty = EmptyState(
            "Drop structures or sequences",
            "One file, or a folder of predicted models. GapFill cuts each chain into domains and "
            "names their CATH architectures, on this computer.",
            {
                "Open files…": self._ask_files,
                "Open a folder…": self._ask_folder,
                "Open the example": self.open_example,
            },
            "PDB and mmCIF, gzipped or not; folders and zips; FASTA, dropped or pasted",
        )
        self._adders = add_files, add_folder
        self.export_button = button(
            "Export table…",
            self.exports.actions[0].trigger,
            primary=True,
            tip="The domains, as CSV or Excel",
        )
        self._pages = QStackedWidget()
        self.set_content(self._pages)
        self._pages.addWidget(self.empty)

    def _lay_out_results(self) -> None:
        """With the first file, and from the outside in: Qt styles a part anew at each move."""
        content, layout = QWidget(), column(spacing=6)
        self._pages.addWidget(content)
        content.setLayout(layout)
        self.batch.filter.setMaximumWidth(240)
        adders = map(action_button, self._adders)
        tools = row(*adders, self.settings, None, self.batch.filter, self.export_button)
        tools.setStretchFactor(self.batch.filter, 3)
        layout.addLayout(tools)
        halves = {self.batch: 1, self.inspector.detail: 1}
        layout.addWidget(splitter("classify", Qt.Orientation.Vertical, halves, content))

    def _ask_files(self) -> None:
        # Asked for here, a sequence with unknown residues is not taken for a scaffold.
        if paths := dialogs.ask_open_paths(self, "Add structures or sequences"):
            self.open_files({Kind.STRUCTURE: paths})

    def _ask_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "Add a folder"):
            self.open_files({Kind.STRUCTURE: [folder]})

    def _add_paths(self, paths: Sequence[Path]) -> None:
        self.exports.given |= dict.fromkeys(paths)
        self._add(partial(list_inputs, paths))

    def _add(
        self, read: Callable[[Progress, Answers], ClassifyInputs], answers: Answers = NO_ANSWERS
    ) -> None:
        document = self.results.document()

        def job(progress: Progress) -> ClassifyInputs:
            inputs = read(progress, answers)
            document.check_room_for(inputs.items)
            return inputs

        def take(inputs: ClassifyInputs) -> None:
            if inputs.question:
                ask_reading(
                    self,
                    inputs.question,
                    lambda answer: self._add(read, {**answers, **answer}),
                    partial(self._queue, inputs),
                )
            else:
                self._queue(inputs)

        self.messages.clear(ShellTopic.OPEN)
        self.run(
            (ShellTopic.OPEN, next(self._additions)),
            "Listing files",
            job,
            take,
            on_error=lambda message: self.messages.error(message, ShellTopic.OPEN),
        )

    def _queue(self, inputs: ClassifyInputs) -> None:
        if inputs.notes:
            notes = list(inputs.notes[:_NOTES_SHOWN])
            if more := len(inputs.notes) - len(notes):
                notes.append(f"({counted(more, 'more note')}.)")
            self.messages.info(" ".join(notes), ShellTopic.OPEN)
        self.cancel(ClassifyTopic.BATCH)
        self.results.enqueue(inputs.items)
        self.inspector.forget_chain()
        self.batch.filter.clear()
        self.batch.show_next_arrival()
        self._refresh()
        self.batch.in_view.setFocus()
        self.changed.emit()
        self._resume()

    def _use_setup(self, setup: Setup) -> None:
        self.cancel(ClassifyTopic.BATCH)
        self.results.set_setup(setup)
        self.changed.emit()
        self._resume()

    def _resume(self) -> None:
        self.messages.clear(ClassifyTopic.UNFINISHED)
        if not self.results.chains.waiting and not self.results.chains.out_of_date:
            return
        document = self.results.document()

        def job(progress: TaskProgress) -> None:
            for arrival in catch_up(document.chains, document.waiting, document.setup, progress):
                progress.publish(arrival)

        self.run(
            ClassifyTopic.BATCH,
            "Classifying",
            job,
            lambda _: self._offer_resume("Their files have changed or cannot be read."),
            self._receive,
            self._offer_resume,
            self._offer_resume,
        )

    def _receive(self, arrivals: list[Arrival]) -> None:
        self.results.receive(arrivals)
        self._refresh()
        self.changed.emit()

    def _offer_resume(self, reason: str = "") -> None:
        self.batch.summarise()
        left, actions = [], {"Continue": self._resume}
        if waiting := self.results.chains.count_waiting():
            left.append(f"{counted(waiting, 'input')} not classified yet.")
            actions["Leave out"] = self._leave_out
        outdated = map(self.results.chain, self.results.chains.out_of_date)
        orphans = sum(chain.orphaned for chain in outdated if chain)
        if stale := len(self.results.chains.out_of_date) - orphans:
            left.append(f"{counted(stale, 'chain')} not classified with these settings.")
        if orphans:
            actions = actions if left else {}
            left.append(
                f"{counted(orphans, 'edited chain')} kept as out of date. "
                "Add the files again once they are mended, or remove these rows."
            )
        if left:
            self.messages.warning(
                " ".join([*left, reason]).strip(), ClassifyTopic.UNFINISHED, actions
            )

    def _leave_out(self) -> None:
        self.results.chains.waiting.clear()
        self.messages.clear(ClassifyTopic.UNFINISHED)
        self._offer_resume()
        self._refresh()
        self.changed.emit()

    def _remove_selected(self) -> None:
        keys = dict.fromkeys(key_of(self.results.rows[i]) for i in self.batch.selected_rows())
        if keys:
            self.batch.in_view.clearSelection()
            text = f"remove {counted(len(keys), 'chain')}"
            self.undo_stack.push(ChangeChains(text, self.results, keys))

    def _after_undo_step(self) -> None:
        if not (self.results.chains.waiting or self.results.chains.out_of_date):
            self.messages.clear(ClassifyTopic.UNFINISHED)
        # Undo may bring back rows from before the settings changed.
        if (
            not self.is_running(ClassifyTopic.BATCH)
            and ClassifyTopic.UNFINISHED not in self.messages.banners
        ):
            self._resume()

    def _show_rebuilt(self) -> None:
        self.batch.rebuild(self.inspector.key, self.inspector.index)
        self._refresh()

    def _refresh(self) -> None:
        has_work = bool(self.results.rows or self.results.chains.waiting)
        if has_work and self._pages.count() == 1:
            self._lay_out_results()
        self._pages.setCurrentIndex(has_work)
        self.export_button.setEnabled(bool(self.results.rows))
        for action in (*self.exports.actions, self._remove):
            action.setEnabled(bool(self.results.rows))
