import pytest

from gapfill_gui.antibodies.annotation import annotate
from gapfill_gui.antibodies.germlines import genes
from gapfill_gui.antibodies.numbering import loop_numbers
from gapfill_gui.antibodies.templates import germline_homologs
from gapfill_gui.formats.sequences.files import read_records, read_scaffolds
from gapfill_gui.jobs.fill.fillers import FillSettings, make_filler
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.notation import parse_scaffold

# Trastuzumab's variable domains.
HEAVY = (
    "EVQLVESGGGLVQPGGSLRLSCAASGFNIKDTYIHWVRQAPGKGLEWVARIYPTNGYTRYADSVKGRFTISADTSKNTAYLQMNSLRAEDTAVYY"
    "CSRWGGDGFYAMDYWGQGTLVTVSS"
)
LIGHT = (
    "DIQMTQSPSSLSASVGDRVTITCRASQDVNTAVAWYQQKPGKAPKLLIYSASFLYSGVPSRFSGSRSGTDFTLTISSLQPEDFATYYCQQHYTTP"
    "PTFGQGTKVEIK"
)
HEAVY_CDRS = ["GFNIKDTY", "IYPTNGYT", "SRWGGDGFYAMDY"]
LIGHT_CDRS = ["QDVNTA", "SAS", "QQHYTTPPT"]
# The camel nanobody cAb-Lys3, against lysozyme.
NANOBODY = (
    "DVQLQASGGGSVQAGGSLRLSCAASGYTIGPYCMGWFRQAPGKEREGVAAINMGGGITYYADSVKGRFTISQDNAKNTVYLLMNSLEPEDTAIYY"
    "CAADSTIYASYYECGHGLSTGGYGYDSWGQGTQVTVSS"
)
T_CELL_RECEPTOR = (
    "NAGVTQTPKFQVLKTGQSMTLQCAQDMNHEYMSWYRQDPGMGLRLIHYSVGAGITDQGEVPNGYNVSRSTTEDFPLRLLSAAPSQTSVYFCASRP"
    "GLAGGRPEQYFGPGTRLTVT"
)
CONSTANT = {gene.name: gene.residues for gene in genes("constant") if gene.species == "human"}
FC = CONSTANT["IGHG1"][98:]
LINKER = "GGGGS" * 3


def cdrs(text):
    scaffold = parse_scaffold(text)
    return [scaffold.residues[c.start : c.stop] for d in annotate(scaffold).domains for c in d.cdrs]


def fills(text, **settings):
    return make_filler(FillSettings(**settings), []).fill(parse_scaffold(text)).first_sequences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (HEAVY, HEAVY_CDRS),
        (LIGHT + CONSTANT["IGKC"], LIGHT_CDRS),
        ("MGWSCIILFLVATATGVHS" + HEAVY + "AAAHHHHHH", HEAVY_CDRS),
        (HEAVY + LINKER + LIGHT + FC, HEAVY_CDRS + LIGHT_CDRS),
        (LIGHT + LINKER + HEAVY, LIGHT_CDRS + HEAVY_CDRS),
        (NANOBODY, ["GYTIGPYC", "INMGGGIT", "AADSTIYASYYECGHGLSTGGYGYDS"]),
        (HEAVY[40:], HEAVY_CDRS[1:]),
        (LIGHT.replace("I", "L"), LIGHT_CDRS),
    ],
)
def test_cdrs_are_imgts(text, expected):
    assert cdrs(text) == expected


def test_conserved_residues_have_their_numbers():
    for residues, last in ((HEAVY, "W"), (LIGHT, "F"), (NANOBODY, "W")):
        at = {n: residues[p] for p, n in annotate(parse_scaffold(residues)).numbers.items()}
        assert len(at) == len(residues)
        assert [at[n] for n in ("23", "41", "104", "118")] == ["C", "W", "C", last]


def test_germline_genes_are_numbered_as_their_source_numbers_them():
    for gene in genes("variable")[::12]:
        numbers = annotate(parse_scaffold(gene.residues.replace(".", ""))).numbers
        filled = [str(n) for n, residue in enumerate(gene.residues, 1) if residue != "."]
        framework = {str(n) for n in (*range(1, 27), *range(39, 56), *range(66, 105))}
        assert all(numbers[p] == n for p, n in enumerate(filled) if n in framework), gene.name


def test_loop_numbers_fill_from_both_ends():
    assert loop_numbers("CDR1", 5) == ["27", "28", "29", "37", "38"]
    assert loop_numbers("CDR3", 14)[6:9] == ["111", "112.1", "112"]


@pytest.mark.parametrize("gap", ["X" * 9, "[1003.4]", "X{?}", "X{5,20}"])
def test_a_gap_in_cdr3_leaves_the_framework_numbers(gap):
    antibody = annotate(parse_scaffold(HEAVY.replace("WGGDGFYAM", gap)))
    assert [cdr.gaps for cdr in antibody.domains[0].cdrs] == [(), (), (0,)]
    assert [antibody.numbers[p] for p in (95, 96, 99, 100)] == ["104", "105", "117", "118"]


def test_a_gap_across_a_border_belongs_to_the_cdr():
    weighed = f"[{MassScale().weigh('RASQDV'):.2f}]"
    (domain,) = annotate(parse_scaffold(LIGHT.replace("RASQDV", weighed))).domains
    assert (domain.cdrs[0].start, domain.cdrs[0].stop, domain.cdrs[0].gaps) == (23, 26, (0,))


def test_nearest_genes_are_named():
    gene = next(gene for gene in genes("variable") if gene.name == "IGHV1-46*01")
    chain = gene.residues.replace(".", "") + "DGYCSSTSCAFDIWGQGTMVTVSS" + CONSTANT["IGHG2"]
    summary = annotate(parse_scaffold(chain)).summary
    for part in ("heavy chain", "human IGHV1-46*01 (100%)", "IGHD2-2", "IGHJ3*02", "IGHG2 (100%)"):
        assert part in summary


@pytest.mark.parametrize(
    "text", [T_CELL_RECEPTOR, "MQIFVKTLTGKTITLEVE-----ENVKAK", LINKER * 3, "K"]
)
def test_other_proteins_get_nothing(text):
    assert annotate(parse_scaffold(text)) is None
    assert germline_homologs(parse_scaffold(text)) == []


def test_templates_follow_the_scaffolds_build():
    fv, fab, fusion = (
        germline_homologs(parse_scaffold(text))
        for text in (LIGHT, LIGHT + CONSTANT["IGKC"], HEAVY + LINKER + LIGHT + FC)
    )
    assert fv[0].residues.endswith("GTKVEIK") and fab[0].residues.endswith("FNRGEC")
    assert f"VTVSS{'X' * 15}DIQMTQ" in fusion[0].residues
    assert fusion[0].residues.endswith(f"VEIK{FC}")


@pytest.mark.parametrize(
    ("chain", "hidden"),
    [
        (LIGHT + CONSTANT["IGKC"], ["YQQKPGK", "VVCLLNN", "FNRGEC"]),
        (HEAVY + LINKER + LIGHT + "HHHHHH", ["SLRLSCA", "LTISSLQ"]),
        (NANOBODY, ["VKGRFTI"]),
        ("MQIFVKTLTGKTITLEVEPSDTIENVKAK" + FC, ["WLNGKEYK"]),
        (LIGHT + "RTVAAP", ["RTVAAP"]),
    ],
)
def test_an_antibody_needs_no_homologs(chain, hidden):
    for stretch in hidden:
        chain = chain.replace(stretch, "X" * len(stretch))
    assert fills(chain) == hidden
    assert fills(chain, germlines=False) != hidden


def test_mabcampath_without_homologs(data):
    (scaffold,) = read_scaffolds(data / "gaps/published/mabcampath_scaffold.txt").items
    (target,) = read_records(data / "gaps/published/mabcampath_target.txt").items
    found, missing = make_filler(FillSettings(), []).fill(scaffold).first_sequences, 0
    right = []
    for gap, fill in zip(scaffold.gaps, found, strict=True):
        right.append(target.residues.startswith(fill, gap.position + missing))
        missing += gap.length
    assert sum(right) >= 5
