package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// recording rewrites a package to tell the recorder what it does.
type recording struct {
	*unit
	captured, changing map[*types.Var]bool
	literalScopes      map[*types.Scope]bool
	count              int
}

func newRecording(u *unit) *recording {
	r := &recording{unit: u, captured: map[*types.Var]bool{}, changing: map[*types.Var]bool{}}
	r.literalScopes = map[*types.Scope]bool{}
	for _, s := range u.sources {
		r.findSharing(s.syntax)
	}
	return r
}

// function is one that is being rewritten.
type function struct {
	*recording
	source  *source
	node    ast.Node
	results *ast.FieldList
	name    string
	// The conditions around the statement at hand.
	conditions []ast.Node
	id         int
	isLiteral  bool
	literals   int
	drives     bool
	isHelper   bool
	statements []*statement
	slots      map[string]int
	scope      *types.Scope
	loops      []loop
}

// sharedTables declares what all files of a package use. Its variables are those of a function that never runs.
func (u *unit) sharedTables() string {
	if u.Rules != nil {
		return "var _ = _dmcp.OpenBoard()\n"
	}
	var names []string
	if u.types != nil {
		isOther := func(name string) bool {
			_, isVariable := u.types.Scope().Lookup(name).(*types.Var)
			return !isVariable || isToolsName(name)
		}
		names = slices.DeleteFunc(u.types.Scope().Names(), isOther)
	}
	first := u.sources[slices.IndexFunc(u.sources, func(s *source) bool { return s.isWanted })]
	facts := factsOf(map[string]any{"name": "<package>", "kind": "module", "line": 1, "endLine": 1, "params": []int{}, "locals": names})
	return fmt.Sprintf(`type (_dmcpCall = _dmcp.Call; _dmcpVars = []interface{})
var _dmcpPackage = _dmcp.Function{File: &_dmcp.File{Path: %q}, Facts: %q}
`, first.path, facts)
}

// factsOf gives members that follow others in a JSON object, and its end.
func factsOf(members map[string]any) string {
	for name, value := range members {
		if list, isList := value.([]string); isList && len(list) == 0 || value == "" {
			delete(members, name)
		}
	}
	return "," + toJSON(members)[1:]
}

// These run where the stack may not grow, or where the race detector is not to look.
var delicate = regexp.MustCompile(`^//go:(nosplit|norace|systemstack|nowritebarrier|uintptrkeepalive|cgo_unsafe_args)`)

func isDelicate(declared *ast.FuncDecl) bool {
	return declared.Doc != nil && slices.ContainsFunc(declared.Doc.List, func(c *ast.Comment) bool { return delicate.MatchString(c.Text) })
}

func (r *recording) file(s *source) {
	s.tables = fmt.Appendf(nil, "var _dmcpFile%d = _dmcp.File{Path: %q}\n", slices.Index(r.sources, s), s.path)
	top := &function{recording: r, source: s, name: "init"}
	for _, each := range s.syntax.Decls {
		declared, isFunction := each.(*ast.FuncDecl)
		if !isFunction {
			top.literalsIn(each)
			continue
		}
		if declared.Body != nil && !isToolsName(declared.Name.Name) && !isDelicate(declared) {
			top.inner(&function{node: declared, name: nameOf(declared)}, declared.Recv, declared.Type, declared.Body)
		}
	}
}

// nameOf is such as "Cart.Total".
func nameOf(declared *ast.FuncDecl) string {
	if declared.Recv == nil {
		return declared.Name.Name
	}
	owner, _, _ := strings.Cut(strings.Trim(types.ExprString(declared.Recv.List[0].Type), "(*)"), "[")
	return owner + "." + declared.Name.Name
}

// isToolsName is for what cgo and the coverage tool have put in.
func isToolsName(name string) bool {
	return name == "_" || toolsName.MatchString(name)
}

var toolsName = regexp.MustCompile(`^(_[cC]go|_C[a-z2]+_|goCover_|GoCover_|_cover_)`)

// literalsIn rewrites the function literals in a part of a statement.
func (f *function) literalsIn(nodes ...ast.Node) {
	for _, node := range nodes {
		if node == nil {
			continue
		}
		ast.Inspect(node, func(node ast.Node) bool {
			literal, isLiteral := node.(*ast.FuncLit)
			if !isLiteral {
				return true
			}
			f.literals++
			f.literalScopes[f.info.Scopes[literal.Type]] = true
			name := fmt.Sprintf("%s.func%d", f.name, f.literals)
			if f.isLiteral {
				name = fmt.Sprintf("%s.%d", f.name, f.literals)
			}
			if !slices.ContainsFunc(literal.Body.List, isCgoCheck) {
				f.inner(&function{node: literal, name: name, isLiteral: true}, nil, literal.Type, literal.Body)
			}
			return false
		})
	}
}

// isCgoCheck is for a statement of the function that cgo wraps a call in.
func isCgoCheck(s ast.Stmt) (isIt bool) {
	ast.Inspect(s, func(node ast.Node) bool {
		name, isName := node.(*ast.Ident)
		_, isLiteral := node.(*ast.FuncLit)
		isIt = isIt || isName && strings.HasPrefix(name.Name, "_cgo")
		return !isLiteral
	})
	return isIt
}

func (outer *function) inner(f *function, receiver *ast.FieldList, signature *ast.FuncType, body *ast.BlockStmt) {
	outer.count++
	f.recording, f.source, f.id = outer.recording, outer.source, outer.count
	f.scope, f.results, f.slots = f.info.Scopes[signature], signature.Results, map[string]int{}
	isMain := f.name == "main" && f.types.Name() == "main"
	f.drives = isMain || !f.isLiteral && strings.HasPrefix(f.name, "Example") && strings.HasSuffix(f.source.path, "_test.go")

	var params probes
	names := []any{}
	for _, list := range []*ast.FieldList{receiver, signature.Params} {
		for _, field := range fieldsOf(list) {
			f.drives = f.drives || isTester(f.info.TypeOf(field.Type))
			for _, name := range field.Names {
				if v, _ := f.info.Defs[name].(*types.Var); name.Name != "_" && params.add(f, pathTo(v), 0) {
					names = append(names, name.Name)
				}
			}
		}
	}
	vars := append(params.roots, f.nameResults(signature.Results)...)
	f.source.insert(body.Lbrace+1, "_dmcpC:=_dmcpCall{Function:&_dmcpF%d,Vars:_dmcpVars{%s}};", f.id, strings.Join(vars, ","))
	f.source.insert(body.Lbrace+1, "if _dmcpF%d.Due(){_dmcpC.Enter()};defer _dmcpC.Exit();", f.id)
	f.block(body.List, 0)

	facts := map[string]any{"name": f.name, "line": f.line(f.source, f.node.Pos()), "endLine": f.line(f.source, f.node.End()),
		"params": names, "locals": f.locals(f.scope, names)}
	if f.drives && !isMain || strings.HasSuffix(f.source.path, "_test.go") {
		facts["isTest"] = true
	}
	around := "_dmcpPackage"
	if outer.id != 0 {
		around = fmt.Sprint("_dmcpF", outer.id)
	}
	var table []byte
	for _, s := range f.statements {
		table = s.appendTo(table)
	}
	text := fmt.Appendf(f.source.tables, "var _dmcpS%d [%d]_dmcp.Statement\n", f.id, len(f.statements))
	f.source.tables = fmt.Appendf(text, "var _dmcpF%d = _dmcp.Function{File: &_dmcpFile%d, Outer: &%s, Facts: %q, Params: %q, "+
		"Results: %d, Statements: _dmcpS%[1]d[:], Drives: 0 < %[7]d, IsHelper: 0 < %d, IsIncluded: 0 < %d, Table: %q}\n",
		f.id, slices.Index(f.sources, f.source), around, factsOf(facts), params.packed,
		len(vars)-len(params.roots), bit(f.drives), bit(f.isHelper), bit(f.source.isIncluded), table)
}

// bit stands in for true and false, which a package may have declared as something else.
func bit(value bool) int {
	if value {
		return 1
	}
	return 0
}

func fieldsOf(list *ast.FieldList) []*ast.Field {
	if list == nil {
		return nil
	}
	return list.List
}

// nameResults gives each result a name, so that the deferred call can read it.
func (f *function) nameResults(results *ast.FieldList) (addresses []string) {
	for _, field := range fieldsOf(results) {
		for _, name := range field.Names {
			suffix := ""
			if name.Name == "_" {
				suffix = fmt.Sprint("dmcpR", len(addresses))
				f.source.insert(name.End(), "%s", suffix)
			}
			if v, isVariable := f.info.Defs[name].(*types.Var); isVariable {
				f.changing[v] = true
			}
			addresses = append(addresses, "&"+name.Name+suffix)
		}
		if field.Names != nil {
			continue
		}
		if !results.Opening.IsValid() {
			f.source.insert(field.Pos(), "(")
			f.source.insert(field.End(), ")")
		}
		f.source.insert(field.Pos(), "_dmcpR%d ", len(addresses))
		addresses = append(addresses, fmt.Sprint("&_dmcpR", len(addresses)))
	}
	return addresses
}

func (f *function) locals(scope *types.Scope, params []any) (names []string) {
	for _, name := range scope.Names() {
		if _, isVariable := scope.Lookup(name).(*types.Var); isVariable && !slices.Contains(params, any(name)) {
			names = append(names, name)
		}
	}
	for index := 0; index < scope.NumChildren(); index++ {
		if child := scope.Child(index); !f.literalScopes[child] {
			names = append(names, f.locals(child, params)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
