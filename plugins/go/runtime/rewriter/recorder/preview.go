package recorder

const (
	usualRoom, textRoom, sideRoom = 160, 1000, 4000
	deepest                       = 4
	// A map is sorted for its preview if it has no more entries than this.
	sortedEntries = 32
)

// Where in the line the preview that is being written has to end, roughly.
var previewEnd int

// putPreview writes a value on one line, much as Go source would have it, inside a JSON string.
func putPreview(v value, room int) {
	previewEnd = length + room
	if text, isText := textOf(v.concrete()); isText && v.concrete().typ.kind() == kindString {
		putQuoted(text, max(room, textRoom))
	} else {
		show(v, 0)
	}
}

// textOf gives the content of a string, a slice of bytes, or one of the standard buffers.
func textOf(v value) (text string, isText bool) {
	switch {
	case v.typ == 0:
	case v.typ.kind() == kindString, v.typ.kind() == kindSlice && v.typ.element().kind() == kindUint8:
		return v.text(), true
	case v.typ.kind() == kindPointer && v.word(0) != 0 && v.typ.element().kind() == kindStruct:
		return textOf(v.target())
	case v.typ.kind() == kindStruct && v.typ.name() == "strings.Builder":
		return v.fieldNamed("buf").text(), true
	case v.typ.kind() == kindStruct && v.typ.name() == "bytes.Buffer":
		return v.fieldNamed("buf").text()[v.fieldNamed("off").word(0):], true
	}
	return "", false
}

func show(v value, depth int) {
	if v = v.concrete(); v.typ == 0 {
		put("nil")
		return
	}
	switch kind := v.typ.kind(); {
	case kind == kindBool && *at[bool](v.address):
		put("true")
	case kind == kindBool:
		put("false")
	case kind == kindInt64 && v.typ.name() == "time.Duration":
		showDuration(v.signed())
	case kind <= kindInt64:
		putInt(v.signed())
	case kind <= kindUintptr:
		putUint(v.unsigned())
	case kind <= kindFloat64:
		showFloat(v.address, v.typ.size())
	case kind <= kindComplex128:
		showComplex(v.address, v.typ.size()/2)
	case kind == kindString:
		showText(v.text())
	case kind == kindStruct:
		showStruct(v, depth)
	case kind == kindArray:
		showList(value{v.typ.element(), v.address}, v.typ.count(), depth)
	case v.word(0) == 0:
		put("nil")
	case kind == kindSlice && v.typ.name() == "net.IP" && showAddress(v.text()):
	case kind == kindSlice && v.typ.element().kind() == kindUint8 && isReadable(v.text()):
		put("[]byte(")
		showText(v.text())
		putByte(')')
	case kind == kindSlice:
		showList(v.target(), int(v.word(1)), depth)
	case kind == kindMap:
		showMap(v, depth)
	case kind == kindPointer:
		showPointer(v.target(), depth)
	case kind == kindChan:
		field("chan (", int32(v.target().word(0)))
		field(" of ", int32(v.target().word(1)))
		put(" buffered)")
	case kind == kindFunc:
		put("func")
	default:
		put("unsafe.Pointer(…)")
	}
}

func (v value) unsigned() uint64 {
	switch v.typ.size() {
	case 1:
		return uint64(*at[uint8](v.address))
	case 2:
		return uint64(*at[uint16](v.address))
	case 4:
		return uint64(*at[uint32](v.address))
	}
	return *at[uint64](v.address)
}

func (v value) signed() int64 {
	unused := 64 - 8*min(v.typ.size(), 8)
	return int64(v.unsigned()<<unused) >> unused
}

func showFloat(address, size uintptr) {
	if size == 4 {
		putFloat(uint64(*at[uint32](address)), 23, 8)
	} else {
		putFloat(*at[uint64](address), 52, 11)
	}
}

func showComplex(address, half uintptr) {
	put("complex(")
	showFloat(address, half)
	put(", ")
	showFloat(address+half, half)
	putByte(')')
}

func showText(text string) { putQuoted(text, max(previewEnd-length, 16)) }

// By depth, what the pointers on the way to a value lead to.
var around [deepest + 1]value

func showPointer(target value, depth int) {
	for _, outer := range around[:depth] {
		if outer == target {
			put("[Circular]")
			return
		}
	}
	around[depth] = target
	defer func() { around[depth] = value{} }()
	switch name := target.typ.name(); {
	case name == "errors.errorString" || name == "fmt.wrapError" || name == "fmt.wrapErrors":
		put("error(")
		showText(target.field(0).text())
		putByte(')')
	case target.typ.kind() == kindStruct:
		putByte('&')
		showStruct(target, depth)
	case depth >= deepest:
		put("&…")
	default:
		putByte('&')
		show(target, depth+1)
	}
}

// fits says whether a container's next item is shown, and writes what comes before it, or in its place.
func fits(index, count, depth int) bool {
	if index == count {
		return false
	} else if index > 0 {
		put(", ")
	}
	if length < previewEnd && depth < deepest {
		return true
	}
	putCount(count)
	return false
}

func putCount(count int) {
	put("… ")
	putInt(int64(count))
	if put(" item"); count > 1 {
		putByte('s')
	}
}

func showList(first value, count, depth int) {
	putByte('[')
	for index := 0; fits(index, count, depth); index++ {
		show(value{first.typ, first.address + uintptr(index)*first.typ.size()}, depth+1)
	}
	putByte(']')
}

func showStruct(v value, depth int) {
	name := v.typ.name()
	plain, _ := cut(name, "[")
	owner, short := cut(plain, ".")
	if name == "time.Time" {
		showTime(*at[uint64](v.address), v.field(1).signed())
		return
	} else if owner == "atomic" && showAtomic(v, short, depth) || name == "big.Int" && showBig(v) {
		return
	}
	put(short)
	if name == "strings.Builder" || name == "bytes.Buffer" || name == "regexp.Regexp" {
		text, isBuffer := textOf(v)
		if !isBuffer {
			text = v.fieldNamed("expr").text()
		}
		putByte('(')
		showText(text)
		putByte(')')
		return
	}
	// What these hold is machinery, and differs from run to run.
	isOpaque := owner == "testing" || owner == "sync" || owner == "reflect" || owner == "abi" || name == "os.File"
	putByte('{')
	end := previewEnd
	for index, count := 0, v.typ.count(); index < count; index++ {
		if index > 0 {
			put(", ")
		}
		if isOpaque || length >= end || depth >= deepest {
			put("…")
			break
		}
		put(nameAt(v.typ.field(index).name))
		put(": ")
		// One large field leaves room for the others.
		if previewEnd = end; index < count-1 {
			previewEnd = length + (end-length)/2
		}
		show(v.field(index), depth+1)
	}
	previewEnd = end
	putByte('}')
}

func showMap(v value, depth int) {
	var entries [sortedEntries][2]value
	count, found := int(*at[uintptr](v.word(0))), 0
	if count > 0 && depth < deepest && length < previewEnd {
		found = v.entries(entries[:min(count, len(entries))])
	}
	put("map[")
	for index := 0; fits(index, count, depth); index++ {
		if index == found {
			putCount(count)
			break
		}
		for other := index + 1; other < found; other++ {
			if isLess(entries[other][0], entries[index][0]) {
				entries[index], entries[other] = entries[other], entries[index]
			}
		}
		show(entries[index][0], depth+1)
		put(": ")
		show(entries[index][1], depth+1)
	}
	putByte(']')
}

func isLess(a, b value) bool {
	if a, b = a.concrete(), b.concrete(); a.typ != b.typ || a.typ == 0 {
		return a.typ < b.typ
	}
	switch kind := a.typ.kind(); {
	case kind == kindString:
		return a.text() < b.text()
	case kind <= kindInt64:
		return a.signed() < b.signed()
	case kind <= kindFloat64:
		return a.unsigned() < b.unsigned()
	}
	start, end := length, previewEnd
	previewEnd = length + 40
	show(a, deepest-1)
	middle := length
	previewEnd = length + 40
	show(b, deepest-1)
	isLess := asText(line[start:middle]) < asText(line[middle:length])
	length, previewEnd = start, end
	return isLess
}
