using Rewriter.Recording;
using Rewriter.Rules;

namespace Rewriter;

/// <summary>What is left as it was built, and why.</summary>
internal sealed record Notice(string Reason, string? Path = null, string? Advice = null);

/// <param name="Assemblies">The file names of those that were written.</param>
/// <param name="Sources">The files on disk that they were built from.</param>
/// <param name="Slots">The rules that were compiled in.</param>
internal sealed record Outcome(List<string> Assemblies, List<string> Sources, List<Notice> Notices, List<int> Slots);

/// <summary>Adds code of one purpose to source files.</summary>
internal interface IInstrumenter
{
    bool Wants(string path);

    void Instrument(SemanticModel model, SourceEdits edits);

    /// <summary>Hears which units of an assembly were compiled in, and which were not.</summary>
    void Settle(IEnumerable<SourceEdits> files, Outcome outcome);

    void Save(string folder);
}

/// <summary>
/// The plugin's request: to build those of these assemblies again that have the wanted files, into a folder.
/// </summary>
internal sealed record Job(
    string[] Assemblies, string Output, string[] PackFolders, string Packages, Selection? Record, Rule[]? Rules)
{
    public Outcome Run()
    {
        IInstrumenter instrumenter = Record is null ? new RuleInstrumenter(Rules!) : new RecordingInstrumenter(Record);
        var outcome = new Outcome([], [], [], []);
        var references = new ReferenceFinder(PackFolders, Packages);
        foreach (string path in Assemblies)
        {
            try
            {
                using BuiltAssembly? built = BuiltAssembly.Open(path);
                if (built is null || !built.SourcePaths.Any(instrumenter.Wants)) continue;
                List<SourceEdits> files = new Rebuild(built, references).Write(instrumenter, Output);
                instrumenter.Settle(files, outcome);
                outcome.Assemblies.Add(Path.GetFileName(path));
                outcome.Sources.AddRange(built.SourcePaths.Where(File.Exists));
            }
            catch (Exception failure)
            {
                string reason = $"{Path.GetFileName(path)} ran as it was built: {failure.Message}";
                outcome.Notices.Add(new Notice(reason, path, (failure as RebuildException)?.Advice));
            }
        }
        instrumenter.Save(Output);
        return outcome;
    }
}
