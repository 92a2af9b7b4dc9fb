"""A database of the example's globins among random proteins, and servers on loopback."""

import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import numpy as np
import pytest

from gapfill_gui.homologs import ncbi, swissprot
from gapfill_gui.sequences.alphabet import FREQUENCIES
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Record
from tests.filling.globins import GLOBINS


def random_protein(seed, size=300):
    return "".join(np.random.default_rng(seed).choice(list(ALPHABET), size, p=FREQUENCIES))


STRANGERS = [Record(f"random{n}", random_protein(n), "A random protein") for n in range(300)]


def as_fasta(records):
    return "".join(f">{r.name} {r.description}\n{r.residues}\n" for r in records)


def write_database(path, more=()):
    path.write_text(as_fasta([*STRANGERS[:150], *GLOBINS, *more, *STRANGERS[150:]]))
    return path


@contextmanager
def serving(answer):
    """Stand in for UniProt and NCBI, and yield the time and the form of each request.

    `answer(form)` gives the body, or it and a stated length, or a status, or None to stay silent.
    """
    heard, closing = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            text = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            form = {name: value for name, [value] in parse_qs(text).items()}
            heard.append((time.time(), form))
            reply = answer(form)
            if reply is None:
                closing.wait()
            elif isinstance(reply, int):
                self.send_error(reply)
            else:
                body, length = reply if isinstance(reply, tuple) else (reply, len(reply))
                self.send_response(200)
                self.send_header("Content-Length", str(length))
                self.end_headers()
                self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setattr(swissprot, "URL", url)
        patch.setattr(ncbi, "NCBI", ncbi.BlastServer(url, contact_s=0.3, poll_s=0.6))
        try:
            yield heard
        finally:
            closing.set()
            server.shutdown()
            server.server_close()


def blast_answer(records):
    """An `answer` for `serving`: NCBI takes a search, and has these hits at the first poll."""
    hits = "".join(
        f"<Hit><Hit_id>{r.name}</Hit_id><Hit_def>A globin &gt;other entry</Hit_def>"
        f"<Hit_len>{len(r.residues)}</Hit_len><Hit_hsps><Hsp><Hsp_score>99</Hsp_score>"
        f"<Hsp_hseq>{r.residues[:9]}--{r.residues[9:]}</Hsp_hseq></Hsp></Hit_hsps></Hit>"
        for r in records
    )
    report = (
        '<?xml version="1.0"?>\n<BlastOutput><BlastOutput_program>blastp</BlastOutput_program>'
        "<BlastOutput_version>BLASTP 2.16.0+</BlastOutput_version>"
        "<BlastOutput_reference>none</BlastOutput_reference><BlastOutput_db>nr</BlastOutput_db>"
        "<BlastOutput_query-ID>1</BlastOutput_query-ID>"
        "<BlastOutput_query-def>query1</BlastOutput_query-def>"
        "<BlastOutput_query-len>146</BlastOutput_query-len><BlastOutput_param><Parameters>"
        "<Parameters_expect>0.01</Parameters_expect></Parameters></BlastOutput_param>"
        "<BlastOutput_iterations><Iteration>"
        f"<Iteration_hits>{hits}</Iteration_hits></Iteration></BlastOutput_iterations></BlastOutput>"
    )
    return lambda form: b"RID = R1\nRTOE = 1\n" if form["CMD"] == "Put" else report.encode()
