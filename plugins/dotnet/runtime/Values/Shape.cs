using System.Collections;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace DebugmcpRuntime;

/// <summary>The start of a span, which cannot be boxed.</summary>
internal sealed record SpanCopy(object Start, int Length)
{
    public static SpanCopy Of<T>(ReadOnlySpan<T> span) => new(
        typeof(T) == typeof(char) ? span[..Math.Min(span.Length, Preview.TextRoom)].ToString()
            : span[..Math.Min(span.Length, 64)].ToArray(),
        span.Length);
}

/// <summary>How to look at the instances of one type without running any of the program's code.</summary>
internal sealed class Shape
{
    private const BindingFlags Declared =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    /// <summary>Stands for a value that cannot be read.</summary>
    public static readonly object Unknown = new();

    /// <summary>To go through one of these calls no comparer, and nothing that can be overridden.</summary>
    private static readonly string[] Collections =
    [
        "List`1", "Dictionary`2", "HashSet`1", "Queue`1", "Stack`1", "LinkedList`1", "SortedList`2",
            "SortedDictionary`2",
        "OrderedDictionary`2", "ConcurrentDictionary`2", "ConcurrentQueue`1", "ConcurrentStack`1", "ImmutableList`1",
        "ImmutableDictionary`2", "ImmutableHashSet`1", "ImmutableSortedSet`1", "ImmutableSortedDictionary`2",
            "ArraySegment`1",
    ];
    /// <summary>The same, unless a class is derived from them.</summary>
    private static readonly string[] ExactCollections = ["SortedSet`1", "ArrayList", "Hashtable"];
    /// <summary>The fields that stand for the whole of their object.</summary>
    private static readonly string[] Wrapped =
    [
        "ImmutableArray`1:array", "Collection`1:items", "ReadOnlyCollection`1:list",
            "ReadOnlyDictionary`2:m_dictionary",
        "<>z__ReadOnlyArray`1:_items", "<>z__ReadOnlyList`1:_items", "Uri:_string", "Regex:pattern",
            "CultureInfo:_name",
    ];
    private static readonly ConditionalWeakTable<Type, Shape> known = [];

    private readonly Type type;
    private readonly List<FieldInfo> fields = [];
    private readonly Dictionary<string, int> indexes = [];
    private readonly MethodInfo? getEnumerator, getCount;
    private Func<object, int, object?>? read;

    private Shape(Type type)
    {
        this.type = type;
        Name = type.Name.StartsWith("<>f__Anon") ? "" : type.Name.StartsWith('<')
            ? type.Name.TrimStart('<').Split('>')[0] : type.Name.Split('`')[0];
        IsSystem = IsOfSystem(type);
        for (Type? owner = type; owner is not null; owner = owner.BaseType)
        {
            if (IsOfSystem(owner)
                && (Collections.Contains(owner.Name) || (owner == type && ExactCollections.Contains(owner.Name))))
            {
                getEnumerator = owner.GetMethod("GetEnumerator", Type.EmptyTypes);
                // A concurrent collection's count takes its locks.
                getCount = owner.Name.StartsWith("Concurrent") ? null : owner.GetMethod("get_Count");
                IsMap = owner.Name.EndsWith("`2") || owner.Name == "Hashtable";
                HasItems = true;
            }
            List<(string, int)> own = [];
            foreach (FieldInfo field in owner.GetFields(Declared))
            {
                if (field.FieldType.IsPointer || field.FieldType.IsFunctionPointer) continue;
                string key = $"{owner.Name}:{field.Name}";
                indexes.TryAdd(key, fields.Count);
                if (Wrapped.Contains(key)) Content = key;
                bool isShown = IsOfSystem(owner) ? field.IsPublic || field.Name.StartsWith('<')
                    || owner.Name.StartsWith("Tuple`") : !field.Name.StartsWith("<>");
                if (isShown) own.Add((field.Name.TrimStart('<').Split('>')[0], fields.Count));
                fields.Add(field);
            }
            Shown.InsertRange(0, own);
        }
        HasIdentity = !type.IsValueType && type != typeof(string) && type != typeof(SpanCopy)
            && !type.IsSubclassOf(typeof(Type));
        IsContainer = HasIdentity && (type.IsArray || HasItems || type == typeof(System.Text.StringBuilder)
            || type == typeof(MemoryStream) || Content?.StartsWith("Collection") == true);
    }

    public string Name { get; }

    public bool IsSystem { get; }

    public bool HasIdentity { get; }

    /// <summary>A library's call may change what its preview shows.</summary>
    public bool IsContainer { get; }

    public bool HasItems { get; }

    public bool IsMap { get; }

    /// <summary>The field that is shown in its place.</summary>
    public string? Content { get; }

    public List<(string Name, int Index)> Shown { get; } = [];

    public static Shape Of(object value) => known.GetValue(value.GetType(), static type => new Shape(type));

    /// <summary>Each field is its declaring type's name, a colon and its own.</summary>
    public static object? Follow(object? value, ReadOnlySpan<string> path)
    {
        foreach (string field in path)
        {
            if (value is null || Of(value) is var shape && !shape.indexes.ContainsKey(field)) return Unknown;
            value = shape.Read(value, shape.indexes[field]);
        }
        return value;
    }

    public object? Read(object value, int index) => (read ??= EmitReader())(value, index);

    public IEnumerator Enumerate(object value) => (IEnumerator)getEnumerator!.Invoke(value, null)!;

    public int? CountOf(object value) => (int?)getCount?.Invoke(value, null);

    private static bool IsOfSystem(Type type) => type.Module.ScopeName.StartsWith("System.", StringComparison.Ordinal);

    /// <summary>Reflection would run the type's static initializer.</summary>
    private Func<object, int, object?> EmitReader()
    {
        var method = new DynamicMethod(
            "Read", typeof(object), [typeof(object), typeof(int)], restrictedSkipVisibility: true);
        ILGenerator code = method.GetILGenerator();
        Label[] labels = [.. fields.Select(_ => code.DefineLabel())];
        code.Emit(OpCodes.Ldarg_1);
        code.Emit(OpCodes.Switch, labels);
        foreach (var (field, label) in fields.Zip(labels))
        {
            code.MarkLabel(label);
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(type.IsValueType ? OpCodes.Unbox : OpCodes.Castclass, type);
            code.Emit(OpCodes.Ldfld, field);
            if (field.FieldType.IsValueType) code.Emit(OpCodes.Box, field.FieldType);
            code.Emit(OpCodes.Ret);
        }
        return method.CreateDelegate<Func<object, int, object?>>();
    }
}
