"""Tables as people save them."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

import nodewise as nw
from nodewise.features.encoding import encoded
from nodewise.io import files

EDGES = "source,target\n007,7\n7,zoë\nzoë,NA\nNA,-1\n-1,007\n"
NODES = """\
id,spend,joined,city,segment
007,1234.5,2021-03-14,Köln,buyer
7,22.25,2020-11-05,Paris,
zoë,15300.75,2022-01-02,Köln,NA
NA,7.5,2019-07-19,Paris,
-1,90,2018-02-03,Paris,0
"""


def cells(change, column):
    frame = pd.read_csv(io.StringIO(NODES), dtype=str, keep_default_na=False)
    return frame.assign(**{column: frame[column].map(change)})


def dated(spelling):
    return cells(lambda day: pd.Timestamp(day).strftime(spelling), "joined").to_csv(index=False)


COPIES = {
    "semicolons": NODES.replace(",", ";"),
    "decimal commas": NODES.replace(",", ";").replace(".", ","),
    "thousands commas": cells(lambda x: f"${float(x):,.2f}", "spend").to_csv(index=False),
    "thousands points": cells(lambda x: f"{float(x):,.2f} €".translate({44: 46, 46: 44}), "spend").to_csv(
        index=False, sep=";"
    ),
    "tabs": NODES.replace(",", "\t"),
    "utf-16": NODES.replace(",", "\t").encode("utf-16"),
    "cp1252": NODES.encode("cp1252"),
    "byte-order mark": NODES.encode("utf-8-sig"),
    "accents apart": NODES.replace("ö", "o\u0308", 1),
    "CRLF": NODES.replace("\n", "\r\n"),
    "CR": NODES.replace("\n", "\r"),
    "title": "Customers, spring,,,\n,,,,\n" + NODES,
    "export details": "Report:,Customers\nExported:,2024-01-01\n\n" + NODES,
    "sep line": "sep=;\n" + NODES.replace(",", ";"),
    "comments": "# made by a script, twice\n# version 2\n" + NODES + "# the end\n",
    "empty rows": NODES.replace("\n7", "\n\n,,,,\n  \n7") + ",,,,\n",
    "total row": NODES + "Total,16655,,,\n",
    "capitals": NODES.replace("id,spend", "ID,Spend").replace("segment", "SEGMENT "),
    "spaces": NODES.replace(",", ", ").replace("Köln", '"Köln"'),
    "trailing separators": NODES.replace("\n", ",\n"),
    "row numbers": cells(str, "id").to_csv(),
    "reversed columns": cells(str, "id").iloc[:, ::-1].to_csv(index=False),
    "repeated row": NODES + "007,1234.5,,Köln,Buyer\n",
    "day first": dated("%d/%m/%Y"),
    "month first": dated("%m/%d/%Y"),
    "dotted dates": dated("%d.%m.%Y"),
    "month names": dated("%d %b %Y"),
    "times": dated("%Y-%m-%dT08:00:00Z"),
}


def assert_like_the_clean_file(save, path):
    edges = save("edges.csv", EDGES)
    expected, _ = nw.read(edges, save("clean.csv", NODES), "segment")
    network, labels = nw.read(edges, path, "segment")
    assert list(network.ids) == ["007", "7", "zoë", "NA", "-1"]
    assert labels == {"007": "buyer", "zoë": "NA", "-1": "0"}
    table = network.features.table.rename(columns=str.lower)
    assert table["spend"].tolist() == [1234.5, 22.25, 15300.75, 7.5, 90]
    assert table["joined"].dt.strftime("%F").tolist() == cells(str, "id")["joined"].tolist()
    np.testing.assert_allclose(
        np.sort(encoded(network).numbers), np.sort(encoded(expected).numbers), atol=1e-5
    )
    assert (encoded(network).terms != encoded(expected).terms).nnz == 0


@pytest.mark.parametrize("copy", COPIES)
def test_a_differently_saved_copy_reads_the_same(save, copy):
    assert_like_the_clean_file(save, save("nodes.csv", COPIES[copy]))


def test_gzip_excel_and_parquet_read_the_same(save, tmp_path):
    frame = cells(float, "spend").assign(joined=lambda frame: pd.to_datetime(frame["joined"]))
    frame.to_parquet(tmp_path / "nodes.parquet")
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"a": [1, 2], "b": [3, 4]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Nodes", index=False, startrow=2)
        frame.to_excel(book, sheet_name="2024", index=False)
    save("nodes.CSV.gz", gzip.compress(NODES.encode()))
    for name in ("nodes.parquet", "book.xlsx", "book.xlsx#2024", "nodes.CSV.gz"):
        assert_like_the_clean_file(save, tmp_path / name)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (NODES.replace("Köln,buyer", '"Köln,buyer'), r"nodes.csv, line 2: a quote opens"),
        (NODES.replace("Paris,\n", '"Paris,\n'), r"nodes.csv, line 3: a quote opens"),
        (NODES.replace("7.5", "7,5"), r"line 5: 6 cells where the table has 5 columns.*quotes"),
        (NODES[:-12], r"line 6: 3 cells where.*cut short"),
        (NODES.replace("segment", "segmnt"), r"no column 'segment' \(target=\). Did you mean 'segmnt'"),
        ("id,segment\nx,a\ny,b\n", r"do not match.*'x', 'y'.*'007'.*id="),
        (NODES + "007,1234.5,2021-03-14,Köln,lapsed\n", r"rows 2 and 7: the node '007'.*'buyer', 'lapsed'"),
        (NODES + ",1,2021-03-14,Köln,lapsed\n", r"row 7: there is a label, but no id"),
        (
            dated("%d/%m/%Y").replace("14/", "04/").replace("19/", "09/"),
            r"row 2: the date 04/03/2021.*day_first=True",
        ),
        ("id;n;segment\n007;1.234;a\n7;500;b\nNA;2;b\n", r"row 2: 1.234 in the column 'n'.*decimal="),
        ("", "is empty"),
        ("# nothing\n\n", "has no rows"),
        (bytes(range(256)) * 3, "not a text file"),
    ],
)
def test_bad_input_names_place_cause_and_remedy(save, content, message):
    with pytest.raises(nw.InputError, match=message):
        nw.read(save("edges.csv", EDGES), save("nodes.csv", content), "segment")


def test_options_settle_what_is_ambiguous(save):
    files = (
        save("edges.csv", EDGES),
        save("nodes.csv", "id;n;day\n007;1.234;01/02/2024\n7;500;03/04/2024\nNA;2;\n"),
    )
    for decimal, day_first, first in ((",", True, [1234, "2024-02-01"]), (".", False, [1.234, "2024-01-02"])):
        row = nw.read(*files, decimal=decimal, day_first=day_first)[0].features.table.iloc[0]
        assert [row["n"], f"{row['day']:%F}"] == first


@pytest.mark.parametrize(
    ("names", "encodings"),
    [
        (["Москва", "Тверь"], ["cp1251", "koi8-r", "cp866"]),
        (["田中", "東京"], ["cp932", "euc-jp", "gbk", "big5"]),
        (["さくら", "タナカ"], ["cp932", "euc-jp"]),
        (["서울", "부산"], ["cp949"]),
        (["Αθήνα", "Πάτρα"], ["cp1253"]),
        (["שלום", "חיפה"], ["cp1255"]),
    ],
)
def test_another_script_is_never_garbled(save, names, encodings):
    for encoding in encodings:
        path = save("edges.csv", ("source,target\n" + "a,b\n" * 50 + ",".join(names)).encode(encoding))
        with pytest.raises(nw.InputError, match="encoding="):
            nw.read(path)
        assert list(nw.read(path, encoding=encoding)[0].ids) == ["a", names[0], "b", names[1]]


def test_western_text_needs_no_option(save):
    names = [
        "Hämäläinen",
        "Conceição",
        "Größe",
        "“I’m à l’été”",
        "€€€€",
        "äöü",
        "«\xa0Été\xa0»",
        "Þórður",
        "Šešelj",
    ]
    network, _ = nw.read(
        save("edges.csv", ("source,target\n" + "".join(f"a,{n}\n" for n in names)).encode("cp1252"))
    )
    assert list(network.ids) == ["a", *names]
    assert "encoding=" in " ".join(str(network.reading).split())


def test_unpacking_stops_at_the_limit(save, monkeypatch):
    monkeypatch.setattr(files, "FREE_EXPANSION", 10_000)
    with pytest.raises(nw.InputError, match="unpacks to over 500 times"):
        nw.read(save("edges.csv.gz", gzip.compress(b"a" * 2_000_000)))


@pytest.mark.parametrize("name", ["cut.csv.gz", "cut.parquet", "cut.xlsx"])
def test_a_truncated_binary_file_is_refused(tmp_path, name):
    frame, path = pd.DataFrame({"source": range(500), "target": range(1, 501)}), tmp_path / name
    {"gz": frame.to_csv, "parquet": frame.to_parquet, "xlsx": frame.to_excel}[name.rpartition(".")[2]](path)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(nw.InputError, match=f"{name}.*again"):
        nw.read(path)


def test_a_misspelt_file_name_gets_a_hint(save):
    with pytest.raises(nw.InputError, match=r"no such file. Did you mean 'edges.csv'"):
        nw.read(save("edges.csv", EDGES).with_name("egdes.csv"))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("column", [0, 1, 2])
@pytest.mark.parametrize("apart", [1, 2, 200])
def test_two_stray_quotes_do_not_swallow_the_rows_between(save, separator, column, apart):
    rows = [[f"n{at}", "tall", "xy"[at % 2]] for at in range(300)]
    rows[20][column] = '"' + rows[20][column]
    rows[20 + apart][column] += '"'
    content = "\n".join(map(separator.join, [["id", "note", "kind"], *rows]))
    with pytest.raises(nw.InputError, match=f"line 22: a quote opens a cell that runs to line {22 + apart}"):
        nw.read(save("nodes.csv", content), target="kind")


def test_cells_of_several_lines_are_still_read(save):
    notes = ["12 Main St, Flat 4\nLeeds, UK", "one", "Dear Ann,\nthanks, and\nbye, Bo"]
    table = pd.DataFrame({"id": ["n1", "n2", "n3"], "note": notes, "kind": "x"})
    network, _ = nw.read(save("nodes.csv", table.to_csv(index=False)), target="kind")
    assert network.features.table["note"].tolist() == notes


def test_a_long_cell_is_read_and_the_csv_modules_limit_stays(save):
    before = csv.field_size_limit()
    network, _ = nw.read(
        save("nodes.csv", f'id, note, kind\na, "{"so, " * 50_000}", x\nb, no, y\n'), target="kind"
    )
    assert len(network.features.table["note"][0]) == 199_999
    assert csv.field_size_limit() == before < 200_000
