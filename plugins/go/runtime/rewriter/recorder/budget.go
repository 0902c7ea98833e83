package recorder

// counter decides when a function's calls, or a statement's steps, back off.
type counter struct {
	// So many more go by unseen. The program counts it down without a lock.
	skip, granted       int32
	epoch, hits, panics int32
	isOff               bool
	// Set while it is off.
	function    *Function
	isStatement bool
	nextOff     *counter
}

// Until so many events are in the file, and so many were made in all: how many a statement of a test gets before anything
// backs off, and after that how often a function or a statement is recorded. A long run gets less and less.
var allowances = [...]struct {
	kept, all, allowance int
	limit                int32
}{{400_000, 4e6, 60_000, 100}, {700_000, 10e6, 10_000, 10}, {1_200_000, 20e6, 1500, 3}, {1 << 30, 1<<31 - 1, 0, 1}}

const (
	includedFactor = 20
	// How many passes of a statement in a test or in main bring hot code back, and how many of a test's loop.
	revivingPasses, revivingRows = 3, 2000
	// Hot code comes back so many milliseconds before a run that hangs is ended.
	lastMoments = 700
	maxIDs      = 1 << 21
)

var (
	keptEvents, allEvents, epochStart, allowance int
	epoch, limit                                 int32
	backedOff                                    *counter
	hasWoken                                     bool
	// By a function's id, until they are told.
	droppedCalls, droppedSteps [maxIDs]int64
	hasDropped                 bool
)

func (c *counter) refresh() {
	if c.epoch != epoch {
		c.epoch, c.hits, c.panics = epoch, 0, 0
	}
}

// admits counts one call, or with a statement's number one step, and says whether to record it.
func (c *counter) admits(function *Function, number int32) bool {
	if !begin() || function.id == 0 && max(statements+int32(len(function.Statements)), functions+1) >= maxIDs {
		c.skip = 1 << 30
		return false
	}
	if c.isOff && !hasWoken && milliseconds() > deadline-lastMoments {
		c.skip++
		hasWoken = true
		revive()
		allowance, limit = 2000, 20
	}
	if c.isOff {
		c.settle(min(2*max(c.granted, 32), 1<<16))
		return false
	}
	c.refresh()
	c.skip = 0
	c.hits++
	factor := 1
	if function.IsIncluded {
		factor = includedFactor
	}
	if !isFull && (c.hits <= limit*int32(factor) || allEvents-epochStart < allowance*factor) {
		return true
	}
	function.declare()
	c.isOff, c.function, c.isStatement, c.nextOff, backedOff = true, function, number > 0, backedOff, c
	c.granted = 1
	c.settle(32)
	if field(`["off",`, function.id); number > 0 {
		number += function.beforeFirst
	}
	field(",", number)
	commit()
	return false
}

// settle adds up what has gone by, and lets more do so.
func (c *counter) settle(more int32) {
	dropped := &droppedCalls
	if c.isStatement {
		dropped = &droppedSteps
	}
	dropped[c.function.id] += int64(c.granted - c.skip)
	c.skip, c.granted, hasDropped = more, more, true
}

func tellDropped() {
	for c := backedOff; c != nil; c = c.nextOff {
		c.settle(32)
	}
	for id := int32(1); hasDropped && id <= functions; id++ {
		if droppedCalls[id] > 0 || droppedSteps[id] > 0 {
			field(`["dropped",`, id)
			for _, count := range [...]*int64{&droppedCalls[id], &droppedSteps[id]} {
				putByte(',')
				putInt(max(*count, 0))
				*count = 0
			}
			commit()
		}
	}
	hasDropped = false
}

// revive brings hot code back.
func revive() {
	tellDropped()
	epoch++
	epochStart = allEvents
	for _, each := range allowances {
		if allowance, limit = each.allowance, each.limit; keptEvents < each.kept && allEvents < each.all {
			break
		}
	}
	if backedOff == nil || isFull {
		return
	}
	for ; backedOff != nil; backedOff = backedOff.nextOff {
		backedOff.isOff, backedOff.skip = false, 0
	}
	put(`["on"`)
	commit()
}

// drive comes before each statement of a test or of main. A test's loop is mostly over a table of cases, any of which
// may be the one that fails, so each pass is treated much like a test.
func (f *frame) drive(s *Statement) {
	if test := f.test.number(); s.test != test {
		s.test, s.passes = test, 0
	}
	s.passes++
	if s.beginsPass && f.test.isOpen() && !f.test.hasFailed && s.passes <= revivingRows && allowance > 0 {
		takeBack(f.id, s, f.test)
		setMark(f.id, s)
		revive()
	} else if s.passes == 1 || s.passes <= revivingPasses && allowance > 0 {
		revive()
	}
}
