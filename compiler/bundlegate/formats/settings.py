"""The settings in `bundlegate.toml`. They are named tuples, to spare importing pydantic."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from bundlegate.base.errors import Refusal, refusing_as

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


class EconomicsSettings(NamedTuple):
    discount_rate: Decimal = Decimal("0.04")  # real; the Norwegian state's rate
    price_growth: Decimal = Decimal(0)  # real
    budget: Decimal | None = None
    currency: str | None = None  # to choose in; a budget such as "2m EUR" sets it
    goals: str | None = None  # a file, from the folder of the settings


class Settings(NamedTuple):
    roots: tuple[str, ...] = ("bundles", "contexts")
    lint: LintSettings = LintSettings()
    site: SiteSettings = SiteSettings()
    run: RunSettings = RunSettings()
    economics: EconomicsSettings = EconomicsSettings()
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
        if isinstance(economics := table.get("economics"), dict):
            _read_typed_budget(name, economics)
        settings = TypeAdapter(Settings).validate_python(table)
    except ValidationError as error:
        raise Refusal("\n".join(f"{name}: {why}" for _, why in explain(error, Settings))) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"{name} is not valid TOML in UTF-8: {error}") from None
    _check_economics(name, settings.economics)
    return settings


def _read_typed_budget(name: str, economics: dict[str, Any]) -> None:
    """Read a budget in quotes as `--budget` is read."""
    if isinstance(economics.get("budget"), str):
        from bundlegate.base.amounts import parse_amount

        with refusing_as(f"{name}: economics.budget"):
            economics["budget"], named = parse_amount(economics["budget"])
            if named and economics.setdefault("currency", named) != named:
                raise Refusal(f"it is in {named}, but the currency is {economics['currency']}")


def _check_economics(name: str, economics: EconomicsSettings) -> None:
    for key in ("discount_rate", "price_growth"):
        if not -1 < getattr(economics, key) < 1:
            raise Refusal(f"{name}: economics.{key}: must be between -1 and 1; write 4% as 0.04")
    if economics.budget is not None and economics.budget < 0:
        raise Refusal(f"{name}: economics.budget: must not be negative")
