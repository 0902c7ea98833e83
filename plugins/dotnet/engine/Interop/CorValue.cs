namespace Engine.Interop;

/// <summary>
/// ICorDebugValue, with the interfaces for its kinds. All but handles are good until the program next runs.
/// </summary>
internal sealed unsafe class CorValue(nint pointer) : ComObject(pointer)
{
    private const int StrongHandle = 1, WeakHandle = 2;
    private static readonly Guid Value2 = new("5E0B54E7-D88A-4626-9420-A691E0A78B49");
    private static readonly Guid GenericValue = new("CC7BCAF8-8A68-11D2-983C-0000F808342D");
    private static readonly Guid ReferenceValue = new("CC7BCAF9-8A68-11D2-983C-0000F808342D");
    private static readonly Guid HandleValue = new("029596E8-276B-46A1-9821-732E96BBB00B");
    private static readonly Guid HeapValue2 = new("E3AC4D6C-9CB7-43E6-96CC-B21540E5083C");
    private static readonly Guid ObjectValue = new("18AD3D6E-B7D2-11D2-BD04-0000F80849BD");
    private static readonly Guid BoxValue = new("CC7BCAFC-8A68-11D2-983C-0000F808342D");
    private static readonly Guid ArrayValue = new("0405B0DF-A660-11D2-BD02-0000F80849BD");

    public ElementType Kind => (ElementType)Get(3);

    public int Size => (int)Get(4);

    /// <summary>Zero for a value in a register.</summary>
    public ulong Address => (ulong)Get(5);

    public CorType ExactType => new(As(Value2).Get(3));

    public bool IsReference => Has(ReferenceValue);

    public bool IsHandle => Has(HandleValue);

    public bool IsBox => Has(BoxValue);

    /// <summary>Where a reference points. Zero is null.</summary>
    public ulong Target
    {
        get => (ulong)As(ReferenceValue).Get(8);
        set => As(ReferenceValue).Call(9, (nint)value);
    }

    /// <summary>The content of a primitive or a struct.</summary>
    public byte[] Bytes
    {
        get
        {
            var bytes = new byte[Size];
            fixed (byte* buffer = bytes) As(GenericValue).Call(7, (nint)buffer);
            return bytes;
        }
        set
        {
            if (value.Length != Size)
            {
                throw new ArgumentException($"{value.Length} bytes do not make a value of {Size}");
            }
            fixed (byte* buffer = value) As(GenericValue).Call(8, (nint)buffer);
        }
    }

    public int ElementCount => (int)As(ArrayValue).Get(11);

    public int[] Dimensions
    {
        get
        {
            var array = As(ArrayValue);
            var dimensions = new int[array.Get(10)];
            fixed (int* first = dimensions) array.Call(12, dimensions.Length, (nint)first);
            return dimensions;
        }
    }

    public CorValue Dereference() => new(As(ReferenceValue).Get(10));

    public CorValue Unbox() => new(As(BoxValue).Get(9));

    public CorValue Field(CorClass declaring, int token) => new(As(ObjectValue).Get(8, declaring.Pointer, token));

    /// <summary>The position counts through all dimensions.</summary>
    public CorValue ElementAt(int position) => new(As(ArrayValue).Get(16, position));

    /// <summary>Keeps this object in reach until <see cref="DisposeHandle"/>, and alive unless it is weak.</summary>
    public CorValue CreateHandle(bool isWeak) => new(As(HeapValue2).Get(3, isWeak ? WeakHandle : StrongHandle));

    public void DisposeHandle() => As(HandleValue).Try(13);

    private bool Has(Guid id) => new Facet(Query(id)).Pointer != 0;
}
