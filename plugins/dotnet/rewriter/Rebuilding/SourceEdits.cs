using System.Text;

namespace Rewriter.Rebuilding;

/// <summary>Edits that stand or fall together, such as those of one function.</summary>
internal sealed class Unit(TextSpan span, string name)
{
    public TextSpan Span => span;

    public string Name => name;

    /// <summary>Why it is left out.</summary>
    public string? Problem { get; set; }
}

/// <summary>The changes to one file. Those at one place apply in the order in which they were made.</summary>
internal sealed class SourceEdits(SyntaxTree original)
{
    private readonly List<(Unit Unit, TextSpan Span, string Text)> edits = [];
    private List<(Unit Unit, TextSpan Span, string Text)> applied = [];

    public SyntaxTree Original => original;

    public List<Unit> Units { get; } = [];

    public Unit Begin(TextSpan span, string name)
    {
        Units.Add(new Unit(span, name));
        return Units[^1];
    }

    public void Insert(Unit unit, int position, string text) => Replace(unit, new TextSpan(position, 0), text);

    public void Replace(Unit unit, TextSpan span, string text) => edits.Add((unit, span, text));

    public SyntaxTree Apply()
    {
        applied = [.. edits.Where(edit => edit.Unit.Problem is null)
            .OrderBy(edit => (edit.Span.Start, edit.Span.Length))];
        if (applied.Count == 0) return original;
        SourceText source = original.GetText();
        var (before, after, position) = (source.ToString(), new StringBuilder(), 0);
        foreach (var (_, span, text) in applied)
        {
            after.Append(before, position, span.Start - position).Append(text);
            position = span.End;
        }
        var edited = new EditedText(after.Append(before.AsSpan(position)).ToString(), source);
        return CSharpSyntaxTree.ParseText(edited, (CSharpParseOptions)original.Options, original.FilePath);
    }

    /// <summary>
    /// The units to blame for an error in the edited text: the innermost around it, or if that one is out already,
    /// those
    /// inside it, and at last all.
    /// </summary>
    public List<Unit> Blame(int editedPosition)
    {
        int shift = 0;
        foreach (var (unit, span, text) in applied)
        {
            if (editedPosition < span.Start + shift) break;
            if (editedPosition < span.Start + shift + text.Length) return [unit];
            shift += text.Length - span.Length;
        }
        List<Unit> present = Units.FindAll(unit => unit.Problem is null);
        Unit? around =
            Units.Where(unit => unit.Span.IntersectsWith(editedPosition - shift)).MinBy(unit => unit.Span.Length);
        if (around is { Problem: null }) return [around];
        return present.FindAll(unit => around?.Span.Contains(unit.Span) == true) is [_, ..] inside ? inside : present;
    }

    /// <summary>It keeps the original's checksum, by which a debugger knows the file.</summary>
    private sealed class EditedText(string text, SourceText source)
        : SourceText(source.GetChecksum(), source.ChecksumAlgorithm)
    {
        public override Encoding Encoding => Encoding.UTF8;

        public override int Length => text.Length;

        public override char this[int position] => text[position];

        public override void CopyTo(int from, char[] destination, int to, int count) =>
            text.CopyTo(from, destination, to, count);
    }
}
