using System.Runtime.Loader;
using System.Text.Json;
using Rewriter;

AssemblyLoadContext.Default.Resolving += (context, name) =>
    Path.Combine((string)AppContext.GetData("Rewriter.RoslynFolder")!, $"{name.Name}.dll") is var path
        && File.Exists(path)
        ? context.LoadFromAssemblyPath(path)
        : null;

var json = new JsonSerializerOptions(JsonSerializerDefaults.Web);
if (args is ["runtime", var sources, var framework, var output]) RuntimeLibrary.Build(sources, framework, output);
else Console.Write(
    JsonSerializer.Serialize(JsonSerializer.Deserialize<Job>(File.ReadAllText(args[0]), json)!.Run(), json));
