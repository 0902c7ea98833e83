namespace Engine.Expressions;

/// <summary>Reads, writes and calls the members of a value or of a type.</summary>
internal sealed class Members(Invoker invoker)
{
    private TypeCatalog Types => invoker.Debuggee.Types;

    /// <summary>Null if there is no such member.</summary>
    public Value? Find(Value owner, string name)
    {
        if (ReadWithoutCode(owner, name) is { } known) return known;
        if (TypeOf(owner) is not { } type) return null;
        Value? receiver = ReceiverOf(owner);
        return Lookup(type, name, receiver) switch
        {
            Field field => ReadForExpression(field, receiver),
            Property { BackingField: { } field } => ReadForExpression(field, receiver),
            Property { Getter: { CanBeCalled: true } getter } =>
                invoker.Call(getter, getter.Method.IsStatic ? null : receiver, []),
            Property =>
                throw new DebuggerException($"{name} gives a span or a reference, which an evaluation cannot return"),
            _ => receiver is null ? Nested(type, name) : null,
        };
    }

    public Value Get(Value owner, string name) => Find(owner, name) ?? throw (
        Operators.IsNull(owner) ? new EvaluationFailure($"Cannot read {name} of null") : Missing(owner, name));

    public Value Read(Field field, Value? receiver)
    {
        if (field.IsConstant)
        {
            TargetType? enumType = Types.Find(field.Type) is { IsEnum: true } type ? type : null;
            return new Constant(field.ConstantValue, enumType) { IsLiteral = true };
        }
        if (!field.IsStatic) return invoker.Materialize(receiver!).Field(field);
        return StaticFields.Read(field, invoker.Debuggee, invoker.Thread);
    }

    /// <summary>
    /// As <see cref="Read"/>, for an expression. That may have a type initialized, unless it has a static constructor
    /// of the user's, whose time the language fixes.
    /// </summary>
    private Value ReadForExpression(Field field, Value? receiver)
    {
        try
        {
            return Read(field, receiver);
        }
        catch (NotInitialized) when (!field.Owner.IsUserCode
            || field.Owner.Definition.Attributes.HasFlag(System.Reflection.TypeAttributes.BeforeFieldInit))
        {
            // The compiled expression will do it.
            invoker.RequireSure(() => field.Owner is { IsUserCode: false, Arguments: [] });
            if (field.Owner is not { IsUserCode: false, Arguments: [] })
            {
                throw NoValueYet(field, "is not initialized yet");
            }
            Initialize(field.Owner);
            return Read(field, receiver);
        }
        catch (NotInitialized failure)
        {
            throw NoValueYet(field, failure.IsCertain ? "is not initialized yet" : failure.Message);
        }
    }

    private static EvaluationFailure NoValueYet(Field field, string state) =>
        new($"{field.Owner.DisplayName}.{field.Name} has no value, as its type {state}")
        {
            Advice = "Run to where the program has used it."
        };

    private void Initialize(TargetType type)
    {
        string name = $"{type.ReflectionName}, {type.Module!.AssemblyName}";
        Value found = Call(new StaticMembers(Types.Core(nameof(Type))), nameof(Type.GetType), [new Constant(name)]);
        var helpers = new StaticMembers(Types.Find(new TypeName("System.Runtime.CompilerServices.RuntimeHelpers"))!);
        Call(helpers, "RunClassConstructor", [Get(found, nameof(Type.TypeHandle))]);
    }

    /// <summary>False if there is no such member.</summary>
    public bool TrySet(Value owner, string name, Value value)
    {
        Value? receiver = ReceiverOf(owner);
        object? member = TypeOf(owner) is { } type ? Lookup(type, name, receiver) : null;
        if (member is not null && receiver is Remote { IsTemporary: true, Type.IsValueType: true })
        {
            throw new EvaluationFailure(
                $"{name} is part of a copy of a struct, which a getter or a method has returned")
            {
                Advice = "Assign the whole struct."
            };
        }
        if ((member as Field ?? (member as Property)?.BackingField) is { IsConstant: false } field)
        {
            if (field is { IsStatic: true, IsReadOnly: true, Owner.Module.IsOptimized: true })
            {
                throw new EvaluationFailure(
                    $"{name} is static and read-only, so optimized code has its value built in");
            }
            Remote place = ReadForExpression(field, receiver) as Remote
                ?? throw NoValueYet(field, "is not initialized yet");
            new Storage(invoker).Write(place, value);
        }
        else if (member is Property { Setter: { } setter }) Call(owner, setter.Method.Name, [value]);
        else if (member is not null) throw new DebuggerException($"{name} is read-only");
        return member is not null;
    }

    public IEnumerable<Callable> Methods(Value owner, string name) =>
        TypeOf(owner)?.Methods(name).Where(method => method.Method.IsStatic || owner is not StaticMembers) ?? [];

    /// <summary>Null if no method of that name suits the arguments.</summary>
    public Value? TryCall(Value owner, string name, IReadOnlyList<Value> arguments)
    {
        if (name == "GetValueOrDefault" && owner is Remote { Type.IsNullable: true } nullable)
        {
            return Operators.IsNull(nullable) && arguments is [var otherwise] ? otherwise : nullable["value"].Read();
        }
        if (Overloads.Choose(Methods(owner, name), arguments, Types) is not var (method, all)) return null;
        // An extension method of the declared type comes before a method that only the object's own type has.
        invoker.RequireSure(() => Overloads.IsSure(method, Methods(owner, name), arguments, Types)
            && method.Owner.FullName != "System.Linq.Enumerable"
            && (method.Method.IsVirtual || owner is not Remote { IsExact: false } remote
                || DeclaredClassOf(remote)?.DerivesFrom(method.Owner.FullName) is true));
        return invoker.Call(method, method.Method.IsStatic ? null : ReceiverOf(owner), all);
    }

    public Value Call(Value owner, string name, IReadOnlyList<Value> arguments) =>
        TryCall(owner, name, arguments) ?? throw NoOverload(owner, name, arguments);

    public Value Construct(TargetType type, IReadOnlyList<Value> arguments)
    {
        if (Overloads.Choose(type.Declared.Methods(".ctor"), arguments, Types) is var (constructor, all))
        {
            invoker.RequireSure(() => Overloads.IsSure(constructor, type.Declared.Methods(".ctor"), arguments, Types));
            return invoker.Construct(constructor, all);
        }
        return type.IsValueType && arguments.Count == 0
            ? invoker.Blank(type)
            : throw Unsuited($"constructor of {type.DisplayName}", arguments);
    }

    public Value GetItem(Value owner, IReadOnlyList<Value> indexes)
    {
        Value read = owner.Read();
        if (read is Constant { Data: string literal } && indexes is [var place])
        {
            return new Constant(literal[Position(place, literal.Length)]);
        }
        if (read is Remote { IsString: true } text && indexes is [var at])
        {
            return new Constant(text.ReadString(Position(at, text.StringLength), 1)[0]);
        }
        if (!IsReadByPosition(read) || Collections.ItemsOf(read) is not { } items)
        {
            return Call(owner, "get_Item", indexes);
        }
        int[] dimensions = items.Dimensions ?? [items.Count];
        if (indexes.Count != dimensions.Length)
        {
            throw new DebuggerException($"A {read.TypeText} takes {dimensions.Length} index(es)");
        }
        int flat = 0;
        foreach (var (index, length) in indexes.Zip(dimensions)) flat = flat * length + Position(index, length);
        return items.From(flat).First() is not Unevaluated and var item
            ? item
            : throw new DebuggerException("Only the program can read a struct in a span");
    }

    public void SetItem(Value owner, IReadOnlyList<Value> indexes, Value value)
    {
        if (owner.Read() is Remote array && IsReadByPosition(array) && GetItem(array, indexes) is Remote element)
        {
            new Storage(invoker).Write(element, value);
        }
        else Call(owner, "set_Item", [.. indexes, value]);
    }

    public DebuggerException Missing(Value owner, string name) =>
        new(
            owner.Read() is Constant { Data: null }
                ? $"Cannot read {name} of null"
                : $"{owner.TypeText} has no member {name}");

    private DebuggerException NoOverload(Value owner, string name, IReadOnlyList<Value> arguments) =>
        Methods(owner, name).Any()
            ? Unsuited($"overload of {name}", arguments)
            : Missing(owner, name.EndsWith("et_Item", StringComparison.Ordinal) ? "[]" : name);

    private static DebuggerException Unsuited(string what, IReadOnlyList<Value> arguments) => new(
        $"No {what} takes ({string.Join(", ", arguments.Select(argument => argument.TypeText ?? "null"))})");

    public static bool IsReadByPosition(Value read) =>
        read is Sequence or Remote { Type.IsArray: true }
        || (read as Remote)?.Type.FullName
            is "System.Collections.Generic.List`1" or "System.Span`1" or "System.ReadOnlySpan`1";

    private static int Position(Value index, int length)
    {
        if (index.Read() is not Constant { Data: { } data } || !Numbers.IsInteger(data))
        {
            throw new DebuggerException("An index must be an integer");
        }
        long position = (long)Numbers.Convert(data, "System.Int64");
        return position >= 0 && position < length
            ? (int)position
            : throw new EvaluationFailure($"The index {position} is out of range, as the length is {length}");
    }

    /// <summary>
    /// The commonest members, which then work on a thread that cannot run code, and quickly in a condition.
    /// </summary>
    private static Value? ReadWithoutCode(Value owner, string name) => (owner, owner.Read(), name) switch
    {
        (Remote { Type.IsNullable: true }, var read, "HasValue") => new Constant(read is not Constant { Data: null }),
        (Remote { Type.IsNullable: true }, not Constant { Data: null } and var read, "Value") => read,
        (_, Remote tuple, _) when tuple.TupleElements().FirstOrDefault(each => each.Name == name) is { } element =>
            element.Value,
        (_, Pair pair, "Key") => pair.Key,
        (_, Pair pair, "Value") => pair.Value,
        (_, Constant { Data: string text }, "Length") => new Constant(text.Length),
        (_, Remote { IsString: true } text, "Length") => new Constant(text.StringLength),
        (_, Sequence sequence, "Count" or "Length") => new Constant(sequence.ToList().Count),
        (_, Remote { Type.IsUserCode: false } remote, "Count" or "Length")
            when remote.Type.Properties.Any(property => property.Name == name)
                && Collections.ItemsOf(remote) is { } items =>
                new Constant(items.Count),
        _ => null,
    };

    private static Value? ReceiverOf(Value owner) =>
        owner is StaticMembers ? null : owner is Remote { Type.IsNullable: false } ? owner : owner.Read();

    private TargetType? TypeOf(Value owner) => (owner as StaticMembers)?.Type ?? Types.Of(owner);

    private static TargetType? DeclaredClassOf(Remote remote) =>
        remote.Declared is { } declared ? remote.Type.Lineage.Find(type => type.FullName == declared.FullName) : null;

    /// <summary>A subclass's member of the same name does not count where the source has the base class.</summary>
    private static object? Lookup(TargetType type, string name, Value? receiver) =>
        receiver is Remote remote && type.Lineage.Count > 2 && DeclaredClassOf(remote) is { } declared
        && Lookup(declared, name, false) is (Field or Property { Getter.Method.IsVirtual: false }) and var own
            ? own
            : Lookup(type, name, receiver is null);

    /// <summary>
    /// A <see cref="Property"/> or a <see cref="Field"/>, from the most derived type that has the name.
    /// </summary>
    private static object? Lookup(TargetType type, string name, bool onlyStatic)
    {
        foreach (TypeMembers declared in type.Lineage.Select(owner => owner.Declared))
        {
            Property? property = declared.Properties.Find(each => each.Name == name);
            if (property is not null && (!onlyStatic || property.Getter.Method.IsStatic)) return property;
            Field? field = declared.Fields.Find(each => each.Name == name);
            if (field is not null && (!onlyStatic || field.IsStatic)) return field;
        }
        return onlyStatic ? null : type.Properties.FirstOrDefault(each => TypeMembers.AnswersTo(each.Name, name));
    }

    private StaticMembers? Nested(TargetType type, string name) =>
        Types.Find($"{type.FullName}.{name}", type.Arguments, type.FullName) is { } nested
            ? new StaticMembers(nested)
            : null;
}
