using Engine.Inspection;

namespace Engine.Control;

/// <summary>What a method returned, or the exception that left it.</summary>
internal sealed record Outcome(Value Value, bool IsThrown = false);

/// <summary>Learns how a method ends, should a step leave it.</summary>
internal sealed class ReturnCatcher
{
    private readonly LiveFrame origin;
    private readonly Handles handles;
    private readonly int depth;
    /// <summary>Null if it is not the user's, as the step then passes it.</summary>
    private readonly Method? caller;
    private Value? result, exception;
    private bool hasLeft;

    public ReturnCatcher(LiveFrame frame, CorThread thread, Tripwires tripwires, Handles handles)
    {
        origin = frame;
        this.handles = handles;
        // The body of an iterator or an async method returns nothing of the user's.
        if (!frame.IsUserCode || frame.Method is not { IsStateMachine: false, VisiblePoints: [.., var last] } method)
        {
            return;
        }
        depth = thread.Walk().Count();
        if (LiveFrame.StackOf(frame.Debuggee, thread).ElementAtOrDefault(1) is { IsUserCode: true } below)
        {
            caller = below.Method;
        }

        // The runtime cannot give a returned struct. But a Debug build's block ends by loading its result from a local.
        if (ReturnedLocal(method.Code.AsSpan(last.Offset)) is not int local) return;
        if (frame.Offset >= last.Offset) result = frame.Local(local).Outlast(handles);
        else
        {
            ulong address = frame.Cor.IsHandler ? 0 : frame.Cor.StackAddress;
            tripwires.Set(method, last.Offset, arrived =>
            {
                LiveFrame top = LiveFrame.StackOf(frame.Debuggee, arrived).First();
                if (top.ThreadId == frame.ThreadId && top.Cor.StackAddress >= address)
                {
                    result = top.Local(local).Outlast(handles);
                }
            });
        }
    }

    /// <summary>Null while the method has not been left, and if it is not known.</summary>
    public Outcome? Outcome { get; private set; }

    /// <summary>The step may go on to leave the method that awaited it, too.</summary>
    public void OnAwaited(Remote task)
    {
        if (!hasLeft) Outcome = Tasks.ResultOf(task) is { } value ? new Outcome(value) : null;
        hasLeft = true;
    }

    public void OnException(ExceptionRaised raised)
    {
        if (hasLeft || raised.Stage != ExceptionStage.HandlerFound || raised.Thread.Id != origin.ThreadId) return;
        if (raised.Thread.CurrentException is { } current)
        {
            exception = Remote.Of(origin.Debuggee, current).Outlast(handles);
        }
    }

    /// <summary>Library code can call the method again at once, so that the thread is next seen at its start.</summary>
    public void OnStopped(LiveFrame frame, CorThread thread)
    {
        if (hasLeft || depth == 0 || frame.Method is not { } method || method != origin.Method) return;
        if (frame.Offset != method.VisiblePoints[0].Offset || thread.Walk().Count() > depth) return;
        hasLeft = true;
        Outcome = new Outcome(result ?? new Description("<not known>"));
    }

    public void OnLanded(LiveFrame frame, StepCompleted step)
    {
        if (hasLeft || depth == 0) return;
        int now = step.Thread.Walk().Count();
        hasLeft = now < depth || frame.Method != origin.Method;
        if (!hasLeft) return;

        if (step.IsAtHandler) Outcome = exception is Remote ? new Outcome(exception, IsThrown: true) : null;
        else if ((result ?? (now == depth - 1 && frame.Method == caller ? JustReturned(frame) : null)) is { } value)
        {
            Outcome = new Outcome(value);
        }
    }

    /// <summary>
    /// The runtime accepts only the call that has just returned, so every byte of the statement that may be a call is
    /// tried.
    /// </summary>
    private Value? JustReturned(LiveFrame frame)
    {
        if (frame.Method is not { } method) return null;
        int start = method.PointAt(Math.Max(0, frame.Offset - 1))?.Offset ?? 0;
        int end = method.VisiblePoints.Find(point => point.Offset > frame.Offset).Offset is > 0 and var next
            ? next
            : method.Code.Length;
        for (int offset = start; offset < end; offset++)
        {
            if ((ILOpCode)method.Code[offset] is not (ILOpCode.Call or ILOpCode.Callvirt)) continue;
            if (frame.Cor.ReturnValueOfCallAt(offset) is { } value)
            {
                return Remote.Of(frame.Debuggee, value).Outlast(handles);
            }
        }
        return null;
    }

    private static int? ReturnedLocal(ReadOnlySpan<byte> code) => code switch
    {
        [>= (byte)ILOpCode.Ldloc_0 and <= (byte)ILOpCode.Ldloc_3 and var load, (byte)ILOpCode.Ret] =>
            load - (byte)ILOpCode.Ldloc_0,
        [(byte)ILOpCode.Ldloc_s, var index, (byte)ILOpCode.Ret] => index,
        _ => null,
    };
}
