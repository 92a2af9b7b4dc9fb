"""What the gap-filling pages work on: the open fill document, or homologs opened here instead."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from gapfill_gui.common.files import file_signature
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.kinds import Kind
from gapfill_gui.formats.sequences.files import (
    PASTED,
    Parsed,
    parse_records,
    read_records,
    read_scaffolds,
)
from gapfill_gui.jobs.fill.roles import FEW_SEQUENCES
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.sequences.types import Record, Scaffold
from gapfill_gui.ui.models.page import ModelsPage
from gapfill_gui.ui.models.topics import ModelsTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import button, row
from gapfill_gui.ui.widgets.text import counted
from gapfill_gui.ui.workspace import Workspace

if TYPE_CHECKING:
    from gapfill_gui.filling.ensemble.training import TrainedModel

_EXAMPLES = RESOURCES / "examples"
_NOTHING = FillDocument()


def _read(paths: Sequence[Path], progress: Progress) -> list[Parsed[Record]]:
    return [read_records(path) for path in paths]


class Materials(QObject):
    """The scaffolds and homologs to work on. `trained` is the ensemble in view."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.document = _NOTHING
        self.own_name = ""
        self.own_homologs: tuple[Record, ...] = ()
        self.uses_own = False
        self.paths: set[Path] = set()
        self.trained: TrainedModel | None = None
        self._trained_path: Path | None = None
        self._trained_signature = ""
        self._example_scaffolds: tuple[Scaffold, ...] = ()
        # Whole proteins that were opened here to be tested, in place of any other scaffolds.
        self.proteins: tuple[Scaffold, ...] = ()

    @property
    def homologs(self) -> tuple[Record, ...]:
        return self.own_homologs if self.uses_own else tuple(self.document.homologs)

    @property
    def scaffolds(self) -> tuple[Scaffold, ...]:
        example = self._example_scaffolds if self.uses_own else ()
        return self.proteins or example or self.document.scaffolds

    def follow(self, document: FillDocument | None) -> None:
        if (document or _NOTHING) is not self.document:
            if document and document.scaffolds not in ((), self.document.scaffolds):
                self.proteins = ()
            self.document = document or _NOTHING
            self.changed.emit()

    def choose(self, own: bool) -> None:
        self.uses_own = own
        self.changed.emit()

    def set_trained(self, model: "TrainedModel | None", path: Path | None = None) -> None:
        self.trained, self._trained_path = model, path
        self._trained_signature = file_signature(path) if path else ""
        self.changed.emit()

    def trained_file(self) -> Path | None:
        """Where the ensemble in view is saved, unless that file has changed or gone since."""
        path = self._trained_path
        return path if path and file_signature(path) == self._trained_signature != "" else None

    def take(
        self, name: str, homologs: Iterable[Record], example: tuple[Scaffold, ...] = ()
    ) -> None:
        self.own_name, self.own_homologs, self._example_scaffolds = name, tuple(homologs), example
        self.choose(own=True)

    def ask_and_open(self) -> None:
        if paths := dialogs.ask_open_paths(self.workspace, "Open homologs"):
            self.open_paths(paths)

    def open_paths(self, paths: Sequence[Path], may_be_proteins: bool = False) -> None:
        self.paths.update(paths)
        done = partial(self._opened, [path.name for path in paths], may_be_proteins)
        self.workspace.run(ModelsTopic.HOMOLOGS, "Reading", partial(_read, paths), done)

    def open_text(self, text: str, may_be_proteins: bool = False) -> None:
        done = partial(self._opened, [PASTED], may_be_proteins)
        self.workspace.run(ModelsTopic.HOMOLOGS, "Reading", lambda _: [parse_records(text)], done)

    def open_example(self) -> None:
        self.proteins = ()
        scaffolds = read_scaffolds(_EXAMPLES / "haemoglobin_beta.fasta").items
        self.take("Example globins", read_records(_EXAMPLES / "globins.fasta").items, scaffolds)

    def _opened(
        self, names: Sequence[str], may_be_proteins: bool, files: Sequence[Parsed[Record]]
    ) -> None:
        """As in Fill gaps, a file of one or two sequences holds the user's own protein."""
        proteins: list[Scaffold] = []
        families = []
        for name, file in zip(names, files, strict=True):
            if may_be_proteins and len(file.items) <= FEW_SEQUENCES:
                proteins += (Scaffold(each.name, each.residues) for each in file.items)
            else:
                families.append((name, file.items))
        if proteins:
            self.proteins = tuple(proteins)
            self.changed.emit()
        if families:
            title = families[0][0] if len(families) == 1 else counted(len(families), "file")
            self.take(title, (record for _, records in families for record in records))
        if notes := [note for file in files for note in file.notes]:
            self.workspace.messages.info("\n".join(notes), ModelsTopic.HOMOLOGS)


class HomologPicker(QWidget):
    def __init__(self, materials: Materials) -> None:
        super().__init__()
        self._materials = materials
        self.box = QComboBox(minimumContentsLength=12)
        self.box.setAccessibleName("Homologs")
        self.box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.box.activated.connect(lambda index: materials.choose(own=index == 1))
        layout = row(self.box, button("Open…", materials.ask_and_open, tip="Use other homologs"))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        materials.changed.connect(self._refresh)

    def _refresh(self) -> None:
        materials = self._materials
        self.box.clear()
        shared = len(materials.document.homologs)
        self.box.addItem(f"{shared:,} from Fill gaps" if shared else "None in Fill gaps")
        if materials.own_homologs:
            self.box.addItem(f"{len(materials.own_homologs):,} from {materials.own_name}")
        self.box.setCurrentIndex(int(materials.uses_own))


class HomologPage(ModelsPage):
    """A page on which dropped or pasted sequences become the homologs."""

    # Whether one or two sequences become the protein to test instead.
    takes_proteins = False

    def __init__(self, materials: Materials) -> None:
        super().__init__()
        self.materials, self.workspace = materials, materials.workspace

    def accepts(self, kind: Kind) -> bool:
        return kind is Kind.SEQUENCES

    def open_files(self, files: Mapping[Kind, list[Path]]) -> None:
        self.materials.open_paths(files[Kind.SEQUENCES], self.takes_proteins)

    def open_text(self, text: str, kind: Kind) -> None:
        self.materials.open_text(text, self.takes_proteins)

    def input_paths(self) -> Iterable[Path]:
        return self.materials.paths
