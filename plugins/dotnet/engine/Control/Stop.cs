using Engine.Inspection;

namespace Engine.Control;

/// <summary>A reason to tell the client that the program stands still.</summary>
internal sealed record Stop(string Reason, int ThreadId)
{
    public List<UserBreakpoint> Breakpoints { get; } = [];

    /// <summary>The rules that the program has applied, and that say to stop.</summary>
    public List<Rule> Ruled { get; } = [];

    /// <summary>The thread that a step began on.</summary>
    public int? SteppedFrom { get; init; }

    /// <summary>Of the method that a step has left.</summary>
    public Outcome? Outcome { get; init; }

    public bool IsUnhandled { get; init; }

    /// <summary>The exception fails a test, whose runner will catch it.</summary>
    public bool FailsTest { get; init; }

    /// <summary>The exception fails a request, and the server goes on.</summary>
    public bool FailsRequest { get; init; }

    /// <summary>The message of the assertion that the program is about to die of.</summary>
    public string? FailedAssertion { get; init; }

    /// <summary>The async methods that an unhandled exception has left on its way here, innermost first.</summary>
    public IReadOnlyList<Frame> UnwoundFrames { get; init; } = [];

    public JsonObject ToEvent()
    {
        bool isForFunctions =
            Reason == "breakpoint" && Breakpoints.TrueForAll(breakpoint => breakpoint.Function is not null);
        var body = new JsonObject
        {
            ["reason"] = isForFunctions ? "function breakpoint" : Reason,
            ["threadId"] = ThreadId,
            ["allThreadsStopped"] = true
        };
        if (Breakpoints.Count > 0)
        {
            body["hitBreakpointIds"] = new JsonArray([.. Breakpoints.Select(breakpoint => (JsonNode)breakpoint.Id)]);
        }
        if (Ruled.Count > 0) body["ruled"] = new JsonArray([.. Ruled.Select(rule => (JsonNode)rule.Key)]);
        if (SteppedFrom is int origin && origin != ThreadId) body["steppedFrom"] = origin;
        if (FailsRequest) body["isHandled"] = true;
        return body;
    }
}
