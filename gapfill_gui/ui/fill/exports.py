"""Results on their way out: tables, sequences, the report, the command line and Classify."""

import uuid
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.files import replacing
from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.kinds import PROJECT_SUFFIX
from gapfill_gui.jobs.exports.checklist import checklist_table
from gapfill_gui.jobs.exports.fill_sequences import (
    alternatives_fasta,
    completed_fasta,
    completed_proforma,
)
from gapfill_gui.jobs.exports.fill_settings import settings_sheet
from gapfill_gui.jobs.exports.fills import candidates_table
from gapfill_gui.jobs.fill.checklist import checklist, tally_words
from gapfill_gui.jobs.fill.command import NeedsProjectError, fill_command, repeating_command
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import Slot
from gapfill_gui.ui.widgets.text import counted

USE_BEST, LEAVE_OPEN, GO_ON = "Use the best fills", "Leave them open", "Go on"
SHOW_CHECKLIST = "Show the checklist"
SAVE_A_COPY = "Save a copy…"
_OFFER_OF_A_COPY = (
    "The command can fill a copy of the project, which holds all this work. "
    "Choose where to make a new folder for it."
)
_MOST_NAMED = 6


# Writes chains with their accepted fills and, if told so, the best fills of their other gaps.
Speller = Callable[[Sequence[Review], bool], str]


def _command_for_copy(document: FillDocument, parent: Path, _: Progress) -> str:
    """Save the document as a project in a new folder, so that nothing is replaced."""
    from gapfill_gui.project.project_file import Project, save_project

    # Not `tempfile.mkdtemp`: on Windows it tries names for hours in a folder that is protected.
    folder = parent / f"gapfill-{uuid.uuid4().hex[:8]}"
    try:
        folder.mkdir(mode=0o700)
    except OSError as error:
        raise GapFillError(f"Cannot write in {parent}: {error.strerror}.") from error
    path = folder / f"copy{PROJECT_SUFFIX}"
    save_project(Project(fill=document), path)
    return fill_command(path)


def _write_text(text: Callable[[], str], path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text(), encoding="utf-8")


class FillExports:
    def __init__(self, session: Session, show_checklist: Slot) -> None:
        self._show_checklist = show_checklist
        self._session, self._workspace = session, session.workspace
        # The work as it stood when its sequences were last written.
        self.exported: FillDocument | None = None

    def candidates(self) -> None:
        document = self._session.document

        def export(reviews: list[Review]) -> None:
            found = reviews[0].cysteine if reviews else None
            self._workspace.export_table(
                candidates_table(reviews),
                _file_name(document.entries, "fills"),
                settings_sheet(document.entries, document.inputs, document.scaffold_files, found),
            )

        self._session.answers.review_all(document.inputs, document.entries, export)

    def fasta(self) -> None:
        self._sequences("FASTA", ".fasta", completed_fasta)

    def checklist(self) -> None:
        document = self._session.document

        def export(reviews: list[Review]) -> None:
            name = _file_name(document.entries, "checklist")
            self._workspace.export_table(checklist_table(reviews), name)

        self._session.answers.review_all(document.inputs, document.entries, export)

    def proforma(self) -> None:
        self._sequences("ProForma", ".txt", completed_proforma)

    def alternatives(self) -> None:
        document = self._session.document

        def export(reviews: list[Review]) -> None:
            text = partial(alternatives_fasta, reviews)
            name = _file_name(document.entries, "alternatives")
            title = "Export the alternative fills"
            self._workspace.export(title, name, {"FASTA": ".fasta"}, partial(_write_text, text))

        self._session.answers.review_all(document.inputs, document.entries, export)

    def report(self, whole_batch: bool) -> None:
        from gapfill_gui.ui.fill.report.report import report_job

        session, document = self._session, self._session.document
        entries = document.entries if whole_batch else [session.entry] if session.entry else []
        name = _file_name(entries, "report")
        if answer := dialogs.ask_save_path(
            self._workspace, "Save the report", name, {"PDF": ".pdf"}
        ):
            session.answers.review_all(
                document.inputs,
                entries,
                lambda reviews: self._workspace.export_to(
                    answer[0],
                    report_job(answer[0], document, reviews, session.answers.cache),
                ),
            )

    def copy_completed(self) -> None:
        def copy(reviews: list[Review], best: bool) -> None:
            QGuiApplication.clipboard().setText(completed_fasta(reviews, best))

        if entry := self._session.entry:
            self._complete([entry], copy)

    def classify(self) -> None:
        """An open gap goes with its best fill: a few residues do not change an architecture."""
        if review := self._session.review:
            name, letters = review.entry.scaffold.name, review.layout.letters
            self._workspace.shell.classify_sequences([(name, letters)])

    def copy_command(self) -> None:
        workspace, document = self._workspace, self._session.document

        def copy(command: str) -> None:
            QGuiApplication.clipboard().setText(command)
            workspace.messages.success(f"Copied: {command}", ShellTopic.EXPORT)

        def by_flags(progress: Progress) -> str | NeedsProjectError:
            try:
                return repeating_command(
                    document.entries, document.inputs, document.scaffold_files, progress
                )
            except NeedsProjectError as obstacle:
                return obstacle

        def finish(command: str | NeedsProjectError) -> None:
            if isinstance(command, str):
                copy(command)
            elif dialogs.ask_choice(workspace, str(command), _OFFER_OF_A_COPY, [SAVE_A_COPY]) and (
                folder := dialogs.ask_folder(workspace, "Where to make the folder")
            ):
                job = partial(_command_for_copy, document, folder)
                workspace.run(FillTopic.COMMAND, "Saving a copy", job, copy)

        workspace.run(FillTopic.COMMAND, "Checking the files", by_flags, finish)

    def _sequences(self, kind: str, suffix: str, spell: Speller) -> None:
        document = self._session.document

        def export(reviews: list[Review], best: bool) -> None:
            self._workspace.export(
                "Export the completed sequences",
                _file_name(document.entries, "completed"),
                {kind: suffix},
                partial(_write_text, partial(spell, reviews, best)),
                finish,
            )

        def finish() -> None:
            self.exported = document
            self._session.changed.emit()

        self._complete(document.entries, export)

    def _complete(
        self,
        entries: Sequence[ScaffoldEntry],
        then: Callable[[list[Review], bool], None],
    ) -> None:
        def ask(reviews: list[Review]) -> None:
            if answer := self._ask(reviews):
                then(reviews, answer != LEAVE_OPEN)

        self._session.answers.review_all(self._session.document.inputs, entries, ask)

    def _ask(self, reviews: Sequence[Review]) -> str | None:
        """Offer the checklist before an open gap or an unseen grave line goes out."""
        lists = {review.scaffold.name: checklist(review) for review in reviews}
        seen = self._session.checks_seen
        grave = [
            name
            for name, checks in lists.items()
            if any(check.kind.is_grave and check not in seen.get(name, ()) for check in checks)
        ]
        open_gaps = sum(not fill for review in reviews for fill in review.entry.fills)
        if not grave and not open_gaps:
            return GO_ON
        names = list(dict.fromkeys([*grave, *lists]))
        lines = [f"{name}: {tally_words(lists[name])}" for name in names[:_MOST_NAMED]]
        if len(names) > _MOST_NAMED:
            lines.append(f"And {counted(len(names) - _MOST_NAMED, 'more scaffold')}.")
        question = "The sequence is not finished."
        if open_gaps:
            question = f"No fill is accepted for {counted(open_gaps, 'gap')}."
        choices = [SHOW_CHECKLIST, *([LEAVE_OPEN, USE_BEST] if open_gaps else [GO_ON])]
        answer = dialogs.ask_choice(self._workspace, question, "\n".join(lines), choices)
        if answer != SHOW_CHECKLIST:
            return answer
        held = [scaffold.name for scaffold in self._session.document.scaffolds]
        if names[0] in held:
            self._session.select(Selection(held.index(names[0])))
        self._show_checklist()
        return None


def _file_name(entries: Sequence[ScaffoldEntry], what: str) -> str:
    return f"{entries[0].scaffold.name if len(entries) == 1 else 'scaffolds'}_{what}"
