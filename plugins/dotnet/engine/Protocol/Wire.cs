using System.Text;

namespace Engine.Protocol;

internal sealed record Request(int Seq, string Command, JsonNode Arguments)
{
    public int Number(string name, int otherwise = 0) => (int?)Arguments[name] ?? otherwise;

    public string Text(string name) => (string?)Arguments[name] ?? "";

    public bool Flag(string name) => (bool?)Arguments[name] ?? false;

    public IEnumerable<JsonNode> List(string name) => Arguments[name]?.AsArray().OfType<JsonNode>() ?? [];
}

/// <summary>DAP's framing. One thread reads, and another writes.</summary>
internal sealed class Wire(Stream input, Stream output)
{
    private const string LengthHeader = "Content-Length:";
    private readonly BufferedStream input = new(input);
    private int lastSeq;

    /// <summary>Null at the end of the input.</summary>
    public Request? Read()
    {
        int length = 0;
        for (string? line; (line = ReadLine()) != "";)
        {
            if (line is null) return null;
            if (line.StartsWith(LengthHeader, StringComparison.Ordinal))
            {
                length = int.Parse(line[LengthHeader.Length..]);
            }
        }
        var body = new byte[length];
        if (input.ReadAtLeast(body, length, throwOnEndOfStream: false) < length) return null;
        JsonNode message = JsonNode.Parse(body)!;
        return new Request((int)message["seq"]!, (string)message["command"]!, message["arguments"] ?? new JsonObject());
    }

    public void Answer(Request request, JsonObject? body) => Respond(request, null, body);

    public void Refuse(Request request, string cause, string? code = null, string? advice = null) =>
        Respond(request, cause, new JsonObject { ["code"] = code, ["advice"] = advice });

    public void Emit(string name, JsonObject? body = null) =>
        Write(new JsonObject { ["type"] = "event", ["event"] = name, ["body"] = body });

    /// <summary>The plugin turns the category "important" into a warning.</summary>
    public void Print(string category, string text) =>
        Emit("output", new JsonObject { ["category"] = category, ["output"] = text });

    public static JsonObject Listing(string name, IEnumerable<JsonNode> items) =>
        new() { [name] = new JsonArray(items.ToArray()) };

    private void Respond(Request request, string? failure, JsonObject? body) => Write(new JsonObject
    {
        ["type"] = "response",
        ["request_seq"] = request.Seq,
        ["command"] = request.Command,
        ["success"] = failure is null,
        ["message"] = failure,
        ["body"] = body,
    });

    private void Write(JsonObject message)
    {
        message["seq"] = ++lastSeq;
        string json = message.ToJsonString();
        try
        {
            output.Write(Encoding.UTF8.GetBytes($"{LengthHeader} {Encoding.UTF8.GetByteCount(json)}\r\n\r\n{json}"));
        }
        catch (IOException)
        {
            // The client is gone. The reader will notice, and the program must still be let go.
        }
    }

    private string? ReadLine()
    {
        var line = new StringBuilder();
        for (int next; (next = input.ReadByte()) != '\n';)
        {
            if (next < 0) return null;
            if (next != '\r') line.Append((char)next);
        }
        return line.ToString();
    }
}
