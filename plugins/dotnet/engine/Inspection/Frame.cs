namespace Engine.Inspection;

/// <summary>A call on a thread's stack. Its method is null in code that was made at run time.</summary>
internal abstract class Frame(int threadId, Method? method, int offset)
{
    public int ThreadId => threadId;

    public Method? Method => method;

    public int Offset => offset;

    public bool IsUserCode => method is { Module.IsUserCode: true, Points.Count: > 0 };

    /// <summary>The type that declares the method.</summary>
    public abstract TargetType? Owner { get; }

    /// <summary>`this`, the arguments, and the locals that are in scope.</summary>
    public abstract List<Variable> Variables();
}

internal sealed class LiveFrame(Debuggee debuggee, CorThread thread, int depth, CorFrame found)
    : Frame(thread.Id, debuggee.Modules.Find(found.Function), found.Offset)
{
    private CorFrame current = found;
    private int epoch = debuggee.Epoch;

    public Debuggee Debuggee => debuggee;

    public CorFrame Cor
    {
        get
        {
            if (epoch == debuggee.Epoch) return current;
            current = debuggee.Walk(thread).ElementAtOrDefault(depth) is { } again
                && debuggee.Modules.Find(again.Function) == Method
                ? again
                : throw new DebuggerException("the thread has left this frame during an evaluation");
            epoch = debuggee.Epoch;
            return current;
        }
    }

    public override TargetType? Owner
    {
        get
        {
            if (Method is not { Module: var module }) return null;
            TypeDefinitionHandle type = Method.Definition.GetDeclaringType();
            int arity = module.Metadata.GetTypeDefinition(type).GetGenericParameters().Count;
            return debuggee.Types.Of(
                module, type, arity == 0 ? [] : Cor.TypeArguments.Take(arity).Select(debuggee.Types.Of));
        }
    }

    /// <summary>Innermost first, and read only as far as it is asked for.</summary>
    public static IEnumerable<LiveFrame> StackOf(Debuggee debuggee, CorThread thread) =>
        debuggee.Walk(thread).Select((frame, depth) => new LiveFrame(debuggee, thread, depth, frame));

    public Remote Argument(int index) => new(debuggee, () => Cor.Argument(index), () =>
        Method?.Definition.DecodeSignature(
            Signatures.Decoder,
            Owner!.Name.Arguments).ParameterTypes.ElementAtOrDefault(Method.IsStatic ? index : index - 1));

    public Remote Local(int index) =>
        new(debuggee, () => Cor.Local(index), () => Method?.LocalType(index, Owner!.Name.Arguments));

    public override List<Variable> Variables() => Method is null ? [] : new FrameVariables(Method, Offset).Read(this);
}

/// <summary>
/// An async method that waits for another. It is on no thread's stack, and lives in its state machine.
/// </summary>
internal sealed class AwaitingFrame(
    int threadId, Remote machine, Method method, int offset) : Frame(threadId, method, offset)
{
    public override TargetType? Owner => machine.Type;

    /// <summary>Of the state machines, those that are suspended now.</summary>
    public static IEnumerable<Frame> Of(IEnumerable<Remote> machines, int threadId) =>
        from machine in machines
        let method = machine.Type.Declared.Methods("MoveNext").FirstOrDefault()?.Method
        // The state is the number of the await that it waits at, and negative while it runs.
        let state = machine["<>1__state"].ToInt()
        where method is not null && state >= 0
        select new AwaitingFrame(
            threadId, machine, method, method.Awaits().ElementAtOrDefault(state)?.YieldOffset ?? 0);

    public override List<Variable> Variables() => new FrameVariables(Method!, Offset).Read(machine);
}

/// <summary>A frame that an exception has unwound since, with its variables as they were.</summary>
internal sealed class RecordedFrame(LiveFrame live, Handles handles) : Frame(live.ThreadId, live.Method, live.Offset)
{
    private readonly List<Variable> variables =
        live.Variables()
            .ConvertAll(variable =>
                variable.Value is Remote remote ? variable with { Value = remote.Outlast(handles) } : variable);

    public override TargetType? Owner { get; } = live.Owner;

    public override List<Variable> Variables() =>
        variables.ConvertAll(variable => variable with { Value = Hold(variable.Value) });

    /// <summary>The record's handles are weak, and a variable that was null is a constant.</summary>
    private Value Hold(Value recorded) => recorded switch
    {
        Remote { IsNull: true } => new Description("<garbage-collected since>"),
        Remote alive => alive.Outlast(alive.Debuggee.StopHandles),
        _ => recorded,
    };
}
