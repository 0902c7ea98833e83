package recorder

import "unsafe"

// File and Function are filled in by the rewriter. Their facts are JSON, less what holds an id.
type File struct {
	Path string
	id   int32
}

type Function struct {
	counter
	File       *File
	Outer      *Function
	Facts      string
	Params     string
	Results    int
	Statements []Statement
	// What goes in them, which would be slow to compile as anything but a string.
	Table           string
	Drives          bool
	IsHelper        bool
	IsIncluded      bool
	id, beforeFirst int32
}

type Statement struct {
	counter
	facts, reads, writes string
	// Statements are numbered from 1 in their function.
	parent int32
	// It begins a pass of a loop, or may start a goroutine.
	beginsPass, starts bool
	// Something to tell when it first runs.
	notice string
	// How often it has run in one test.
	test, passes int32
}

// Call is a local variable of each rewritten function.
type Call struct {
	Function *Function
	// The parameters, and then the results.
	Vars []any
	// The statement whose writes are still to be told.
	At    int32
	last  int32
	frame *frame
}

// frame is a call that is recorded.
type frame struct {
	id, statement int32
	function      *Function
	owner         *goroutine
	test          *Test
	below         *frame
	// Where its Call is, and the panic that was under way as it began.
	call, panic  uintptr
	isOnStack    bool
	hasFreshArgs bool
	hasWork      bool
	told         told
}

var (
	files, functions, statements, calls int32
	spareFrames                         *frame
)

// Due says whether to call Enter.
func (f *Function) Due() bool {
	f.skip--
	return f.skip < 0
}

// Due says whether to call Step. With the rest of Exit, it is all that hot code runs.
func (c *Call) Due(s *Statement, number int32) bool {
	c.last = number
	s.skip--
	return s.skip < 0
}

//go:noinline
func (call *Call) Enter() {
	lock()
	if c := hide(call); c.Function.admits(c.Function, 0) {
		c.begin(currentG(), false)
	}
	unlock()
}

// Step tells of the statement that is due. It gives false, to stand before a condition.
//
//go:noinline
func (call *Call) Step(vars ...any) bool {
	lock()
	c := hide(call)
	function := c.Function
	s := &function.Statements[c.last-1]
	if function.Drives && c.frame != nil {
		c.frame.drive(s)
	}
	if s.admits(function, c.last) {
		g := currentG()
		if c.frame == nil {
			c.begin(g, true)
		}
		c.frame.owner.current = c.frame
		c.frame.step(g, c.last, *hide(&vars))
		if c.At = c.last; s.notice != "" {
			putNotice(s.notice)
			s.notice = ""
		}
	}
	unlock()
	return false
}

// Again is Step for a later pass of a range loop, which reads nothing anew. It says whether to call Wrote.
//
//go:noinline
func (c *Call) Again() bool {
	c.Step([]any{}...)
	return c.At == c.last
}

// Wrote tells what the statement left in its variables. It gives false too.
//
//go:noinline
func (call *Call) Wrote(vars ...any) bool {
	c := hide(call)
	f, s := c.frame, &c.Function.Statements[c.At-1]
	// Waiting for the lock may move it to another processor.
	newest := newestGoid()
	lock()
	if s.starts {
		f.noteStart(newest)
	}
	if f.statement == c.At {
		field(`["w",`, f.id)
		start := length
		if f.putPairs(currentG(), s.writes, *hide(&vars), true); length > start {
			commit()
		}
	}
	c.At, f.owner.starter, length = 0, nil, 0
	unlock()
	return false
}

// Exit is deferred.
func (c *Call) Exit() {
	if c.frame != nil || runningPanics != 0 {
		c.exit()
	}
}

//go:noinline
func (call *Call) exit() {
	c := hide(call)
	g := currentG()
	if c.frame == nil && g.panic() == 0 {
		return
	}
	lock()
	if c.frame == nil && c.isFirstToPanic(g) {
		c.begin(g, true)
		c.frame.panic, c.frame.hasFreshArgs = 0, true
	}
	if f := c.frame; f != nil {
		f.catchUp(g, c.last)
		f.owner.current, f.owner.starter = f.below, nil
		if panic := panicOf(g); panic != 0 && panic != f.panic {
			f.throw(g)
		} else {
			c.putReturn(g)
		}
		c.frame, f.below, spareFrames = nil, spareFrames, f
	}
	unlock()
}

func (c *Call) putReturn(g g) {
	field(`["r",`, c.frame.id)
	results := c.Vars[len(c.Vars)-c.Function.Results:]
	if len(results) == 1 {
		putByte(',')
		putValue(g, &results[0], probe{}, whole)
	} else {
		put(`,"(`)
		for index := range results {
			if index > 0 {
				put(", ")
			}
			putValue(g, &results[index], probe{}, previewOnly)
		}
		put(`)"`)
	}
	commit()
}

func (c *Call) begin(g g, isLate bool) {
	function, owner := c.Function, goroutineOf(g)
	function.declare()
	if isLate && droppedCalls[function.id] > 0 {
		droppedCalls[function.id]--
	} else if isLate && function.isOff {
		function.granted--
	}
	below, origin := owner.current, owner.origin
	if below != nil {
		below.catchUp(g, below.position(g))
		below.hasWork = below.hasWork || !function.IsHelper
		origin = start{call: below.id}
	}
	f := spareFrames
	if f == nil {
		f = new(frame)
	}
	spareFrames = f.below
	calls++
	*f = frame{id: calls, function: function, owner: owner, test: owner.test, below: below, panic: panicOf(g)}
	f.call, f.isOnStack = g.stable(uintptr(unsafe.Pointer(c)))
	c.frame, owner.current = f, f

	field(`["c",`, f.id)
	field(",", function.id)
	field(",", origin.call)
	put(",[")
	for list := function.Params; list != ""; {
		var p probe
		p, list = nextProbe(list)
		from := length
		putValue(g, &c.Vars[p.root], p, whole)
		if f.told.isNews(p, from); list != "" {
			putByte(',')
		}
	}
	putByte(']')
	if isLate || below == nil {
		field(`,{"test":`, f.test.number())
		field(`,"scheduledAt":`, origin.statement)
		if isLate {
			put(`,"isLate":true`)
		}
		putByte('}')
	}
	commit()
}

// position is the statement that a call of this goroutine is at.
//
//go:nosplit
func (f *frame) position(g g) int32 {
	if f.isOnStack {
		return at[Call](g.stackTop() - f.call).last
	}
	return at[Call](f.call).last
}

// catchUp tells of a statement that a call has moved on to while it was backed off.
func (f *frame) catchUp(g g, number int32) {
	if number != f.statement && number > 0 && int(number) <= len(f.function.Statements) {
		f.step(g, number, nil)
	}
}

func (f *frame) step(g g, number int32, vars []any) {
	s := &f.function.Statements[number-1]
	if crash.g != 0 {
		checkCrash()
	}
	if f.statement, f.owner.starter = number, nil; s.starts {
		f.owner.starter, f.owner.newestBefore = f, newestGoid()
	}
	if f.owner.message = ""; f.owner.comparer == f.id {
		f.owner.sides = [2]int{}
	}
	field(`["s",`, f.id)
	field(",", f.function.beforeFirst+number)
	if vars == nil || len(vars) > 0 {
		f.putPairs(g, s.reads, vars, false)
	}
	commit()
}

func (f *Function) declare() {
	if f.id != 0 {
		return
	}
	if f.File.id == 0 {
		files++
		f.File.id = files
		field(`["file",`, files)
		putByte(',')
		putJSON(f.File.Path)
		commit()
	}
	outer := int32(0)
	if f.Outer != nil {
		f.Outer.declare()
		outer = f.Outer.id
	}
	functions++
	f.id, f.beforeFirst = functions, statements
	field(`["function",`, f.id)
	field(`,{"file":`, f.File.id)
	field(`,"outer":`, outer)
	put(f.Facts)
	commit()
	table := f.Table
	for index := range f.Statements {
		s := &f.Statements[index]
		table = s.read(table)
		statements++
		field(`["statement",`, statements)
		if field(`,{"fn":`, f.id); s.parent != 0 {
			field(`,"parent":`, f.beforeFirst+s.parent)
		}
		put(s.facts)
		commit()
	}
}

// read takes two numbers from a table, and four texts that each follow their length.
func (s *Statement) read(table string) string {
	parent, table := number(table)
	flags, table := number(table)
	s.parent, s.beginsPass, s.starts = int32(parent), flags&1 != 0, flags&2 != 0
	for _, text := range [...]*string{&s.facts, &s.reads, &s.writes, &s.notice} {
		size, rest := number(table)
		*text, table = rest[:size], rest[size:]
	}
	return table
}
