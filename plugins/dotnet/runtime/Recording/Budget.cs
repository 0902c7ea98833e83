namespace DebugmcpRuntime;

/// <summary>Decides when hot code backs off, and brings it back. Only for the holder of the gate.</summary>
internal static class Budget
{
    private const int IncludedFactor = 20;
    /// <summary>A loop in a test brings hot code back on its first passes only.</summary>
    private const int RevivingPasses = 3;

    /// <summary>
    /// Until so many events have been made: how many a statement of a test gets before anything backs off, and after
    /// that how often a function or a statement is recorded. A long run gets less and less, which keeps it quick.
    /// </summary>
    private static readonly (long Until, int Allowance, int Limit)[] Stages =
        [(400_000, 60_000, 100), (1_000_000, 20_000, 20), (4_000_000, 4000, 5), (long.MaxValue, 500, 1)];

    private static readonly List<Function> functionsOff = [];
    private static readonly List<Statement> statementsOff = [];
    private static int epoch = 1, allowance = Stages[0].Allowance, limit = Stages[0].Limit;
    private static long epochStart;

    public static long Events { get; set; }

    public static bool Admits(Function function)
    {
        if (function.Epoch != epoch) (function.Epoch, function.Calls) = (epoch, 0);
        if (!IsSpent(++function.Calls, function, true) || function.Role is Role.Test or Role.TestThatThrows)
        {
            return true;
        }
        function.Dropped++;
        if (function.IsOff) return false;
        function.IsOff = true;
        functionsOff.Add(function);
        Recorder.Declare(function);
        Recorder.Write($"[\"off\",{function.Id},0]\n");
        return false;
    }

    public static bool Admits(Statement statement, Call? call)
    {
        if (call is { Drives: true } && ++statement.Passes <= RevivingPasses) Revive();
        if (statement.Epoch != epoch) (statement.Epoch, statement.Hits) = (epoch, 0);
        if (!IsSpent(++statement.Hits, statement.Function, call is not null)) return true;
        if (statement.IsOff) return false;
        statement.IsOff = true;
        statementsOff.Add(statement);
        Recorder.Declare(statement.Function);
        Recorder.Write($"[\"off\",{statement.Function.Id},{statement.Id}]\n");
        return false;
    }

    public static void Revive()
    {
        (epoch, epochStart) = (epoch + 1, Events);
        (_, allowance, limit) = Array.Find(Stages, stage => Events < stage.Until);
        if (functionsOff.Count + statementsOff.Count == 0 || Recorder.IsFull) return;
        CountDropped();
        functionsOff.ForEach(function => function.IsOff = false);
        statementsOff.ForEach(statement => statement.IsOff = false);
        functionsOff.Clear();
        statementsOff.Clear();
        Recorder.Write("[\"on\"]\n");
    }

    /// <summary>Enough to show what a hung run keeps repeating.</summary>
    public static void ReviveBriefly()
    {
        Revive();
        (allowance, limit) = (2000, 20);
    }

    public static void CountDropped()
    {
        foreach (Function function in functionsOff)
        {
            if (function.Dropped > 0) Recorder.Write($"[\"dropped\",{function.Id},{function.Dropped},0]\n");
            function.Dropped = 0;
        }
    }

    private static bool IsSpent(int count, Function function, bool hasAllowance)
    {
        int factor = function.IsIncluded ? IncludedFactor : 1;
        return Recorder.IsFull
            || (count > limit * factor && (!hasAllowance || Events - epochStart >= allowance * factor));
    }
}
