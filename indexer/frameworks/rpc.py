"""Find remote calls that have no URL: GraphQL, tRPC, gRPC and Connect, and the commands of Tauri and SignalR.

Socket.IO and Electron send named messages, which `messages.py` finds.
"""

import re
from collections.abc import Iterator

from ..facts import CALLABLE_KINDS, Symbol
from .rows import Offer, Row, Use
from .source import Source
from .terms import NOTHING, Term, text

_SCRIPTS = ("javascript", "typescript", "tsx", "vue", "svelte")
_OPERATION = re.compile(
    rb"(?:^|[`\"'])[ \t]*(?:query|mutation|subscription)\b\s*(\w*)\s*(?:\([^()]*\))?\s*\{", re.MULTILINE
)
_SELECTION_TOKEN = re.compile(rb"\([^()]*\)|#[^\n]*|\.\.\.\s*\w+|@\w+|\w+\s*:|\w+|[{}`]")
_HOLDER = re.compile(rb"(\w+)\s*(?::[^=\n]+)?=\s*(?:/\*.*?\*/\s*)?(?:gql|graphql)?\(?\s*$")
_GENERATED_HOOK = re.compile(r"use(\w+?)(?:Lazy|Suspense)?(?:Query|Mutation|Subscription)")
_OPERATION_CALLS = (
    "useQuery",
    "useLazyQuery",
    "useSuspenseQuery",
    "useMutation",
    "useSubscription",
    "query",
    "mutate",
    "request",
)
_CONSTANT_FIRST = re.compile(rb"\(\s*[A-Z]|\(\s*\{[^()]*\b(?:query|mutation|document):")
_RESOLVER_ANNOTATION = re.compile(r"(?:Dgs)?(Query|Mutation|Subscription)(Mapping)?|field|mutation")
_ROOT_OBJECT = re.compile(rb"\b(?:Query|Mutation|Subscription)(?::|\s*=)\s*(?=\{)")
_TYPED_RESOLVER = re.compile(rb"""(\w+)\s*:\s*[\w<]*(?:Query|Mutation|Subscription)Resolvers(?:<\w+>)?\[["'](\w+)""")
_PROCEDURE_LABEL = re.compile(rb"(\w+)\s*[:=]\s*[\w.]*(?:[pP]rocedure|[aA]uthed)\s*\.$")
_PROCEDURE_CALLS = (
    *_OPERATION_CALLS,
    "useInfiniteQuery",
    "queryOptions",
    "mutationOptions",
    "fetch",
    "prefetch",
    "subscribe",
)
_SERVER_SIDE_CALL = re.compile(rb"(?:\bapi|[cC]aller\w*)\.(\w+)\.(\w+)\(")
_STUB_CALL = re.compile(rb"(?:lient|tub)(?:\(\))?\s*(?:\.|->)\s*(\w+)\(")
_GRPC_SERVICE = re.compile(r"Servicer\b|ImplBase\b|(\w+)\.\1Base\b")
_GRPC_PARAMETERS = re.compile(r"\(\w+ context\.Context,\s+\w+ \*(?:\w+\.\w+|connect\.Request\[[\w.]+\]),?\s*\)")


def find(source: Source) -> Iterator[Row]:
    """Yield the remote calls of a file of code, and the definitions that answer them."""
    is_generated = source.holds(b"protoc-gen-")  # such a file holds only stubs
    if source.holds(b"gql", b"raphql", b"GraphQL"):
        yield from _operations(source)
    if source.language in _SCRIPTS:
        yield from _client_calls(source)
    if not is_generated and source.holds(b"grpc", b"Grpc", b"connect", b"_pb", b'pb"', b"pb.", b"ServiceClient"):
        yield from _stub_calls(source)
    if not source.is_test and not is_generated:
        yield from _resolvers(source)
        yield from _procedures(source)
        yield from _listed_procedures(source)
        yield from _services(source)


def find_in_schema(source: Source) -> Iterator[Row]:
    """Yield the operations of a GraphQL document."""
    if source.path.endswith((".graphql", ".gql")):
        yield from _operations(source)


def _camel(name: str) -> Term:
    """Return a name as a schema spells it: `createUser` for `create_user` and `CreateUser`."""
    joined = re.sub(r"(?<=\w)_([a-z])", lambda found: found[1].upper(), name)
    return text(joined[:1].lower() + joined[1:])


# GraphQL


def _operations(source: Source) -> Iterator[Row]:
    """Yield a use for each root field of an operation. Code names an operation by its own name or by its constant."""
    for operation in _OPERATION.finditer(source.data):
        holder = _HOLDER.search(source.data, max(0, operation.start() - 120), operation.start())
        names = [name.decode() for name in (operation[1], holder[1] if holder else b"") if name]
        for field in _root_fields(source.data, operation.end()):
            key, line = _camel(field[0].decode()), source.line_at(field.start())
            yield Use("graphql", key, line, "rpc")
            yield from (
                Offer("operation", _camel(name.removesuffix("Document")), line, key, "graphql") for name in names
            )


def _root_fields(data: bytes, start: int) -> Iterator[re.Match[bytes]]:
    depth = 1
    for token in _SELECTION_TOKEN.finditer(data, start):
        if token[0] == b"{":
            depth += 1
        elif token[0] == b"}":
            depth -= 1
        elif depth == 1 and re.fullmatch(rb"\w+", token[0]):
            yield token
        if depth == 0 or token[0] == b"`":
            return


def _client_calls(source: Source) -> Iterator[Use]:
    """Yield the calls that run a GraphQL operation or a tRPC procedure."""
    for call in source.calls_matching(_GENERATED_HOOK.fullmatch):
        if hook := _GENERATED_HOOK.fullmatch(call.name):
            yield Use("operation", _camel(hook[1]), call.line, "rpc")
    for call in source.calls(_PROCEDURE_CALLS):
        *routers, procedure = re.split(r"\s*\??\.\s*", call.site.receiver)
        names_constant = _CONSTANT_FIRST.match(call.written_arguments)
        document = call.term.option("query", "mutation", "document") or call.term.at(0) if names_constant else NOTHING
        if routers and re.search(r"(?i)trpc|^(api|client|utils|caller)$", routers[0]) and procedure.isidentifier():
            yield Use("procedure", text(procedure), call.line, "rpc", routers[-1])
        elif document.kind == "name" and document.last_name[:1].isupper():
            yield Use("operation", _camel(document.last_name.removesuffix("Document")), call.line, "rpc")

    for found in _SERVER_SIDE_CALL.finditer(source.data) if source.holds(b"trpc", b"aller") else ():
        router, procedure = found[1].decode(), found[2].decode()
        if procedure not in _PROCEDURE_CALLS:
            yield Use("procedure", text(procedure), source.line_at(found.start(2)), "rpc", f".{router}")


def _resolvers(source: Source) -> Iterator[Offer]:
    if not source.holds(b"Query", b"Mutation", b"mutationResolver", b"queryResolver"):
        return
    if source.holds(b"graphql", b"strawberry", b"ariadne", b"graphene"):
        for term, symbol in source.annotated(_RESOLVER_ANNOTATION):
            name = term.option_text("name", "field") or term.at(0).literal or symbol.name
            yield Offer("graphql", _camel(name), symbol.line, source.place(symbol))
    if source.holds(b"graphene", b"Resolver) ", b"Types::"):
        for symbol in source.symbols:
            if symbol.kind == "method" and re.search(r"(?i)(query|mutation)(resolver|type)?\.", symbol.qualified):
                yield Offer("graphql", _camel(symbol.name.removeprefix("resolve_")), symbol.line, source.place(symbol))
    if source.language in _SCRIPTS:
        yield from _script_resolvers(source)


def _script_resolvers(source: Source) -> Iterator[Offer]:
    """Yield the members of `Query: {…}` and `Mutation: {…}`, and the functions that are typed as one of them."""
    for found in _TYPED_RESOLVER.finditer(source.data) if source.holds(b"Resolvers") else ():
        target = Term("name", found[1].decode(), found.end())
        yield Offer("graphql", _camel(found[2].decode()), source.line_at(found.start()), target)
    for found in _ROOT_OBJECT.finditer(source.data):
        for item in source.reader.expression(found.end()).items:
            value = item.parts[0] if item.kind == "pair" else item
            symbol = source.symbol_at(value.start) if value.kind == "function" else None
            if symbol or value.kind in ("name", "call"):
                name, target = (symbol.name, source.place(symbol)) if symbol else (item.text, value)
                yield Offer("graphql", _camel(name), source.line_at(item.start), target)


# tRPC


def _procedures(source: Source) -> Iterator[Offer]:
    for call in source.calls(("query", "mutation", "subscription")) if source.holds(b"rocedure", b"uthed") else ():
        first = [call, *call.earlier()][-1]
        if label := _PROCEDURE_LABEL.search(source.data, max(0, first.start - 120), first.start):
            name, around = label[1].decode(), source.symbol_at(call.start)
            target = source.place(around) if around and around.name == name else call.term.at(0)
            routers = around.qualified if around else ""
            yield Offer("procedure", text(name), source.line_at(label.start()), target, routers)


def _listed_procedures(source: Source) -> Iterator[Offer]:
    """Yield the procedures that are defined apart from their router, as in `router({ get: getBook })`."""
    for call in source.calls(("router", "createTRPCRouter", "createRouter")) if source.holds(b"trpc") else ():
        around = source.symbol_at(call.start)
        for item in call.term.at(0).items:
            value = item.parts[0] if item.kind == "pair" else NOTHING
            if value.kind == "name" and value.text != item.text and not value.text.endswith("Router"):
                line = source.line_at(value.start)
                yield Offer("procedure", text(item.text), line, value, around.qualified if around else "")


# gRPC, Tauri and SignalR


def _stub_calls(source: Source) -> Iterator[Use]:
    if source.holds(b"lient", b"tub"):
        for call in source.calls({found[1].decode() for found in _STUB_CALL.finditer(source.data)}):
            if call.site.receiver.endswith(("lient", "tub", "lient()")):
                yield Use("service", _camel(call.name.removesuffix("Async")), call.line, "rpc")


def _services(source: Source) -> Iterator[Offer]:
    if source.holds(b"tauri"):
        for _, symbol in source.annotated(re.compile("command")):
            yield Offer("message", text(symbol.name), symbol.line, source.place(symbol), "command")
    if source.holds(b"Servicer", b"ImplBase", b"Grpc", b": Hub", b"Unimplemented", b"connect.Request", b"pb."):
        for symbol in source.symbols:
            if symbol.kind in CALLABLE_KINDS and not symbol.abstract:
                yield from _service_method(source, symbol)


def _service_method(source: Source, method: Symbol) -> Iterator[Offer]:
    owner = source.owner(method)
    head = source.head(owner) if owner else ""
    if re.search(r": Hub\b", head):
        yield Offer("message", text(method.name), method.line, source.place(method), "command")
    elif _GRPC_SERVICE.search(head) or (
        method.kind == "method" and _GRPC_PARAMETERS.fullmatch(source.scope_rows[method.number].params or "")
    ):
        detail = "connect" if "connect.Request" in source.head(method) else ""
        yield Offer("service", _camel(method.name), method.line, source.place(method), detail)
