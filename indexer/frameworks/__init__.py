"""The web frameworks whose routes are found. Each has a query file here; docs/languages.md lists the captures."""

from typing import NamedTuple


class Framework(NamedTuple):
    query: str  # the file's name, without `.scm`
    languages: str
    packages: str  # a project that uses it mentions one of these words
    words: str  # a file with its routes or mounts mentions one of these,
    pattern: str  # and holds this


FRAMEWORKS = (
    Framework(
        "express",  # and Hono, which is written alike
        "javascript typescript tsx",
        "express hono",
        "get post put patch delete options head all on use route basePath Hono Router",
        r"""\.(get|post|put|patch|delete|options|head|all)\(\s*(\[|['"`][/*$]|[\w.]+( \+.*)?,)"""
        r"""|\.(use|route|basePath)\(|\.on\(\s*\W+[A-Z]{3}|\b(Hono|Router)\b""",
    ),
    Framework(
        "flask",  # and FastAPI
        "python",
        "flask fastapi",
        "route get post put patch delete options head websocket api_route add_url_rule add_api_route Blueprint"
        " register_blueprint APIRouter include_router mount",
        r"@[\w.]+\.(\w*route|get|post|put|patch|delete|options|head|websocket)\(|add_(url_rule|api_route)|lueprint\("
        r"|APIRouter|include_router|\.mount\(",
    ),
    Framework("django", "python", "urlpatterns", "urlpatterns re_path urls", r"\b(path|re_path|url)\(\s*(_\()?r?['\"]"),
    Framework(
        "gin", "go", "gin", "GET POST PUT PATCH DELETE OPTIONS HEAD Any Group", r"\.([A-Z]{3,7}|Any|Group|Handle)\("
    ),
    Framework("axum", "rust", "axum", "route nest merge", r"\.(route|nest|merge)\("),
    Framework(
        "spring",
        "java",
        "springframework",
        "RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping",
        r"@\w+Mapping\b",
    ),
)
