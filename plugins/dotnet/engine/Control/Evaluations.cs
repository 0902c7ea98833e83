namespace Engine.Control;

internal sealed class EvaluationTimeout(string message) : DebuggerException(message)
{
    public override string ErrorCode => "timeout";
}

/// <summary>Runs code in the paused program, on one thread, while the others stay where they are.</summary>
/// <param name="observe">Takes the events that come meanwhile.</param>
/// <param name="stoppedThreads">Those that the client has been told, or will be told, have stopped.</param>
internal sealed class Evaluations(
    Debuggee debuggee, Mailbox mailbox, Wire wire, Action<DebugEvent> observe, Func<IEnumerable<int>> stoppedThreads)
{
    /// <summary>Most of the further second that the client waits for an answer.</summary>
    private const int AbortMs = 750;
    private const int CheckForWaitMs = 200, BlockedChecks = 5;

    private const string StuckMessage =
        "The thread is blocked inside an evaluation that timed out. Variables can be read, "
        + "but it cannot call or step until the program has run on and that wait has ended";

    public const string MoreTime = "Give a longer timeout, or evaluate less.";

    private bool areOthersAwake;

    public void RequireFree(CorThread thread)
    {
        if (debuggee.StuckThreads.ContainsKey(thread.Id)) throw new DebuggerException(StuckMessage);
    }

    /// <summary>The result is null for a method that returns nothing. If the code threw, it is the exception.</summary>
    public (CorValue? Result, bool Threw) Run(
        CorThread thread, long deadline, bool mayWakeOthers, Action<CorEval> setUp)
    {
        RequireFree(thread);
        ulong stackAddress = thread.Walk().FirstOrDefault()?.StackAddress ?? 0;
        CorEval eval = thread.CreateEval();
        setUp(eval);
        debuggee.Process.SuspendAllBut(thread);
        areOthersAwake = false;
        try
        {
            int threadId = thread.Id, blocked = 0;
            debuggee.ReleaseDownTo(0);
            for (long now; (now = Environment.TickCount64) < deadline && !mailbox.IsLeaving;)
            {
                if (AwaitEnd(thread, Math.Min(deadline, now + CheckForWaitMs)) is { } ended)
                {
                    return (ResultOf(eval), ended.Threw);
                }
                if (mayWakeOthers && !areOthersAwake)
                {
                    // The runtime does not count a wait for one of its own locks, which another thread may hold.
                    blocked = debuggee.Native.IsBlocked(threadId) ? blocked + 1 : 0;
                    areOthersAwake = debuggee.WhileHeld(() => WakeOthersIfWaiting(thread, blocked >= BlockedChecks));
                }
            }

            long lastChance = Environment.TickCount64 + AbortMs;
            eval.Abort();
            if (AwaitEnd(thread, lastChance) is not null)
            {
                throw new EvaluationTimeout("The evaluation timed out and was aborted") { Advice = MoreTime };
            }
            debuggee.Hold();
            debuggee.StuckThreads[thread.Id] = stackAddress;
            throw new EvaluationTimeout(StuckMessage);
        }
        finally
        {
            if (!debuggee.HasExited) debuggee.Process.ResumeAllThreads();
        }
    }

    private CorValue? ResultOf(CorEval eval) =>
        eval.Result is not { } result ? null : result.IsHandle ? debuggee.StopHandles.Keep(result) : result;

    /// <summary>Task.Result, or a lock, would never come through while the others stand still.</summary>
    private bool WakeOthersIfWaiting(CorThread thread, bool isBlocked)
    {
        if (!isBlocked && !thread.IsWaiting) return false;
        debuggee.Process.ResumeAllThreads();
        foreach (int id in stoppedThreads().Where(id => id != thread.Id))
        {
            debuggee.Threads.GetValueOrDefault(id)?.Suspend();
        }
        wire.Print("important", "An evaluation had to wait, so other threads ran meanwhile, past any breakpoints.");
        return true;
    }

    private EvalEnded? AwaitEnd(CorThread thread, long deadline)
    {
        while (mailbox.TakeEvent(deadline) is { } next)
        {
            debuggee.NoteHold();
            if (next is EvalEnded ended && ended.Thread.Id == thread.Id) return ended;
            // What the evaluated code runs into is no stop of the program's.
            CorThread? stopped = next switch
            {
                BreakpointHit hit => hit.Thread,
                ExceptionRaised raised => raised.Thread,
                BreakCalled called => called.Thread,
                _ => null
            };
            if (stopped is null || (stopped.Id != thread.Id && !areOthersAwake)) observe(next);
            if (debuggee.HasExited) throw new CorException(Status.ProcessTerminated);
            debuggee.Release();
            if (Environment.TickCount64 > deadline) break;
        }
        return null;
    }
}
