"""Hand a call to its tool, and pack what the tool drafts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..indexer.config import MAX_BUDGET, Config
from ..indexer.errors import DaypackError
from ..indexer.index import IndexState
from ..indexer.packages import PackageIndexes, ProjectPackages
from .packing.pack import Draft, Reply, pack
from .request import Request
from .scope import Scope, describe_mismatch

_TOKENS_PER_TARGET = 2000


def default_budget(config: Config, arguments: Mapping[str, Any]) -> int:
    """Return the budget of a call that gives none. A list of targets gets more, since a cut costs another turn."""
    if config.sets_budget:
        return config.budget
    return min(max(config.budget, _TOKENS_PER_TARGET * len(arguments.get("target", ()))), MAX_BUDGET)


def answer(
    project: IndexState, tool: str, budget: int, scope: Scope, arguments: Mapping[str, Any], indexes: PackageIndexes
) -> Reply:
    packages = ProjectPackages(project.view, indexes) if project.config.dependencies else None
    request = Request(project.view, project.graph, project.config, budget, scope, packages)
    mismatch, has_files = _check_scope(request, tool, arguments)
    if arguments.get("tests_only"):
        from .changes import list_tests

        if mismatch:  # a test runner would take a notice for the name of a file
            raise DaypackError(mismatch)
        return list_tests(request, arguments, project.lacking)
    if has_files:
        draft = _draft(request, tool, arguments)
        draft = replace(draft, head="\n".join(filter(None, [mismatch, draft.head])))
    else:
        draft = Draft(f"{mismatch} Nothing was searched. Correct `path`, which starts at the root, or leave it out.")
    timed_out = "the search ran out of time; narrow it with `path`" if project.view.timed_out else ""
    return pack(draft, budget, project.lacking or timed_out)


def _check_scope(request: Request, tool: str, arguments: Mapping[str, Any]) -> tuple[str, bool]:
    """Return a notice if a part of the call's `path` matches no file, and whether there is anything to search."""
    root, paths = request.view.root, request.view.paths
    mismatch = describe_mismatch(root, request.scope, paths) if request.scope else ""
    if not mismatch:
        return "", True
    if _is_review(tool, arguments):
        from .changes.sides import compare_as_asked

        # A review may be narrowed to a file that is deleted, or that only another revision has.
        sides = compare_as_asked(request, arguments)
        changed = (path for pair in sides.pairs for path in (pair.old, pair.new) if path)
        paths = {*paths, *sides.new.paths, *changed}
        mismatch = describe_mismatch(root, request.scope, paths)
    # A plan can speak of files that are yet to be written, and the history of files that are gone.
    reads_plans = bool(arguments.get("task")) or arguments.get("mode") == "handover"
    return mismatch, reads_plans or any(map(request.covers, paths))


def _is_review(tool: str, arguments: Mapping[str, Any]) -> bool:
    return tool == "detect_changes" or arguments.get("mode") == "review" or "pre_fix" in arguments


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

    if _is_review(tool, arguments):
        from .changes import detect_changes

        return with_rules(request, detect_changes(request, arguments))
    from .context import context

    draft = context(
        request, query, mode, explain=arguments.get("explain", False), unasked=arguments.get("unasked", False)
    )
    return draft if mode == "map" else with_rules(request, draft)
