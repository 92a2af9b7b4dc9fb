"""The job on faultless reads, each test with one thing that real samples bring."""

import pytest

from gapfill_gui.assembly.chains import ChainDraft, ChainKind
from gapfill_gui.assembly.contigs import free_draft
from gapfill_gui.assembly.drafting import Drafts, _contaminants
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.common.errors import Cancelled, InputError, LimitError
from gapfill_gui.common.progress import Progress
from gapfill_gui.jobs.fill.fragments import leucine_grounds
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.sequences.residues import merge_isoleucine as seen
from gapfill_gui.sequences.types import Record
from tests.assembly.samples import (
    HEAVY_DOMAIN,
    IGG1,
    KAPPA,
    LIGHT_DOMAIN,
    RABBIT_LIGHT,
    assembled,
    tiled,
)
from tests.filling.evidence.samples import PROTEIN, read_set

TRYPSIN = _contaminants().split("X")[0]
MYC_TAG = "AAAEQKLISEEDLNGAA"


def test_two_files_give_a_fab_without_the_protease():
    heavy, light = HEAVY_DOMAIN + IGG1[:107], LIGHT_DOMAIN + KAPPA
    assembly, chains = assembled(tiled(heavy), tiled(light) + tiled(TRYPSIN))
    assert chains == {"heavy": seen(heavy), "light": seen(light)}
    assert assembly.entries[0].scaffold.description.endswith("CH1")
    assert not assembly.holds_more and not assembly.notes


def test_an_scfv_is_one_chain_with_its_linker_and_tag():
    scfv = LIGHT_DOMAIN + "GSTSGSGKPGSGEGSTKG" + HEAVY_DOMAIN + MYC_TAG
    assert assembled(tiled(scfv))[1] == {"scFv": seen(scfv)}


def test_a_domain_with_no_constant_region_may_go_on():
    (entry,) = assembled(tiled(HEAVY_DOMAIN))[0].entries
    assert entry.scaffold.gaps[-1].position == len(entry.scaffold.residues)


def test_an_unread_ch1_makes_an_fc_fusion_only_without_a_light_chain():
    fusion = HEAVY_DOMAIN + IGG1[98:]
    assert assembled(tiled(fusion))[1] == {"heavy": seen(fusion)}
    reads = tiled(HEAVY_DOMAIN) + tiled(IGG1[98:]) + tiled(LIGHT_DOMAIN + KAPPA)
    assert assembled(reads)[1]["heavy"] == seen(HEAVY_DOMAIN + IGG1)


def test_a_well_read_stretch_is_not_repeated_where_the_template_is_unread():
    chain = LIGHT_DOMAIN + KAPPA
    # A misread end leads from the unread stretch back to an earlier one.
    detour = chain[:170] + chain[140:170]
    reads = tiled(detour) + tiled(detour, size=12) + tiled(chain[185:])
    assert assembled(reads)[1]["light"].count(seen(chain[150:160])) == 1


def test_a_cdr3_that_no_read_crosses_is_a_gap_of_several_lengths():
    before, after = HEAVY_DOMAIN.split("GSHYFGHWHF")
    (entry,) = assembled(tiled(before) + tiled(after))[0].entries
    doubts = [
        (gap, state.assembled[0])
        for gap, state in zip(entry.scaffold.gaps, entry.states, strict=True)
        if "YYC" in entry.scaffold.residues[gap.position - 8 : gap.position]
    ]
    ((gap, best),) = doubts
    assert best.probability < 0.5 and gap.lengths[0] < gap.lengths[1]
    hidden = len(HEAVY_DOMAIN) - len(entry.scaffold.residues)
    assert sum(each.lengths[1] for each in entry.scaffold.gaps) >= hidden


def test_a_few_reads_of_an_amide_outweigh_many_of_its_acid():
    deamidated = HEAVY_DOMAIN.replace("GSTNYN", "GSTDYN")
    intact = [read for read in tiled(HEAVY_DOMAIN) if "STNYN" in read][2:5]
    reads = tiled(deamidated) + tiled(deamidated, size=12) + intact
    assert "GSTNYN" in assembled(reads)[1]["heavy"]


def test_a_glycine_that_all_reads_insert_outside_the_loops_is_an_adduct():
    chain = LIGHT_DOMAIN + KAPPA
    alkylated = chain.replace("WYQQKPG", "WYQQGKPG").replace("VQWKVD", "VQWGKVD")
    assembly, chains = assembled(tiled(alkylated), tiled(alkylated, size=12))
    assert chains == {"light": seen(chain)}
    (entry,) = assembly.entries
    assert "YQQKPG" not in entry.scaffold.residues


def test_a_glycine_that_reads_add_to_a_loop_stays():
    chain = HEAVY_DOMAIN.replace("GSHYFG", "GSHGYFG")
    assert assembled(tiled(chain))[1] == {"heavy": seen(chain)}


def test_a_chain_whose_constant_region_is_read_is_given_however_thin_its_domain():
    reads = tiled(HEAVY_DOMAIN + IGG1) + tiled(LIGHT_DOMAIN[20:52]) + tiled(KAPPA)
    assembly, chains = assembled(reads)
    assert seen(LIGHT_DOMAIN[22:50]) in chains["light"] and chains["light"].endswith(seen(KAPPA))
    assert "YYC" not in assembly.entries[1].scaffold.residues


def test_a_stray_word_of_ch2_does_not_lengthen_a_fab():
    fab = HEAVY_DOMAIN + IGG1[:103]
    assert assembled([*tiled(fab), "TKGGPSVFLAP", "AGGPSVFLK"])[1] == {"heavy": seen(fab)}


def test_a_joint_is_in_doubt_where_the_reads_go_on_otherwise():
    crossed = tiled(HEAVY_DOMAIN + "AS" + KAPPA[2:]) + tiled(LIGHT_DOMAIN + "SS" + IGG1[:103])
    for reads, is_sure in ((tiled(HEAVY_DOMAIN + IGG1[:103]), True), (crossed, False)):
        assert ("VSSASTKG" in assembled(reads)[0].entries[0].scaffold.residues) == is_sure


def test_a_trace_of_an_antibody_does_not_hide_another_protein():
    deep = [read for size in range(12, 22) for read in tiled(PROTEIN, size)]
    assembly, chains = assembled(deep + tiled(HEAVY_DOMAIN))
    assert chains == {"heavy": seen(HEAVY_DOMAIN), "contig": seen(PROTEIN)}
    assert "may be a contaminant" in " ".join(assembly.notes)


def test_another_protein_follows_its_homolog_and_the_reads_decide_where_they_differ():
    homolog = PROTEIN.replace("EPSDT", "ESSDT").replace("QKEST", "QKGGEST")
    _, chains = assembled(tiled(PROTEIN), homologs=[Record("relative", homolog)])
    assert chains == {"protein": seen(PROTEIN)}


def test_without_a_template_the_reads_make_contigs_whose_ends_are_in_doubt():
    assembly, chains = assembled(tiled(PROTEIN) + tiled(TRYPSIN))
    assert chains == {"contig": seen(PROTEIN)}
    (entry,) = assembly.entries
    ends = [entry.scaffold.gaps[end].position for end in (0, -1)]
    assert ends == [0, len(entry.scaffold.residues)]
    fills = [state.assembled[0] for state in entry.states]
    grounds = {ground.partition(" by ")[2] for fill in fills for ground in leucine_grounds(fill)}
    assert grounds == {"how common each is"}


def test_contigs_are_joined_by_a_read_that_weighs_right_and_the_join_is_a_gap():
    left, right = PROTEIN[:36], PROTEIN[36:]
    apart = tiled(left) + tiled(right)
    assert len(assembled(apart)[1]) == 2
    swapped = left[-9:-5] + left[-4] + left[-5] + left[-3:] + right[1] + right[0] + right[2:13]
    assembly, chains = assembled([*apart, swapped])
    assert chains == {"contig": seen(PROTEIN)}
    assert any(25 < gap.position < 37 for gap in assembly.entries[0].scaffold.gaps)


def test_an_fc_is_linked_to_the_protein_that_reads_lead_to():
    fusion, homologs = PROTEIN + IGG1[98:], [Record("partner", PROTEIN + "KKWWYY")]
    assert assembled(tiled(fusion), homologs=homologs)[1] == {"protein": seen(fusion)}
    assembly, chains = assembled(tiled(PROTEIN) + tiled(IGG1[98:]))
    assert chains["contig"] == seen(PROTEIN) and seen(IGG1[100:]) in chains["Fc"]
    assert "fusion protein" in " ".join(assembly.notes)


def test_an_antibody_of_another_species_follows_its_homolog_where_it_is_unread():
    chain = RABBIT_LIGHT.replace("YSASTLAS", "YKASTLES")
    reads = tiled(chain[:72]) + tiled(chain[84:150]) + tiled(chain[165:])
    assembly, chains = assembled(reads, homologs=[Record("rabbit", RABBIT_LIGHT)])
    assert chains == {"light": seen(chain)}
    assert "IGKC of rabbit" in assembly.entries[0].scaffold.description


def test_the_length_of_a_repeat_is_sure_only_if_a_read_spans_it():
    def doubted(size):
        reads = tiled(PROTEIN[:40] + "GGGGS" * 2 + PROTEIN[40:], size)
        sample = Sample(ReadIndex.of([read_set(reads)]))
        draft = free_draft(sample, seen(PROTEIN[:40] + "GGGGS" * 2 + PROTEIN[40:]))
        chain = Drafts([ChainDraft(ChainKind.CONTIG, "", (draft,))], sample, []).weighed()[0]
        return (chain.ceilings < 0.9).sum()

    assert doubted(size=18) == 0 < doubted(size=11)


@pytest.mark.parametrize(
    "reads", [[], ["PEPTLDEK"], tiled(TRYPSIN)], ids=["none", "one", "trypsin"]
)
def test_reads_that_make_no_chain_are_refused(reads):
    with pytest.raises(InputError, match="do not overlap enough"):
        assembled(reads)


def test_too_large_a_mixture_is_refused():
    with pytest.raises(LimitError, match="8 antibodies"):
        assembled([], antibodies=9)


def test_it_stops_when_cancelled():
    progress = Progress(lambda *report: "variable" in report[-1] and progress.cancel())
    with pytest.raises(Cancelled):
        assembled(tiled(HEAVY_DOMAIN), progress=progress)
