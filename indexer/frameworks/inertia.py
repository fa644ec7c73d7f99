"""Find the pages of Inertia, which are components of Vue, Svelte or React, and the code that renders them."""

import re
from collections.abc import Iterator

from .rows import Offer, Use, file_stem
from .source import Call, Source
from .terms import text

_PAGE_FILE = re.compile(r"(?:^|/)[pP]ages/.*\.(?:vue|svelte|[jt]sx)$")
_DEFAULT_EXPORT = re.compile(rb"^export default (?:function )?(\w+)", re.MULTILINE)


def find_pages(source: Source) -> Iterator[Offer]:
    """Yield the page that a file is. That of React is the file's default export."""
    if _PAGE_FILE.search(source.path) and not source.is_test:
        export = _DEFAULT_EXPORT.search(source.data) if source.path.endswith("sx") else None
        named = (symbol for symbol in source.symbols if export and symbol.name == export[1].decode())
        component = next(named, None)
        yield Offer("page", text(file_stem(source.path)), component.line if component else 1, source.place(component))


def rendered_page(call: Call) -> Use | None:
    """Return the use in `Inertia::render("Users/Index")`, `inertia(…)`, `Route::inertia(…)` or `render inertia: …`."""
    if call.name == "inertia" or call.site.receiver.lower().endswith(("inertia", "inertia()")):
        name = call.term.at(1 if call.site.receiver == "Route" else 0).literal
    else:
        name = call.term.option_text("inertia") if b"inertia" in call.written_arguments else ""
    name = name.rpartition("::")[2]
    return Use("page", text(file_stem(name)), call.line, "template", name) if name else None
