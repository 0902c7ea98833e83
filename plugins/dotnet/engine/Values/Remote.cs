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
        IsReference && declared?.Invoke() is { } known && known != TypeName.Unsupported ? known : Type.Name;

    public override string TypeText => Type.DisplayName;

    public bool IsString => Type.FullName == "System.String" && !IsNull;

    public int StringLength =>
        BitConverter.ToInt32(debuggee.Process.Read(Slot.Target + StringLengthOffset, sizeof(int)));

    public static Remote Of(Debuggee debuggee, CorValue handle, bool isTemporary = false) =>
        new(debuggee, () => handle) { IsTemporary = isTemporary };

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
        new(debuggee, () => Content.Field(field.Owner.Class, field.Token), () => field.Type)
        {
            IsTemporary = IsTemporary && Type.IsValueType
        };

    public Remote Element(int position) =>
        new(debuggee, () => Content.ElementAt(position), () => Type.Arguments[0].Name);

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
