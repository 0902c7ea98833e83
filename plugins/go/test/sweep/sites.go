// Prints, for each line of a package of the standard library, the sub-expressions that have no side effect and that are
// valid before the line runs.
package main

import (
	"encoding/json"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"regexp"
)

type site struct {
	File        string   `json:"file"`
	Line        int      `json:"line"`
	Expressions []string `json:"expressions"`
}

var (
	files = token.NewFileSet()
	info  = types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}}
	// The package's own functions are judged by their bodies, and others by their names.
	bodies      = map[types.Object]*ast.BlockStmt{}
	pure        = map[types.Object]bool{}
	pureForeign = regexp.MustCompile(`^(strings|strconv|unicode|unicode/utf8|math|math/bits|path|cmp)\.[A-Z]|^bytes\.[A-Z]|` +
		`^errors\.(New|Is|Unwrap)$|^fmt\.(Sprint|Errorf)|^slices\.(Contains|Index|Equal|Clone)$|^reflect\.(DeepEqual|TypeOf|ValueOf)$|` +
		`\)\.(String|Error|Len|Bytes|Name|Kind|Type|Equal|Is[A-Z]\w*)$`)
	changing = regexp.MustCompile(`^(append|copy|delete|clear|close|panic|recover|print|println)$|^strconv\.Append`)
)

func main() {
	found, err := build.Import(os.Args[1], "", 0)
	if err != nil {
		log.Fatal(err)
	}
	var all []*ast.File
	for _, name := range append(found.GoFiles, found.TestGoFiles...) {
		file, err := parser.ParseFile(files, filepath.Join(found.Dir, name), nil, 0)
		if err != nil {
			log.Fatal(err)
		}
		all = append(all, file)
	}
	config := types.Config{Importer: importer.ForCompiler(files, "source", nil)}
	if _, err := config.Check(found.ImportPath, files, all, &info); err != nil {
		log.Fatal(err)
	}
	var functions []*ast.FuncDecl
	for _, file := range all {
		for _, each := range file.Decls {
			if function, is := each.(*ast.FuncDecl); is && function.Body != nil {
				bodies[info.Defs[function.Name]] = function.Body
				functions = append(functions, function)
			}
		}
	}
	var sites []*site
	for _, function := range functions {
		sites = append(sites, sitesIn(function.Body)...)
	}
	json.NewEncoder(os.Stdout).Encode(sites)
}

func sitesIn(body *ast.BlockStmt) (sites []*site) {
	text, _ := os.ReadFile(files.Position(body.Pos()).Filename)
	byLine := map[int]*site{}
	parts := map[ast.Node]bool{}
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			parts[node.Sel] = true
		case *ast.FuncLit:
			// Such a line is in two functions, and a stop may be in either.
			if lineOf(node.Pos()) == lineOf(node.End()) {
				return false
			}
		case *ast.CompositeLit:
			// It has its type from the literal around it.
			parts[node] = node.Type == nil
		}
		e, is := node.(ast.Expr)
		if _, isLiteral := node.(*ast.BasicLit); !is || isLiteral || parts[node] || !info.Types[e].IsValue() {
			return true
		}
		from, to := files.Position(e.Pos()), files.Position(e.End())
		if from.Line == to.Line && !hasEffect(e) && !usesNewVariable(e) {
			if byLine[from.Line] == nil {
				byLine[from.Line] = &site{File: from.Filename, Line: from.Line}
				sites = append(sites, byLine[from.Line])
			}
			byLine[from.Line].Expressions = append(byLine[from.Line].Expressions, string(text[from.Offset:to.Offset]))
		}
		return true
	})
	return sites
}

func lineOf(at token.Pos) int { return files.Position(at).Line }

func usesNewVariable(e ast.Expr) (uses bool) {
	ast.Inspect(e, func(node ast.Node) bool {
		if name, is := node.(*ast.Ident); is {
			v, isVariable := info.Uses[name].(*types.Var)
			isNew := isVariable && files.File(v.Pos()) == files.File(e.Pos()) && lineOf(v.Pos()) == lineOf(e.Pos())
			uses = uses || isNew && !v.IsField() && (v.Pos() < e.Pos() || v.Pos() > e.End())
		}
		return true
	})
	return uses
}

func hasEffect(root ast.Node) (has bool) {
	isShared := func(e ast.Expr) bool {
		name, is := e.(*ast.Ident)
		used := info.Uses[name]
		return !is || used != nil && used.Parent() == used.Pkg().Scope()
	}
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.GoStmt, *ast.SendStmt:
			has = true
		case *ast.UnaryExpr:
			has = has || node.Op == token.ARROW
		case *ast.IncDecStmt:
			has = has || isShared(node.X)
		case *ast.AssignStmt:
			for _, each := range node.Lhs {
				has = has || isShared(each)
			}
		case *ast.CallExpr:
			has = has || !info.Types[node.Fun].IsType() && !isPure(calleeOf(node.Fun))
		}
		return !has
	})
	return has
}

func calleeOf(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return info.Uses[e]
	case *ast.SelectorExpr:
		return info.Uses[e.Sel]
	case *ast.IndexExpr:
		return calleeOf(e.X)
	}
	return nil
}

func isPure(callee types.Object) bool {
	switch callee := callee.(type) {
	case *types.Builtin:
		return !changing.MatchString(callee.Name())
	case *types.Func:
		body := bodies[callee.Origin()]
		if body == nil {
			return pureForeign.MatchString(callee.FullName()) && !changing.MatchString(callee.FullName())
		}
		if _, isKnown := pure[callee.Origin()]; !isKnown {
			pure[callee.Origin()] = false
			pure[callee.Origin()] = !hasEffect(body)
		}
		return pure[callee.Origin()]
	}
	return false
}
