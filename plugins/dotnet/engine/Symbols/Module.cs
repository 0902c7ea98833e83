using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace Engine.Symbols;

/// <summary>A loaded assembly, with its metadata and its portable PDB as they are on disk.</summary>
internal sealed class Module
{
    private static readonly Guid OptionsKind = new("B5FEEC05-8CD0-4A83-96DA-466284BB4BD8");

    private readonly Dictionary<int, Method> methods = [];
    private readonly PEReader image;
    // Owns the memory that Pdb reads.
    private readonly MetadataReaderProvider? pdbFile;
    private MetadataReader? metadata;
    private List<string>? fileTypes;
    private ILookup<string, TypeDefinitionHandle>? typesByName;

    public Module(CorModule loaded, string path, Stream content)
    {
        Cor = loaded;
        Path = path;
        image = new PEReader(content);
        try
        {
            if (image.TryOpenAssociatedPortablePdb(path, ReadWhole, out pdbFile, out _))
            {
                Pdb = pdbFile!.GetMetadataReader();
            }
        }
        catch (Exception error) when (error is BadImageFormatException or IOException or UnauthorizedAccessException)
        {
            // A PDB that is damaged, or in the old Windows format, is as good as none.
        }
    }

    public CorModule Cor { get; }

    public string Path { get; }

    public string FileName => System.IO.Path.GetFileName(Path);

    public string AssemblyName => Metadata.GetString(Metadata.GetAssemblyDefinition().Name);

    public MetadataReader Metadata => metadata ??= image.GetMetadataReader();

    public MetadataReader? Pdb { get; }

    /// <summary>Steps stop in it, and its objects show their private fields.</summary>
    public bool IsUserCode { get; set; }

    /// <summary>Whether the runtime optimizes its code too, which only a launch can prevent.</summary>
    public bool RunsOptimized => IsOptimized && !HasOptimizationsDisabled;

    public bool HasOptimizationsDisabled { get; set; }

    public Method? EntryPoint =>
        image.PEHeaders.CorHeader?.EntryPointTokenOrRelativeVirtualAddress is int token and not 0
            ? Method(token)
            : null;

    public IEnumerable<string> SourceFiles => Pdb?.Documents.Select(PathOf) ?? [];

    /// <summary>The full names of the types that only their own file sees.</summary>
    public List<string> FileTypes => fileTypes ??=
        [.. Metadata.TypeDefinitions.Select(type => Metadata.FullName(type))
            .Where(name => GeneratedNames.FileMarkAt(name) >= 0)];

    public IEnumerable<Method> Methods => Metadata.MethodDefinitions.Select(Method);

    /// <summary>Whether it was compiled as a Release build is.</summary>
    public bool IsOptimized
    {
        get
        {
            const int disableOptimizations = 0x100;
            CustomAttributeHandleCollection attributes = Metadata.GetAssemblyDefinition().GetCustomAttributes();
            if (Metadata.FindAttribute(attributes, "DebuggableAttribute") is not { } arguments) return true;
            return (arguments.ReadInt32() & disableOptimizations) == 0;
        }
    }

    public Method Method(MethodDefinitionHandle handle) => Method(MetadataTokens.GetToken(handle));

    public Method Method(int token) =>
        methods.TryGetValue(token, out Method? known) ? known : methods[token] = new Method(this, token);

    /// <summary>A type's methods, with those of its closures and state machines.</summary>
    public IEnumerable<Method> MethodsWithin(TypeDefinitionHandle handle) =>
        Metadata.GetTypeDefinition(handle).GetNestedTypes()
            .Where(nested => GeneratedNames.IsGenerated(Metadata.GetString(Metadata.GetTypeDefinition(nested).Name)))
            .SelectMany(MethodsWithin).Concat(Metadata.GetTypeDefinition(handle).GetMethods().Select(Method));

    public BlobReader? DebugInformation(EntityHandle owner, Guid kind)
    {
        if (Pdb is not { } pdb) return null;
        foreach (CustomDebugInformationHandle handle in pdb.GetCustomDebugInformation(owner))
        {
            CustomDebugInformation information = pdb.GetCustomDebugInformation(handle);
            if (pdb.GetGuid(information.Kind) == kind) return pdb.GetBlobReader(information.Value);
        }
        return null;
    }

    public string? CompilerOption(string name) =>
        DebugInformation(EntityHandle.ModuleDefinition, OptionsKind) is { } blob
        ? blob.ReadUTF8(blob.Length).Split('\0').SkipWhile(word => word != name).ElementAtOrDefault(1)
        : null;

    public string PathOf(DocumentHandle document) => Pdb!.GetString(Pdb.GetDocument(document).Name);

    /// <summary>Of the source file as it was compiled, in hex. Its length tells the algorithm.</summary>
    public string ChecksumOf(DocumentHandle document) =>
        Convert.ToHexString(Pdb!.GetBlobBytes(Pdb.GetDocument(document).Hash));

    public byte[] ReadCode(MethodDefinition method) =>
        method.RelativeVirtualAddress == 0 ? [] : image.GetMethodBody(method.RelativeVirtualAddress).GetILBytes() ?? [];

    public IEnumerable<ExceptionRegion> ReadHandlers(MethodDefinition method) =>
        method.RelativeVirtualAddress == 0 ? [] : image.GetMethodBody(method.RelativeVirtualAddress).ExceptionRegions;

    /// <summary>The name is as in metadata, such as List`1.</summary>
    public IEnumerable<TypeDefinitionHandle> TypesNamed(string name)
    {
        typesByName ??= Metadata.TypeDefinitions.ToLookup(handle =>
            Metadata.GetString(Metadata.GetTypeDefinition(handle).Name));
        return typesByName[name];
    }

    // A build may replace the file while the program runs.
    private static MemoryStream? ReadWhole(string path) =>
        File.Exists(path) ? new MemoryStream(File.ReadAllBytes(path)) : null;
}
