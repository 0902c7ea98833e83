package main

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// What goes at the start of functions in package testing.
var testingHooks = map[string]string{
	"tRunner":     "if t.parent != nil { t.debugmcp.Begin(t.name, &t.parent.debugmcp) };",
	"T.Run":       "t.debugmcp.Offer(rewrite(name));",
	"T.report":    "t.debugmcp.End(t.Failed(), t.Skipped());",
	"common.log":  "_dmcpLog(s);",
	"common.Fail": "c.debugmcp.Fail();",
	"runExample":  "_dmcpExample(eg.Name);",

	"InternalExample.processRunResult": "defer _dmcpEndExample(&passed, stdout, eg.Output);",
}

const testingTables = `type _dmcpTest = _dmcp.Test
func _dmcpLog(message string) { _dmcp.Log(message) }
func _dmcpExample(name string) { _dmcp.Example.Begin(name, nil) }
func _dmcpEndExample(passed *bool, got, want string) { _dmcp.EndExample(*passed, got, want) }
`

// hookTesting has package testing tell of each test, however it is started and whatever reports its failure.
func (u *unit) hookTesting() {
	if _, err := u.parse(); err != nil {
		return
	}
	for _, s := range u.sources {
		ast.Inspect(s.syntax, func(node ast.Node) bool {
			if declared, isIt := node.(*ast.FuncDecl); isIt && testingHooks[nameOf(declared)] != "" {
				s.insert(declared.Body.Lbrace+1, "%s", testingHooks[nameOf(declared)])
			} else if declared, isIt := node.(*ast.TypeSpec); isIt && declared.Name.Name == "common" {
				s.insert(declared.Type.End()-1, "debugmcp _dmcpTest")
				s.tables = []byte(testingTables)
			}
			return true
		})
	}
	if !slices.ContainsFunc(u.sources, func(s *source) bool { return s.tables != nil }) {
		u.sources[0].giveUp(errors.New("this version of it is not known, so tests are not told apart"))
	}
}

// isTester is for *testing.T, and for whatever stands in for it.
func isTester(t types.Type) bool {
	if t == nil {
		return false
	}
	if pointer, isPointer := t.(*types.Pointer); isPointer {
		named, isNamed := pointer.Elem().(*types.Named)
		return isNamed && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "testing" && len(named.Obj().Name()) == 1
	}
	named, isNamed := t.(*types.Named)
	return isNamed && types.IsInterface(t) && (named.Obj().Name() == "TB" || strings.HasSuffix(named.Obj().Name(), "TestingT"))
}

var (
	isReport   = regexp.MustCompile(`^((Error|Fatal)f?|Fail(Now)?)$`).MatchString
	isCompare  = regexp.MustCompile(`(?i)equal|diff|compare|same`).MatchString
	isExpected = regexp.MustCompile(`(?i)(^|\.)(want|exp|golden)|Want|Expected`).MatchString
)

func (s *statement) noteTesting(call *ast.CallExpr, callee *types.Func, receiver ast.Expr) {
	switch {
	case callee == nil:
	case callee.FullName() == "testing.AllocsPerRun":
		s.notice = toJSON(map[string]string{
			"reason": "A test counts allocations, and recorded functions are not inlined, so it may count more",
			"advice": "Give `exclude` for the files that it measures.",
		})
	case !isTester(s.info.TypeOf(receiver)):
	case callee.Name() == "Helper":
		s.isHelper = true
	case isReport(callee.Name()):
		// Unless its message shows what was compared, the condition is all that explains it.
		s.kind = "throw"
		for index := len(s.conditions) - 1; index >= max(len(s.conditions)-2, 0) && s.uses.sides == nil; index-- {
			s.findSides(s.conditions[index])
		}
		if s.uses.sides != nil && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
			p, _ := s.pathOf(s.unconverted(arg))
			return p.name == s.uses.sides[0].name
		}) {
			s.kind = "assert"
		}
	}
}

// findSides looks for a condition's only comparison.
func (s *statement) findSides(condition ast.Node) {
	var found [][]ast.Expr
	if condition == nil {
		return
	}
	ast.Inspect(condition, func(node ast.Node) bool {
		if binary, isBinary := node.(*ast.BinaryExpr); isBinary && binary.Op == token.NEQ {
			found = append(found, []ast.Expr{binary.X, binary.Y})
		} else if call, isCall := node.(*ast.CallExpr); isCall && len(call.Args) >= 2 && isCompare(types.ExprString(call.Fun)) {
			found = append(found, call.Args)
		}
		return true
	})
	if len(found) != 1 {
		return
	}
	left, isLeft := s.pathOf(s.unconverted(found[0][0]))
	right, isRight := s.pathOf(s.unconverted(found[0][1]))
	if isLeft && isRight && isExpected(left.name) {
		s.uses.sides = []path{right, left}
	} else if isLeft && isRight {
		s.uses.sides = []path{left, right}
	}
}

// unconverted looks through what only gives a text another form.
func (s *statement) unconverted(e ast.Expr) ast.Expr {
	call, isCall := e.(*ast.CallExpr)
	if !isCall {
		return e
	}
	callee, receiver := s.calleeOf(call.Fun)
	switch {
	case s.info.Types[call.Fun].IsType(), callee != nil && callee.Name() == "TrimSpace" && len(call.Args) == 1:
		return s.unconverted(call.Args[0])
	case callee != nil && bufferText.MatchString(callee.FullName()):
		return receiver
	}
	return e
}

var bufferText = regexp.MustCompile(`^\(\*(bytes\.Buffer|strings\.Builder)\)\.(String|Bytes)$`)
