using Engine.Control;
using Engine.Inspection;

namespace Engine.Expressions;

/// <summary>Calls methods and makes objects in the program, on one thread and within one deadline.</summary>
internal sealed class Invoker(Debuggee debuggee, Evaluations evaluations, CorThread thread, int timeout)
{
    private long deadline = Environment.TickCount64 + timeout;

    /// <summary>Whether other threads may run when the code waits, perhaps for one of them.</summary>
    public bool MayWakeOthers { get; init; }

    /// <summary>No client waits for the answer, so the time to compile need not count.</summary>
    public bool HasOwnDeadline { get; init; }

    /// <summary>The interpreter is to give up wherever the compiler might decide otherwise.</summary>
    public bool IsStrict { get; set; }

    /// <summary>How many methods have been called.</summary>
    public int Calls { get; private set; }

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

    public T OffTheClock<T>(Func<T> work)
    {
        long start = Environment.TickCount64;
        T result = work();
        if (HasOwnDeadline) deadline += Environment.TickCount64 - start;
        return result;
    }

    /// <summary>Gives up, if strict, unless the interpreter is sure of what C# would do.</summary>
    public void RequireSure(Func<bool> isSure)
    {
        if (IsStrict && !isSure()) throw new DebuggerException("The meaning depends on declared types");
    }

    /// <summary>Fails if the thread cannot run code. One that has stopped in a Debug build's code always can.</summary>
    public void RequireRunnable()
    {
        evaluations.RequireFree(thread);
        LiveFrame? top = LiveFrame.StackOf(debuggee, thread).FirstOrDefault();
        if (top is not { IsUserCode: true, Method.Module.RunsOptimized: false }) Materialize(new Constant(""));
    }

    /// <summary>The arguments must suit the parameters, as <see cref="Overloads"/> sees to.</summary>
    public Value Call(Callable callable, Value? receiver, IReadOnlyList<Value> arguments)
    {
        RequireSure(() => !arguments.Append(receiver).Any(each => each is Remote { Type.IsRefLike: true })
            && (Primitives.Has(callable.ReturnType.FullName) || callable.ReturnType.FullName == "System.String"
                || debuggee.Types.Find(callable.ReturnType) is not { IsRefLike: true }));
        Calls++;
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
        if (result is not Remote { Slot: var handle }) return result;
        TypeName[] typeArguments = callable.Owner.Name.ArgumentsAs((receiver as Remote)?.Declared);
        return new Remote(
            debuggee, () => handle, () => callable.Method.ParameterType(0, typeArguments)) { IsTemporary = true };
    }

    public Value Construct(Callable constructor, IReadOnlyList<Value> arguments)
    {
        RequireSure(() => !constructor.Owner.IsRefLike);
        Calls++;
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

    /// <summary>
    /// As ToString gives it, in the program's culture. Unless strict, a number is in the invariant one.
    /// </summary>
    public string ToText(Value value) => value.Read() switch
    {
        Constant { EnumType: { } type, Data: { } number } => Enums.NameOf(type, number).Replace(" |", ","),
        Constant { Data: float or double or decimal } number when IsStrict =>
            ToText(new Members(this).Call(number, nameof(ToString), [])),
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
                return () => NewPrimitive(Enum.Parse<ElementType>(data.GetType().Name), data);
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
        throw new EvaluationFailure($"threw {value.Type.FullName}{message}");
    }
}
