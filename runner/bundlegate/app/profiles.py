"""Works out the model profile and the caps from options, settings and the environment."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from bundlegate.app.workspace import Workspace
from bundlegate.app.workspace_base import AnyPath
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.json_errors import explain
from bundlegate.base.json_file import read_json
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.formats.announcement import Caps
from bundlegate.formats.profile import BUILT_IN, ModelMap, Profile, may_carry_a_key
from bundlegate.formats.settings import SETTINGS_FILE, Settings

MODEL_MAP = "BUNDLEGATE_MODEL_MAP"


class ModelChoice(NamedTuple):
    """The caller's choice of model. Whatever is None comes from the settings."""

    profile: str | None = None
    base_url: str | None = None
    model: str | None = None
    scripted_replies: AnyPath | None = None
    mcp_config: AnyPath | None = None

    def refuse_unused(self, from_mandate: bool) -> None:
        """Refuse a choice that the run would ignore, since it asks no model or a scripted one."""
        if from_mandate:
            unused, beside = list(self._fields), "from_mandate"
        else:
            unused = ["profile", "base_url", "model"] if self.scripted_replies else []
            beside = "scripted_replies"
        for name in unused:
            if getattr(self, name) is not None:
                raise UsageError(f"{name} cannot go with {beside}")


def caps_of(settings: Settings, **flags: int | None) -> Caps:
    """Work out a run's limits. Those that the caller gives win over the settings."""
    for cap, value in flags.items():
        if value is not None and (type(value) is not int or value < 1):
            raise UsageError(f"{cap} must be a whole number above zero, not {value!r}")
    configured = {cap: getattr(settings.run, cap) for cap in Caps.model_fields}
    given = {cap: flags.get(cap) or value for cap, value in configured.items()}
    try:
        return Caps(**{cap: value for cap, value in given.items() if value is not None})
    except ValidationError as error:
        problems = (f"{SETTINGS_FILE}: run.{why}" for _, why in explain(error, Caps))
        raise Refusal("\n".join(problems)) from None


def profile_of(workspace: Workspace, choice: ModelChoice) -> Profile:
    """Assemble a profile. The choice wins over the model map, which wins over the settings."""
    settings = workspace.settings
    name = choice.profile or settings.run.profile
    values = {**_configured(name, settings), "name": name}
    if mapped := _mapped_models(workspace, name):
        values |= {"model": mapped.pop("default"), "models": {}} if "default" in mapped else {}
        values["models"] = {**values.get("models", {}), **mapped}
    if choice.model is not None:
        values |= {"model": choice.model, "models": {}}
    own_address = values.get("base_url")
    if choice.base_url is not None:
        values["base_url"] = choice.base_url
    for key in ("base_url", "model"):
        if key not in values:
            flag = key.replace("_", "-")
            where = f"pass --{flag}, or set it under [profiles.{name}] in {SETTINGS_FILE}"
            raise Refusal(f"the profile '{name}' has no {key}: {where}")
    try:
        profile = Profile.model_validate(values)
    except ValidationError as error:
        problems = (f"the profile '{name}': {why}" for _, why in explain(error, Profile))
        raise Refusal("\n".join(problems)) from None
    if profile.auth == "key" and not profile.api_key_env:
        raise Refusal(f"the profile '{name}' signs in with a key, but names no api_key_env")
    if profile.auth != "none" and not may_carry_a_key(profile.base_url):
        raise Refusal(f"the profile '{name}' would send its key over plain http; use https")
    if profile.auth != "none" and own_address and not _same_server(own_address, profile.base_url):
        raise Refusal(
            f"the profile '{name}' signs in at {own_address}, and its credential goes nowhere else."
            f" Give {profile.base_url} a profile of its own in {SETTINGS_FILE}"
        )
    return profile


def _same_server(first: object, second: object) -> bool:
    """Compare two addresses by scheme, host and port, which stand before the third slash."""
    return str(first).lower().split("/")[:3] == str(second).lower().split("/")[:3]


def _configured(name: str, settings: Settings) -> dict[str, Any]:
    known = [*BUILT_IN, *settings.profiles]
    if name not in known:
        hint = did_you_mean(name, known) or f" Profiles: {join_names(dict.fromkeys(known))}."
        raise Refusal(f"unknown profile '{name}'.{hint}")
    own = dict(settings.profiles.get(name, {}))
    parent = own.pop("extends", name if name in BUILT_IN else None)
    if parent is not None and parent not in list(BUILT_IN):
        raise Refusal(
            f"the profile '{name}' can extend only {join_names(BUILT_IN)}, not '{parent}'"
        )
    inherited = dict(BUILT_IN.get(parent, {}))
    if (address := inherited.get("base_url")) and not _same_server(
        address, own.get("base_url", address)
    ):
        inherited.pop("api_key_env", None)  # that key belongs to the address it came with
        inherited.pop("api", None)  # other servers may have only Chat Completions
    if "api_key_env" in own:
        inherited["auth"] = "key"
    if isinstance(own.get("parameters"), Mapping):
        own["parameters"] = {**inherited.get("parameters", {}), **own["parameters"]}
    return inherited | own


def _mapped_models(workspace: Workspace, name: str) -> dict[str, str]:
    """Read a profile's models from the model map, which may also name profiles unknown here."""
    path = workspace.environment.get(MODEL_MAP)
    if not path:
        return {}
    if not (workspace.trusted_root / path).is_file():
        raise Refusal(f"{MODEL_MAP} names {path}, which is no file")
    mapped = read_json((workspace.trusted_root / path), ModelMap).value.model_extra or {}
    return dict(mapped.get(name, {}))
