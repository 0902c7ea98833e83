using System.Text;
using System.Threading.Tasks;

namespace DebugmcpRuntime;

internal sealed class Test(int id, Function function)
{
    public int Id => id;

    public Function Function => function;

    public bool HasEnded { get; set; }

    /// <summary>It passed, and only which statements it ran is kept.</summary>
    public bool IsDiscarded { get; set; }

    /// <summary>Its events, until it is known whether they are wanted. Null if they go straight to the file.</summary>
    public HeldEvents? Held { get; set; }

    public void Cover(Statement statement) => Held?.Covered.Add(statement.Id);

    public void Count(Function called)
    {
        if (Held is { Calls: var calls }) calls[called.Id] = calls.GetValueOrDefault(called.Id) + 1;
    }
}

internal sealed class HeldEvents
{
    public readonly StringBuilder Text = new();
    public readonly HashSet<int> Covered = [];
    public readonly Dictionary<int, int> Calls = [];
    public int Count;
}

/// <summary>
/// Tells of tests. Late in a run it keeps only the events of those that fail, so that there is room for them.
/// </summary>
internal static class Tests
{
    /// <summary>What the host reads.</summary>
    public const int MaxEvents = 2_000_000;
    private const int HoldAfterEvents = 300_000, MaxHeldChars = 16 << 20, MaxArgumentLength = 40;

    private static readonly List<Test> open = [];
    private static int lastId;

    public static long KeptEvents { get; private set; }

    public static Test Begin(Function function, IEnumerable<object?> arguments)
    {
        var test = new Test(++lastId, function) { Held = KeptEvents > HoldAfterEvents ? new HeldEvents() : null };
        open.Add(test);
        string given = string.Join(", ", arguments.Select(value => Preview.Of(value, MaxArgumentLength)));
        string name = Json.Quote(given == "" ? function.Name : $"{function.Name}({given})");
        long now = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();
        Recorder.Write(
            $"[\"test\",{test.Id},{{\"name\":{name},\"path\":{Json.Quote(Table.Files[function.File])},\"startedAt\":{now}}}]\n");
        foreach (Statement statement in function.Statements) statement.Passes = 0;
        Budget.Revive();
        return test;
    }

    public static void Write(Test? test, StringBuilder line)
    {
        Budget.Events++;
        if (test?.Held is not { } held)
        {
            KeptEvents++;
            Recorder.Write(line);
            return;
        }
        held.Count++;
        if (held.Text.Append(line).Length > MaxHeldChars) Keep(test);
    }

    public static void End(Test test, Exception? thrown)
    {
        string outcome = Failures.OutcomeOf(thrown, expectsException: test.Function.Role == Role.TestThatThrows);
        if (outcome == "failed")
        {
            Keep(test);
            Recorder.Write(Failures.Describe(thrown, test.Id));
        }
        else if (test.Held is { } held)
        {
            (test.Held, test.IsDiscarded) = (null, true);
            Recorder.Write($"[\"covered\",{test.Id},[{string.Join(',', held.Covered)}]]\n");
            foreach (var (function, calls) in held.Calls) Recorder.Write($"[\"dropped\",{function},{calls},0]\n");
        }
        test.HasEnded = true;
        open.Remove(test);
        Recorder.Write($"[\"result\",{test.Id},\"{outcome}\"]\n");
    }

    /// <summary>A test that is not async may hand its runner a task.</summary>
    public static void EndWith(Test test, Task task) => task.ContinueWith(
        ended => Recorder.Guard(
            () => End(test, ended.IsCanceled ? new TaskCanceledException() : ended.Exception?.InnerException)),
        default, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);

    public static void KeepOpen() => open.ForEach(Keep);

    private static void Keep(Test test)
    {
        if (test.Held is not { } held) return;
        test.Held = null;
        KeptEvents += held.Count;
        Recorder.Write(held.Text);
    }
}
