"""The settings in `bundlegate.toml`. They are named tuples, to spare importing pydantic."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from bundlegate.base.errors import Refusal

SETTINGS_FILE = "bundlegate.toml"

RuleLevel = Literal["error", "warning", "off"]
Experts = Mapping[str, tuple[str, ...]]


class LintSettings(NamedTuple):
    strict: bool = False
    exclude: tuple[str, ...] = ()
    rules: Mapping[str, RuleLevel] = {}
    paths: Mapping[str, Mapping[str, RuleLevel]] = {}  # by pattern; the last that matches wins


class SiteSettings(NamedTuple):
    title: str = "bundlegate"
    language: Literal["en", "nb"] = "en"
    answer_keys: bool = False  # whether the site shows what a context set's answer key holds


class RunSettings(NamedTuple):
    profile: str = "local"
    max_rounds: int | None = None
    max_tokens: int | None = None
    top_k: int | None = None


class Settings(NamedTuple):
    roots: tuple[str, ...] = ("bundles", "contexts")
    lint: LintSettings = LintSettings()
    site: SiteSettings = SiteSettings()
    run: RunSettings = RunSettings()
    experts: Mapping[str, tuple[str, ...]] = {}  # by cost code prefix
    profiles: Mapping[str, Mapping[str, Any]] = {}  # checked as `Profile` by whatever uses a model


def parse_settings(name: str, content: bytes) -> Settings:
    import tomllib

    from pydantic import TypeAdapter, ValidationError

    from bundlegate.base.json_errors import explain

    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
        if isinstance(experts := table.get("experts"), dict):  # one name needs no brackets
            experts |= {prefix: [who] for prefix, who in experts.items() if type(who) is not list}
        return TypeAdapter(Settings).validate_python(table)
    except ValidationError as error:
        raise Refusal("\n".join(f"{name}: {why}" for _, why in explain(error, Settings))) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"{name} is not valid TOML in UTF-8: {error}") from None
