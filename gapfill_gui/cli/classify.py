"""`gapfill classify`: the table of domains and their architectures."""

import argparse
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from gapfill_gui.cath.kmers.shipped import SHIPPED, model_path
from gapfill_gui.cath.sequence.esm_files import adopt_folder
from gapfill_gui.cli import options
from gapfill_gui.common.errors import GapFillError
from gapfill_gui.jobs.classify.job import ClassifySettings, classify, list_inputs
from gapfill_gui.jobs.classify.rows import DomainRow, Status, domain_table
from gapfill_gui.jobs.exports import domains as domain_exports

_EXPORTS = {
    "fasta": (domain_exports.write_fasta, "OUT.fasta", "the domains' sequences"),
    "coordinates": (
        domain_exports.write_coordinates,
        "OUT.zip",
        "the domains' atoms: a file each in a .zip, or a model each in a .pdb or .cif",
    ),
    "pymol": (domain_exports.write_pymol, "OUT.pml", "a PyMOL script that selects them"),
    "chimerax": (domain_exports.write_chimerax, "OUT.cxc", "a ChimeraX script that selects them"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="structures, folders or zips of them, or sequences"
    )
    parser.add_argument("--whole", action="store_true", help="treat each chain as one domain")
    parser.add_argument(
        "--language-model",
        action="store_true",
        help="use ESM-2 for every sequence, downloading it if needed",
    )
    parser.add_argument(
        "--language-model-folder",
        type=Path,
        metavar="FOLDER",
        help="as --language-model, but copy ESM-2 from this folder; needed once",
    )
    parser.add_argument(
        "--model",
        type=model_path,
        metavar="FILE",
        help="use this model for the kind of input it reads; or the published method's, by name: "
        + ", ".join(model.name for model in SHIPPED),
    )
    options.add_output_options(parser)
    for name, (_, metavar, content) in _EXPORTS.items():
        parser.add_argument(f"--{name}", type=Path, metavar=metavar, help=f"also write {content}")
    options.add_batch_options(parser)


def run(arguments: argparse.Namespace) -> None:
    if folder := arguments.language_model_folder:
        adopt_folder(folder)
    language_model = arguments.language_model or folder is not None
    settings = ClassifySettings(arguments.whole, language_model, arguments.model)
    exports = {name: path for name in _EXPORTS if (path := getattr(arguments, name))}
    progress = options.stderr_progress()
    inputs = list_inputs(arguments.paths, progress)
    read = [*inputs.paths, *filter(None, [settings.model])]
    options.check_outputs([arguments.output, *exports.values()], read)
    for note in inputs.notes:
        options.note(note)

    results = classify(inputs, settings, progress, options.batching(arguments))
    rows: Iterable[DomainRow] = _unless_all_failed(chain.from_iterable(results))
    kept = list(rows) if exports else []
    options.write_output(domain_table(kept or rows), arguments, settings.summary())
    for name, path in exports.items():
        _EXPORTS[name][0](kept, path, progress)


def _unless_all_failed(rows: Iterator[DomainRow]) -> Iterator[DomainRow]:
    """Read as far as the first success, so that a run that does nothing writes nothing."""
    failures: list[DomainRow] = []
    for row in rows:
        if row.status is not Status.FAILED:
            return chain(failures, [row], rows)
        failures.append(row)
    others = f" Nor could {len(failures) - 1:,} more be read." if len(failures) > 1 else ""
    raise GapFillError(failures[0].reason + others)
