using Engine.Inspection;

namespace Engine.Control;

/// <summary>Finds where a step goes on when its method ends with no caller of the user's to return to.</summary>
/// <param name="arrived">Called with the thread that takes the step over.</param>
internal sealed class Handover(Debuggee debuggee, Tripwires tripwires, Handles handles, Action<CorThread> arrived)
{
    private readonly List<CorStepper> steppers = [];

    public bool Has(CorStepper stepper) => steppers.Exists(own => own.Pointer == stepper.Pointer);

    /// <summary>Waits for the user's method that awaits the task or async iterator. False if none does.</summary>
    public bool TryAwaiterOf(Remote? awaited)
    {
        if (awaited is null
            || Tasks.AwaitersOf(awaited).FirstOrDefault(each => each.Type.IsUserCode) is not { } machine)
        {
            return false;
        }
        new AsyncCall(machine.Type.Declared.Methods("MoveNext").First().Method, machine, tripwires, handles)
            .OnResume(arrived);
        return true;
    }

    /// <summary>The task whose delegate the thread runs, as for Task.Run.</summary>
    public Remote? TaskOn(CorThread thread)
    {
        TargetType type = debuggee.Types.Core("Threading.Tasks.Task");
        Field? current = type.Declared.Fields.Find(field => field.RawName == "t_currentTask");
        try
        {
            return current is null ? null : StaticFields.Read(current, debuggee, thread).Read() as Remote;
        }
        catch (DebuggerException)
        {
            // The thread has never run a task.
            return null;
        }
    }

    /// <summary>Waits for any of the user's code to go on: on another thread, or after an await.</summary>
    public void ToAnyCode(CorThread leaving)
    {
        foreach (CorThread thread in debuggee.Threads.Values.Where(each => each.Id != leaving.Id))
        {
            List<LiveFrame> stack = [.. LiveFrame.StackOf(debuggee, thread)];
            if (!stack.Exists(frame => frame.IsUserCode) || debuggee.StuckThreads.ContainsKey(thread.Id)) continue;
            steppers.Add(thread.CreateStepper());
            if (stack[0].IsUserCode) steppers[^1].StepRanges(false, [stack[0].Offset, stack[0].Offset + 1]);
            else steppers[^1].StepOut();
        }
        foreach (Method method in debuggee.Modules.WithSymbols.Where(each => each.IsUserCode)
            .SelectMany(each => each.Methods))
        {
            // One that has no code yet has no call that is suspended.
            if (method.Awaits() is [_, ..] awaits && method.Function.HasNativeCode)
            {
                awaits.ForEach(point => tripwires.Set(method, point.ResumeOffset, arrived));
            }
        }
    }

    public void Clear()
    {
        steppers.ForEach(stepper => stepper.Deactivate());
        steppers.Clear();
    }
}
