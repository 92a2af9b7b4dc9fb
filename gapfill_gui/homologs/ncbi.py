"""BLAST at NCBI, through Biopython. The scaffolds' residues leave the computer."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException
from pathlib import Path
from urllib.request import BaseHandler, Request, build_opener, install_opener

from gapfill_gui.common.errors import GapFillError, InputError, LimitError
from gapfill_gui.common.folders import cache_folder
from gapfill_gui.common.network import over_network
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.sequences.blast import read_blast_xml
from gapfill_gui.formats.sequences.writing import FASTA_WIDTH, FastaEntry, fasta_text
from gapfill_gui.homologs.columns import with_wildcards
from gapfill_gui.homologs.hits import MAX_EVALUE
from gapfill_gui.sequences.residues import spell
from gapfill_gui.sequences.types import Record, Scaffold

# Of one search. The servers are shared, and end a search that takes them long.
MAX_SCAFFOLDS = 20  # by hand
MAX_RESIDUES = 10_000  # by hand
_HITS = 500  # by hand
_LONGEST_WAIT_MINUTES = 30  # by hand


@dataclass(frozen=True)
class BlastServer:
    """An address, and the least seconds between two contacts, and between two polls."""

    url: str
    contact_s: float
    poll_s: float


NCBI = BlastServer("https://blast.ncbi.nlm.nih.gov/Blast.cgi", 10, 60)  # published


def query_text(scaffolds: Sequence[Scaffold]) -> str:
    """All that a search sends: no name and no mass, and an X for each residue of a gap.

    >>> from gapfill_gui.sequences.notation import parse_scaffold
    >>> query_text([parse_scaffold("VHLTPEEK[257.14]TALWGK", "secret")])
    '>query1\\nVHLTPEEKXXTALWGK\\n'
    """
    if len(scaffolds) > MAX_SCAFFOLDS:
        raise LimitError("A search at NCBI", MAX_SCAFFOLDS, "scaffolds")
    queries = [spell(with_wildcards(scaffold).codes) for scaffold in scaffolds]
    if sum(map(len, queries)) > MAX_RESIDUES:
        raise LimitError("A search at NCBI", MAX_RESIDUES, "residues")
    entries = (FastaEntry(f"query{number}", query) for number, query in enumerate(queries, 1))
    return fasta_text(entries, FASTA_WIDTH)


def blast_at_ncbi(query: str, progress: Progress = UNWATCHED) -> list[Record]:
    """The aligned part of each hit of a `query_text` in the database nr."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    progress.report(0, 0, "Searching at NCBI, which takes minutes")
    report = over_network(partial(_blast, NCBI, query, cache_folder() / "ncbi-contact"), progress)
    try:
        entries = list(read_blast_xml(report, []))
    except InputError as error:
        raise _failure("its report is incomplete") from error
    records = []
    for entry in entries:
        name, _, description = entry.header.partition(" ")
        # nr joins the titles of all the entries that have a sequence.
        records.append(Record(name, entry.body.upper(), description.partition(" >")[0]))
    return list(dict.fromkeys(records))


def _failure(cause: object) -> GapFillError:
    return GapFillError(
        f"The search at NCBI failed: {cause}. Try again later, or run BLAST in a browser and "
        "open its hits as homologs."
    )


class _Pacer(BaseHandler):
    """Holds each request back until NCBI's limits allow it. Biopython paces only later polls.

    The time of the last contact is that of the file `stamp`, so that it holds across runs.
    """

    def __init__(self, server: BlastServer, stamp: Path) -> None:
        self._server, self._stamp = server, stamp
        self._sent, self._started = 0, time.monotonic()

    def http_request(self, request: Request) -> Request:
        if time.monotonic() - self._started > 60 * _LONGEST_WAIT_MINUTES:
            raise TimeoutError(f"it gave no answer in {_LONGEST_WAIT_MINUTES} minutes")
        # The search is submitted, then polled for, and polled for again.
        pause = self._server.poll_s if self._sent > 1 else self._server.contact_s
        if self._stamp.exists():
            time.sleep(min(max(self._stamp.stat().st_mtime + pause - time.time(), 0), pause))
        self._stamp.touch()
        self._sent += 1
        return request

    https_request = http_request


def _blast(server: BlastServer, query: str, stamp: Path, progress: Progress) -> str:
    """Runs in a process of its own, whose urllib and Biopython it may set up as it likes."""
    from Bio import Blast

    install_opener(build_opener(_Pacer(server, stamp)))
    Blast.tool = "GapFill"
    Blast.email = os.environ.get("NCBI_EMAIL")  # type: ignore[assignment]
    try:
        with Blast.qblast(
            "blastp", "nr", query, server.url, expect=MAX_EVALUE, hitlist_size=_HITS
        ) as reply:
            return str(reply.read().decode(errors="replace"))
    except AssertionError as error:
        raise _failure("its answer is no BLAST report") from error
    except (OSError, HTTPException, ValueError) as error:
        raise _failure(str(getattr(error, "reason", error)).rstrip(".")) from error
