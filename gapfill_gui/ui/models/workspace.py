"""The Models workspace: what the window sees of it."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from gapfill_gui.common.progress import Progress
from gapfill_gui.common.tables import Cell, Table
from gapfill_gui.formats.kinds import Kind
from gapfill_gui.ui.models.kmers.page import KmerPage
from gapfill_gui.ui.models.materials import Materials
from gapfill_gui.ui.models.page import ModelsPage, export_table_of
from gapfill_gui.ui.models.self_test_page import SelfTestPage
from gapfill_gui.ui.models.topics import ModelsTopic
from gapfill_gui.ui.models.training_page import TrainingPage
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets.controls import Slot, column
from gapfill_gui.ui.workspace import Menu, Shell, Workspace

if TYPE_CHECKING:
    from gapfill_gui.filling.ensemble.training import TrainedModel

_COMPUTING = (
    ModelsTopic.TRAIN,
    ModelsTopic.SELF_TEST,
    ModelsTopic.KMER_SCORES,
    ModelsTopic.KMER_MODEL,
)


def _load(path: Path, progress: Progress) -> "TrainedModel | None":
    """None for a model of the Classify workspace."""
    from gapfill_gui.filling.ensemble.storage import NotAnEnsembleError
    from gapfill_gui.jobs.train.ensemble import load_ensemble

    try:
        return load_ensemble(path)
    except NotAnEnsembleError:
        return None


class ModelsWorkspace(Workspace):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.materials = Materials(self)
        self.tabs = QTabWidget()
        self.set_content(self.tabs)
        # By title. Each is built when it is first shown, so that the workspace opens at once.
        self.pages: dict[str, ModelsPage] = {}
        self._makers: dict[str, Callable[[], ModelsPage]] = {
            "Gap-filling models": lambda: self.training,
            "Test on my protein": partial(SelfTestPage, self.materials),
            "Architecture from k-mers": partial(KmerPage, self),
        }
        for title in self._makers:
            holder = QWidget()
            holder.setLayout(column())
            holder.setContentsMargins(0, 8, 0, 0)
            self.tabs.addTab(holder, title)
        self.training = TrainingPage(self.materials)
        self.tabs.currentChanged.connect(self._follow_page)
        self.add_action(Menu.FILE, "Open a &model…", self.training.ask_and_open)
        self.add_action(Menu.EXPORT, "&Table of results…", self._export_main_table, "Ctrl+E")
        self._follow_page()
        # Files that were dropped a moment ago may still be on their way into the document.
        shell.runner.changed.connect(self._follow_document)

    @property
    def page(self) -> ModelsPage:
        return self.pages[self.tabs.tabText(self.tabs.currentIndex())]

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_document()

    def accepts(self, kind: Kind) -> bool:
        return self.page.accepts(kind)

    def open_files(self, files: Mapping[Kind, list[Path]]) -> None:
        others = dict(files)
        if paths := others.pop(Kind.MODEL, None):
            path = paths[-1]
            self.run(
                ModelsTopic.MODEL, "Opening", partial(_load, path), partial(self._show_model, path)
            )
        if others:
            self.page.open_files(others)

    def open_text(self, text: str, kind: Kind) -> None:
        self.page.open_text(text, kind)

    def open_example(self) -> None:
        self.page.open_example()

    def input_paths(self) -> Iterable[Path]:
        return [path for page in self.pages.values() for path in page.input_paths()]

    def loss_on_closing(self) -> str:
        if self.is_busy_with(_COMPUTING):
            return "Training or testing is still running under Models."
        if titles := [title for title, page in self.pages.items() if page.has_unsaved_work()]:
            return (
                f"The results under Models ({'; '.join(titles)}) have not been saved, and a "
                "project does not hold them."
            )
        return super().loss_on_closing()

    def export_table(
        self,
        table: Table,
        suggested_name: str,
        settings: Mapping[str, Cell] | None = None,
        on_done: Slot | None = None,
    ) -> None:
        """A page's results are kept once its main table has gone out, by any button or menu."""
        page, main = self.page, self.page.main_table()
        whole = main is not None and suggested_name == main.accessibleName()
        rows = list(main.rows) if main and whole else None

        def finish() -> None:
            if rows is not None:
                page.exported_rows = rows
            if on_done:
                on_done()

        super().export_table(table, suggested_name, settings, finish)

    def _follow_document(self) -> None:
        if self.isVisible():
            self.materials.follow(self.shell.fill_document())

    def _follow_page(self) -> None:
        if (title := self.tabs.tabText(self.tabs.currentIndex())) not in self.pages:
            self.pages[title] = self._makers[title]()
            self.tabs.currentWidget().layout().addWidget(self.page)  # type: ignore[union-attr]
            self.materials.changed.emit()
        self.help_page = self.page.help_page

    def _show_model(self, path: Path, model: "TrainedModel | None") -> None:
        if model:
            self.tabs.setCurrentIndex(0)
            self.training.show_model(model, path)
        else:
            self.shell.classify_with(path)

    def _export_main_table(self) -> None:
        if view := self.page.main_table():
            export_table_of(view, view.shown_table())
        else:
            self.messages.info("There are no results to export yet.", ShellTopic.EXPORT)
