"""From a choice of model to `Models` that are ready to be asked."""

import asyncio
import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from bundlegate.base.extras import need_extra
from bundlegate.base.json_file import read_json
from bundlegate.cli.options import refuse_flags
from bundlegate.cli.runs.profiles import ModelChoice, profile_of
from bundlegate.cli.terminal import progress, warn
from bundlegate.cli.workspace import credential
from bundlegate.formats.mcp_config import McpConfig, McpServer
from bundlegate.formats.profile import RUN_ROLES, Profile, Role
from bundlegate.formats.script import Script
from bundlegate.formats.settings import Settings
from bundlegate.llm.budget import Budget
from bundlegate.llm.chat import ProviderFailure, excerpt
from bundlegate.llm.client import Models
from bundlegate.llm.scripted import Scripted
from bundlegate.llm.window import window_of

if TYPE_CHECKING:
    from bundlegate.llm.endpoint import Key
    from bundlegate.llm.mcp_client import OutsideTools

ENTRA_SCOPE = "https://ai.azure.com/.default"


def model_choice(args: Namespace) -> ModelChoice:
    choice = ModelChoice(*(getattr(args, name, None) for name in ModelChoice._fields))
    if choice.scripted_replies:
        refuse_flags(args, "--scripted-replies", "profile", "base_url", "model")
    return choice


def open_models(
    choice: ModelChoice, settings: Settings, max_tokens: int, roles: tuple[Role, ...] = RUN_ROLES
) -> Models:
    """Every refusal comes first. Then a live server may be asked for its window, which is free."""
    outside = outside_tools(choice.mcp_config)
    if choice.scripted_replies:
        script = read_json(choice.scripted_replies, Script).value
        models = Scripted(script).models(Budget(max_tokens))
    else:
        models = live_models(profile_of(choice, settings), Budget(max_tokens), roles)
    models.outside = outside
    if models.mode == "live" or sys.stderr.isatty():
        models.on_progress = lambda step: warn(f"  {' '.join(step.split())}")
    return models


def live_models(profile: Profile, budget: Budget, roles: tuple[Role, ...] = RUN_ROLES) -> Models:
    key = key_of(profile)
    from bundlegate.llm.endpoint import Endpoint
    from bundlegate.llm.probe import ServerFacts, probe

    endpoint = Endpoint(profile, key)

    async def ask() -> ServerFacts:
        async with endpoint.connected():
            return await probe(endpoint, profile.model_names(roles))

    with progress(f"Asking {profile.base_url} for its window"):
        facts = asyncio.run(ask()) if profile.ask_for_window else ServerFacts()
    if profile.bounded_schemas is None:
        profile = profile.model_copy(update={"bounded_schemas": facts.takes_bounds})
    return Models(profile, endpoint, budget, window_of(profile, facts.window))


def key_of(profile: Profile) -> "Key | None":
    if profile.auth == "entra":
        return _entra_token()
    if profile.auth == "none":
        return None
    key = credential(profile.api_key_env or "", f"the profile '{profile.name}'", must_be_ascii=True)

    async def fixed() -> str:
        return key

    return fixed


def mcp_servers(path: Path | None) -> tuple[McpServer, ...]:
    if path is None:
        return ()
    servers = read_json(path, McpConfig).value.servers
    need_extra("mcp", "--mcp-config", "mcp")
    return servers


def outside_tools(path: Path | None) -> "OutsideTools | None":
    if not (servers := mcp_servers(path)):
        return None
    credentials = {
        server.name: credential(
            server.credential_env, f"the MCP server '{server.name}'", must_be_ascii=True
        )
        for server in servers
        if server.credential_env
    }
    from bundlegate.llm.mcp_client import OutsideTools

    return OutsideTools(servers, credentials)


def _entra_token() -> "Key":
    need_extra("azure", "signing in with Entra", "azure.identity")
    from azure.core.exceptions import AzureError
    from azure.identity import DefaultAzureCredential, get_bearer_token_provider

    provider = get_bearer_token_provider(DefaultAzureCredential(), ENTRA_SCOPE)

    async def token() -> str:
        try:
            return await asyncio.to_thread(provider)
        except AzureError as error:
            raise ProviderFailure(f"could not sign in with Entra: {excerpt(str(error))}") from None

    return token
