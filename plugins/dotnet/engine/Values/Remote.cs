using System.Runtime.InteropServices;

namespace Engine.Values;

/// <summary>
/// A value in the program. An evaluation spoils what ICorDebug gave out, so this knows how to find it again.
/// </summary>
internal sealed class Remote(Debuggee debuggee, Func<CorValue> find, Func<TypeName?>? declared = null) : Value
{
    // A string is its type's pointer, its length, and its characters.
    private const int StringLengthOffset = 8, StringCharactersOffset = 12;

    private CorValue? slot, content;
    private TargetType? type;
    private int epoch = -1;

    public Debuggee Debuggee => debuggee;

    /// <summary>What a call has returned, or a part of that if it is a struct. A change to it would be lost.</summary>
    public bool IsTemporary { get; init; }

    /// <summary>The object or struct that it is a field of.</summary>
    private Remote? Parent { get; init; }

    /// <summary>Set on a copy that stands for a value of another type, such as a span or a query.</summary>
    public string? Label { get; private init; }

    /// <summary>Its type in the source, where metadata says.</summary>
    public TypeName? Declared => declared?.Invoke();

    /// <summary>Whether its type in the source is the one that it is read as.</summary>
    public bool IsExact =>
        !Type.IsNullable && (Declared is not { } known || (known.Alias is null && $"{known}" == $"{Type.Name}"));

    /// <summary>The variable itself, which for a class is the reference.</summary>
    public CorValue Slot
    {
        get
        {
            if (epoch == debuggee.Epoch) return slot!;
            CorValue found = find();
            (slot, content, type, epoch) =
                (found.Kind == ElementType.ByRef ? found.Dereference() : found, null, null, debuggee.Epoch);
            return slot;
        }
    }

    /// <summary>Whether the variable holds a reference to an object, or null.</summary>
    public bool IsReference =>
        Slot.Kind is not (ElementType.Pointer or ElementType.FunctionPointer) && Slot.IsReference;

    public bool IsNull => IsReference && Slot.Target == 0;

    /// <summary>The object or the struct, past any reference and box.</summary>
    public CorValue Content
    {
        get
        {
            CorValue current = Slot;
            if (content is not null) return content;
            if (!IsReference) return content = current;
            if (IsNull) throw new DebuggerException($"the {TypeText} is null");
            CorValue target = current.Dereference();
            return content = target.IsBox ? target.Unbox() : target;
        }
    }

    /// <summary>The type at run time. For a null, the variable's.</summary>
    public TargetType Type
    {
        get
        {
            CorValue current = Slot;
            // To dereference a string would copy all of it.
            return type ??= debuggee.Types.Of(
                (current.Kind == ElementType.String || IsNull ? current : Content).ExactType);
        }
    }

    /// <summary>
    /// What may be assigned to it. Where metadata does not say, that is the type of what it holds now.
    /// </summary>
    public TypeName DeclaredType =>
        IsReference && Declared is { } known && known != TypeName.Unsupported ? known : Type.Name;

    public override string TypeText =>
        Label ?? (Type.DisplayName.Contains('(') ? TypeDisplay.Of(Type, Declared) : Type.DisplayName);

    public bool IsString => Type.FullName == "System.String" && !IsNull;

    public int StringLength =>
        BitConverter.ToInt32(debuggee.Process.Read(Slot.Target + StringLengthOffset, sizeof(int)));

    public static Remote Of(Debuggee debuggee, CorValue handle) => new(debuggee, () => handle);

    /// <summary>The object at that address, which is held until the stop ends.</summary>
    public static Remote At(Debuggee debuggee, ulong address) =>
        Of(debuggee, debuggee.StopHandles.Keep(debuggee.Process.ObjectAt(address).CreateHandle(isWeak: false)));

    /// <summary>The same variable, under another declared type.</summary>
    public Remote As(TypeName other, string? label = null) =>
        new(debuggee, find, () => other) { Parent = Parent, IsTemporary = IsTemporary, Label = label };

    /// <summary>
    /// Where it lies, in terms that a garbage collection leaves true: at an offset in an object's fields, or from where
    /// a reference on the stack points, or else from address zero.
    /// </summary>
    public (Remote? Owner, ulong Reference, ulong Offset) Locate(ulong? address = null)
    {
        ulong at = address ?? Slot.Address;
        if (Parent is { IsReference: true }) return (Parent, 0, at - Parent.Slot.Target - sizeof(long));
        return Parent?.Locate(at) ?? (find() is { Kind: ElementType.ByRef } root
            ? (null, root.Address, at - root.Target)
            : (null, 0, at));
    }

    public string ReadString(int start = 0, int maxLength = int.MaxValue)
    {
        int length = Math.Min(maxLength, StringLength - start);
        byte[] bytes = debuggee.Process.Read(
            Slot.Target + StringCharactersOffset + (ulong)start * sizeof(char), length * sizeof(char));
        return new string(MemoryMarshal.Cast<byte, char>(bytes));
    }

    public override Value Read()
    {
        if (IsNull) return Constant.Null;
        if (Type.IsNullable)
        {
            return this["hasValue"].Read() is Constant { Data: true } ? this["value"].Read() : Constant.Null;
        }
        if (Type.IsEnum) return new Constant(Primitives.Decode(Enums.UnderlyingType(Type), Content.Bytes), Type);
        return Primitives.Has(Type.FullName) ? new Constant(Primitives.Decode(Type.FullName, Content.Bytes)) : this;
    }

    /// <summary>An instance field, by its name in metadata.</summary>
    public Remote this[string name] =>
        FieldNamed(name) ?? throw new DebuggerException($"this runtime's {TypeText} has no field {name}");

    public Remote? FieldNamed(string name) =>
        Type.Fields.FirstOrDefault(field => field.RawName == name && !field.IsStatic) is { } found
            ? Field(found)
            : null;

    public Remote Field(Field field) =>
        new(debuggee, () => Content.Field(field.Owner.Class, field.Token), () =>
            field.TypeIn(field.Owner.Arguments is [] ? null : Declared))
        {
            Parent = this,
            IsTemporary = IsTemporary && Type.IsValueType
        };

    public Remote Element(int position) =>
        new(debuggee, () => Content.ElementAt(position), () => Type.Name.ArgumentsAs(Declared)[0]);

    /// <summary>A tuple's elements, under the names that the source gives them. None for any other value.</summary>
    public IEnumerable<Variable> TupleElements()
    {
        if (!Type.FullName.StartsWith("System.ValueTuple`", StringComparison.Ordinal)) yield break;
        string?[] names = (Declared?.FullName == Type.FullName ? Declared.ElementNames : null) ?? [];
        Remote part = this;
        for (int index = 0; index < Type.Name.Elements.Length; index++)
        {
            if (index > 0 && index % 7 == 0) part = part["Rest"];
            yield return new(names.ElementAtOrDefault(index) ?? $"Item{index + 1}", part[$"Item{index % 7 + 1}"]);
        }
    }

    public int ToInt() => Convert.ToInt32(((Constant)Read()).Data);

    /// <summary>What remains true of this value once its frame is gone. A struct leaves only its preview.</summary>
    public Value Outlast(Handles handles)
    {
        try
        {
            if (Read() is not Remote remote) return Read();
            return remote.IsReference
                ? Of(debuggee, handles.Keep(remote.Slot.Dereference().CreateHandle(handles.AreWeak)))
                : new Description(Preview.Of(remote).Text, TypeText);
        }
        catch (DebuggerException failure)
        {
            return Description.Of(failure);
        }
    }
}
