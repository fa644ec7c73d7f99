import re
import textwrap

import pytest
from daypack.indexer.errors import DaypackError
from daypack.tools.context.frames import Frame, find_frames
from daypack.tools.packing.pack import Draft, Form, Item, pack
from daypack.tools.packing.tokens import count_tokens
from hypothesis import assume, given
from hypothesis import strategies as st
from support.projects import CHECKOUT

SHOP = {
    "shop/checkout.py": '''
        from shop.money import round_cents
        from shop.stock import reserve

        def place_order(cart):
            """Turn a basket into a purchase."""
            # Stock comes first, since it can fail.
            for line in cart.lines:
                reserve(line.sku, line.count)
            return round_cents(cart.total)
        ''',
    "shop/stock.py": """
        def reserve(sku, count):
            left = LEVELS[sku] - count
            if left < 0:
                raise ValueError(
                    f"Only {LEVELS[sku]} of {sku} "
                    "are still on the shelf today"
                )
            LEVELS[sku] = left

        LEVELS = {}
        """,
    "shop/money.py": "def round_cents(amount):\n    return int(amount * 100 + 0.5)\n",
    "shop/mail.py": "def send_receipt(address):\n    # 发送收据给顾客\n    return smtp_dir + address\n",
    "tests/test_stock.py": "def test_reserve_lowers_stock():\n    reserve('tea', 1)\n",
    "docs/stock.md": "# Stock\n\nWe reserve stock for each order.\n",
}


@pytest.fixture
def shop(make_project):
    return make_project(SHOP)


def files(reply):
    return list(dict.fromkeys(re.findall(r"^([\w/]+\.\w+)(?::\d|$)", reply, re.M)))


def test_source_comes_first_unless_the_query_asks_for_another_kind(shop):
    assert files(shop.context("reserve stock"))[0] == "shop/stock.py"
    assert files(shop.context("tests for reserve stock"))[0] == "tests/test_stock.py"
    assert files(shop.context("the documentation on reserve stock"))[0] == "docs/stock.md"
    assert files(shop.context("reserve stock", path="docs")) == ["docs/stock.md"]


def test_comments_are_matched_and_a_definition_comes_whole(shop):
    whole = textwrap.dedent(SHOP["shop/checkout.py"]).partition("\n\n")[2]
    assert shop.context("basket purchase").startswith("shop/checkout.py:4-9 place_order\n" + whole)


def test_a_question_gets_its_flow_in_call_order(shop):
    reply = shop.context("How does placing an order reserve stock?")
    assert reply.startswith("flow: place_order → reserve\n") and "LEVELS[sku] = left" in reply


def test_the_likeliest_place_leads_its_file(make_project):
    project = make_project({"a.py": "def open_gate(): pass\ndef paint_gate(): pass\ndef lock_gate(): turn_key()\n"})
    assert re.findall(r"def (\w+)", project.context("fix: the gate's key")) == ["lock_gate", "open_gate", "paint_gate"]


def test_a_task_gets_the_helpers_that_its_place_calls(shop):
    assert "def round_cents(amount):" in shop.context("add a discount to place_order")


@pytest.mark.parametrize(
    "query",
    [
        "Only 3 of green-tea are still on the shelf today",
        'Where does "Only 3 of tea are still on the shelf today" come from?',
    ],
)
def test_a_message_with_values_split_over_lines_gets_a_small_reply(shop, query):
    reply = shop.context(query)
    assert files(reply) == ["shop/stock.py"] and "if left < 0:" in reply and count_tokens(reply) < 100


def test_a_message_in_a_template_of_several_lines_beats_its_copy_in_a_catalogue(make_project):
    code = "function f(a) {\n  throw Error(`For ${\n    a.type\n  }, the handler gave back no state at all`)\n}\n"
    project = make_project({"a.ts": code, "errors.json": '{"1": "For , the handler gave back no state at all"}'})
    assert files(project.context("For add, the handler gave back no state at all")) == ["a.ts"]


def test_a_quoted_name_or_a_comment_is_no_message(make_project):
    docs = '//! See `Builder::form` and "sets the content type".\nfn main() {}\n'
    project = make_project({"lib.rs": docs, "request.rs": "impl Builder {\n    fn form(&self) { content_type() }\n}\n"})
    for query in "`Builder::form()` loses the content type", '"sets the content type"':
        assert "request.rs" in files(project.context(query))


def test_a_topic_that_is_part_of_a_message_is_not_taken_for_it(make_project):
    project = make_project(
        {"a.py": 'def check():\n    fail("rate limit exceeded")\n', "b.py": "def rate_limit(): pass\n"}
    )
    assert "b.py" in files(project.context("rate limit"))
    assert files(project.context("rate limit exceeded")) == files(project.context('"rate limit"')) == ["a.py"]


def test_the_places_of_a_message_that_do_not_fit_are_counted(make_project):
    project = make_project({f"m{n}.py": f'def f{n}():\n    fail("the disk is full")\n' for n in range(40)})
    reply = project.context("the disk is full")
    assert len(re.findall(r"m\d+.py", reply)) + int(re.search(r"(\d+) more: explore", reply)[1]) == 40


def test_a_bare_name_gets_its_definition(shop):
    assert shop.context("round_cents").startswith("shop/money.py:1-2 round_cents\n" + SHOP["shop/money.py"].rstrip())


def test_other_spellings_and_cjk(shop):
    assert files(shop.context("directory")) == ["shop/mail.py"]
    assert files(shop.context("收据")) == ["shop/mail.py"]


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        (
            '  File "C:\\ci\\a.py", line 3, in top\n  File "/x/b.py", line 9, in low',
            [("/x/b.py", 9, "low"), ("C:/ci/a.py", 3, "top")],
        ),
        (
            "tests/test_a.py:7: in test_one\nsrc/a.py:12: KeyError",
            [("src/a.py", 12, ""), ("tests/test_a.py", 7, "test_one")],
        ),
        (
            "    at Cart.add (/app/dist/cart.js:5:11)\n ❯ src/a.ts:2:1",
            [("/app/dist/cart.js", 5, "add"), ("src/a.ts", 2, "")],
        ),
        ("example.com/m.(*Cart).Add(0x0, {0x1})\n\t/home/u/m/cart.go:21 +0x1d", [("/home/u/m/cart.go", 21, "Add")]),
        ("   3: shop::cart::add\n             at ./src/cart.rs:8:5", [("./src/cart.rs", 8, "add")]),
        ("thread 'main' panicked at src/cart.rs:4:9:", [("src/cart.rs", 4, "")]),
        ("\tat app//com.shop.Cart$1.add(Cart.java:44)", [("com/shop/Cart.java", 44, "add")]),
    ],
)
def test_frames_of_five_languages_innermost_first(text, frames):
    assert find_frames(text) == [Frame(*frame) for frame in frames]


def test_a_traceback_from_another_machine_and_version_finds_its_function(shop):
    report = (
        'Traceback (most recent call last):\n  File "D:\\srv\\shop\\money.py", line 80, in round_cents\n'
        '  File "/usr/lib/python3.11/site-packages/other/mail.py", line 3, in f\nTypeError: unsupported operand'
    )
    assert shop.context(report).startswith("shop/money.py:1-2 round_cents")


def test_history_bridges_words_that_the_code_lacks(make_project):
    project = make_project({"a.py": "def limit_x(): pass\n", "b.py": "def limit_y(): pass\n"})
    project.commit("start")
    project.write({"b.py": "def limit_y(): return\n"}).commit("throttle bursts")
    assert files(project.context("fix: limit throttle bursts"))[0] == "b.py"


def test_explain_prints_the_signals(shop):
    assert re.search(
        r"^why: file: best chunk 2.30.*stem .*here: words", shop.cli("context", "stock levels", "--explain").stdout
    )


def test_nothing_found_says_what_was_searched(shop):
    assert "no word to search for" in shop.context("what is the")
    assert re.search("in the names, paths or text of 6 files. Near names: reserve", shop.context("rezerve"))
    with pytest.raises(DaypackError, match="query is empty"):
        shop.context(" ")


def test_a_match_in_the_comment_that_ends_a_file(make_project):
    project = make_project({"a.py": "def pay():\n    pass\n# refunds are manual"})
    assert "# refunds are manual" in project.context("How are refunds made?")


def test_query_syntax_and_long_logs_are_only_words(shop):
    for noise in [
        "a AND (b",
        "x:y*",
        '"',
        "NEAR(",
        "<|endoftext|>",
        "\0",
        "INFO worker 17 is idle\n" * 5000,
        " " * 10**6,
    ]:
        assert "shop/money.py" in files(shop.context(f"round cents {noise}"))


def test_a_definition_past_row_10000_is_found(make_project):
    modules = {f"m{n:02}.py": "".join(f"def handle_{n}_{k}(): pass\n" for k in range(550)) for n in range(20)}
    assert (
        files(make_project(modules | {"z.py": "def handle_refund(): pass\n"}).context("handle a refund"))[0] == "z.py"
    )


def test_ranking_on_daypack_s_own_source(make_project):
    """Model-labelled, and a floor against regressions. The figures that count come from `daypack bench`."""
    top = CHECKOUT
    sources = [path for folder in ("indexer", "server", "tools") for path in (top / folder).rglob("*.py")]
    project = make_project({path.relative_to(top).as_posix(): path.read_bytes() for path in sources})
    wanted = {
        "fix: UTF-16 files with no byte order mark are taken for binary": "indexer/text/decode.py",
        "a hung parser process is never killed": "indexer/parsing/pool.py",
        "mask passwords in URLs": "indexer/text/secrets.py",
        "How is a reply kept within its token budget?": "tools/packing/pack.py",
        "parse Java stack trace frames": "tools/context/frames.py",
        "How does the watcher know that no event was missed?": "indexer/sync/watch.py",
        "send progress notifications to the MCP client": "server/mcp.py",
        "escape labels in the Mermaid diagram": "tools/export.py",
        "remove indexes that are long unused": "indexer/storage/cache.py",
        "split camelCase identifiers into words": "indexer/text/words.py",
    }
    missed = [query for query, path in wanted.items() if path not in files(project.context(query, budget=2000))[:2]]
    assert len(missed) <= 2, missed


WORDS = """How |reserve |stock|place_order|"|'|`|\n|\0|3|:|at |fix(|)|?|tests for |still on the shelf """.split("|")  # noqa: SIM905
TRACEBACKS = [
    'Traceback (most recent call last):\n  File "/srv/shop/checkout.py", line 8, in place_order\n    reserve(a, b)\n'
    '  File "C:\\srv\\shop\\stock.py", line 4, in reserve\nValueError: Only 3 of tea are still on the shelf today',
    "____ test_reserve_lowers_stock ____\ntests/test_stock.py:2: in test_reserve_lowers_stock\nE   KeyError: 'tea'",
    "TypeError: no cart\n    at async Cart.add [as put] (file:///app/dist/cart.js:2:11)\n ❯ src/cart.ts:1:1",
    "panic: no cart\n\ngoroutine 1 [running]:\nexample.com/m.(*Cart).Add.func1(0x0)\n\t/u/m@v1.2/cart.go:3 +0x1d",
    "thread 'main' panicked at src/cart.rs:1:9:\n   3: shop::cart::add::{{closure}}\n         at ./src/cart.rs:2:5",
    "java.lang.IllegalStateException: no cart\n\tat app//com.shop.Cart$1.<init>(Cart.java:2)\n\t... 7 more",
]
CARTS = {
    "src/cart.ts": "export class Cart {\n  add() { throw new TypeError('no cart') }\n}\n",
    "cart.go": 'package m\n\nfunc (c *Cart) Add() { panic("no cart") }\n',
    "src/cart.rs": "fn add() {\n    panic!()\n}\n",
    "com/shop/Cart.java": "class Cart {\n  Cart() { add(); }\n}\n",
    "shop/empty.py": "",
}
NOISE = st.sampled_from([*WORDS, "0", "9" * 30, "٣", "/", "\\", "..", "(", "\r", "empty"]) | st.text(max_size=4)


@st.composite
def damaged_tracebacks(draw):
    text = "\n".join(draw(st.lists(st.sampled_from(TRACEBACKS), min_size=1, max_size=3)))
    for _ in range(draw(st.integers(0, 5))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(NOISE) * draw(st.sampled_from([0, 1, 1, 500])) + text[at + draw(st.integers(0, 30)) :]
    return text


@pytest.mark.parametrize(
    "queries", [st.lists(NOISE, max_size=12).map("".join), damaged_tracebacks()], ids=["words", "tracebacks"]
)
def test_fuzz_any_query_stays_within_its_budget_and_quotes_the_disk(shop, queries):
    shop.write(CARTS)

    @given(queries, st.sampled_from(["", "", "implement", "debug", "map"]), st.integers(100, 300))
    def check(query, mode, budget):
        assume(query.strip())
        reply = shop.session.call("context", query=query, mode=mode, budget=budget)
        assert 0 < count_tokens(reply.text) == reply.tokens <= budget
        for path, start, end, _ in reply.spans:
            lines = (shop.root / path).read_text("utf-8").split("\n")
            assert 1 <= start <= end <= len(lines) and "\n".join(lines[start - 1 : end]).strip() in reply.text

    check()


forms = st.builds(Form, st.text(max_size=400), st.floats(0, 1))


@given(
    st.text(max_size=900),
    st.lists(st.lists(forms, max_size=3), max_size=12),
    st.text(max_size=300),
    st.integers(100, 600),
)
def test_no_draft_is_packed_over_its_budget(head, items, ending, budget):
    reply = pack(Draft(head, [Item(each, head[:9]) for each in items], lambda _: [ending]), budget, "indexing")
    assert count_tokens(reply.text) == reply.tokens <= budget and reply.text.startswith("incomplete")
