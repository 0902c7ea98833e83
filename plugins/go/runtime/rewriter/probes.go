package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// probes is a list for the recorder, with the variables to pass for it. See probes.go there.
type probes struct {
	paths  []path
	roots  []string
	packed []byte
	isDone bool
}

const (
	byValue = 1 << iota
	onlyIdentity
	ifChanged
	actualSide
)

func (list *probes) add(f *function, p path, flags byte) bool {
	key, root := toJSON(p.name), "&"+p.root
	if len(key) > 255 || len(list.roots) > 250 {
		return false
	}
	// To take its address would move a variable to the heap that a closure has only a copy of.
	_, isArray := p.variable.Type().Underlying().(*types.Array)
	if isLocal := p.variable.Parent() != p.variable.Pkg().Scope(); isLocal && f.captured[p.variable] && !f.changing[p.variable] && !isArray {
		root, flags = p.root, flags|byValue
	}
	if !slices.Contains(list.roots, root) {
		list.roots = append(list.roots, root)
	}
	if _, isKnown := f.slots[p.name]; !isKnown {
		f.slots[p.name] = len(f.slots)
	}
	list.paths = append(list.paths, p)
	list.packed = append(list.packed, flags, byte(slices.Index(list.roots, root)), byte(f.slots[p.name]), byte(len(p.fields)))
	list.packed = append(append(append(list.packed, p.fields...), byte(len(key))), key...)
	return true
}

// sees says whether a path means the same at a place in the current scope.
func (f *function) sees(p path, at token.Pos) bool {
	_, found := f.scope.LookupParent(p.first.Name(), at)
	return found == p.first
}

func (s *statement) probeReads(at token.Pos) {
	if s.reads.isDone {
		return
	}
	s.reads.isDone = true
	s.uses.reads = slices.DeleteFunc(s.uses.reads, func(p path) bool { return !s.sees(p, at) })
	for _, p := range s.uses.reads {
		s.reads.add(s.function, p, 0)
	}
	for _, p := range append(slices.Clone(s.uses.reads), s.uses.writes...) {
		if p.owner != nil && s.sees(p, at) && !slices.Contains(namesOf(s.reads.paths), p.owner.name) {
			s.reads.add(s.function, *p.owner, onlyIdentity)
		}
	}
	for index, p := range s.uses.sides {
		if s.sees(p, at) {
			s.reads.add(s.function, p, actualSide<<index)
		}
	}
}

func (s *statement) probeWrites(at token.Pos) {
	s.writes = probes{}
	add := func(p path, flags byte) {
		if s.sees(p, at) && !slices.Contains(namesOf(s.writes.paths), p.name) {
			s.writes.add(s.function, p, flags)
		}
	}
	for _, p := range append(slices.Clone(s.uses.writes), s.uses.changes...) {
		if !slices.Contains(s.mayNotWrite, p.name) {
			add(p, 0)
		}
	}
	for _, p := range s.uses.watched {
		add(p, ifChanged)
	}
}

// findSharing notes which variables closures use, and which may change once they have their first value.
func (r *recording) findSharing(file *ast.File) {
	var literals []*ast.FuncLit
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			literals = append(literals, node)
		case *ast.Ident:
			for len(literals) > 0 && literals[len(literals)-1].End() <= node.Pos() {
				literals = literals[:len(literals)-1]
			}
			if v, _ := r.info.Uses[node].(*types.Var); v != nil && len(literals) > 0 && v.Pos() < literals[len(literals)-1].Pos() {
				r.captured[v] = true
			}
		case *ast.AssignStmt:
			r.mayChange(node.Lhs...)
		case *ast.IncDecStmt:
			r.mayChange(node.X)
		case *ast.RangeStmt:
			r.mayChange(node.Key, node.Value)
		case *ast.UnaryExpr:
			if node.Op == token.AND {
				r.mayChange(node.X)
			}
		case *ast.SelectorExpr:
			if method := r.info.Selections[node]; method != nil && method.Kind() == types.MethodVal && !isPointerType(method.Recv()) {
				if receiver := method.Obj().Type().(*types.Signature).Recv(); receiver != nil && isPointerType(receiver.Type()) {
					r.mayChange(node.X)
				}
			}
		}
		return true
	})
}

func (r *recording) mayChange(targets ...ast.Expr) {
	for _, e := range targets {
		for containerOf(e) != nil && holdsItsParts(r.info.TypeOf(containerOf(e))) {
			e = containerOf(e)
		}
		if name, isName := e.(*ast.Ident); isName {
			if v, _ := r.info.Uses[name].(*types.Var); v != nil {
				r.changing[v] = true
			}
		}
	}
}

func holdsItsParts(t types.Type) bool {
	if t == nil {
		return false
	}
	_, isStruct := t.Underlying().(*types.Struct)
	_, isArray := t.Underlying().(*types.Array)
	return isStruct || isArray
}
