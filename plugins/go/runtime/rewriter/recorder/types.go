package recorder

import "unsafe"

// rtype is the address of one of the compiler's type descriptors. Package reflect would show our reads to the race
// detector, and its walk of a map ends the program if another goroutine writes to the map.
type rtype uintptr

type descriptor struct {
	size, pointerBytes             uintptr
	hash                           uint32
	flags, align, fieldAlign, kind uint8
	equal, collectorData           uintptr
	name, pointerToThis            int32
	// What follows depends on the kind.
	more [3]uintptr
}

type structField struct {
	name   uintptr
	typ    rtype
	offset uintptr
}

// These are the numbers of reflect.Kind.
const (
	kindBool, kindInt64, kindUint8, kindUintptr                = 1, 6, 8, 12
	kindFloat32, kindFloat64, kindComplex64, kindComplex128    = 13, 14, 15, 16
	kindArray, kindChan, kindFunc, kindInterface, kindMap      = 17, 18, 19, 20, 21
	kindPointer, kindSlice, kindString, kindStruct, kindUnsafe = 22, 23, 24, 25, 26
)

func (t rtype) facts() *descriptor { return at[descriptor](uintptr(t)) }
func (t rtype) kind() uint8        { return t.facts().kind & 31 }
func (t rtype) size() uintptr      { return t.facts().size }
func (t rtype) element() rtype     { return rtype(t.facts().more[0]) }

// count is of an array's elements, a struct's fields or an interface's methods.
func (t rtype) count() int { return int(t.facts().more[2]) }

func (t rtype) field(index int) structField {
	return *at[structField](t.facts().more[1] + uintptr(index)*unsafe.Sizeof(structField{}))
}

// name is such as "shop.Cart". It is empty for a type that has none, or that was made at run time.
func (t rtype) name() string {
	const hasExtraStar, isNamed = 2, 4
	module := uintptr(unsafe.Pointer(&firstModule))
	start, end := *at[uintptr](module + moduledataTypes), *at[uintptr](module + moduledataEtypes)
	if uintptr(t) < start || uintptr(t) >= end || t.facts().flags&isNamed == 0 {
		return ""
	}
	name := nameAt(start + uintptr(t.facts().name))
	if t.facts().flags&hasExtraStar != 0 {
		return name[1:]
	}
	return name
}

// nameAt reads a byte of flags, a length as a varint, and the text.
func nameAt(address uintptr) string {
	size := int(*at[byte](address + 1))
	if size < 128 {
		return unsafe.String(at[byte](address+2), size)
	}
	return unsafe.String(at[byte](address+3), size&127|int(*at[byte](address + 2))<<7)
}

// value is a place in the program's memory. Without a type it is a nil interface.
type value struct {
	typ     rtype
	address uintptr
}

func (v value) word(index uintptr) uintptr { return *at[uintptr](v.address + index*word) }

func (v value) field(index int) value {
	field := v.typ.field(index)
	return value{field.typ, v.address + field.offset}
}

func (v value) fieldNamed(name string) value {
	for index := 0; index < v.typ.count(); index++ {
		if nameAt(v.typ.field(index).name) == name {
			return v.field(index)
		}
	}
	return value{}
}

// text is of a string or a slice of bytes.
func (v value) text() string { return unsafe.String(at[byte](v.word(0)), v.word(1)) }

func (v value) target() value { return value{v.typ.element(), v.word(0)} }

// concrete is what an interface holds, and any other value itself.
func (v value) concrete() value {
	if v.typ == 0 || v.typ.kind() != kindInterface {
		return v
	}
	if v.typ.count() == 0 || v.word(0) == 0 {
		return held(rtype(v.word(0)), v.address+word)
	}
	return held(*at[rtype](v.word(0) + word), v.address+word)
}

// heldAt is the value in the `any` at an address.
func heldAt(address uintptr) value { return held(*at[rtype](address), address+word) }

func held(t rtype, data uintptr) value {
	// The mark moved from the kind to the flags in Go 1.26.
	const isDirect = 32
	if t == 0 || (t.facts().kind|t.facts().flags)&isDirect != 0 {
		return value{t, data}
	}
	return value{t, *at[uintptr](data)}
}

// entries fills `found` with keys and their values, and says how many it has. Another goroutine may be changing the
// map, so every loop has a bound.
func (v value) entries(found [][2]value) int {
	layout := v.typ.facts().more
	walk := mapWalk{key: rtype(layout[0]), item: rtype(layout[1]), group: rtype(layout[2]), found: found}
	header := value{address: v.word(0)}
	switch nameAt(walk.group.field(0).name) {
	case "ctrl":
		walk.tables(header.address + 8 + word)
	case "topbits":
		walk.buckets(header.address + word)
	}
	return walk.count
}

type mapWalk struct {
	key, item, group rtype
	found            [][2]value
	count, visited   int
}

func (w *mapWalk) goesOn() bool {
	w.visited++
	return w.count < len(w.found) && w.visited < 512
}

func (w *mapWalk) add(key, item value) {
	// A large key or value is stored behind a pointer.
	if key.typ != w.key {
		key = key.target()
	}
	if item.typ != w.item {
		item = item.target()
	}
	if w.count < len(w.found) {
		w.found[w.count] = [2]value{key, item}
		w.count++
	}
}

func (v value) index(index int) value {
	return value{v.typ.element(), v.address + uintptr(index)*v.typ.element().size()}
}

// tables walks the maps of Go 1.24 and later: one group of eight slots, or a directory of tables of groups.
func (w *mapWalk) tables(directory uintptr) {
	first, count := *at[uintptr](directory), *at[uintptr](directory + word)
	if count == 0 {
		w.slots(first)
	}
	type table struct {
		used, capacity, growthLeft uint16
		depth                      uint8
		index, groups              uintptr
		lastGroup                  uint64
	}
	for index := uintptr(0); index < count && w.goesOn(); index++ {
		each := *at[table](*at[uintptr](first + index*word))
		for group := uintptr(0); each.index == index && uint64(group) <= each.lastGroup && w.goesOn(); group++ {
			w.slots(each.groups + group*w.group.size())
		}
	}
}

func (w *mapWalk) slots(address uintptr) {
	control, group := *at[uint64](address), value{w.group, address}
	for index := 0; index < 8; index++ {
		if control>>(8*index)&128 == 0 {
			slot := group.field(1).index(index)
			w.add(slot.field(0), slot.field(1))
		}
	}
}

// buckets walks the maps of earlier versions. While one grows, an entry is in the new buckets or in the old.
func (w *mapWalk) buckets(address uintptr) {
	const growsToSameSize, firstHash = 8, 5
	flags, count := *at[uint8](address), uintptr(1)<<*at[uint8](address + 1)
	for _, first := range *at[[2]uintptr](address + 8) {
		for index := uintptr(0); first != 0 && index < count && w.goesOn(); index++ {
			bucket := value{w.group, first + index*w.group.size()}
			for ; bucket.address != 0 && w.goesOn(); bucket.address = bucket.field(3).word(0) {
				for slot, hash := range *at[[8]uint8](bucket.address) {
					if hash >= firstHash {
						w.add(bucket.field(1).index(slot), bucket.field(2).index(slot))
					}
				}
			}
		}
		if flags&growsToSameSize == 0 {
			count /= 2
		}
	}
}
