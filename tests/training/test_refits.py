"""Each fitting script runs for a few steps, and the product loads and uses what it wrote."""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.common.perceptron import Perceptron
from gapfill_gui.filling.evidence.reads import change_model
from gapfill_gui.filling.evidence.spectra import cleavages
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.filling.mosaic.network import load_network
from gapfill_gui.reads import walk
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.votes import FEATURES
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import spell
from gapfill_gui.structures.types import Chain
from gapfill_gui.training import read_changes, reads, spectra, unusual
from gapfill_gui.training.annotated_spectra import Identified
from gapfill_gui.training.filler import fit as filler_fit
from gapfill_gui.training.filler.examples import Family, examples
from gapfill_gui.training.sequence import fit as sequence_fit
from gapfill_gui.training.sequence.cutting import joined_chains
from gapfill_gui.training.sequence.examples import SequenceExample, local_geometry, mutate
from tests.filling.evidence.samples import PROTEIN, read_set, spectrum_of, tiled
from tests.filling.globins import GLOBINS, HOMOLOG_FILE, beta_with


def test_the_filler_learns_to_copy_homologs(tmp_path):
    family = Family(HOMOLOG_FILE)
    gaps = list(examples(family, family, family.targets, count=60, seed=0))
    filler_fit.refit(gaps, {"seen": gaps[:4]}, epochs=2, output=tmp_path / "filler.npz")
    filler = MosaicFiller(GLOBINS, Chemistry(), network=load_network(tmp_path / "filler.npz"))
    [gap] = filler.fill(beta_with("YPWT", "----")).gaps
    assert gap.candidates[0].sequence == "YPWT"


def test_the_model_of_reads_learns_to_follow_them(data, tmp_path, monkeypatch):
    reads.refit(data, tmp_path / "reads.npz", experiments=8)
    network = Perceptron.load(tmp_path / "reads.npz", walk.MODEL_KIND, FEATURES)
    monkeypatch.setattr(walk, "shipped_network", lambda: network)
    start = walk.ReadWalk.after(ReadIndex.of([read_set(tiled())]), [PROTEIN[:30]])
    assert spell(start.log_probabilities.argmax(axis=1)) == PROTEIN[30]


def test_the_model_of_changes_learns_which_are_right(data, tmp_path):
    read_changes.refit([data / "assembly/wigg1"], tmp_path / "changes.npz", draws=1)
    network = Perceptron.load(
        tmp_path / "changes.npz", change_model.MODEL_KIND, change_model.FEATURES
    )
    mends = change_model.Rewrite("MQLFVKTLTGKTLTLE", "W", "V", "EPSDTLENVKAKLQDK")
    described = change_model.features(ReadIndex.of([read_set(tiled())]), [mends, mends.undone])
    right, wrong = network(change_model.with_error_rate(described, 0.01))
    assert right > wrong


def test_the_model_of_unusual_residues_learns_to_doubt_a_changed_one(data, tmp_path):
    unusual.refit(data, tmp_path / "unusual.npz", proteins=60)
    network = Perceptron.load(tmp_path / "unusual.npz", unusual.MODEL_KIND, unusual.FEATURES)
    aligned = MosaicFiller(GLOBINS, Chemistry()).align(beta_with("YPWT", "YCCT"))
    logits = network(unusual.ColumnComparison(aligned).features())
    assert logits[35] > np.quantile(logits, 0.9)


def test_the_model_of_spectra_learns_true_bonds(tmp_path):
    *fitted, unseen = (Identified(spectrum_of(each), each, ()) for each in tiled(step=3)[2:-2])
    spectra.refit(fitted, tmp_path / "spectra.npz")
    network = Perceptron.load(tmp_path / "spectra.npz", cleavages.MODEL_KIND, cleavages.FEATURES)
    precursor = cleavages.Precursor(unseen.spectrum, 2, "HCD", False, network)
    prefixes, codes = np.cumsum(unseen.masses)[:-1], seen_codes(unseen.residues)
    true, shifted = (
        precursor.log_odds(masses, precursor.mass - masses, codes[:-1], codes[1:]).mean()
        for masses in (prefixes, prefixes + 3.3)
    )
    assert true > 0 > shifted


def invented_domains(superfamilies=80, members=22):
    """Half of each superfamily is close to its founder, and half is remote."""
    random = np.random.default_rng(0)
    for family in range(superfamilies):
        cath = f"{('1.10', '2.60', '3.40')[family % 3]}.10.{family + 10}"
        founder, centre = random.integers(20, size=64, dtype=np.uint8), random.normal(size=480)
        geometry = local_geometry(random.normal(size=(64, 3)).cumsum(axis=0))
        for member in range(members):
            codes = mutate(founder, 0.9 if member % 2 else 0.05, random)
            embedding = (centre + random.normal(size=480)).astype(np.float16)
            yield SequenceExample(f"{family}-{member}", cath, "train", codes, embedding, geometry)


def test_the_sequence_classifier_learns_its_superfamilies(tmp_path):
    domains = list(invented_domains())
    train = sequence_fit.LabelledSet(domains, joined_chains(domains, 2), tmp_path / "train.npz")
    everything = train._replace(
        domains=list(map(replace, domains)), output=tmp_path / "shipped.npz"
    )
    stage = sequence_fit.Stage(steps=2, head_steps=3, rate=1)
    effort = sequence_fit.Effort(stage, stage, 20, blend_steps=30, window_steps=3, joined_chains=8)
    sequence_fit.refit(train, everything, tmp_path, effort)
    known = domains[:: 22 * 7]
    found = load_classifier(everything.output).predict([Chain("", spell(e.codes)) for e in known])
    assert [each.architectures[0][0] for each in found] == [each.cath[:4] for each in known]
