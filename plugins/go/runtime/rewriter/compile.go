package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// unit is the package that is being compiled.
type unit struct {
	*tool
	positions *token.FileSet
	sources   []*source
	types     *types.Package
	info      types.Info
}

// source is one of its files.
type source struct {
	// As the compiler is given it, and the user's file that it is or was made from.
	arg, path   string
	isGenerated bool
	isWanted    bool
	isIncluded  bool
	text        []byte
	syntax      *ast.File
	edits       []edit
	// Declarations for the file that is added to the package.
	tables []byte
	// Why it runs as it is.
	failure error
}

// edit inserts text, and never a line break, so that all lines stay where they are.
type edit struct {
	offset int
	text   string
}

var lineDirective = regexp.MustCompile(`(?m)^//line (.*):1:1$`)

// compile rewrites the package and compiles it. If it says no, the plain call tells the user of any errors.
func (t *tool) compile() bool {
	u := &unit{tool: t, positions: token.NewFileSet()}
	if !u.read() {
		return false
	}
	args, err := t.withRecorder()
	if err != nil && u.Rules != nil {
		return false
	} else if err != nil {
		// No event can tell of it. The go tool shows this again whenever it takes the package from its cache.
		fmt.Println("debugmcp: this package is built as it is, since", err)
		return false
	}
	if u.Rules != nil {
		u.guards()
	} else if t.flag("-p") == "testing" {
		u.hookTesting()
	} else {
		u.rewrite()
	}
	for {
		output, err := u.compileEdited(args)
		if err == nil {
			os.Stdout.Write(output)
			return true
		}
		edited := slices.DeleteFunc(slices.Clone(u.sources), func(s *source) bool { return len(s.edits) == 0 })
		if len(edited) == 0 {
			return false
		}
		first, _, _ := strings.Cut(string(output), "\n")
		if index := slices.IndexFunc(edited, func(s *source) bool {
			return strings.Contains(first, "/"+filepath.Base(s.path)+":")
		}); index >= 0 {
			edited = edited[index : index+1]
		}
		for _, s := range edited {
			s.giveUp(fmt.Errorf("its rewritten form does not compile (%s)", first[strings.LastIndex(first, ": ")+1:]))
		}
	}
}

func (s *source) giveUp(reason error) { s.edits, s.tables, s.failure = nil, nil, reason }

// read says whether any of the package's files is to be rewritten.
func (u *unit) read() bool {
	isWork := func(path string) bool {
		return filepath.Dir(filepath.Dir(path)) == filepath.Dir(filepath.Dir(u.flag("-importcfg")))
	}
	// The files follow the flags. One from an overlay may have any name.
	takesPath := []string{"-importcfg", "-embedcfg", "-asmhdr"}
	for index := len(u.args) - 1; u.args[index][0] != '-' && !slices.Contains(takesPath, u.args[index-1]); index-- {
		s := &source{arg: u.args[index]}
		text, err := os.ReadFile(s.arg)
		if err != nil {
			return false
		}
		s.text = bytes.TrimPrefix(text, []byte("\ufeff"))
		s.path, _ = filepath.Abs(s.arg)
		if s.isGenerated = isWork(s.path); s.isGenerated {
			// It may have been through both the coverage tool and cgo.
			for _, origin := range lineDirective.FindAllSubmatch(text, 2) {
				if isWork(s.path) {
					s.path = string(origin[1])
				}
			}
		}
		if !isWork(s.path) {
			u.choose(s)
		}
		u.sources = slices.Insert(u.sources, 0, s)
	}
	return slices.ContainsFunc(u.sources, func(s *source) bool { return s.isWanted })
}

var dependency = regexp.MustCompile(`@v\d[^/]*/|/vendor/`)

func (u *unit) choose(s *source) {
	s.path = realPath(s.path)
	if u.Rules != nil {
		s.isWanted = slices.ContainsFunc(u.Rules, func(r rule) bool {
			return r.File == s.path || r.Function != "" && bytes.Contains(s.text, []byte(r.Function[strings.LastIndex(r.Function, ".")+1:]))
		})
		return
	}
	// An overlay's file stands for the one that it replaces.
	place := s.path
	for _, rewrite := range strings.Split(u.flag("-trimpath"), ";") {
		if replaced, isIt := strings.CutPrefix(rewrite, s.arg+"=>"); isIt && filepath.IsAbs(replaced) {
			place = filepath.Join(realPath(filepath.Dir(replaced)), filepath.Base(replaced))
		}
	}
	matches := func(pattern string) bool {
		isMatch, _ := regexp.MatchString(pattern, place)
		return isMatch
	}
	isUnder := func(root string) bool {
		rest, isUnder := strings.CutPrefix(place, strings.TrimSuffix(root, "/"))
		return isUnder && strings.HasPrefix(rest, "/") && !dependency.MatchString(rest) && !slices.Contains(u.args, "-std")
	}
	s.isIncluded = slices.ContainsFunc(u.Include, matches)
	s.isWanted = (s.isIncluded || slices.ContainsFunc(u.Roots, isUnder)) && !slices.ContainsFunc(u.Exclude, matches)
	s.isWanted = s.isWanted || u.flag("-p") == "testing"
}

func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

var machinery = regexp.MustCompile(`^(runtime|internal|sync|syscall|reflect|testing)(/|$)`)

func (u *unit) isMachinery() bool {
	return slices.Contains(u.args, "-std") && machinery.MatchString(u.flag("-p"))
}

func (u *unit) rewrite() {
	err := errors.New("it is a part of Go's own machinery")
	if !u.isMachinery() {
		err = u.check()
	}
	var r *recording
	if err == nil {
		r = newRecording(u)
	}
	for _, s := range u.sources {
		if s.isWanted && err != nil {
			s.giveUp(err)
		} else if s.isWanted {
			s.try(r.file)
		}
	}
}

func (s *source) try(rewrite func(*source)) {
	defer func() {
		if fault := recover(); fault != nil {
			s.giveUp(fmt.Errorf("the rewriter failed on it (%v)", fault))
		}
	}()
	rewrite(s)
}

func (u *unit) parse() (files []*ast.File, err error) {
	for _, s := range u.sources {
		s.syntax, err = parser.ParseFile(u.positions, s.arg, s.text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, s.syntax)
	}
	return files, nil
}

func (u *unit) check() error {
	files, err := u.parse()
	if err != nil {
		return err
	}
	list, _ := os.ReadFile(u.flag("-importcfg"))
	entries := map[string]string{}
	for _, line := range strings.Split(string(list), "\n") {
		key, value, _ := strings.Cut(line, "=")
		entries[key] = value
	}
	archives := importer.ForCompiler(u.positions, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(entries["packagefile "+path])
	})
	checker := types.Config{GoVersion: u.flag("-lang"), Sizes: types.SizesFor("gc", runtime.GOARCH)}
	checker.Importer = importFunc(func(path string) (*types.Package, error) {
		if actual := entries["importmap "+path]; actual != "" {
			path = actual
		}
		return archives.Import(path)
	})
	u.info = types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Scopes:     map[ast.Node]*types.Scope{},
	}
	if u.types, err = checker.Check(u.flag("-p"), u.positions, files, &u.info); err != nil {
		return fmt.Errorf("its package does not pass the type check (%w)", err)
	}
	return nil
}

type importFunc func(string) (*types.Package, error)

func (f importFunc) Import(path string) (*types.Package, error) { return f(path) }

func (s *source) insert(at token.Pos, format string, args ...any) {
	s.edits = append(s.edits, edit{int(at - s.syntax.FileStart), fmt.Sprintf(format, args...)})
}

// line is in the user's file. Its own line directives do not count, since they may name a file that is not there.
func (u *unit) line(s *source, at token.Pos) int {
	return u.positions.PositionFor(at, s.isGenerated).Line
}

func (u *unit) compileEdited(plain []string) ([]byte, error) {
	folder, err := os.MkdirTemp(filepath.Dir(u.flag("-importcfg")), "debugmcp")
	if err != nil {
		return nil, err
	}
	// The added file comes first, so that the user's variables are initialised in the order that they always are.
	args := append(slices.Clone(plain[:len(plain)-len(u.sources)]), filepath.Join(folder, "debugmcp.go"))
	header, err := parser.ParseFile(token.NewFileSet(), "", u.sources[0].text, parser.PackageClauseOnly)
	if err != nil {
		return nil, err
	}
	added := fmt.Appendf(nil, "//line <autogenerated>:1\npackage %s\nimport _dmcp %q\n", header.Name, recorderPath)
	added = append(added, u.sharedTables()...)
	for index, s := range u.sources {
		if added = append(added, s.tables...); s.failure != nil && u.Rules == nil {
			added = fmt.Appendf(added, "var _ = _dmcp.Notice(%q)\n", notice(s.path, s.failure))
		}
		if len(s.edits) == 0 {
			args = append(args, s.arg)
			continue
		}
		args = append(args, filepath.Join(folder, fmt.Sprintf("%d_%s.go", index, filepath.Base(s.arg))))
		if err := os.WriteFile(args[len(args)-1], s.edited(), 0o600); err != nil {
			return nil, err
		}
	}
	if err := os.WriteFile(filepath.Join(folder, "debugmcp.go"), added, 0o600); err != nil {
		return nil, err
	}
	return exec.Command(u.command[0], append(u.command[1:], args...)...).CombinedOutput()
}

func (s *source) edited() []byte {
	path, _ := filepath.Abs(s.arg)
	text, from := fmt.Appendf(nil, "//line %s:1:1\n", path), 0
	slices.SortStableFunc(s.edits, func(a, b edit) int { return a.offset - b.offset })
	for _, each := range s.edits {
		text, from = append(append(text, s.text[from:each.offset]...), each.text...), each.offset
	}
	return append(text, s.text[from:]...)
}

func notice(path string, reason error) string {
	return toJSON(map[string]any{"path": path, "reason": "It ran unrecorded, as " + reason.Error()})
}

func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
