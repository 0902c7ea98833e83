using System.Text.RegularExpressions;

namespace Rewriter.Recording;

/// <summary>Which files are recorded. The last two are regular expressions.</summary>
internal sealed record Selection(string[] Roots, string[] Include, string[] Exclude)
{
    private static readonly Regex NotWrittenHere = new(@"/(obj|node_modules|\.nuget)/");

    public bool IsIncluded(string path) => Include.Any(pattern => Regex.IsMatch(path, pattern));

    /// <summary>A generator's files are in the PDB alone.</summary>
    public bool Has(string path) =>
        !Exclude.Any(pattern => Regex.IsMatch(path, pattern))
        && (IsIncluded(path)
        || Roots.Any(root => path.StartsWith(root) && !NotWrittenHere.IsMatch(path[(root.Length - 1)..])))
        && File.Exists(path);
}

/// <summary>Has each function of a file tell of its calls, statements and values.</summary>
internal sealed class RecordingInstrumenter(Selection selection) : IInstrumenter
{
    private readonly Table table = new();

    public bool Wants(string path) => selection.Has(path);

    public void Instrument(SemanticModel model, SourceEdits edits) =>
        new FunctionFinder(model, edits, table, selection.IsIncluded(model.SyntaxTree.FilePath))
            .Search(model.SyntaxTree.GetRoot(), null);

    public void Settle(IEnumerable<SourceEdits> files, Outcome outcome) => outcome.Notices.AddRange(
        from file in files
        let left = file.Units.FindAll(unit => unit.Problem is not null)
        where left.Count > 0
        let names = left.Count == 1 ? left[0].Name : $"{left[0].Name} and {left.Count - 1} more functions"
        select new Notice(
            $"{names} in {Path.GetFileName(file.Original.FilePath)} could not be rewritten ({left[0].Problem})",
                file.Original.FilePath));

    public void Save(string folder) => table.Save(Path.Combine(folder, "table"));
}
