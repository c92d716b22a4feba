from pathlib import Path

import numpy as np
import pytest

import exolab
from exolab import tables

CLEAN = [[1000.25, 0.9991], [1001.5, 1.0002], [1002.75, np.nan]]


def read(text):
    Path("table.txt").write_bytes(text.encode())
    return tables.read_table(Path("table.txt"), ("time", "flux"))


@pytest.mark.parametrize(
    "text",
    [
        "time,flux\n1000.25,0.9991\n1001.5,1.0002\n1002.75,\n",
        "\ufeffTime;FLUX\r\n1000,25;0,9991\r\n1001,5;1,0002\r\n1002,75;NaN\r\n",
        "1000.25\t0.9991\n1001.5\t1.0002\n1002.75\tnan",
        "  1000,25   0,9991\n  1001,5    1,0002\n  1002,75   nan\n",
        '# a "note, on time\n# time flux\n1000.25 0.9991\n# gap\n1001.5 1.0002\n1002.75 --\n',
        "My star,\n,\n Time [d] , Flux \n\n1000.25 , 0.9991\n1001.5, 1.0002\n1002.75, NA\n,\n",
        "Exported in 2027\n\n1000.25,0.9991\n1001.5,1.0002\n1002.75,\n",
        'time,flux,\n"1,000.25",9.991e-1,\n"1,001.5",1.0002,\ntime,flux,\n"1,002.75",,\n',
        "time;flux\n1.000,25;0,9991\n1.001,5;1,0002\n1.002,75;\n",
        "\\fixlen = T\n|time|flux|\n|real|real|\n 1000.25 0.9991\n 1001.5 1.0002\n 1002.75 null",
        "|time|flux|\n|real|real|\n|d|ppm|\n|null|null|\n1000.25 .9991\n1001.5 1.0002\n1002.75 -",
        "time,flux\nBJD - 2457000,[e-/s]\n1000.25,0.9991\n1001.5,1.0002\n1002.75,\n",
        'time,flux,\n1000.25,0.9991,"\n"\n1001.5,1.0002,\n1002.75,,\n',
    ],
)
def test_spellings_of_one_table(text):
    table = read(text)
    assert table.header in ([], ["time", "flux"])
    np.testing.assert_array_equal(np.column_stack([table.numbers(0), table.numbers(1)]), CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time;flux\n1,000;1,001\n2,000;1,002\n", "line 2, column 'time': '1,000' could be"),
        ("time,flux\n1.5,2.5\noops,1\n", "line 3, column 'time': 'oops' is not a number"),
        ("time,flux\n1.5,2.5\n2.5,1.5\n3.5\n", "line 4: 1 cells"),
        ('time,flux,note\n1,2,"5 inch\n2,3,\n3,4,\n', "quotation mark on line 2 is not closed"),
        ('time,flux,note\n1,2,\n2,3,"a\n3,4,"b\n', "quotation mark on line 3 is not closed"),
        ("when,light\n1.5,2.5\n", "no header that names"),
        ("time,flux\n", "no rows"),
        ("", "no header"),
    ],
)
def test_what_is_unclear_is_refused(text, message):
    with pytest.raises(exolab.InputError, match=message):
        read(text).numbers(0)


IPAC = """\\fixlen = T
\\ A comment, with | a bar
|  Planet Name|   Time|Flux Err|   flux|
|         char| double|  double| double|
|             |BJD - 5|     ppm|       |
|         null|   -999|    null|    n.d|

   Kepler-22 b     1.5       20     0.5
 51 Peg b      -999.00     null     n.d
   HD 1234 A b              4.5 1.5
          null     2.5
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_ipac_tables_bars_mark_its_columns(ending):
    table = read(IPAC.replace("\n", ending))
    assert table.header == ["planet_name", "time", "flux_err", "flux"]
    assert (table.units, table.lines) == (["", "BJD-5", "ppm", ""], [8, 9, 10, 11])
    assert table.texts(0) == ["Kepler-22 b", "51 Peg b", "HD 1234 A b", ""]
    np.testing.assert_array_equal(
        [table.numbers(column) for column in (1, 2, 3)],
        [[1.5, np.nan, np.nan, 2.5], [20, np.nan, 4.5, np.nan], [0.5, np.nan, 1.5, np.nan]],
    )


def test_an_ipac_row_that_crosses_the_bars_is_not_cut_there():
    assert read(IPAC + '"A long name b" 1.25 2 3\n').rows[-1] == ["A long name b", "1.25", "2", "3"]
    with pytest.raises(exolab.InputError, match="line 12: 7 cells"):
        read(IPAC + "A long name b 1.25 2 3\n")


def test_an_ipac_table_as_astropy_writes_it():
    from astropy.table import MaskedColumn, Table

    flux = MaskedColumn([1.5, 2.5], mask=[False, True], unit="electron / s")
    Table({"name": ["Kepler-22 b", "TOI-700 d"], "flux": flux}).write("a.tbl", format="ipac")
    table = tables.read_table(Path("a.tbl"), ["flux"])
    assert table.rows == [["Kepler-22 b", "1.5"], ["TOI-700 d", ""]]
    assert table.units == ["", "electron/s"]


def test_a_cells_second_line_is_no_comment():
    table = read('time,flux,note\n1.5,2.5,"see\n# 3"\n2.5,3.5,\n')
    assert table.texts(2) == ["see # 3", ""]


def test_a_row_of_units_is_told_from_a_row_without_numbers():
    table = read("star,time [d],flux\nUnits,,(ppm)\nVega,1.5,2.5\n")
    assert (table.units[1:], table.lines) == (["d", "ppm"], [3])
    assert read("star,time,flux\nDeneb,,?\nVega,1.5,2.5\n").texts(0) == ["Deneb", "Vega"]


def test_limits_and_other_encodings(monkeypatch):
    Path("wide.txt").write_text("time,flux\n1,2\n", encoding="utf-16")
    with pytest.raises(exolab.InputError, match="UTF-8"):
        tables.read_table(Path("wide.txt"), ())
    monkeypatch.setattr(tables.reading, "MAX_LINES", 2)
    with pytest.raises(exolab.InputError, match="limit of 2"):
        read("1,2\n3,4\n5,6\n")


def test_units_and_a_comment_block_that_a_spreadsheet_padded():
    table = read(
        '# COLUMN time: Time [d],,\n"# COLUMN flux: Flux, relative",,\n#,,\n'
        "time [BJD - 2457000],flux (ppm),note\n1.5,2.5,see #3\n2.5,3.5,\n"
    )
    assert table.header == ["time", "flux", "note"]
    assert table.units == ["BJD-2457000", "ppm", ""]
    assert table.texts(2) == ["see #3", ""]
    assert (table.take([1]).lines, table.take([1]).texts(0)) == ([6], ["2.5"])
