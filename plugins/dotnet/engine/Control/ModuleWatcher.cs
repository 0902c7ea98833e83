namespace Engine.Control;

/// <summary>Decides which modules are the user's, and warns of builds that debug badly.</summary>
internal sealed class ModuleWatcher(Wire wire, bool justMyCode, string? programPath)
{
    /// <summary>The module with the entry point.</summary>
    public Module? Program { get; private set; }

    /// <summary>Set when the program itself has no symbols.</summary>
    public string? MissingSymbols { get; private set; }

    public void OnLoaded(Module module)
    {
        // A test host has an entry point of its own, so the plugin names the user's assembly.
        bool isProgram = programPath is null
            ? module.EntryPoint is not null
            : module.FileName == Path.GetFileName(programPath);
        if (Program is null && isProgram) Program = module;
        if (module.Pdb is null)
        {
            if (module != Program) return;
            MissingSymbols =
                $"{module.FileName} has no matching portable PDB beside it, so it has no lines or locals. "
                + "Build it with -c Debug and DebugType portable.";
            wire.Print("important", MissingSymbols);
            return;
        }

        // Packages often carry a PDB too. They are optimized, and their sources are elsewhere.
        bool isOptimized = module.IsOptimized;
        bool isOwn = module == Program || !isOptimized || module.SourceFiles.Any(File.Exists);
        if (!isOwn && justMyCode) return;
        if (isOptimized) module.HasOptimizationsDisabled = module.Cor.TryDisableOptimizations();
        bool canStep = module.Cor.TryMarkAsUserCode();
        module.IsUserCode = true;
        if (!isOptimized || !isOwn) return;
        string effect = canStep
            ? "some locals and lines are missing"
            : "locals and lines are missing, and steps do not stop in it";
        wire.Print("important", $"{module.FileName} is a Release build: {effect}. Build it with -c Debug.");
    }
}
