namespace Engine.Control;

/// <summary>One of the client's breakpoints: on a line of a file, or on a function.</summary>
internal sealed class UserBreakpoint(int id, string? file, int line, string? function)
{
    public int Id => id;

    public string? File => file;

    public int Line => line;

    public string? Function => function;

    public Dictionary<CorBreakpoint, CodePlace> Bindings { get; } = [];

    public Rule? Rule { get; set; }

    /// <summary>The program applies the rule itself.</summary>
    public bool IsCompiled { get; set; }

    /// <summary>Its bindings are switched on.</summary>
    public bool IsArmed { get; set; } = true;

    public bool IsRemoved { get; set; }

    /// <summary>Of the file as it was when the line was chosen, in hex. None if the client cannot read it.</summary>
    public string[] Checksums { get; init; } = [];

    public bool WasHit { get; set; }

    /// <summary>Optimized code may hold inlined copies of the method, which pass the breakpoint by.</summary>
    public bool MayNeverStop => !WasHit && Bindings.Values.All(place => place.Method.Module.RunsOptimized);

    /// <summary>Why it is not bound, once a module has had its file.</summary>
    public string? Problem { get; set; }
}

/// <summary>Keeps the client's breakpoints bound to code, as modules come and go.</summary>
internal sealed class Breakpoints(Debuggee debuggee, ModuleWatcher watcher, Rules rules, Wire wire)
{
    private readonly List<UserBreakpoint> all = [];
    private readonly Dictionary<nint, UserBreakpoint> byIdentity = [];
    private int lastId;

    public JsonObject SetLines(string file, string[] checksums, IEnumerable<(int Line, Rule? Rule)> places)
    {
        Dictionary<int, UserBreakpoint> known = all.Where(old => old.File == file).ToDictionary(old => old.Line);
        List<UserBreakpoint> wanted = [];
        foreach (var (line, rule) in places)
        {
            known.TryAdd(line, new UserBreakpoint(++lastId, file, line, null) { Checksums = checksums });
            // The file may be the built one again.
            if (known[line].Bindings.Count == 0 && !known[line].Checksums.SequenceEqual(checksums))
            {
                known[line] = new UserBreakpoint(++lastId, file, line, null) { Checksums = checksums };
            }
            known[line].Rule = rule;
            wanted.Add(known[line]);
        }
        return Replace(old => old.File == file, wanted);
    }

    public JsonObject SetFunctions(IEnumerable<(string Name, Rule? Rule)> functions)
    {
        List<UserBreakpoint> wanted = [];
        foreach (var (name, rule) in functions)
        {
            wanted.Add(all.Find(old => old.Function == name) ?? new UserBreakpoint(++lastId, null, 0, name));
            wanted[^1].Rule = rule;
        }
        return Replace(old => old.Function is not null, wanted);
    }

    public void Clear() => Replace(_ => true, []);

    public UserBreakpoint? Find(CorBreakpoint hit) => byIdentity.GetValueOrDefault(hit.Identity);

    public void OnModuleLoaded(Module module)
    {
        if (module.Pdb is not null) Bind(all, module);
        if (module.Pdb is null && module != watcher.Program) return;
        foreach (UserBreakpoint breakpoint in all) Announce(breakpoint);
    }

    public void OnHit(UserBreakpoint breakpoint)
    {
        bool wasInDoubt = breakpoint.MayNeverStop;
        breakpoint.WasHit = true;
        if (wasInDoubt) Announce(breakpoint);
    }

    /// <summary>The runtime finds out only when it compiles the method.</summary>
    public void OnFailed(CorBreakpoint failed)
    {
        if (Find(failed) is not { } breakpoint) return;
        breakpoint.Bindings.Remove(breakpoint.Bindings.Keys.First(bound => bound.Identity == failed.Identity));
        byIdentity.Remove(failed.Identity);
        breakpoint.Problem = "The line's code was optimized away, as in a Release build. Build with -c Debug.";
        Announce(breakpoint);
    }

    private JsonObject Replace(Predicate<UserBreakpoint> isInList, List<UserBreakpoint> wanted)
    {
        List<UserBreakpoint> removed = [.. all.FindAll(isInList).Except(wanted)], added = [.. wanted.Except(all)];
        // Before any module has come, the runtime is not ready to be stopped.
        return debuggee.Modules.WithSymbols.Any() ? debuggee.WhileHeld(Apply) : Apply();

        JsonObject Apply()
        {
            removed.ForEach(Remove);
            all.AddRange(added);
            foreach (Module module in debuggee.Modules.WithSymbols) Bind(added, module);
            rules.Assign(all);
            return Wire.Listing("breakpoints", wanted.Select(Describe));
        }
    }

    private void Remove(UserBreakpoint breakpoint)
    {
        breakpoint.IsRemoved = true;
        all.Remove(breakpoint);
        foreach (CorBreakpoint bound in breakpoint.Bindings.Keys)
        {
            byIdentity.Remove(bound.Identity);
            bound.Deactivate();
        }
    }

    private void Bind(List<UserBreakpoint> breakpoints, Module module)
    {
        foreach (IGrouping<string?, UserBreakpoint> ofFile in breakpoints.GroupBy(breakpoint => breakpoint.File))
        {
            List<CodePlace>? statements = ofFile.Key is { } file ? CodeFinder.StatementsOf(module, file) : [];
            if (statements is null) continue;
            foreach (UserBreakpoint breakpoint in ofFile)
            {
                if (statements is [var any, ..] && IsForOtherText(breakpoint, module.ChecksumOf(any.Point.Document)))
                {
                    breakpoint.Problem =
                        $"This file has changed since {module.FileName} was built, so its lines are not the program's. "
                        + "Build again and restart, or break on a function.";
                    continue;
                }
                if (breakpoint.File is not null) breakpoint.Problem = "There is no code on or after that line.";
                List<CodePlace> places = breakpoint.Function is { } name
                    ? CodeFinder.OfFunction(module, name)
                    : CodeFinder.AtLine(statements, breakpoint.Line);
                foreach (CodePlace place in places) Bind(breakpoint, place);
            }
        }
    }

    private static bool IsForOtherText(UserBreakpoint breakpoint, string built) =>
        breakpoint.Checksums.Any(each => each.Length == built.Length)
        && !breakpoint.Checksums.Contains(built, StringComparer.OrdinalIgnoreCase);

    private void Bind(UserBreakpoint breakpoint, CodePlace place)
    {
        try
        {
            CorBreakpoint bound = place.Method.Function.CreateBreakpoint(place.Point.Offset);
            if (!breakpoint.IsArmed) bound.Deactivate();
            breakpoint.Bindings[bound] = place;
            byIdentity[bound.Identity] = breakpoint;
        }
        catch (CorException failure)
        {
            breakpoint.Problem =
                $"The runtime refused a breakpoint there, as it does in a Release build: {failure.Message}.";
        }
    }

    private void Announce(UserBreakpoint breakpoint) =>
        wire.Emit("breakpoint", new JsonObject { ["reason"] = "changed", ["breakpoint"] = Describe(breakpoint) });

    private JsonNode Describe(UserBreakpoint breakpoint)
    {
        if (breakpoint.Bindings.Values.FirstOrDefault() is { } place)
        {
            Module module = place.Method.Module;
            var source = new JsonObject { ["path"] = breakpoint.File ?? place.File };
            return new JsonObject
            {
                ["id"] = breakpoint.Id,
                ["verified"] = !breakpoint.MayNeverStop,
                ["message"] = breakpoint.MayNeverStop
                    ? $"{module.FileName} runs optimized, so this is set but may never stop. Build it with -c Debug."
                    : null,
                ["line"] = place.Line,
                ["source"] = source
            };
        }
        string waiting = breakpoint.File is null
            ? "No loaded assembly with a PDB has such a method."
            : "No loaded assembly with a PDB was built from this file.";
        return new JsonObject
        {
            ["id"] = breakpoint.Id,
            ["verified"] = false,
            ["message"] = breakpoint.Problem ?? watcher.MissingSymbols ?? waiting
        };
    }
}
