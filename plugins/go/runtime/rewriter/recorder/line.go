package recorder

// The event that is being put together. What does not fit is lost, and commit then drops the line.
var (
	line   [1 << 20]byte
	length int
)

const hexDigits = "0123456789abcdef"

func put(text string) { length += copy(line[length:], text) }

func putByte(b byte) {
	if length < len(line) {
		line[length] = b
		length++
	}
}

func putUint(value uint64) {
	var digits [20]byte
	start := len(digits) - 1
	for ; value >= 10; start-- {
		digits[start] = byte('0' + value%10)
		value /= 10
	}
	digits[start] = byte('0' + value)
	for ; start < len(digits); start++ {
		putByte(digits[start])
	}
}

func putInt(value int64) {
	if value < 0 {
		putByte('-')
		value = -value
	}
	putUint(uint64(value))
}

// field writes what comes before a number, and the number.
func field(before string, value int32) {
	put(before)
	putUint(uint64(value))
}

// putJSON writes a string with its quotes.
func putJSON(text string) {
	putByte('"')
	putEscaped(text)
	putByte('"')
}

func putEscaped(text string) {
	for index := 0; index < len(text); index++ {
		switch b := text[index]; {
		case b == '"' || b == '\\':
			putByte('\\')
			putByte(b)
		case b < ' ':
			put(`\u00`)
			putHex(b)
		default:
			putByte(b)
		}
	}
}

func putHex(b byte) {
	putByte(hexDigits[b>>4])
	putByte(hexDigits[b&15])
}

// putQuoted writes a Go string literal inside a JSON string, up to `room` bytes of it.
func putQuoted(text string, room int) {
	put(`\"`)
	end := length + room
	for index, r := range text {
		switch {
		case length >= end:
			put(`…\"`)
			return
		case r == '"' || r == '\\':
			put(`\\\`)
			putByte(byte(r))
		case r == '\n':
			put(`\\n`)
		case r == '\t':
			put(`\\t`)
		case r == '\r':
			put(`\\r`)
		case r < ' ' || r == 0x7f || r == 0xfffd && !hasPrefix(text[index:], "\ufffd"):
			put(`\\x`)
			putHex(text[index])
		case r < 0x80:
			putByte(byte(r))
		case r < 0x800:
			put(text[index : index+2])
		case r < 0x10000:
			put(text[index : index+3])
		default:
			put(text[index : index+4])
		}
	}
	put(`\"`)
}

// putFloat writes the shortest decimal that reads back as the same number, given its IEEE 754 fields.
func putFloat(bits uint64, fractionBits, exponentBits uint) {
	fraction, exponent := bits&(1<<fractionBits-1), int(bits>>fractionBits)&(1<<exponentBits-1)
	isNegative, isSpecial := bits>>(fractionBits+exponentBits) != 0, exponent == 1<<exponentBits-1
	switch {
	case isSpecial && fraction != 0:
		put("NaN")
		return
	case isNegative:
		putByte('-')
	case isSpecial:
		putByte('+')
	}
	if isSpecial {
		put("Inf")
		return
	} else if exponent == 0 && fraction == 0 {
		putByte('0')
		return
	}
	below := uint64(2)
	if fraction == 0 && exponent > 1 {
		below = 1
	}
	if exponent > 0 {
		fraction |= 1 << fractionBits
	}
	power := max(exponent, 1) - (1<<(exponentBits-1) - 1) - int(fractionBits) - 2
	// Any number between the midpoints to its neighbours reads back as this one.
	high, scale, isHighExact := leadingDigits(4*fraction+2, power, anyScale)
	low, _, isLowExact := leadingDigits(4*fraction-below, power, scale)
	digits, _, isExact := leadingDigits(4*fraction, power, scale)
	// So does a midpoint itself, if the fraction is even.
	if isHighExact && fraction%2 == 1 {
		high--
	} else if isLowExact && fraction%2 == 0 {
		low--
	}
	last := uint64(0)
	for ; high/10 > low/10; scale++ {
		last, isExact = digits%10, isExact && last == 0
		high, low, digits = high/10, low/10, digits/10
	}
	isTieToEven := last == 5 && isExact && digits%2 == 0
	if digits == low || last >= 5 && !isTieToEven && digits < high {
		digits++
	}
	putDecimal(digits, scale)
}

const anyScale = 1 << 20

// leadingDigits gives value × 2^power ÷ 10^scale, rounded down. For anyScale it picks the scale that leaves 19 digits.
func leadingDigits(value uint64, power, scale int) (digits uint64, _ int, isExact bool) {
	const base = 1e9
	limbs, count := [96]uint32{2: uint32(value % base), 3: uint32(value / base)}, 4
	lowest, factor := -18, uint64(2)
	if power < 0 {
		lowest, factor, power = lowest+power, 5, -power
	}
	for power > 0 {
		times, carry := uint64(1), uint64(0)
		for ; power > 0 && times < base/5; power-- {
			times *= factor
		}
		for index := 2; index < count || carry > 0; index++ {
			carry += uint64(limbs[index]) * times
			limbs[index], carry, count = uint32(carry%base), carry/base, max(count, index+1)
		}
	}
	taken, isExact := 0, true
	for index := count - 1; index >= 0; index-- {
		for place, unit := lowest+9*index+8, uint32(base/10); unit > 0; place, unit = place-1, unit/10 {
			digit := uint64(limbs[index] / unit % 10)
			if scale != anyScale && place < scale {
				isExact = isExact && digit == 0
			} else if digits = digits*10 + digit; digits > 0 {
				if taken++; taken == 19 && scale == anyScale {
					scale = place
				}
			}
		}
	}
	return digits, scale, isExact
}

// putDecimal writes digits × 10^scale as fmt's %v does.
func putDecimal(digits uint64, scale int) {
	start := length
	putUint(digits)
	var held [20]byte
	text := asText(held[:copy(held[:], line[start:length])])
	length = start
	const zeros = "000000"
	switch point := len(text) + scale; {
	case point < -3 || point > 6:
		put(text[:1])
		if len(text) > 1 {
			putByte('.')
			put(text[1:])
		}
		if point > 0 {
			put("e+")
		} else {
			put("e-")
		}
		putPadded(int64(max(point-1, 1-point)), 10)
	case scale >= 0:
		put(text)
		put(zeros[:scale])
	case point > 0:
		put(text[:point])
		putByte('.')
		put(text[point:])
	default:
		put("0.")
		put(zeros[:-point])
		put(text)
	}
}

// putPadded writes as many digits as `least` has.
func putPadded(value, least int64) {
	for ; least > max(value, 1); least /= 10 {
		putByte('0')
	}
	putInt(value)
}
