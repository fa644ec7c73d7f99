"""Answer one hook event of a coding agent.

Invariant: a reply adds text to the agent's context, or concerns a call of daypack's own tools. It never blocks a
prompt, denies anything or touches another tool.
A hook starts a process for each event, so the indexer is imported only once a prompt is known to need it and
no running server has answered.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

PLUGIN_PREFIX = "mcp__plugin_daypack_daypack__"
TOOL_PREFIXES = ("mcp__daypack__", PLUGIN_PREFIX)  # how Claude Code names the tools
CALLER_FOLDER = "caller_folder"  # an argument that the hook adds to a call, and that no model is told of
# Subagents do not get a server's instructions. This states facts, since models dismiss a hook that gives orders.
SUBAGENT_NOTE = (
    "daypack has a current index of this repository. Its `context` tool finds the code for a question or key words, "
    "and `explore` returns definitions, line ranges, callers and text matches, several in one call. "
    "The source that they quote is what is on disk now."
)
_PROMPT_EVENTS = ("UserPromptSubmit", "BeforeAgent")  # the second is Gemini CLI's
MAX_PROMPT_CHARACTERS = 20_000  # a longer prompt is mostly pasted material, which the agent already has
# Slash commands, `!` shell commands, and the tagged messages that a client sends in the user's name. A prompt that
# starts with a path, such as `/api/users fails`, is no command.
_NOT_A_QUESTION = re.compile(
    r"/[\w:-]+(\s|$)|!|<(task-notification|system-reminder|teammate-message|(local-)?command-[a-z]+|bash-[a-z]+)[\s>]"
)

Event = Mapping[str, Any]


def respond(event: Event, before_logging: Callable[[], None]) -> dict[str, Any] | None:
    """Return the client's JSON reply to an event, or None to stay silent.

    `before_logging` is called once a map is ready, and may end the process if it has come too late.
    """
    name = event["hook_event_name"]
    if name == "PreToolUse":
        output = _with_work_tree(event) | _permission(event)
    elif name == "SubagentStart":
        output = _as_context(SUBAGENT_NOTE, _map_for_event(event, before_logging))
    elif name in _PROMPT_EVENTS:
        output = _as_context(_map_for_event(event, before_logging))
    else:
        return None
    return {"hookSpecificOutput": {"hookEventName": name, **output}} if output else None


def _as_context(*texts: str) -> dict[str, Any]:
    text = "\n\n".join(text for text in texts if text)
    return {"additionalContext": text} if text else {}


def _with_work_tree(event: Event) -> dict[str, Any]:
    """Add the caller's work tree to a call of daypack's. A subagent can have its own, while it shares the server."""
    if not event["tool_name"].startswith(TOOL_PREFIXES):
        return {}
    folder = Path(event["cwd"])
    # Only a linked work tree or a submodule has a file named `.git`.
    if not any((parent / ".git").is_file() for parent in (folder, *folder.parents)):
        return {}
    return {"updatedInput": {**event["tool_input"], CALLER_FOLDER: str(folder)}}


def _permission(event: Event) -> dict[str, Any]:
    """Allow the plugin's read-only tools, since a plugin cannot add an allow rule. A user's deny rule still wins."""
    return {"permissionDecision": "allow"} if event["tool_name"].startswith(PLUGIN_PREFIX) else {}


def _is_question(prompt: str) -> bool:
    words = prompt.strip()
    return 0 < len(words) <= MAX_PROMPT_CHARACTERS and not _NOT_A_QUESTION.match(words)


def _map_for_event(event: Event, before_logging: Callable[[], None]) -> str:
    prompt = event.get("prompt")
    if not isinstance(prompt, str) or not _is_question(prompt):
        return ""
    from . import log
    from .relay.client import ask_server
    from .roots import project_at

    root = project_at(Path(event.get("cwd") or "."))
    if root is None:
        return ""
    prompt_id = given if isinstance(given := event.get("prompt_id"), str) else None
    relayed = ask_server(root, log.MAP, {"query": prompt}, flags={})
    if relayed is None:
        return _ask_for_map(root, prompt, prompt_id, before_logging) if _is_indexed(root) else ""
    if relayed.fields["text"]:
        before_logging()
        relayed.record(root, log.MAP, prompt_id)
    return relayed.fields["text"]


def _is_indexed(root: Path) -> bool:
    """Tell whether a first indexing of a project has finished."""
    from ..indexer.git import locate
    from ..indexer.storage import cache
    from ..indexer.storage.store import Store

    _, repository = locate(root) or (None, None)
    store = Store(cache.index_path(root, repository))
    if not store.path.exists():
        return False
    try:
        store.connect()
        return store.state().whole
    finally:
        store.close()


def _ask_for_map(root: Path, prompt: str, prompt_id: str | None, before_logging: Callable[[], None]) -> str:
    from .calls import Session

    with Session(root) as session:
        return session.offer_map(prompt, prompt_id, before_logging)
