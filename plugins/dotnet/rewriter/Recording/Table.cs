using System.Text.Json;
using System.Text.Json.Serialization;

namespace Rewriter.Recording;

/// <summary>The runtime has the same.</summary>
internal enum Role : byte { None, Entry, Test, TestThatThrows, Fixture }

internal sealed record FunctionFacts(int Id, string Name, string File, int Line, int EndLine, int Outer, string? Kind)
{
    public Role Role { get; init; }

    public bool IsIncluded { get; init; }

    public string[] Locals { get; init; } = [];

    public List<ValuePath> Parameters { get; } = [];

    public List<StatementFacts> Statements { get; } = [];
}

internal sealed record StatementFacts(int Id, int Line, int EndLine, string? Kind, int Parent, Accesses Accesses)
{
    /// <summary>What the inserted code hands over before the statement, in this order.</summary>
    public List<ValuePath> Roots { get; } = RootsOf(Accesses, isStatic: false);

    /// <summary>What it hands over where the statement names it.</summary>
    public List<ValuePath> StaticRoots { get; } = RootsOf(Accesses, isStatic: true);

    public List<Write> Writes =>
        [.. Accesses.Writes.OrderBy(write => write.IsChange).DistinctBy(write => write.Path.Name)];

    private static List<ValuePath> RootsOf(Accesses accesses, bool isStatic) =>
        [.. accesses.Reads.Concat(accesses.Owners).Where(path => path.StaticNode is null != isStatic)
            .DistinctBy(path => path.Root)];
}

/// <summary>
/// The file from which the runtime learns the functions and statements, with their declarations ready to copy.
/// </summary>
internal sealed class Table
{
    private static readonly JsonSerializerOptions Json =
        new() { DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingDefault };

    public List<FunctionFacts> Functions { get; } = [];

    public int StatementCount { get; set; }

    public void Save(string path)
    {
        using var writer = new BinaryWriter(File.Create(path));
        Dictionary<string, int> files = [];
        foreach (FunctionFacts function in Functions) files.TryAdd(function.File, files.Count + 1);
        writer.Write(StatementCount);
        WriteAll(writer, files.Keys, writer.Write);
        WriteAll(writer, Functions, function => Write(writer, function, files[function.File]));
    }

    private static void Write(BinaryWriter writer, FunctionFacts function, int file)
    {
        List<string> names = [.. function.Parameters.Select(path => path.Name)];
        writer.Write(function.Name);
        writer.Write(file);
        writer.Write(function.Outer);
        writer.Write((byte)function.Role);
        writer.Write(function.IsIncluded);
        writer.Write(function.Kind == "generator");
        writer.Write(Declare(function, file));
        writer.Write(names.Count);
        WriteAll(writer, function.Statements, statement =>
        {
            Accesses accesses = statement.Accesses;
            writer.Write(statement.Id);
            writer.Write(statement.Kind == "catch");
            writer.Write(accesses.Schedules);
            IEnumerable<ValuePath> owners =
                accesses.Owners.ExceptBy(accesses.Reads.Select(path => path.Name), path => path.Name);
            WriteAll(writer, accesses.Reads.Concat(owners), path => WritePath(
                path, !accesses.Reads.Contains(path) || path is { Name: "this", Type.IsValueType: false },
                path.StaticNode is null
                    ? statement.Roots.FindIndex(root => root.Root == path.Root)
                    : ~statement.StaticRoots.FindIndex(root => root.Root == path.Root)));
            WriteAll(writer, statement.Writes, write => WritePath(write.Path, false, statement.Writes.IndexOf(write)));
        });
        WriteAll(writer, names, writer.Write);

        void WritePath(ValuePath path, bool isIdentity, int root)
        {
            if (!names.Contains(path.Name)) names.Add(path.Name);
            writer.Write(names.IndexOf(path.Name));
            writer.Write(root);
            writer.Write(isIdentity);
            WriteAll(writer, path.Fields, writer.Write);
        }
    }

    private static string Declare(FunctionFacts function, int file)
    {
        return Event("function", function.Id, new
        {
            name = function.Name,
            file,
            line = function.Line,
            endLine = function.EndLine,
            @params = function.Parameters.Select(path => path.Name),
            locals = function.Locals,
            outer = function.Outer,
            kind = function.Kind,
        }) + string.Concat(function.Statements.Select(statement => Event("statement", statement.Id, new
        {
            fn = function.Id,
            line = statement.Line,
            endLine = statement.EndLine > statement.Line ? statement.EndLine : 0,
            kind = statement.Kind,
            parent = statement.Parent,
            reads = statement.Accesses.Reads.Select(path => path.Name),
            writes = statement.Writes.Where(write => !write.IsChange).Select(write => write.Path.Name),
            changes = statement.Writes.Where(write => write.IsChange).Select(write => write.Path.Name),
        })));
    }

    private static string Event(string kind, int id, object facts) =>
        $"[\"{kind}\",{id},{JsonSerializer.Serialize(facts, Json)}]\n";

    private static void WriteAll<T>(BinaryWriter writer, IEnumerable<T> items, Action<T> write)
    {
        List<T> all = [.. items];
        writer.Write(all.Count);
        all.ForEach(write);
    }
}
