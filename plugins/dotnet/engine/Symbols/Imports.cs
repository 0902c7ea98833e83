namespace Engine.Symbols;

/// <summary>A using directive: of a namespace or of a type, and perhaps under an alias.</summary>
internal sealed record Import(string? Alias, string? Namespace, TypeName? Type);

internal static class Imports
{
    /// <summary>
    /// Those of the method's file, the global ones among them, and then those of each namespace around it.
    /// </summary>
    public static List<List<Import>> Of(Method method)
    {
        var levels = new List<List<Import>>();
        if (method.Module.Pdb is not { } pdb || method.ScopesAt(0) is not [var outermost, ..]) return levels;
        // The scope with no parent is the assembly's.
        for (var at = outermost.ImportScope; !at.IsNil && pdb.GetImportScope(at) is { Parent.IsNil: false } scope;)
        {
            levels.Insert(0, [.. scope.GetImports().Select(Read).OfType<Import>()]);
            at = scope.Parent;
        }
        return levels;

        Import? Read(ImportDefinition import) => import.Kind switch
        {
            ImportDefinitionKind.ImportNamespace => new(null, Text(import.TargetNamespace), null),
            ImportDefinitionKind.AliasNamespace => new(Text(import.Alias), Text(import.TargetNamespace), null),
            ImportDefinitionKind.ImportType => new(null, null, TypeOf(import)),
            ImportDefinitionKind.AliasType => new(Text(import.Alias), null, TypeOf(import)),
            _ => null,
        };

        string Text(BlobHandle blob) => System.Text.Encoding.UTF8.GetString(pdb.GetBlobBytes(blob));

        TypeName TypeOf(ImportDefinition import) => Signatures.Decode(method.Module.Metadata, import.TargetType, []);
    }
}
