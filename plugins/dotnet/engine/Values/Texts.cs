using System.Runtime.InteropServices;
using System.Text.Unicode;

namespace Engine.Values;

/// <summary>The start of a text, and what follows its closing quote.</summary>
internal sealed record Text(string Start, bool IsWhole, string Suffix = "")
{
    public string Literal => Primitives.Literal(IsWhole ? Start : $"{Start}…") + Suffix;
}

/// <summary>Strings, and the buffers that hold characters or UTF-8.</summary>
internal static class Texts
{
    /// <summary>Null for any other value.</summary>
    public static Text? Of(Value read, int maxLength) => read switch
    {
        Constant { Data: string text } => new(text[..Math.Min(text.Length, maxLength)], text.Length <= maxLength),
        Remote { IsString: true } text => new(text.ReadString(0, maxLength), text.StringLength <= maxLength),
        Remote { Type.FullName: "System.Uri" } uri => Of(uri["_string"].Read(), maxLength),
        Remote { Type.FullName: "System.Text.RegularExpressions.Regex" } regex =>
            Of(regex["pattern"].Read(), maxLength),
        Remote { Type.FullName: "System.Text.StringBuilder" } builder => OfBuilder(builder, maxLength),
        Remote remote => (remote.Type is { FullName: "System.IO.MemoryStream" } ? "System.Byte"
            : remote.Type.Arguments is [var element] ? element.FullName : null) switch
        {
            "System.Char" when Block.Of(remote) is { } block =>
                new(new string(MemoryMarshal.Cast<byte, char>(block.Read(maxLength))), block.Count <= maxLength),
            "System.Byte" when Block.Of(remote) is { } block =>
                OfBytes(block.Read(maxLength), block.Count <= maxLength),
            _ => null,
        },
        _ => null,
    };

    /// <summary>Zeros may fill the rest of a buffer, but a few bytes before zeros are more likely a number.</summary>
    private static Text? OfBytes(byte[] bytes, bool isWhole)
    {
        char[] characters = new char[bytes.Length];
        var status = Utf8.ToUtf16(bytes, characters, out _, out int count, false, isWhole);
        string text = new(characters, 0, count), used = text.TrimEnd('\0');
        bool isText = status != System.Buffers.OperationStatus.InvalidData && used.Length >= (used == text ? 1 : 4)
            && used.All(each => !char.IsControl(each) || each is '\n' or '\r' or '\t');
        return isText ? new Text(text, isWhole, "u8") : null;
    }

    /// <summary>A builder is a chain of chunks, last first.</summary>
    private static Text OfBuilder(Remote builder, int maxLength)
    {
        string text = "";
        for (Remote chunk = builder; !chunk.IsNull; chunk = chunk["m_ChunkPrevious"])
        {
            int wanted = Math.Min(chunk["m_ChunkLength"].ToInt(), maxLength - chunk["m_ChunkOffset"].ToInt());
            if (wanted > 0) text = Of(chunk["m_ChunkChars"], wanted)!.Start + text;
        }
        return new Text(text, builder["m_ChunkOffset"].ToInt() + builder["m_ChunkLength"].ToInt() <= maxLength);
    }
}
