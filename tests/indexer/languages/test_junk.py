"""No language hangs, crashes or loses its neighbours on junk and half-written code."""

import pytest
from daypack.indexer import languages
from daypack.indexer.parsing import parse
from hypothesis import given, settings
from hypothesis import strategies as st
from support.inline import InlineProject

BRACES = "class K {\n  %sbefore() {\n  }\n  %shurt() {\n    DAMAGE\n  }\n  %safter() {\n  }\n};\n"
ENDS = "%sbefore()%s\nend\n%shurt()%s\n  DAMAGE\nend\n%safter_it()%s\nend\n"
SAMPLES = {
    "a.c": "void before() {\n}\nvoid hurt() {\n  DAMAGE\n}\nvoid after() {\n}\n",
    "a.sh": "before() {\n  :\n}\nhurt() {\n  DAMAGE\n}\nafter() {\n  :\n}\n",
    "a.cc": BRACES % (("void ",) * 3),
    "a.cs": BRACES % (("void ",) * 3),
    "a.dart": BRACES.replace("};", "}") % (("void ",) * 3),
    "a.kt": BRACES % (("fun ",) * 3),
    "a.scala": BRACES.replace("()", "() =") % (("def ",) * 3),
    "a.swift": BRACES % (("func ",) * 3),
    "a.php": "<?php\n" + BRACES % (("function ",) * 3),
    "a.vue": "<script>\n" + BRACES % (("",) * 3) + "</script>\n",
    "a.m": "@implementation K\n- (void)before {\n}\n- (void)hurt {\n  DAMAGE\n}\n- (void)after {\n}\n@end\n",
    "a.groovy": BRACES % (("def ",) * 3),
    "a.R": "before <- function() {\n}\nhurt <- function() {\n  DAMAGE\n}\nafter <- function() {\n}\n",
    "a.zig": "fn before() void {\n}\nfn hurt() void {\n  DAMAGE\n}\nfn after() void {\n}\n",
    "a.sol": BRACES.replace("class", "contract").replace("};", "}") % (("function ",) * 3),
    "a.ps1": "function before {\n}\nfunction hurt {\n  DAMAGE\n}\nfunction after {\n}\n",
    "a.rb": ENDS % (("def ", "") * 3),
    "a.lua": ENDS % (("function ", "") * 3),
    "a.ex": ENDS % (("def ", " do") * 3),
}


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize("damage", ["f(a,", "if (x) {", "x = [1, (", "x.", "x ="])
def test_definitions_on_both_sides_of_damage_survive(path, damage):
    text = SAMPLES[path].replace("DAMAGE", damage)
    names = {
        symbol.name[:6].rstrip("_") for symbol in parse.extract(path, text, languages.language_of(path, "")).symbols
    }
    assert {"before", "after"} <= names


WORDS = (
    "class|def|do|end|fun|func|function|import|using|use|namespace|module|require|alias|new|struct|create table|message"
    "|model|type|query|import|export|FROM a AS|@code|@if|---|<<A|${"
    "|a|B|LIB_API|$a|@a|#if|#else|#define|<?php|<script>|(|)|{|}|[|]|<|>|.|::|->|,|;|:|=|'|\"|`|/*|#|\\|é|\n|\n  |\0"
)


@pytest.mark.parametrize(
    "path",
    [
        *SAMPLES,
        "a.md",
        "a.sql",
        "a.proto",
        "a.yaml",
        "a.toml",
        "a.json",
        "a.tf",
        "a.prisma",
        "a.graphql",
        "Makefile",
        "Dockerfile",
        "a.razor",
        "a.astro",
        "a.mdx",
        "a.html",
    ],
)
@settings(max_examples=settings().max_examples // 4)
@given(st.lists(st.sampled_from(WORDS.split("|")), min_size=5, max_size=40))
def test_fuzz_junk_gives_symbols_within_the_file(path, words):
    project = InlineProject(f"# file: {path}\n" + SAMPLES.get(path, "DAMAGE").replace("DAMAGE", " ".join(words)))
    lines = project.snapshot.text(path).count("\n") + 1
    assert all(1 <= symbol.start <= symbol.line <= symbol.end <= lines for symbol in project.symbols)
    assert all(1 <= edge.line <= lines for edge in project.graph.edges(path))


def test_templates_that_would_crash_the_kotlin_grammar_leave_a_file_searchable(make_project):
    project = make_project({"a.kt": "val needle = " + '"${' * 3000})
    assert "a.kt:1" in project.explore("text:needle")
    assert "nest over 200 deep" in project.session.index().view.notes["a.kt"]


@pytest.mark.parametrize("path", SAMPLES)
def test_a_definition_that_is_cut_off_ends_within_the_file(path):
    text = SAMPLES[path].partition("DAMAGE")[0] + "x"
    symbols = parse.extract(path, text, languages.language_of(path, "")).symbols
    assert all(symbol.end <= text.count("\n") + 1 for symbol in symbols)
