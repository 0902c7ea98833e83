using Engine.Control;

namespace Engine.Expressions;

/// <summary>Calls methods and makes objects in the program, on one thread and within one deadline.</summary>
internal sealed class Invoker(Debuggee debuggee, Evaluations evaluations, CorThread thread, int timeout)
{
    private readonly long deadline = Environment.TickCount64 + timeout;

    /// <summary>Whether other threads may run when the code waits, perhaps for one of them.</summary>
    public bool MayWakeOthers { get; init; }

    public Debuggee Debuggee => debuggee;

    public CorThread Thread => thread;

    /// <summary>For work in the engine that may be long.</summary>
    public void CheckDeadline()
    {
        if (Environment.TickCount64 > deadline)
        {
            throw new EvaluationTimeout("The evaluation timed out") { Advice = Evaluations.MoreTime };
        }
    }

    /// <summary>The arguments must suit the parameters, as <see cref="Overloads"/> sees to.</summary>
    public Value Call(Callable callable, Value? receiver, IReadOnlyList<Value> arguments)
    {
        // Making an argument can run the program, so all are made before any is looked at.
        List<Func<CorValue>> values =
            [.. arguments.Select((argument, index) => Pass(argument, callable.Parameters[index]))];
        if (receiver is not null)
        {
            // A struct goes by its address, so that the method can change it. The runtime takes a primitive only in a
            // box.
            bool isStruct = callable.Owner.IsValueType && receiver.Read() is Remote;
            Remote self = isStruct ? (Remote)receiver.Read() : ToReference(receiver);
            values.Insert(0, () => isStruct ? self.Content : self.Slot);
        }
        Value result = Run(eval =>
            eval.CallFunction(
                callable.Method.Function, TypeArgumentsOf(callable.Owner), values.Select(value => value())));
        return result is Remote returned ? Remote.Of(debuggee, returned.Slot, isTemporary: true) : result;
    }

    public Value Construct(Callable constructor, IReadOnlyList<Value> arguments)
    {
        List<Func<CorValue>> values =
            [.. arguments.Select((argument, index) => Pass(argument, constructor.Parameters[index]))];
        return Run(eval =>
            eval.NewObject(
                constructor.Method.Function, TypeArgumentsOf(constructor.Owner), values.Select(value => value())));
    }

    /// <summary>The value as it would be in the program. A number becomes a box.</summary>
    public Remote Materialize(Value value) => value switch
    {
        Remote remote => remote,
        Constant { Data: string text } => (Remote)Run(eval => eval.NewString(text)),
        Constant { Data: { } data } => Box(debuggee.Types.Of(value)!, Primitives.Encode(data)),
        Constant => throw new DebuggerException("The value is null"),
        _ => throw new DebuggerException($"A {value.TypeText} that the debugger made does not exist in the program"),
    };

    /// <summary>A reference to the value, which for a struct is to a copy.</summary>
    public Remote ToReference(Value value) =>
        Materialize(value) is var remote && remote.IsReference ? remote : Box(remote.Type, remote.Content.Bytes);

    public Remote Blank(TargetType type) => (Remote)Run(eval => eval.NewBlankObject(type.Class, TypeArgumentsOf(type)));

    /// <summary>As ToString gives it, in the program's culture unless it is a number.</summary>
    public string ToText(Value value) => value.Read() switch
    {
        Constant { EnumType: { } type, Data: { } number } => Enums.NameOf(type, number).Replace(" |", ","),
        Constant constant => constant.Data?.ToString() ?? "",
        Remote { IsString: true } text => text.ReadString(),
        Remote other =>
            ToText(Call(other.Type.Methods(nameof(ToString)).First(method => method.Parameters is []), other, [])),
        var other => Preview.Of(other).Text,
    };

    private static IEnumerable<CorType> TypeArgumentsOf(TargetType type) =>
        type.Arguments.Select(argument => argument.Cor);

    private Remote Box(TargetType type, byte[] content)
    {
        Remote box = Blank(type);
        box.Content.Bytes = content;
        debuggee.ForgetReads();
        return box;
    }

    private Func<CorValue> Pass(Value argument, TypeName parameter)
    {
        Value read = argument.Read();
        if (parameter.FullName == "System.Nullable`1")
        {
            Remote holder = BlankNullable(parameter);
            new Storage(this).Write(holder, read);
            return () => holder.Content;
        }
        if (read is Constant { Data: null }) return () => thread.CreateEval().CreateValue(ElementType.Class);
        if (read is Constant { Data: { } data, EnumType: null } && Primitives.Has(parameter.FullName))
        {
            data = Numbers.Convert(data, parameter.FullName);
            if (data is not decimal)
            {
                return () => NewPrimitive(Enum.Parse<ElementType>(parameter.FullName["System.".Length..]), data);
            }
            read = new Constant(data);
        }
        Remote remote = Materialize(read);
        if (remote.Type.IsValueType && remote.Type.FullName == parameter.FullName) return () => remote.Content;
        Remote reference = ToReference(remote);
        return () => reference.Slot;
    }

    /// <summary>The runtime never boxes a nullable, so it is made as the field of a tuple.</summary>
    private Remote BlankNullable(TypeName type) =>
        Blank(
            debuggee.Types.Find(new TypeName("System.ValueTuple`1", type))
                ?? throw new DebuggerException($"The type {type} is not loaded"))["Item1"];

    private CorValue NewPrimitive(ElementType kind, object data)
    {
        CorValue value = thread.CreateEval().CreateValue(kind);
        value.Bytes = Primitives.Encode(data);
        return value;
    }

    private Value Run(Action<CorEval> setUp)
    {
        CheckDeadline();
        var (result, threw) = evaluations.Run(thread, deadline, MayWakeOthers, setUp);
        if (result is null) return new Description("void");
        Remote value = Remote.Of(debuggee, result);
        if (!threw) return result.IsHandle ? value : value.Outlast(debuggee.StopHandles);
        string message = value["_message"] is { IsString: true } text ? $": {text.ReadString(0, 1000)}" : "";
        throw new DebuggerException($"threw {value.Type.FullName}{message}");
    }
}
