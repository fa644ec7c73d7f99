"""Bad input ends quickly, and gives no link that looks sure."""

import random

from support.inline import InlineProject, facts_of
from support.links import check_links


def test_a_key_with_hundreds_of_users_is_counted_and_not_joined():
    senders = "".join(f"# file: send{number}.js\nbus.emit('page:viewed')\n" for number in range(201))
    project = InlineProject(senders + "# file: count.js\nfunction count() {}\nbus.on('page:viewed', count)\n")
    count = project.symbol("count")
    assert project.graph.callers(count) == project.graph.edges("send0.js") == []
    assert project.graph.crowded(count) == [("page:viewed", 201, 1)]


def test_cycles_of_mounts_constants_and_events_end():
    check_links(
        """
    # file: a.js
    import { B, second } from './b'
    export const A = B + B, first = express.Router()
    first.use('/a', second)
    first.get('/deep/end', end)
    function end() {}
    fetch(`${A}/${A}`)
    function ping() { bus.emit('game:pong') }  =>> event pong
    function pong() { bus.emit('game:ping') }  =>> event ping
    bus.on('game:ping', ping).on('game:pong', pong)
    # file: b.js
    import { A, first } from './a'
    export const B = A + A, second = express.Router()
    second.use('/b', first)
    """
    )


DAMAGED = {
    "a.ts": "class A { @Get(`/${b}`) c() { app.use('/é', x).get('/a', () => emit('a:b', {type: 'A_B'})) } }",
    "a.py": "@app.get(f'/{a}')\ndef é(): urlpatterns = [path('a', include([re_path(r'(b', c.as_view())]))]; a.delay(b)",
    "a.go": 'package a\nfunc a() { r.Route("/a", func(r R) { r.Handle("GET /b", c) }); x := T{Method: "GET"} }',
    "a.rs": '#[get("/a")] fn a() { r.route("/é", get(b).post(|| c)).mount("/", routes![a]); format!("{}/{b}", c) }',
    "config/routes.rb": "resources :a do\n get 'b' => 'c#d'\n match :e, via: %i[get]\n root\nend",
    "routes/api.php": "<?php Route::match(['get'], 'a', [A::class])->name('b'); Route::resource('a.b', 'C');",
    "A.java": '@Controller class A implements B { @GetMapping({"/a", C}) void b() { return "a"; } }',
    "A.cs": '[Route("a")] class AController { [HttpGet] public void B() { app.MapGet("/a", C); D += E; } }',
    "a.vue": "<B @c=\"d\"/><script>import B from './é.vue'; function d() { emit('c'); useFetch(() => '/a') }</script>",
    "a.tsx": "const { abc } = useA(); abc(); <AContext value={useMemo(() => ({ é: b }))}><form action={`/a`}/>",
    "a.kt": 'import io.ktor.server.routing.*\nfun a() { route("/é") { get { b() }; post("c") { }; userRoutes() } }',
    "a.html": '<form action="{{ url(\'/é\') }}">{% include "a" %}<script>fetch(`/a/${b}`).then(c)</script>',
}


def test_damaged_code_never_fails_to_give_its_facts():
    generator = random.Random(16)
    for path, text in DAMAGED.items():
        for _ in range(60):
            start = generator.randrange(len(text))
            end = start + generator.choice([1, 2, 8, len(text)])
            damaged = text[:start] + generator.choice(["", ",", "(", "'", "]"]) + text[end:]
            project = InlineProject(f"# file: {path}\n{damaged}\n")
            assert all(route.path == path for route in project.graph.routes().all())
            assert all(edge.origin.path == path for edge in project.graph.edges(path))


def test_deep_and_long_expressions_are_read_only_in_part():
    deep = "fetch('/api/a', " + "[" * 3000 + "]" * 3000 + ")\n"
    long = "app" + ".get('/api/b', handler)" * 1500 + "\n"
    assert "uses:url:api" in facts_of("a.js", deep + long).keys


def test_a_handler_that_is_never_closed_ends_with_its_file():
    text = "import { Hono } from 'hono'\n"
    text += "export default new Hono<Env>().get('/:id', (c) => [c.get('user')).post(save)\n\n"
    (handler,) = [symbol for symbol in facts_of("books.ts", text).symbols if symbol.name == "GET /:id"]
    assert (handler.start, handler.end) == (2, 3)
