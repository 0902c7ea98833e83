package recorder

// goroutine is ours for one g. The runtime never frees a g, but gives it to a later goroutine.
type goroutine struct {
	g       g
	id      uint64
	next    *goroutine
	current *frame
	origin  start
	test    *Test
	// The call whose statement under way may start goroutines, and the processor's newest one before it.
	starter      *frame
	newestBefore uint64
	// The panic that was told of last.
	panic [2]uintptr
	// A test's last message, and the sizes of the two sides that a call's current statement compares.
	message  string
	comparer int32
	sides    [2]int
	sideText *[2][2 * sideRoom]byte
}

// start is the statement that started a goroutine.
type start struct {
	id, parentID    uint64
	call, statement int32
	test            *Test
}

var (
	byG    [1021]*goroutine
	byID   [1024]*goroutine
	starts [1024]start
)

func goroutineOf(g g) *goroutine {
	chain := &byG[uintptr(g)%uintptr(len(byG))]
	r := *chain
	for r != nil && r.g != g {
		r = r.next
	}
	if r == nil {
		r = &goroutine{g: g, next: *chain}
		*chain = r
	}
	if id := g.id(); r.id != id {
		*r = goroutine{g: g, id: id, next: r.next, sideText: r.sideText}
		r.origin = startOf(id, g.parentID())
		r.test, byID[id%uint64(len(byID))] = r.origin.test, r
	}
	return r
}

func startOf(id, parentID uint64) start {
	if known := starts[id%uint64(len(starts))]; known.id == id && known.parentID == parentID {
		return known
	}
	switch parent := byID[parentID%uint64(len(byID))]; {
	case parent == nil || parent.id != parentID:
		return start{}
	case parent.starter != nil:
		return parent.starter.asStart(id)
	default:
		return start{test: parent.test}
	}
}

func (f *frame) asStart(id uint64) start {
	return start{id, f.owner.id, f.id, f.function.beforeFirst + f.statement, f.test}
}

// noteStart keeps the statement for the goroutine that it has started, which may run only later.
func (f *frame) noteStart(newest uint64) {
	if newest != f.owner.newestBefore {
		starts[newest%uint64(len(starts))] = f.asStart(newest)
	}
}

// keepSide takes the end of the line away, for a failure that may follow.
func (r *goroutine) keepSide(isExpected bool, from int) {
	if r.sideText == nil {
		r.sideText = new([2][2 * sideRoom]byte)
	}
	index := 0
	if isExpected {
		index = 1
	}
	if length-from <= len(r.sideText[index]) && line[from] == '"' {
		r.sides[index] = copy(r.sideText[index][:], line[from:length])
	}
	length = from
}
