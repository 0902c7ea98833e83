// Runs the plugin's own C#, or lists the sites in a folder of an assembly's sources.
using System.Text.Json;
using DebugmcpRuntime;
using Rewriter;
using Rewriter.Recording;

string own = typeof(Sites).Assembly.Location, runtime = Path.GetDirectoryName(typeof(object).Assembly.Location)!;
string[] packs = [Path.GetFullPath("../../../packs", runtime)];
switch (args)
{
    case ["sites", var assembly, var folder]:
        CSharpCompilation compilation = new Rebuild(BuiltAssembly.Open(assembly)!, new(packs, folder)).Recreate();
        Console.Write(JsonSerializer.Serialize(
            compilation.SyntaxTrees.Where(tree => tree.FilePath.StartsWith(folder))
                .SelectMany(tree => new Sites(compilation.GetSemanticModel(tree)).All())));
        break;
    case ["rewriter", var folder]:
        string output = Directory.CreateDirectory(Path.Combine(folder, "rewritten")).FullName;
        new Job([own], output, packs, folder, new Selection([Path.Combine(folder, "previews/")], [], []), null).Run();
        new Job([own], output, packs, folder, null, [new(Path.Combine(folder, "Program.cs"), 8, "true", ["own"])])
            .Run();
        break;
    case ["previews", _]:
        object?[] values =
        [
            7, "a\n", 'c', DayOfWeek.Friday, new int[200], new Dictionary<string, List<int>> { ["a"] = [1] }, (1, "b"),
            DateTime.UnixEpoch, Task.FromResult(1), new FormatException("f", new IOException()), "text"u8.ToArray(),
            "memory".AsMemory(1), new { Id = 1 }, new Uri("file:///a"), new MemoryStream([65]), new Notice("why"),
        ];
        foreach (object? value in values) Preview.Encode(value);
        break;
}
