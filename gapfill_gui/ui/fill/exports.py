"""Results on their way out: tables, sequences, the report, the command line and Classify."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.files import replacing
from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.kinds import PROJECT_SUFFIX
from gapfill_gui.jobs.exports.fill_sequences import (
    alternatives_fasta,
    completed_fasta,
    completed_proforma,
)
from gapfill_gui.jobs.exports.fill_settings import settings_sheet
from gapfill_gui.jobs.exports.fills import candidates_table
from gapfill_gui.jobs.fill.command import NeedsProjectError, fill_command, repeating_command
from gapfill_gui.jobs.fill.doubts import DOUBTFUL_BELOW, doubts
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.text import counted

USE_BEST, LEAVE_OPEN, GO_ON = "Use the best fills", "Leave them open", "Go on"
SAVE_A_COPY = "Save a copy…"
_OFFER_OF_A_COPY = (
    "The command can fill a copy of the project, which holds all this work. "
    "Choose where to make a new folder for it."
)
_MOST_NAMED = 6
_UNCERTAIN = f"a guess or under {DOUBTFUL_BELOW:.0%} probable"


# Writes chains with their accepted fills and, if told so, the best fills of their other gaps.
Speller = Callable[[Sequence[Review], bool], str]


def _named(places: Sequence[str]) -> str:
    named, more = ", ".join(places[:_MOST_NAMED]), len(places) - _MOST_NAMED
    return f"{named} and {more:,} more" if more > 0 else named


def _command_for_copy(document: FillDocument, parent: Path, _: Progress) -> str:
    """Save the document as a project in a new folder, so that nothing is replaced."""
    from gapfill_gui.project.project_file import Project, save_project

    try:
        folder = Path(tempfile.mkdtemp(prefix="gapfill-", dir=parent))
    except OSError as error:
        raise GapFillError(f"Cannot write in {parent}: {error.strerror}.") from error
    path = folder / f"copy{PROJECT_SUFFIX}"
    save_project(Project(fill=document), path)
    return fill_command(path)


def _write_text(text: Callable[[], str], path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text(), encoding="utf-8")


class FillExports:
    def __init__(self, session: Session) -> None:
        self._session, self._workspace = session, session.workspace

    def candidates(self) -> None:
        document = self._session.document

        def export(reviews: list[Review]) -> None:
            self._workspace.export_table(
                candidates_table(reviews),
                _file_name(document.entries, "fills"),
                settings_sheet(document.entries, document.inputs, document.scaffold_files),
            )

        self._session.answers.review_all(document.inputs, document.entries, export)

    def fasta(self) -> None:
        self._sequences("FASTA", ".fasta", completed_fasta)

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
            )

        self._complete(document.entries, export)

    def _complete(
        self, entries: Sequence[ScaffoldEntry], then: Callable[[list[Review], bool], None]
    ) -> None:
        def ask(reviews: list[Review]) -> None:
            if answer := self._warn(reviews):
                then(reviews, answer == USE_BEST)

        self._session.answers.review_all(self._session.document.inputs, entries, ask)

    def _warn(self, reviews: Sequence[Review]) -> str | None:
        """Ask before a gap or a guess goes out as if it were sequence."""
        open_gaps, best, accepted, unsettled = [], [], [], []
        for review in reviews:
            name = review.scaffold.name
            gap = f"{name} gap" if len(reviews) > 1 else "gap"
            open_gaps += [f"{gap} {n}" for n, fill in enumerate(review.entry.fills, 1) if not fill]
            for doubt in doubts(review):
                if doubt.gap is None:
                    unsettled.append(name)
                elif doubt.accepted:
                    accepted.append(f"{gap} {doubt.gap + 1}")
                else:
                    best.append(f"{gap} {doubt.gap + 1}")
        counts = {"open gap": len(open_gaps), "uncertain fill": len(accepted)}
        faults = [counted(count, noun) for noun, count in counts.items() if count]
        summary = " and ".join([*faults, "unsettled residues"] if unsettled else faults)
        if not summary:
            return GO_ON
        details = {
            "No fill is accepted for": open_gaps,
            f"The best fill is missing, {_UNCERTAIN} for": best,
            f"The accepted fill is {_UNCERTAIN} for": accepted,
            "Residues are in unknown order, or written J for I or L, in": unsettled,
        }
        return dialogs.ask_choice(
            self._workspace,
            f"The sequence is not finished: {summary}.",
            "\n".join(f"{words} {_named(gaps)}." for words, gaps in details.items() if gaps),
            [LEAVE_OPEN, USE_BEST] if open_gaps else [GO_ON],
        )


def _file_name(entries: Sequence[ScaffoldEntry], what: str) -> str:
    return f"{entries[0].scaffold.name if len(entries) == 1 else 'scaffolds'}_{what}"
