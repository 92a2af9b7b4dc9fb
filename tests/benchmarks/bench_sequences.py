"""Classifying sequences: the offline rate, and ESM-2 beside transformers on the same cores."""

import importlib.util
import tempfile
from pathlib import Path

from gapfill_gui.cath.sequence import esm, esm_files
from gapfill_gui.cath.sequence.classifier import shipped_classifier
from gapfill_gui.cath.sequence.domains import classify_chains
from gapfill_gui.formats.cath_folder import read_chains
from gapfill_gui.training.data import data_folder
from tests.benchmarks.measure import GAPFILL, measure_call, measure_command, report

_PORTION = 32


def rate(label, count, cost, baseline=None):
    report(f"{label}: {count / cost.cpu:,.0f}/s a core, {count / cost.wall:,.0f}/s", cost, baseline)


def offline(chains, everything):
    classifier = shipped_classifier()
    portions = [chains[start : start + _PORTION] for start in range(0, 2000, _PORTION)]
    for name, whole in (("as one domain", True), ("cut", False)):
        cost = measure_call(lambda w=whole: [classify_chains(p, classifier, w) for p in portions])
        rate(f"Sequences, {name}", sum(map(len, portions)), cost)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "domains.fasta")
        for some in (chains, everything):
            path.write_text("".join(f">{chain.name}\n{chain.sequence}\n" for chain in some))
            cost = measure_command([*GAPFILL, "classify", path])
            rate(f"Command, {len(some):,}, cut", len(some), cost)


def language_model(sequences):
    if not (esm_files.is_available() and importlib.util.find_spec("transformers")):
        print("ESM-2 skipped: it needs the downloaded model, and transformers.")
        return
    import torch
    from transformers import AutoTokenizer, EsmModel

    tokenizer = AutoTokenizer.from_pretrained(esm_files.REPOSITORY)
    reference, model = EsmModel.from_pretrained(esm_files.REPOSITORY), esm.language_model()

    @torch.inference_mode()
    def theirs(some):
        return [reference(**tokenizer(sequence, return_tensors="pt")) for sequence in some]

    theirs(sequences[:1])
    residues, baseline = sum(map(len, sequences)), measure_call(lambda: theirs(sequences))
    rate("transformers, residues", residues, baseline)
    rate("GapFill, residues", residues, measure_call(lambda: model.embed(sequences)), baseline)


def main():
    rows = read_chains(data_folder() / "cath", "sequences")
    chains = [chain for _, chain in rows[::7] if len(chain) >= 30]
    offline(chains, [chain for _, chain in rows])
    language_model([chain.sequence for chain in chains[::250]])


if __name__ == "__main__":
    main()
