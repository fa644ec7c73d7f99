"""The payload log, and what is made of it and of transcripts."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime
from html.parser import HTMLParser
from pathlib import Path

import pytest
from daypack.indexer.errors import DaypackError
from daypack.server import log
from daypack.server.cost import document, views
from daypack.server.cost.prices import Usage, load_prices
from daypack.server.cost.records import read_log
from daypack.server.cost.report import ALL_TIME, build_report
from daypack.tools.packing.tokens import count_tokens
from hypothesis import given, seed
from hypothesis import strategies as st
from support.projects import CHECKOUT

ROOT = Path("/shop").absolute()
OURS = "mcp__daypack__context"
COMPACTION = {"type": "system", "subtype": "compact_boundary"}
TOOL_LIST = 600


def words(tokens):
    assert count_tokens(" a" * tokens) == tokens
    return " a" * tokens


def turn(name, *calls, model="claude-opus-5-6", day=1, **usage):
    """A request to the model, with each `(id, tool, input, result)` that it called."""
    common = {"cwd": str(ROOT), "timestamp": f"2026-12-{day:02}T10:00:00.000Z"}
    usage = {"input_tokens": 10, "output_tokens": 100, "cache_read_input_tokens": 20_000} | usage
    blocks = [{"type": "tool_use", "id": id, "name": tool, "input": arguments} for id, tool, arguments, _ in calls]
    results = [{"type": "tool_result", "tool_use_id": id, "content": result} for id, _, _, result in calls]
    messages = [
        {"id": name, "model": model, "usage": usage, "content": [block]} for block in blocks or [{"type": "text"}]
    ]
    return [
        *({"type": "assistant", "message": message, **common} for message in messages),
        *({"type": "user", "message": {"content": [result]}, **common} for result in results),
    ]


def turns(count, prefix="later", **options):
    return [row for number in range(count) for row in turn(f"{prefix}{number}", **options)]


def pack(identity, tokens, *spans):
    spans = [{"path": path, "start": start, "end": end, "name": ""} for path, start, end in spans]
    log.record(ROOT, "context", 3000, words(tokens), tokens, 1.0, False, spans, identity)
    return identity, OURS, {}, [{"type": "text", "text": words(tokens)}]


def read(identity, path, start, end):
    return identity, "Read", {"file_path": str(ROOT / path)}, "".join(f"{n}\tx = 1\n" for n in range(start, end + 1))


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def report_of(**options):
    defaults = {"model": None, "turns": 20, "since": ALL_TIME, "session": ""}
    return build_report(ROOT, options.pop("prices", load_prices()), TOOL_LIST, **defaults | options)


def costs(report):
    return {total.name: total.usd for total in report.tools}


def saver(home, monkeypatch):
    monkeypatch.setenv("DAYPACK_HOME", str(home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home))

    def save(rows, name="one", folder=ROOT):
        path = home / "projects" / re.sub(r"\W", "-", str(folder)) / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(rows if isinstance(rows, bytes) else lines(rows).encode())

    return save


@pytest.fixture
def save(tmp_path, monkeypatch):
    return saver(tmp_path, monkeypatch)


def test_the_worked_example_in_the_docs(save):
    save([*turn("ask", pack("a", 2000)), *turns(10), COMPACTION, *turns(5, "after")])
    report = report_of()
    assert costs(report) == pytest.approx({"daypack context": 0.0136, "daypack (tool list)": 0.0048})
    assert (report.calls, report.tokens, report.joined) == (1, 2000, 1)
    assert report.daypack_usd == pytest.approx(0.0184)
    assert report.billed_usd == pytest.approx(16 * (10 * 4 + 100 * 20 + 20_000 * 0.2) / 1e6)
    docs = (CHECKOUT / "docs/cost.md").read_text("utf-8")
    assert all(figure in docs for figure in ("$0.0136", "$0.0048", "$0.0184"))


def test_a_map_is_joined_by_its_prompt_and_priced_like_a_reply(save):
    text = words(1000)
    log.record(ROOT, log.MAP, 1000, text, 1000, 1.0, False, [], "prompt")
    common = {"cwd": str(ROOT), "timestamp": "2026-12-01T10:00:00.000Z", "uuid": "row"}
    added = {"type": "hook_additional_context", "hookEvent": "UserPromptSubmit", "content": ["another hook", text]}
    prompt = {"type": "user", "promptId": "prompt", "message": {"content": "Where?"}}
    save([prompt | common, {"type": "attachment", "attachment": added, **common}, *turns(3)])
    report = report_of()
    assert (report.calls, report.joined) == (1, 1)
    assert costs(report)["daypack map"] == pytest.approx(1000 * 5.4 / 1e6)


def test_commands_and_maps_with_no_transcript_share_one_session_and_no_tool_list(save, monkeypatch):
    for process, (tool, identity) in enumerate([("context", None), ("explore", None), (log.MAP, "prompt")]):
        monkeypatch.setattr(log, "SESSION", str(process))
        log.record(ROOT, tool, 1000, "a", 1, 1.0, False, [{"path": "a.py", "start": 1, "end": 2}], identity)
    report = report_of()
    assert [session.id for session in report.sessions] == ["commands"] and not report.waste
    assert set(costs(report)) == {"daypack context", "daypack explore", "daypack map"}


def test_the_plugins_tools_are_daypacks(save):
    save([*turn("ask", ("a", "mcp__plugin_daypack_daypack__explore", {}, words(5))), *turns(1)])
    assert "daypack explore" in costs(report_of())


@pytest.mark.parametrize(
    "model",
    [
        "claude-sonnet-4-5-20250929[1m]",
        "claude-sonnet-4-5@20250929",
        "anthropic.claude-sonnet-4-5-20250929-v1:0",
        "global.anthropic.claude-sonnet-4-5-20250929-v1:0[1m]",
        "us-gov.anthropic.claude-sonnet-4-5-v1",
        "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "publishers/anthropic/models/claude-sonnet-4-5@latest",
    ],
)
def test_a_clouds_name_for_a_model_gets_that_models_price(model):
    prices = load_prices()
    assert prices.find(model) is prices.models["claude-sonnet-4-5"]
    assert prices.find(model.replace("4-5", "4-5-9")) is None


def test_every_tool_is_priced_by_one_rule(save):
    others = ("b", "Grep", {}, words(500)), ("c", "mcp__other__find", {}, words(500))
    save([*turn("ask", pack("a", 500), *others), *turns(2)])
    found = costs(report_of())
    assert found["Grep"] == found["other find"] == found["daypack context"] == pytest.approx(500 * 5.2 / 1e6)


def test_a_result_that_no_request_held_costs_nothing(save):
    save([*turn("ask", pack("a", 500)), COMPACTION, *turn("again", pack("b", 500))])
    assert costs(report_of())["daypack context"] == 0


def test_each_turn_is_priced_by_its_own_model_and_cache_lifetime(save):
    hour = {"cache_creation_input_tokens": 50, "cache_creation": {"ephemeral_1h_input_tokens": 50}}
    save([*turn("ask", pack("a", 1000)), *turn("b", **hour), *turn("c", model="claude-sonnet-4-5-20250929")])
    assert costs(report_of())["daypack context"] == pytest.approx(0.008 + 0.0003)
    haiku = load_prices().require("claude-haiku-5-5")
    assert [haiku.bill(Usage(input=size)) for size in (100_000, 200_000)] == pytest.approx([0.01, 0.1])


def test_a_subagent_has_its_own_context_and_a_fork_pays_only_its_own_turns(save):
    parent = [*turn("ask", pack("a", 1000)), *turns(2)]
    save(parent)
    save([*parent, *turns(3, "forked")], "two")
    save([*turn("sub", ("b", "Grep", {}, words(1000))), *turns(1, "sub")], "one/subagents/agent-1")
    report = report_of()
    assert costs(report)["daypack context"] == pytest.approx(0.005 + 4 * 0.0002)
    assert costs(report)["Grep"] == pytest.approx(0.005)
    assert {session.id: session.turns for session in report.sessions} == {"one": 5, "two": 3}


def test_a_server_that_was_never_called_still_costs_its_tool_list(save):
    save([{"type": "api-request-shape", "shape": {"tools": [{"name": OURS}]}}, *turns(2)])
    save(turns(2, "without"), "two")
    assert costs(report_of()) == pytest.approx({"daypack (tool list)": 600 * 5.2 / 1e6})


def test_only_this_roots_calls_and_conversations_count(save):
    log.record(ROOT.with_name("shop-2"), "context", 100, "x", 1, 1.0, False, [], None)
    for name, folder, rows in [
        ("other", ROOT.with_name("shop-2"), turns(2, "other")),
        ("below", ROOT / "src", turns(2)),
        ("above", ROOT.parent, turn("ask", pack("a", 5))),
    ]:
        save([row | {"cwd": str(folder)} for row in rows], name, folder)
    report = report_of()
    assert report.calls == 1 and {session.id for session in report.sessions} == {"below", "above"}


def test_since_and_session_narrow_the_report(save):
    save([*turn("ask", pack("a", 100)), *turns(1)])
    save([*turn("new", pack("b", 7), day=9), *turns(1, "new", day=9)], "two")
    assert report_of(session="on").tokens == 100
    assert [session.id for session in report_of(since=datetime(2026, 12, 5, tzinfo=UTC)).sessions if session.turns] == [
        "two"
    ]


def test_without_a_transcript_the_assumption_is_stated(save):
    pack(None, 1000)
    report = report_of(turns=11, model="claude-sonnet-4-5")
    assert costs(report) == pytest.approx({"daypack context": 0.00375 + 10 * 0.0003})
    assert "assumed 11 later turns" in document.as_text(views.as_document(report), "")


def test_an_unknown_model_has_no_price_until_one_is_given(save, tmp_path):
    save([*turn("ask", pack("a", 1000)), *turns(2, model="claude-opus-5-7")])
    report = report_of()
    assert (report.daypack_usd, report.billed_usd, report.unpriced_models) == (None, None, ["claude-opus-5-7"])
    with pytest.raises(DaypackError, match="No price for"):
        report_of(model="claude-opus-5-7")
    own = "[models.claude-opus-5-7]\r\ninput = 1\r\noutput = 1\r\ncache_write = 2\r\ncache_write_1h = 3\r\n"
    (file := tmp_path / "prices.toml").write_bytes((own + "cache_read = 1").encode("utf-16"))
    assert costs(report_of(prices=load_prices(file)))["daypack context"] == pytest.approx(0.003)
    for broken in own, own + "cache_read = -1", own + "cache_read = nan", "models = 1":
        file.write_text(broken)
        with pytest.raises(DaypackError, match="Give each"):
            load_prices(file)


def test_waste_is_source_that_the_context_already_held(save):
    spans = ("a.py", 1, 10), ("edited.py", 1, 10)
    calls = [
        pack("first", 200, *spans),
        pack("second", 100, ("a.py", 6, 15)),
        read("again", "a.py", 12, 30),
        read("thrice", "a.py", 29, 30),
        read("before an edit", "edited.py", 1, 10),
        ("edit", "Edit", {"file_path": str(ROOT / "edited.py")}, "done"),
        read("after an edit", "edited.py", 1, 10),
    ]
    save([*(row for call in calls for row in turn(call[0], call)), COMPACTION, *turn("z", read("z", "a.py", 1, 30))])
    found = {(part.kind, part.tool, part.path, part.lines) for part in report_of().waste}
    assert found == {
        ("sent twice", "daypack context", "a.py", 5),
        ("read again, not edited", "Read", "a.py", 4),
        ("sent twice", "Read", "a.py", 2),
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_torn_and_unknown_rows_are_counted_and_the_rest_is_read(save, encoding):
    rows = lines([*turn("größe", pack("a", 1000)), {"type": "new"}]) + '\n{"type": "assi\n[1]\n' + lines(turns(1))
    save(rows.replace("\n", "\r\n").replace("20000", "20000.0").encode(encoding))
    save(b"nothing but junk", "two")
    with log.log_path().open("a") as file:
        file.write('{"v": 2}\n{"v": 1, "ti')
    pack(None, 5)
    report = report_of()
    assert report.skipped_rows == {"log": 2, "transcripts_torn": 3, "transcripts_other": 1}
    assert (report.calls, report.tokens, report.joined) == (2, 1005, 1)


def test_names_stay_text_in_every_format(save):
    name = '=1+1<script src="x">\x1b[2J\n'
    save([*turn("ask", pack("a", 9, (name, 1, 2)), pack("b", 9, (name, 1, 2)), ("c", name, {}, "x")), *turns(1)], "@s")
    report, tags = report_of(), set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.feed(page := document.as_html(views.as_document(report)))
    assert "=1+1&lt;script" in page and not tags & {"script", "src", "href", "link"}
    assert "\x1b" not in document.as_text(views.as_document(report), "")
    cells = [cell for row in csv.reader(io.StringIO(views.as_spreadsheet(report))) for cell in row]
    assert "'@s" in cells and not any(cell.startswith(("=", "@")) for cell in cells)


def test_the_log_is_private_and_loses_no_row_to_other_writers(save):
    writer = (
        "from daypack.server.log import record\n"
        f"for n in range(100): record({str(ROOT)!r}, 'context', 100, 'sécret', n, 1, False, SPANS, None)"
    ).replace("SPANS", "[{'path': 'p' * 500, 'start': 1, 'end': 1}] * 40")
    writers = [subprocess.Popen([sys.executable, "-c", writer]) for _ in range(6)]
    assert [process.wait() for process in writers] == [0] * 6
    calls = read_log(log.log_path(), ROOT, skipped := Counter())
    assert Counter(call.tokens for call in calls) == dict.fromkeys(range(100), 6) and not skipped.total()
    assert len({call.session for call in calls}) == 6
    first = log.log_path().read_text().partition("\n")[0]
    assert "cret" not in first and json.loads(first)["bytes"] == 7
    if sys.platform != "win32":
        modes = [path.stat().st_mode & 0o777 for path in (log.log_path(), log.log_path().parent)]
        assert modes == [0o600, 0o700] or os.name == "nt"  # which has no permission bits


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.just("0001-01-01T00:00+09:00"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text"]), inner),
    max_leaves=3,
)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@seed(7)
@given(st.lists(st.tuples(st.integers(0, 999), ANYTHING), max_size=4), st.integers(0, 3000), st.binary(max_size=3))
def test_fuzz_no_row_fails_a_report(tmp_path_factory, changes, at, noise):
    with pytest.MonkeyPatch.context() as patch:
        save = saver(tmp_path_factory.getbasetemp() / "fuzzed-cost", patch)
        log.log_path().unlink(missing_ok=True)
        rows = [*turn("a", pack("a", 9, ("a.py", 1, 3))), *turn("b", read("b", "a.py", 1, 2)), *turns(1), COMPACTION]
        rows = json.loads(json.dumps([json.loads(log.log_path().read_text()), *rows]))
        for number, value in changes:
            holder, key = (found := list(places(rows)))[number % len(found)]
            holder[key] = value
        log.log_path().write_text(json.dumps(rows[0]))
        pack(None, 77)
        data = "".join(json.dumps(row) + "\n" for row in rows[1:]).encode()
        save(data[:at] + noise + data[at:])
        report = report_of()
    assert report.tokens >= 77 and all(total.usd is None or total.usd >= 0 for total in report.tools)
    assert document.as_html(views.as_document(report)).encode() and views.as_spreadsheet(report).encode()
