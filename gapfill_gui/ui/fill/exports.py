"""Results on their way out: tables, sequences, the report, the command line and Classify."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from gapfill_gui.common.files import replacing
from gapfill_gui.jobs.exports import fills as fill_tables
from gapfill_gui.jobs.fill.cells import DOUBTFUL_BELOW
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.review import Review, doubts, reviews_table
from gapfill_gui.jobs.fill.words import settings_sheet
from gapfill_gui.project.fill import replay as fill_replay
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.text import counted

USE_BEST, LEAVE_OPEN, GO_ON = "Use the best fills", "Leave them open", "Go on"
SAVE_COPIES = "Save copies…"
_MOST_NAMED = 6
_UNCERTAIN = f"a guess or under {DOUBTFUL_BELOW:.0%} probable"


def _named(gaps: Sequence[str]) -> str:
    more = f" and {len(gaps) - _MOST_NAMED:,} more" * (len(gaps) > _MOST_NAMED)
    return ", ".join(gaps[:_MOST_NAMED]) + more


def _write_text(text: Callable[[], str], path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text(), encoding="utf-8")


class FillExports:
    def __init__(self, session: Session) -> None:
        self._session, self._workspace = session, session.workspace
        # The last document that went out whole, or that needs no saving.
        self.exported = session.document

    def candidates(self) -> None:
        document = self._session.document

        def export(reviews: list[Review]) -> None:
            self._workspace.export_table(
                reviews_table(reviews),
                _file_name(document.entries, "fills"),
                settings_sheet(document.inputs),
                partial(self._note_exported, document),
            )

        self._session.answers.review_all(document.inputs, document.entries, export)

    def fasta(self) -> None:
        self._sequences("FASTA", ".fasta", fill_tables.fasta_text)

    def proforma(self) -> None:
        chemistry = self._session.document.settings.chemistry
        self._sequences("ProForma", ".txt", partial(fill_tables.proforma_text, chemistry=chemistry))

    def alternatives(self) -> None:
        document = self._session.document

        def export(reviews: list[Review]) -> None:
            results = [each.result for each in reviews if each.result]
            text = partial(fill_tables.alternatives_fasta, results, [r.fills() for r in reviews])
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
            complete = len(entries) == len(document.entries)
            session.answers.review_all(
                document.inputs,
                entries,
                lambda reviews: self._workspace.export_to(
                    answer[0],
                    report_job(answer[0], document, reviews, session.answers.bench),
                    partial(self._note_exported, document) if complete else None,
                ),
            )

    def copy_completed(self) -> None:
        def copy(scaffolds: list[Scaffold]) -> None:
            QGuiApplication.clipboard().setText(fill_tables.fasta_text(scaffolds))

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

        unsaved = fill_replay.unsaved(document)
        if not unsaved:
            copy(fill_replay.command(document))
        elif dialogs.ask_choice(
            workspace,
            f"No file holds the {' or the '.join(unsaved)} as they are here.",
            "The command needs files. Choose where to make a new folder for copies.",
            [SAVE_COPIES],
        ) and (folder := dialogs.ask_folder(workspace, "Where to make the folder")):
            workspace.run(
                FillTopic.COMMAND,
                "Saving copies",
                lambda _: fill_replay.command(document, folder),
                copy,
            )

    def _note_exported(self, document: FillDocument) -> None:
        self.exported = document

    def _sequences(self, kind: str, suffix: str, spell: Callable[[list[Scaffold]], str]) -> None:
        document = self._session.document

        def export(scaffolds: list[Scaffold]) -> None:
            self._workspace.export(
                "Export the completed sequences",
                _file_name(document.entries, "completed"),
                {kind: suffix},
                partial(_write_text, partial(spell, scaffolds)),
                partial(self._note_exported, document),
            )

        self._complete(document.entries, export)

    def _complete(
        self, entries: Sequence[ScaffoldEntry], then: Callable[[list[Scaffold]], None]
    ) -> None:
        def ask(reviews: list[Review]) -> None:
            if answer := self._warn(reviews):
                then([review.completed(best=answer == USE_BEST) for review in reviews])

        self._session.answers.review_all(self._session.document.inputs, entries, ask)

    def _warn(self, reviews: Sequence[Review]) -> str | None:
        """Ask before a gap or a guess goes out as if it were sequence."""
        found = doubts(reviews)
        counts = {"open gap": len(found.open), "uncertain fill": len(found.accepted)}
        faults = [counted(count, noun) for noun, count in counts.items() if count]
        summary = " and ".join(faults + ["unsettled residues"] * bool(found.unsettled))
        if not summary:
            return GO_ON
        details = {
            "No fill is accepted for": found.open,
            f"The best fill is missing, {_UNCERTAIN} for": found.best,
            f"The accepted fill is {_UNCERTAIN} for": found.accepted,
            "Residues are in unknown order, or written J for I or L, in": found.unsettled,
        }
        return dialogs.ask_choice(
            self._workspace,
            f"The sequence is not finished: {summary}.",
            "\n".join(f"{words} {_named(gaps)}." for words, gaps in details.items() if gaps),
            [LEAVE_OPEN, USE_BEST] if found.open else [GO_ON],
        )


def _file_name(entries: Sequence[ScaffoldEntry], what: str) -> str:
    return f"{entries[0].scaffold.name if len(entries) == 1 else 'scaffolds'}_{what}"
