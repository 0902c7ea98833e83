// The rewriter stands between the go tool and its compiler, so it sees sources after overlays, cgo and coverage, and vet
// sees them as they were written.
//
//	rewriter tool CONFIG [THE USER'S -toolexec...] TOOL ARGS...   for -toolexec
//	rewriter exec [THE USER'S -exec...] PROGRAM ARGS...           for -exec
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// config is written by the plugin.
type config struct {
	// How many words the user's own -toolexec has.
	WrapperWords int
	// Set for a recording.
	Roots, Include, Exclude []string
	// Set for a debugger.
	Rules []rule
}

// marker is among the -gcflags of each package to rewrite, which gives it a place of its own in the build cache.
const marker = "-debugmcp="

func main() {
	err := errors.New("it is for the go tool to run")
	if len(os.Args) > 3 && os.Args[1] == "tool" {
		err = runTool(os.Args[2], os.Args[3:])
	} else if len(os.Args) > 2 && os.Args[1] == "exec" {
		err = restoreEnvironment()
		if err == nil {
			err = become(os.Args[2:])
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "debugmcp's rewriter:", err)
		os.Exit(1)
	}
}

// restoreEnvironment undoes what was set for the build alone.
func restoreEnvironment() error {
	var saved map[string]*string
	err := json.Unmarshal([]byte(os.Getenv("DEBUGMCP_GO_RESTORE")), &saved)
	os.Unsetenv("DEBUGMCP_GO_RESTORE")
	for name, value := range saved {
		if value == nil {
			os.Unsetenv(name)
		} else {
			os.Setenv(name, *value)
		}
	}
	return err
}

func become(words []string) error {
	path, err := exec.LookPath(words[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, words, os.Environ())
}

// tool is one call of the compiler or the linker.
type tool struct {
	config
	// The tool's path comes last.
	command []string
	args    []string
}

func runTool(configPath string, words []string) error {
	var t tool
	text, err := os.ReadFile(configPath)
	if err == nil {
		err = json.Unmarshal(text, &t.config)
	}
	if err != nil {
		return err
	}
	t.command, t.args = slices.Clip(words[:t.WrapperWords+1]), words[t.WrapperWords+1:]
	isMarker := func(arg string) bool { return strings.HasPrefix(arg, marker) }
	switch name := filepath.Base(words[t.WrapperWords]); {
	case name == "compile" && slices.ContainsFunc(t.args, isMarker):
		t.args = slices.DeleteFunc(t.args, isMarker)
		if t.compile() {
			return nil
		}
	case name == "link" && t.flag("-importcfg") != "":
		// If the recorder does not build, no package has it.
		if args, err := t.withRecorder(); err == nil && slices.Contains(build.Default.ReleaseTags, "go1.23") {
			t.args = slices.Insert(args, len(args)-1, "-checklinkname=0")
		} else if err == nil {
			t.args = args
		}
	}
	return become(append(t.command, t.args...))
}

func (t *tool) flag(name string) string {
	for index, arg := range t.args {
		if value, isJoined := strings.CutPrefix(arg, name+"="); isJoined {
			return value
		} else if arg == name && index+1 < len(t.args) {
			return t.args[index+1]
		}
	}
	return ""
}

// withRecorder gives the arguments with a list of packages that has the recorder too.
func (t *tool) withRecorder() ([]string, error) {
	archive, err := t.recorderArchive()
	if err != nil {
		return nil, err
	}
	list := t.flag("-importcfg")
	text, err := os.ReadFile(list)
	if err != nil {
		return nil, err
	}
	args := slices.Clone(t.args)
	args[slices.Index(args, list)] = list + ".debugmcp"
	return args, os.WriteFile(list+".debugmcp", fmt.Appendf(text, "\npackagefile %s=%s\n", recorderPath, archive), 0o600)
}
