package recorder

import "unsafe"

// board is a file that the program and the plugin share, so neither stops for the other. See board.ts.
type board struct {
	written, taken, isSuspended, _ int64
	rules                          [256]struct {
		id, mode, ignoresErrors, operator, count, earlierHits int64
		passes, hits                                          int64
	}
	log [1 << 20]byte
}

// What a guard does next. A rule's mode is what it does at a hit that is picked, or with handOver at every pass.
const (
	goOn = iota
	stop
	handOver
	logs
	// The plugin's rule logs other expressions than the guard has.
	handsOverHits
)

// The bits of an operator.
const below, equal, above, multiple = 1, 2, 4, 8

var shared *board

// Mark is stored to at each end of a guard.
var Mark uint32

// OpenBoard runs before the program can lose the right to.
func OpenBoard() bool {
	if shared == nil {
		put(getenv("DEBUGMCP_GO_RULES="))
		field("/", int32(getpid()))
		takePath()
		shared = (*board)(mapFile(openToAppend, unsafe.Sizeof(board{})))
	}
	return true
}

// Pass counts one, unless it hands it over to the debugger.
//
//go:noinline
func Pass(id int64, isSafe, holds, canLog bool) int64 {
	if shared == nil {
		return handOver
	}
	r := &shared.rules[id%int64(len(shared.rules))]
	if r.id != id || shared.isSuspended != 0 {
		return goOn
	} else if r.mode == handOver || !isSafe && r.ignoresErrors == 0 {
		return handOver
	}
	next := int64(goOn)
	lock()
	if holds && picks(r.operator, r.count, r.earlierHits+r.hits+1) {
		if next = r.mode; next == handsOverHits || next == logs && !canLog {
			unlock()
			return handOver
		}
	}
	if r.passes++; holds {
		r.hits++
	}
	unlock()
	return next
}

func picks(operator, count, hit int64) bool {
	switch {
	case operator == multiple:
		return hit%count == 0
	case hit < count:
		return operator&below != 0
	case hit > count:
		return operator&above != 0
	}
	return operator&equal != 0
}

// Print adds a line to the log: the rule's slot and the values, in JSON.
//
//go:noinline
func Print(id int64, values ...any) {
	lock()
	g, slot := currentG(), id%int64(len(shared.rules))
	field("[", int32(slot))
	for index := range values {
		putByte(',')
		putValue(g, hide(&values[index]), probe{flags: ByValue}, asDelve)
	}
	put("]\n")
	size := int64(len(shared.log))
	for shared.written+int64(length) > shared.taken+size && shared.rules[slot].id == id {
		usleep(1000)
	}
	if shared.rules[slot].id == id {
		copy(shared.log[:], line[copy(shared.log[shared.written%size:], line[:length]):length])
		shared.written += int64(length)
	}
	length = 0
	unlock()
}

// How much more of a value is written beyond a preview's limits. It lasts for any value that fits in a log message.
var spare int

// putAsDelve writes what Delve would load of a value, for the plugin to show in the same way.
func putAsDelve(v value, name string, isTop bool) {
	kind, count, children := v.typ.kind(), 0, 0
	if spare -= 12; isTop {
		spare = 4400
	}
	isBytes := kind == kindSlice && v.typ.element().name() == "uint8"
	field(`{"kind":`, int32(kind))
	put(`,"name":`)
	putJSON(name)
	put(`,"type":`)
	putJSON(v.typ.name())
	put(`,"value":"`)
	switch {
	case kind == kindString, isBytes:
		text := v.text()[:min(max(spare, 256), len(v.text()))]
		putEscaped(text)
		// A first byte shows the type of the others.
		if count, spare = len(v.text()), spare-len(text); isBytes {
			children = 1
		}
	case kind == kindStruct:
		count, children = v.typ.count(), 16
	case kind == kindArray, kind == kindSlice:
		if count, children = v.typ.count(), 10; kind == kindSlice {
			count = int(v.word(1))
		}
	case kind == kindPointer:
		count, children = int(min(v.word(0), 1)), 1
	default:
		show(v, 0)
	}
	put(`","len":`)
	putInt(int64(count))
	if kind == kindSlice && v.word(0) == 0 {
		put(`,"base":0`)
	}
	put(`,"children":[`)
	for index := 0; index < count && (index < children || spare > 0 && children > 1); index++ {
		if index > 0 {
			putByte(',')
		}
		switch kind {
		case kindStruct:
			putAsDelve(v.field(index), nameAt(v.typ.field(index).name), false)
		case kindArray:
			putAsDelve(v.index(index), "", false)
		default:
			putAsDelve(value{v.typ, v.word(0)}.index(index), "", false)
		}
	}
	put("]}")
}
