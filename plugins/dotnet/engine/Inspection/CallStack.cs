namespace Engine.Inspection;

/// <summary>A thread's calls as the user thinks of them.</summary>
internal static class CallStack
{
    /// <summary>Innermost first. A null comes before the frames that await those above.</summary>
    public static IEnumerable<Frame?> Of(Debuggee debuggee, CorThread thread, IReadOnlyList<Frame> unwound)
    {
        foreach (Frame frame in unwound) yield return frame;
        // Below the frames that an exception has left, the runtime's own only throw it again.
        IEnumerable<LiveFrame> live = LiveFrame.StackOf(debuggee, thread);
        foreach (LiveFrame frame in live.SkipWhile(frame => unwound.Count > 0 && !frame.IsUserCode))
        {
            yield return frame;
            if (AwaitersBelow(frame) is not { } awaiters) continue;
            if (frame.IsUserCode) yield return null;
            foreach (Frame awaiter in awaiters) yield return awaiter;
            yield break;
        }
    }

    /// <summary>Null where the thread's own stack goes on with the frame's callers.</summary>
    private static List<Frame>? AwaitersBelow(LiveFrame frame)
    {
        try
        {
            // The stub of an async Main only blocks. What the program waits for is of more interest.
            if (frame.Method is { Module.IsUserCode: true, Name: "<Main>" })
            {
                return [.. AwaitingFrame.Of(Tasks.AwaitedBy(frame.Local(0)), frame.ThreadId).Reverse()];
            }
            if (frame is not { IsUserCode: true, Method.IsAsync: true }
                || Tasks.Awaitable(frame.Argument(0)) is not { } task)
            {
                return null;
            }
            // What lies below has only resumed the method, and may be the very one that it awaited.
            return [.. AwaitingFrame.Of(Tasks.AwaitersOf(task), frame.ThreadId)];
        }
        catch (DebuggerException)
        {
            // Optimized code may have let go of its state machine.
            return null;
        }
    }
}
