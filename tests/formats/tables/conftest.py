import pytest
import xlsxwriter

from clinspan.formats.options import ReadOptions
from clinspan.formats.reading import read_notes


@pytest.fixture
def read_csv(tmp_path):
    def read(content, kind="csv", **options):
        path = tmp_path / f"notes.{kind}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_notes([path], ReadOptions(**options)))

    return read


@pytest.fixture
def workbook(tmp_path):
    """Save sheets of rows. A cell may be a pair of a value and a number format."""

    def save(**sheets):
        path = tmp_path / "notes.xlsx"
        with xlsxwriter.Workbook(path) as book:
            for title, rows in sheets.items():
                sheet = book.add_worksheet(title)
                for row, cells in enumerate(rows):
                    for column, cell in enumerate(cells):
                        value, shown_as = cell if isinstance(cell, tuple) else (cell, None)
                        if value == "#NAME?":
                            sheet.write_formula(row, column, "=-fever", None, value)
                        else:
                            sheet.write(row, column, value, shown_as and book.add_format({"num_format": shown_as}))
        return path

    return save
