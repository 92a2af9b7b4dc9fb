"""The Models workspace: what the window sees of it."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget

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
from gapfill_gui.ui.widgets.controls import Slot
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
        self.training, self.self_test = TrainingPage(self.materials), SelfTestPage(self.materials)
        self.pages: dict[str, ModelsPage] = {
            "Gap-filling models": self.training,
            "Test on my protein": self.self_test,
            "Architecture from k-mers": KmerPage(self),
        }
        self.tabs = QTabWidget()
        for title, page in self.pages.items():
            page.setContentsMargins(0, 8, 0, 0)
            self.tabs.addTab(page, title)
        self.tabs.currentChanged.connect(self._follow_page)
        self.set_content(self.tabs)
        self.add_action(Menu.FILE, "Open a &model…", self.training.ask_and_open)
        self.add_action(Menu.EXPORT, "&Table of results…", self._export_main_table, "Ctrl+E")
        self._follow_page()
        # Files that were dropped a moment ago may still be on their way into the document.
        shell.runner.changed.connect(self._follow_document)
        self.materials.changed.emit()

    @property
    def page(self) -> ModelsPage:
        return list(self.pages.values())[self.tabs.currentIndex()]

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
        self.help_page = self.page.help_page

    def _show_model(self, path: Path, model: "TrainedModel | None") -> None:
        if model:
            self.tabs.setCurrentWidget(self.training)
            self.training.show_model(model, path)
        else:
            self.shell.classify_with(path)

    def _export_main_table(self) -> None:
        if view := self.page.main_table():
            export_table_of(view, view.shown_table())
        else:
            self.messages.info("There are no results to export yet.", ShellTopic.EXPORT)
