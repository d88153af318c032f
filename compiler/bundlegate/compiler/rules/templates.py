"""template-drift"""

from collections.abc import Callable, Iterator
from functools import cache

from bundlegate.base.text import canonical
from bundlegate.formats.bundle import Bundle
from bundlegate.formats.findings import Fault

# Takes a path from the repository's root. None if the repository holds no such file.
ReadTemplate = Callable[[str], bytes | None]


def check_templates(bundle: Bundle, read_template: ReadTemplate) -> Iterator[Fault]:
    @cache
    def hashes_of(template: str) -> set[str]:
        from hashlib import sha256

        content = read_template(template)
        # A checkout's line endings are no change to the template.
        forms = () if content is None else (content, canonical(template, content))
        return {sha256(form).hexdigest() for form in forms}

    for path, document in bundle.documents.items():
        fields = document.frontmatter if document.has_template and document.is_concept else None
        if not fields or not fields.derived_from:
            continue
        template, stamp = fields.derived_from
        if stamp.lower() in hashes_of(template):
            continue
        if hashes_of(template):
            message = f"The template {template} has changed since this concept was copied from it."
            hint = "Carry over what applies, then set 'sha256' to the template's new hash."
        else:
            message = f"The template {template} is not in this repository."
            hint = "Give its path from the repository's root, or remove 'derived_from'."
        yield Fault("template-drift", path, fields.lines["derived_from"], 1, message, hint)
