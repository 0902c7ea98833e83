package recorder

import "unsafe"

// A probe leads from a variable to the value of one path. The rewriter packs a list of them into a string, each as its
// flags, the variable's place among those passed, a number for the path, the fields' indexes, and the path in JSON.
type probe struct {
	flags, root, slot byte
	fields, key       string
}

// The flags of a probe.
const (
	// ByValue says that the variable was passed itself, and not its address.
	ByValue = 1 << iota
	// OnlyIdentity is for the owner of a field.
	OnlyIdentity
	// IfChanged is for what a library may have changed.
	IfChanged
	// Actual and Expected are the sides of the comparison that a test is about to report.
	Actual
	Expected
)

func nextProbe(list string) (p probe, rest string) {
	key := 5 + int(list[3])
	end := key + int(list[key-1])
	return probe{list[0], list[1], list[2], list[4 : key-1], list[key:end]}, list[end:]
}

// How much of a value is written.
const (
	whole = iota
	previewOnly
	identityOnly
	side
	asDelve
)

// putValue writes what a probe leads to, as a RecordedValue or a part of one.
func putValue(g g, root *any, p probe, form int) {
	start, faults := length, g.faultsPanic()
	was := *faults
	*faults = true
	// A stack that grows leaves our addresses behind.
	for top := uintptr(0); top != g.stackTop(); {
		length, top = start, g.stackTop()
		if !tryValue(g, uintptr(unsafe.Pointer(root)), p, form) {
			length = start
			if form == previewOnly {
				put("?")
			} else {
				put("null")
			}
		}
	}
	*faults = was
}

// tryValue fails on a nil pointer along the path, and on a value that another goroutine has half written.
func tryValue(g g, root uintptr, p probe, form int) (isDone bool) {
	defer func() {
		if !isDone {
			recover()
		}
	}()
	v, hasPlace := heldAt(root), p.flags&ByValue == 0
	if hasPlace {
		v = v.target()
	}
	for index := 0; index < len(p.fields); index++ {
		if v.typ.kind() == kindPointer {
			if v, hasPlace = v.target(), true; v.address == 0 {
				return false
			}
		}
		v = v.field(int(p.fields[index]))
	}
	identity := identityOf(g, v, hasPlace)
	switch {
	case form == previewOnly:
		putPreview(v, usualRoom)
	case form == asDelve:
		putAsDelve(v, "", true)
	case form == side:
		putByte('"')
		if text, isText := textOf(v.concrete()); isText {
			putQuoted(text, sideRoom)
		} else {
			putPreview(v, sideRoom)
		}
		putByte('"')
	case form == identityOnly:
		putUint(identity)
		return identity != 0
	case identity == 0:
		putByte('"')
		putPreview(v, usualRoom)
		putByte('"')
	default:
		put(`["`)
		putPreview(v, usualRoom)
		put(`",`)
		putUint(identity)
		putByte(']')
	}
	return true
}

// identityOf is the same for a struct and for a pointer to it, and differs from that of its first field.
func identityOf(g g, v value, hasPlace bool) uint64 {
	if v.typ != 0 && v.typ.kind() == kindInterface {
		v, hasPlace = v.concrete(), false
	}
	if v.typ == 0 {
		return 0
	}
	switch kind := v.typ.kind(); {
	case kind == kindPointer, kind == kindSlice && v.word(1) > 0:
		v = v.target()
	case kind == kindMap, kind == kindChan:
		v.address = v.word(0)
	case kind == kindArray && hasPlace:
		v.typ = v.typ.element()
	case kind != kindStruct || !hasPlace:
		return 0
	}
	if v.address == 0 || v.typ.size() == 0 {
		return 0
	}
	place, isOnStack := g.stable(v.address)
	identity := uint64(place) & (1<<36 - 1)
	if isOnStack {
		identity += (g.id()%1023 + 1) << 36
	}
	return identity<<6 | uint64(v.typ.facts().hash&63)
}

// told holds a digest of what a call last gave for a path.
type told [32]struct {
	slot   byte
	digest uintptr
}

// isNews notes the value that the line ends with, and says whether it differs from the path's last.
func (t *told) isNews(p probe, start int) bool {
	entry := &t[int(p.slot)%len(t)]
	digest := memhash(unsafe.Pointer(&line[start%len(line)]), 0, uintptr(length-start))
	isNews := entry.digest != digest || entry.slot != p.slot
	entry.slot, entry.digest = p.slot, digest
	return isNews
}

func (t *told) has(p probe) bool {
	entry := &t[int(p.slot)%len(t)]
	return entry.slot == p.slot && entry.digest != 0
}

// putPairs writes paths with their values. Without the variables, all are unknown.
func (f *frame) putPairs(g g, list string, vars []any, isWrite bool) {
	for list != "" {
		var p probe
		p, list = nextProbe(list)
		start, form := length, whole
		if p.flags&(Actual|Expected) != 0 {
			if vars != nil {
				putValue(g, &vars[p.root], p, side)
				f.owner.comparer = f.id
				f.owner.keepSide(p.flags&Expected != 0, start)
			}
			continue
		} else if p.flags&OnlyIdentity != 0 {
			form = identityOnly
		}
		putByte(',')
		put(p.key)
		putByte(',')
		from, wasTold := length, f.told.has(p)
		if vars == nil && wasTold && f.hasFreshArgs {
			length = start
			continue
		} else if vars == nil {
			put("null")
		} else {
			putValue(g, &vars[p.root], p, form)
		}
		isNews := f.told.isNews(p, from)
		if p.flags&IfChanged != 0 && !(isNews && wasTold) || !isWrite && !isNews {
			length = start
		}
	}
}
