namespace DebugmcpRuntime;

/// <summary>The rewriter has the same.</summary>
internal enum Role : byte { None, Entry, Test, TestThatThrows, Fixture }

/// <summary>A path that a statement names.</summary>
internal sealed class PathProbe(BinaryReader reader)
{
    /// <summary>Its place among the function's names.</summary>
    public readonly int Name = reader.ReadInt32();
    /// <summary>
    /// Which of the handed values it starts from. That of a static is complemented, and comes midway.
    /// </summary>
    public readonly int Root = reader.ReadInt32();
    public readonly bool IsIdentity = reader.ReadBoolean();
    public readonly string[] Fields = Table.ReadAll(reader, reader.ReadString);
}

internal sealed class Statement(BinaryReader reader, Function function)
{
    public readonly Function Function = function;
    public readonly int Id = reader.ReadInt32();
    public readonly bool IsCatch = reader.ReadBoolean(), Schedules = reader.ReadBoolean();
    public readonly PathProbe[] Reads = Table.ReadAll(reader, () => new PathProbe(reader));
    public readonly PathProbe[] Writes = Table.ReadAll(reader, () => new PathProbe(reader));
    public int Epoch, Hits, Passes;
    public bool IsOff;
}

internal sealed class Function
{
    public readonly string Name, Declarations;
    public readonly int Id, File, Outer, ParameterCount;
    public readonly Role Role;
    public readonly bool IsIncluded, IsIterator;
    public readonly Statement[] Statements;
    /// <summary>Its parameters, and then the other paths that it names.</summary>
    public readonly string[] Names;
    public int Epoch, Calls, Dropped;
    public bool IsOff, IsDeclared;

    public Function(BinaryReader reader, int id)
    {
        (Id, Name, File, Outer) = (id, reader.ReadString(), reader.ReadInt32(), reader.ReadInt32());
        (Role, IsIncluded, IsIterator) = ((Role)reader.ReadByte(), reader.ReadBoolean(), reader.ReadBoolean());
        (Declarations, ParameterCount) = (reader.ReadString(), reader.ReadInt32());
        Statements = Table.ReadAll(reader, () => new Statement(reader, this));
        Names = Table.ReadAll(reader, reader.ReadString);
    }
}

/// <summary>What the rewriter knew of the code. Ids start at 1.</summary>
internal static class Table
{
    public static string[] Files = [];
    public static Function[] Functions = [];
    public static Statement[] Statements = [];

    public static void Load(string path)
    {
        using var reader = new BinaryReader(File.OpenRead(path));
        Statements = new Statement[reader.ReadInt32() + 1];
        Files = ["", .. ReadAll(reader, reader.ReadString)];
        Functions = new Function[reader.ReadInt32() + 1];
        for (int id = 1; id < Functions.Length; id++)
        {
            foreach (Statement statement in (Functions[id] = new Function(reader, id)).Statements)
            {
                Statements[statement.Id] = statement;
            }
        }
    }

    public static T[] ReadAll<T>(BinaryReader reader, Func<T> read)
    {
        var items = new T[reader.ReadInt32()];
        for (int index = 0; index < items.Length; index++) items[index] = read();
        return items;
    }
}
