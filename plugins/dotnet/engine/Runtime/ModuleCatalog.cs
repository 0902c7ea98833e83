namespace Engine.Runtime;

/// <summary>The loaded modules that came from a file, or from the engine.</summary>
internal sealed class ModuleCatalog
{
    private readonly Dictionary<nint, Module> byPointer = [];
    private Module? coreLibrary;
    private (string Name, byte[] Image)? expected;

    public IEnumerable<Module> All => byPointer.Values;

    public IEnumerable<Module> WithSymbols => All.Where(module => module.Pdb is not null);

    /// <summary>The runtime loads it first, but after an attach modules come in any order.</summary>
    public Module CoreLibrary => coreLibrary ??= All.First(module => module.FileName == "System.Private.CoreLib.dll");

    public Module? Add(CorModule loaded)
    {
        string path = loaded.Name;
        if (expected is var (name, image) && path.StartsWith(name, StringComparison.Ordinal))
        {
            return byPointer[loaded.Pointer] = new Module(loaded, name, new MemoryStream(image)) { IsUserCode = true };
        }
        return Path.IsPathRooted(path) && File.Exists(path)
            ? byPointer[loaded.Pointer] = new Module(loaded, path, File.OpenRead(path))
            : null;
    }

    /// <summary>The module of an assembly that `load` has the program load from memory.</summary>
    public Module Expect(string name, byte[] image, Action load)
    {
        expected = (name, image);
        load();
        return All.FirstOrDefault(module => module.Path == name)
            ?? throw new DebuggerException("The runtime did not report the compiled expression");
    }

    public void Remove(CorModule unloaded) => byPointer.Remove(unloaded.Pointer);

    public Module? Find(CorModule module) => byPointer.GetValueOrDefault(module.Pointer);

    public Method? Find(CorFunction function) => Find(function.Module)?.Method(function.Token);
}
