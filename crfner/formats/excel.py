"""Rows of an xlsx workbook. The libraries load only when one is read or written."""

import datetime
import re
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO

from crfner.atomic import StrPath
from crfner.errors import CrfnerError
from crfner.progress import log

SUFFIXES = (".xlsx", ".xlsm")
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767

_PADDED = re.compile(r"0+(?:\.(0+))?")


def read(path: StrPath) -> Iterator[tuple[int, list[str]]]:
    """The number and cells of each row that is not blank, from the first visible sheet that has any."""
    with Path(path).open("rb") as file:
        try:
            yield from _read(file, path)
        except Exception as error:  # openpyxl passes on whatever zipfile and the XML parser raise
            raise CrfnerError(f"{path} is not a readable xlsx file. Save it again as xlsx or CSV.") from error


def _read(file: BinaryIO, path: StrPath) -> Iterator[tuple[int, list[str]]]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    with closing(workbook):
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        filled = [sheet for sheet in sheets if next(_rows(sheet), None)]
        if len(filled) > 1:
            log.warning(f"{path} has {len(filled)} sheets with data; only the first is read.")
        if filled:
            yield from _rows(filled[0])


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs record them wrongly
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = list(map(_shown, row))
        if any(map(str.strip, cells)):
            yield number, cells


def _shown(cell: Any) -> str:
    """A cell as text. A code stored as a number keeps the zeros that its format shows."""
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    if type(value) in (int, float) and (padded := _PADDED.fullmatch(cell.number_format or "")):
        shown = f"{value:0{len(padded[0])}.{len(padded[1] or '')}f}"
        if float(shown) == value:
            return shown
    return str(value)


def write(rows: Iterable[Sequence[Any]], file: BinaryIO, folder: Path, lost: Counter[str]) -> None:
    """Strings are stored as strings, never as formulas or links."""
    import xlsxwriter

    # Rows wait on disk beside the output, not in the system's temporary folder.
    with tempfile.TemporaryDirectory(prefix=".crfner-", dir=folder, ignore_cleanup_errors=True) as scratch:
        workbook = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        try:
            for number, row in enumerate(rows):
                _write_row(sheet, number, row, lost)
        finally:
            try:
                workbook.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise OSError(str(error)) from error


def _write_row(sheet: Any, number: int, row: Sequence[Any], lost: Counter[str]) -> None:
    if number >= MAX_ROWS or len(row) > MAX_COLUMNS:
        raise CrfnerError(f"A sheet holds {MAX_ROWS:,} rows of {MAX_COLUMNS:,} cells. Write CSV instead.")
    for column, value in enumerate(row):
        if isinstance(value, int | float) and abs(value) < 1e15:  # Excel keeps 15 digits
            sheet.write(number, column, value)
        elif value is not None and (text := str(value)):
            lost[f"ends of cells longer than {MAX_CELL_CHARACTERS:,} characters"] += (
                len(text) > MAX_CELL_CHARACTERS
            )
            sheet.write_string(number, column, text.encode("utf-8", "replace").decode())
