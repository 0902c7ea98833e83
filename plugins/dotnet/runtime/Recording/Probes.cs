namespace DebugmcpRuntime;

/// <summary>What rewritten code calls. While code is backed off, these take no lock.</summary>
public static class Probes
{
    /// <summary>Null if the call is not recorded.</summary>
    public static Call? Enter(int function)
    {
        Function entered = Table.Functions[function];
        if (!entered.IsOff) return Admit(entered);
        entered.Dropped++;
        return null;
    }

    /// <summary>
    /// Null if the step is not recorded. A call that began unrecorded begins here if the statement is not hot.
    /// </summary>
    public static Call? At(ref Call? call, int statement)
    {
        Statement reached = Table.Statements[statement];
        if (!reached.IsOff) return Admit(ref call, reached);
        call?.Skip(reached);
        return null;
    }

    /// <summary>A loop's next pass, unless the end of the last one has told of it.</summary>
    public static Call? Again(ref Call? call, int statement) =>
        call?.IsAt(statement) == true ? null : At(ref call, statement);

    public static T Saw<T>(Call? call, int statement, int root, T value)
    {
        call?.After(statement)?.Value(value).Saw(root);
        return value;
    }

    public static bool Never(Call? call) => false;

    public static string? Original(string? location) => CopiedFolder.OriginalOf(location);

    private static Call? Admit(Function function)
    {
        if (!Recorder.Enter()) return null;
        try
        {
            return Budget.Admits(function) ? new Call(function) : null;
        }
        finally
        {
            Recorder.Leave();
        }
    }

    private static Call? Admit(ref Call? call, Statement statement)
    {
        if (!Recorder.Enter()) return null;
        bool isAdmitted;
        try
        {
            isAdmitted = Budget.Admits(statement, call);
        }
        finally
        {
            Recorder.Leave();
        }
        if (isAdmitted) return (call ??= Call.BeginLate(statement.Function)).Reach(statement);
        call?.Skip(statement);
        return null;
    }
}
