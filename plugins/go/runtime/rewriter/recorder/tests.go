package recorder

// Test is a field that the rewriter adds to each test of package testing, with calls of these methods.
type Test struct {
	id, echoes        int32
	name              string
	parent            *Test
	hasFailed, isDone bool
}

var tests int32

func (t *Test) number() int32 {
	if t == nil {
		return 0
	}
	return t.id
}

func (t *Test) isOpen() bool { return t.number() != 0 && !t.isDone }

// Begin runs on the test's own goroutine.
//
//go:noinline
func (t *Test) Begin(name string, parent *Test) {
	lock()
	defer unlock()
	if !begin() {
		return
	}
	tests++
	*t = Test{id: tests, name: name, parent: parent}
	asked.isFound = asked.isFound || name == asked.name
	owner := goroutineOf(currentG())
	owner.test, owner.message, owner.sides = t, "", [2]int{}
	field(`["test",`, t.id)
	put(`,{"name":`)
	putJSON(name)
	put(`,"startedAt":`)
	putInt(milliseconds())
	putByte('}')
	commitEssential()
	marks = 0
	setMark(0, nil)
	revive()
}

// asked is the subtest that the plugin was told to run. Go names subtests as it goes, so only the end tells of a wrong name.
var asked struct {
	name    string
	isFound bool
	others  [64][2]string
	count   int
}

// Offer notes a subtest that may or may not run.
//
//go:noinline
func (t *Test) Offer(name string) {
	lock()
	if t.id != 0 && asked.count < len(asked.others) {
		asked.others[asked.count] = [2]string{t.name, name}
		asked.count++
	}
	unlock()
}

func tellIfNotFound() {
	if asked.name == "" || asked.isFound || tests == 0 {
		return
	}
	put(`["noSuchTest",`)
	putJSON(asked.name)
	put(",[")
	for index, each := range asked.others[:asked.count] {
		if index > 0 {
			putByte(',')
		}
		putByte('"')
		putEscaped(each[0])
		putByte('/')
		putEscaped(each[1])
		putByte('"')
	}
	putByte(']')
	commitEssential()
}

// Log notes a message, which is a failure's if Fail follows.
//
//go:noinline
func Log(message string) {
	lock()
	if file != nil {
		goroutineOf(currentG()).message = message
	}
	unlock()
}

//go:noinline
func (t *Test) Fail() {
	lock()
	defer unlock()
	// A test that fails goes on to fail each of its parents.
	if t.echoes > 0 {
		t.echoes--
		return
	}
	for parent := t.parent; parent != nil; parent = parent.parent {
		parent.echoes++
	}
	if !t.isOpen() || t.hasFailed || crash.test == t && crash.g == currentG() {
		return
	}
	g := currentG()
	owner := goroutineOf(g)
	f := owner.current
	hasSides := f != nil && owner.comparer == f.id && owner.sides[0] > 0 && owner.sides[1] > 0
	message := owner.message
	// A helper that only compares is not where the test went wrong.
	for f != nil && f.below != nil && f.function.IsHelper && !f.hasWork {
		f = f.below
	}
	if f != nil {
		f.catchUp(g, f.position(g))
	}
	t.beginFailure(message)
	if f != nil {
		field(`,"call":`, f.id)
	}
	if hasSides {
		put(`,"actual":`)
		put(asText(owner.sideText[0][:owner.sides[0]]))
		put(`,"expected":`)
		put(asText(owner.sideText[1][:owner.sides[1]]))
	} else {
		putLabelled(`,"actual":`, message, "\tactual  : ")
		putLabelled(`,"expected":`, message, "\texpected: ")
	}
	putByte('}')
	commitEssential()
}

func (t *Test) beginFailure(text string) {
	t.hasFailed, marks = true, 0
	tellDropped()
	// Testify begins with a stack.
	if _, account := cut(text, "\tError:      \t"); account != "" {
		text, _ = cut(account, "\n\tTest:  ")
	}
	for text != "" && text[len(text)-1] == '\n' {
		text = text[:len(text)-1]
	}
	if text == "" {
		text = "The test failed"
	}
	field(`["failure",{"test":`, t.id)
	put(`,"text":`)
	putJSON(text[:min(len(text), sideRoom)])
}

// putLabelled gives one side of a comparison as testify has printed it.
func putLabelled(key, message, label string) {
	if _, rest := cut(message, label); rest != "" {
		side, _ := cut(rest, "\n")
		put(key)
		putJSON(side[:min(len(side), sideRoom)])
	}
}

//go:noinline
func (t *Test) End(hasFailed, wasSkipped bool) {
	lock()
	defer unlock()
	if !t.isOpen() {
		return
	}
	if crash.g != 0 {
		checkCrash()
	}
	switch {
	case hasFailed:
		t.putResult(`"failed"`)
	case wasSkipped:
		t.putResult(`"skipped"`)
	default:
		takeBack(0, nil, t)
		t.putResult(`"passed"`)
	}
	t.isDone, marks = true, 0
}

func (t *Test) putResult(outcome string) {
	field(`["result",`, t.id)
	putByte(',')
	put(outcome)
	commitEssential()
}

// Example is the test of the example that is running. They take turns.
var Example Test

//go:noinline
func EndExample(hasPassed bool, got, want string) {
	lock()
	if t := &Example; !hasPassed && t.isOpen() && crash.test != t {
		t.beginFailure("The example's output is not what its comment says")
		put(`,"actual":"`)
		putQuoted(got, sideRoom)
		put(`","expected":"`)
		putQuoted(want, sideRoom)
		put(`"}`)
		commitEssential()
	}
	unlock()
	Example.End(!hasPassed, false)
}
