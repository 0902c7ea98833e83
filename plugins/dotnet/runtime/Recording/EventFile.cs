using System.IO.MemoryMappedFiles;
using System.Text;

namespace DebugmcpRuntime;

/// <summary>Writes through a mapping, so that a crash or a kill loses nothing.</summary>
internal sealed unsafe class EventFile(string path, long maxBytes)
{
    private const int ChunkSize = 1 << 20, KeptForTheEnd = 4 * ChunkSize;

    private readonly FileStream file = new(path, new FileStreamOptions
    {
        Mode = FileMode.CreateNew,
        Access = FileAccess.ReadWrite,
        Share = FileShare.ReadWrite,
        BufferSize = 0,
        UnixCreateMode = OperatingSystem.IsWindows() ? null : UnixFileMode.UserRead | UnixFileMode.UserWrite,
    });
    private readonly byte[] zeros = new byte[ChunkSize];
    private byte[] bytes = new byte[4096];
    private MemoryMappedViewAccessor? view;
    private byte* next;
    private int room;
    private long size;
    private bool isBroken;

    /// <summary>Only tests, failures and notices may follow.</summary>
    public bool IsFull => isBroken || size > maxBytes - KeptForTheEnd;

    public void Write(ReadOnlySpan<char> text)
    {
        if (bytes.Length < text.Length * 3) bytes = new byte[text.Length * 3];
        Span<byte> left = bytes.AsSpan(0, Encoding.UTF8.GetBytes(text, bytes));
        while (left.Length > 0 && (room > 0 || Grow()))
        {
            int count = Math.Min(room, left.Length);
            left[..count].CopyTo(new Span<byte>(next, count));
            left = left[count..];
            next += count;
            room -= count;
        }
    }

    /// <summary>
    /// The zeros are written first: on a full disk, a store to a sparse mapping would kill the program.
    /// </summary>
    private bool Grow()
    {
        if (isBroken |= size >= maxBytes) return false;
        try
        {
            file.Write(zeros);
            view?.Dispose();
            using var mapping = MemoryMappedFile.CreateFromFile(
                file, null, 0, MemoryMappedFileAccess.ReadWrite, HandleInheritability.None, true);
            view = mapping.CreateViewAccessor(size, ChunkSize);
            next = (byte*)view.SafeMemoryMappedViewHandle.DangerousGetHandle();
            (size, room) = (size + ChunkSize, ChunkSize);
        }
        catch (Exception failure) when (failure is IOException or ArgumentOutOfRangeException)
        {
            isBroken = true;
        }
        return !isBroken;
    }
}
