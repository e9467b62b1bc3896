import errno
import tempfile
import zipfile

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import nodewise as nw
from nodewise.cli.main import main
from nodewise.io.write import workbook
from nodewise.io.write.tables import write_result

EDGES = [("a", "b"), ("b", "c"), ("c", "d")]


def excel(path, cells, merges=()):
    book = openpyxl.Workbook()
    for place, value in cells.items():
        book.active[place] = value
    for span in merges:
        book.active.merge_cells(span)
    book.save(path)
    return path


def open_document(path, rows):
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{rows}</table:table></office:spreadsheet></office:body>'
            "</office:document-content>",
        )
    return path


def cell(text, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'


def row(*cells, more=""):
    return f"<table:table-row {more}>{''.join(cells)}</table:table-row>"


def test_a_merged_cell_labels_every_row_that_it_spans(tmp_path):
    cells = {"C2": "Our teams", "C4": "id", "D4": "team", "D5": "x", "D8": "y"}
    cells |= {f"C{at}": node for at, node in enumerate("abcd", 5)}
    rows = row("<table:table-cell/>", more='table:number-rows-repeated="3"') + row(cell("id"), cell("team"))
    rows += row(cell("a"), cell("x", 'table:number-rows-spanned="2"'))
    rows += row(cell("b"), "<table:covered-table-cell/>") + row(cell("c")) + row(cell("d"), cell("y"))
    for path in (
        excel(tmp_path / "n.xlsx", cells, ["C2:D2", "D5:D6"]),
        open_document(tmp_path / "n.ods", rows),
    ):
        network, labels = nw.read(EDGES, path, "team")
        assert labels == {"a": "x", "b": "x", "d": "y"}
        assert "1 merged cell" in " ".join(str(network.reading).split())


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_loaded(tmp_path):
    gap = row("<table:table-cell/>", more='table:number-rows-repeated="1048574"')
    far = row('<table:table-cell table:number-columns-repeated="89"/>', cell("x"))
    for path in (
        excel(tmp_path / "e.xlsx", {"A1": "a", "B1": "b", "CL1048576": "x"}),
        open_document(tmp_path / "e.ods", row(cell("a"), cell("b")) + gap + far),
    ):
        with pytest.raises(nw.InputError, match="row 1,048,576, column 90"):
            nw.read(path)


def test_empty_rows_and_empty_formatted_cells_are_no_obstacle(tmp_path):
    path = excel(tmp_path / "e.xlsx", {"A1": "a", "B1": "b", "A50000": "b", "B50000": "c"})
    book = openpyxl.load_workbook(path)
    book.active["XFD1048576"].number_format = "0.0"
    book.save(path)
    assert list(nw.read(path)[0].ids) == ["a", "b", "c"]


def test_excels_rows_are_counted_before_the_fit(save, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "EXCEL_ROWS", 2)
    monkeypatch.setattr("nodewise.api.classify.classify", lambda *_, **__: pytest.fail("it was fitted"))
    files = save("e.csv", "a,b\nb,c\n"), "--labels", save("l.csv", "id,label\na,x\nc,y\n")
    run = CliRunner().invoke(main, ["classify", *map(str, files), "-o", str(tmp_path / "out.xlsx")])
    assert run.exit_code == 2
    assert "Excel holds 2 rows, and the result has 3" in run.output


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("step", ["worksheet.Worksheet.write_number", "packager.Packager._write_styles_file"])
def test_a_workbook_that_is_stopped_leaves_nothing_behind(tmp_path, monkeypatch, error, step):
    def stop(*_):
        raise error

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(f"xlsxwriter.{step}", stop)
    with pytest.raises(type(error)):
        write_result(pd.DataFrame({"id": ["a"], "score": [0.5]}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())
