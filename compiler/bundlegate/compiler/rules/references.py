"""The rules for the reference bundles that a root index names."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bundlegate.base.phrases import join_names, pluralise
from bundlegate.formats.bundle import INDEX, Bundle, is_folder_name
from bundlegate.formats.findings import Fault, Finding


def check_references(
    bundle: Bundle, errors: Mapping[Path, Sequence[Finding]], searched: Sequence[str]
) -> Iterator[Fault]:
    """`errors` holds each bundle's own lint errors, by its root."""
    for name, position in bundle.named_references.items():
        rule, reference = "invalid-reference", bundle.references.get(name)
        if not is_folder_name(name):
            item = f"'{name}' in" if name else "An item of"
            message = f"{item} 'references' is not the name of a folder."
            hint = "Write 'references: [NAME]' with each bundle's folder name, and no path."
        elif reference is None:
            rule, places = "reference-missing", join_names(searched) or "the paths given"
            message = f"No bundle folder '{name}' was found in {places}."
            hint = "Correct the name, or set BUNDLEGATE_BUNDLE_ROOT to the folder that holds it."
        elif reference.kind != "reference" or reference.root == bundle.root:
            what = "this bundle itself" if reference.root == bundle.root else "a project"
            message = f"'{name}' is {what}, and no reference bundle."
            hint = "Move what projects share to a bundle without number files, and name that."
        elif found := errors.get(reference.root):
            message = f"'{name}' has {pluralise(len(found), 'lint error')}, so no run can read it."
            hint = f"Correct {found[0].path} first ({found[0].rule})."
        else:
            continue
        yield Fault(rule, INDEX, *position, message, hint)
