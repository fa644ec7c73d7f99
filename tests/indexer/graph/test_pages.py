"""The code inside Astro, MDX, HTML and Razor files gives definitions and edges, and their prose gives none."""

import pytest
from daypack.indexer import languages
from support.inline import check_calls, check_edges, check_outline, facts_of

ASTRO = """
    # file: lib.tsx
    export function allPosts() {}
    export function shorten(text) {}
    export function Chart() {}
    # file: Card.astro
    <p>card</p>
    # file: index.astro
    ---
    import { allPosts, shorten, Chart } from './lib'
    import Card from './Card.astro'
    function teaser(post) { return post }
    const posts = allPosts() // => allPosts
    ---
    <p>allPosts() is prose</p> // => nothing
    <!-- {allPosts()} --> // => nothing
    <ul>{posts.map(teaser)}</ul>
    {posts.map((post) => <Card id={post.id}>allPosts {shorten(post)}</Card>)} // => shorten
    <Chart client:load /> // => Chart
    <script type="application/ld+json">allPosts()</script> // => nothing
    <script>
      function track() {}
      track() // => track
    </script>
"""


def test_astro():
    check_calls(ASTRO)
    check_edges(ASTRO, "references", "teaser", ["passes index.astro"])
    check_edges(ASTRO, "importers", "Card.astro", ["imports index.astro", "uses index.astro"])


def test_a_component_s_callers_are_its_tags_and_a_top_level_line_has_the_file_s_callees(make_project):
    page = "---\nimport Card from './Card.astro'\nimport { load } from './lib'\nload()\nconst size = 1\n---\n<Card />\n"
    project = make_project(
        {"Card.astro": "<p>card</p>\n", "index.astro": page, "lib.ts": "export function load() {}\n"}
    )
    assert "index.astro:7: <Card />" in project.explore("Card", show="callers")
    assert "lib.ts:1 load" in project.explore("index.astro:4", show="callees")


def test_mdx():
    check_calls("""
        # file: chart.tsx
        export function Chart() {}
        export function total() {}
        # file: guide.mdx
        import { Chart, total } from './chart'

        # Chart

        <Chart size={total(1)} /> // => chart.tsx:Chart, total
        Write `<Chart />` or total(2). // => nothing

        ```js
        import { total } from './chart'
        total(3) // => nothing
        ```
    """)


def test_mdx_keeps_its_headings():
    source = "import A from './a'\n\n# Guide\n\n## Steps\ntext\n\nexport function Note() {\n\n  return <b />\n}\n"
    check_outline("a.mdx", source, "section Guide 3-6; section Steps 5-6; function Note 8-11")


def test_html():
    check_calls("""
        # file: util.js
        function toast(text) {}
        # file: index.html
        <button onclick="save(); return false">save()</button> // => save
        <!-- <a onclick="save()"> --> // => nothing
        <script type="text/template"><b>save()</b></script> // => nothing
        <script>
        const user = {{ user|tojson }};
        {% if user %}
        function save() { toast('hi') } // => toast?
        {% endif %}
        </script>
    """)


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.html", '<script src="a.js"></script>'), ("docs/a.html", "<script>f()</script>"), ("a.mdx", "# Title")],
)
def test_a_page_without_code_of_its_own_is_not_parsed(path, text):
    assert not languages.is_code(languages.language_of(path, text))


RAZOR = """
    # file: Shop.csproj
    <Project />
    # file: _Imports.razor
    @using Shop.Data
    @using Shop.Shared
    # file: Data/Stock.cs
    namespace Shop.Data;
    public class Stock { public int Count() => 1; public Item[] Items; }
    public class Item { public int Price() => 1; }
    # file: Shared/Badge.razor
    <b>badge</b>
    # file: Pages/List.razor
    @page "/list"
    @inject Stock Stock
    <button @onclick="Refresh">@Stock.Count() Count()</button> // => Stock.Count
    @* @Stock.Count() *@ me@Stock.Count() // => nothing
    @if (Stock is not null && IsEmpty()) // => List.IsEmpty
    {
        @foreach (var item in Stock.Items)
        {
            var price = item.Price(); // => Item.Price
            <Badge Title="Refresh" /> @price @item.Price() // => Item.Price
        }
    }
    <script>
        IsEmpty(); // => nothing
    </script>
    @code {
        private bool IsFull => !IsEmpty(); // => List.IsEmpty
        bool IsEmpty() { Refresh(); return Stock.Count() == 0; } // => List.Refresh, Stock.Count
    }
    # file: Pages/Field.razor
    @inject Stock Stock
    <Badge For="() => Stock.Count()" /> // => Stock.Count
    <Badge Items="Stock?.Items" Title="Items" />
    # file: Pages/List.razor.cs
    namespace Shop.Pages;
    public partial class List { void Refresh() { IsEmpty(); } } // => List.IsEmpty
    # file: Admin/List.razor
    @Refresh() // => nothing
    # file: Views/Item.cshtml
    @model Shop.Data.Item
    @{ var twice = Model.Price() * 2; } // => Item.Price
"""


def test_razor():
    check_calls(RAZOR)
    check_edges(RAZOR, "references", "Badge", ["uses Field", "uses Field", "uses Pages/List.razor:List"])
    check_edges(RAZOR, "references", "Stock.Items", ["uses Field", "uses Pages/List.razor:List"])
    check_edges(RAZOR, "references", "List.Refresh", ["calls List.IsEmpty", "passes Pages/List.razor:List"])


def test_a_razor_tag_at_the_start_of_a_line_moves_no_later_line():
    check_outline("A.razor", "<p>\n\n<Badge />\n@code {\n  int size;\n}\n", "class A 1-6; field A.size 5-5")
    check_outline(
        "A.razor",
        "@inject Stock Shelf\n\n@code {\n  int size;\n}\n",
        "class A 1-5; field A.Shelf 1-1; field A.size 4-4",
    )


@pytest.mark.parametrize("head", ["@code {\n  ", "@code\n{\n\t", "@code{\n    ", "@functions {\n"])
def test_razor_code_blocks_in_any_layout(head):
    last = head.count("\n") + 1
    check_outline("A.razor", head + "int Size { get; set; } }", f"class A 1-{last}; field A.Size {last}-{last}")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.html", "<p>Price</p>\n<script>f()</script>\n"),
        ("a.vue", "<template><p>Price</p></template>\n<script>f()</script>\n"),
        ("A.razor", "<p>Price</p>\n@code { }\n"),
    ],
)
def test_a_change_of_markup_alone_is_reviewed(make_project, path, text):
    project = make_project({path: text})
    project.git("init", "-q")
    project.commit()
    assert (
        "+" + text.split("\n")[0].replace("Price", "Cost")
        in project.write({path: text.replace("Price", "Cost")}).changes()
    )


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("A.RAZOR", "@using B\n@code {\n  int size;\n}\n", ["A", "size"]),
        ("a.mdx", "import B from './b'\n\nA { brace\n\nexport const size = 1\n", ["size"]),
        ("a.tf", 'resource "a" "b" {\n  x = <<EOT\n  {\n  EOT\n}\nlocals {\n  y = 1\n}\n', ["b", "y"]),
    ],
)
def test_spaces_at_the_ends_of_lines_change_nothing(path, text, names):
    assert [symbol.name for symbol in facts_of(path, text.replace("\n", "  \n")).symbols] == names


def test_the_first_script_of_a_page_is_reviewed_as_an_addition(make_project):
    project = make_project({"a.html": "<p>Price</p>\n"})
    project.commit()
    review = project.write({"a.html": "<p>Price</p>\n<script>\nfunction save() {}\n</script>\n"}).changes()
    assert "a.html:3 save" in review
    assert "pars" not in review
