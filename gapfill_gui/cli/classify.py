"""`gapfill classify`: the table of domains and their architectures."""

import argparse
from pathlib import Path

from gapfill_gui.api.classify import ClassifyRun
from gapfill_gui.cath.kmers.shipped import SHIPPED, model_path
from gapfill_gui.cli import options
from gapfill_gui.jobs.classify.settings import ClassifySettings

_EXPORTS = {
    "fasta": ("OUT.fasta", "the domains' sequences"),
    "coordinates": (
        "OUT.zip",
        "the domains' atoms: a file each in a .zip, or a model each in a .pdb or .cif",
    ),
    "pymol": ("OUT.pml", "a PyMOL script that selects them"),
    "chimerax": ("OUT.cxc", "a ChimeraX script that selects them"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="structures, folders or zips of them, sequences, or a project (.gapfill)",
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
    for name, (metavar, content) in _EXPORTS.items():
        parser.add_argument(f"--{name}", type=Path, metavar=metavar, help=f"also write {content}")
    options.add_batch_options(parser)


def run(arguments: argparse.Namespace) -> None:
    classify = ClassifyRun(
        paths=arguments.paths,
        settings=ClassifySettings(arguments.whole, arguments.language_model, arguments.model),
        language_model_folder=arguments.language_model_folder,
        output=arguments.output,
        exports={name: path for name in _EXPORTS if (path := getattr(arguments, name))},
        batching=options.batching(arguments),
        note=options.note,
        progress=options.stderr_progress(),
    )
    classify(lambda table, settings: options.write_output(table, arguments, settings))
