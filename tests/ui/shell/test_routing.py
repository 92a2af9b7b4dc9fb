from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.formats.kinds import Kind
from gapfill_gui.ui.shell.routing import sort_paths


def test_a_bar_separated_table_of_reads_is_sorted_as_reads(tmp_path):
    path = tmp_path / "peaks.txt"
    path.write_text("Scan|Peptide|ALC (%)\n1|SAVTALWGK|98\n2|VNVDEVGGEALGR|91\n")
    assert sort_paths([path], UNWATCHED).files == {Kind.READS: [path]}


def test_many_files_with_a_structure_s_suffix_are_not_opened(tmp_path):
    paths = [tmp_path / f"{n}.{suffix}" for n in range(7) for suffix in ("pdb", "CIF.gz", "pqr")]
    found = sort_paths(paths, UNWATCHED)
    assert (found.files, found.refusals) == ({Kind.STRUCTURE: paths}, [])
