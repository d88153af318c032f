"""Checks that an optional dependency is installed before a command uses it."""

import shlex
import sys
from importlib.util import find_spec

from bundlegate.base.errors import Refusal


def need_extra(extra: str, purpose: str, *modules: str) -> None:
    """Refuse with the command that installs the extra, if one of its modules is absent."""
    if all(find_spec(name.partition(".")[0]) and find_spec(name) for name in modules):
        return
    from importlib.metadata import requires

    # The libraries by their own names: bundlegate is in no index, so its name may be anyone's.
    libraries = [
        requirement.partition(";")[0].strip()
        for requirement in requires("bundlegate") or ()
        if requirement.replace('"', "'").endswith(f"extra == '{extra}'")
    ]
    pip = [sys.executable, "-m", "pip", "install"]
    installer = pip if find_spec("pip") else ["uv", "pip", "install", "--python", sys.executable]
    raise Refusal(
        f"{purpose} needs the extra '{extra}'. Install it with:\n"
        f"  {shlex.join([*installer, *libraries])}"
    )
