"""Find events and jobs by their shapes, so that a project's own bus is found like a library's.

    a message   a string, constant or type is sent in one place, and registered with a function in another
    a signal    an object is fired in one place, and given a function in another
    a job       a function, or a class with a method such as `run`, is handed to a queue
    a tag       an object gets a `type`, and a `switch` over such objects has a case for it

Invariant: only the verb of a call and the form of its arguments count, never the library that it comes from.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..facts import Symbol
from ..languages.shared.base import words
from ..languages.shared.scopes import Scope
from .components import is_own_event
from .jobs import MESSAGE_TYPE
from .rows import Offer, Row, Use
from .source import Call, Source
from .terms import NOTHING, Term, member, text

# The first words of the names of calls.
_SENDING = words("emit trigger fire dispatch publish broadcast send raise enqueue event invoke produce announce")
_PERHAPS_SENDING = words("notify post call request insert add push start submit execute schedule queue run later")
_LISTENING = words("on once listen subscribe handle consume process register bind receive work")
_OTHER_SENDERS = words("CustomEvent do_action apply_filters convertAndSend basic_publish tryEmit instrument NewTask")
_OTHER_LISTENERS = words(
    "addListener addEventListener add_listener add_action add_filter prependListener Worker QueueSubscribe"
    " useEventListener useEvent useSocketEvent HandleFunc addHandler add_handler AddHandler"
)
_FIRING = words(
    "emit tryEmit trigger fire send send_robust asend next notify dispatch Invoke publish trySend postValue"
)
_CONNECTING = words("connect on once subscribe collect collectLatest onEach observe addListener listen")
_JOB_METHODS = words(
    "delay apply_async delay_on_commit enqueue perform_later perform_async perform_in perform_at perform_now"
    " dispatch dispatchSync dispatchIf dispatchAfterResponse fire send defer kiq schedule s si"
)
_JOB_TAKERS = words("add_task enqueue enqueue_in enqueue_at submit add_job async_task run_in_executor to_thread Thread")
_HANDLER_NAMES = words("handle Handle HandleAsync Consume Work __invoke onApplicationEvent onEvent")

_KEY_NAME = re.compile(r"(?i:queue|topic|event|channel|subject|action|task|job)")
_MAY_HOLD_KEY = re.compile(
    rb"[\"'`:]|\b_?[A-Z]|(?i:queue|topic|event|channel|subject|action|task|job|worker|command|query)"
)
_MAY_HOLD_RARE_KEY = re.compile(
    rb"""["'][\w-]+[.:][\w.:-]+["']|(?:Event|Job|Command|Query|Args|Task|Worker|Runnable)\b|(?i:queue|topic|worker|job)|action[A-Z]"""
)
_KEY_TEXT = re.compile(r"[\w][\w.:/@#-]{1,99}")
_LISTENER_ANNOTATION = re.compile(
    r"(?i)\w*(subscribe[r]?(message)?|listener|consumer|(message|event)pattern|(command|query|events?|message)handler)"
    r"|on(_?event)?|process(or)?|receiver|task|shared_task|connect|event"
)
_NOT_A_SIGNAL = re.compile(
    r"(?i)(this|self|res|resp|response|reply|req|request|socket|io|ws|conn|connection|client|app|bus|emitter|events|ctx"
    r"|store|window|document|process|stream|iter|it|mediator|sender|session|server|db|super|router|tx|channel)"
)
_STREAM_OPERATOR = re.compile(r"pipe|as[A-Z]\w+|debounce|filter\w*|distinct\w*|map\w*|flowOn|drop|receiveAsFlow")
_WORK_REQUEST = re.compile(rb"WorkRequest(?:Builder<|\.Builder\(\s*|\.from\()(\w+)")
_SCHEDULED_TASK = re.compile(rb"""task["']: ["'](\w+\.[\w.]+)["']""")
_STARTS_A_WORKER = re.compile(r"(create|start|register)\w*(Runner|Worker|Consumer|Processor)")
_TAKES_A_JOB = re.compile(r"(?i)job|queue")
_BUS = re.compile(r"(?i)mediator|sender|bus|publisher|dispatcher")
_TYPE_ARGUMENT = re.compile(rb"\w*<(\w+)>")
_TAG = re.compile(
    rb"""\btype:\s*((?:\w+\.)?[A-Z][A-Z_\d]{3,}\b(?!\.)|[A-Z]\w+\.\w+|["'](?:\w+[/:_-][\w/:-]+|[A-Z]{4,})["'])\s*[,}\n]"""
)
_SWITCH_OR_CASE = re.compile(rb"""\bswitch\s*\(([^\n]*)\)|\bcase\s+([\w.]+|["'][\w/:-]+["'])\s*:""")
_TAGGED = re.compile(rb"(?i)(action|message|msg|event|evt|data|payload|command)\w*\??\.type")
_EVENT_HANDLER = re.compile(rb"([\w.]+) \+= (?=[A-Z_(]|async)")


def find(source: Source) -> Iterator[Row]:
    """Yield what a file of code sends and what it listens to."""
    for call in source.calls_matching(_verb):
        yield from _sent(source, call)
        yield from _named_job(source, call)
    for call in source.calls(_FIRING):
        if signal := _signal(call):
            yield Use("signal", signal, call.line, "event")
    yield from _jobs(source)
    yield from _platform_jobs(source)
    if source.holds(b"Queue"):
        yield from _queue_objects(source)
    if source.language in ("javascript", "typescript", "tsx", "vue", "svelte"):
        yield from _tags(source)
    if not source.is_test:  # what a test listens to is no part of the application
        yield from _listeners(source)


@lru_cache(maxsize=20_000)
def _first_word(name: str) -> str:
    found = re.match(r"[_$]*([A-Za-z][a-z]*)", name)
    return found[1].lower() if found else ""


@lru_cache(maxsize=20_000)
def _verb(name: str) -> str:
    """Return "sends" or "perhaps" for the name of a call that may send a message, and otherwise ""."""
    word = _first_word(name)
    if name in _OTHER_LISTENERS:
        return ""
    if word in _SENDING or name in _OTHER_SENDERS or name.lower().endswith("invoke"):
        return "sends"
    return "perhaps" if word in _PERHAPS_SENDING else ""


def _kind(call: Call, key: Term) -> str:
    described = f"{call.site.receiver[-40:]}.{call.name} {key.text}"
    if re.search(r"(?i)socket|\bio\b|ipc|rpc|hub|invoke |webContents", described):
        return "rpc"
    return "job" if re.search(r"(?i)queue|job|task|worker", described) else "event"


# Sending


def _sent(source: Source, call: Call) -> Iterator[Use]:
    is_sure = _verb(call.name) == "sends" or "queue" in call.site.receiver.lower()
    has_key = (_MAY_HOLD_KEY if is_sure else _MAY_HOLD_RARE_KEY).search(call.written_arguments)
    is_expectation = source.is_test and re.match(r"verify|when|expect|mock", call.site.receiver)
    if is_expectation or is_own_event(source, call):
        return
    if not (has_key or (is_sure and _BUS.search(call.site.receiver))):
        return
    labelled = call.term.option("topic", "queue", "routing_key", "channel", "subject", "event", "pattern")
    arguments = call.term.positional[:4]
    if labelled:
        arguments.append(labelled)
    for position, argument in enumerate(arguments):
        key = _key(source, argument)
        is_rare = bool(
            MESSAGE_TYPE.search(key.last_name) or _KEY_NAME.match(key.text) or re.search(r"\w[.:]\w", key.literal)
        )
        is_payload = position > 0 and key.kind == "text" and not is_rare and call.term.at(0).kind == "text"
        is_tool = position > 1 or (position == 1 and len(call.term.items) > 2)  # as in `publish(bus, session, event)`
        is_payload = is_payload or (is_tool and key.kind == "name" and not is_rare and not key.last_name.isupper())
        if key != NOTHING and (is_sure or is_rare) and not is_payload:
            yield Use("message", key, call.line, _kind(call, key), f"{call.site.receiver[-40:]}.{call.name}")
            has_more_keys = _KEY_NAME.search(call.name) or call.name == "convertAndSend"  # an exchange comes first
            if key.kind == "text" and not has_more_keys:
                return


def _named_job(source: Source, call: Call) -> Iterator[Use]:
    """Yield the job that a record names, as in `addJob({ name: RESIZE, data })`."""
    name = call.term.option("name", "jobName") if _TAKES_A_JOB.search(call.name) else None
    if name and (key := _key(source, name)) != NOTHING:
        yield Use("message", key, call.line, "job", "queue")


def _key(source: Source, argument: Term) -> Term:
    """Return the string, constant or type that an argument stands for, or `NOTHING`."""
    value = source.followed(argument)
    while value.kind == "call" and value.receiver.kind == "call":  # as in `(new Job)->onQueue(…)`
        value = value.receiver
    if value.kind == "text":
        return value if _KEY_TEXT.fullmatch(value.text) else NOTHING
    if value.kind == "call" and _is_constant(argument) and argument.kind == "name":
        return argument
    if value.kind == "call":
        return _constructed(value)
    if value.kind != "name":
        return argument if argument.kind == "name" and _is_constant(argument) else NOTHING
    declaration = source.declaration(value)
    if isinstance(declaration, Scope):
        return _type_of_parameter(declaration, value)
    return value if _is_constant(value) or (declaration is None and _KEY_NAME.match(value.last_name)) else NOTHING


def _is_constant(name: Term) -> bool:
    return name.last_name.lstrip("_")[:1].isupper()


def _constructed(call: Term) -> Term:
    """Return the type in `new Saved(…)`, `jobs.Resize{…}`, `Saved.new(…)` or `Saved::of(…)`."""
    if _is_constant(call):
        owner = call.receiver.text + "." if call.receiver.kind == "name" else ""
        return Term("name", owner + call.text, call.start)
    return call.receiver if call.receiver.kind == "name" and MESSAGE_TYPE.search(call.receiver.text) else NOTHING


def _type_of_parameter(function: Scope, name: Term) -> Term:
    parameter = function.parameters[function.parameter_names[name.text].position]
    types = [token for token in parameter.type if isinstance(token, str) and MESSAGE_TYPE.search(token)]
    return Term("name", types[-1], name.start) if types else NOTHING


def _signal(call: Call) -> Term | None:
    """Return the object that a call is made on, if it may be a signal rather than a bus or a connection."""
    first = [call, *call.earlier()][-1]
    signal = first.receiver
    is_name = signal.kind == "name" and re.fullmatch(r"[\w$.?!>:@()-]+", signal.text)
    passes_on = all(_STREAM_OPERATOR.fullmatch(other.name) for other in call.earlier())
    if not is_name or not passes_on or _NOT_A_SIGNAL.fullmatch(signal.last_name.strip("_$") or "this"):
        return None
    return signal


def _jobs(source: Source) -> Iterator[Use]:
    """Yield the uses that name the job itself, as `resize.delay(…)` and `tasks.add_task(resize)` do."""
    for call in source.calls(_JOB_METHODS):
        job = call.previous.receiver if call.previous and call.previous.name in ("set", "using") else call.receiver
        if job.kind == "name" and job.last_name and not _NOT_A_SIGNAL.fullmatch(job.last_name.strip("_$")):
            is_event = call.name in ("fire", "send") or job.last_name.endswith("Event")
            if _is_constant(job) or source.language == "python":
                yield Use("message", job, call.line, "event" if is_event else "job", "runs")
    for call in source.calls(_JOB_TAKERS) if source.language == "python" else ():
        for job in [call.term.option("target", "func") or NOTHING, *call.term.positional[:2]]:
            if job.kind == "name":
                yield Use("message", job, call.line, "job", "runs")


def _platform_jobs(source: Source) -> Iterator[Use]:
    """Yield the jobs of Android's WorkManager and Celery's schedule, and the mails of Rails."""
    for found in _SCHEDULED_TASK.finditer(source.data) if source.language == "python" else ():
        name = ".".join(found[1].decode().split(".")[-3:])
        yield Use("message", text(name), source.line_at(found.start()), "job")
    for found in _WORK_REQUEST.finditer(source.data) if source.language in ("kotlin", "java") else ():
        yield Use("message", Term("name", found[1].decode(), found.start(1)), source.line_at(found.start()), "job")
    for call in source.calls(("deliver_later", "deliver_now")):
        if call.previous and (mailer := [*call.earlier()][-1].receiver).kind == "name":
            yield Use("message", member(mailer, call.previous.name), call.previous.line, "job", "runs")


def _queue_objects(source: Source) -> Iterator[Row]:
    """Yield what is added to an object that was made as `new Queue("name")`, and what processes such an object."""
    for call in source.calls_matching(_STARTS_A_WORKER.fullmatch) if not source.is_test else ():
        queue, worker = call.term.at(0), call.term.option("run", "handler", "process") or call.term.at(1)
        if queue.kind == "name" and queue.last_name.endswith("Queue") and _handler(worker):
            yield Offer("message", queue, call.line, worker)
    for call in source.calls(("add", "addBulk", "enqueue", "process")):
        queue = source.followed(call.receiver)
        field = re.escape(call.receiver.last_name.encode())
        if queue.kind == "call" and queue.text.endswith("Queue"):
            key = _key(source, queue.at(0))
        elif source.holds(b"@InjectQueue") and (
            found := re.search(rb"@(InjectQueue\([^()]*\))[\w\s]*\b%b:" % field, source.data)
        ):
            key = _key(source, source.reader.expression(found.start(1)).at(0))
        else:
            key = (
                call.receiver if call.receiver.kind == "name" and call.receiver.last_name.endswith("Queue") else NOTHING
            )
        if key != NOTHING and call.name != "process":
            yield Use("message", key, call.line, "job", "queue")
        elif key != NOTHING and not source.is_test:
            yield Offer("message", key, call.line, call.term.at(-1), "queue")


def _tags(source: Source) -> Iterator[Row]:
    for found in _TAG.finditer(source.data) if source.holds(b"type:") else ():
        around = source.symbol_at(found.start())
        if around is None or around.kind not in ("type", "interface", "field"):  # a type only declares the tag
            yield Use("tag", _tag(source, found.start(1)), source.line_at(found.start()), "event")
    is_tagged = False
    for found in _SWITCH_OR_CASE.finditer(source.data) if source.holds(b".type)") and not source.is_test else ():
        if found[1] is not None:
            is_tagged = _TAGGED.search(found[1]) is not None
        elif is_tagged:
            yield Offer("tag", _tag(source, found.start(2)), source.line_at(found.start()), NOTHING)


def _tag(source: Source, start: int) -> Term:
    written = source.reader.expression(start)
    value = source.followed(written)
    return value if value.kind == "text" else written


# Listening


def _listeners(source: Source) -> Iterator[Offer]:
    for call in source.calls_matching(_may_listen):
        yield from _registered(source, call)
    for call in source.calls(_CONNECTING - {"collect"} if source.language == "groovy" else _CONNECTING):
        if call.site.receiver and (signal := _signal(call)):
            handler = call.term.at(-1) if call.name == "observe" else call.term.at(0)
            is_keyed = len(call.term.positional) > 1 and call.name in ("on", "once", "addListener", "listen")
            handler = handler.option("next") or handler if handler.kind == "list" else handler
            if handler.kind in ("name", "function", "call") and not is_keyed:
                yield Offer("signal", signal, call.line, handler)
    for term, symbol in source.annotated(_LISTENER_ANNOTATION):
        yield from _annotated(source, term, symbol)
    for symbol in source.symbols:
        if symbol.name in _HANDLER_NAMES and symbol.kind == "method" and not symbol.abstract:
            owner = source.owner(symbol)
            if owner is None or owner.kind != "interface":
                yield from _by_parameter(source, symbol)
    yield from _tables(source)


@lru_cache(maxsize=20_000)
def _may_listen(name: str) -> bool:
    word = _first_word(name)
    # `onSave(…)` and `handleClick(…)` run a listener, and do not register one.
    is_whole = name.strip("_$").lower() == word or word in ("subscribe", "listen", "register", "consume")
    return (word in _LISTENING and is_whole) or name in _OTHER_LISTENERS


def _registered(source: Source, call: Call) -> Iterator[Offer]:
    """Yield the offers of a call such as `bus.on(key, handler)` or `bus.Subscribe<Saved>(handler)`."""
    generic = _TYPE_ARGUMENT.match(source.data, call.start)
    if generic and len(call.term.items) == 1:
        yield Offer("message", Term("name", generic[1].decode(), call.start), call.line, call.term.at(0))
        return
    if not _MAY_HOLD_KEY.search(call.written_arguments[:80]):
        return
    arguments = [item for item in call.term.positional if item.text not in ("ctx", "context", "this", "self")]
    handlers = [handler for item in arguments[1:] if (handler := _handler(item))]
    if call.name in ("add_action", "add_filter") and call.term.at(1).literal:  # WordPress names a function by a string
        handlers = [call.term.at(1)._replace(kind="name")]
    handler = next((item for item in handlers if item.kind == "function"), handlers[0] if handlers else None)
    for argument in arguments[0].each() if handler else ():
        if handler and (key := _key(source, argument)) != NOTHING:
            yield Offer("message", key, call.line, handler, f"{call.site.receiver[-40:]}.{call.name}")


def _handler(argument: Term) -> Term | None:
    if argument.kind == "list" and argument.at(0).kind == "name" and argument.at(1).literal:  # `[$this, "onSave"]`
        return member(argument.at(0), argument.at(1).literal)
    return argument if argument.kind in ("function", "name", "call", "member") else None


def _annotated(source: Source, term: Term, symbol: Symbol) -> Iterator[Offer]:
    """Yield the offers of a definition with an annotation such as `@OnEvent(key)` or `@receiver(signal)`."""
    line, target = source.line_at(term.start), source.place(symbol)
    keys = term.option("topics", "queues", "destination", "name", "value", "event", "classes", "queue") or term.at(0)
    if term.text == "connect":
        yield Offer("signal", term.receiver, line, target)
    elif term.text == "receiver":
        yield from (Offer("signal", signal, line, target) for signal in keys.each() if signal.kind == "name")
    elif term.text in ("task", "shared_task") and keys == NOTHING:
        module = source.path.removesuffix(".py").split("/")[-2:]
        yield Offer("message", text(".".join([*module, symbol.name])), line, target)
    elif term.text == "event":
        yield Offer("message", text(symbol.name), line, target)
    elif keys == NOTHING:
        yield from _by_parameter(source, symbol)
    else:
        found = [key for item in keys.each() if (key := _key(source, item)) != NOTHING]
        yield from (Offer("message", key, line, target, term.text) for key in found)


def _by_parameter(source: Source, handler: Symbol) -> Iterator[Offer]:
    """Yield the offer of a method that handles the messages of its first parameter's type."""
    row = source.scope_rows[handler.number]
    parameters = [part for part in (row.params or "").split(",") if not re.search(r"\bctx\b|\bself\b", part)]
    for alternative in parameters[0].split("|") if parameters else ():
        if types := re.findall(r"\b[A-Z]\w+", alternative):
            yield Offer("message", Term("name", types[-1], row.named), handler.line, source.place(handler), "type")


def _tables(source: Source) -> Iterator[Offer]:
    """Yield the listeners that PHP lists in `$listen` or `getSubscribedEvents`, and those that C# adds with `+=`."""
    if source.language == "csharp":
        for found in _EVENT_HANDLER.finditer(source.data) if source.holds(b" += ") else ():
            signal = Term("name", found[1].decode(), found.start())
            yield Offer("signal", signal, source.line_at(found.start()), source.reader.expression(found.end()))
    elif source.language == "php" and source.holds(b"$listen ", b"getSubscribedEvents"):
        found = re.search(rb"\$listen = |getSubscribedEvents\(\)[^;]*?return ", source.data)
        for pair in source.reader.expression(found.end()).items if found else ():
            if pair.kind == "pair":
                listeners, key = pair.parts
                for listener in (item for item in listeners.walk() if item.kind in ("name", "text")):
                    own_method = member(Term("name", "$this", key.start), listener.text)
                    yield Offer("message", key, source.line_at(key.start), own_method if listener.literal else listener)
