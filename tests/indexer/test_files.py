"""Files as people save and name them, and the odd ones that must stop nothing."""

import codecs
import json
import os
import re

import pytest
from daypack.indexer.text.decode import decode
from daypack.indexer.text.words import split_word
from daypack.tools.packing.tokens import count_tokens
from hypothesis import given
from hypothesis import strategies as st

SOURCE = "# Maße\ndef größe():\n    return 'é'\n"


def test_every_encoding_and_line_end_gives_the_same_source(make_project):
    forms = {
        name: SOURCE.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1")
    }
    forms["marked-be"] = codecs.BOM_UTF16_BE + SOURCE.encode("utf-16-be")
    forms |= {name: SOURCE.replace("\n", end).encode() for name, end in (("crlf", "\r\n"), ("cr", "\r"))}
    forms["mixed"] = SOURCE.encode().replace("é".encode(), b"\xe9")
    project = make_project({f"{name}.py": data for name, data in forms.items()})
    for name in forms:
        assert project.explore(f"{name}.py:2-3").endswith("\ndef größe():\n    return 'é'")
        assert f"{name}.py:2-3 größe" in project.explore(f"{name}.py:größe")
    done = project.cli("explore", "cr.py:größe", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "def größe" in done.stdout


@given(st.binary(max_size=40), st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF32_BE]))
def test_fuzz_any_bytes_are_binary_or_text_that_can_be_sent(data, mark):
    assert b"\r" not in (decode(mark + data) or "").encode()


def test_only_a_line_end_ends_a_line(make_project):
    project = make_project(
        {"a.py": "# 日本語 \u2028 \x85 \x1c 😀\n\x0c\nx = '\x0b'\ndef after():\n    return 1\n".encode()}
    )
    assert project.explore("after") == "a.py:4-5 after\ndef after():\n    return 1"
    assert "a.py:4-5" in project.explore("text:return 1")
    assert "a.py:4-5 after" in project.context("after")


ODD_NAMES = ["a b.py", "it's.py", "-rf.py", "订单.py", "TOOL.PY", "[id].py", "a#b.py", "a,b.py"]
NAMES_THAT_WINDOWS_FORBIDS = ['it\'s "x".py', "a\\b.py", "C:x.py"]


@pytest.mark.parametrize("git", [True, False])
def test_any_printable_file_name_is_a_target(make_project, git):
    names = ["bin/run", *ODD_NAMES, *([] if os.name == "nt" else NAMES_THAT_WINDOWS_FORBIDS)]
    files = {name: f"#!/usr/bin/env python3\ndef f{n}(): pass\n" for n, name in enumerate(names)}
    project = make_project(files, git=git)
    for n, name in enumerate(names):
        assert project.explore(f"f{n}").startswith(f"{name}:2 f{n}\n")
        assert f"def f{n}()" in project.explore(f"{name}:2")
    assert "def f0" in project.explore("bin\\run:2") and "def f0" in project.explore("f0", path=".\\bin\\")


def test_cjk_is_found_by_any_two_characters(make_project):
    project = make_project(
        {
            "a.py": "def first():\n    # 计算购物车的总价格\n    pass\n",
            "b.py": "def second():\n    # 调用fetchInvoice之后重试\n    pass\n",
            "配送地址.md": "nothing here\n",
        }
    )
    for query, path in ("购物", "a.py"), ("fetchInvoice", "b.py"), ("重试", "b.py"), ("地址", "配送地址.md"):
        assert project.context(query).startswith(path)


def test_identifiers_are_split_alike_in_every_style():
    for name in "getUserName", "get_user_name", "GET_USER_NAME", "GetUserName":
        assert split_word(name) == ["get", "user", "name", "getusername"]


def test_a_query_is_words_and_never_search_syntax(make_project):
    project = make_project({"a.py": "def total():\n    return '<|endoftext|>'\n"})
    for query in "a AND (b", "x:y*", '"', "NEAR(", "^ -", "\0", "\ud800", "ERROR timeout at 0x7f\n" * 5000:
        reply = project.context(f"total {query}", budget=200)
        assert "<|endoftext|>" in reply and count_tokens(reply) <= 200
    view = project.session.index().view
    letters = [letter for letter in map(chr, range(2**17)) if letter.isalnum()]
    for at in range(0, 60_000, 2000):  # SQLite and Python differ on what a letter is
        assert view.mentioning("a" + "a".join(letters[at : at + 2000]) + "a") == []


def test_odd_files_are_skipped_with_a_reason_and_the_rest_is_indexed(make_project):
    project = make_project(
        {
            "good.ts": "import clip from './clip.mp4'\nexport function play() { return clip }\n",
            "clip.mp4": b"\0\0\0\x18ftypmp42\0\0\0\0" * 9,
            "white.bmp": b"BM\x86O\x01" + b"\0\0\0\x01" * 12 + b"\xff" * 9000,
            "stream.ts": bytes(range(256)) * 9,
            "line.js": "x=1;" * 1_250_000,
            "table.csv": "1,2\n" * 300_000,
            "deep.py": "x = " + "[" * 5000 + "]" * 5000 + "\ndef below(): pass\n",
            "empty.py": "",
            "line\nbreak.py": "",
            os.fsdecode(b"caf\xe9.py"): "",
        },
        git=False,
    )
    os.mkfifo(project.root / "pipe.py")
    (project.root / "loop").symlink_to("loop")
    with open(project.root / "huge.py", "wb") as huge:
        huge.truncate(2**34)
    status = json.loads(project.cli("status", "--json").stdout)
    assert {row["path"]: row["reason"].partition(":")[0] for row in status["skipped"]} == {
        "clip.mp4": "binary",
        "white.bmp": "binary",
        "stream.ts": "binary",
        "line.js": "minified",
        "table.csv": "data over 1 MB",
        "line\\nbreak.py": "its name is not UTF-8 text",
        "caf\\udce9.py": "its name is not UTF-8 text",
        "pipe.py": "not a regular file",
        "loop": "symbolic link",
        "huge.py": "larger than 16 MB",
    }
    assert status["complete"] and "def below" in project.explore("below")
    assert "function play" in project.context("play clip") and "binary" in project.explore("stream.ts")
    assert count_tokens(project.explore("line.js:1", budget=200)) <= 200


def test_a_reply_that_would_be_huge_keeps_to_its_budget_and_says_what_is_left(make_project):
    callers = "".join(f"def caller{n}(): hub()\n" for n in range(500))
    methods = "".join(f"    def method{n}(self):\n        return {n}\n" for n in range(1500))
    project = make_project({"a.py": f"def hub(): pass\n{callers}class Big:\n{methods}"})
    reply = project.explore("hub", show="callers", budget=200)
    assert count_tokens(reply) <= 200 and "500 callers" in reply and "offset" in reply
    reply = project.explore("Big", budget=200)
    assert count_tokens(reply) <= 200 and "a.py:502-3502 Big" in reply
    assert count_tokens(project.context("nowhere " * 10_000, budget=100)) <= 100


def test_an_error_message_is_found_and_an_empty_result_names_a_next_step(make_project):
    project = make_project(
        {"a.py": "def pay(card):\n    raise ValueError(f'card {card} has expired')\n", "b.py": "x = 1"}
    )
    assert project.context("card 4242 has expired").startswith("a.py:1-2 pay")
    assert re.search(r"\bpay\b", project.explore("pays"))
    assert "Try" in project.context("zebra")
