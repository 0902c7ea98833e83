package recorder

import "unsafe"

// The event file is mapped into memory, so what was written outlasts a kill or a crash without any flush.
var (
	file          []byte
	path          [4096]byte
	used, claimed int
	hasBegun      bool
	isFull        bool
	deadline      int64
	zeros         [128 << 10]byte
)

// Room that is always in hand, to tell of tests and of the end once the file is full.
const reserve = 96 << 10

// Notice tells of a file that runs unrecorded.
func Notice(facts string) bool {
	lock()
	if begin() {
		putNotice(facts)
	}
	unlock()
	return true
}

func putNotice(facts string) {
	put(`["notice",`)
	put(facts)
	commitEssential()
}

// begin makes the file at the first event, and says whether there is one.
func begin() bool {
	if hasBegun {
		return file != nil
	}
	hasBegun = true
	var size int64
	var folder string
	deadline, folder = number(getenv("DEBUGMCP_GO_RECORD="))
	if size, folder = number(folder); folder == "" {
		return false
	}
	_, nanoseconds, _ := now()
	put(folder)
	field("/go-", int32(getpid()))
	field("-", nanoseconds)
	put(".events")
	takePath()
	memory := mapFile(openNew, uintptr(size))
	if memory == nil {
		return false
	}
	file = unsafe.Slice((*byte)(memory), size)
	put(`["recording",1,{"language":"go","name":`)
	putJSON(programName())
	field(`,"pid":`, int32(getpid()))
	put(`,"startedAt":`)
	putInt(milliseconds())
	putByte('}')
	commit()
	asked.name = getenv("DEBUGMCP_GO_SUBTEST=")
	addExitHook(end, true)
	revive()
	return true
}

func takePath() {
	copy(path[:len(path)-1], line[:length])
	length = 0
}

func mapFile(mode int32, size uintptr) unsafe.Pointer {
	descriptor := open(&path[0], mode, 0o600)
	if descriptor < 0 {
		return nil
	}
	const readAndWrite, isShared = 3, 1
	memory, _ := mmap(nil, size, readAndWrite, isShared, descriptor, 0)
	closefd(descriptor)
	return memory
}

func programName() string {
	name := "go"
	if len(arguments) > 0 {
		name = arguments[0]
	}
	for index := len(name) - 1; index >= 0; index-- {
		if name[index] == '/' {
			return name[index+1:]
		}
	}
	return name
}

func end() {
	lock()
	retractCrash()
	tellDropped()
	tellIfNotFound()
	put(`["end"`)
	commitEssential()
	unlock()
}

// commit closes the line and writes it, unless the file is full.
func commit() {
	if !isFull && (used+length+reserve < claimed || claim()) {
		keptEvents++
		allEvents++
		commitEssential()
	}
	length = 0
}

func commitEssential() {
	put("]\n")
	if !isFull && used+length+reserve > claimed {
		claim()
	}
	if length < len(line) && used+length <= claimed {
		used += copy(file[used:], line[:length])
	}
	length = 0
}

// claim gets the disk's blocks first, since a mapped page with none behind it would kill the program. The file is not
// kept open, where the program could see or close it.
func claim() bool {
	descriptor := open(&path[0], openToAppend, 0)
	for used+length+reserve >= claimed && !isFull {
		facts := `{"reason":"Later calls and lines are missing, as the recording reached its size limit","advice":"Record fewer tests, or use ` + "`exclude`" + `."}`
		if claimed+len(zeros) <= len(file) {
			if written := write(uintptr(descriptor), unsafe.Pointer(&zeros), int32(len(zeros))); written > 0 {
				claimed += int(written)
				continue
			}
			facts = `{"reason":"Later calls and lines are missing, as the event file could not grow","advice":"Free some space, and record again."}`
		}
		isFull = true
		for _, part := range [...]string{`["notice",`, facts, "]\n"} {
			used += copy(file[used:claimed], part)
		}
	}
	closefd(descriptor)
	return !isFull
}
