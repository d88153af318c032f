"""Opens a workbook, and turns a reader's failure into a refusal."""

from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile
from zlib import error as BadCompression  # noqa: N812

from python_calamine import CalamineError

from bundlegate.authoring.source_file import open_office_file
from bundlegate.authoring.tables.table import Table
from bundlegate.authoring.tables.xlsx import read_xlsx
from bundlegate.base.errors import Refusal

SUFFIXES = (".xlsx", ".xlsm")

_DAMAGE = (
    BadCompression,
    BadZipFile,
    CalamineError,
    ExpatError,
    LookupError,
    ParseError,
    ValueError,
)


def read_workbook(name: str, content: bytes) -> list[Table]:
    try:
        return list(read_xlsx(name, content, open_office_file(name, content)))
    except _DAMAGE as error:
        raise Refusal(f"{name} cannot be read as a workbook ({error}); save it again") from None
