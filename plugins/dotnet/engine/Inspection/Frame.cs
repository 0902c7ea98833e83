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

    /// <summary>Those of the method's class, then its own.</summary>
    public virtual TargetType[] TypeArguments => Owner?.Arguments ?? [];

    /// <summary>The type arguments, under the names that the source has for them.</summary>
    public TypeName[] TypeParameters => method is not { IsGeneric: true } ? [] :
    [
        .. TypeArguments.Zip(method.GenericParameters, (type, parameter) =>
            type.Name with { Alias = method.Module.Metadata.GetString(parameter.Name) }),
    ];

    /// <summary>Of the owner or a type around it, as the source has it.</summary>
    public TypeName NameOf(TargetType type) => new(type.FullName, TypeParameters[..type.Arguments.Length]);

    /// <summary>`this`, the arguments, and the locals that are in scope.</summary>
    public virtual List<Variable> Variables() => Read()?.InOrder() ?? [];

    /// <summary>The objects and structs that hold its captured variables.</summary>
    public List<Remote> Closures() => Read()?.Closures ?? [];

    protected virtual FrameVariables? Read() => null;
}

internal sealed class LiveFrame(Debuggee debuggee, CorThread thread, int depth, CorFrame found)
    : Frame(thread.Id, debuggee.Modules.Find(found.Function), found.Offset)
{
    private CorFrame current = found;
    private int epoch = debuggee.Epoch;
    private TargetType[]? typeArguments;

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
            int arity = Method.ClassArity;
            return debuggee.Types.Of(module, type, arity == 0 ? [] : TypeArguments.Take(arity));
        }
    }

    public override TargetType[] TypeArguments => typeArguments ??=
        Method is { IsGeneric: true } ? [.. Cor.TypeArguments.Select(debuggee.Types.Of)] : [];

    /// <summary>Innermost first, and read only as far as it is asked for.</summary>
    public static IEnumerable<LiveFrame> StackOf(Debuggee debuggee, CorThread thread) =>
        debuggee.Walk(thread).Select((frame, depth) => new LiveFrame(debuggee, thread, depth, frame));

    public Remote Argument(int index) => new(debuggee, () => Cor.Argument(index), () =>
        Method is { IsStatic: false } && index == 0 ? NameOf(Owner!)
            : Method?.ParameterType(Method.IsStatic ? index + 1 : index, TypeParameters));

    public Remote Local(int index, LocalVariableHandle? named = null) => new(debuggee, () => Cor.Local(index), () =>
        Method?.LocalType(index, TypeParameters) is { } type && named is { } local ? type.As(Method.Module, local)
            : null);

    protected override FrameVariables? Read() => Method is null ? null : new FrameVariables(Method, Offset).Read(this);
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

    protected override FrameVariables Read() =>
        new FrameVariables(Method!, Offset).Read(machine.As(NameOf(machine.Type)));
}

/// <summary>A frame that an exception has unwound since, with its variables as they were.</summary>
internal sealed class RecordedFrame(LiveFrame live, Handles handles) : Frame(live.ThreadId, live.Method, live.Offset)
{
    private readonly List<Variable> variables =
        live.Variables()
            .ConvertAll(variable =>
                variable.Value is Remote remote
                    ? variable with { Value = remote.Outlast(handles), Origin = remote }
                    : variable);

    public override TargetType[] TypeArguments { get; } = live.TypeArguments;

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
