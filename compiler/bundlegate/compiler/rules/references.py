"""The rules for the reference bundles that a root index names."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bundlegate.base.phrases import join_names, phrase
from bundlegate.formats.bundle import INDEX, Bundle, is_folder_name
from bundlegate.formats.findings import Fault, Finding


def check_references(
    bundle: Bundle, errors: Mapping[Path, Sequence[Finding]], searched: Sequence[str]
) -> Iterator[Fault]:
    """`errors` holds each bundle's own lint errors, by its root."""
    for name, position in bundle.named_references.items():
        rule, reference = "invalid-reference", bundle.references.get(name)
        if not is_folder_name(name):
            message = "An item of 'references' is not the name of a folder."
            hint = "Write 'references: [NAME]' with each bundle's folder name, and no path."
        elif reference is None:
            rule, places = "reference-missing", join_names(searched) or "."
            message = phrase(
                "No bundle folder '{name}' was found in {places}.", name=name, places=places
            )
            hint = (
                "Correct the name, or set BUNDLEGATE_BUNDLE_ROOT to the folder that holds the"
                " bundle."
            )
        elif reference.kind != "reference" or reference.root == bundle.root:
            message = phrase(
                "'{name}' is a project or this bundle itself, and no reference bundle.", name=name
            )
            hint = "Move what projects share to a bundle without number files, and name that."
        elif found := errors.get(reference.root):
            message = phrase("'{name}' has lint errors, so no run can read it.", name=name)
            hint = phrase("Start with {rule} in {path}.", rule=found[0].rule, path=found[0].path)
        else:
            continue
        yield Fault(rule, INDEX, *position, message, hint)
