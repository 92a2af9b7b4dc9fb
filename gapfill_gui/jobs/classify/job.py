"""Classifying a batch, and classifying a chain again once its boundaries are edited."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.boundaries import CutDomain
from gapfill_gui.cath.structure.cutting import cut_domains
from gapfill_gui.cath.types import Classifier, Prediction
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import check_unchanged, signature
from gapfill_gui.common.parallel.batches import AUTOMATIC, Batching, run_batch
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.kinds.own import unmarked
from gapfill_gui.formats.structures.files import Structure, parse_structure
from gapfill_gui.formats.structures.sources import SourceFile, SourceReader
from gapfill_gui.jobs.classify.doubts import (
    UNCERTAIN_BELOW,
    Doubt,
    doubts_of_domain,
    doubts_of_shape,
)
from gapfill_gui.jobs.classify.inputs import (
    ClassifyInputs,
    Item,
    Refusal,
    Sequences,
    StructureFile,
    list_inputs,
)
from gapfill_gui.jobs.classify.rows import DomainRow, Status, spell_residues
from gapfill_gui.jobs.classify.settings import Classifiers, ClassifySettings
from gapfill_gui.structures.disorder import ordered_residues
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Chain, Domain

__all__ = [
    "ClassifyInputs",
    "ClassifySettings",
    "classify",
    "find_chain",
    "list_inputs",
    "load_chain",
    "load_with_others",
    "reclassify",
]  # fmt: skip


def classify(
    inputs: ClassifyInputs,
    settings: ClassifySettings,
    progress: Progress = UNWATCHED,
    batching: Batching = AUTOMATIC,
) -> Iterator[list[DomainRow]]:
    """The rows of each file or portion of sequences, in order. A bad file gives a row too."""
    classifiers = Classifiers.of(settings)
    if any(isinstance(item, Sequences) for item in inputs.items):
        classifiers.prepare_for_sequences(progress)
    with SourceReader() as reader:
        yield from run_batch(
            partial(_work, classifiers),
            inputs.items,
            batching,
            progress,
            load=partial(_load, reader),
            message="Classifying",
            result_type=list[DomainRow],
        )


def load_chain(row: DomainRow) -> Chain:
    """The chain of a row, with its coordinates read again from the file if it has any."""
    chain, _ = load_with_others(row)
    return chain


def load_with_others(row: DomainRow) -> tuple[Chain, list[Chain]]:
    """The chain of a row, and the other chains of its structure."""
    if not row.sequence:
        raise InputError("This row has no protein chain.")
    if not row.from_structure:
        return Chain(row.chain or "", row.sequence), []
    with SourceReader() as reader:
        structure = read_again(reader, [row])
    chain = find_chain(structure, row)
    return chain, [other for other in structure.chains if other is not chain]


def read_again(reader: SourceReader, rows: Sequence[DomainRow]) -> Structure:
    """The structure that these rows of one file came from. Raises if the file has changed."""
    source = rows[0].source
    data = reader.read(source)
    for then in {row.signature for row in rows}:
        check_unchanged(source.label, then, signature(data))
    return parse_structure(data, source.name)


def find_chain(structure: Structure, row: DomainRow) -> Chain:
    """The row's chain in its file, unless that has changed."""
    for chain in structure.chains:
        if (chain.name, chain.sequence) == (row.chain, row.sequence):
            return chain
    raise InputError(f"{row.source.label} has changed since it was classified. Classify it again.")


def reclassify(
    row: DomainRow,
    domains: Sequence[Domain],
    settings: ClassifySettings,
    chain: Chain | None = None,
) -> list[DomainRow]:
    """New rows for the whole of the row's chain, with these as its domains."""
    chain = chain or load_chain(row)
    inside = (domain.positions[domain.positions < len(chain)] for domain in domains)
    domains = sorted(Domain.of(positions) for positions in inside if len(positions))
    classifiers = Classifiers.of(settings)
    if chain.backbone is None:
        classifier, ordered = classifiers.for_sequences(), np.ones(len(chain), bool)
    else:
        classifier, ordered = classifiers.for_structures(), ordered_residues(chain)
    uncut = [CutDomain(domain) for domain in domains or [chain.whole]]
    rows = _domain_rows(row.source, chain, uncut, ordered, classifier)
    return [replace(new, edited=True, signature=row.signature, protein=row.protein) for new in rows]


def _load(reader: SourceReader, item: Item) -> StructureFile | Sequences | Refusal:
    if not isinstance(item, SourceFile):
        return item
    try:
        return StructureFile(item, reader.read(item))
    except InputError as error:
        return Refusal(item, str(error))


def _work(classifiers: Classifiers, item: StructureFile | Sequences | Refusal) -> list[DomainRow]:
    if isinstance(item, Refusal):
        return [DomainRow(item.source, item.record, Status.FAILED, reason=item.reason)]
    if isinstance(item, Sequences):
        return _sequence_rows(item, classifiers)
    try:
        return _structure_rows(item, classifiers)
    except MemoryError:
        reason = "There is too little memory for it."
        return [DomainRow(item.source, None, Status.FAILED, reason=reason)]


def _structure_rows(file: StructureFile, classifiers: Classifiers) -> list[DomainRow]:
    try:
        structure = parse_structure(file.data, file.source.name)
    except InputError as error:
        return [DomainRow(file.source, None, Status.FAILED, reason=str(error))]
    classifier = classifiers.for_structures()
    rows = []
    for chain in structure.chains:
        ordered = ordered_residues(chain)
        domains = [] if classifiers.whole else cut_domains(chain, ordered)
        notes = list(structure.notes)
        if chain.backbone is not None and np.isnan(chain.backbone[:, ::2]).all():
            notes.append("C-alpha atoms only, so no Protein Blocks")
        doubts = [] if domains or classifiers.whole else [Doubt.NO_DOMAIN]
        domains = domains or [CutDomain(chain.whole)]
        rows += _domain_rows(file.source, chain, domains, ordered, classifier, notes, doubts)
    mark = signature(file.data)
    return [
        replace(row, signature=mark, protein=structure.title_of(row.chain or "")) for row in rows
    ] + [
        DomainRow(file.source, name, Status.SKIPPED, reason=why) for name, why in structure.skipped
    ]


def _sequence_rows(item: Sequences, classifiers: Classifiers) -> list[DomainRow]:
    from gapfill_gui.cath.sequence.domains import classify_chains

    chains = [Chain(name, residues) for name, residues in item.records]
    written = item.descriptions or ("",) * len(chains)
    descriptions = [unmarked(each) for each in written]
    long_enough = [chain for chain in chains if len(chain) >= MIN_DOMAIN_RESIDUES]
    found = classify_chains(long_enough, classifiers.for_sequences(), classifiers.whole, UNWATCHED)
    answers = dict(zip(long_enough, found, strict=True))
    return [
        replace(_row(item.source, chain, number, domain, prediction), protein=description)
        for chain, description in zip(chains, descriptions, strict=True)
        for number, (domain, prediction) in enumerate(
            answers.get(chain) or [(CutDomain(chain.whole), None)], 1
        )
    ]


def _domain_rows(
    source: SourceFile,
    chain: Chain,
    domains: Sequence[CutDomain],
    ordered: NDArray[np.bool_],
    classifier: Classifier,
    notes: Sequence[str] = (),
    chain_doubts: Sequence[Doubt] = (),
) -> list[DomainRow]:
    """Each domain is classified by its ordered residues: where the others lie means nothing."""
    cores = [Domain.of(domain.positions[ordered[domain.positions]]) for domain, _ in domains]
    folded = [core for core in cores if len(core) >= MIN_DOMAIN_RESIDUES]
    predictions = dict(
        zip(folded, classifier.predict([chain.part(c) for c in folded]), strict=True)
    )
    rows = []
    for number, (cut, core) in enumerate(zip(domains, cores, strict=True), 1):
        prediction, doubts = predictions.get(core), []
        if prediction and chain.backbone is not None:
            doubts = doubts_of_shape(chain.alpha_carbons[core.positions]) or list(chain_doubts)
            # A lone helix may still be one of CATH's; nonsense is outside every calibration.
            if Doubt.NOT_PROTEIN in doubts:
                cut, prediction = CutDomain(cut.domain), prediction.doubted()
        rows.append(_row(source, chain, number, cut, prediction, notes, doubts))
    return rows


def _row(
    source: SourceFile,
    chain: Chain,
    number: int,
    cut: CutDomain,
    prediction: Prediction | None,
    notes: Sequence[str] = (),
    doubts: Sequence[Doubt] = (),
) -> DomainRow:
    domain = cut.domain
    plddt = None if chain.plddt is None else float(chain.plddt[domain.positions].mean())
    if prediction is None:
        status = Status.TOO_SHORT if len(domain) < MIN_DOMAIN_RESIDUES else Status.DISORDERED
        prediction = Prediction(())
    else:
        doubts = [*doubts, *doubts_of_domain(cut, plddt)]
        _, probability = prediction.architectures[0]
        status = Status.UNCERTAIN if doubts or probability < UNCERTAIN_BELOW else Status.OK
    return DomainRow(
        source,
        chain.name,
        status,
        number,
        domain,
        spell_residues(chain, domain),
        prediction.architectures,
        prediction.superfamily,
        prediction.method,
        plddt,
        "; ".join([*notes, *doubts]),
        chain.sequence,
        from_structure=chain.backbone is not None,
        topology=prediction.topology,
        boundary_probability=cut.probability,
    )
