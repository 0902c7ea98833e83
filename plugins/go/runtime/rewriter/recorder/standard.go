package recorder

// The standard library's everyday types, from their fields. A function that gives false has written nothing.

// isReadable says whether bytes begin as text.
func isReadable(bytes string) bool {
	for index, r := range bytes {
		if index >= 256 {
			break
		} else if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0x7f || r == 0xfffd {
			return false
		}
	}
	return bytes != ""
}

// showAddress is for IPv4.
func showAddress(bytes string) bool {
	if len(bytes) == 16 && bytes[:12] == "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff" {
		bytes = bytes[12:]
	}
	for index := 0; len(bytes) == 4 && index < 4; index++ {
		field("."[:min(index, 1)], int32(bytes[index]))
	}
	return len(bytes) == 4
}

func showAtomic(v value, name string, depth int) bool {
	switch held := v.fieldNamed("v"); {
	case held.typ == 0 || name == "Pointer" || depth >= deepest:
		return false
	case name != "Bool":
		show(held, depth+1)
	case held.unsigned() != 0:
		put("true")
	default:
		put("false")
	}
	return true
}

// showBig divides a copy of the number, in halves of words, for nine digits at a time.
func showBig(v value) bool {
	var halves [32]uint64
	var groups [36]int64
	words, count := v.fieldNamed("abs"), 0
	if words.typ == 0 || word != 8 || words.word(1) > uintptr(len(halves)/2) {
		return false
	}
	for index := 0; index < int(words.word(1)); index++ {
		whole := *at[uint64](words.word(0) + 8*uintptr(index))
		halves[2*index], halves[2*index+1] = whole&(1<<32-1), whole>>32
	}
	for ; count == 0 || halves != [len(halves)]uint64{}; count++ {
		rest := uint64(0)
		for index := len(halves) - 1; index >= 0; index-- {
			rest = rest<<32 | halves[index]
			halves[index], rest = rest/1e9, rest%1e9
		}
		groups[count] = int64(rest)
	}
	if *at[bool](v.fieldNamed("neg").address) {
		putByte('-')
	}
	for putInt(groups[count-1]); count > 1; count-- {
		putPadded(groups[count-2], 1e8)
	}
	return true
}

func showDuration(signed int64) {
	const minute = 60e9
	rest, unit, name := uint64(signed), uint64(1e9), "s"
	if signed < 0 {
		putByte('-')
		rest = -rest
	}
	for index := 0; rest > 0 && rest < unit; index++ {
		unit, name = unit/1000, [...]string{"ms", "µs", "ns"}[index]
	}
	if rest >= 60*minute {
		putUint(rest / (60 * minute))
		putByte('h')
	}
	if rest >= minute {
		putUint(rest / minute % 60)
		putByte('m')
	}
	putUint(rest % minute / unit)
	putFraction(int64(rest%unit), int64(unit))
	put(name)
}

func putFraction(part, whole int64) {
	for part > 0 && part%10 == 0 {
		part, whole = part/10, whole/10
	}
	if part > 0 {
		putByte('.')
		putPadded(part, whole/10)
	}
}

// showTime gives the instant in UTC, from the fields of a time.Time.
func showTime(wall uint64, seconds int64) {
	const day, daysTo1885, daysFromMarch = 86400, 688117, 306
	if wall>>63 != 0 {
		seconds = daysTo1885*day + int64(wall<<1>>31)
	}
	if seconds < 0 {
		put("Time{…}")
		return
	}
	// Years that begin in March have their leap day last.
	days := seconds/day + daysFromMarch
	centuries := (4*days + 3) / 146097
	days -= centuries * 146097 / 4
	years := (4*days + 3) / 1461
	days -= years * 1461 / 4
	month := (5*days + 2) / 153
	putPadded(100*centuries+years+month/10, 1000)
	parts := [...]int64{(month+2)%12 + 1, days - (153*month+2)/5 + 1, seconds % day / 3600, seconds % 3600 / 60, seconds % 60}
	for index, part := range parts {
		putByte("--T::"[index])
		putPadded(part, 10)
	}
	putFraction(int64(wall&(1<<30-1)), 1e9)
	putByte('Z')
}
