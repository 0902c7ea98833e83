namespace Engine.Control;

/// <summary>
/// Keeps the rules' tallies. A rule that is compiled in leaves its breakpoint switched off, and asks for it just before
/// the thread gets there. So the stop is the same as any other.
/// </summary>
internal sealed class Rules(Wire wire, SharedRules? shared)
{
    private const int ReportEveryMs = 50;

    private readonly Dictionary<string, Rule> byKey = [];
    /// <summary>By thread: the breakpoint that it is to stop at, and the rule if that has judged the pass.</summary>
    private readonly Dictionary<int, (UserBreakpoint Breakpoint, Rule? Judge)> asked = [];
    private long lastReport;

    /// <summary>How long the engine may wait before it looks at the counts.</summary>
    public int WaitMs => byKey.Count == 0 ? Timeout.Infinite : ReportEveryMs;

    public Rule? Of(JsonNode? given)
    {
        if (given is null) return null;
        var rule = new Rule(given);
        return byKey.TryAdd(rule.Key, rule) ? rule : byKey[rule.Key];
    }

    public void Assign(List<UserBreakpoint> breakpoints)
    {
        Report();
        shared?.Assign(breakpoints);
        breakpoints.ForEach(Arm);
    }

    public void Arm(UserBreakpoint breakpoint)
    {
        bool isWanted = !breakpoint.IsCompiled || asked.Values.Any(each => each.Breakpoint == breakpoint);
        if (isWanted == breakpoint.IsArmed || breakpoint.IsRemoved) return;
        breakpoint.IsArmed = isWanted;
        foreach (CorBreakpoint bound in breakpoint.Bindings.Keys) bound.SetActive(isWanted);
    }

    public void OnMessage(int threadId, string message)
    {
        if (message.Split(' ') is not [not "full" and var kind, var slot]) Report();
        else if (shared?.BreakpointIn(int.Parse(slot)) is { } breakpoint)
        {
            asked[threadId] = (breakpoint, kind == "stop" ? breakpoint.Rule : null);
            Arm(breakpoint);
        }
    }

    /// <summary>False if the breakpoint is on for the sake of another thread.</summary>
    public bool Takes(UserBreakpoint breakpoint, int threadId, out Rule? judge)
    {
        judge = null;
        if (!asked.TryGetValue(threadId, out var wish) || wish.Breakpoint != breakpoint) return !breakpoint.IsCompiled;
        asked.Remove(threadId);
        judge = wish.Judge;
        Arm(breakpoint);
        return true;
    }

    public void ReportIfDue()
    {
        if (Environment.TickCount64 - lastReport >= ReportEveryMs) Report();
    }

    public void Report()
    {
        lastReport = Environment.TickCount64;
        if (byKey.Count == 0) return;
        if (shared?.Collect() is { Count: > 0 } hits) wire.Emit("logged", new JsonObject { ["hits"] = hits });
        List<Rule> changed = [.. byKey.Values.Where(rule => rule.Passes > rule.Told)];
        if (changed.Count == 0) return;
        wire.Emit("tally", Wire.Listing("tallies", changed.Select(rule =>
            new JsonObject { ["key"] = rule.Key, ["passes"] = rule.Told = rule.Passes, ["hits"] = rule.Hits })));
    }
}
