"""Find how components reach each other without a call: their events, Vue's globals and React's contexts.

Invariant: a key holds the name of its component or context, so two that share a word are never joined.
"""

import posixpath
import re
from collections.abc import Iterator

from ..facts import CALLABLE_KINDS
from ..languages.shared.markup import component_name, tag_words
from .rows import Offer, Row, Use
from .source import Call, Source
from .terms import NOTHING, Term, text

_OWN_EMIT = re.compile(rb"""(?<![\w.$])(?:this\.|ctx\.|context\.)?\$?emits?\(\s*["']([\w:-]+)["']""")
_OWN_DISPATCH = re.compile(rb"""(?<![\w.$])dispatch\(\s*["']([\w:-]+)["']""")
_OPENING_TAG = re.compile(rb"""<([A-Z]\w+|[a-z]\w*-[\w-]+)((?:"[^"]*+"|\{[^{}]*+\}|[^<>"{])*+)""")
_LISTENER = re.compile(rb"""\s(?:@|v-on:|on:)([\w:-]+)[\w.|]*=["{]\s*([\w$]+)\s*["}(]""")
_OUTPUT_LISTENER = re.compile(rb'\s\((\w+)\)="\s*(\w+)\(')
_PROVIDER = re.compile(rb"<(\w+)(?:\.Provider|(?<=Context))\s+value=\{")
_GLOBAL_PROPERTY = re.compile(rb"""\.(?:prototype|globalProperties)\.\$(\w+) = |\binject\(["'](\w+)["'], """)
_GLOBAL_CALL = re.compile(rb"(?:this\.|(?<![\w.$]))\$(\w+)\.(\w+)\(")
_TAKEN_FROM_HOOK = re.compile(rb"const \{([^{}]*+)\} =\s*(?:React\.)?use(\w*)\((\w*)")


def find_events(source: Source) -> Iterator[Row]:
    """Yield the events that a component sends to its parent, and those of its children that it listens to."""
    pattern = _OWN_DISPATCH if source.holds(b"createEventDispatcher") else _OWN_EMIT
    for found in pattern.finditer(source.data):
        key = _event_key(component_name(source.path), found[1])
        yield Use("component", key, source.line_at(found.start()), "event")
    functions = {symbol.name: symbol for symbol in source.symbols if symbol.kind in CALLABLE_KINDS}
    for tag in _OPENING_TAG.finditer(source.data):
        for found in _LISTENER.finditer(source.data, *tag.span(2)):
            if handler := functions.get(found[2].decode()):
                name, file = shown_component(source, tag[1].decode())
                key = _event_key(name, found[1])
                yield Offer("component", key, source.line_at(found.start(1)), source.place(handler), file)


def find_globals(source: Source) -> Iterator[Row]:
    """Yield the objects that Vue gives to every component, as in `Vue.prototype.$api = api`, and the calls on them."""
    may_give = source.holds(b"prototype.$", b"globalProperties.$") or "plugins/" in source.path
    for found in _GLOBAL_PROPERTY.finditer(source.data) if may_give and not source.is_test else ():
        name, value = text((found[1] or found[2]).decode()), source.reader.expression(found.end())
        yield Offer("global", name, source.line_at(found.start()), value)
    for found in _GLOBAL_CALL.finditer(source.data) if source.language == "vue" else ():
        line = source.line_at(found.start())
        yield Use("member of global", text(found[2].decode()), line, "context", found[1].decode())


def is_own_event(source: Source, call: Call) -> bool:
    """Tell whether a call sends an event to the parent of its component, and not over a bus."""
    is_emit = call.name in ("emit", "emits", "$emit") and call.site.receiver in ("", "this", "ctx", "context")
    return is_emit and source.language == "vue"


def shown_component(source: Source, tag: str) -> tuple[str, str]:
    """Return the name of the component that a tag shows, and the end of its path if the script imports it."""
    name = component_name(tag)
    imports = source.scoped.imports if source.is_code else ()
    module = next((item.module for item in imports if item.local == name), "")
    if module.startswith("."):
        module = posixpath.normpath(posixpath.join(posixpath.dirname(source.path), module))
    return component_name(module) or name, re.sub(r"^[@~$]\w*/", "", module)


def name_in_nuxt(path: str) -> str:
    """Return the name under which Nuxt offers a component: `BaseButton` for `components/base/Button.vue`, or ""."""
    _, components, below = f"/{path}".rpartition("/components/")
    if not components or not path.endswith(".vue"):
        return ""
    *folders, file = below.split("/")
    before = [word for folder in folders for word in tag_words(component_name(folder))]
    own = [] if file.startswith("index.") else tag_words(component_name(file))
    # The words with which both the folders end and the file starts are written once.
    repeated = max((count for count in range(1, len(own) + 1) if before[-count:] == own[:count]), default=0)
    return "".join(word.title() for word in (*before, *own[repeated:]))


def find_outputs(source: Source) -> Iterator[Use]:
    """Yield the events that a component of Angular sends to its parent."""
    for term, component in source.annotated(re.compile("Component")):
        name = component_name(term.option_text("selector"))
        for call in source.calls(("emit",)):
            owner, _, output = call.site.receiver.partition(".")
            if name and owner == "this" and component.start <= call.line <= component.end:
                yield Use("output", _event_key(name, output.encode()), call.line, "event")


def output_listeners(source: Source, markup: bytes) -> Iterator[Offer]:
    """Yield the listeners in a template of Angular. Each names a method of the template's own component."""
    for tag in _OPENING_TAG.finditer(markup):
        for found in _OUTPUT_LISTENER.finditer(markup, *tag.span(2)):
            key = _event_key(component_name(tag[1].decode()), found[1])
            yield Offer("output", key, source.line_at(found.start(1)), text(found[2].decode()), "member")


def _event_key(component: str, event: bytes) -> Term:
    """Return a key such as `UserForm@savedDraft`. Markup may spell the event `saved-draft`."""
    return text(component + "@" + re.sub(r"-(\w)", lambda found: found[1].upper(), event.decode()))


def find_contexts(source: Source) -> Iterator[Row]:
    """Yield the functions that a provider puts into a context, and the calls of those that a hook takes out."""
    for provider in _PROVIDER.finditer(source.data) if not source.is_test else ():
        for item in _provided(source, provider.end()).items:
            value = item.parts[0] if item.kind == "pair" else item
            if value.kind == "name":
                yield Offer("context", _context_key(provider[1], item.text), source.line_at(item.start), value)
    for taken in _TAKEN_FROM_HOOK.finditer(source.data):
        context = taken[3] if taken[2] in (b"", b"Context") else taken[2]
        names = [name for part in taken[1].decode(errors="replace").split(",") if len(name := part.strip()) > 2]
        for call in source.calls(names):
            if not call.site.receiver:
                yield Use("context", _context_key(context, call.name), call.line, "context")


def _provided(source: Source, start: int) -> Term:
    """Return the object in a provider's `value`, which may be held by a variable or made by `useMemo`."""
    value = source.followed(source.reader.expression(start))
    if value.kind == "call" and value.text == "useMemo" and value.at(0).kind == "function":
        return source.returned(source.scoped.scope_at(value.at(0).start)) or NOTHING
    return value


def _context_key(context: bytes, name: str) -> Term:
    """Return a key such as `Auth.login`, which is the same for `AuthContext` and for its hook `useAuth`."""
    return text(f"{context.decode().removesuffix('Context')}.{name}")
