using Engine.Inspection;

namespace Engine.Control;

/// <summary>
/// Decides which exceptions stop the program. An async method catches every exception and stores it in its task, so by
/// the time that one is known to be unhandled, the frames that threw it are gone. Those are recorded as it leaves them.
/// </summary>
internal sealed class ExceptionWatcher(Debuggee debuggee)
{
    private const int MaxTrails = 16, MaxFrames = 32, MaxSearched = 128;

    private readonly List<Trail> trails = [];

    private sealed record Trail(Remote Exception, Handles Handles)
    {
        public List<Frame> Frames { get; } = [];
    }

    public bool StopsWhenThrown { get; set; }

    public bool StopsWhenUnhandled { get; set; }

    public Stop? OnRaised(ExceptionRaised raised)
    {
        CorThread thread = raised.Thread;
        if (raised.Stage == ExceptionStage.Unhandled && StopsWhenUnhandled)
        {
            Trail? trail = ExceptionOf(thread) is { } exception ? Find(exception) ?? FindInAggregate(exception) : null;
            return new Stop("exception", thread.Id) { IsUnhandled = true, UnwoundFrames = trail?.Frames ?? [] };
        }
        if (raised.Stage != ExceptionStage.ReachedUserCode) return null;
        if (StopsWhenUnhandled) Record(thread);
        return StopsWhenThrown ? new Stop("exception", thread.Id) : null;
    }

    public void Clear()
    {
        foreach (Trail trail in trails) trail.Handles.Clear();
        trails.Clear();
    }

    private Remote? ExceptionOf(CorThread thread) =>
        thread.CurrentException is { } current ? Remote.Of(debuggee, current) : null;

    private Trail? Find(Remote exception) =>
        exception.IsNull ? null : trails.Find(trail => trail.Exception.Slot.Target == exception.Slot.Target);

    /// <summary>Task.Wait and Task.Result wrap the task's exception.</summary>
    private Trail? FindInAggregate(Remote exception) =>
        exception.Type.FullName == "System.AggregateException" ? Find(exception["_innerException"]) : null;

    private void Record(CorThread thread)
    {
        // Up to the first async method, which catches it at the latest. The await of its task throws it anew.
        var passed = new List<LiveFrame>();
        foreach (LiveFrame frame in LiveFrame.StackOf(debuggee, thread).Take(MaxSearched))
        {
            if (!frame.IsUserCode) continue;
            passed.Add(frame);
            if (frame.Method!.IsAsync) break;
        }
        if (passed is not [.., { Method.IsAsync: true }] || ExceptionOf(thread) is not { } exception) return;
        if ((Find(exception) ?? Begin(exception)) is not { } trail) return;
        // A `throw;` passes frames that are on record already.
        if (trail.Frames is [.., var last] && last.Method == passed[^1].Method && !IsAwaiting(passed[0])) return;
        trail.Frames.AddRange(
            passed.Take(MaxFrames - trail.Frames.Count).Select(frame => new RecordedFrame(frame, trail.Handles)));
    }

    private static bool IsAwaiting(LiveFrame frame) => frame.Method!.IsAsync && frame.Method.IsHiddenAt(frame.Offset);

    private Trail? Begin(Remote exception)
    {
        if (trails.Count == MaxTrails)
        {
            trails[0].Handles.Clear();
            trails.RemoveAt(0);
        }
        var handles = new Handles { AreWeak = true };
        if (exception.Outlast(handles) is not Remote kept) return null;
        trails.Add(new Trail(kept, handles));
        return trails[^1];
    }
}
