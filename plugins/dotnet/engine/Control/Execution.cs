using Engine.Expressions;
using Engine.Inspection;

namespace Engine.Control;

/// <summary>Turns the runtime's events into stops, and moves the program on.</summary>
internal sealed class Execution
{
    private const int ConditionTimeoutMs = 5000, MaxPauseTries = 40, MaxRuleDepth = 64;

    private readonly Debuggee debuggee;
    private readonly Wire wire;
    private readonly ModuleWatcher modules;
    private readonly Tripwires entry = new();
    /// <summary>Several threads can stop at once. Each is reported before anything runs again.</summary>
    private readonly List<Stop> waiting = [];
    private readonly bool hasCompiledRules;
    private Step? step;
    private int pauseTries;
    /// <summary>The thread that the client has asked to pause. Any stop will do for that.</summary>
    private int? pauseWanted;
    private string lastAssertion = "";

    public Execution(
        Debuggee debuggee, Mailbox mailbox, Wire wire, bool justMyCode, string? programPath, SharedRules? shared)
    {
        this.debuggee = debuggee;
        this.wire = wire;
        modules = new ModuleWatcher(wire, justMyCode, programPath);
        hasCompiledRules = shared is not null;
        Rules = new Rules(wire, shared);
        Breakpoints = new Breakpoints(debuggee, modules, Rules, wire);
        Compiler = new Compiling.Compiler(debuggee);
        Exceptions = new ExceptionWatcher(debuggee);
        Evaluations = new Evaluations(
            debuggee, mailbox, wire, Observe, () => waiting.Append(Current!).Select(stop => stop.ThreadId));
    }

    public Breakpoints Breakpoints { get; }

    public Rules Rules { get; }

    public Compiling.Compiler Compiler { get; }

    /// <summary>How long the engine may wait for a message.</summary>
    public int WaitMs => Current is null && !debuggee.HasExited ? Rules.WaitMs : Timeout.Infinite;

    public ExceptionWatcher Exceptions { get; }

    public Evaluations Evaluations { get; }

    public bool StopsOnEntry { get; init; }

    /// <summary>The stop that the client knows of.</summary>
    public Stop? Current { get; private set; }

    private bool IsStopDue => waiting.Count > 0 || pauseWanted is not null;

    public void OnEvent(DebugEvent next)
    {
        debuggee.NoteHold();
        Observe(next);
    }

    public void OnExit()
    {
        if (debuggee.HasExited) return;
        debuggee.HasExited = true;
        Current = null;
        Rules.Report();
        wire.Emit("terminated");
    }

    /// <summary>Call after each event and request: reports the next stop, or lets the program run.</summary>
    public void Advance()
    {
        if (!debuggee.IsHeld || debuggee.HasExited) return;
        // While callbacks are queued, a Continue only delivers the next.
        while (Current is null && IsStopDue && debuggee.Threads.Count > 0 && !debuggee.Process.HasQueuedCallbacks)
        {
            TakeUpNextStop();
        }
        debuggee.ReleaseDownTo(Current is null ? 0 : 1);
    }

    public void Continue(bool resumesStep)
    {
        if (!resumesStep) EndStep();
        Leave();
    }

    public void StartStep(int threadId, Direction direction, bool catchesReturn = false)
    {
        CorThread thread = debuggee.Thread(threadId);
        Evaluations.RequireFree(thread);
        EndStep();
        Exceptions.Muting.Undo();
        // After an unhandled exception the program only ends.
        if (Current is not { IsUnhandled: true }) step = new Step(debuggee, thread, direction, catchesReturn);
        Leave();
    }

    public void Pause(int threadId)
    {
        if (Current is not null || debuggee.HasExited) return;
        debuggee.Hold();
        pauseWanted = threadId;
    }

    /// <summary>Leaves the program running, with nothing of ours in it.</summary>
    public void Detach()
    {
        if (Current?.FailedAssertion is not null) Abort();
        if (debuggee.HasExited || !debuggee.Native.IsAlive) return;
        if (!debuggee.IsHeld) debuggee.Hold();
        Breakpoints.Clear();
        entry.Clear();
        EndStep();
        Exceptions.Clear();
        debuggee.StopHandles.Clear();
        debuggee.Process.Detach();
    }

    private void Observe(DebugEvent next)
    {
        try
        {
            if (Interpret(next) is { } stop) waiting.Add(stop);
        }
        catch (DebuggerException failure)
        {
            // A program that was killed fails every call, and its exit comes next.
            if (debuggee.Native.IsAlive)
            {
                wire.Print(
                    "important", $"The debugger could not follow an event ({next.GetType().Name}): {failure.Message}.");
            }
        }
    }

    private Stop? Interpret(DebugEvent next)
    {
        switch (next)
        {
            case RuleAsked asked:
                Rules.OnMessage(asked.Thread.Id, asked.Message);
                break;
            // What a rule's own code runs into is no stop of the program's.
            case BreakpointHit hit when IsInRule(hit.Thread):
                break;
            case ExceptionRaised raised when IsInRule(raised.Thread):
                if (step is null) Exceptions.Mute(raised);
                break;
            case BreakpointHit hit when Breakpoints.Find(hit.Breakpoint) is { } breakpoint:
                if (!Rules.Takes(breakpoint, hit.Thread.Id, out Rule? judge)) break;
                if (judge is not null) ArrivalOf(hit.Thread).Ruled.Add(judge);
                Breakpoints.OnHit(breakpoint);
                ArrivalOf(hit.Thread).Breakpoints.Add(breakpoint);
                break;
            case BreakpointHit hit:
                entry.OnHit(hit);
                step?.OnBreakpoint(hit);
                break;
            case StepCompleted completed:
                return step?.OnCompleted(completed, IsInRule(completed.Thread));
            case BreakCalled called when FailedAssertion.IsOn(debuggee, called.Thread):
                return new Stop("exception", called.Thread.Id) { IsUnhandled = true, FailedAssertion = lastAssertion };
            case BreakCalled called:
                return new Stop("pause", called.Thread.Id);
            case ExceptionRaised raised:
                step?.OnException(raised);
                Stop? stop = Exceptions.OnRaised(raised);
                if (step is null) Exceptions.Mute(raised);
                return stop;
            case BreakpointFailed failed:
                Breakpoints.OnFailed(failed.Breakpoint);
                break;
            case EvalEnded late:
                debuggee.StuckThreads.Remove(late.Thread.Id);
                break;
            case ThreadStarted started:
                debuggee.Threads[started.Thread.Id] = started.Thread;
                break;
            case ThreadEnded ended:
                int id = debuggee.Threads.FirstOrDefault(known => known.Value.Pointer == ended.Thread.Pointer).Key;
                debuggee.Threads.Remove(id);
                break;
            case ModuleLoaded loaded when debuggee.Modules.Add(loaded.Module) is { } module:
                OnModuleLoaded(module);
                break;
            case ModuleUnloaded unloaded:
                debuggee.Modules.Remove(unloaded.Module);
                break;
            case MessageLogged { IsFromLogger: false } message:
                lastAssertion = FailedAssertion.MessageIn(message.Text) ?? lastAssertion;
                wire.Print("console", message.Text);
                break;
            case DebuggerFailed failed:
                throw new InvalidOperationException(
                    $"The runtime's debugger broke down: {new CorException(failed.Code).Message}");
            case ProcessExited:
                OnExit();
                break;
        }
        return null;
    }

    private void OnModuleLoaded(Module module)
    {
        if (!debuggee.Modules.All.Skip(1).Any())
        {
            debuggee.Process.EnableLogMessages();
            debuggee.Process.ReportEveryThrow(false);
        }
        modules.OnLoaded(module);
        Breakpoints.OnModuleLoaded(module);
        if (!StopsOnEntry || module != modules.Program || CodeFinder.OfEntry(module) is not { } place) return;
        entry.Set(place.Method, place.Point.Offset, thread =>
        {
            entry.Clear();
            Stop arrival = ArrivalOf(thread);
            waiting[waiting.IndexOf(arrival)] = arrival with { Reason = "entry" };
        });
    }

    /// <summary>Breakpoints at one place make one stop. It comes before that of a step which ends there.</summary>
    private Stop ArrivalOf(CorThread thread)
    {
        if (waiting.Find(stop => stop.ThreadId == thread.Id && stop.Reason is "breakpoint" or "entry") is { } known)
        {
            return known;
        }
        var arrival = new Stop("breakpoint", thread.Id);
        waiting.Insert(
            waiting.FindIndex(stop => stop.Reason == "step") is >= 0 and var index ? index : waiting.Count, arrival);
        return arrival;
    }

    private void TakeUpNextStop()
    {
        Stop stop = waiting.FirstOrDefault() ?? new Stop("pause", pauseWanted!.Value);
        if (waiting.Count > 0) waiting.RemoveAt(0);
        else if (hasCompiledRules && ++pauseTries < MaxPauseTries
            && IsInRule(debuggee.Thread(ThreadToShow(stop.ThreadId))))
        {
            debuggee.ReleaseDownTo(0);
            Thread.Sleep(1);
            debuggee.Hold();
            return;
        }
        // A condition may run code, and that must know which thread has stopped.
        Current = stop;
        stop.Breakpoints.RemoveAll(breakpoint => breakpoint.IsRemoved || IsFalse(breakpoint, stop));
        bool isUnwanted = stop is { Reason: "breakpoint", Breakpoints: [] }
            || (stop.FailedAssertion is not null && !Exceptions.StopsWhenUnhandled);
        if (debuggee.HasExited || isUnwanted) Leave();
        else
        {
            foreach (UserBreakpoint breakpoint in stop.Breakpoints) CompileAhead(breakpoint.Rule, stop);
            Report(stop);
        }
    }

    /// <summary>
    /// The client gives a rule's expressions only a few seconds, which the compiler's start may take.
    /// </summary>
    private void CompileAhead(Rule? rule, Stop stop)
    {
        if (rule is not { IsCompiledAhead: false } || stop.Ruled.Count > 0) return;
        rule.IsCompiledAhead = true;
        CorThread thread = debuggee.Thread(stop.ThreadId);
        var invoker = new Invoker(debuggee, Evaluations, thread, timeout: -1);
        var evaluation =
            new Evaluation(new NameScope(LiveFrame.StackOf(debuggee, thread).First(), invoker, null), Compiler);
        foreach (string text in (rule.Logged ?? []).Append(rule.Condition).OfType<string>())
        {
            evaluation.CompileAhead(text);
        }
    }

    private bool IsInRule(CorThread thread) =>
        hasCompiledRules && LiveFrame.StackOf(debuggee, thread).Take(MaxRuleDepth)
            .Any(frame => frame.IsUserCode && frame.Method!.IsRuleAt(frame.Offset));

    /// <summary>
    /// Counts the pass if it is. Any other is the client's to judge, so that it gets to see a failure.
    /// </summary>
    private bool IsFalse(UserBreakpoint breakpoint, Stop stop)
    {
        if (breakpoint is not { IsCompiled: false, Rule: { Condition: { } condition } rule } || stop.Ruled.Count > 0)
        {
            return false;
        }
        bool isFalse;
        try
        {
            CorThread thread = debuggee.Thread(stop.ThreadId);
            var invoker = new Invoker(debuggee, Evaluations, thread, ConditionTimeoutMs)
            {
                MayWakeOthers = true, HasOwnDeadline = true
            };
            var scope = new NameScope(LiveFrame.StackOf(debuggee, thread).First(), invoker, null);
            isFalse = new Evaluation(scope, Compiler).Evaluate(condition).Read() is Constant { Data: false };
        }
        catch (Exception)
        {
            isFalse = rule.IgnoresErrors;
        }
        if (isFalse) rule.Passes++;
        return isFalse;
    }

    private void Report(Stop stop)
    {
        (pauseWanted, pauseTries) = (null, 0);
        Rules.Report();
        // A breakpoint can be the first thing that a thread meets once the step has left its method.
        if (debuggee.Threads.TryGetValue(stop.ThreadId, out CorThread? thread))
        {
            stop = stop with { Outcome = step?.OutcomeOn(thread) };
        }
        Current = stop.Reason == "pause" ? stop with { ThreadId = ThreadToShow(stop.ThreadId) } : stop;
        wire.Emit("stopped", Current.ToEvent());
    }

    /// <summary>
    /// The main thread of an async program only waits, so a pause prefers one that is in the user's code.
    /// </summary>
    private int ThreadToShow(int asked)
    {
        List<int> ids = [.. debuggee.ThreadIds];
        if (ids.IndexOf(asked) > 0) return asked;
        return ids.FirstOrDefault(id =>
            LiveFrame.StackOf(debuggee, debuggee.Thread(id)).Any(frame => frame.IsUserCode), ids[0]);
    }

    /// <summary>Ends the program as its failed assertion would have, before any more of it runs.</summary>
    private void Abort()
    {
        debuggee.Native.Abort();
        OnExit();
    }

    private void EndStep()
    {
        step?.End();
        step = null;
        waiting.RemoveAll(stop => stop.Reason == "step");
    }

    private void Leave()
    {
        if (Current?.FailedAssertion is not null) Abort();
        Current = null;
        debuggee.StopHandles.Clear();
    }
}
