"""Downloading Swiss-Prot from UniProt. No sequence of the user's is sent."""

import gzip
import zlib
from functools import partial
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.files import replacing
from gapfill_gui.common.folders import home_folder
from gapfill_gui.common.network import over_network
from gapfill_gui.common.progress import UNWATCHED, Progress

FILE_NAME = "uniprot_sprot.fasta.gz"
URL = (
    "https://ftp.uniprot.org/pub/databases/uniprot/current_release/knowledgebase/complete/"
    + FILE_NAME
)
SIZE_WORDS = "about 90 MB to download, and 1.2 GB on disk with its index"
_CHUNK = 2**18


def swissprot_path() -> Path:
    """Where the download is kept. It may not exist yet."""
    return home_folder() / "databases" / FILE_NAME


def download_swissprot(progress: Progress = UNWATCHED) -> Path:
    """Fetch the current release. An earlier one stays until the new one has proved whole."""
    path = swissprot_path()
    with replacing(path) as scratch:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        if fault := over_network(partial(_fetch, URL, scratch), progress):
            raise GapFillError(
                f"Swiss-Prot could not be downloaded: {fault}. Try again, or fetch {URL} with a "
                "browser, on any computer, and choose that file as the database."
            )
    return path


def _fetch(url: str, target: Path, progress: Progress) -> str:
    """What went wrong, or nothing."""
    try:
        with urlopen(url) as reply, target.open("wb") as stream:
            megabytes = int(reply.headers.get("Content-Length", 0)) // 10**6
            while chunk := reply.read(_CHUNK):
                stream.write(chunk)
                progress.report(stream.tell() // 10**6, megabytes, "Downloading Swiss-Prot (MB)")
        progress.report(0, 0, "Checking Swiss-Prot")
        # gzip's checksum shows a cut or a changed byte. A login page is no gzip file.
        with gzip.open(target) as unpacked:
            is_fasta = unpacked.read(1) == b">"
            while unpacked.read(_CHUNK):
                pass
    except (EOFError, gzip.BadGzipFile, zlib.error, HTTPException):
        return "what came is incomplete or damaged"
    except OSError as error:
        return str(getattr(error, "reason", None) or error.strerror or error)
    return "" if is_fasta else "what came is not a FASTA file"
