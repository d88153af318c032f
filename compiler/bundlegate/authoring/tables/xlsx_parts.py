"""Finds the parts of an XLSX file, and reads those that are laid over a sheet's cells."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import ZipFile

from bundlegate.authoring.tables.cell_formats import TextRun, marked_text
from bundlegate.authoring.tables.sheet import Sheet

_OBJECTS = {"comment": "comment", "pic": "image", "chart": "chart"}


class Part(NamedTuple):
    """A member of the archive that another refers to."""

    id: str
    kind: str
    member: str


def related_parts(archive: ZipFile, member: str) -> Iterator[Part]:
    folder, file = posixpath.split(member)
    for relation in fromstring(archive.read(f"{folder}/_rels/{file}.rels")):
        path = posixpath.normpath(posixpath.join("/", folder, relation.attrib["Target"]))
        yield Part(relation.attrib["Id"], posixpath.basename(relation.attrib["Type"]), path[1:])


def add_objects(sheet: Sheet, archive: ZipFile, member: str) -> None:
    """Keep the text boxes that are laid over a sheet, and count the rest."""
    # A sheet may have no such parts, and one that is damaged does not spoil its cells.
    with suppress(KeyError, ParseError):
        for part in related_parts(archive, member):
            if part.kind == "ctrlProp":
                sheet.left_out["form control"] += 1
            elif part.kind in ("comments", "drawing"):
                root = fromstring(archive.read(part.member))
                sheet.text_boxes += filter(None, map(_shape_text, root.iterfind(".//{*}txBody")))
                for tag, kind in _OBJECTS.items():
                    sheet.left_out[kind] += len(root.findall(f".//{{*}}{tag}"))


def _shape_text(body: Element) -> str:
    def run(it: Element) -> TextRun:
        look = next((font.attrib for font in it.iterfind("{*}rPr")), {})
        return TextRun(
            "\n" if it.tag.endswith("}br") else it.findtext("{*}t", ""),
            is_struck=look.get("strike", "noStrike") != "noStrike",
            is_raised=look.get("baseline", "0")[:1] not in "0-",
        )

    runs = [it for line in body.iterfind("{*}p") for it in (*map(run, line), TextRun("\n"))]
    return marked_text(runs) or "".join(it.text for it in runs).strip()
