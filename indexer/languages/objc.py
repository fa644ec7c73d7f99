"""Objective-C: C with classes and messages. A method is named by the first word of its selector."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from ..text.repair import blank
from .c import C
from .java import accessor_names, field_names
from .shared.base import Captures, text_of, words
from .shared.common import child
from .shared.preprocessor import hide, preprocess
from .shared.project import Project
from .shared.stand_ins import argument_list

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.scopes import CallSite, Scope

_ARGUMENTS = rb"(?:\((?:[^()]|\([^()]*+\))*+\))?"
_ENUM_MACRO = re.compile(
    rb"(?P<head>\btypedef\s++(?:NS|CF)_(?:\w+_)?(?:ENUM|OPTIONS)\s*+\([\w ]++,\s*+)(?P<name>\w++)\s*+\)"
)
_ANNOTATIONS = (
    rb"\b(?:NS_(?:ASSUME|SWIFT|DESIGNATED|UNAVAILABLE|AVAILABLE|DEPRECATED|REQUIRES|NOESCAPE|REFINED|RETURNS|FORMAT)\w*+"
    rb"|API_\w++|UI_APPEARANCE_SELECTOR|DEPRECATED_\w++|__attribute__|__deprecated\w*+)" + _ARGUMENTS + rb"|"
    rb"\b(?:_Nullable|_Nonnull|__(?:nullable|nonnull|kindof|weak|strong|block|unused)|IBOutlet|IBInspectable)\b"
)
_TYPE_IN_BRACKETS = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_PARAMETER = re.compile(rf"(?P<keyword>\w*+)\s*+:\s*+(?P<type>{_TYPE_IN_BRACKETS})\s*+(?P<name>\w++)")
_INNERMOST_MESSAGE = re.compile(r"\[\s*+((?:new )?+[^\[\]\s]++)\s++(\w++)[^\[\]]*+\]")
_DEEPEST_MESSAGE = 6


def _as_calls(text: re.Match[str]) -> str:
    """Write `[[Cart shared] total:1]` as `Cart.shared().total()`, and `[[Cart alloc] init]` as `new Cart()`."""
    written = text[0]
    for _ in range(_DEEPEST_MESSAGE):
        written = _INNERMOST_MESSAGE.sub(r"\1.\2()", written)
    return re.sub(r"(\w++)\.(?:new\(\)|alloc\(\)(?:\.init\w*+\(\))?)", r"new \1()", written)


class ObjectiveC(C):
    grammar = "objc"
    queries = ("objc", "c")
    self_words = words("self")
    self_types = words("instancetype")
    super_words = words("super")
    implicit_self = overloads = True
    rewordings = (
        (r"^\w*:$", "?"),  # a keyword stands for its argument
        (r"(?s)\[.*", _as_calls),
        (_PARAMETER.pattern, lambda found: f"{found['type'][1:-1]} {found['name']},"),
        (r"^\(([^()]*)\)$", r"\1"),
        (r"\bid\s*<(\w+)>", r"\1"),
        (r"\b(nullable|nonnull)\b", " "),
        (r"^\s*id\b", "Any"),
        *C.rewordings,
    )

    def prepare(self, source: bytes) -> bytes:
        """Turn `typedef NS_ENUM(int, Name)` into `enum Name`, and hide the macros that only annotate."""
        source = _ENUM_MACRO.sub(_as_enum, source)
        return preprocess(hide(_ANNOTATIONS, source), macros=True)

    def complete(self, captures: Captures) -> Captures | None:
        if "_message" in captures:
            return _message(captures["_message"][0])
        if "_field" in captures:
            return _field(captures)
        if "def.method" in captures:
            return _method(captures)
        if "new" in captures:
            receiver = captures["receiver"][0]
            return {"new": [receiver]} if receiver.type == "identifier" else None
        return captures if "def.class" in captures else super().complete(captures)

    def admits(self, target: Scope, call: CallSite, caller: Scope) -> bool:
        """Match a message with the whole selector of a method. A call without a receiver is one of a function."""
        if target.kind not in ("method", "field"):
            return True
        if not call.receiver:
            return target.kind == "field"
        if target.kind == "field" or target.file.rules is not self:
            return True
        keywords = [found["keyword"] or target.name for found in _PARAMETER.finditer(target.params or "")]
        return keywords == [written.rstrip(": ") or target.name for written in call.arguments or ()]

    def reopens(self, scope: Scope) -> bool:
        """Treat a class's interface, implementation and categories as one type."""
        return scope.kind == "class"

    def private(self, scope: Scope) -> bool:
        return scope.kind not in ("class", "method") and super().private(scope)

    def written_names(self, project: Project, scope: Scope) -> Collection[str]:
        """Return the setter and the instance variable of a property."""
        is_property = scope.kind == "field" and scope.parent is not None and scope.parent.kind != "struct"
        return [*accessor_names(scope.name, ["set"]), f"_{scope.name}"] if is_property else ()

    def declared_names(self, written: str) -> Iterable[str]:
        return [written[1:]] if written.startswith("_") else field_names(written)


def _as_enum(macro: re.Match[bytes]) -> bytes:
    after_name = macro.string[macro.end("name") : macro.end()]
    return b"enum" + blank(macro["head"][len(b"enum") :]) + macro["name"] + blank(after_name)


def _message(message: Node) -> Captures | None:
    """Capture `[cart add:x count:1]` as a call of `add` whose arguments are the keywords `add:` and `count:`."""
    receiver, selector = message.child_by_field_name("receiver"), message.children_by_field_name("method")
    if not receiver or not selector or text_of(selector[0]) in ("alloc", "new"):
        return None
    colons = [word.next_sibling for word in selector]
    keywords = [
        argument_list(word, colon, ())
        for word, colon in zip(selector, colons, strict=True)
        if colon and colon.type == ":"
    ]
    # The list leaves out the closing bracket, so that a long message is still shortened to its own words.
    return {"call": selector[:1], "receiver": [receiver], "args": [argument_list(selector[0], selector[-1], keywords)]}


def _method(captures: Captures) -> Captures | None:
    method = captures["def.method"][0]
    name = child(method, "identifier")
    if not name:
        return None
    parameters = [part for part in method.children if part.type == "method_parameter"]
    returned = child(method, "method_type")
    return (
        captures
        | {"name": [name]}
        | ({"params": parameters} if parameters else {})
        | ({"type": [returned]} if returned else {})
    )


def _field(captures: Captures) -> Captures | None:
    """Capture the name and type of a property or an instance variable."""
    declaration = captures["_field"][0]
    declarator = name = child(declaration, "struct_declarator")
    while name and name.type.endswith("_declarator") and name.named_children:
        name = name.child_by_field_name("declarator") or name.named_children[0]
    written_type = [part for part in declaration.named_children if part.type != "struct_declarator"]
    if not declarator or not name or not written_type:
        return None
    return {"def.field": captures["def.field"], "name": [name], "type": written_type}
