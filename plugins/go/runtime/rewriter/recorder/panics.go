package recorder

// crash is a panic that has left the user's code. It is written as a failure at once, since nothing of ours runs when the
// program dies, and is taken back if a library recovers it.
var crash struct {
	g        g
	id       uint64
	test     *Test
	from, to int
}

// panicOf names the panic or the Goexit that is under way, or is 0.
//
//go:nosplit
func panicOf(g g) uintptr {
	if panic := g.panic(); panic != 0 && !*at[bool](panic + _panicRecovered) {
		place, _ := g.stable(panic)
		return place
	}
	return 0
}

// thrownBy tells one panic from the next.
func thrownBy(g g) [2]uintptr {
	return [2]uintptr{panicOf(g), *at[uintptr](g.panic() + _panicArg + word)}
}

// isFirstToPanic says whether a call that was backed off is where a panic begins, and should be told of after all.
func (c *Call) isFirstToPanic(g g) bool {
	if file == nil || isFull || panicOf(g) == 0 || *at[bool](g.panic() + _panicGoexit) {
		return false
	}
	owner, function := goroutineOf(g), c.Function
	if owner.panic == thrownBy(g) || !isRunByPanic() {
		return false
	}
	function.refresh()
	function.panics++
	return function.panics <= limit
}

// isRunByPanic tells a call that a panic ends from one that returns while a deferred function runs.
func isRunByPanic() bool {
	var stack [8]uintptr
	for _, pc := range stack[:callers(1, stack[:])] {
		if name := funcName(funcForPC(pc - 1)); !hasPrefix(name, "debugmcp/") {
			return name == "runtime.gopanic"
		}
	}
	return false
}

func (f *frame) throw(g g) {
	field(`["x",`, f.id)
	if *at[bool](g.panic() + _panicGoexit) {
		put(`,"runtime.Goexit"`)
		commit()
		return
	}
	thrown := thrownBy(g)
	if f.owner.panic != thrown {
		panics++
	}
	f.owner.panic = thrown
	put(",[")
	putPanic(g)
	field(",", panics)
	putByte(']')
	commit()
	if f.below != nil {
		return
	}
	retractCrash()
	tellDropped()
	crash.g, crash.id, crash.test, crash.from = g, g.id(), f.test, used
	field(`["failure",{"exception":`, panics)
	if f.test.isOpen() {
		field(`,"test":`, f.test.id)
	}
	put(`,"text":`)
	putPanic(g)
	putByte('}')
	commitEssential()
	for test := f.test; test.isOpen(); test = test.parent {
		test.putResult(`"failed"`)
	}
	put(`["end"`)
	commitEssential()
	crash.to, marks = used, 0
}

// How many there have been, which is the identity of the latest. No object has one so small.
var panics int32

type runtimeError interface {
	RuntimeError()
	Error() string
}

func putPanic(g g) {
	thrown := *at[any](g.panic() + _panicArg)
	put(`"panic: `)
	v := heldAt(g.panic() + _panicArg)
	if v.typ != 0 && v.typ.kind() == kindPointer {
		v.typ = v.typ.element()
	}
	// Only the runtime's own errors are asked for their text.
	if own, isOwn := thrown.(runtimeError); isOwn && hasPrefix(v.typ.name(), "runtime.") {
		putEscaped(own.Error())
	} else if text, isText := thrown.(string); isText {
		putEscaped(text[:min(len(text), textRoom)])
	} else {
		putValue(g, &thrown, probe{flags: ByValue}, previewOnly)
	}
	putByte('"')
}

func checkCrash() {
	if crash.g.id() != crash.id || crash.g.panic() == 0 {
		retractCrash()
	}
}

// retractCrash gives its events names that no reader knows.
func retractCrash() {
	for index := crash.from; index < crash.to; index++ {
		if index == crash.from || file[index-1] == '\n' {
			file[index+2] = '-'
		}
	}
	crash.g, crash.test, crash.from, crash.to = 0, nil, 0, 0
}
