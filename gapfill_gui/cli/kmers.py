"""`gapfill kmers`: score the published k-mer method on labelled domains, or train a model."""

import argparse
from pathlib import Path

from gapfill_gui.cath.kmers import tables
from gapfill_gui.cath.kmers.data import select, size_table
from gapfill_gui.cath.kmers.settings import Algorithm, DomainFilter, KmerProtocol, KmerSizes, Study
from gapfill_gui.cath.kmers.study import StudyScore, run_study
from gapfill_gui.cath.kmers.training import train_model
from gapfill_gui.cli import options
from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.common.model_files import save_model
from gapfill_gui.common.table_files import SEPARATORS, write_table
from gapfill_gui.jobs.train.kmer_data import load_training_data

_DETAILS = {
    "by_architecture": (tables.architecture_table, "precision, recall and F1 by architecture"),
    "confusion": (tables.confusion_table, "the holdout's confusion matrix"),
}


def _ks(text: str) -> range:
    first, dash, last = text.partition("-")
    last = last if dash else first
    if not (first.isdecimal() and last.isdecimal() and int(first) <= int(last) < 100):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a k, such as 5, or a range, such as 2-16"
        )
    return range(int(first), int(last) + 1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="sequences or structures, and a table of their labels or CATH's domain list",
    )
    add("--residue-k", type=_ks, metavar="K", help="2 to 16, or a range to sweep (default: 5)")
    add("--block-k", type=_ks, metavar="K", help="the same for Protein Blocks, 2 to 32")
    add("--classifier", choices=list(map(str, Algorithm)), default="svm", help="default: svm")
    add("--architectures", type=int, choices=(12, 40), default=40, help="default: 40")
    add("--gapless", action="store_true", help="use only domains with no missing residue")
    add("--split", default="", metavar="NAME", help="use only labels with this in a split column")
    add(
        "--protocol",
        choices=list(map(str, KmerProtocol)),
        help="score under this one (default: both)",
    )
    add("--holdout-only", action="store_true", help="skip the five-fold cross-validation")
    add("--save", type=Path, metavar="MODEL", help="train on all the data and save, not score")
    options.add_output_options(parser)
    for name, (_, content) in _DETAILS.items():
        add(f"--{name.replace('_', '-')}", type=Path, metavar="OUT.csv", help=f"write {content}")
    add("--sizes", type=Path, metavar="OUT.csv", help="write the number of domains in each class")
    add("-j", "--jobs", type=options.positive_int, default=0, metavar="N", help="processes to use")


def _points(arguments: argparse.Namespace) -> tuple[KmerSizes, ...]:
    residue_ks = arguments.residue_k or [0 if arguments.block_k else KmerSizes().residue_k]
    block_ks = arguments.block_k or [0]
    try:
        if len(residue_ks) > 1 and len(block_ks) > 1:
            if residue_ks != block_ks:
                raise InputError("Sweep one k at a time, or both over the same range.")
            return tuple(KmerSizes(k, k) for k in residue_ks)
        return tuple(KmerSizes(first, second) for first in residue_ks for second in block_ks)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def run(arguments: argparse.Namespace) -> None:
    points, algorithm = _points(arguments), Algorithm(arguments.classifier)
    details = {name: path for name in _DETAILS if (path := getattr(arguments, name))}
    if arguments.save and (len(points) > 1 or details or arguments.output):
        raise argparse.ArgumentTypeError("--save trains one model: score or sweep in another run")
    outputs = [arguments.output, arguments.sizes, *details.values()]
    progress, with_blocks = options.stderr_progress(), any(point.block_k for point in points)
    selection = DomainFilter(arguments.architectures == 12, arguments.gapless)
    needs_blocks = bool(with_blocks or arguments.gapless or arguments.sizes)
    data = load_training_data(arguments.paths, arguments.split, needs_blocks, progress)
    options.check_outputs(outputs, data.paths, arguments.save)
    domains = select(data.domains, selection, with_blocks)
    for note in (*data.notes, f"Using {len(domains):,} of {len(data.domains):,} domains."):
        options.note(note)
    separator = SEPARATORS.get(arguments.separator)
    if arguments.sizes:
        write_table(size_table(domains), arguments.sizes, separator=separator)
    if arguments.save:
        model = train_model(domains, points[0], algorithm, selection, progress, arguments.jobs)
        save_model(arguments.save, model.kind, model.arrays, model.details)
        return
    protocols = (KmerProtocol(arguments.protocol),) if arguments.protocol else tuple(KmerProtocol)
    study = Study(points, algorithm, selection, protocols, not arguments.holdout_only)
    scores: list[StudyScore] = []
    try:
        for score in run_study(domains, study, progress, arguments.jobs):
            scores.append(score)
    finally:
        # Ctrl+C keeps the finished points.
        if scored := any(score.holdout for score in scores):
            options.write_output(tables.summary_table(scores), arguments)
            for name, path in details.items():
                write_table(_DETAILS[name][0](scores), path, separator=separator)
    if not scored:
        raise GapFillError(scores[0].failure)
