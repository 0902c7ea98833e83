package recorder

// A long run keeps only which statements ran in a test that has passed, or in an earlier pass of a test's loop. That leaves
// room for a failure at its end.
const keptWhole, smallestTakenBack = 150_000, 100

// mark is where a test began, or else a pass of a loop in a call.
type mark struct {
	call, lastCall int32
	loop           *Statement
	used, kept     int
}

var (
	markStack [16]mark
	marks     int
	// By a statement's id, the last test that it is known to have run in.
	coveredIn [maxIDs]int32
)

func setMark(call int32, loop *Statement) {
	marks = min(marks+1, len(markStack))
	markStack[marks-1] = mark{call, calls, loop, used, keptEvents}
}

// takeBack removes a mark and all later ones, and if it can, what the program has done since.
func takeBack(call int32, loop *Statement, test *Test) {
	for index := marks - 1; index >= 0; index-- {
		if m := &markStack[index]; m.call == call && m.loop == loop {
			marks = index
			if keptEvents > keptWhole && keptEvents-m.kept > smallestTakenBack && !isFull && m.isSelfContained() {
				m.rewind(test)
			}
			return
		}
	}
}

// event is a line of the file. Its kind is a letter for what the program did.
type event struct {
	text, kind    string
	first, second int64
	rest          string
}

func eventAt(offset int) (e event) {
	text := asText(file[offset:used])
	end := 3
	for text[end] != '"' {
		end++
	}
	e.kind = text[2:end]
	e.first, e.rest = number(text[end+2:])
	e.second, e.rest = number(e.rest)
	for text[end] != '\n' {
		end++
	}
	e.text = text[:end+1]
	return e
}

// isSelfContained says that all calls since the mark have ended, and that no earlier one but its own has moved.
func (m *mark) isSelfContained() bool {
	open := 0
	for offset := m.used; offset < used; {
		e := eventAt(offset)
		offset += len(e.text)
		if len(e.kind) == 1 && e.first <= int64(m.lastCall) && e.first != int64(m.call) {
			return false
		} else if e.kind == "c" {
			open++
		} else if e.kind == "r" || e.kind == "x" {
			open--
		}
	}
	return open == 0
}

func (m *mark) rewind(test *Test) {
	field(`["covered",`, test.id)
	put(",[")
	start, end := length, m.used
	keptEvents = m.kept
	for offset := m.used; offset < used; {
		e := eventAt(offset)
		offset += len(e.text)
		if len(e.kind) == 1 && e.first == int64(m.call) {
			// The loop's own variables keep their history.
			e.kind = ""
			keptEvents++
		}
		switch e.kind {
		case "c":
			droppedCalls[e.second]++
		case "s":
			if coveredIn[e.second] != test.id {
				coveredIn[e.second] = test.id
				field("", int32(e.second))
				putByte(',')
			}
		case "dropped":
			steps, _ := number(e.rest)
			droppedCalls[e.first] += e.second
			droppedSteps[e.first] += steps
		case "w", "r", "x", "off":
		default:
			end += copy(file[end:], e.text)
		}
	}
	clear(file[end:used])
	used, hasDropped = end, true
	if length == start {
		length = 0
		return
	}
	line[length-1] = ']'
	commit()
}
