"""Assembling a sample's reads: the one function behind the window, the command line and the API."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from gapfill_gui.assembly.chains import ChainKind
from gapfill_gui.assembly.database_templates import proteins_in, templates_of
from gapfill_gui.assembly.drafting import Drafts, draft_chains, without_contaminants
from gapfill_gui.assembly.leucines import with_filler_leucines
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.scaffolds import AssembledChain, as_scaffold
from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.jobs.assemble.limits import MAX_ANTIBODIES
from gapfill_gui.jobs.fill.entry import Assembled, GapState, ScaffoldEntry
from gapfill_gui.jobs.search.sources import LocalSource
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.types import Record


@dataclass(frozen=True)
class Assembly:
    """A sample's chains, and what the user should know about them.

    `holds_more` says that the reads suggest more antibodies than were asked for.
    """

    entries: tuple[ScaffoldEntry, ...]
    notes: tuple[str, ...]
    holds_more: bool


def assemble_reads(
    reads: Sequence[ReadSet],
    homologs: Sequence[Record] = (),
    antibodies: int = 1,
    progress: Progress = UNWATCHED,
    database: Path | None = None,
) -> Assembly:
    """The chains of one sample, along germline genes or `homologs`, or else its longest contigs.

    The proteins of a `database` that the reads hold are further homologs.
    Raises `InputError` if the reads make no chain at all.
    """
    if antibodies > MAX_ANTIBODIES:
        raise LimitError("The mixture", MAX_ANTIBODIES, "antibodies")
    progress.report(0, 0, "Indexing the reads")
    # The matrices are small: more threads would only spin.
    with threadpool_limits(limits=1, user_api="blas"):
        sample = Sample(ReadIndex.of(reads))
        templates, found = _from_database(database, sample, progress) if database else ([], [])
        templates = [*homologs, *templates]
        drafts = draft_chains(sample, templates, antibodies, progress)
        if not drafts.chains:
            raise InputError(
                "These reads do not overlap enough to make a chain. Add the reads of other "
                "digests or, if the protein is no antibody, its homologs."
            )
        progress.report(0, 0, "Weighing each residue")
        filler = MosaicFiller(templates, Chemistry())
        spelled = (with_filler_leucines(chain, filler) for chain in drafts.weighed())
        chains = zip(spelled, _names(drafts), drafts.chains, strict=True)
        assembled = [as_scaffold(weighed, name, chain) for weighed, name, chain in chains]
    notes = [*found, *_notes(drafts, bool(homologs), antibodies)]
    return Assembly(tuple(map(_entry, assembled)), tuple(notes), bool(drafts.further))


def _from_database(
    path: Path, sample: Sample, progress: Progress
) -> tuple[list[Record], list[str]]:
    """Templates, and a note that names the proteins that the reads hold."""
    source = LocalSource(path, progress)
    proteins = proteins_in(source.index, without_contaminants(sample), progress)
    if not proteins:
        return [], [f"The reads match no protein of {source.name}."]
    names = (f"{each.record.name} {each.record.description}".strip() for each in proteins)
    note = f"The reads match these proteins of {source.name}, most read first: {'; '.join(names)}."
    return list(templates_of(proteins)), [note]


def _names(drafts: Drafts) -> Iterator[str]:
    """Each chain's kind, numbered where there are several of it."""
    counts, seen = Counter(chain.kind for chain in drafts.chains), Counter[ChainKind]()
    for chain in drafts.chains:
        seen[chain.kind] += 1
        yield f"{chain.kind}_{seen[chain.kind]}" if counts[chain.kind] > 1 else str(chain.kind)


def _entry(chain: AssembledChain) -> ScaffoldEntry:
    return ScaffoldEntry(
        chain.scaffold,
        tuple(GapState(assembled=fills) for fills in chain.fills),
        assembled=tuple(Assembled(*each) for each in enumerate(chain.probabilities)),
    )


def _notes(drafts: Drafts, has_homologs: bool, antibodies: int) -> Iterator[str]:
    counts = Counter(chain.kind for chain in drafts.chains)
    heavy, light = counts[ChainKind.HEAVY], counts[ChainKind.LIGHT]
    found = max(heavy + counts[ChainKind.NANOBODY], light) + counts[ChainKind.SCFV]
    if found and counts[ChainKind.CONTIG]:
        yield "The antibody is read far less deeply than the contigs, and may be a contaminant."
    elif has_homologs and counts[ChainKind.CONTIG]:
        yield "The reads match none of the homologs, and no antibody."
    if counts[ChainKind.FC]:
        yield (
            "The reads hold an Fc without a variable domain, as a fusion protein has. Its chain "
            "starts where the reads give out, and any other chain may be part of the same protein."
        )
    if counts[ChainKind.CONTIG]:
        yield (
            "With no template to follow, these are the longest contigs. Each may be of another "
            "protein in the sample. Homologs of your protein would join its own into a chain."
        )
    if counts[ChainKind.PROTEIN]:
        yield "A chain along homologs starts and ends where its reads do. The protein may go on."
    if drafts.further:
        more = Counter(kind for kind, _ in drafts.further)
        kinds = " and ".join(f"{more[kind]} more {kind}" for kind in ChainKind if more[kind])
        yield (
            f"The reads suggest more chains than were asked for: at least {kinds}. Those that are "
            "read most deeply are given."
        )
    if 0 < found < antibodies:
        yield f"The reads hold only {found} of the {antibodies} antibodies that were asked for."
    if (heavy and light and heavy + light > 2) or counts[ChainKind.SCFV] > 1:
        yield "Reads cannot pair heavy with light: the chains' numbers say nothing of partners."
    if heavy and light and heavy != light:
        yield f"The reads gave {heavy} heavy and {light} light. A chain may be shared, or missed."
    if heavy and light and not any(chain.has_gene_end for chain in drafts.chains):
        yield "No constant region was found. These may be an scFv whose linker no read crosses."
    if bool(heavy) != bool(light):
        yield f"No {ChainKind.LIGHT if heavy else ChainKind.HEAVY} chain was found."
