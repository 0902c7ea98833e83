using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;

namespace Rewriter.Rebuilding;

/// <summary>Finds the files that an assembly was compiled against, by their names and module ids.</summary>
internal sealed class ReferenceFinder(string[] packFolders, string packages)
{
    private static readonly string[] FrameworkPackages =
        ["microsoft.netcore.app.ref", "microsoft.aspnetcore.app.ref", "netstandard.library", "netstandard.library.ref"];

    private readonly Dictionary<string, MetadataReference> loaded = [];
    private readonly ILookup<string, string> inFrameworks = packFolders
        .Concat(FrameworkPackages.Select(name => Path.Combine(packages, name)))
        .SelectMany(folder => FilesIn(folder, "*.dll")).ToLookup(path => Path.GetFileName(path));

    /// <summary>
    /// A project is compiled against another's reference assembly, which has an id of its own, so the name alone
    /// decides where no id fits. Null if there is no such file: it may never be used.
    /// </summary>
    public MetadataReference? Find(RecordedReference wanted, string folder)
    {
        string package = Path.Combine(packages, Path.GetFileNameWithoutExtension(wanted.FileName).ToLowerInvariant());
        List<string> candidates =
        [
            .. new[] { Path.Combine(folder, wanted.FileName) }.Where(File.Exists),
            .. inFrameworks[wanted.FileName],
            .. FilesIn(package, wanted.FileName),
        ];
        if ((candidates.Find(path => IdOf(path) == wanted.Id) ?? candidates.FirstOrDefault()) is not { } found)
        {
            return null;
        }
        if (!loaded.ContainsKey(found)) loaded[found] = MetadataReference.CreateFromFile(found);
        return loaded[found].WithProperties(wanted.Properties);
    }

    private static string[] FilesIn(string folder, string pattern) =>
        Directory.Exists(folder) ? Directory.GetFiles(folder, pattern, SearchOption.AllDirectories) : [];

    private static Guid IdOf(string path)
    {
        using var image = new PEReader(File.OpenRead(path));
        if (!image.HasMetadata) return Guid.Empty;
        MetadataReader metadata = image.GetMetadataReader();
        return metadata.GetGuid(metadata.GetModuleDefinition().Mvid);
    }
}
