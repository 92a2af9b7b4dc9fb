"""Rebuild resources/models/variable_domains.npz.

    GAPFILL_DATA=FOLDER python -m gapfill_gui.training.variable_domains

It counts, in each column of the V and J families, how often therapeutic antibodies depart from
their nearest germline gene and what they then have, and how long their CDR3s are.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from gapfill_gui.antibodies.germlines import genes
from gapfill_gui.antibodies.matching import match_germlines
from gapfill_gui.antibodies.numbering import CDRS, FIRST_OF_J
from gapfill_gui.assembly.germline_families import (
    BEFORE_CDR3,
    CDR3_FROM_J,
    LONGEST_CDR3,
    MODEL_KIND,
    joining_rows,
    variable_rows,
)
from gapfill_gui.common.model_files import save_model, shipped_path
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.sequences.alphabet import FREQUENCIES
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN, Codes, encode, spell
from gapfill_gui.sequences.types import Record, Scaffold
from gapfill_gui.training.data import data_folder

# The counts that a column starts with: of domains at the mean rate, and of residues.
_PRIOR_DOMAINS = 20  # by hand
_PRIOR_RESIDUES = 15  # by hand
# CDR3 lengths are smoothed over this many residues, and each has at least this share.
_LENGTH_SMOOTHING = {"heavy": 1.5, "kappa": 0.4, "lambda": 0.6}  # by hand
_RAREST_LENGTH = 3e-4  # by hand
# Nanobodies have F or Y at IMGT 42, where other heavy chains have V, and R at 50 for their L.
_HALLMARKS = {"IGHV-VHH-F42": ("F", "R"), "IGHV-VHH-Y42": ("Y", "R")}  # published
_HALLMARK_COLUMNS = [41, 49]
# A nanobody consensus counts as a gene that is used this often.
_NANOBODY_USAGE = 10  # by hand
# It reaches this far into CDR3.
_CDR3_FROM_V = 2  # by hand


class Domain(NamedTuple):
    """A variable domain in the columns of both families, and the rows of its nearest genes."""

    variable: Codes
    joining: Codes
    variable_gene: Codes
    joining_gene: Codes
    cdr3_length: int
    gene_names: tuple[str, str]


def therapeutic_antibodies(data: Path) -> Sequence[Record]:
    return read_records(data / "gaps/families/therapeutic_antibodies.fasta.gz").items


def is_scored(record: Record) -> bool:
    """One antibody in four, with all its domains, is kept from fitting."""
    return sum(record.name.partition("_")[0].encode()) % 4 == 0


def numbered(records: Sequence[Record]) -> Iterator[tuple[str, Domain]]:
    """Each whole variable domain, with its chain type."""
    for record in records:
        codes = encode(record.residues)
        for domain in match_germlines(Scaffold(record.name, record.residues)).domains:
            chain, loops = domain.placement.chain, domain.placement.loops
            start, stop = loops.get("CDR3", (0, 0))
            kept = CDR3_FROM_J[chain]
            if not kept < stop - start <= LONGEST_CDR3:
                continue
            v_gene = variable_rows(domain.variable.genes[:1], chain)[0]
            j_gene = joining_rows(chain)[genes("joining", chain).index(domain.joining.genes[0])]
            variable, joining = np.full_like(v_gene, UNKNOWN), np.full_like(j_gene, UNKNOWN)
            for column, number in domain.numbers.items():
                position = int(number) if number.isdecimal() else 0
                if 0 < position <= BEFORE_CDR3:
                    variable[position - 1] = codes[column]
                elif FIRST_OF_J <= position < FIRST_OF_J + len(joining) - kept:
                    joining[position - FIRST_OF_J + kept] = codes[column]
            variable[BEFORE_CDR3:][: stop - start - kept] = codes[start : stop - kept]
            joining[:kept] = codes[stop - kept : stop]
            names = domain.variable.genes[0].name, domain.joining.genes[0].name
            yield chain, Domain(variable, joining, v_gene, j_gene, stop - start, names)


def column_counts(rows: Codes, counted: NDArray[np.bool_]) -> NDArray:
    """[column, code]."""
    return np.array([np.bincount(c, w, SYMBOLS) for c, w in zip(rows.T, counted.T, strict=True)])


def departures(rows: Codes, germlines: Codes, loop: slice) -> dict[str, NDArray]:
    """`rates` and `usual` of a `Family`. The columns `loop` are of CDR3, and share their prior."""
    compared = (rows != UNKNOWN) & (germlines != UNKNOWN)
    changed = (rows != UNKNOWN) & (rows != germlines)
    mean = np.full(rows.shape[1], (compared & changed).sum() / compared.sum())
    mean[loop] = (compared & changed)[:, loop].sum() / compared[:, loop].sum()
    rates = (compared & changed).sum(axis=0) + _PRIOR_DOMAINS * mean
    counts = column_counts(rows, changed)[:, :UNKNOWN]
    prior = np.tile(FREQUENCIES, (len(counts), 1))
    prior[loop] = (counts[loop].sum(axis=0) + 1) / (counts[loop].sum() + UNKNOWN)
    usual = counts + _PRIOR_RESIDUES * prior
    return {
        "rates": rates / (compared.sum(axis=0) + _PRIOR_DOMAINS),
        "usual": usual / usual.sum(axis=1, keepdims=True),
    }


def exits(lengths: NDArray[np.int_], chain: str) -> NDArray:
    """By column of the V family: the chance that the J family's columns come next."""
    shares = np.bincount(lengths, minlength=LONGEST_CDR3 + 1) / len(lengths)
    shares = gaussian_filter1d(shares, _LENGTH_SMOOTHING[chain])[CDR3_FROM_J[chain] :]
    shares += _RAREST_LENGTH
    return np.r_[np.zeros(BEFORE_CDR3 - 1), shares / np.cumsum(shares[::-1])[::-1]]


def nanobody_consensus(rows: Codes) -> dict[str, str]:
    """The commonest residue of each IMGT position, among nanobodies with each hallmark."""
    found = {}
    for name, hallmarks in _HALLMARKS.items():
        has = (rows[:, _HALLMARK_COLUMNS] == encode("".join(hallmarks))).all(axis=1)
        if has.any():
            own = rows[has, : CDRS["CDR3"][0] - 1 + _CDR3_FROM_V]
            counts = column_counts(own, np.ones(own.shape, bool))
            found[name] = spell(counts.argmax(axis=1)).replace("X", ".")
    return found


def fit(records: Sequence[Record], path: Path) -> None:
    by_chain, usage = defaultdict(list), Counter[str]()
    for chain, domain in numbered(records):
        by_chain[chain].append(domain)
        usage.update(domain.gene_names)
    arrays: dict[str, NDArray] = {}
    nanobodies = {}
    for chain, domains in by_chain.items():
        v_rows, j_rows, v_genes, j_genes, lengths, _ = map(np.array, zip(*domains, strict=True))
        variable = departures(v_rows, v_genes, slice(BEFORE_CDR3, None))
        variable["exits"] = exits(lengths, chain)
        joining = departures(j_rows, j_genes, slice(CDR3_FROM_J[chain]))
        arrays |= {f"{chain}.variable.{name}": values for name, values in variable.items()}
        arrays |= {f"{chain}.joining.{name}": values for name, values in joining.items()}
        if chain == "heavy":
            nanobodies = nanobody_consensus(v_rows)
        print(f"{chain}: {len(domains)} domains")
    usage.update(dict.fromkeys(nanobodies, _NANOBODY_USAGE))
    save_model(path, MODEL_KIND, arrays, {"nanobodies": nanobodies, "usage": usage})


def main() -> None:
    records = [record for record in therapeutic_antibodies(data_folder()) if not is_scored(record)]
    fit(records, shipped_path(MODEL_KIND))


if __name__ == "__main__":
    main()
