"""The manual's examples are real."""

import re
import shlex

import click
import pytest
from daypack.server.cli import daypack
from support.projects import CHECKOUT

TOP = CHECKOUT
PAGES = sorted([*TOP.glob("*.md"), *TOP.glob("docs/**/*.md")])
README = (TOP / "README.md").read_text("utf-8")


def test_the_readme_s_first_command_prints_its_pack(make_project):
    sources = [path for folder in ("indexer", "server", "tools") for path in (TOP / folder).rglob("*.py")]
    project = make_project({path.relative_to(TOP).as_posix(): path.read_bytes() for path in sources})
    command, pack = re.search(r"\$ daypack (.*)\n((?s:.*?))\n```", README).groups()
    assert f".venv/bin/daypack {command}" in README
    reply = project.cli(*shlex.split(command)).stdout
    # Ranking may choose other definitions, but what the README quotes must be the source, from a file that it names.
    path = re.search(r"^(\S+):\d", pack, re.M)[1]
    assert f"{path}:" in reply
    source = "".join((TOP / name).read_text("utf-8") for name in set(re.findall(r"^(\S+):\d", pack, re.M)))
    assert [line for line in pack.split("\n") if line.startswith(("def ", "    ")) and line not in source] == []


def test_ci_runs_the_readme_s_test_command():
    assert re.search(r"\.venv/bin/pytest.*", README)[0] in (TOP / ".ci/run").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_and_flags_exist(page):
    text = page.read_text("utf-8")
    assert [link for link in re.findall(r"\]\((?!https?:)([^)#]+)", text) if not (page.parent / link).exists()] == []
    # A line such as "daypack cost: /src/shop" is output, not a command.
    for example in re.findall(
        r"(?:^|`|\$ |bin/)daypack (?![a-z]+:)([a-z][^`\n#|)]*)", "\n".join(re.findall(r"`+[^`]+`+", text)), re.M
    ):
        command, words = daypack, example.split()
        while isinstance(command, click.Group) and words and words[0][0] != "-":
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, example
        known = {"--help", *(flag for parameter in command.params for flag in parameter.opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", example)) <= known, example
