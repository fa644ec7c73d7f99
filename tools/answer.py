"""Hand a call to its tool, and pack what the tool drafts."""

from collections.abc import Mapping
from typing import Any

from ..indexer.config import MAX_BUDGET, Config
from ..indexer.index import IndexState
from ..indexer.packages import PackageIndexes, ProjectPackages
from .packing.pack import Draft, Reply, pack
from .request import Request

_TOKENS_PER_TARGET = 2000


def default_budget(config: Config, arguments: Mapping[str, Any]) -> int:
    """Return the budget of a call that gives none. A list of targets gets more, since a cut costs another turn."""
    if config.sets_budget:
        return config.budget
    return min(max(config.budget, _TOKENS_PER_TARGET * len(arguments.get("target", ()))), MAX_BUDGET)


def answer(
    project: IndexState, tool: str, budget: int, scope: str, arguments: Mapping[str, Any], indexes: PackageIndexes
) -> Reply:
    packages = ProjectPackages(project.view, indexes) if project.config.dependencies else None
    request = Request(project.view, project.graph, project.config, budget, scope, packages)
    if arguments.get("tests_only"):
        from .changes import list_tests

        return list_tests(request, arguments, project.lacking)
    draft = _draft(request, tool, arguments)
    timed_out = "the search ran out of time; narrow it with `path`" if project.view.timed_out else ""
    return pack(draft, budget, project.lacking or timed_out)


def _draft(request: Request, tool: str, arguments: Mapping[str, Any]) -> Draft:
    # Each tool is imported when it is used: a command line pays for every module that it loads.
    if tool == "explore":
        from .explore import explore

        return explore(request, arguments["target"], arguments.get("show", "source"), arguments.get("offset", 0))
    query, mode = arguments.get("query", ""), arguments.get("mode", "")
    if arguments.get("task"):
        from .ledger.task import task_pack

        return task_pack(request, arguments["task"], query)
    if mode == "handover" and "pre_fix" not in arguments:
        from .ledger.handover import handover

        return handover(request)
    from .ledger.rules import with_rules

    if tool == "detect_changes" or mode == "review" or "pre_fix" in arguments:
        from .changes import detect_changes

        return with_rules(request, detect_changes(request, arguments))
    from .context import context

    draft = context(
        request, query, mode, explain=arguments.get("explain", False), unasked=arguments.get("unasked", False)
    )
    return draft if mode == "map" else with_rules(request, draft)
