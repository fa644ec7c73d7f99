"""What the containers of standard libraries hand back. Their methods are named alike in all languages."""

import re

from ...languages.shared.base import words
from .meanings import Foreign, Value, either

STRING = Foreign("String")
UNKNOWN_TYPES = words("Any any object Object unknown never var auto dynamic _ TypeVar")
NULLS = words("None null nil undefined void")
WRAPPERS = words("Promise PromiseLike Awaitable Future Task Option Result Optional optional unique_ptr shared_ptr")

_MAPPING = re.compile(r"(map|mapping|dict|dictionary|record|table)$", re.IGNORECASE)
_ELEMENT = words("""get pop popleft shift at find first last next peek poll remove take getFirst getLast getOrDefault
    setdefault computeIfAbsent get_mut pop_front pop_back last_mut first_mut orElse orElseThrow Load""")
_UNWRAPS = words("unwrap expect unwrap_or unwrap_or_else unwrap_or_default")
SAME = _UNWRAPS | words("""clone copy to_owned as_ref as_mut as_deref borrow borrow_mut lock read write iter iter_mut
    into_iter iterator stream filter slice concat sort sorted reverse rev skip cloned copied peekable drain ok ok_or
    ok_or_else map_err context with_context as_slice to_vec""")
# Functions whose result is their first argument, or a collection of its elements.
_PASSES_ON = words("""copy deepcopy replace reversed sorted list tuple set frozenset iter append requireNonNull
    checkNotNull freeze Some Ok""")
# Functions that can return any object of the caller's.
_HANDS_BACK = re.compile(
    r"_*(get|pop|load|next|find|first|last|min|max|choice|resolve|assign|create|use[A-Z]|mock|partial|import|"
    r"reduce|result|run|wait|require|inject|from|into|parse|collect|default|map$)"
)


def base_name(value: Foreign) -> str:
    return value.name.rpartition(".")[2]


def listing(*items: Value) -> Foreign:
    return Foreign("list", items)


def is_mapping(value: Foreign) -> bool:
    return len(value.arguments) == 2 and _MAPPING.search(value.name) is not None


def is_callback(value: Foreign) -> bool:
    """A function type whose arguments are those of its parameters: `Consumer<Request>`."""
    return value.name.endswith(("Consumer", "Function", "Predicate", "Operator"))


def element(value: Foreign) -> Value:
    """What indexing gives."""
    if base_name(value).lower() == "tuple":
        return either(value.arguments)
    return value.arguments[is_mapping(value)] if value.arguments else None


def unwrapped(value: Value) -> Value:
    """What `await` and `?` give."""
    return element(value) if isinstance(value, Foreign) and base_name(value) in WRAPPERS else value


def passes_on(function: Foreign) -> bool:
    return base_name(function) in _PASSES_ON and not (
        isinstance(function.receiver, Foreign) and function.receiver.arguments
    )


def returned(function: Foreign) -> Value:
    """The result of calling a library's function or method."""
    name, receiver = base_name(function), function.receiver
    if receiver is not None and not isinstance(receiver, Foreign):
        return receiver if name in SAME else None
    if receiver and receiver.arguments:
        if name in _UNWRAPS:
            return unwrapped(receiver)
        if name in _ELEMENT:
            return element(receiver)
        if is_mapping(receiver) and name in ("items", "entries", "iter", "iter_mut", "into_iter"):
            return listing(Foreign("tuple", receiver.arguments))
        if name in ("values", "values_mut", "keys", "keySet"):
            return listing(receiver.arguments[0] if name.startswith("key") else element(receiver))
        if name == "enumerate":
            return listing(Foreign("tuple", (None, element(receiver))))
        if name in ("getKey", "getValue"):
            return receiver.arguments[-(name == "getValue")]
        if name == "entrySet":
            return listing(Foreign("Entry", receiver.arguments))
        return receiver if name in SAME else None
    if receiver and name in ("new", "from", "default", "of") and base_name(receiver)[:1].isupper():
        return Foreign(receiver.name, (None,))
    if name[:1].isupper() and not receiver:
        return Foreign(function.name, function.arguments)
    return None if name in _ELEMENT or _HANDS_BACK.match(name) else Foreign("")
