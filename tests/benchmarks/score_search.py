"""How much of its family a scaffold finds, among CATH's domains and the other families.

A protein of each family in `gaps/families` is cut into a scaffold with misread flanks. The database
holds a sample of the rest.
"""

import os

import numpy as np

from gapfill_gui.evaluation.simulated_gaps import GapKind, cut_gaps
from gapfill_gui.formats.cath_folder import read_rows
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.homologs.database import open_database
from gapfill_gui.homologs.search import homologs_in
from gapfill_gui.sequences.types import Record
from gapfill_gui.training.data import data_folder
from tests.benchmarks.scoring import mean, parser_for, scratch_folder, show, write_records

MEMBERS = 100


def search_figures(data):
    """`recall` is a mean over the families. `strangers` counts hits that are of another."""
    rng, scaffolds, members = np.random.default_rng(0), {}, []
    for path in sorted((data / "gaps/families").glob("*.fasta.gz")):
        family, records = path.name.split(".")[0], read_records(path).items
        target, *others = (records[i] for i in rng.permutation(len(records))[: MEMBERS + 1])
        scaffolds[family] = cut_gaps(target, GapKind.NOISY, rng).scaffold
        members += [Record(f"{family}:{n}", other.residues) for n, other in enumerate(others)]
    domains = [Record("cath", row["sequence"]) for row in read_rows(data / "cath", "sequences")]
    with scratch_folder() as folder:
        database = open_database(write_records(folder / "db.fasta", [*domains, *members]))
        found = {
            family: [hit.name.partition(":")[0] for hit in homologs_in(database, scaffold)]
            for family, scaffold in scaffolds.items()
        }
    return {
        "n": len(found),
        "recall": mean([names.count(family) / MEMBERS for family, names in found.items()]),
        "strangers": sum(n not in (family, "cath") for family in found for n in found[family]),
    }


if __name__ == "__main__":
    parser_for(__doc__).parse_args()
    with scratch_folder() as cache:
        os.environ["GAPFILL_CACHE"] = str(cache)
        show("search", search_figures(data_folder()))
