"""The scripts that fit the cutters run for a few steps, and the product uses what they wrote."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

pytest.importorskip("torch")

from gapfill_gui.cath.sequence import cutting as sequence_cutting
from gapfill_gui.cath.sequence.classifier import shipped_classifier
from gapfill_gui.cath.structure import cutting
from gapfill_gui.common.model_files import load_model
from gapfill_gui.sequences.residues import encode
from gapfill_gui.structures.geometry import breaks
from gapfill_gui.structures.types import Chain, Domain
from gapfill_gui.training.cutter import fit, network
from gapfill_gui.training.cutter.chains import Sources
from gapfill_gui.training.cutter.joints import Joints
from gapfill_gui.training.cutter.labelled import LabelledChain
from gapfill_gui.training.cutter.reassembled import reassembled_chains
from gapfill_gui.training.sequence import boundaries
from gapfill_gui.training.sequence.cutting import joined_chains
from gapfill_gui.training.sequence.examples import SequenceExample
from tests.cath.sequence.test_sequence_classifier import MYOGLOBIN, UBIQUITIN
from tests.structures.entries import CAPSID, RECEPTOR_COMPLEX, UROKINASE, example_chain


def test_the_ends_of_domains_are_learnt_from_joined_sequences(tmp_path):
    domains = [SequenceExample(s, s, "train", encode(s)) for s in (UBIQUITIN, MYOGLOBIN)]
    chains, classifier = joined_chains(domains, 70), shipped_classifier()
    boundaries.refit(classifier.weights, chains[:40], chains[40:], 60, tmp_path / "ends.npz")
    fitted = load_model(tmp_path / "ends.npz", sequence_cutting.KIND).weights()
    features = classifier.features([Chain("", MYOGLOBIN + UBIQUITIN)])
    [found] = sequence_cutting.domains_with_evidence({**classifier.weights, **fitted}, features)
    ends = [end for domain, _ in found for end in domain.spans[0]]
    assert ends == pytest.approx([0, 153, 153, 229], abs=3)


def labelled(chain, domains, codes):
    return LabelledChain.from_table({"domains": domains, "cath": codes}, chain)


def test_the_cutter_learns_which_structures_to_part(tmp_path, monkeypatch):
    monkeypatch.setattr(network, "BATCH", 320)
    nanobody, protease = example_chain(RECEPTOR_COMPLEX, "N"), example_chain(UROKINASE, "U")
    helix = example_chain(RECEPTOR_COMPLEX, "B").part(Domain(((0, 34),)))
    singles = [
        labelled(nanobody, "1..128", "2.60.40.10"),
        labelled(example_chain(CAPSID, "A"), "1..70", "1.10.1200.30"),
        labelled(helix, "1..34", "1.20.5.10"),
    ]
    barrels = labelled(protease, "1..12,117..234;13..116,235..247", "2.40.10.10;2.40.10.10")
    sources = Sources(singles, [barrels])
    # One wrong label, since a calibration needs answers of both kinds.
    held_out = Sources(singles, [barrels, labelled(nanobody, "1..60;61..128", "2.60.1.1;2.60.1.2")])
    fit.refit(sources, held_out, chains=18, steps=50, output=tmp_path / "cutter.npz")
    weights = load_model(tmp_path / "cutter.npz", cutting.KIND).weights()
    monkeypatch.setattr(cutting, "_shipped_weights", lambda: weights)
    counts = [len(cutting.cut_domains(c, np.ones(len(c), bool))) for c in (nanobody, protease)]
    assert counts == [1, 2]


def test_domains_that_were_moved_to_the_origin_are_put_back_together():
    chain = example_chain(UROKINASE, "U")
    domains = []
    for number, spans in enumerate([((0, 12), (116, 247)), ((12, 116),)], 1):
        part = chain.part(Domain(spans))
        centred = replace(part, backbone=part.backbone - part.alpha_carbons.mean(axis=0))
        domains.append(({"id": f"4zhlU0{number}", "cath": "2.40.10.10"}, centred))
    rebuilt = reassembled_chains(domains)["4zhlU"]
    assert rebuilt.labels.tolist() == [0] * 12 + [1] * 104 + [0] * 131
    assert np.ptp(rebuilt.points - chain.alpha_carbons, axis=0).max() < 1


def test_a_joint_bonds_a_domain_unchanged_and_packs_it_closer_with_more_tries():
    fixed = example_chain(RECEPTOR_COMPLEX, "N").alpha_carbons
    piece = example_chain(CAPSID, "A").alpha_carbons
    joints = Joints([fixed, piece], np.random.default_rng(0))
    contacts = {20: [], 400: []}
    for tries in [*contacts] * 8:
        added = joints.bonded(fixed, piece, tries)
        moved = added[-len(piece) :]
        assert not len(breaks(np.concatenate([fixed, added])))
        assert cdist(moved, moved) == pytest.approx(cdist(piece, piece), abs=0.01)
        assert cdist(fixed[:-1], added).min() > 4
        contacts[tries].append((cdist(fixed, moved) < 8).sum())
    assert np.mean(contacts[400]) > 1.5 * np.mean(contacts[20])
