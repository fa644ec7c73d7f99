"""Tell what the functions and containers of standard libraries return.

Invariant: this goes by names alone, which are alike in all languages. No library's source is read.
"""

import re

from ...languages.shared.base import words
from .meanings import SOME_LIBRARY_VALUE, Foreign, Value, either

STRING = Foreign("String")
INTEGER = Foreign("int")
UNKNOWN_TYPES = words("Any any object Object unknown never var auto dynamic _ TypeVar")
NULLS = words("None null nil undefined void")

_WRAPPER_TYPES = words(
    "Promise PromiseLike Awaitable Future Task Option Result Optional optional unique_ptr shared_ptr"
)
_MAPPING_TYPE = re.compile(r"(map|mapping|dict|dictionary|record|table)$", re.IGNORECASE)
_ELEMENT_METHODS = words("""get pop popleft shift at find first last next peek poll remove take getFirst getLast
    getOrDefault setdefault computeIfAbsent get_mut pop_front pop_back last_mut first_mut orElse orElseThrow Load""")
_UNWRAP_METHODS = words("unwrap expect unwrap_or unwrap_or_else unwrap_or_default")
# The result of these methods can be treated like their receiver.
SAME_TYPE_METHODS = _UNWRAP_METHODS | words("""clone copy to_owned as_ref as_mut as_deref borrow borrow_mut lock read
    write iter iter_mut into_iter iterator stream filter slice concat sort sorted reverse rev skip cloned copied
    peekable drain ok ok_or ok_or_else map_err context with_context as_slice to_vec into_inner""")
# The result of these functions is their first argument, or a collection of its elements.
_RETURN_FIRST_ARGUMENT = words("""copy deepcopy replace reversed sorted list tuple set frozenset iter append
    requireNonNull checkNotNull freeze Some Ok reactive shallowReactive markRaw toRaw $state $derived""")
# The result of these functions is an instance of the class that they are given, as an argument or a type argument.
LOCATORS = words("""inject app resolve make makeWith getBean ForeignKey OneToOneField get_object_or_404 GetService
    GetRequiredService GetRequiredKeyedService GetComponent AddComponent Resolve Deserialize DeserializeObject
    viewModel viewModels activityViewModels hiltViewModel koinViewModel koinInject""")
# Calling the result of these functions calls the function that they are given, or that their loader imports.
FUNCTION_WRAPPERS = words("""memo forwardRef observer useCallback debounce throttle memoize once assign lazy dynamic
    loadable defineAsyncComponent""")
# The result of these functions has the members that are written in their arguments.
STORE_MAKERS = words("""defineStore create createStore createWithEqualityFn defineComponent reactive observable
    makeAutoObservable pgTable mysqlTable sqliteTable""")
# The result of these functions is a `Ref` of their argument.
REFERENCE_MAKERS = words("ref shallowRef useRef createRef")
# These types keep a value of their type argument in one of these fields.
_REFERENCE_TYPES = words("""Ref ShallowRef ComputedRef RefObject MutableRefObject Lazy IOptions IOptionsSnapshot
    IOptionsMonitor StateFlow MutableStateFlow LiveData MutableLiveData BehaviorSubject""")
# These types hand out their content only through these methods.
CELL_TYPES = words("RefCell Mutex RwLock")
_CELL_METHODS = words("borrow borrow_mut lock read write try_lock blocking_lock get_mut into_inner take")
_REFERENCE_FIELDS = words("value Value current CurrentValue")
# Functions whose names start like this can return any object of the project.
_MAY_RETURN_ANYTHING = re.compile(
    r"_*(get|pop|load|next|find|first|last|min|max|choice|resolve|assign|create|use[A-Z]|mock|partial|import|"
    r"reduce|result|run|wait|require|inject|from|into|parse|collect|default|map$)"
)


def short_name(value: Foreign) -> str:
    """Return the part of a library's name after the last dot."""
    _, _, name = value.name.rpartition(".")
    return name


def list_of(item: Value) -> Foreign:
    """Return a list whose elements have this value."""
    return Foreign("list", (item,))


def tuple_of(*items: Value) -> Foreign:
    """Return a tuple of these values."""
    return Foreign("tuple", items)


def is_tuple(value: Foreign) -> bool:
    """Tell whether a value is a tuple."""
    return short_name(value).lower() == "tuple"


def is_mapping(value: Foreign) -> bool:
    """Tell whether a value is a mapping, whose type arguments are those of its keys and its values."""
    return len(value.arguments) == 2 and _MAPPING_TYPE.search(value.name) is not None


def is_callback(value: Foreign) -> bool:
    """Tell whether a type's arguments are the parameter types of a function, as in `Consumer<Request>`."""
    return value.name.endswith(("Consumer", "Function", "Predicate", "Operator"))


def referenced(container: Foreign, field: str) -> Value:
    """Return what a field such as `ref.value` holds, or None if the container has no such field."""
    is_reference = field in _REFERENCE_FIELDS and short_name(container) in _REFERENCE_TYPES
    return element(container) if is_reference else None


def element(container: Foreign) -> Value:
    """Return what indexing a container gives."""
    if is_tuple(container):
        return either(container.arguments)
    if is_mapping(container):
        _, value = container.arguments
        return value
    return container.arguments[0] if container.arguments else None


def unwrapped(value: Value) -> Value:
    """Return what `await` or `?` takes out of a promise, option or the like. Any other value is returned as it is."""
    if isinstance(value, Foreign) and short_name(value) in _WRAPPER_TYPES:
        return element(value)
    return value


def returns_first_argument(function: Foreign) -> bool:
    """Tell whether the result of a library's function can be treated like its first argument."""
    is_container_method = isinstance(function.receiver, Foreign) and bool(function.receiver.arguments)
    return short_name(function) in _RETURN_FIRST_ARGUMENT and not is_container_method


def depends_on_arguments(function: Foreign) -> bool:
    """Tell whether a library's function is known to hand back something of the project that it is given."""
    name = short_name(function)
    return name in LOCATORS or name in FUNCTION_WRAPPERS or function.name == "Promise.all"


def call_result(function: Foreign) -> Value:
    """Return the result of calling a library's function or method."""
    name, receiver = short_name(function), function.receiver
    if receiver is None:
        if name[:1].isupper():  # a constructor
            return Foreign(function.name, function.arguments)
    elif not isinstance(receiver, Foreign):
        return receiver if name in SAME_TYPE_METHODS else None
    elif receiver.arguments:
        return _container_method_result(receiver, name)
    elif name in ("new", "from", "default", "of") and short_name(receiver)[:1].isupper():  # a factory: `Vec::new()`
        return Foreign(receiver.name, (None,))
    if name in _ELEMENT_METHODS or _MAY_RETURN_ANYTHING.match(name):
        return None
    return SOME_LIBRARY_VALUE


def _container_method_result(container: Foreign, method: str) -> Value:
    """Return the result of calling a method on a library type that has type arguments."""
    if method in _CELL_METHODS and short_name(container) in CELL_TYPES:
        return element(container)
    if method in _UNWRAP_METHODS:
        return unwrapped(container)
    if method in _ELEMENT_METHODS:
        return element(container)
    if method == "getKey":
        return container.arguments[0]
    if method == "getValue":
        return container.arguments[-1]
    if listed := _listed_by(container, method):
        return listed
    return container if method in SAME_TYPE_METHODS else None


def _listed_by(container: Foreign, method: str) -> Foreign | None:
    """Return the list of keys, values or pairs that a container's method gives, or None for any other method."""
    if is_mapping(container) and method in ("items", "entries", "iter", "iter_mut", "into_iter"):
        return list_of(tuple_of(*container.arguments))
    if method in ("keys", "keySet"):
        return list_of(container.arguments[0])
    if method in ("values", "values_mut"):
        return list_of(element(container))
    if method == "enumerate":
        return list_of(tuple_of(None, element(container)))
    if method == "entrySet":
        return list_of(Foreign("Entry", container.arguments))
    return None
