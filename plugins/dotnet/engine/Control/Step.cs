using Engine.Inspection;

namespace Engine.Control;

internal enum Direction
{
    Over,
    Into,
    Out,
}

/// <summary>One step by line, which may take the runtime several moves, and may end on another thread.</summary>
internal sealed class Step
{
    private readonly Debuggee debuggee;
    private readonly Direction direction;
    private readonly int originThread;
    private readonly Method? originMethod;
    private readonly int? originLine;
    private readonly Tripwires tripwires = new();
    private readonly Handles handles = new();
    private readonly ReturnCatcher? returned;
    private readonly Handover handover;
    /// <summary>A trace follows one call, and must not stray into other threads when that ends.</summary>
    private readonly bool isTracing;
    private CorStepper? stepper;
    private AsyncCall? call;
    private int currentThread;
    private bool hasLeftUserCode;

    public Step(Debuggee debuggee, CorThread thread, Direction direction, bool catchesReturn)
    {
        this.debuggee = debuggee;
        this.direction = direction;
        originThread = thread.Id;
        isTracing = catchesReturn;
        handover = new Handover(debuggee, tripwires, handles, TakeOver);
        LiveFrame frame = TopOf(thread)
            ?? throw new DebuggerException("The thread runs no managed code, so it cannot step");
        originMethod = frame.Method;
        originLine = frame.Method?.PointAt(frame.Offset)?.StartLine;
        Move(thread, direction, originLine);
        if (catchesReturn || direction == Direction.Out)
        {
            returned = new ReturnCatcher(frame, thread, tripwires, handles);
        }
    }

    /// <summary>How the method has ended, as far as is known at a stop of that thread.</summary>
    public Outcome? OutcomeOn(CorThread thread)
    {
        if (returned is null || thread.Id != currentThread) return null;
        if (TopOf(thread) is { } frame) returned.OnStopped(frame, thread);
        return returned.Outcome;
    }

    public void OnBreakpoint(BreakpointHit hit) => tripwires.OnHit(hit);

    public void OnException(ExceptionRaised raised) => returned?.OnException(raised);

    /// <summary>The stop, if the step is over.</summary>
    public Stop? OnCompleted(StepCompleted completed, bool isInRule)
    {
        bool isOwn = completed.Stepper.Pointer == stepper?.Pointer;
        if (!(isOwn || handover.Has(completed.Stepper)) || TopOf(completed.Thread) is not { } frame) return null;
        if (isInRule && frame.Method?.IsRuleAt(frame.Offset) != true)
        {
            Move(completed.Thread, Direction.Out, null);
            return null;
        }
        if (completed.Thread.Id == originThread) returned?.OnLanded(frame, completed);
        CorThread thread = completed.Thread;
        Direction onward = direction == Direction.Into ? Direction.Into : Direction.Over;

        if (!frame.IsUserCode || frame.Method is not { IsWorthStepping: true } method)
        {
            hasLeftUserCode = true;
            Move(thread, direction == Direction.Into ? Direction.Into : Direction.Out, null);
            return null;
        }
        SequencePoint point = method.PointAt(frame.Offset)!.Value;
        if (method.IsHiddenAt(frame.Offset) || method.IsOpeningBrace(point)) Move(thread, onward, null);
        else if (hasLeftUserCode
            && direction == Direction.Into
            && method == originMethod
            && point.StartLine == originLine)
        {
            Move(thread, onward, originLine);
        }
        else
        {
            Disarm();
            return new Stop("step", thread.Id) { SteppedFrom = originThread };
        }
        return null;
    }

    /// <summary>Also lets go of the return value.</summary>
    public void End()
    {
        Disarm();
        handles.Clear();
    }

    private LiveFrame? TopOf(CorThread thread) => LiveFrame.StackOf(debuggee, thread).FirstOrDefault();

    /// <summary>Sets the thread going until it has left `line`, and any code that is no place to stop.</summary>
    private void Move(CorThread thread, Direction way, int? line)
    {
        Disarm();
        currentThread = thread.Id;
        LiveFrame frame = TopOf(thread)!;
        if (frame is { IsUserCode: true, Method.IsAsync: true })
        {
            call = new AsyncCall(frame.Method, frame.Argument(0), tripwires, handles);
            call.OnSuspend(Disarm, resumed => Move(resumed, way, line));
        }
        // Once it has been suspended, it no longer returns to its caller. It completes a task instead.
        bool isAwaited =
            (frame.IsUserCode && PrepareToLeave(frame, thread, way)) || call?.TryOnAwaited(OnAwaited) is true;
        if (isAwaited && call is not null && way == Direction.Out) return;
        stepper = thread.CreateStepper();
        if (way == Direction.Out || (!frame.IsUserCode && way == Direction.Over) || frame.Method is null)
        {
            stepper.StepOut();
        }
        else stepper.StepRanges(way == Direction.Into, RangesToLeave(frame.Method, line));
    }

    /// <summary>True if the step will go on in the method that awaits this one.</summary>
    private bool PrepareToLeave(LiveFrame frame, CorThread thread, Direction way)
    {
        if (frame.Method is not { VisiblePoints: [.., var last] } method) return false;
        bool isAtEnd = method.PointAt(frame.Offset)?.StartLine == last.StartLine;
        Remote? awaited = call?.Awaited;
        // An async iterator hands over at each yield.
        if (!isAtEnd && way != Direction.Out && (awaited is null || Tasks.IsTask(awaited))) return false;
        if (awaited is null && LiveFrame.StackOf(debuggee, thread).Skip(1).Any(caller => caller.IsUserCode))
        {
            return false;
        }
        if (handover.TryAwaiterOf(awaited ?? handover.TaskOn(thread))) return true;
        if (isTracing) return false;
        if (isAtEnd) handover.ToAnyCode(thread);
        else if (call is not null) call.OnReach(last.Offset, handover.ToAnyCode);
        else tripwires.Set(method, last.Offset, arrived =>
        {
            if (arrived.Id == thread.Id) handover.ToAnyCode(thread);
        });
        return false;
    }

    private void TakeOver(CorThread thread)
    {
        if (call?.Awaited is { } task && Tasks.IsTask(task) && task.Outlast(handles) is Remote kept)
        {
            returned?.OnAwaited(kept);
        }
        Move(thread, direction == Direction.Into ? Direction.Into : Direction.Over, null);
    }

    private void OnAwaited(CorThread thread, Remote task)
    {
        returned?.OnAwaited(task);
        Move(thread, Direction.Out, null);
    }

    private static int[] RangesToLeave(Method method, int? line)
    {
        if (!method.Module.IsUserCode || !method.IsWorthStepping) return [0, Math.Max(1, method.Code.Length)];
        var ranges = new List<int>();
        List<SequencePoint> points = method.Points;
        if (points[0].Offset > 0) ranges.AddRange([0, points[0].Offset]);
        for (int index = 0; index < points.Count; index++)
        {
            SequencePoint point = points[index];
            if (!point.IsHidden && point.StartLine != line && !method.IsOpeningBrace(point)) continue;
            ranges.AddRange([point.Offset, index + 1 < points.Count ? points[index + 1].Offset : method.Code.Length]);
        }
        return [.. ranges];
    }

    private void Disarm()
    {
        stepper?.Deactivate();
        stepper = null;
        tripwires.Clear();
        handover.Clear();
        call?.Forget();
        call = null;
    }
}
