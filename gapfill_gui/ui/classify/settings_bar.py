"""The choice of model, and whether chains are cut."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from gapfill_gui.cath.kmers.shipped import CHOICES
from gapfill_gui.formats.kinds import MODEL_SUFFIX
from gapfill_gui.jobs.classify.chains import Setup
from gapfill_gui.jobs.classify.settings import ClassifySettings
from gapfill_gui.ui.classify import language_model
from gapfill_gui.ui.classify.topics import ClassifyTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import row
from gapfill_gui.ui.widgets.text import label, tooltip
from gapfill_gui.ui.workspace import Workspace

DEFAULT = "Default"
LANGUAGE_MODEL = "Default, with ESM-2 for sequences"
SAVED = "A saved model…"


class SettingsBar(QWidget):
    chosen = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._setup = workspace, Setup()
        self.model = QComboBox()
        self.model.setAccessibleName("Model")
        self.model.addItems([DEFAULT, LANGUAGE_MODEL])
        for title, path in CHOICES.items():
            self.model.addItem(title, str(path))
        self.model.addItem(SAVED)
        self.model.setToolTip(
            tooltip(
                "What a model cannot read, such as a sequence without its structure, is left to "
                "the default. The published models recognise close relatives and little else."
            )
        )
        self.model.setMinimumWidth(160)
        self.model.setMaximumWidth(340)
        self.model.view().setMinimumWidth(self.model.view().sizeHintForColumn(0) + 30)
        self.model.activated.connect(self._choose)
        self.whole = QCheckBox("Each chain is one domain")
        self.whole.setToolTip(tooltip("For inputs that have been cut into domains already"))
        self.whole.clicked.connect(self._announce_whole)
        layout = row(label("Model", "muted"), self.model, self.whole)
        layout.setContentsMargins(12, 0, 0, 0)
        self.setLayout(layout)

    def show_setup(self, setup: Setup) -> None:
        self._setup, settings = setup, setup.settings
        self.whole.setChecked(settings.whole)
        if settings.model and self.model.findData(str(settings.model)) < 0:
            self.model.insertItem(self.model.count() - 1, settings.model.stem, str(settings.model))
        own = self.model.findData(str(settings.model))
        self.model.setCurrentIndex(own if settings.model else int(settings.language_model))

    def choose_file(self, path: Path) -> None:
        def finish(setup: Setup) -> None:
            self._announce_model(setup)
            kinds = " and ".join(f"{each.name}s".lower() for each in setup.model_reads)
            text = f"“{self.model.currentText()}” now classifies {kinds}."
            self._workspace.messages.success(text, ClassifyTopic.MODEL)

        title = f"Reading {path.name}"
        self._workspace.run(
            ClassifyTopic.MODEL, title, lambda _: Setup.of(ClassifySettings(model=path)), finish
        )

    def _choose(self, index: int) -> None:
        text, path = self.model.itemText(index), self.model.itemData(index)
        # The box goes on naming the model in use until the new one is ready.
        self.show_setup(self._setup)
        self._workspace.cancel(ClassifyTopic.MODEL)
        if not path and text == SAVED:
            path = dialogs.ask_open_path(self, "Choose a model", f"Models (*{MODEL_SUFFIX})")
        if path:
            self.choose_file(Path(path))
        elif text == LANGUAGE_MODEL:
            setup = Setup(ClassifySettings(language_model=True))
            language_model.once_ready(self._workspace, lambda: self._announce_model(setup))
        elif text == DEFAULT:
            self._announce_model(Setup())

    def _announce_model(self, setup: Setup) -> None:
        whole = self._setup.settings.whole
        self._announce(replace(setup, settings=replace(setup.settings, whole=whole)))

    def _announce_whole(self, whole: bool) -> None:
        self._announce(replace(self._setup, settings=replace(self._setup.settings, whole=whole)))

    def _announce(self, setup: Setup) -> None:
        self.show_setup(setup)
        self.chosen.emit(setup)
