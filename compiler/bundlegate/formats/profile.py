"""Model profiles: the address, model and settings of each provider."""

from collections.abc import Mapping
from decimal import Decimal
from ipaddress import ip_address
from math import ceil
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt

from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.record import Amount, Record, Text

Role = Literal["proposer", "checker", "manager", "navigator", "hypothesiser", "scorer", "drafter"]
ROLES: tuple[Role, ...] = get_args(Role)
RUN_ROLES: tuple[Role, ...] = ("proposer", "checker")

# The budget and the contacts rest on these, so no profile may set them.
_OWN_PARAMETERS = {
    *("model", "messages", "tools", "response_format", "stream", "n"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens"),
    *("input", "background", "conversation", "previous_response_id"),
}


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def may_carry_a_key(url: str) -> bool:
    return urlsplit(url).scheme == "https" or is_loopback(url)


def check_may_carry(url: str | None, credential_env: str | None) -> None:
    """Refuse a record that would send a credential over plain http to another machine."""
    if url and credential_env and not may_carry_a_key(url):
        raise MisplacedError("a credential is sent only over https, or to loopback", "url")


def _fit_to_announce(url: str) -> str:
    parts = urlsplit(url)
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("must hold no user, password or query, since addresses are recorded")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be a full address, such as http://127.0.0.1:8080/v1")
    if " " in url or not url.isprintable():
        raise ValueError("must hold no spaces")
    return url


def _not_our_own(parameters: Mapping[str, Any]) -> Mapping[str, Any]:
    if taken := sorted(_OWN_PARAMETERS & parameters.keys()):
        raise ValueError(f"'{taken[0]}' is set by bundlegate, and cannot be overridden")
    return parameters


Url = Annotated[Text, AfterValidator(_fit_to_announce)]
Parameters = Annotated[Mapping[str, Any], AfterValidator(_not_our_own)]


class Prices(Record):
    """What a million tokens cost."""

    input: Amount
    output: Amount
    currency: Text = "USD"

    def most_for(self, tokens: int) -> Decimal:
        cost = tokens * max(self.input, self.output) / 1_000_000
        return Decimal(ceil(cost * 100)) / 100


class Profile(Record):
    name: str
    base_url: Url
    api: Literal["chat", "responses"] = "chat"
    stream: bool = True
    auth: Literal["none", "key", "entra"] = "none"
    api_key_env: Text | None = None
    model: Text
    models: Mapping[Role, Text] = {}  # where a role has a model of its own
    context_window: PositiveInt | None = None
    ask_for_window: bool = True
    assumed_window: PositiveInt = 16_384
    max_output_tokens: PositiveInt = 4_096
    output_cap_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    bounded_schemas: bool | None = None  # None: only for Ollama and llama.cpp
    small_model: bool | None = None  # ask it narrow questions; None as above
    parameters: Parameters = Field(default={})
    tool_parameters: Parameters = Field(default={})  # added to requests that offer tools
    unset_parameters: tuple[Text, ...] = ()  # inherited ones that the server refuses
    concurrency: Annotated[int, Field(ge=1, le=64)] = 1
    timeout_seconds: PositiveFloat = 300  # of silence
    retries: NonNegativeInt | None = None  # None: two, and more while rate limited
    prices: Prices | None = None

    def model_of(self, role: Role) -> str:
        return self.models.get(role, self.model)

    def parameters_for(self, with_tools: bool) -> dict[str, Any]:
        """The parameters that the profile adds to a request."""
        added = {**self.parameters, **(self.tool_parameters if with_tools else {})}
        return {name: value for name, value in added.items() if name not in self.unset_parameters}

    def model_names(self, roles: tuple[Role, ...] = RUN_ROLES) -> list[str]:
        return list(dict.fromkeys(map(self.model_of, roles)))

    def contacts(self, roles: tuple[Role, ...] = RUN_ROLES) -> tuple[str, ...]:
        endpoint = f"{', '.join(self.model_names(roles))} at {self.base_url}"
        sign_in = ("Microsoft Entra, to sign in",) if self.auth == "entra" else ()
        return (endpoint, *sign_in)


class ModelMap(Record, extra="allow"):
    """The file that BUNDLEGATE_MODEL_MAP names: for each profile, a model by role."""

    __pydantic_extra__: dict[str, dict[Role | Literal["default"], Text]]


_HOSTED = {
    "api": "responses",  # current models cannot both reason and call tools on Chat Completions
    "auth": "key",
    "ask_for_window": False,
    "assumed_window": 128_000,
    "max_output_tokens": 8_000,  # reasoning counts as output
    "output_cap_parameter": "max_completion_tokens",
    "parameters": {"store": False},
    "concurrency": 4,
    "timeout_seconds": 180,
}
BUILT_IN: Mapping[str, Mapping[str, Any]] = {
    "local": {
        "base_url": "http://127.0.0.1:11434/v1",
        "model": "qwen3:4b-instruct",  # plain qwen3:4b cannot stop thinking
        "parameters": {"temperature": 0.2},  # Ollama would use 1.0
        "timeout_seconds": 900,  # a CPU is silent for minutes while it reads a long prompt
    },
    "openai": {
        **_HOSTED,
        "base_url": "https://api.openai.com/v1",
        "api_key_env": "OPENAI_API_KEY",
        "model": "gpt-6.1-terra",
    },
    # The address and the deployment's name are the organisation's own.
    "azure": {**_HOSTED, "api_key_env": "AZURE_OPENAI_API_KEY"},
}
