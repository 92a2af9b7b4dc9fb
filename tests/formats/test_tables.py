import csv
import io

import pytest

from gapfill_gui.formats.tables import DELIMITERS, SPACES, find_delimiter, head_of, table_rows

ROWS = [
    ["Run 4, May"],
    ["For Anna, with thanks"],
    ["Protein", "Peptide", "m/z", "Changes"],
    ["sp|P68871|HBB_HUMAN", "A,Cmod,K", "226,61", "Oxidation; Acetyl"],
    ["sp|P69905|HBA_HUMAN", "G,G,R", "359,68", "Oxidation; Amide"],
]


@pytest.mark.parametrize("delimiter", DELIMITERS)
def test_marks_in_titles_and_cells_are_not_taken_for_the_delimiter(delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(ROWS)
    assert table_rows(text.getvalue()) == ROWS


@pytest.mark.parametrize(
    ("text", "delimiter"),
    [
        ("1ubqA00;3,10\n1a3nA00;1,10", ";"),
        ("Labels, May\n1ubqA00|3,10\n1a3nA00|1,10", "|"),
        ("sp|P0CG48|UBC_HUMAN,3.10\nsp|P69905|HBA_HUMAN,1.10", ","),
        ("# Labels, May\ncath|4_3_0|1ubqA00  3.10\ncath|4_3_0|1a3nA00  1.10", SPACES),
    ],
)
def test_tables_without_a_heading(text, delimiter):
    assert find_delimiter(head_of(text)) == delimiter
