"""Opens a workbook with the reader for its format, and turns a reader's failure into a refusal."""

from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile
from zlib import error as BadCompression  # noqa: N812

from python_calamine import CalamineError

from bundlegate.authoring.source_file import open_office_file
from bundlegate.authoring.tables.ods import read_ods
from bundlegate.authoring.tables.table import Table
from bundlegate.authoring.tables.xlsx import read_xlsx
from bundlegate.base.errors import Refusal

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"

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
        if content.startswith(_XLS_SIGNATURE):
            from bundlegate.authoring.tables.xls import read_xls

            return list(read_xls(name, content))
        archive = open_office_file(name, content)
        if "content.xml" in archive.namelist():
            return list(read_ods(name, archive))
        return list(read_xlsx(name, content, archive))
    except _DAMAGE as error:
        raise Refusal(
            f"{name} cannot be read as a workbook ({error}); save it again, without a password"
        ) from None
