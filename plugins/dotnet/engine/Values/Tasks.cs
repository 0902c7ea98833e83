namespace Engine.Values;

/// <summary>Reads a task from its fields: how it ended, and who awaits it.</summary>
internal static class Tasks
{
    private const int Faulted = 0x200000, Canceled = 0x400000, RanToCompletion = 0x1000000;
    private const int MaxLinks = 200;

    public static bool IsTask(Remote value) => !value.IsNull && value.Type.DerivesFrom("System.Threading.Tasks.Task");

    /// <summary>Null unless it has ended well, with a value.</summary>
    public static Remote? ResultOf(Remote task) =>
        Has(task, RanToCompletion) && task.FieldNamed("m_result") is { Type.SimpleName: not "VoidTaskResult" } result
            ? result
            : null;

    public static IEnumerable<Variable> Summarize(Remote task)
    {
        string status = Has(task, Faulted) ? nameof(Faulted)
            : Has(task, Canceled) ? nameof(Canceled)
            : Has(task, RanToCompletion) ? nameof(RanToCompletion)
            : "Pending";
        yield return ResultOf(task) is { } result
            ? new Variable("Result", result)
            : new Variable("Status", new Description(status));
        if (Has(task, Faulted)
            && task["m_contingentProperties"]["m_exceptionsHolder"]["m_faultExceptions"] is var faults)
        {
            yield return new Variable("Exception", faults["_items"].Element(0)["_exception"]);
        }
    }

    /// <summary>
    /// The task of a call of an async method, which it has once it has been suspended. An async void has none.
    /// </summary>
    public static Remote? OfMachine(Remote machine) =>
        machine.FieldNamed("<>t__builder") is { } builder
            && builder.Type.SimpleName.Contains("TaskMethodBuilder")
            && builder.FieldNamed("m_task") is { } task
            && IsTask(task)
            ? task
            : null;

    /// <summary>That task, or an async iterator that a consumer is waiting for.</summary>
    public static Remote? Awaitable(Remote machine) =>
        ConsumerOf(machine) is { IsNull: false } ? machine : OfMachine(machine);

    /// <summary>The state machine that awaits the task or iterator, the one that awaits that, and so on.</summary>
    public static IEnumerable<Remote> AwaitersOf(Remote task)
    {
        Remote? link = task;
        for (int followed = 0; followed < MaxLinks && (link = Follow(link)) is { IsNull: false }; followed++)
        {
            if (IsTask(link) && link.FieldNamed("StateMachine") is { IsNull: false } machine) yield return machine;
        }
    }

    /// <summary>
    /// The other way: the state machine of the task that an awaiter waits for, the one that this awaits, and so on.
    /// </summary>
    public static IEnumerable<Remote> AwaitedBy(Remote awaiter)
    {
        Remote? machine = MachineBehind(awaiter);
        for (int followed = 0; followed < MaxLinks && machine is not null; followed++)
        {
            yield return machine;
            // It has a field for each type of awaiter, and all but the one in use are cleared.
            IEnumerable<Field> awaiters = machine.Type.Declared.Fields.Where(field =>
                field.RawName.StartsWith("<>u__", StringComparison.Ordinal));
            machine = awaiters.Select(machine.Field).Select(MachineBehind).FirstOrDefault(next => next is not null);
        }
    }

    private static Remote? MachineBehind(Remote awaiter)
    {
        Remote? task = awaiter.IsNull
            ? null
            : awaiter.FieldNamed("m_task") ?? awaiter.FieldNamed("_value")?.FieldNamed("_obj");
        return task is not null && IsTask(task) && task.FieldNamed("StateMachine") is { IsNull: false } machine
            ? machine
            : null;
    }

    /// <summary>
    /// A continuation is the awaiter's task itself, a list of several, or a wrapper around a delegate that leads to it.
    /// </summary>
    private static Remote? Follow(Remote link) => IsTask(link)
        ? ConsumerOf(link.FieldNamed("StateMachine")) ?? link["m_continuationObject"]
        : ConsumerOf(link) ?? Collections.ItemsOf(link)?.From(0).OfType<Remote>().FirstOrDefault(each => !each.IsNull)
            ?? link.FieldNamed("m_action") ?? link.FieldNamed("_continuation") ?? link.FieldNamed("_target");

    /// <summary>Null unless it is the state machine of an async iterator.</summary>
    private static Remote? ConsumerOf(Remote? machine) =>
        machine is { IsNull: false } ? machine.FieldNamed("<>v__promiseOfValueOrEnd")?["_continuationState"] : null;

    private static bool Has(Remote task, int flag) => (task["m_stateFlags"].ToInt() & flag) != 0;
}
