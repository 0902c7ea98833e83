using System.IO.Compression;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Text;

namespace Rewriter.Rebuilding;

internal sealed class RebuildException(string reason, string? advice = null) : Exception(reason)
{
    public string? Advice => advice;
}

internal sealed record RecordedReference(string FileName, MetadataReferenceProperties Properties, Guid Id);

/// <summary>A C# assembly, and what its portable PDB says of how it was compiled.</summary>
internal sealed class BuiltAssembly : IDisposable
{
    private static readonly Guid OptionsKind = new("B5FEEC05-8CD0-4A83-96DA-466284BB4BD8");
    private static readonly Guid ReferencesKind = new("7E4D4708-096E-4C5C-AEDA-CB10BA6A740D");
    private static readonly Guid EmbeddedSourceKind = new("0E8A571B-6926-466E-B4AD-8AB04611F5FE");
    private const int Sha1Size = 20;

    private readonly PEReader image;
    private readonly MetadataReaderProvider symbols;
    private readonly MetadataReader pdb;

    private BuiltAssembly(string path, PEReader image, MetadataReaderProvider symbols)
    {
        (Path, this.image, this.symbols) = (path, image, symbols);
        (pdb, Metadata) = (symbols.GetMetadataReader(), image.GetMetadataReader());
        for (BlobReader blob = Information(EntityHandle.ModuleDefinition, OptionsKind); blob.RemainingBytes > 0;)
        {
            Options[ReadText(ref blob)] = ReadText(ref blob);
        }
    }

    public string Path { get; }

    public MetadataReader Metadata { get; }

    public Dictionary<string, string> Options { get; } = [];

    /// <summary>
    /// What the compiler was given and what its generators made. Files that a #line names come after.
    /// </summary>
    public IEnumerable<DocumentHandle> Documents =>
        pdb.Documents.Take(
            Options.TryGetValue("source-file-count", out string? count) ? int.Parse(count) : int.MaxValue);

    public IEnumerable<string> SourcePaths => Documents.Select(PathOf);

    /// <summary>The metadata name of the class whose Main runs.</summary>
    public string? MainType
    {
        get
        {
            if (image.PEHeaders.CorHeader!.EntryPointTokenOrRelativeVirtualAddress is not (not 0 and var token))
            {
                return null;
            }
            MethodDefinition main = Metadata.GetMethodDefinition((MethodDefinitionHandle)MetadataTokens.Handle(token));
            TypeDefinition type = Metadata.GetTypeDefinition(main.GetDeclaringType());
            string name = Metadata.GetString(type.Name);
            for (; type.IsNested; name = $"{Metadata.GetString(type.Name)}.{name}")
            {
                type = Metadata.GetTypeDefinition(type.GetDeclaringType());
            }
            return $"{Metadata.GetString(type.Namespace)}.{name}".TrimStart('.');
        }
    }

    /// <summary>Null if it has no portable PDB.</summary>
    public static BuiltAssembly? Open(string path)
    {
        var image = new PEReader(File.OpenRead(path));
        try
        {
            if (image.TryOpenAssociatedPortablePdb(path, OpenIfThere, out MetadataReaderProvider? symbols, out _))
            {
                return new BuiltAssembly(path, image, symbols!);
            }
        }
        catch (BadImageFormatException)
        {
            // It is native, or its PDB is in the old Windows format.
        }
        image.Dispose();
        return null;

        static FileStream? OpenIfThere(string file) => File.Exists(file) ? File.OpenRead(file) : null;
    }

    public string PathOf(DocumentHandle document) => pdb.GetString(pdb.GetDocument(document).Name);

    public SourceText TextOf(DocumentHandle document)
    {
        byte[] hash = pdb.GetBlobBytes(pdb.GetDocument(document).Hash);
        SourceHashAlgorithm algorithm = hash.Length == Sha1Size ? SourceHashAlgorithm.Sha1 : SourceHashAlgorithm.Sha256;
        string path = PathOf(document), name = System.IO.Path.GetFileName(path);
        byte[]? embedded = EmbeddedBytes(document);
        byte[] bytes = embedded ?? (File.Exists(path)
            ? File.ReadAllBytes(path)
            : throw new RebuildException($"{name} is not where it was built from", "Build it here."));
        Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
        string? encoding = Options.GetValueOrDefault("default-encoding")
            ?? (System.Text.Unicode.Utf8.IsValid(bytes) ? null : Options.GetValueOrDefault("fallback-encoding"));
        var text = SourceText.From(
            bytes, bytes.Length, encoding is null ? null : Encoding.GetEncoding(encoding), algorithm);
        return embedded is not null || text.GetChecksum().SequenceEqual(hash)
            ? text
            : throw new RebuildException($"{name} has changed since", "Build it again.");
    }

    public IEnumerable<RecordedReference> References()
    {
        const int isAssembly = 1, embedsInteropTypes = 2;
        for (BlobReader blob = Information(EntityHandle.ModuleDefinition, ReferencesKind); blob.RemainingBytes > 0;)
        {
            var (name, aliases, flags) = (ReadText(ref blob), ReadText(ref blob), blob.ReadByte());
            // The file's time and size.
            blob.ReadInt64();
            var properties = new MetadataReferenceProperties(
                (flags & isAssembly) != 0 ? MetadataImageKind.Assembly : MetadataImageKind.Module,
                [.. aliases.Split(',', StringSplitOptions.RemoveEmptyEntries)], (flags & embedsInteropTypes) != 0);
            yield return new RecordedReference(name, properties, blob.ReadGuid());
        }
    }

    public IEnumerable<ResourceDescription> Resources()
    {
        foreach (ManifestResource resource in Metadata.ManifestResources.Select(Metadata.GetManifestResource))
        {
            if (!resource.Implementation.IsNil) throw new RebuildException("it has a linked resource");
            int address = image.PEHeaders.CorHeader!.ResourcesDirectory.RelativeVirtualAddress + (int)resource.Offset;
            BlobReader blob = image.GetSectionData(address).GetReader();
            byte[] bytes = blob.ReadBytes(blob.ReadInt32());
            yield return new ResourceDescription(
                Metadata.GetString(resource.Name), () => new MemoryStream(bytes),
                resource.Attributes.HasFlag(ManifestResourceAttributes.Public));
        }
    }

    public void Dispose()
    {
        symbols.Dispose();
        image.Dispose();
    }

    private byte[]? EmbeddedBytes(DocumentHandle document)
    {
        BlobReader blob = Information(document, EmbeddedSourceKind);
        if (blob.Length == 0) return null;
        int inflatedSize = blob.ReadInt32();
        byte[] stored = blob.ReadBytes(blob.RemainingBytes);
        if (inflatedSize == 0) return stored;
        byte[] bytes = new byte[inflatedSize];
        new DeflateStream(new MemoryStream(stored), CompressionMode.Decompress).ReadExactly(bytes);
        return bytes;
    }

    private BlobReader Information(EntityHandle owner, Guid kind) => pdb.GetBlobReader(
        pdb.GetCustomDebugInformation(owner).Select(pdb.GetCustomDebugInformation)
            .Where(each => pdb.GetGuid(each.Kind) == kind).Select(each => each.Value).FirstOrDefault());

    private static string ReadText(ref BlobReader blob)
    {
        string text = blob.ReadUTF8(blob.IndexOf(0));
        blob.ReadByte();
        return text;
    }
}
