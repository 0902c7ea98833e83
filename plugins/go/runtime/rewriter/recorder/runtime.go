// Package recorder is linked into a rewritten program.
//
// It imports nothing, so one archive fits every build, and it is compiled without the race detector. It must use no
// map, append, or conversion or joining of shared strings: the runtime tells the detector of those.
package recorder

import "unsafe"

const word = unsafe.Sizeof(uintptr(0))

//go:linkname semacquire runtime.semacquire
func semacquire(*uint32)

//go:linkname semrelease runtime.semrelease
func semrelease(*uint32)

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

//go:linkname getm runtime.getm
func getm() uintptr

//go:linkname now time.now
func now() (seconds int64, nanoseconds int32, monotonic int64)

//go:linkname environ runtime.environ
func environ() []string

//go:linkname memhash runtime.memhash
//go:noescape
func memhash(data unsafe.Pointer, seed, size uintptr) uintptr

//go:linkname open runtime.open
//go:noescape
func open(name *byte, mode, permissions int32) int32

//go:linkname write runtime.write
//go:noescape
func write(file uintptr, data unsafe.Pointer, size int32) int32

//go:linkname closefd runtime.closefd
func closefd(file int32) int32

//go:linkname mmap runtime.mmap
func mmap(at unsafe.Pointer, size uintptr, protection, flags, file int32, offset uint32) (unsafe.Pointer, int)

//go:linkname callers runtime.Callers
//go:noescape
func callers(skip int, into []uintptr) int

//go:linkname funcForPC runtime.FuncForPC
func funcForPC(pc uintptr) *byte

//go:linkname funcName runtime.(*Func).Name
func funcName(function *byte) string

//go:linkname usleep runtime.usleep
func usleep(microseconds uint32)

//go:linkname arguments runtime.argslice
var arguments []string

//go:linkname runningPanics runtime.runningPanicDefers
var runningPanics uint32

//go:linkname firstModule runtime.firstmoduledata
var firstModule byte

// A semaphore orders nothing in the race detector's eyes, where a mutex would hide the program's races.
var turn uint32 = 1

func lock()   { semacquire(&turn) }
func unlock() { semrelease(&turn) }

// The program's memory is named by number, so that a torn value never reaches the collector as a pointer.
//
//go:nosplit
func at[T any](address uintptr) *T { return (*T)(unsafe.Pointer(address)) }

// hide keeps a variable from moving to the heap on our account.
//
//go:nosplit
func hide[T any](pointer *T) *T {
	address := uintptr(unsafe.Pointer(pointer))
	return (*T)(unsafe.Pointer(address))
}

// g is the runtime's record of a goroutine.
type g uintptr

func currentG() g {
	procPin()
	current := *at[g](getm() + mCurg)
	procUnpin()
	return current
}

// newestGoid is that of the goroutine which this processor started last.
func newestGoid() uint64 {
	procPin()
	next := *at[uint64](*at[uintptr](getm() + mP) + pGoidcache)
	procUnpin()
	return next - 1
}

func (g g) id() uint64         { return *at[uint64](uintptr(g) + gGoid) }
func (g g) parentID() uint64   { return *at[uint64](uintptr(g) + gParentGoid) }
func (g g) faultsPanic() *bool { return at[bool](uintptr(g) + gPaniconfault) }

//go:nosplit
func (g g) panic() uintptr { return *at[uintptr](uintptr(g) + gPanic) }

//go:nosplit
func (g g) stackTop() uintptr { return *at[uintptr](uintptr(g) + gStack + word) }

// stable turns an address on the stack into its distance from the top, which stays when the stack moves.
//
//go:nosplit
func (g g) stable(address uintptr) (place uintptr, isOnStack bool) {
	if top := g.stackTop(); address < top && address >= *at[uintptr](uintptr(g) + gStack) {
		return top - address, true
	}
	return address, false
}

func milliseconds() int64 {
	seconds, nanoseconds, _ := now()
	return seconds*1000 + int64(nanoseconds)/1e6
}

func getenv(prefix string) string {
	for _, entry := range environ() {
		if hasPrefix(entry, prefix) {
			return entry[len(prefix):]
		}
	}
	return ""
}

func hasPrefix(text, prefix string) bool {
	return len(text) >= len(prefix) && text[:len(prefix)] == prefix
}

// cut splits a text at the first separator. Without one, all of it is before.
func cut(text, separator string) (before, after string) {
	for index := range text {
		if hasPrefix(text[index:], separator) {
			return text[:index], text[index+len(separator):]
		}
	}
	return text, ""
}

// number reads the digits that a text begins with, and passes over one more byte.
func number(text string) (value int64, rest string) {
	for index := 0; index < len(text); index++ {
		if text[index]-'0' > 9 {
			return value, text[index+1:]
		}
		value = value*10 + int64(text[index]-'0')
	}
	return value, ""
}

func asText(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }
