"""The server answers for the project in which its client works, and never indexes a home or system folder unasked."""

import os
import unicodedata
from pathlib import Path

import anyio
import pytest
from daypack.indexer.errors import DaypackError
from daypack.indexer.home import cache_folder
from daypack.server.client_roots import folder_of
from daypack.server.roots import Choice, Roots, as_on_disk, find_project, is_too_broad
from mcp import Client, StdioServerParameters, types
from support.projects import DAYPACK
from support.servers import Server


@pytest.fixture
def home(make_project, tmp_path, monkeypatch):
    """The current folder is a home folder that is also a work tree for dotfiles."""
    home = make_project({"diary.py": "def total(): 'private'\n"}, root=tmp_path / "home")
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(home.root))
    monkeypatch.chdir(home.root)
    return home


@pytest.fixture
def shop(make_project, home):
    shop = make_project({"src/cart.py": "def total(): 'main'\n"}, root=home.root / "my shöp")
    shop.commit()
    return shop


@pytest.fixture
def side(shop, make_project):
    shop.git("worktree", "add", "-q", ".claude/worktrees/side")
    return make_project({"src/cart.py": "def total(): 'side'\n"}, git=False, root=shop.root / ".claude/worktrees/side")


def indexed_roots():
    return {Path(os.fsdecode(note.read_bytes())) for note in cache_folder().glob("indexes/*/root")}


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["discover", "initialize"])
def test_a_server_started_at_home_follows_the_clients_roots(home, shop, side, options):
    open_folders = []

    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri()) for folder in open_folders])

    async def main():
        arguments = [*DAYPACK[1:], "serve", "--mcp"]
        server = StdioServerParameters(command=DAYPACK[0], args=arguments, env=dict(os.environ), cwd=home.root)
        async with Client(server, list_roots_callback=list_roots, **options) as client:
            for folders, expected in [
                ([home.root], "No project is open"),
                ([home.root, shop.root / "src"], "src/cart.py:1 total\ndef total(): 'main'"),
                ([side.root], "'side'"),
                ([], "No project is open"),
            ]:
                open_folders[:] = folders
                assert expected in (await client.call_tool("explore", {"target": "total"})).content[0].text

    anyio.run(main)
    assert indexed_roots() == {shop.root, side.root}


@pytest.mark.parametrize("capabilities", [{}, {"roots": {}}], ids=["no roots", "never answers"])
def test_with_no_roots_it_reads_nothing_until_a_path_names_a_work_tree(home, shop, capabilities):
    with Server(home.root, version="2024-11-05", capabilities=capabilities) as server:
        for path in "", "my shöp", str(home.root / "diary.py"):
            assert "give `path` as the absolute path" in server.call("explore", target="total", path=path)
        assert not indexed_roots()
        assert "'main'" in server.call("explore", target="total", path=str(shop.root / "src"))
        asked = [message for message in server.notifications if message["method"] == "roots/list"]
    assert indexed_roots() == {shop.root} and len(asked) == len(capabilities)


def test_commands_index_a_home_folder_only_if_it_is_named(home):
    for command in ["index"], ["status"], ["export"], ["explore", "total"], ["context", "total"], ["detect-changes"]:
        done = home.cli(*command)
        assert done.returncode == 2 and "pass --root" in done.stderr, command
    assert not indexed_roots()
    assert "private" in home.cli("explore", "total", "--root", ".").stdout


def test_a_plain_folder_below_a_dotfiles_work_tree_is_its_own_project(home, monkeypatch):
    (home.root / "notes").mkdir()
    monkeypatch.chdir(home.root / "notes")
    assert find_project(None) == home.root / "notes"


def test_which_folders_are_too_broad(home):
    if os.name == "nt":
        broad = ["D:/", "c:/users/other", "C:/Windows/System32", "C:/Program Files (x86)/Editor", "//server/share/"]
        projects = ["D:/src", "C:/Users/other/shop", "C:/WindowsApp"]
    else:
        broad = ["/", "/home/other", "/mnt/c", "/mnt/c/Users/x", "/Volumes/Disk", "/tmp", "/etc/ssh", "/usr/share/x"]
        projects = ["/app", "/usr/src/app", "/var/www/shop", "/home/other/shop", "/Volumes/Disk/shop", "/library-app"]
    assert all(is_too_broad(Path(folder)) for folder in [*broad, home.root, home.root.parent])
    assert not any(is_too_broad(Path(folder)) for folder in projects)


def test_each_call_is_given_the_right_project(shop, side, make_project, monkeypatch):
    other, closed = make_project({"a.py": ""}).root, make_project().root
    monkeypatch.chdir(shop.root / "src")
    roots = Roots(None)
    assert roots.choose([other, shop.root], None, "") == Choice(shop.root)
    assert roots.choose([other], None, "") == Choice(other)
    assert roots.choose([side.root], None, "") == roots.choose([shop.root], side.root, "") == (shop.root, side.root)
    assert roots.choose([shop.root, other], None, str(other / "a.py")) == Choice(other)
    assert roots.choose([shop.root], None, str(closed)) == Choice(shop.root)
    assert Roots(".").choose([side.root], None, "") == Choice(shop.root / "src", side.root)
    assert Roots(str(side.root)).choose([shop.root], shop.root, "") == Choice(side.root)


def test_a_callers_folder_selects_only_a_work_tree_of_the_same_repository(home, shop, side):
    def explore(folder, path="src"):
        return shop.session.run("explore", {"target": "total", "path": path}, folder=folder).text

    assert "'side'" in explore(side.root / "src") and "'main'" in explore(home.root)
    assert "'main'" in explore(side.root, path=str(shop.root))
    with pytest.raises(DaypackError, match="outside the root"):
        explore(side.root, path=str(home.root))


def test_a_path_in_another_case_or_unicode_form_is_respelled(shop):
    typed = Path(unicodedata.normalize("NFD", str(shop.root / "SRC/Cart.py")))
    assert str(as_on_disk(typed)) == str(shop.root / "src/cart.py")
    assert "'main'" in shop.explore("total", path=str(typed))


def test_an_address_becomes_a_path(shop):
    assert folder_of(shop.root.as_uri()) == shop.root
    if os.name == "nt":
        drive, _, rest = shop.root.as_uri().removeprefix("file:///").partition(":")
        assert str(as_on_disk(folder_of(f"file:///{drive.lower()}%3A{rest}"))) == str(shop.root)
