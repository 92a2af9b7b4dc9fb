"""Filling a chain with many reads or spectra, start-up included, beside plain readers.

The reads are trastuzumab's, repeated with random misreadings so that few are copies. The spectra
are those of `spectra/`, repeated with shifted masses.
"""

import argparse
import csv
import re
import tempfile
from pathlib import Path

import numpy as np

from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence
from gapfill_gui.formats.reads.files import load_reads
from gapfill_gui.formats.spectra.files import read_spectra
from gapfill_gui.training.annotated_spectra import FILE
from gapfill_gui.training.data import data_folder
from tests.benchmarks.measure import GAPFILL, measure_call, measure_command, report


def write_reads(source, path, count):
    header, *rows = csv.reader(source.read_text().splitlines())
    column, rng = header.index("Peptide"), np.random.default_rng(0)
    with path.open("w", newline="") as stream:
        (writer := csv.writer(stream)).writerow(header)
        for number, share in enumerate(rng.random(count).tolist()):
            row = list(rows[number % len(rows)])
            if number >= len(rows):
                residues = re.findall(r"[A-Z](?:\(.*?\))?", row[column])
                residues.insert(int(share * len(residues)), residues.pop(int(share * 99991) % 3))
                row[column] = "".join(residues)
            writer.writerow(row)


def write_spectra(source, path, count):
    spectra, rng = read_spectra(source), np.random.default_rng(0)
    peaks = [
        "\n".join(f"{mz:.5f} {height:.2f}" for mz, height in zip(s.mz, s.intensity, strict=True))
        for s in spectra
    ]
    with path.open("w") as stream:
        for number in range(count):
            spectrum, text = spectra[number % len(spectra)], peaks[number % len(spectra)]
            mz = spectrum.precursor_mz + rng.integers(-200, 200) * 1.0005 / spectrum.charge
            mz += rng.normal(0, 0.02)
            stream.write(f"BEGIN IONS\nPEPMASS={mz:.5f}\nCHARGE={spectrum.charge}+\n{text}\n")
            stream.write("END IONS\n")


def pyteomics_cost(path):
    try:
        from pyteomics import mgf
    except ImportError:
        return None
    cost = measure_call(lambda: sum(1 for _ in mgf.MGF(str(path), read_charges=False)))
    report("pyteomics reads them", cost)
    return cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="add a million reads, and pyteomics")
    full, data = parser.parse_args().full, data_folder()
    case = data / "gaps/peptide_cases/trastuzumab"
    with tempfile.TemporaryDirectory() as name:
        chain, reads, spectra = (Path(name) / file for file in ("hc.fasta", "r.csv", "s.mgf"))
        chain.write_text("\n".join((case / "mass.fasta").read_text().splitlines()[:2]))
        fill = [*GAPFILL, "fill", chain, "--homologs", case / "homologs.fasta.gz"]
        report("heavy chain, homologs alone", measure_command(fill))
        for count in (15_000, 150_000, 1_000_000)[: 2 + full]:
            write_reads(case / "peptides.csv", reads, count)
            report(f"with {count:,} reads", measure_command([*fill, "--peptides", reads]))
            if count == 15_000:
                report("reading those reads", measure_call(lambda: load_reads(reads)))
        write_spectra(data / FILE, spectra, 50_000)
        report("with 50,000 spectra", measure_command([*fill, "--spectra", spectra]))
        baseline = pyteomics_cost(spectra) if full else None
        reading = measure_call(lambda: read_spectra(spectra))
        report("reading those spectra", reading, baseline)
        report("indexing them", measure_call(lambda: SpectrumEvidence(reading.result)))


if __name__ == "__main__":
    main()
