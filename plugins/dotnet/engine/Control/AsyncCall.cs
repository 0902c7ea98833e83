using Engine.Inspection;

namespace Engine.Control;

/// <summary>
/// Follows one call of an async method where a stepper cannot: across an await, and back to whoever awaits it.
/// </summary>
internal sealed class AsyncCall
{
    /// <summary>
    /// With this flag on a task, the code that takes its result first calls NotifyDebuggerOfWaitCompletion.
    /// </summary>
    private const int NotifyOnWait = 0x10000000;

    private readonly Debuggee debuggee;
    private readonly Method method;
    private readonly Tripwires tripwires;
    private readonly Handles handles;
    /// <summary>Null in a Release build, whose state machines are structs that move.</summary>
    private readonly Remote? machine;
    private Remote? flaggedTask;

    public AsyncCall(Method method, Remote machine, Tripwires tripwires, Handles handles)
    {
        debuggee = machine.Debuggee;
        this.method = method;
        this.tripwires = tripwires;
        this.handles = handles;
        this.machine = machine.Outlast(handles) as Remote;
    }

    /// <summary>Other calls of the same method may be under way, and are passed over.</summary>
    public void OnSuspend(Action suspended, Action<CorThread> resumed)
    {
        foreach (Await point in method.Awaits())
        {
            OnReach(point.YieldOffset, _ =>
            {
                suspended();
                OnReach(point.ResumeOffset, resumed);
            });
        }
    }

    /// <summary>What a caller awaits: its task once it has been suspended, or an async iterator itself.</summary>
    public Remote? Awaited => machine is null ? null : Tasks.Awaitable(machine);

    public void OnResume(Action<CorThread> resumed) =>
        method.Awaits().ForEach(point => OnReach(point.ResumeOffset, resumed));

    /// <summary>False if the call has no task, as it has never been suspended or is async void.</summary>
    public bool TryOnAwaited(Action<CorThread, Remote> awaited)
    {
        if (machine is null || Tasks.OfMachine(machine)?.Outlast(handles) is not Remote task) return false;
        if (task.Type.Methods("NotifyDebuggerOfWaitCompletion").FirstOrDefault() is not { } notification) return false;
        tripwires.Set(notification.Method, 0, thread => awaited(thread, task));
        SetFlag(flaggedTask = task, true);
        return true;
    }

    public void Forget()
    {
        if (flaggedTask is not null && !debuggee.HasExited) SetFlag(flaggedTask, false);
    }

    private static void SetFlag(Remote task, bool isOn)
    {
        Remote flags = task["m_stateFlags"];
        flags.Slot.Bytes = BitConverter.GetBytes(isOn ? flags.ToInt() | NotifyOnWait : flags.ToInt() & ~NotifyOnWait);
        task.Debuggee.ForgetReads();
    }

    public void OnReach(int offset, Action<CorThread> act) => tripwires.Set(method, offset, thread =>
    {
        if (machine is null || thread.Walk().First().Argument(0).Target == machine.Slot.Target) act(thread);
    });
}
