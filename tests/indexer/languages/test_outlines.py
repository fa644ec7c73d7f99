import json

import pytest
from support.inline import check_outline


def test_markdown_sections_nest_and_skip_code():
    text = """
        ---
        title: x
        ---
        # Using `run` [now](a.md)
        ```sh
        # a comment
        ```
        ## Flags ##
        text

        Other
        =====
        #hashtag
    """
    check_outline("a.md", text, "section Using run now 4-9; section Flags 8-9; section Other 11-13")


@pytest.mark.parametrize(
    "hidden",
    [
        "---\n# a comment\nlast-updated: today\n---",
        "<!--\n# an old title\nits text\n-->",
        "```\n```sh\n# a comment\n```",
    ],
)
def test_markdown_has_no_sections_in_front_matter_comments_or_code(hidden):
    check_outline("a.md", f"{hidden}\n# Title", "section Title 5-5")


def test_sql_statements():
    text = """
        CREATE TABLE IF NOT EXISTS public."users" (
          note text DEFAULT '
        create table no'
        );
        INSERT INTO users VALUES (1);
        -- CREATE TABLE old (a int);
        create or replace function touch() returns trigger as $$
        CREATE TABLE inner_one (a int);
        $$;
        CREATE VIEW recent AS
        SELECT 1;
    """
    check_outline("a.sql", text, "section users 1-4; section touch 7-9; section recent 10-11")


def test_protobuf():
    text = """
        message User {
          string name = 1;
        }
        service Users { rpc Get(User) returns (User); }
    """
    check_outline("a.proto", text, "struct User 1-3; field User.name 2-2; interface Users 4-4; method Users.Get 4-4")


def test_yaml_has_two_levels_and_no_keys_from_lists_or_text():
    text = """
        jobs:
          "test":
            steps: []
          # about lint
          lint: {}
        script: |
          echo: no
        items:
        - name: a
          size: 1
        ---
        kind: Pod
    """
    expected = "key jobs 1-5; key jobs.test 2-3; key jobs.lint 5-5; key script 6-7; key items 8-10; key kind 12-12"
    check_outline("a.yml", text, expected)


def test_toml():
    text = '''
        name = """
        [not.a.table]
        """
        [tool.ruff]  # lint
        select = [
          ["E"],
        ]
    '''
    check_outline("a.toml", text, "key name 1-3; key tool.ruff 4-7; key tool.ruff.select 5-7")


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_json_has_two_levels(indent):
    text = json.dumps({"scripts": {"test": {"deep": 1}}, "files": [{"a": 1}]}, indent=indent)
    check_outline("a.json", text, "key scripts 2-6; key scripts.test 3-5; key files 7-11")


def test_a_level_of_data_is_left_out():
    words = {f"word{number}": "x" for number in range(201)}
    check_outline("a.json", json.dumps(words, indent=2), "")
    check_outline("a.json", json.dumps({"words": words}, indent=2), "key words 2-204")


def test_fixtures_have_no_keys():
    check_outline("pkg/testdata/a.yaml", "kind: Pod", "")
