"""An index is rebuilt whenever anything that shapes its facts has changed."""

import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from daypack import indexer
from daypack.indexer.storage import cache
from daypack.indexer.storage.format_version import _grammar_releases, checksum

INDEXER = Path(indexer.__file__).parent


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(INDEXER, tmp_path / "indexer", ignore=shutil.ignore_patterns("__pycache__"))


def test_the_index_is_named_after_the_checksum_of_the_whole_indexer(copy, tmp_path):
    assert cache.index_path(tmp_path, None).name == f"index-{checksum(copy, sys.path)}.db"


def test_an_edit_changes_the_checksum_unless_the_file_only_reads_the_index(copy):
    before = checksum(copy, [])
    for file in [file for file in copy.rglob("*") if file.is_file()]:
        original = file.read_bytes()
        file.write_bytes(original + b"\n")
        only_reads = file.relative_to(copy).parts[0] in ("dependencies", "graph", "revisions")
        assert (checksum(copy, []) == before) == only_reads, file
        file.write_bytes(original)


def test_a_file_in_a_new_subfolder_changes_the_checksum(copy):
    before = checksum(copy, [])
    (copy / "new" / "graph").mkdir(parents=True)
    (copy / "new" / "graph" / "rules.toml").write_text("x = 1")
    assert checksum(copy, []) != before


def test_an_upgraded_grammar_changes_the_checksum(tmp_path):
    release = tmp_path / "tree_sitter_c_sharp-0.23.1.dist-info"
    release.mkdir()
    before = checksum(INDEXER, [str(tmp_path)])
    release.rename(tmp_path / "tree_sitter_c_sharp-0.25.1.dist-info")
    assert checksum(INDEXER, [str(tmp_path)]) != before


@pytest.mark.parametrize(
    "package", ["tree_sitter", "tree_sitter_language_pack", "tree_sitter_c_sharp", "tree_sitter_yaml"]
)
def test_the_installed_grammars_are_found(package):
    assert f"{package}-{version(package)}.dist-info" in _grammar_releases(sys.path)
