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

        public bool IsReported { get; set; }

        /// <summary>A catch of the user's takes it.</summary>
        public bool IsCaught { get; set; }
    }

    public Muting Muting { get; } = new(debuggee);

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
        bool isInUserCode = raised.Stage == ExceptionStage.ReachedUserCode;
        // A server's own awaits throw a handler's exception anew, and no code of the user's is on that stack.
        bool mayBeRethrown = raised.Stage == ExceptionStage.Thrown && trails.Count > 0 && IsServer;
        Stop? failure = StopsWhenUnhandled && (isInUserCode || mayBeRethrown) ? FindFailure(thread, isInUserCode)
            : null;
        if (isInUserCode && StopsWhenUnhandled && failure is null) Record(thread);
        // Each throw costs a stop of the program while these are reported, so only while one may still reach the
        // server.
        if (IsServer) debuggee.Process.ReportEveryThrow(trails.Exists(trail => !trail.IsReported && !trail.IsCaught));
        if (!isInUserCode) return failure;
        return StopsWhenThrown && failure is not { FailsTest: true } ? new Stop("exception", thread.Id) : failure;
    }

    public void Mute(ExceptionRaised raised)
    {
        if (raised.Stage == ExceptionStage.ReachedUserCode && !StopsWhenThrown)
        {
            Muting.OnReached(raised.Thread, IsServer);
        }
    }

    public void Clear()
    {
        foreach (Trail trail in trails) trail.Handles.Clear();
        trails.Clear();
    }

    private bool IsServer =>
        debuggee.Modules.All.Any(module => module.FileName == "Microsoft.AspNetCore.Server.Kestrel.Core.dll");

    /// <summary>The stop for an exception that fails a test or a request, once for each exception.</summary>
    private Stop? FindFailure(CorThread thread, bool isInUserCode)
    {
        if (ExceptionOf(thread) is not { IsNull: false } exception) return null;
        Trail? trail = Find(exception) ?? FindInAggregate(exception);
        if (trail is null && !isInUserCode) return null;
        // The library frames above the user's have let it pass.
        IEnumerable<LiveFrame> frames =
            LiveFrame.StackOf(debuggee, thread).SkipWhile(frame => isInUserCode && !frame.IsUserCode).Take(MaxSearched);
        var stop = new Stop("exception", thread.Id) { UnwoundFrames = [.. trail?.Frames ?? []] };
        if (isInUserCode && CatchPrediction.FailsTest(frames, exception.Type)) return stop with { FailsTest = true };
        if (trail is { IsReported: true } || !IsServer || !CatchPrediction.FailsRequest(frames, exception.Type))
        {
            return null;
        }
        if ((trail ?? Begin(exception)) is { } reported) reported.IsReported = true;
        return stop with { FailsRequest = true };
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
        // In a server, an async method of the framework's takes it from a handler that is not async.
        bool isStored = passed is [.., var outermost] && (outermost.Method!.IsAsync || IsServer);
        if (!isStored || ExceptionOf(thread) is not { } exception) return;
        if ((Find(exception) ?? Begin(exception)) is not { } trail) return;
        trail.IsCaught = IsServer && passed.Exists(frame => CatchPrediction.Catches(frame, exception.Type));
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
