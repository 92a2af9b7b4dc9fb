"""Scoring and training the published k-mer classifier on a user's labelled domains."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from gapfill_gui.cath.kmers.settings import Study
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.tables import Table
from gapfill_gui.formats.kinds import MODEL_SUFFIX, Kind
from gapfill_gui.ui.models.kmers.form import KmerForm, choice_box
from gapfill_gui.ui.models.page import ModelsPage, Stage, sidebar
from gapfill_gui.ui.models.topics import ModelsTopic
from gapfill_gui.ui.runner import TaskProgress
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import button, column, row
from gapfill_gui.ui.widgets.empty_state import EmptyState
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import counted, label
from gapfill_gui.ui.workspace import Workspace

if TYPE_CHECKING:
    from gapfill_gui.cath.kmers.study import StudyScore
    from gapfill_gui.jobs.train.kmer_data import TrainingData

_EVERY_SPLIT = "Every split"
_NO_DATA = "None yet"


def _load(
    paths: list[Path], split: str, progress: TaskProgress
) -> "tuple[TrainingData, Table] | str":
    """The data and their class sizes, or what is still missing."""
    from gapfill_gui.cath.kmers.data import size_table
    from gapfill_gui.jobs.train.kmer_data import Unpaired, load_training_data

    try:
        data = load_training_data(paths, split, progress=progress)
    except Unpaired as error:
        return str(error)
    return data, size_table(data.domains)


def _score(data: "TrainingData", study: Study, progress: TaskProgress) -> None:
    from gapfill_gui.cath.kmers.study import run_study

    for outcome in run_study(data.domains, study, progress):
        progress.publish(outcome)


def _train(data: "TrainingData", study: Study, path: Path, progress: TaskProgress) -> None:
    from gapfill_gui.cath.kmers.training import train_model
    from gapfill_gui.common.model_files import save_model
    from gapfill_gui.common.table_files import refuse_overwriting

    refuse_overwriting(path, data.paths)
    model = train_model(data.domains, study.points[0], study.algorithm, study.selection, progress)
    save_model(path, model.kind, model.arrays, model.details)


def _results() -> QWidget:
    from gapfill_gui.ui.models.kmers.results import KmerResults

    return KmerResults()


class KmerPage(ModelsPage):
    help_page = "methods/kmer.md"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.data: TrainingData | None = None
        self._paths: list[Path] = []
        self._split_in_use = _EVERY_SPLIT
        self.held = label(_NO_DATA, "muted", wrap=True)
        self.split = choice_box("Split of the labels")
        self.split.activated.connect(lambda: self._read(self._paths))
        self.form = KmerForm()
        self.score_button = button("Score", self.score_or_cancel, primary=True)
        self.sweep_button = button("Sweep k", partial(self.score, sweep=True))
        self.save_button = button(
            "Train on all and save…", self.train, tip="The saved model works in Classify."
        )
        self.clear_button = button("Clear", self.clear)
        self.stage = Stage(
            EmptyState(
                "Drop domains and their CATH labels",
                "The published method names an architecture from counts of short words: of "
                "residues, of backbone shapes, or both. Measure it on your own data, and save a "
                "model for Classify.",
                {"Add files…": self.ask_files, "Add a folder…": self.ask_folder},
                "FASTA or structures, with a table of names and codes such as 3.40.50.300, or "
                "CATH's domain list. The paper's own models are ready to choose in Classify.",
            ),
            _results,
        )
        adding = row(
            button("Add files…", self.ask_files),
            button("Folder…", self.ask_folder),
            self.clear_button,
            spacing=4,
        )
        settings = sidebar(
            label("Labelled domains", "section"),
            row(self.held, self.split),
            adding,
            self.form,
            footer=column(row(self.score_button, self.sweep_button), self.save_button),
        )
        self.setLayout(row(settings, self.stage))
        self._refresh()

    def accepts(self, kind: Kind) -> bool:
        return kind not in (Kind.PROJECT, Kind.SPECTRA)

    def open_files(self, files: Mapping[Kind, list[Path]]) -> None:
        self.add_paths([path for paths in files.values() for path in paths])

    def open_text(self, text: str, kind: Kind) -> None:
        self.workspace.messages.error(
            "Save training data as files, and drop those.", ModelsTopic.KMER_DATA
        )

    def open_example(self) -> None:
        self.workspace.shell.show_help(self.help_page)

    def input_paths(self) -> Iterable[Path]:
        return self.data.paths if self.data else self._paths

    def main_table(self) -> TableView | None:
        if self.data and (summary := self.stage.results().summary).rows:
            return summary
        return None

    def ask_files(self) -> None:
        if paths := dialogs.ask_open_paths(self, "Add sequences, structures or labels"):
            self.add_paths(paths)

    def ask_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "Add a folder"):
            self.add_paths([folder])

    def add_paths(self, paths: list[Path]) -> None:
        self._read([*self._paths, *paths])

    def clear(self) -> None:
        if not self.may_replace_results("Clear the data?"):
            return
        self.workspace.cancel(ModelsTopic.KMER_DATA)
        self.workspace.messages.clear(ModelsTopic.KMER_DATA)
        self._adopt([], "")

    def score_or_cancel(self) -> None:
        if self.workspace.is_running(ModelsTopic.KMER_SCORES):
            self.workspace.cancel(ModelsTopic.KMER_SCORES)
        else:
            self.score()

    def score(self, sweep: bool = False) -> None:
        if not (self.data and (study := self._study(sweep))):
            return
        classes = 12 if study.selection.main_only else 40
        gapless = ", gapless domains only" * study.selection.gapless
        self.stage.results().begin(study, f"Scores: up to {classes} architectures{gapless}")
        self.workspace.run(
            ModelsTopic.KMER_SCORES,
            "Scoring",
            partial(_score, self.data, study),
            lambda _: self._refresh(),
            on_partial=self._hear,
            on_error=self._fail,
            on_cancel=self._refresh,
        )
        self._refresh()

    def train(self) -> None:
        if not (self.data and (study := self._study())):
            return
        formats = {"GapFill model": MODEL_SUFFIX}
        if not (answer := dialogs.ask_save_path(self, "Save the model", "k-mers", formats)):
            return
        path = answer[0]
        use = {"Classify with it": partial(self.workspace.shell.classify_with, path)}
        self.workspace.run(
            (ModelsTopic.KMER_MODEL, path),
            f"Training {path.name}",
            partial(_train, self.data, study, path),
            lambda _: self.workspace.messages.success(f"Saved {path}", ModelsTopic.KMER_MODEL, use),
        )

    def _study(self, sweep: bool = False) -> Study | None:
        """The settings, unless they cannot be used on these data; then the user is told why."""
        from gapfill_gui.cath.kmers.data import select

        try:
            study = self.form.study(sweep)
            select(self.data.domains if self.data else (), study.selection, study.reads_blocks)
        except InputError as error:
            self.workspace.messages.error(str(error), ModelsTopic.KMER_SCORES)
            return None
        return study

    def _read(self, paths: list[Path]) -> None:
        """The data in hand stay if these cannot be read."""
        if not self.may_replace_results("Change the data?"):
            self.split.setCurrentText(self._split_in_use)
            return
        split = self.split.currentText() if self.split.currentIndex() > 0 else ""
        job = partial(_load, paths, split)
        self.workspace.run(ModelsTopic.KMER_DATA, "Reading", job, partial(self._adopt, paths))

    def _adopt(self, paths: list[Path], loaded: "tuple[TrainingData, Table] | str") -> None:
        self.workspace.cancel(ModelsTopic.KMER_SCORES)
        self._paths, self.data = paths, None
        self._split_in_use = self.split.currentText()
        self.split.clear()
        if isinstance(loaded, str):
            self.held.setText(f"{counted(len(paths), 'input')}. {loaded}" if paths else _NO_DATA)
            self.stage.setCurrentIndex(0)
        else:
            self.data, sizes = loaded
            self.held.setText(counted(len(self.data.domains), "domain"))
            self.split.addItems([_EVERY_SPLIT, *self.data.splits])
            self.split.setCurrentText(self._split_in_use)
            self.stage.results().show_data(sizes)
            if self.data.notes:
                self.workspace.messages.warning("\n".join(self.data.notes), ModelsTopic.KMER_DATA)
        self._refresh()

    def _hear(self, outcomes: "list[StudyScore]") -> None:
        self.stage.results().add(outcomes)
        for outcome in outcomes:
            if outcome.failure:
                text = f"{outcome.protocol.label} was not measured. {outcome.failure}"
                self.workspace.messages.warning(text, ModelsTopic.KMER_SCORES)

    def _fail(self, message: str) -> None:
        self.workspace.messages.error(message, ModelsTopic.KMER_SCORES)
        self._refresh()

    def _refresh(self) -> None:
        running = self.workspace.is_running(ModelsTopic.KMER_SCORES)
        self.score_button.setText("Cancel" if running else "Score")
        self.score_button.setEnabled(self.data is not None)
        self.save_button.setEnabled(self.data is not None)
        self.sweep_button.setEnabled(self.data is not None and not running)
        self.clear_button.setEnabled(bool(self._paths))
        self.split.setVisible(self.split.count() > 2)
