"""The Fill gaps workspace: what the window sees of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget

from gapfill_gui.common.files import file_signature
from gapfill_gui.formats.kinds import Kind
from gapfill_gui.jobs.fill.intact_words import mass_summary
from gapfill_gui.jobs.fill.reading import GivenInput
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.roles import ROLE_OF_KIND
from gapfill_gui.jobs.fill.words import evidence_words
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.ui.fill.assembling import EXAMPLE_READS, AssemblePage, Assembling
from gapfill_gui.ui.fill.commands import Commands
from gapfill_gui.ui.fill.opening import EXAMPLE
from gapfill_gui.ui.fill.path import Page
from gapfill_gui.ui.fill.path_bar import PathBar
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets.empty_state import EmptyState
from gapfill_gui.ui.workspace import Shell, Workspace

if TYPE_CHECKING:
    from gapfill_gui.ui.fill.editor import Editor

_ENDED = object()


class FillWorkspace(Workspace):
    help_page = "using/filling.md"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.session = Session(self)
        self.commands = Commands(self.session, self._type_gap, self.copy, self._turn_to)
        self.assembling = Assembling(self.session)
        # Built with the first scaffold, so that the empty window opens sooner.
        self.editor: Editor | None = None
        self._building = self._build_editor()
        self._reviewed: Review | None = None
        self._example: FillDocument | None = None
        self.empty = EmptyState(
            "Drop de novo reads, or a scaffold and its homologs",
            "GapFill assembles reads into whole chains. It ranks the fills of each gap from "
            "homologs, reads and spectra, and says how probable each is.",
            {
                "Open the example": self.open_example,
                "Antibody example": self.open_antibody_example,
                "Open…": shell.ask_and_open,
                "Paste": shell.paste,
            },
            "Write a gap as ----- for its length or [420.18] for its mass, or mark it with the "
            "mouse. An antibody needs no homologs. Nothing leaves this computer.",
        )
        self._pages = QStackedWidget()
        self.assemble_page = AssemblePage(self.assembling.start, shell.ask_and_open)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.assemble_page)
        self.path = PathBar(self.session, self.commands, self.assembling, self._turn_to)
        self.set_content(self.path, stretch=0)
        self.set_content(self._pages)
        self.session.changed.connect(self._refresh)
        shell.runner.changed.connect(self._follow_tasks)
        self.undo_stack.indexChanged.connect(self._withdraw_offers)
        self._refresh()

    def accepts(self, kind: Kind) -> bool:
        return kind in ROLE_OF_KIND

    def open_files(self, files: Mapping[Kind, list[Path]]) -> None:
        self.commands.opening.open(
            [
                GivenInput(ROLE_OF_KIND[kind], path, guessed=True)
                for kind in files
                for path in files[kind]
            ],
            # A file that is back as it was leaves the document as it is, but mends its failures.
            self.session.answers.retry,
        )

    def open_text(self, text: str, kind: Kind) -> None:
        self.commands.opening.open([GivenInput(ROLE_OF_KIND[kind], text=text, guessed=True)])

    def open_example(self) -> None:
        self.commands.opening.open(EXAMPLE, self._example_noter())

    def open_antibody_example(self) -> None:
        assemble = partial(self.assembling.start, 1, self._example_noter())
        self.commands.opening.open([EXAMPLE_READS], assemble)

    def _example_noter(self) -> Callable[[], None]:
        """To call once an example is open: if it is all there is, closing loses nothing."""
        alone = self.session.document.is_empty

        def note() -> None:
            if alone:
                self._example = self.session.document

        return note

    def use_model(self, path: Path) -> None:
        """Fill with a saved ensemble."""

        def use(signature: str) -> None:
            self.session.edit("use a model", self.session.document.with_model(str(path), signature))
            self.session.answers.retry()

        self.run((ShellTopic.OPEN, path), "Reading", lambda _: file_signature(path), use)

    def input_paths(self) -> Iterable[Path]:
        return self.session.document.paths()

    def has_own_work(self) -> bool:
        return self.document() not in (None, self._example)

    def loss_on_closing(self) -> str:
        if self.is_busy_with([FillTopic.REVIEW]):
            return "Fills that you asked to export or accept are still being worked out."
        return super().loss_on_closing()

    def copy(self) -> None:
        if self.editor and self.session.entry:
            self.editor.sequence.view.copy()

    def document(self) -> FillDocument | None:
        return None if self.session.document.is_empty else self.session.document

    def set_document(self, document: FillDocument | None) -> None:
        self.cancel(FillTopic.ASSEMBLE)
        self.messages.clear(FillTopic.ASSEMBLE)
        self.session.answers.forget_failures()
        self.session.forget_what_was_seen()
        self.commands.searching.asked.clear()
        self.session.show(document or FillDocument(), Selection())
        self._turn_to(Page.FILLS)

    def _follow_tasks(self) -> None:
        self.assemble_page.set_working(self.is_running(FillTopic.ASSEMBLE))

    def _withdraw_offers(self) -> None:
        for key in (FillTopic.ROLE, FillTopic.EXAMPLE):
            self.messages.clear(key)

    def _type_gap(self) -> None:
        if self.editor:
            self.editor.sequence.bar.begin()

    def _turn_to(self, page: Page) -> None:
        if self.editor:
            self.editor.turn_to(page)

    def _build_editor(self) -> Iterator[None]:
        from gapfill_gui.ui.fill.editor import Editor

        editor = Editor(self.session)
        self._pages.addWidget(editor)
        yield
        yield from editor.build(self.commands)
        self.editor = editor

    def _build_further(self) -> None:
        """One part for each turn of the event loop, as a task so that the window counts as busy."""

        def build(_: None) -> None:
            # A build that has ended with no editor has failed, and must not be asked for again.
            if next(self._building, _ENDED) is not _ENDED or self.editor:
                self._refresh()

        if not self.is_running(FillTopic.BUILD):
            self.run(FillTopic.BUILD, "", lambda _: None, build)

    def _refresh(self) -> None:
        review = self.session.review
        self.commands.refresh()
        self.assembling.refresh()
        self.messages.clear(FillTopic.WAITING)
        if not review:
            inputs = self.session.document.inputs
            self._pages.setCurrentWidget(self.assemble_page if inputs.reads else self.empty)
            self._reviewed = None
            self.path.refresh()
            self.set_status("")
            if held := evidence_words(inputs):
                advice = "" if inputs.reads else " Now drop or paste a scaffold, or reads."
                self.messages.info(f"Holding {held}.{advice}", FillTopic.WAITING)
            return
        if not self.editor:
            self._build_further()
            return
        editor = self.editor
        editor.refresh(review)
        self.path.refresh(editor.page, editor.sequence.is_antibody)
        if self._pages.currentWidget() is not self.editor:
            self._pages.setCurrentWidget(self.editor)
            self.editor.sequence.view.setFocus()
        if review is not self._reviewed:
            self._reviewed, words = review, mass_summary(review)
            if words and all(review.fills()) and not all(review.entry.fills):
                words += ", with the best fills of open gaps"
            if not review.entry.intact and any(f and f.is_unfounded for f in review.shown):
                words = ""
            self.set_status(words)
