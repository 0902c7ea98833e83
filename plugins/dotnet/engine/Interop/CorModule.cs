namespace Engine.Interop;

/// <summary>ICorDebugModule.</summary>
internal sealed unsafe class CorModule(nint pointer) : ComObject(pointer)
{
    private const int MaxPath = 4096;
    private const int JitWithoutOptimizations = 3;
    private static readonly Guid Module2 = new("7FCC5FB5-49C0-41DE-9938-3B88B5B9ADD7");

    /// <summary>Its path, if it came from a file.</summary>
    public string Name
    {
        get
        {
            var name = new char[MaxPath];
            int length;
            fixed (char* buffer = name) Call(6, name.Length, (nint)(&length), (nint)buffer);
            return new string(name, 0, Math.Clamp(length - 1, 0, MaxPath));
        }
    }

    public CorFunction Function(int token) => new(Get(9, token));

    public CorClass Class(int token) => new(Get(11, token));

    /// <summary>Works only while a launched program is loading the module.</summary>
    public bool TryDisableOptimizations() => As(Module2).Try(5, JitWithoutOptimizations) >= 0;

    /// <summary>Fails for optimized code.</summary>
    public bool TryMarkAsUserCode() => As(Module2).Try(3, 1, 0, 0) >= 0;
}

/// <summary>ICorDebugFunction.</summary>
internal sealed class CorFunction(nint pointer) : ComObject(pointer)
{
    private static readonly Guid Function2 = new("EF0C490B-94C3-4E4D-B629-DDC134C532D8");

    public CorModule Module => new(Get(3));

    public int Token => (int)Get(5);

    /// <summary>Whether the runtime has compiled it, or has taken its precompiled code into use.</summary>
    public unsafe bool HasNativeCode
    {
        get
        {
            nint code = 0;
            return Try(7, (nint)(&code)) >= 0 && new Facet(code).Pointer != 0;
        }
    }

    public bool TryMarkAsUserCode(bool isUsers) => As(Function2).Try(3, isUsers ? 1 : 0) >= 0;

    /// <summary>It is active from the start.</summary>
    public CorBreakpoint CreateBreakpoint(int offset) => new(new Facet(Get(6)).Get(7, offset));
}

/// <summary>ICorDebugFunctionBreakpoint.</summary>
internal sealed class CorBreakpoint(nint pointer) : ComObject(pointer)
{
    private static readonly Guid Id = new("CC7BCAE9-8A68-11D2-983C-0000F808342D");

    /// <summary>
    /// A callback brings another interface of the breakpoint than its creation gave. This is the same for both.
    /// </summary>
    public nint Identity => As(Id).Pointer;

    /// <summary>Its module may be gone already.</summary>
    public void Deactivate() => SetActive(false);

    public void SetActive(bool isActive) => Try(3, isActive ? 1 : 0);
}

/// <summary>ICorDebugClass: a type without its type arguments.</summary>
internal sealed unsafe class CorClass(nint pointer) : ComObject(pointer)
{
    private static readonly Guid Class2 = new("B008EA8D-7AB1-43F7-BB20-FBB5A04038AE");

    public CorModule Module => new(Get(3));

    public int Token => (int)Get(4);

    public CorType Instantiate(ElementType kind, IEnumerable<CorType> arguments)
    {
        nint[] types = PointersOf(arguments);
        nint type;
        fixed (nint* first = types) As(Class2).Call(3, (int)kind, types.Length, (nint)first, (nint)(&type));
        return new CorType(type);
    }
}

/// <summary>ICorDebugType.</summary>
internal sealed class CorType(nint pointer) : ComObject(pointer)
{
    private static readonly Guid Type2 = new("E6E91D79-693D-48BC-B417-8284B4F10FB5");

    /// <summary>The first half of its id.</summary>
    public unsafe nint MethodTable
    {
        get
        {
            nint* id = stackalloc nint[2];
            As(Type2).Call(3, (nint)id);
            return id[0];
        }
    }

    public ElementType Kind => (ElementType)Get(3);

    public CorClass Class => new(Get(4));

    public List<CorType> Arguments => new CorTypeEnum(Get(5)).ToList();

    /// <summary>What an array holds, or a pointer points to.</summary>
    public CorType Element => new(Get(6));

    public CorType? Base => Get(7) is not 0 and var type ? new CorType(type) : null;

    public int Rank => (int)Get(9);

    public CorValue StaticField(int token, CorFrame frame) => new(Get(8, token, frame.Pointer));
}

/// <summary>ICorDebugTypeEnum.</summary>
internal sealed unsafe class CorTypeEnum(nint pointer) : ComObject(pointer)
{
    public List<CorType> ToList()
    {
        var types = new List<CorType>();
        for (nint left = Get(6); left > 0; left--)
        {
            nint type, fetched;
            Call(7, 1, (nint)(&type), (nint)(&fetched));
            types.Add(new CorType(type));
        }
        return types;
    }
}

/// <summary>CorElementType.</summary>
internal enum ElementType
{
    Void = 1, Boolean, Char, SByte, Byte, Int16, UInt16, Int32, UInt32, Int64, UInt64, Single, Double, String,
    Pointer, ByRef, ValueType, Class,
    Array = 0x14,
    TypedReference = 0x16,
    IntPtr = 0x18,
    UIntPtr,
    FunctionPointer = 0x1b,
    Object,
    Vector,
}
