"""Write a real protein database: the 486,000 annotated Swiss-Prot sequences of January 2014.

They come from Debian's `metastudent-data` (a download of 225 MB), through `blastdbcmd` of
`ncbi-blast+`, which must be installed. Near copies of the test cases' targets are left out, so that
a search cannot find the answer itself.
"""

import shutil
import subprocess
from pathlib import Path

from gapfill_gui.sequences.types import Record
from gapfill_gui.training.data import data_folder
from tests.benchmarks.scoring import parser_for, scratch_folder, write_records

DATABASE = "usr/share/metastudent-data/dataset_201401/BPO/goasp.fasta"


def main():
    parser = parser_for(__doc__)
    parser.add_argument("output", type=Path, metavar="OUT.fasta")
    output = parser.parse_args().output
    left_out = set((data_folder() / "gaps/near_copies.txt").read_text().split())
    if not shutil.which("blastdbcmd"):
        raise SystemExit("This needs blastdbcmd: install Debian's ncbi-blast+.")
    with scratch_folder() as folder:
        subprocess.run(["apt-get", "download", "-qq", "metastudent-data"], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", *folder.glob("*.deb"), folder], check=True)
        dump = ["blastdbcmd", "-db", folder / DATABASE, "-entry", "all", "-outfmt", "%t %s"]
        lines = subprocess.check_output(dump, text=True).splitlines()
    records = (Record(line.partition("|")[0], line.split()[-1]) for line in lines)
    write_records(output, (record for record in records if record.name not in left_out))


if __name__ == "__main__":
    main()
