package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// path is a variable and any fields after it.
type path struct {
	name string
	// The variable as it is written, and the first name in that, which is a package's for one from elsewhere.
	root     string
	first    types.Object
	variable *types.Var
	fields   []byte
	typ      types.Type
	owner    *path
}

func pathTo(v *types.Var) path {
	return path{name: v.Name(), root: v.Name(), first: v, variable: v, typ: v.Type()}
}

func (u *unit) pathOf(e ast.Expr) (path, bool) {
	switch e := e.(type) {
	case *ast.Ident:
		if v, _ := u.info.ObjectOf(e).(*types.Var); v != nil && !v.IsField() && !isToolsName(e.Name) {
			return pathTo(v), true
		}
	case *ast.ParenExpr:
		return u.pathOf(e.X)
	case *ast.StarExpr:
		return u.pathOf(e.X)
	case *ast.SelectorExpr:
		selection := u.info.Selections[e]
		if v, _ := u.info.Uses[e.Sel].(*types.Var); v != nil && selection == nil {
			name := types.ExprString(e)
			return path{name: name, root: name, first: u.info.Uses[e.X.(*ast.Ident)], variable: v, typ: v.Type()}, true
		}
		owner, isPath := u.pathOf(e.X)
		if !isPath || selection == nil || selection.Kind() != types.FieldVal || slices.Max(selection.Index()) > 255 {
			break
		}
		// The recorder follows one pointer before each field.
		if pointer, isPointer := owner.typ.Underlying().(*types.Pointer); isPointer && isPointerType(pointer.Elem()) {
			break
		}
		p := owner
		p.name, p.fields, p.typ, p.owner = owner.name+"."+e.Sel.Name, slices.Clone(owner.fields), selection.Type(), &owner
		for _, index := range selection.Index() {
			p.fields = append(p.fields, byte(index))
		}
		return p, true
	}
	return path{}, false
}

func isPointerType(t types.Type) bool {
	_, isPointer := t.Underlying().(*types.Pointer)
	return isPointer
}

func namesOf(paths []path) (names []string) {
	for _, p := range paths {
		names = append(names, p.name)
	}
	return names
}

func include(paths *[]path, p path) {
	if !slices.Contains(namesOf(*paths), p.name) && len(*paths) < 32 {
		*paths = append(*paths, p)
	}
}

// uses is what a statement does with which paths. Those that are watched may be changed by what it calls.
type uses struct {
	reads, writes, changes, watched []path
	// The actual and the expected side of a test's comparison.
	sides []path
}

func (s *statement) collect(root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			if s.kind = "return"; node.Results == nil {
				s.readsResults()
			}
		case *ast.GoStmt:
			s.starts = true
		case *ast.AssignStmt:
			for _, each := range node.Rhs {
				s.collect(each)
			}
			for _, each := range node.Lhs {
				if s.assigns(each); node.Tok != token.ASSIGN && node.Tok != token.DEFINE {
					s.collect(each)
				}
			}
			return false
		case *ast.ValueSpec:
			for _, each := range node.Values {
				s.collect(each)
			}
			for _, each := range node.Names {
				s.assigns(each)
			}
			return false
		case *ast.IncDecStmt:
			s.assigns(node.X)
		case *ast.SendStmt:
			s.changes(node.Chan)
		case *ast.ExprStmt:
			if call, isCall := unparen(node.X).(*ast.CallExpr); isCall && s.builtinOf(call) == "panic" {
				s.kind = "throw"
			}
		case *ast.CallExpr:
			s.calls(node)
		case ast.Expr:
			if s.info.Types[node].IsType() || s.info.Types[node].Value != nil {
				return false
			}
			if p, isPath := s.pathOf(node); isPath {
				if !isTester(p.typ) {
					include(&s.uses.reads, p)
				}
				return false
			}
		}
		return true
	})
}

func (s *statement) readsResults() {
	for _, field := range fieldsOf(s.results) {
		for _, name := range field.Names {
			s.collect(name)
		}
	}
}

func unparen(e ast.Expr) ast.Expr {
	if inner, isParen := e.(*ast.ParenExpr); isParen {
		return unparen(inner.X)
	}
	return e
}

func (s *statement) assigns(target ast.Expr) {
	_, isThroughPointer := unparen(target).(*ast.StarExpr)
	if p, isPath := s.pathOf(target); isPath && !isThroughPointer {
		include(&s.uses.writes, p)
	} else if target != nil {
		s.changes(target)
		s.collect(target)
	}
}

// changes notes the container that an expression lies in.
func (s *statement) changes(e ast.Expr) {
	if p, isPath := s.pathOf(e); isPath {
		include(&s.uses.changes, p)
	} else if inner := containerOf(e); inner != nil {
		s.changes(inner)
	}
}

func containerOf(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return e.X
	case *ast.StarExpr:
		return e.X
	case *ast.SelectorExpr:
		return e.X
	case *ast.IndexExpr:
		return e.X
	case *ast.SliceExpr:
		return e.X
	}
	return nil
}

func (u *unit) builtinOf(call *ast.CallExpr) string {
	if name, isName := unparen(call.Fun).(*ast.Ident); isName && u.info.Types[call.Fun].IsBuiltin() {
		return name.Name
	}
	return ""
}

// calleeOf is nil for a function value.
func (u *unit) calleeOf(e ast.Expr) (callee *types.Func, receiver ast.Expr) {
	switch e := unparen(e).(type) {
	case *ast.Ident:
		callee, _ = u.info.Uses[e].(*types.Func)
	case *ast.SelectorExpr:
		if callee, _ = u.info.Uses[e.Sel].(*types.Func); callee != nil && u.info.Selections[e] != nil {
			receiver = e.X
		}
	case *ast.IndexExpr:
		return u.calleeOf(e.X)
	}
	return callee, receiver
}

func (s *statement) calls(call *ast.CallExpr) {
	if builtin := s.builtinOf(call); builtin == "delete" || builtin == "clear" || builtin == "copy" {
		s.changes(call.Args[0])
	}
	if kind := s.info.Types[call.Fun]; kind.IsBuiltin() || kind.IsType() {
		return
	}
	callee, receiver := s.calleeOf(call.Fun)
	s.noteTesting(call, callee, receiver)
	// A function of this package tells of its own changes.
	isForeign := callee == nil || callee.Pkg() != s.types || receiver != nil && types.IsInterface(s.info.TypeOf(receiver))
	for _, each := range append([]ast.Expr{receiver}, call.Args...) {
		address, isAddress := each.(*ast.UnaryExpr)
		if isAddress = isAddress && address.Op == token.AND; isAddress {
			each = address.X
		} else if slice, isSlice := each.(*ast.SliceExpr); isSlice {
			each = slice.X
		} else if t := s.info.TypeOf(each); t != nil {
			_, isFunction := t.Underlying().(*types.Signature)
			s.starts = s.starts || isFunction && isForeign
		}
		p, isPath := s.pathOf(each)
		if !isPath || isTester(p.typ) {
			continue
		}
		switch p.typ.Underlying().(type) {
		case *types.Struct, *types.Array:
			isPath = isForeign
		case *types.Basic, *types.Signature:
			isPath = isAddress
		default:
			isPath = isAddress || isForeign
		}
		if _, isStruct := p.typ.Underlying().(*types.Struct); isAddress && !isStruct && !slices.Contains(namesOf(s.uses.writes), p.name) {
			s.uses.writes, s.mayNotWrite = append(s.uses.writes, p), append(s.mayNotWrite, p.name)
		}
		if isPath {
			include(&s.uses.watched, p)
		}
	}
}
