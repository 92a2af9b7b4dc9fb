"""One call of `gapfill fill` or of `fill()`: from the arguments to the files that it writes."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from gapfill_gui.api.given import is_project
from gapfill_gui.common.errors import InputError, OptionError
from gapfill_gui.common.files import replacing
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.table_files import SEPARATORS, write_table
from gapfill_gui.common.tables import Cell, Table
from gapfill_gui.filling.intact import Molecule
from gapfill_gui.jobs.exports.checklist import checklist_table
from gapfill_gui.jobs.exports.fill_sequences import (
    alternatives_fasta,
    completed_fasta,
    completed_proforma,
)
from gapfill_gui.jobs.exports.fill_settings import settings_sheet
from gapfill_gui.jobs.exports.fills import candidates_table, comparison_table, corrections_table
from gapfill_gui.jobs.exports.outputs import check_outputs, resumable_batching
from gapfill_gui.jobs.fill.job import Correcting, fill_entries
from gapfill_gui.jobs.fill.notes import review_notes
from gapfill_gui.jobs.fill.options import FillOptions
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.jobs.fill.reading import GivenInput, RefusedScaffold, Role, read_input
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.unused import UnusedEvidence
from gapfill_gui.jobs.fill.weighing import holds_a_pair, partners
from gapfill_gui.jobs.fill.words import finding_words
from gapfill_gui.jobs.search.job import chosen_sources, find_homologs, unmatched_words
from gapfill_gui.project.fill.document import FillDocument


class FillRun:
    """Reads its inputs into the document that the window would hold, and then fills that.

    `source` is a project, a file of scaffolds, or their text. `note` hears all that the user
    should know. Files among the options are added to a project's, and settings replace its own.
    """

    def __init__(
        self,
        source: Path | str,
        options: FillOptions,
        progress: Progress,
        note: Callable[[str], object],
    ) -> None:
        self._options, self._progress, self._note = options, progress, note
        self._cache = InputCache()
        self._refused: list[RefusedScaffold] = []
        self._from_project = isinstance(source, Path) and is_project(source)
        self._document = self._read(source)
        inputs = self._document.inputs
        if (inputs.reads or inputs.spectra) and not inputs.settings.filler_type.uses_evidence:
            note("The published method fills from homologs alone, without reads or spectra.")
        scaffolds = [entry.scaffold for entry in self._document.entries]
        self._prepared = self._cache.prepare(inputs, progress).for_scaffolds(scaffolds, progress)
        finding = self._prepared.cysteine
        if finding and finding.treatment:
            note(f"Cysteine: {finding_words(finding)}")

    def reviews(self, gives_sequences: bool) -> Generator[Review, None, None]:
        """Fill each scaffold in turn. The side outputs are in place once the last has been taken.

        `gives_sequences` says that the caller hands out the finished chains itself.
        """
        options, best = self._options, not self._options.accepted_only
        spellers: dict[Path | None, Callable[[Sequence[Review]], str]] = {
            options.fasta: partial(completed_fasta, best=best),
            options.proforma: partial(completed_proforma, best=best),
            options.alternatives: alternatives_fasta,
        }
        texts = {path: spell for path, spell in spellers.items() if path}
        is_checked = gives_sequences or bool(texts or options.checklist)
        kept, unused = [], UnusedEvidence(self._document.inputs)
        with ExitStack() as stack:
            scratches = {path: stack.enter_context(replacing(path)) for path in texts}
            streams = {
                path: stack.enter_context(scratch.open("w", encoding="utf-8"))
                for path, scratch in scratches.items()
            }
            for review in stack.enter_context(closing(self._fill(is_checked))):
                for note in review_notes(review, is_checked, best):
                    self._note(note)
                for path, spell in texts.items():
                    streams[path].write(spell([review]))
                if options.comparison or options.corrections or options.checklist:
                    kept.append(review)
                unused.look_at(review.gaps)
                yield review
        for note in unused.notes:
            self._note(note)
        self._write_side_tables(kept)

    def table(self, reviews: Iterable[Review]) -> Table:
        """The candidates table: a project's has the window's column of accepted fills."""
        return candidates_table(reviews, self._refused, marks_accepted=self._from_project)

    def settings_sheet(self) -> dict[str, Cell]:
        document, cysteine = self._document, self._prepared.cysteine
        sheet = settings_sheet(document.entries, document.inputs, document.scaffold_files, cysteine)
        return sheet | {"Corrections": "applied"} if self._options.correct else sheet

    def _read(self, source: Path | str) -> FillDocument:
        options = self._options
        if self._from_project:
            document, linked = self._open_project(Path(source))
            given = list(options.inputs())
        else:
            document, linked = FillDocument(), []
            given = [GivenInput.of(Role.SCAFFOLDS, source), *options.inputs()]
        self._check_usage(document)
        read = [*linked, *(each.path for each in given), source, options.model, options.database]
        check_outputs(
            [options.output, *options.side_outputs], [p for p in read if isinstance(p, Path)]
        )
        for each in given:
            content = read_input(each, self._cache, self._progress)
            for note in content.notes:
                self._note(note)
            self._refused += content.refused
            document = document.with_file(content.file)
        document = document.with_inputs(settings=options.settings(document.settings))
        document = self._with_intact_mass(document) if options.describes_intact else document
        return self._with_hits(document)

    def _with_hits(self, document: FillDocument) -> FillDocument:
        options, scaffolds = self._options, document.scaffolds
        if note := unmatched_words(document.inputs.homologs, scaffolds, self._progress):
            self._note(note)
        for source in chosen_sources(options.database, options.ncbi, self._progress, self._note):
            found = find_homologs(source, scaffolds, self._progress)
            self._note(found.words(document.inputs.homologs))
            document = document.with_hits(found.file)
        return document

    def _open_project(self, path: Path) -> tuple[FillDocument, list[Path]]:
        """Its document, and the files that any part of it was read from."""
        from gapfill_gui.project.opening import link_notes, open_project

        given = [*(each.path for each in self._options.inputs()), self._options.model]
        project = open_project(path, filter(None, given), self._progress)
        if not project.fill or not project.fill.entries:
            raise InputError(f"{path.name} holds no scaffold. Add one in the window, and save it.")
        for note in link_notes(project, project.fill.linked_paths()):
            self._note(note)
        return project.fill, list(project.paths())

    def _check_usage(self, project: FillDocument) -> None:
        options = self._options
        has_reference = options.reference or any(entry.reference for entry in project.entries)
        if options.comparison and not has_reference:
            raise OptionError("comparison", "Give a reference to compare with.")
        if options.accepted_only and not self._from_project:
            raise OptionError("accepted_only", "Only a project has accepted fills.")

    def _with_intact_mass(self, document: FillDocument) -> FillDocument:
        if not (self._options.intact_mass or any(entry.intact for entry in document.entries)):
            self._note("There is no intact mass, so what was said about one is not used.")
            return document
        index = self._weighed_scaffold(document)
        entry = document.entries[index]
        entry = replace(entry, intact=self._options.intact(entry.intact))
        document = document.with_entry(index, entry)
        if holds_a_pair(entry) and entry.scaffold.name not in partners(document.entries):
            raise InputError(
                "That mass is of a heavy and a light chain. Give both scaffolds and, if there are "
                "others, name the two as the intact scaffold and the intact partner."
            )
        return document

    def _weighed_scaffold(self, document: FillDocument) -> int:
        """The index of the entry that the options about an intact mass are for."""
        options, names = self._options, [scaffold.name for scaffold in document.scaffolds]
        for option in ("intact_scaffold", "intact_partner"):
            if (name := getattr(options, option)) and name not in names:
                raise OptionError(option, f"No scaffold is named {name}.")
        if options.intact_scaffold:
            return names.index(options.intact_scaffold)
        weighed = [index for index, entry in enumerate(document.entries) if entry.intact]
        if len(weighed) == 1 and not options.intact_mass:
            return weighed[0]
        is_of_both = len(names) == 2 and Molecule(options.intact_of or "chain").is_paired
        if len(names) > 1 and not is_of_both:
            raise InputError(
                "An intact mass belongs to one chain, or to the two of a Fab or an IgG. "
                "Say which with --intact-scaffold or --intact-of."
            )
        return 0

    def _fill(self, gives_sequences: bool) -> Generator[Review, None, None]:
        options, entries = self._options, self._document.entries
        correcting = Correcting.SKIP
        if options.correct:
            correcting = Correcting.APPLY
        elif options.corrections or gives_sequences:
            # No sequence is handed out whose known residues have not been checked.
            correcting = Correcting.LIST
        batching = resumable_batching(options.jobs, options.cluster, options.output, self._note)
        return fill_entries(self._prepared, entries, self._progress, correcting, batching)

    def _write_side_tables(self, reviews: Sequence[Review]) -> None:
        options = self._options
        separator = SEPARATORS.get(options.separator or "")
        if options.checklist:
            table = checklist_table(reviews, not options.accepted_only)
            write_table(table, options.checklist, separator=separator)
        if options.corrections:
            write_table(corrections_table(reviews), options.corrections, separator=separator)
        if options.comparison:
            write_table(comparison_table(reviews), options.comparison, separator=separator)
