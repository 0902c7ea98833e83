package main

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"go/build"
	"go/importer"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

const recorderPath = "debugmcp/recorder"

//go:embed recorder
var recorderSources embed.FS

// The private fields of the runtime that the recorder reads.
var runtimeFields = strings.Fields(`g.stack g._panic g.goid g.parentGoid g.paniconfault m.curg m.p p.goidcache
	_panic.arg _panic.recovered _panic.goexit moduledata.types moduledata.etypes`)

// recorderArchive compiles the recorder once for each kind of build, beside this program.
func (t *tool) recorderArchive() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	var flags []string
	kind := t.flag("-installsuffix")
	for _, each := range strings.Split(kind, "_") {
		switch each {
		case "shared", "dynlink":
			flags = append(flags, "-"+each)
		case "race", "msan", "asan":
			// What is inlined into the program would be checked with it.
			flags = append(flags, "-l")
		}
	}
	key := sha256.Sum256(fmt.Append(nil, flags, build.Default.ToolTags))
	archive := filepath.Join(filepath.Dir(self), fmt.Sprintf("recorder-%x.a", key[:6]))
	if _, err := os.Stat(archive); err == nil {
		return archive, nil
	}
	folder, err := os.MkdirTemp(filepath.Dir(self), "draft")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	flags = append(flags, "-p", recorderPath, "-trimpath", folder+"=>"+recorderPath, "-pack", "-o", "recorder.a")
	entries, _ := recorderSources.ReadDir("recorder")
	for _, entry := range entries {
		text, err := recorderSources.ReadFile("recorder/" + entry.Name())
		if entry.Name() == "layout.go" {
			text, err = layout()
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, entry.Name()), text, 0o600)
		}
		if err != nil {
			return "", err
		}
		flags = append(flags, filepath.Join(folder, entry.Name()))
	}
	compiler := exec.Command(filepath.Join(filepath.Dir(t.command[t.WrapperWords]), "compile"), flags...)
	compiler.Dir = folder
	if output, err := compiler.CombinedOutput(); err != nil {
		return "", fmt.Errorf("the recorder does not compile: %s", output)
	}
	return archive, os.Rename(filepath.Join(folder, "recorder.a"), archive)
}

// layout reads the runtime's source for what differs between versions of Go.
func layout() ([]byte, error) {
	build.Default.CgoEnabled = false
	source, err := importer.ForCompiler(token.NewFileSet(), "source", nil).Import("runtime")
	if err != nil {
		return nil, err
	}
	text := []byte("package recorder\nimport _ \"unsafe\"\n")
	for _, each := range runtimeFields {
		owner, name, _ := strings.Cut(each, ".")
		offset, isFound := offsetOf(source.Scope().Lookup(owner), name)
		if !isFound {
			return nil, fmt.Errorf("the runtime of %s has no %s", runtime.Version(), each)
		}
		name = strings.TrimPrefix(name, "_")
		text = fmt.Appendf(text, "const %s%s%s = %d\n", owner, strings.ToUpper(name[:1]), name[1:], offset)
	}
	text = fmt.Appendf(text, "const openNew, openToAppend = %d, %d\n",
		os.O_RDWR|os.O_CREATE|os.O_EXCL|syscall.O_CLOEXEC, os.O_RDWR|os.O_APPEND|syscall.O_CLOEXEC)
	if source.Scope().Lookup("getpid") != nil {
		text = append(text, "//go:linkname getpid runtime.getpid\nfunc getpid() int\n"...)
	} else {
		text = append(text, "func getpid() int { return 0 }\n"...)
	}
	hook := "internal/runtime/exithook.Add"
	if source.Scope().Lookup("addExitHook") != nil {
		hook = "runtime.addExitHook"
	}
	// The former takes a struct of these two, which is passed just as they are.
	return fmt.Appendf(text, "//go:linkname addExitHook %s\nfunc addExitHook(func(), bool)\n", hook), nil
}

func offsetOf(owner types.Object, name string) (int64, bool) {
	if owner == nil {
		return 0, false
	}
	var fields []*types.Var
	for whole, _ := owner.Type().Underlying().(*types.Struct); whole != nil && len(fields) < whole.NumFields(); {
		fields = append(fields, whole.Field(len(fields)))
	}
	index := slices.IndexFunc(fields, func(field *types.Var) bool { return field.Name() == name })
	if index < 0 {
		return 0, false
	}
	return types.SizesFor("gc", runtime.GOARCH).Offsetsof(fields)[index], true
}
