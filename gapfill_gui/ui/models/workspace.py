"""The Models workspace: what the window sees of it."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget

from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.kinds import Kind
from gapfill_gui.ui.models.kmers.page import KmerPage
from gapfill_gui.ui.models.materials import Materials
from gapfill_gui.ui.models.page import ModelsPage, export_table_of
from gapfill_gui.ui.models.self_test_page import SelfTestPage
from gapfill_gui.ui.models.topics import ModelsTopic
from gapfill_gui.ui.models.training_page import TrainingPage
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.workspace import Menu, Shell, Workspace

if TYPE_CHECKING:
    from gapfill_gui.filling.ensemble.training import TrainedModel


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

    def has_unexported_work(self) -> bool:
        return any(page.has_unexported_work() for page in self.pages.values())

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
