package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// statement is a simple statement, or the head of a compound one.
type statement struct {
	*function
	number, parent     int
	kind               string
	from, to           token.Pos
	uses               uses
	reads, writes      probes
	beginsPass, starts bool
	// Among its writes, but only if a callee writes through their address.
	mayNotWrite []string
	notice      string
}

// loop is one that a `continue` may be in.
type loop struct {
	label string
	post  *statement
}

// add declares a statement that is made of these parts, which are looked at from where it begins.
func (f *function) add(kind string, parent int, parts ...ast.Node) *statement {
	parts = slices.DeleteFunc(parts, func(part ast.Node) bool { return part == nil })
	s := &statement{function: f, number: len(f.statements) + 1, parent: parent, kind: kind}
	s.from, s.to = parts[0].Pos(), parts[len(parts)-1].End()
	f.statements = append(f.statements, s)
	for _, part := range parts {
		s.collect(part)
	}
	return s
}

// step is the expression that tells of the statement, for a place in the current scope. It is always false.
func (s *statement) step(at token.Pos) (due, call string) {
	s.probeReads(at)
	return s.due(), fmt.Sprintf("_dmcpC.Step(%s)", strings.Join(s.reads.roots, ","))
}

func (s *statement) due() string {
	return fmt.Sprintf("_dmcpC.Due(&_dmcpS%d[%d],%d)", s.id, s.number-1, s.number)
}

func (s *statement) stepAt(at token.Pos) {
	due, call := s.step(at)
	s.source.insert(at, "if %s{%s};", due, call)
}

// wrote is the same for its writes, and is empty if there is nothing to tell.
func (s *statement) wrote(at token.Pos) (isPending, call string) {
	if s == nil {
		return "", ""
	}
	if s.probeWrites(at); s.writes.packed == nil && !s.starts {
		return "", ""
	}
	return fmt.Sprint("_dmcpC.At==", s.number), fmt.Sprintf("_dmcpC.Wrote(%s)", strings.Join(s.writes.roots, ","))
}

func (s *statement) wroteAt(at token.Pos) {
	if isPending, call := s.wrote(at); call != "" {
		s.source.insert(at, ";if %s{%s};", isPending, call)
	}
}

// test puts the step before a condition, after the writes of the statements that may have run just before.
func (s *statement) test(condition ast.Expr, earlier ...*statement) {
	for _, each := range earlier {
		if isPending, call := each.wrote(condition.Pos()); call != "" {
			s.source.insert(condition.Pos(), "%s&&%s||", isPending, call)
		}
	}
	due, call := s.step(condition.Pos())
	s.source.insert(condition.Pos(), "%s&&%s||(", due, call)
	s.literalsIn(condition)
	if _, isPlain := s.info.TypeOf(condition).(*types.Basic); isPlain {
		s.source.insert(condition.End(), ")")
	} else {
		s.source.insert(condition.End(), ")==(0==0)")
	}
}

func (s *statement) appendTo(text []byte) []byte {
	facts := map[string]any{"line": s.line(s.source, s.from), "kind": s.kind,
		"reads": namesOf(s.uses.reads), "writes": namesOf(s.uses.writes), "changes": namesOf(s.uses.changes)}
	if end := s.line(s.source, s.to); end > facts["line"].(int) {
		facts["endLine"] = end
	}
	text = fmt.Appendf(text, "%d,%d,", s.parent, bit(s.beginsPass)|bit(s.starts)<<1)
	for _, each := range []string{factsOf(facts), string(s.reads.packed), string(s.writes.packed), s.notice} {
		text = fmt.Appendf(text, "%d,%s", len(each), each)
	}
	return text
}

// enter makes a node's scope the current one, until what it returns is called.
func (f *function) enter(node ast.Node) func() {
	outer := f.scope
	if scope := f.info.Scopes[node]; scope != nil {
		f.scope = scope
	}
	return func() { f.scope = outer }
}

func (f *function) block(list []ast.Stmt, parent int) {
	for _, each := range list {
		f.statement(each, parent, each.Pos(), "")
	}
}

func (f *function) body(body *ast.BlockStmt, parent int) {
	defer f.enter(body)()
	f.block(body.List, parent)
}

// statement rewrites one. Its step goes at `start`, which is before the label of one that `break` may name.
func (f *function) statement(node ast.Stmt, parent int, start token.Pos, label string) {
	switch node := node.(type) {
	case *ast.EmptyStmt:
	case *ast.LabeledStmt:
		switch node.Stmt.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			f.statement(node.Stmt, parent, start, node.Label.Name)
		default:
			f.statement(node.Stmt, parent, node.Stmt.Pos(), "")
		}
	case *ast.BlockStmt:
		f.body(node, parent)
	case *ast.IfStmt:
		f.ifStatement(node, parent)
	case *ast.ForStmt:
		f.forStatement(node, parent, start, label)
	case *ast.RangeStmt:
		f.rangeStatement(node, parent, start, label)
	case *ast.SwitchStmt:
		f.switchStatement(node, parent, start)
	case *ast.TypeSwitchStmt:
		f.clauses(f.add("branch", parent, keyword(node), node.Init, node.Assign), start, node.Body, node.Init, node.Assign)
	case *ast.SelectStmt:
		f.selectStatement(node, parent, start)
	case *ast.BranchStmt:
		f.add("jump", parent, keyword(node)).stepAt(start)
		f.jump(node)
	default:
		f.simple(node, parent)
	}
}

// keyword gives a statement its line.
func keyword(node ast.Node) ast.Node { return &ast.EmptyStmt{Semicolon: node.Pos(), Implicit: true} }

func (f *function) simple(node ast.Stmt, parent int) {
	if declared, isIt := node.(*ast.DeclStmt); isIt && declared.Decl.(*ast.GenDecl).Tok != token.VAR || f.isCounter(node) {
		return
	}
	s := f.add("", parent, node)
	s.stepAt(node.Pos())
	f.literalsIn(node)
	if s.kind != "return" && s.kind != "throw" {
		s.wroteAt(node.End())
	}
}

var counter = regexp.MustCompile(`^([gG]oCover_|_cover_atomic_)`)

// isCounter is for a statement of the coverage tool's.
func (f *function) isCounter(node ast.Stmt) bool {
	text := f.source.text[node.Pos()-f.source.syntax.FileStart:]
	return f.source.isGenerated && counter.Match(text[:min(len(text), 16)])
}

// initial declares the statement before a condition, if there is one.
func (f *function) initial(node ast.Stmt, parent int, start token.Pos) *statement {
	if node == nil {
		return nil
	}
	s := f.add("", parent, node)
	s.stepAt(start)
	f.literalsIn(node)
	return s
}

func (f *function) isConstant(condition ast.Expr) bool { return f.info.Types[condition].Value != nil }

func (f *function) ifStatement(node *ast.IfStmt, parent int) {
	initial := f.initial(node.Init, parent, node.Pos())
	defer f.enter(node)()
	s := f.add("branch", parent, node.Cond)
	// The code behind a constant condition may be meant not to be linked.
	if f.isConstant(node.Cond) {
		s.stepAt(node.Pos())
	} else {
		s.test(node.Cond, initial)
	}
	f.conditions = append(f.conditions, node.Init, node.Cond)
	f.body(node.Body, s.number)
	f.conditions = f.conditions[:len(f.conditions)-2]
	if node.Else != nil {
		f.source.insert(node.Else.Pos(), "{")
		f.statement(node.Else, s.number, node.Else.Pos(), "")
		f.source.insert(node.Else.End(), "}")
	}
}

func (f *function) forStatement(node *ast.ForStmt, parent int, start token.Pos, label string) {
	initial := f.initial(node.Init, parent, start)
	defer f.enter(node)()
	s := f.add("loop", parent, keyword(node), node.Cond)
	var post *statement
	if node.Post != nil {
		post = f.add("", s.number, node.Post)
		post.probeReads(node.Body.Lbrace)
	}
	if inside := node.Body.Lbrace + 1; node.Cond != nil {
		s.test(node.Cond, initial, post)
	} else {
		initial.wroteAt(inside)
		post.wroteAt(inside)
		s.stepAt(inside)
	}
	f.literalsIn(node.Post)
	// The body gets a block of its own, after which none of the loop's variables is hidden.
	f.source.insert(node.Body.Lbrace+1, "{")
	first := len(f.statements)
	f.loopBody(node.Body, s, loop{label, post})
	if f.source.insert(node.Body.Rbrace, "};"); post != nil {
		post.stepAt(node.Body.Rbrace)
	}
	if first < len(f.statements) {
		f.statements[first].beginsPass = true
	}
}

func (f *function) loopBody(body *ast.BlockStmt, head *statement, l loop) {
	f.loops = append(f.loops, l)
	f.body(body, head.number)
	f.loops = f.loops[:len(f.loops)-1]
}

// jump tells of the statement that a `continue` leads to.
func (f *function) jump(node *ast.BranchStmt) {
	for index := len(f.loops) - 1; node.Tok == token.CONTINUE && index >= 0; index-- {
		if l := f.loops[index]; node.Label == nil || node.Label.Name == l.label {
			if l.post != nil && !slices.ContainsFunc(l.post.reads.paths, func(p path) bool { return !f.sees(p, node.Pos()) }) {
				l.post.stepAt(node.Pos())
			}
			return
		}
	}
}

func (f *function) rangeStatement(node *ast.RangeStmt, parent int, start token.Pos, label string) {
	s := f.add("loop", parent, keyword(node), node.X)
	s.assigns(node.Key)
	s.assigns(node.Value)
	s.beginsPass = true
	s.stepAt(start)
	f.literalsIn(node.X)
	defer f.enter(node)()
	inside := node.Body.Lbrace + 1
	s.probeWrites(inside)
	f.source.insert(inside, "if _dmcpC.At==%d||%s&&_dmcpC.Again(){_dmcpC.Wrote(%s)};", s.number, s.due(), strings.Join(s.writes.roots, ","))
	f.loopBody(node.Body, s, loop{label: label})
}

// switchStatement treats one without a tag as a chain of ifs.
func (f *function) switchStatement(node *ast.SwitchStmt, parent int, start token.Pos) {
	var cases []ast.Node
	isChain := node.Tag == nil
	for _, clause := range node.Body.List {
		for _, each := range clause.(*ast.CaseClause).List {
			_, isPlain := f.info.TypeOf(each).(*types.Basic)
			cases, isChain = append(cases, each), isChain && isPlain && !f.isConstant(each)
		}
	}
	if !isChain {
		s := f.add("branch", parent, keyword(node), node.Init, node.Tag)
		for _, each := range cases {
			s.collect(each)
		}
		f.clauses(s, start, node.Body, append(cases, node.Init, node.Tag)...)
		return
	}
	initial := f.initial(node.Init, parent, start)
	defer f.enter(node)()
	deciders := map[ast.Stmt]int{}
	for _, clause := range node.Body.List {
		for _, each := range clause.(*ast.CaseClause).List {
			s := f.add("branch", parent, each)
			s.test(each, initial)
			initial, parent, deciders[clause] = nil, s.number, s.number
		}
	}
	for _, clause := range node.Body.List {
		leave := f.enter(clause)
		if deciders[clause] == 0 {
			deciders[clause] = parent
		}
		f.block(clause.(*ast.CaseClause).Body, deciders[clause])
		leave()
	}
}

func (f *function) clauses(head *statement, start token.Pos, body *ast.BlockStmt, parts ...ast.Node) {
	head.stepAt(start)
	f.literalsIn(parts...)
	for _, each := range body.List {
		clause := each.(*ast.CaseClause)
		leave := f.enter(clause)
		// A type switch has a variable of its own in each clause.
		if v, _ := f.info.Implicits[clause].(*types.Var); v != nil {
			head.uses.writes, head.uses.changes, head.uses.watched = []path{pathTo(v)}, nil, nil
			// They share one probe, so all are passed alike.
			f.changing[v] = true
		}
		head.wroteAt(clause.Colon + 1)
		f.block(clause.Body, head.number)
		leave()
	}
}

func (f *function) selectStatement(node *ast.SelectStmt, parent int, start token.Pos) {
	head := f.add("branch", parent, keyword(node))
	for _, each := range node.Body.List {
		if communication := each.(*ast.CommClause).Comm; communication != nil {
			head.collect(communication)
		}
	}
	head.uses = uses{reads: head.uses.reads}
	head.stepAt(start)
	for _, each := range node.Body.List {
		clause := each.(*ast.CommClause)
		leave := f.enter(clause)
		if clause.Comm != nil {
			f.literalsIn(clause.Comm)
			s := f.add("", head.number, clause.Comm)
			s.stepAt(clause.Colon + 1)
			s.wroteAt(clause.Colon + 1)
		}
		f.block(clause.Body, head.number)
		leave()
	}
}
