"""Reading a drop of files whose roles were guessed from their kinds, and revising the guesses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.kinds import Kind
from gapfill_gui.jobs.fill.inputs import HomologFile, ScaffoldFile
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.jobs.fill.reading import GivenInput, InputContent, Role, read_input
from gapfill_gui.sequences.questions import Question

# A heavy and a light chain: more sequences than this, without gaps, are taken for homologs.
FEW_SEQUENCES = 2

ROLE_OF_KIND = {
    Kind.SCAFFOLDS: Role.SCAFFOLDS,
    Kind.SEQUENCES: Role.HOMOLOGS,
    Kind.READS: Role.READS,
    Kind.TABLE: Role.READS,
    Kind.SPECTRA: Role.SPECTRA,
}


@dataclass(frozen=True)
class Opened:
    """An input with its `content` or its `fault`, and the other roles that it might have."""

    given: GivenInput
    content: InputContent | None = None
    fault: InputError | None = None
    other_roles: Sequence[Role] = ()

    @property
    def question(self) -> Question | None:
        """What to ask the user before it is opened."""
        if isinstance(self.fault, Question):
            return self.fault
        return self.content.question if self.content else None

    @property
    def sequence_count(self) -> int:
        """How many scaffolds or homologs it holds."""
        file = self.content.file if self.content else None
        if isinstance(file, ScaffoldFile):
            return len(file.scaffolds)
        return len(file.records) if isinstance(file, HomologFile) else 0


def open_inputs(
    inputs: Sequence[GivenInput], has_scaffold: bool, cache: InputCache, progress: Progress
) -> list[Opened]:
    """One result an input: a bad one does not stop the rest."""

    def attempt(given: GivenInput) -> Opened:
        try:
            return Opened(given, read_input(given, cache, progress))
        except InputError as error:
            return Opened(given, fault=error)

    results = [attempt(given) for given in inputs]
    wants_scaffold = not has_scaffold and all(each.role is not Role.SCAFFOLDS for each in inputs)
    for index, opened in sorted(enumerate(results), key=lambda pair: pair[1].sequence_count):
        given, few = opened.given, opened.sequence_count <= FEW_SEQUENCES
        if opened.fault or not given.guessed:
            continue
        if given.role is Role.SCAFFOLDS and not few and has_scaffold:
            results[index] = replace(opened, other_roles=[Role.HOMOLOGS])
        elif given.role is Role.HOMOLOGS and few and wants_scaffold:
            # A whole sequence, to mark gaps in.
            wants_scaffold = False
            as_scaffolds = attempt(replace(given, role=Role.SCAFFOLDS))
            if not as_scaffolds.fault:
                results[index] = replace(as_scaffolds, other_roles=[Role.HOMOLOGS])
        elif given.role is Role.HOMOLOGS and (few or wants_scaffold):
            roles = [Role.SCAFFOLDS] if wants_scaffold else [Role.SCAFFOLDS, Role.REFERENCE]
            results[index] = replace(opened, other_roles=roles)
    return results
