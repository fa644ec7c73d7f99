"""Edges that must and must not exist in Go."""

from support.inline import InlineProject, check_calls, check_edges

SHOP = """
    # file: go.mod
    module example.com/shop/v2
    # file: tree.go
    package shop
    type node struct{ next *node }
    func (n *node) add() {}
    type Group struct{}
    func (g *Group) Use() *Group { return g }
    func (g *Group) Close() error { return nil }
    type Chain []*node
    type Closer interface{ Close() error }
    type Engine struct {
        *Group
        trees map[string]Chain
        Name string
    }
    func (e *Engine) add() {}
    func New() (e *Engine, err error) {
        e.add()  // => Engine.add
        return &Engine{Name: "x"}, nil
    }
    # file: engine.go
    package shop
    import "testing"
    var count, first = 1, &node{}
    func run(c Closer, t *testing.T, x any) {
        first.add()  // => node.add
        e, err := New()  // => New
        e.add()  // => Engine.add
        e.Use().Close()  // => Group.Use, Group.Close
        e.Group.Use()  // => Group.Use
        for _, e := range e.trees["get"] {
            e.next.add()  // => node.add
        }
        if e, ok := x.(*node); ok {
            e.add()  // => node.add
        }
        switch v := x.(type) {
        case *node:
            v.add()  // => node.add
        }
        e.add()  // => Engine.add
        c.Close()  // => Closer.Close
        t.Close()  // => nothing
        _ = Chain(nil)  // => nothing
        for _, tt := range []struct {
            name string
            n    *node
        }{} {
            tt.n.add()  // => node.add
        }
    }
    # file: go-util/a.go
    package helpers
    type File struct{ Name string }
    func (f File) Close(force bool) error { return nil }
    func Map[T any](x T) T { return x }
    # file: cmd/main.go
    package main
    import (
        "example.com/shop/v2"
        "example.com/shop/v2/go-util"
        other "example.org/shop"
    )
    func main() {
        e, _ := shop.New()  // => New
        other.New()  // => nothing
        helpers.Map[int](1)  // => Map
        helpers.Map(e).Use()  // => Map, Group.Use
        println(e.Name, helpers.File{Name: "y"})
    }
"""


def test_packages_receivers_embedding_and_shadowing():
    check_calls(SHOP)


def test_interfaces_are_implemented_implicitly():
    check_edges(SHOP, "implementations", "Closer", ["implements Group", "implements Engine"])
    check_edges(SHOP, "implementations", "Closer.Close", ["overrides Group.Close"])
    check_edges(SHOP, "bases", "Group", ["implements Closer"])
    check_edges(SHOP, "callers", "Group.Close", ["calls run", "calls run via Closer.Close"])
    check_edges(SHOP, "callers", "File.Close", [])


def test_references_to_a_field_include_literals_of_its_own_type_only():
    check_edges(SHOP, "references", "Engine.Name", ["uses New", "uses main"])


def test_an_import_leads_to_the_files_of_the_package_that_are_used():
    check_edges(SHOP, "importers", "tree.go", ["imports cmd/main.go"])
    check_edges(SHOP, "importers", "engine.go", [])


def test_a_definition_behind_a_build_tag_is_only_possible():
    check_calls("""
        # file: a.go
        //go:build !fast && !(small || tiny)

        package p
        func encode() {}
        # file: b.go
        //go:build fast

        package p
        func encode() {}
        # file: c.go
        package p
        func f() {
            encode()  // => a.go:encode, b.go:encode?
        }
    """)


def test_a_broken_go_mod_is_reported_and_its_imports_are_possible():
    written = """
        # file: go.mod
        modul example.com/shop
        # file: util/a.go
        package util
        func Slug() {}
        # file: main.go
        package main
        import "example.com/shop/util"
        func main() {
            util.Slug()  // => Slug?
        }
    """
    check_calls(written)
    assert [path for path, _ in InlineProject(written).graph.problems()] == ["go.mod"]


def test_new_takes_a_value_as_well_as_a_type():
    check_calls("""
        # file: a.go
        package a
        type T struct{}
        func (t *T) Run() {}
        func size(n int) int { return n }
        func main() {
            use(new("a"), new(size(1))) // => size
            new(T).Run() // => T.Run
        }
    """)
