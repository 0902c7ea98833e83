using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using Microsoft.CodeAnalysis.Emit;

namespace Rewriter.Rebuilding;

/// <summary>
/// Compiles an assembly again as it was compiled, from edited sources. Edits that do not compile are left out.
/// </summary>
internal sealed class Rebuild(BuiltAssembly built, ReferenceFinder finder)
{
    private const int MaxRounds = 5;

    public List<SourceEdits> Write(IInstrumenter instrumenter, string folder)
    {
        CSharpCompilation plain = Recreate();
        List<SourceEdits> files =
            [.. plain.SyntaxTrees.Where(tree => File.Exists(tree.FilePath)).Select(tree => new SourceEdits(tree))];
        foreach (SourceEdits file in files)
        {
            SemanticModel model = plain.GetSemanticModel(file.Original);
            if (instrumenter.Wants(file.Original.FilePath)) instrumenter.Instrument(model, file);
            AssemblyLocations.Hide(model, file);
        }

        string path = Path.Combine(folder, Path.GetFileName(built.Path)), pdbPath = Path.ChangeExtension(path, ".pdb");
        var options = new EmitOptions(
            debugInformationFormat: DebugInformationFormat.PortablePdb, pdbFilePath: Path.GetFileName(pdbPath));
        MetadataReference runtime = RuntimeLibrary.ReferenceFor(plain);
        for (int round = 1; ; round++)
        {
            Dictionary<SyntaxTree, SyntaxTree> edited = files.ToDictionary(file => file.Original, file => file.Apply());
            using MemoryStream image = new(), pdb = new();
            EmitResult result = plain.RemoveAllSyntaxTrees().AddReferences(runtime)
                .AddSyntaxTrees(plain.SyntaxTrees.Select(tree => edited.GetValueOrDefault(tree, tree)))
                .Emit(image, pdb, manifestResources: [.. built.Resources()], options: options);
            if (result.Success)
            {
                File.WriteAllBytes(path, AsOriginal(image.ToArray()));
                File.WriteAllBytes(pdbPath, pdb.ToArray());
                return files;
            }
            List<Diagnostic> errors = [.. result.Diagnostics.Where(each => each.Severity == DiagnosticSeverity.Error)];
            var blamed = errors.SelectMany(error => Blame(error, files).Select(unit => (unit, error))).ToList();
            if (blamed.Count == 0 || round == MaxRounds)
            {
                throw new RebuildException($"it does not compile again ({errors[0].GetMessage()})");
            }
            foreach (var (unit, error) in blamed) unit.Problem ??= error.GetMessage();
        }
    }

    /// <summary>An interceptor knows its call by the hash of the file, and its error names that file.</summary>
    private static IEnumerable<Unit> Blame(Diagnostic error, List<SourceEdits> files) =>
        files.Find(file => file.Original.FilePath == error.Location.SourceTree?.FilePath)?.Blame(
            error.Location.SourceSpan.Start)
        ?? files.Where(file => error.GetMessage().Contains(Path.GetFileName(file.Original.FilePath)))
            .SelectMany(file => file.Units).Where(unit => unit.Problem is null);

    public CSharpCompilation Recreate()
    {
        string Option(string name) => built.Options.GetValueOrDefault(name, "");
        if (Option("language") != "C#") throw new RebuildException("it is not C#, or its compiler is too old");
        if (!LanguageVersionFacts.TryParse(Option("language-version"), out LanguageVersion version))
        {
            throw new RebuildException($"the SDK does not know C# {Option("language-version")}");
        }
        var sources =
            built.Documents.Select(document => (Path: built.PathOf(document), Text: built.TextOf(document))).ToList();
        string interceptors = string.Join(';',
            from source in sources
            where source.Text.ToString().Contains("InterceptsLocation")
            from space in CSharpSyntaxTree.ParseText(source.Text).GetRoot().ChildNodes()
                .OfType<BaseNamespaceDeclarationSyntax>()
            select space.Name);
        // The PDB does not list features. These only allow what the sources have.
        CSharpParseOptions parsing = new CSharpParseOptions(version)
            .WithPreprocessorSymbols(Option("define").Split(',', StringSplitOptions.RemoveEmptyEntries))
            .WithFeatures(
            [
                new("FileBasedProgram", "true"), new("InterceptorsNamespaces", interceptors),
                new("InterceptorsPreviewNamespaces", interceptors),
            ]);
        List<SyntaxTree> trees =
            sources.ConvertAll(source => CSharpSyntaxTree.ParseText(source.Text, parsing, source.Path));

        AssemblyDefinition assembly = built.Metadata.GetAssemblyDefinition();
        bool hasTopLevel = trees.Exists(tree => tree.GetRoot().ChildNodes().Any(node => node is GlobalStatementSyntax));
        var options = new CSharpCompilationOptions(
            built.MainType is null ? OutputKind.DynamicallyLinkedLibrary : OutputKind.ConsoleApplication,
            moduleName: built.Metadata.GetString(built.Metadata.GetModuleDefinition().Name),
            mainTypeName: hasTopLevel ? null : built.MainType,
            optimizationLevel: Option("optimization").StartsWith("release") ? OptimizationLevel.Release
                : OptimizationLevel.Debug,
            checkOverflow: Option("checked") == "True",
            allowUnsafe: Option("unsafe") == "True",
            cryptoPublicKey: built.Metadata.GetBlobContent(assembly.PublicKey),
            delaySign: assembly.PublicKey.IsNil ? null : true,
            warningLevel: 0,
            // A project may have switched off the errors about experimental members, which are warnings at heart.
            generalDiagnosticOption: ReportDiagnostic.Suppress,
            assemblyIdentityComparer: DesktopAssemblyIdentityComparer.Default,
            nullableContextOptions: Enum.TryParse(Option("nullable"), out NullableContextOptions nullable) ? nullable
                : default);
        string folder = Path.GetDirectoryName(built.Path)!;
        IEnumerable<MetadataReference> references =
            built.References().Select(each => finder.Find(each, folder)).OfType<MetadataReference>();
        return CSharpCompilation.Create(built.Metadata.GetString(assembly.Name), trees, references, options);
    }

    /// <summary>With the original's module id, the runtime takes a later load of the original for this one.</summary>
    private byte[] AsOriginal(byte[] bytes)
    {
        using var image = new PEReader(new MemoryStream(bytes));
        MetadataReader metadata = image.GetMetadataReader();
        if (MembersOf(built.Metadata).Except(MembersOf(metadata)).FirstOrDefault() is { } woven)
        {
            throw new RebuildException($"a tool added {woven} after the compiler", "Run without coverage or weaving.");
        }
        int start = image.PEHeaders.MetadataStartOffset;
        start += bytes.AsSpan(start).IndexOf(IdOf(metadata));
        IdOf(built.Metadata).CopyTo(bytes, start);
        return bytes;

        static byte[] IdOf(MetadataReader reader) => reader.GetGuid(reader.GetModuleDefinition().Mvid).ToByteArray();
    }

    /// <summary>Without what the compiler makes up, which the edits change.</summary>
    private static IEnumerable<string> MembersOf(MetadataReader metadata) =>
        from type in metadata.TypeDefinitions.Select(metadata.GetTypeDefinition)
        where !type.IsNested && metadata.GetString(
            type.Namespace) is not ("Microsoft.CodeAnalysis" or "System.Runtime.CompilerServices")
        from method in type.GetMethods().Select(each => metadata.GetString(metadata.GetMethodDefinition(each).Name))
            .Append("")
        let name = $"{metadata.GetString(type.Name)}.{method}".TrimEnd('.')
        where !name.Contains('<')
        select name;
}
