"""Published antibody domains, and faultless reads of any sequence."""

from gapfill_gui.antibodies.germlines import genes
from gapfill_gui.jobs.assemble.job import assemble_reads
from gapfill_gui.jobs.fill.assembled import as_assembled
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import merge_isoleucine
from tests.filling.evidence import samples

# Omalizumab's.
HEAVY_DOMAIN = (
    "EVQLVESGGGLVQPGGSLRLSCAVSGYSITSGYSWNWIRQAPGKGLEWVASITYDGSTNYNPSVKGRITISRDDSKNTFYLQMNSLRAEDT"
    "AVYYCARGSHYFGHWHFAVWGQGTLVTVSS"
)
LIGHT_DOMAIN = (
    "DIQLTQSPSSLSASVGDRVTITCRASQSVDYDGDSYMNWYQQKPGKAPKLLIYAASYLESGVPSRFSGSGSGTDFTLTISSLQPEDFATYY"
    "CQQSHEDPYTFGQGTKVEIK"
)
# Rituximab's.
OTHER_HEAVY_DOMAIN = (
    "QVQLQQPGAELVKPGASVKMSCKASGYTFTSYNMHWVKQTPGRGLEWIGAIYPGNGDTSYNQKFKGKATLTADKSSSTAYMQLSSLTSEDS"
    "AVYYCARSTYYGGDWYFNVWGAGTTVTVSA"
)
# A kappa chain in the manner of the rabbit's, whose genes are not shipped.
RABBIT_LIGHT = (
    "AQVLTQTPSSVSAAVGGTVTINCQASQSVYNNNYLSWYQQKPGQPPKLLIYSASTLASGVPSRFKGSGSGTQFTLTISDLECDDAATYYCLG"
    "SYDCSSADCFAFGGGTEVVVKGDPVAPTVLIFPPAADQVATGTVTIVCVANKYFPDVTVTWEVDGTTQTTGIENSKTPQNSADCTYNLSSTL"
    "TLTSTQYNSHKEYTCKVTQGTTSVVQSFNRGDC"
)
IGG1, KAPPA = (genes("constant", chain)[0].residues for chain in ("heavy", "kappa"))


def tiled(chain, size=14):
    return samples.tiled(chain, size)


def assembled(*peptides, **keywords):
    """The assembly of some lists of peptides, and each chain by name with I as L."""
    assembly = assemble_reads([samples.read_set(each) for each in peptides], **keywords)
    reviews = (Review(entry, Chemistry(), as_assembled(entry)) for entry in assembly.entries)
    return assembly, {r.scaffold.name: merge_isoleucine(r.layout.letters) for r in reviews}
