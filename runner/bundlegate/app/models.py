"""Connects to the chosen model, or loads scripted replies, and to any MCP servers."""

import asyncio
from typing import TYPE_CHECKING

from bundlegate.app.events import ModelProgress
from bundlegate.app.profiles import ModelChoice, profile_of
from bundlegate.app.workspace import Workspace
from bundlegate.base.extras import need_extra
from bundlegate.base.json_file import read_json
from bundlegate.base.phrases import pluralise
from bundlegate.formats.mcp_config import McpConfig, McpServer
from bundlegate.formats.profile import RUN_ROLES, Profile, Role
from bundlegate.formats.script import Script
from bundlegate.llm.budget import Budget
from bundlegate.llm.chat import ProviderFailure, excerpt
from bundlegate.llm.client import Models
from bundlegate.llm.scripted import Scripted
from bundlegate.llm.tokens import window_of

if TYPE_CHECKING:
    from bundlegate.llm.endpoint import Key
    from bundlegate.llm.mcp_client import McpTools

ENTRA_SCOPE = "https://ai.azure.com/.default"


async def open_models(
    workspace: Workspace, choice: ModelChoice, max_tokens: int, roles: tuple[Role, ...] = RUN_ROLES
) -> Models:
    """Make the models ready to be asked. A server may be asked for its window, at no cost."""
    mcp_tools, budget = open_mcp_tools(workspace, choice), Budget(max_tokens)
    if choice.scripted_replies:
        script = read_json(workspace.trusted_root / choice.scripted_replies, Script).value
        models = Scripted(script).models(budget)
    else:
        models = await live_models(workspace, profile_of(workspace, choice), budget, roles)
    models.mcp_tools = mcp_tools
    models.on_progress = lambda text: workspace.emit(ModelProgress(text))
    return models


def report_unused_replies(workspace: Workspace, models: Models | None) -> None:
    if models and isinstance(models.transport, Scripted):
        for role, left in models.transport.unused.items():
            replies = pluralise(left, "scripted reply", "scripted replies")
            workspace.notify(f"{replies} of the {role} went unused")


async def live_models(
    workspace: Workspace, profile: Profile, budget: Budget, roles: tuple[Role, ...] = RUN_ROLES
) -> Models:
    key = key_of(workspace, profile)
    from bundlegate.llm.endpoint import Endpoint
    from bundlegate.llm.probe import ServerFacts, probe

    endpoint = Endpoint(profile, key)

    facts = ServerFacts()
    if profile.ask_for_window:
        with workspace.step(f"Asking {profile.base_url} for its window"):
            async with endpoint.connected():
                facts = await probe(endpoint, profile.model_names(roles))
    for key_name in ("bounded_schemas", "small_model"):
        if getattr(profile, key_name) is None:
            profile = profile.model_copy(update={key_name: facts.is_llama_cpp})
    return Models(profile, endpoint, budget, window_of(profile, facts.window))


def key_of(workspace: Workspace, profile: Profile) -> "Key | None":
    if profile.auth == "entra":
        return _entra_token()
    if profile.auth == "none":
        return None
    key = workspace.credential(
        profile.api_key_env or "", f"the profile '{profile.name}'", must_be_ascii=True
    )

    async def fixed() -> str:
        return key

    return fixed


def mcp_servers(workspace: Workspace, choice: ModelChoice) -> tuple[McpServer, ...]:
    if choice.mcp_config is None:
        return ()
    servers = read_json(workspace.trusted_root / choice.mcp_config, McpConfig).value.servers
    need_extra("mcp", "--mcp-config", "mcp")
    return servers


def open_mcp_tools(workspace: Workspace, choice: ModelChoice) -> "McpTools | None":
    if not (servers := mcp_servers(workspace, choice)):
        return None
    credentials = {
        server.name: workspace.credential(
            server.credential_env, f"the MCP server '{server.name}'", must_be_ascii=True
        )
        for server in servers
        if server.credential_env
    }
    from bundlegate.llm.mcp_client import McpTools

    return McpTools(servers, credentials, workspace.trusted_root)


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
