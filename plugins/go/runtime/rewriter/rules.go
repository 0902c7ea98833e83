package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"hash/crc32"
	"slices"
	"strings"
)

// rule is what a breakpoint needs compiled in. It has a file and a line, or else a function.
type rule struct {
	Slot      uint32
	File      string
	Line      int
	Function  string
	Condition string
	Logged    []string
}

// guards puts each rule before its statement. Whatever cannot be compiled in is left to the debugger.
func (u *unit) guards() {
	// The detector would report a condition's reads.
	if slices.Contains(u.args, "-race") || u.isMachinery() || u.check() != nil {
		return
	}
	for _, s := range u.sources {
		s.try(func(s *source) {
			for _, declared := range s.syntax.Decls {
				u.guardsIn(s, declared)
			}
			if len(s.edits) > 0 {
				s.insert(s.syntax.Name.End(), ";import _dmcp %q", recorderPath)
			}
		})
	}
}

func (u *unit) guardsIn(s *source, declared ast.Decl) {
	function, _ := declared.(*ast.FuncDecl)
	if function != nil && (function.Body == nil || isDelicate(function)) {
		return
	}
	// The debugger stops in each function that a line is a part of.
	var literals []*ast.FuncLit
	var statements []ast.Stmt
	ast.Inspect(declared, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			literals = append(literals, node)
		case *ast.BlockStmt:
			statements = append(statements, node.List...)
		case *ast.CaseClause:
			statements = append(statements, node.Body...)
		case *ast.CommClause:
			statements = append(statements, node.Body...)
		}
		return true
	})
	// Of two rules for one place, the later is the edited one.
	taken := map[token.Pos]bool{}
	for index := len(u.Rules) - 1; index >= 0; index-- {
		r := u.Rules[index]
		isAt := func(node ast.Node) bool { return r.File == s.path && u.line(s, node.Pos()) == r.Line }
		g := guard{unit: u}
		if function != nil && (isAt(function) || u.isNamed(function, r.Function)) {
			if u.line(s, function.Pos()) == u.line(s, function.Body.Lbrace) {
				g.at = function.Body.Lbrace + 1
			}
		} else if found := slices.IndexFunc(statements, func(each ast.Stmt) bool { return isAt(each) && s.canGuard(each) }); found >= 0 {
			g.at = statements[found].Pos()
		}
		for _, literal := range literals {
			if isAt(literal) {
				g.at = token.NoPos
			} else if literal.Pos() < g.at && g.at < literal.End() {
				g.closure = literal
			}
		}
		if g.at.IsValid() && !taken[g.at] {
			taken[g.at] = g.insert(s, r)
		}
	}
}

func (u *unit) isNamed(function *ast.FuncDecl, name string) bool {
	whole := "/" + u.flag("-p") + "." + nameOf(function)
	return name != "" && (strings.HasSuffix(whole, "."+name) || strings.HasSuffix(whole, "/"+name))
}

// canGuard says whether a statement begins its line, and passes the line once each time that it runs.
func (s *source) canGuard(statement ast.Stmt) bool {
	switch statement := statement.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.LabeledStmt, *ast.BlockStmt, *ast.EmptyStmt, *ast.CaseClause, *ast.CommClause:
		return false
	case *ast.DeclStmt:
		if statement.Decl.(*ast.GenDecl).Tok != token.VAR {
			return false
		}
	}
	before := s.text[:statement.Pos()-s.syntax.FileStart]
	return len(bytes.TrimSpace(before[bytes.LastIndexByte(before, '\n')+1:])) == 0
}

// guard is a rule's code. It runs none of the program's, and cannot panic.
type guard struct {
	*unit
	at      token.Pos
	closure *ast.FuncLit
}

const always = "(0==0)"

// insert ends each way through the guard in a store of its own number, by which the plugin finds it. See guards.ts.
func (g guard) insert(s *source, r rule) bool {
	condition, isSafe := always, always
	if r.Condition != "" {
		var t types.Type
		if condition, isSafe, t = g.compile(r.Condition); t == nil || !isBasic(t, types.IsBoolean) {
			return false
		}
	}
	canLog, values := always, ""
	for _, each := range r.Logged {
		text, isSafe, t := g.compile(each)
		if t == nil || !isLoggable(t, 0) {
			canLog, values = "!"+always, ""
			break
		}
		canLog, values = canLog+"&&"+isSafe, values+","+text
	}
	id := 0x5e<<22 | crc32.ChecksumIEEE(fmt.Append(nil, s.path, g.line(s, g.at)))%(1<<14)<<8 | r.Slot
	s.insert(g.at, "switch _dmcp.Pass(%d,%s,%[2]s&&(%s)==%s,%s){", id, isSafe, condition, always, canLog)
	s.insert(g.at, "case 1:_dmcp.Mark=%d;case 2:_dmcp.Mark=%d;", id<<2|1, id<<2|2)
	s.insert(g.at, "case 3:_dmcp.Print(%d%s);fallthrough;default:_dmcp.Mark=%d};", id, values, id<<2)
	return true
}

// compile gives an expression, and the test of whether it can be evaluated. Its type is nil if it is not supported.
func (g guard) compile(source string) (text, isSafe string, t types.Type) {
	e, err := parser.ParseExprFrom(g.positions, "", source, 0)
	if err != nil || strings.Contains(source, "\n") || types.CheckExpr(g.positions, g.types, g.at, e, &g.info) != nil {
		return "", "", nil
	}
	if isSafe = g.safety(e); strings.Contains(isSafe, unsupported) || !g.info.Types[e].IsValue() {
		return "", "", nil
	}
	return types.ExprString(e), isSafe, g.info.TypeOf(e)
}

const unsupported = "\n"

func isBasic(t types.Type, kinds types.BasicInfo) bool {
	basic, isBasic := t.Underlying().(*types.Basic)
	return isBasic && basic.Info()&kinds != 0
}

// safety leaves maps to the debugger too: to read one while another goroutine writes it would end the program.
func (g guard) safety(e ast.Expr) string {
	if known := g.info.Types[e]; known.Value != nil || known.IsNil() {
		return always
	}
	text := func(e ast.Expr) string { return "(" + types.ExprString(e) + ")" }
	switch e := e.(type) {
	case *ast.Ident:
		if v, _ := g.info.Uses[e].(*types.Var); v != nil && g.isAtHand(v) {
			return always
		}
	case *ast.ParenExpr:
		return g.safety(e.X)
	case *ast.StarExpr:
		return g.safety(e.X) + "&&" + text(e.X) + "!=nil"
	case *ast.SelectorExpr:
		selection := g.info.Selections[e]
		if _, isVariable := g.info.Uses[e.Sel].(*types.Var); !isVariable {
			break
		} else if selection == nil {
			return always
		}
		isSafe, owner, t := g.safety(e.X), text(e.X), selection.Recv()
		for _, index := range selection.Index() {
			if pointer, isPointer := t.Underlying().(*types.Pointer); isPointer {
				isSafe, t = isSafe+"&&"+owner+"!=nil", pointer.Elem()
			}
			field := t.Underlying().(*types.Struct).Field(index)
			owner, t = owner+"."+field.Name(), field.Type()
		}
		return isSafe
	case *ast.IndexExpr:
		switch g.info.TypeOf(e.X).Underlying().(type) {
		case *types.Slice, *types.Array, *types.Basic:
			return g.safety(e.X) + "&&" + g.safety(e.Index) + "&&uint64" + text(e.Index) + "<uint64(len" + text(e.X) + ")"
		}
	case *ast.UnaryExpr:
		if e.Op != token.ARROW && e.Op != token.AND {
			return g.safety(e.X)
		}
	case *ast.CallExpr:
		builtin := g.builtinOf(e)
		if builtin == "len" || builtin == "cap" || g.info.Types[e.Fun].IsType() && isBasic(g.info.TypeOf(e), types.IsOrdered) {
			return g.safety(e.Args[0])
		}
	case *ast.BinaryExpr:
		left, right := g.safety(e.X), g.safety(e.Y)
		isPlain := func(e ast.Expr) bool {
			return isBasic(g.info.TypeOf(e), types.IsConstType) || isPointerType(g.info.TypeOf(e))
		}
		switch {
		case e.Op == token.LAND:
			return left + "&&(" + text(e.X) + "!=" + always + "||" + right + ")"
		case e.Op == token.LOR:
			return left + "&&(" + text(e.X) + "==" + always + "||" + right + ")"
		case e.Op == token.QUO || e.Op == token.REM:
			return left + "&&" + right + "&&" + text(e.Y) + "!=0"
		case e.Op == token.SHL || e.Op == token.SHR:
			return left + "&&" + right + "&&" + text(e.Y) + ">=0"
		case isPlain(e.X) && isPlain(e.Y), g.info.Types[e.X].IsNil(), g.info.Types[e.Y].IsNil():
			return left + "&&" + right
		}
	}
	return unsupported
}

// isAtHand is false for a variable that a closure would have to capture on our account.
func (g guard) isAtHand(v *types.Var) (isAtHand bool) {
	if g.closure == nil || v.Pos() > g.closure.Pos() || v.Parent() == v.Pkg().Scope() {
		return true
	}
	ast.Inspect(g.closure, func(node ast.Node) bool {
		name, isName := node.(*ast.Ident)
		isAtHand = isAtHand || isName && g.info.Uses[name] == v
		return !isAtHand
	})
	return isAtHand
}

// The plugin shows these packages' types by more than their fields.
var withOwnPreviews = []string{"bytes", "context", "errors", "strings", "sync", "sync/atomic", "math/big"}

// isLoggable is for types that are shallow enough for the debugger to show whole. It names a constant of any other
// number type, which only it can do.
func isLoggable(t types.Type, depth int) bool {
	switch inner := t.Underlying().(type) {
	case *types.Basic:
		_, isNamed := t.(*types.Named)
		return !isNamed && isBasic(t, types.IsOrdered|types.IsBoolean)
	case *types.Pointer:
		return depth == 0 && holdsItsParts(inner.Elem()) && isLoggable(inner.Elem(), depth)
	case *types.Slice:
		return depth < 2 && isLoggable(inner.Elem(), depth+1)
	case *types.Array:
		return depth < 2 && isLoggable(inner.Elem(), depth+1)
	case *types.Struct:
		if named, isNamed := t.(*types.Named); isNamed && slices.Contains(withOwnPreviews, named.Obj().Pkg().Path()) {
			return false
		}
		for index := 0; index < inner.NumFields(); index++ {
			if depth >= 2 || !isLoggable(inner.Field(index).Type(), depth+1) {
				return false
			}
		}
		return true
	}
	return false
}
