"""A project that uses every part of the format, made from the shipped examples.

For a new format version, run `python -m tests.project.sample_project` and keep the older samples.
"""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from gapfill_gui.common.files import file_signature
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.filling.intact import IntactMass
from gapfill_gui.filling.results import Candidate
from gapfill_gui.formats.reads.files import parse_reads
from gapfill_gui.formats.sequences.files import read_scaffolds
from gapfill_gui.jobs.classify.chains import Setup, with_domains
from gapfill_gui.jobs.classify.inputs import ClassifyInputs, list_inputs
from gapfill_gui.jobs.classify.updates import catch_up
from gapfill_gui.jobs.fill.entry import Accepted, accept
from gapfill_gui.jobs.fill.inputs import HomologFile, ReadFile
from gapfill_gui.project.classify.document import ClassifyDocument
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.project.project_file import FORMAT_VERSION, Project, save_project
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL
from gapfill_gui.structures.types import Domain
from tests.filling.globins import BETA, GLOBINS, SCAFFOLD_FILE

SAMPLES = Path(__file__).parent / "samples"
STRUCTURES = RESOURCES / "examples" / "structures"
EDITED = (Domain(((0, 34),)), Domain(((34, 70),)))
NOTE = "Ordered on Friday – gap 1 only"


def _fill(folder):
    spectra = folder / "spectra.mgf"
    spectra.write_text("BEGIN IONS\nPEPMASS=466.76\nCHARGE=2+\n147.113 10\n204.134 20\nEND IONS\n")
    document = (
        FillDocument()
        .with_scaffolds(read_scaffolds(SCAFFOLD_FILE).items)
        .with_homologs(HomologFile("globins.fasta", tuple(GLOBINS[:8])))
        .with_reads(ReadFile(parse_reads("SAVTALWGK\nVNVDEVGGEALGR")))
        .with_spectra(str(spectra), file_signature(spectra))
        .with_settings(chemistry=Chemistry(CARBAMIDOMETHYL))
    )
    entry = accept(
        document.entries[0], {0: Accepted(Candidate("TALWGK", 656.365, probability=0.9))}
    )
    return document.with_entry(0, replace(entry, note=NOTE, intact=IntactMass(15867.2)))


def _classify(folder):
    (folder / "pdb").mkdir()
    done, waiting = (
        shutil.copy(STRUCTURES / n, folder / "pdb") for n in ("1A8O.pdb.gz", "1A7G.cif.gz")
    )
    (folder / "empty.pdb").touch()
    items = list_inputs([done, folder / "empty.pdb"]).items
    items += ClassifyInputs.of_sequences([("beta", BETA)], "pasted 1").items
    arrivals = catch_up((), items, Setup())
    first, *rest = (chain for arrival in arrivals for chain in arrival.chains)
    document = ClassifyDocument(waiting=list_inputs([waiting]).items)
    return replace(document, chains=(with_domains(first, EDITED, document.setup), *rest))


def make_project(folder):
    """Its inputs are written into `folder`."""
    return Project(_fill(folder), _classify(folder))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="sample") as name:
        path = Path(name, f"format_{FORMAT_VERSION}.gapfill")
        save_project(make_project(Path(name)), path)
        shutil.copy(path, SAMPLES)
