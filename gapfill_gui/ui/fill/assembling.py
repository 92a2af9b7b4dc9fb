"""From the document's reads to its scaffolds: the Assemble page, its command and its example."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QBoxLayout, QSpinBox

from gapfill_gui.common.progress import Progress
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.jobs.assemble.limits import MAX_ANTIBODIES
from gapfill_gui.jobs.exports.residues import residues_table
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.inputs import FillInputs
from gapfill_gui.jobs.fill.reading import GivenInput, Role
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.preferences import chosen_database
from gapfill_gui.ui.widgets.controls import Slot, row
from gapfill_gui.ui.widgets.empty_state import EmptyState
from gapfill_gui.ui.widgets.forms import Prompt, counter
from gapfill_gui.ui.widgets.text import counted, label
from gapfill_gui.ui.workspace import Menu

if TYPE_CHECKING:
    from gapfill_gui.jobs.assemble.job import Assembly

EXAMPLE_READS = GivenInput(Role.READS, RESOURCES / "examples" / "simulated_antibody_reads.csv")
ASSEMBLE = "Assemble"

_EXAMPLE_PREFIX = "simulated_"
_EXAMPLE_WORDS = "This example's reads are simulated from ustekinumab."
_ANTIBODIES = "Antibodies in the sample"


def without_example(document: FillDocument) -> FillDocument:
    """Simulated reads must never pass for evidence about the user's own sample."""
    reads = tuple(file for file in document.inputs.reads if file.path != str(EXAMPLE_READS.path))
    if reads == document.inputs.reads:
        return document
    entries = (e for e in document.entries if not e.scaffold.name.startswith(_EXAMPLE_PREFIX))
    return replace(document.with_inputs(reads=reads), entries=tuple(entries))


def _with_chains(document: FillDocument, chains: Sequence[ScaffoldEntry]) -> FillDocument:
    """With new chains in place of the assembled ones that the user has not worked on."""
    kept = tuple(entry for entry in document.entries if not _is_as_assembled(entry))
    for chain in chains:
        taken, name = {entry.scaffold.name for entry in kept}, chain.scaffold.name
        names = (f"{name}_{number}" if number > 1 else name for number in count(1))
        kept += (_named(chain, next(each for each in names if each not in taken)),)
    return replace(document, entries=kept)


def _is_as_assembled(entry: ScaffoldEntry) -> bool:
    scaffold = entry.scaffold
    is_whole = len(entry.assembled) == len(scaffold.residues) and not scaffold.modifications
    has_own_gaps = not all(state.assembled for state in entry.states)
    has_decisions = any(entry.fills) or entry.note or entry.reference or entry.intact
    return is_whole and not has_own_gaps and not has_decisions


def _named(entry: ScaffoldEntry, name: str) -> ScaffoldEntry:
    return replace(entry, scaffold=replace(entry.scaffold, name=name))


def _assemble(
    inputs: FillInputs, antibodies: int, database: Path | None, progress: Progress
) -> "Assembly":
    from gapfill_gui.jobs.assemble.job import assemble_reads

    reads = [file.reads for file in inputs.reads]
    return assemble_reads(reads, inputs.records, antibodies, progress, database)


def _antibody_counter(value: int) -> QSpinBox:
    box = counter(1, MAX_ANTIBODIES, lambda: None, "More than one for a mixture")
    box.setAccessibleName(_ANTIBODIES)
    box.setValue(value)
    return box


class Assembling:
    """The commands to assemble the document's reads and to export the result."""

    def __init__(self, session: Session) -> None:
        self._session, self._workspace = session, session.workspace
        self._antibodies = 1
        add = self._workspace.add_action
        self._assemble = add(Menu.TOOLS, "&Assemble the reads…", self.ask)
        self._export = add(Menu.EXPORT, "Assembled r&esidues as CSV or Excel…", self.export)

    def refresh(self) -> None:
        document = self._session.document
        self._assemble.setEnabled(bool(document.inputs.reads))
        self._export.setEnabled(any(entry.assembled for entry in document.entries))

    def export(self) -> None:
        document = self._session.document

        def export(reviews: list[Review]) -> None:
            self._workspace.export_table(residues_table(reviews), "residues")

        entries = [entry for entry in document.entries if entry.assembled]
        self._session.answers.review_all(document.inputs, entries, export)

    def ask(self) -> None:
        box = _antibody_counter(self._antibodies)
        words = (
            f"The new chains replace assembled ones that you have not changed.\n\n{_ANTIBODIES}:"
        )
        Prompt(self._workspace, ASSEMBLE, words, box, lambda: self.start(box.value()))

    def start(self, antibodies: int = 1, then: Slot | None = None) -> None:
        self._antibodies, inputs = antibodies, self._session.document.inputs
        # An antibody needs no database, so one on an unplugged disk must not stop it.
        database = chosen_database()
        job = partial(
            _assemble, inputs, antibodies, database if database and database.is_file() else None
        )
        self._workspace.run(
            FillTopic.ASSEMBLE, "Assembling", job, partial(self._take, inputs, then)
        )

    def _take(self, inputs: FillInputs, then: Slot | None, assembly: "Assembly") -> None:
        session, messages = self._session, self._workspace.messages
        document = session.document
        if (document.inputs.reads, document.inputs.homologs) != (inputs.reads, inputs.homologs):
            # Files came or went meanwhile, and these chains are of the old ones.
            if document.inputs.reads:
                self.start(self._antibodies, then)
            return
        entries, notes = assembly.entries, list(assembly.notes)
        if without_example(document) is not document:
            entries = tuple(_named(each, _EXAMPLE_PREFIX + each.scaffold.name) for each in entries)
            notes.insert(0, _EXAMPLE_WORDS)
        document = _with_chains(document, entries)
        session.edit("assemble", document, Selection(len(document.entries) - len(entries)))
        gaps = counted(sum(len(entry.states) for entry in entries), "doubtful place")
        summary = f"Assembled {counted(len(entries), 'chain')}, with {gaps} left as gaps."
        more = self._antibodies + 1
        if assembly.holds_more and more <= MAX_ANTIBODIES:
            again = {f"Assemble {more} antibodies": partial(self.start, more)}
            messages.warning(" ".join([summary, *notes]), FillTopic.ASSEMBLE, again)
        else:
            messages.info(" ".join([summary, *notes]), FillTopic.ASSEMBLE)
        if then:
            then()


class AssemblePage(EmptyState):
    """What the workspace shows while it holds reads and no scaffold."""

    def __init__(self, start: Callable[[int], None], ask_and_open: Slot) -> None:
        super().__init__(
            "Assemble your reads",
            "An antibody needs nothing but its reads: drop those of every digest. For another "
            "protein, drop its homologs too, or choose a database under Tools.",
            {ASSEMBLE: lambda: start(self.antibodies.value()), "Add files…": ask_and_open},
            "If you have a scaffold already, drop or paste it, and the reads will fill its gaps.",
        )
        self.antibodies = _antibody_counter(1)
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        above_buttons = layout.count() - 3
        layout.insertLayout(above_buttons, row(None, label(_ANTIBODIES), self.antibodies, None))

    def set_working(self, working: bool) -> None:
        self.buttons[ASSEMBLE].setText("Assembling…" if working else ASSEMBLE)
        for control in (self.buttons[ASSEMBLE], self.antibodies):
            control.setEnabled(not working)
