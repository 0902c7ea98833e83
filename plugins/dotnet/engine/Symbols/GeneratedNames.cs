namespace Engine.Symbols;

/// <summary>Reads the names that the C# compiler makes up, which have the form &lt;origin&gt;kind__rest.</summary>
internal static class GeneratedNames
{
    public const string CapturedThis = "<>4__this";

    private const int FileHashLength = 64;

    public static bool IsGenerated(string name) => name.StartsWith('<') && FileMarkAt(name) < 0;

    /// <summary>
    /// A `file` type is called &lt;file&gt;Fhash__name. This is the place of the F, or else negative.
    /// </summary>
    public static int FileMarkAt(string name) =>
        name.IndexOf('>') + 1 is > 0 and var at && name.AsSpan(at) is ['F', .. { Length: > FileHashLength + 2 } rest]
        && rest[FileHashLength] == '_' ? at : -1;

    public static string Type(string name) =>
        FileMarkAt(name) is >= 0 and var at ? name[(at + FileHashLength + 3)..] : name;

    public static bool IsStateMachine(string typeName) => Split(typeName) is (not "", ['d', ..]);

    /// <summary>A local or a field that holds captured variables, or those of a query.</summary>
    public static bool IsClosureHolder(string name) =>
        name.Contains("<>8__", StringComparison.Ordinal) || name.Contains("<>h__Transparent", StringComparison.Ordinal);

    /// <summary>The method as its author knows it, from the name of a method or a state machine.</summary>
    public static string Method(string name) => Split(name) switch
    {
        (var outer, ['b', ..]) => $"{Method(outer)}.lambda",
        (var outer, ['g', '_', '_', .. var rest]) => $"{Method(outer)}.{rest.Split('|')[0]}",
        (not "" and var origin, _) => Method(origin),
        _ => name,
    };

    /// <summary>For a lambda or a local function, the name of the member that has it.</summary>
    public static string? Outermost(string name) =>
        Split(name) is (var outer, ['b' or 'g', ..]) ? Outermost(outer) ?? outer : null;

    /// <summary>The property, parameter or local that a field stores. Null for the compiler's own.</summary>
    public static string? Field(string name) => Split(name) switch
    {
        null => name,
        ("", _) => null,
        var (origin, _) => origin,
    };

    /// <summary>For a local that a state machine keeps in a field: its place in the method's table of scopes.</summary>
    public static int? HoistedSlot(string field) =>
        Split(field) is (_, ['5' or '8', '_', '_', .. var number]) && int.TryParse(number, out int slot)
            ? slot - 1
            : null;

    private static (string Origin, string Suffix)? Split(string name) =>
        IsGenerated(name) && name.LastIndexOf('>') is > 0 and var end ? (name[1..end], name[(end + 1)..]) : null;
}
