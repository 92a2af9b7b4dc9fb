"""Files and pasted text on their way into the document."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.reads.tables import UnknownColumnsError
from gapfill_gui.jobs.fill.reading import GivenInput, Role
from gapfill_gui.jobs.fill.roles import Opened, open_inputs
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.sequences.questions import Question
from gapfill_gui.ui.fill.assembling import without_example
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import Slot
from gapfill_gui.ui.widgets.forms import Prompt
from gapfill_gui.ui.widgets.questions import ask_reading
from gapfill_gui.ui.widgets.text import counted

EXAMPLE = (
    GivenInput(Role.SCAFFOLDS, RESOURCES / "examples" / "haemoglobin_beta.fasta"),
    GivenInput(Role.HOMOLOGS, RESOURCES / "examples" / "globins.fasta"),
)
_MOST_NOTES = 3
# Inputs that are of the user's own sample, and so close the antibody example.
_OF_A_SAMPLE = (Role.SCAFFOLDS, Role.READS, Role.SPECTRA)


class Opening:
    def __init__(self, session: Session) -> None:
        self._session, self._workspace = session, session.workspace
        self._jobs = count()

    def open(self, sources: Sequence[GivenInput], then: Slot | None = None) -> None:
        paths = [source.path for source in sources if source.path]
        self._workspace.shell.take_up_changed(paths, partial(self._read, sources, then))

    def _read(self, sources: Sequence[GivenInput], then: Slot | None) -> None:
        session = self._session
        has_scaffold = bool(session.document.entries)
        job = partial(open_inputs, sources, has_scaffold, session.answers.cache)
        for key in (ShellTopic.OPEN, FillTopic.OPEN_NOTES, FillTopic.ROLE):
            self._workspace.messages.clear(key)
        self._workspace.run(
            (ShellTopic.OPEN, next(self._jobs)), "Reading", job, partial(self._take, then)
        )

    def ask(self, role: Role) -> None:
        if paths := dialogs.ask_open_paths(self._workspace, f"Open {role}"):
            self.open([GivenInput(role, path.absolute()) for path in paths])

    def paste(self, role: Role) -> None:
        self.open([GivenInput(role, text=QGuiApplication.clipboard().text())])

    def ask_reference(self) -> None:
        self.ask(Role.REFERENCE)

    def paste_reference(self) -> None:
        self.paste(Role.REFERENCE)

    def _take(self, then: Slot | None, results: list[Opened]) -> None:
        session, messages = self._session, self._workspace.messages
        before = document = session.document
        if any(each.content and each.given.role in _OF_A_SAMPLE for each in results):
            document = without_example(document)
            if document is not before:
                messages.clear(FillTopic.ASSEMBLE)
        held = len(document.entries)
        read, notes, faults = [], list[str](), []
        # Scaffolds first, since their evidence is checked against them.
        for each in sorted(results, key=lambda each: each.given.role is not Role.SCAFFOLDS):
            if isinstance(each.fault, UnknownColumnsError):
                self._ask_column(each.given, each.fault)
            elif each.question:
                self._ask_reading(each.given, each.question)
            elif not each.content:
                faults.append(str(each.fault))
            else:
                try:
                    document = document.with_file(each.content.file, session.selection.entry)
                except LimitError as error:
                    faults.append(f"{each.given.name} was not opened. {error}")
                except InputError as error:
                    faults.append(str(error))
                else:
                    read.append(each)
                    notes += each.content.notes
        grown = len(document.entries) > held
        roles = " and ".join(dict.fromkeys(each.given.role for each in read))
        session.edit(f"open {roles}", document, Selection(held) if grown else None)
        if faults:
            messages.error(_brief(faults), ShellTopic.OPEN)
        if notes:
            messages.warning(
                "\n".join(notes) if len(notes) <= _MOST_NOTES else " ".join(notes),
                FillTopic.OPEN_NOTES,
            )
        if doubtful := next((each for each in read if each.other_roles), None):
            self._offer_other_roles(doubtful, [each.given for each in read], before)
        if grown:
            self._offer_to_close_example()
        if then:
            then()

    def _offer_to_close_example(self) -> None:
        """Beside the user's own scaffolds, it would go out with them in every export."""
        session, paths = self._session, [str(source.path) for source in EXAMPLE]
        rest = session.document.without_files(paths).entries

        def close() -> None:
            session.edit("close the example", session.document.without_files(paths), Selection())

        if 0 < len(rest) < len(session.document.entries):
            words = "The example's scaffold and homologs are open beside yours."
            self._workspace.messages.info(words, FillTopic.EXAMPLE, {"Close the example": close})

    def _offer_other_roles(
        self, opened: Opened, sources: Sequence[GivenInput], before: FillDocument
    ) -> None:
        session, source = self._session, opened.given
        after = session.document

        def reopen(role: Role) -> None:
            others = [each for each in sources if each is not source]
            if session.document is after and after is not before:
                self._workspace.undo_stack.undo()
                self.open([*others, replace(source, role=role)])
            else:
                self.open([replace(source, role=role)])

        def named(role: Role) -> str:
            return f"a {role.removesuffix('s')}" if opened.sequence_count == 1 else role

        what = f"{counted(opened.sequence_count, 'sequence')} from {source.name}"
        words = f"Opened {what} as {named(source.role)}."
        actions = {f"Use as {named(role)}": partial(reopen, role) for role in opened.other_roles}
        self._workspace.messages.info(words, FillTopic.ROLE, actions)

    def _ask_reading(self, given: GivenInput, question: Question) -> None:
        ask_reading(
            self._workspace,
            question,
            lambda answer: self.open([replace(given, answers={**given.answers, **answer})]),
            lambda: self._workspace.messages.error(str(question), ShellTopic.OPEN),
        )

    def _ask_column(self, given: GivenInput, unknown: UnknownColumnsError) -> None:
        columns = QComboBox()
        columns.addItems(list(unknown.columns))
        columns.setCurrentText(unknown.likely)
        Prompt(
            self._workspace,
            "Reads",
            f"Which column of {given.name} holds the reads?",
            columns,
            lambda: self.open([replace(given, column=columns.currentText())]),
        )


def _brief(faults: Sequence[str]) -> str:
    more = len(faults) - _MOST_NOTES
    rest = [f"{counted(more, 'more file')} could not be read."] if more > 0 else []
    return "\n".join([*faults[:_MOST_NOTES], *rest])
