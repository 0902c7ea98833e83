namespace Engine.Values;

/// <summary>A static field that has no value, as its type's static constructor is still to run.</summary>
internal sealed class NotInitialized(bool isCertain = true)
    : DebuggerException(isCertain ? "not initialized yet" : "may not be initialized yet")
{
    public bool IsCertain => isCertain;
}

/// <summary>Reads static fields. Until a static constructor has run, its type's storage holds only zeros.</summary>
internal static class StaticFields
{
    /// <summary>The thread matters for a thread-static field.</summary>
    public static Value Read(Field field, Debuggee debuggee, CorThread thread)
    {
        Method? constructor = field.Owner.Declared.Methods(".cctor").FirstOrDefault()?.Method;
        Remote storage = StorageOf(field);
        if (constructor is null) return IsAllocated(storage) ? storage : DefaultOf(field, debuggee.Types);

        // The runtime prepares a method's code just before it first runs. All instances of a generic type may share
        // that code, so there only a value tells that this one has had its turn.
        bool hasCode = constructor.Function.HasNativeCode;
        if (hasCode && field.Owner.Arguments.Length == 0) return storage;
        IEnumerable<Field> statics = field.Owner.Declared.Fields.Where(each => each.IsStatic && !each.IsConstant);
        if (statics.Select(StorageOf).Any(each => IsAllocated(each) && !IsZero(each))) return storage;
        throw new NotInitialized(isCertain: !hasCode || !IsAllocated(storage));

        Remote StorageOf(Field each) =>
            new(debuggee, () => each.Owner.Cor.StaticField(each.Token, thread.Walk().First()), () => each.Type);
    }

    private static bool IsAllocated(Remote storage)
    {
        try
        {
            return storage.Slot.Address != 0;
        }
        catch (CorException error) when (error.Code is Status.ClassNotLoaded or Status.StaticNotAvailable)
        {
            return false;
        }
    }

    /// <summary>A static struct lives in a box, which is there before it is initialized.</summary>
    private static bool IsZero(Remote storage) =>
        storage.IsNull
        || (storage.Type.IsValueType && storage.DeclaredType.FullName == storage.Type.FullName
            && Array.TrueForAll(storage.Content.Bytes, each => each == 0));

    private static Constant DefaultOf(Field field, TypeCatalog types)
    {
        byte[] zeros = new byte[sizeof(decimal)];
        if (Primitives.Has(field.Type.FullName)) return new Constant(Primitives.Decode(field.Type.FullName, zeros));
        return types.Find(field.Type) switch
        {
            { IsEnum: true } type => new Constant(Primitives.Decode(Enums.UnderlyingType(type), zeros), type),
            { IsValueType: false } or { IsNullable: true } => Constant.Null,
            _ when field.Type.FullName.StartsWith('[') => Constant.Null,
            _ => throw new NotInitialized(),
        };
    }
}
