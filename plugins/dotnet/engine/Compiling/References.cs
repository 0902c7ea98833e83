using System.Reflection.Metadata.Ecma335;
using System.Runtime.InteropServices;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Engine.Compiling;

/// <summary>
/// The assemblies that an expression is compiled against: those that the program runs, or could load.
/// </summary>
internal sealed class References(ModuleCatalog modules)
{
    private static readonly CSharpCompilationOptions Options = new(
        OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true, warningLevel: 0, concurrentBuild: false,
        generalDiagnosticOption: ReportDiagnostic.Suppress,
        assemblyIdentityComparer: DesktopAssemblyIdentityComparer.Default);

    private readonly Dictionary<string, MetadataReference?> files = [];
    private readonly Dictionary<(Module Opened, Module Home), MetadataReference> copies = [];
    private readonly Dictionary<string, CSharpCompilation> compilations = [];

    /// <summary>Those whose private members an expression may use, or the protected ones of a base class.</summary>
    public List<Module> OpenedFor(Module home, IEnumerable<TargetType> around) =>
    [
        .. around.SelectMany(type => type.Lineage)
            .Where(type => type.FullName is not ("System.Object" or "System.ValueType"))
            .Select(type => type.Module).OfType<Module>().Prepend(home)
            .Concat(modules.WithSymbols.Where(module => module.IsUserCode)).DistinctBy(module => module.FileName),
    ];

    /// <summary>With no source yet. The first of the modules has the paused method.</summary>
    public CSharpCompilation CompilationFor(List<Module> opened)
    {
        string key = string.Join('\n', opened.Select(module => module.Path));
        if (compilations.TryGetValue(key, out CSharpCompilation? known)) return known;
        Module home = opened[0];
        HashSet<string> named =
        [
            .. home.Metadata.AssemblyReferences.Select(each =>
                $"{home.Metadata.GetString(home.Metadata.GetAssemblyReference(each).Name)}.dll"),
        ];
        List<Module> loaded = [.. modules.All.Where(module => Path.IsPathRooted(module.Path))];
        IEnumerable<string> beside = loaded.Where(module => named.Contains(module.FileName))
            .Append(modules.CoreLibrary).Append(home).Select(module => Path.GetDirectoryName(module.Path)!).Distinct()
            .Where(Directory.Exists).SelectMany(folder => Directory.GetFiles(folder, "*.dll"));
        IEnumerable<MetadataReference?> others = loaded.Select(module => module.Path).Concat(beside)
            .ExceptBy(opened.Select(module => module.FileName), Path.GetFileName).Select(Open);
        IEnumerable<MetadataReference> own = opened.Select(module => CopyOf(module, home));
        return compilations[key] =
            CSharpCompilation.Create(null, [], own.Concat(others.OfType<MetadataReference>()), Options);
    }

    /// <summary>The file is mapped, and read only as far as needed. Null if it is no assembly.</summary>
    private MetadataReference? Open(string path)
    {
        if (files.TryGetValue(path, out MetadataReference? known)) return known;
        try
        {
            var metadata = AssemblyMetadata.CreateFromFile(path);
            return files[path] =
                metadata.GetModules()[0].GetMetadataReader().IsAssembly ? metadata.GetReference() : null;
        }
        catch (Exception error) when (error is BadImageFormatException or IOException or UnauthorizedAccessException)
        {
            return files[path] = null;
        }
    }

    /// <summary>A copy of the metadata in which members are public. It lives as long as the engine.</summary>
    private unsafe MetadataReference CopyOf(Module module, Module home)
    {
        const int accessMask = 7, family = 4, publicMember = 6, publicType = 1, publicNestedType = 2, methodFlagsAt = 6;
        if (copies.TryGetValue((module, home), out MetadataReference? known)) return known;
        MetadataReader metadata = module.Metadata;
        var copy = (byte*)NativeMemory.Alloc((nuint)metadata.MetadataLength);
        NativeMemory.Copy(metadata.MetadataPointer, copy, (nuint)metadata.MetadataLength);
        foreach (TypeDefinitionHandle handle in metadata.TypeDefinitions.Skip(1))
        {
            TypeDefinition type = metadata.GetTypeDefinition(handle);
            string typeName = metadata.GetString(type.Name);
            if (GeneratedNames.FileMarkAt(typeName) is >= 0 and var mark)
            {
                copy[metadata.GetHeapMetadataOffset(HeapIndex.String) + metadata.GetHeapOffset(type.Name) + mark] =
                    (byte)'f';
            }
            if (module.IsUserCode && type.IsNested) Set(RowOf(handle), publicNestedType);
            else if (module.IsUserCode && !Clashes(handle, home)
                && (GeneratedNames.IsGenerated(typeName) || !Clashes(handle, modules.CoreLibrary)))
            {
                Set(RowOf(handle), publicType);
            }
            foreach (MethodDefinitionHandle method in type.GetMethods()) OpenMember(RowOf(method) + methodFlagsAt);
            foreach (FieldDefinitionHandle field in type.GetFields())
            {
                OpenMember(RowOf(field));
                // Inside its class, the name of an event means its field. So the event loses its name.
                StringHandle name = metadata.GetFieldDefinition(field).Name;
                foreach (EventDefinitionHandle each in type.GetEvents())
                {
                    if (!module.IsUserCode || metadata.GetEventDefinition(each).Name != name) continue;
                    NativeMemory.Clear(
                        RowOf(each) + 2, metadata.GetHeapSize(HeapIndex.String) > ushort.MaxValue ? 4u : 2u);
                }
            }
        }
        return copies[(module, home)] =
            AssemblyMetadata.Create(ModuleMetadata.CreateFromMetadata((nint)copy, metadata.MetadataLength))
                .GetReference();

        byte* RowOf(EntityHandle handle) => copy + metadata.GetTableMetadataOffset((TableIndex)handle.Kind)
            + (MetadataTokens.GetRowNumber(handle) - 1) * metadata.GetTableRowSize((TableIndex)handle.Kind);

        void OpenMember(byte* flags)
        {
            if (module.IsUserCode || (*flags & accessMask) >= family) Set(flags, publicMember);
        }

        bool Clashes(TypeDefinitionHandle type, Module other) => other != module
            && other.TypesNamed(metadata.GetString(metadata.GetTypeDefinition(type).Name))
                .Any(each => other.Metadata.FullName(each) == metadata.FullName(type));

        static void Set(byte* flags, int access) => *flags = (byte)(*flags & ~accessMask | access);
    }
}
