package recorder

// The rewriter replaces this file with the figures of the user's Go. See layout.go there.
const (
	gStack, gPanic, gGoid, gParentGoid, gPaniconfault = 0, 0, 0, 0, 0
	mCurg, mP, pGoidcache                             = 0, 0, 0
	_panicArg, _panicRecovered, _panicGoexit          = 0, 0, 0
	moduledataTypes, moduledataEtypes                 = 0, 0
	openNew, openToAppend                             = 0, 0
)

func getpid() int

func addExitHook(hook func(), runsOnFailure bool)
