//go:build go1.24

// Where go/types says that each call goes. Only the checkout and the standard library are read: no module is fetched.
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

var (
	fset       = token.NewFileSet()
	standard   = importer.ForCompiler(fset, "source", nil)
	moduleLine = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
)

// The checkout's packages by import path, each checked when it is first imported.
type checkout struct {
	listed  map[string]*build.Package
	checked map[string]*types.Package
}

func (c checkout) Import(name string) (*types.Package, error) {
	if pkg := c.listed[name]; pkg != nil && c.checked[name] == nil {
		c.checked[name] = types.NewPackage(name, pkg.Name) // Ends an import cycle.
		c.checked[name], _ = c.check(name, pkg.GoFiles, nil)
	}
	if c.checked[name] != nil {
		return c.checked[name], nil
	}
	if _, err := os.Stat(filepath.Join(build.Default.GOROOT, "src", name)); err != nil {
		return nil, err
	}
	return standard.Import(name)
}

// Errors are passed over: damage or a missing module leaves only its own calls undecided.
func (c checkout) check(name string, names []string, info *types.Info) (*types.Package, []*ast.File) {
	var files []*ast.File
	for _, base := range names {
		if file, _ := parser.ParseFile(fset, path.Join(c.listed[name].Dir, base), nil, 0); file != nil {
			files = append(files, file)
		}
	}
	config := types.Config{Importer: c, IgnoreFuncBodies: info == nil, Error: func(error) {}}
	pkg, _ := config.Check(name, fset, files, info)
	return pkg, files
}

func importPath(folder string) string {
	text, _ := os.ReadFile(path.Join(folder, "go.mod"))
	if match := moduleLine.FindSubmatch(text); match != nil {
		return string(match[1])
	} else if folder == "." {
		return folder
	}
	return importPath(path.Dir(folder)) + "/" + path.Base(folder)
}

func calleeName(callee ast.Expr) *ast.Ident {
	switch callee := ast.Unparen(callee).(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.IndexExpr:
		return calleeName(callee.X)
	case *ast.IndexListExpr:
		return calleeName(callee.X)
	}
	return nil
}

func target(call *ast.CallExpr, name *ast.Ident, info *types.Info) string {
	object := info.Uses[name]
	if object == nil {
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
			if qualifier, ok := selector.X.(*ast.Ident); ok {
				if _, ok := info.Uses[qualifier].(*types.PkgName); ok {
					return "-" // In a module that is not here.
				}
			}
		}
		return "?"
	}
	file := fset.PositionFor(object.Pos(), false).Filename
	if !filepath.IsLocal(file) {
		return "-"
	}
	function, ok := object.(*types.Func)
	if !ok || function.Signature().Recv() != nil && types.IsInterface(function.Signature().Recv().Type()) {
		return "?"
	}
	return file
}

func main() {
	build.Default.CgoEnabled = false
	input, _ := io.ReadAll(os.Stdin)
	c := checkout{map[string]*build.Package{}, map[string]*types.Package{}}
	for file := range strings.Lines(string(input)) {
		if name := importPath(path.Dir(file)); c.listed[name] == nil {
			c.listed[name], _ = build.ImportDir(path.Dir(file), 0)
		}
	}
	fmt.Println("go/types", runtime.Version())
	for name, pkg := range c.listed {
		for _, names := range [][]string{append(pkg.TestGoFiles, pkg.GoFiles...), pkg.XTestGoFiles} {
			info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
			_, files := c.check(name, names, info)
			for _, file := range files {
				for node := range ast.Preorder(file) {
					if call, ok := node.(*ast.CallExpr); ok && calleeName(call.Fun) != nil {
						callee := calleeName(call.Fun)
						at := fset.PositionFor(callee.Pos(), false)
						fmt.Printf("%s\t%d\t%s\t%s\n", at.Filename, at.Line, callee.Name, target(call, callee, info))
					}
				}
			}
		}
	}
}
