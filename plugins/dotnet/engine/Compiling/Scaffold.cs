using System.Reflection;
using System.Text;
using Engine.Inspection;
using Microsoft.CodeAnalysis;

namespace Engine.Compiling;

/// <summary>
/// The source around an expression: the paused line's usings, namespace, type parameters and variables.
/// </summary>
internal static class Scaffold
{
    public const string Class = "__Expression", Entry = "__Run", Support = "global::__Support";

    /// <summary>
    /// A lambda may outlive the frame, so a variable on the stack is copied when the evaluation ends.
    /// </summary>
    private const string SupportSource = """
        public static class __Support
        {
            public static T Cast<T>(T sample, object value) => (T)value;
            public static object Listed<T>(IEnumerable<T> items)
            {
                if (items?.GetType().Namespace != "System.Linq") return items;
                var list = new List<T>();
                foreach (T item in items)
                {
                    if (list.Count == 1000000) throw new OverflowException("Over a million items. Use Take or Count.");
                    list.Add(item);
                }
                return list;
            }
            ref struct Reference { public ref byte Target; }
            public unsafe class Place<T>(object owner, long reference, long offset)
            {
                T copy;
                bool isCopied;
                ref byte Start => ref owner != null ? ref Unsafe.As<StrongBox<byte>>(owner).Value
                    : ref reference != 0 ? ref ((Reference*)reference)->Target : ref *(byte*)0;
                public ref T Value =>
                    ref isCopied ? ref copy : ref Unsafe.As<byte, T>(ref Unsafe.Add(ref Start, (nint)offset));
                public void End() { if (owner == null) { copy = Value; isCopied = true; } }
            }
        }
        namespace System.Runtime.CompilerServices
        {
            [AttributeUsage(AttributeTargets.Assembly, AllowMultiple = true)]
            class IgnoresAccessChecksToAttribute(string name) : Attribute;
        }
        """;

    private static readonly string[] CommonUsings = ["System", "System.Linq", "System.Collections.Generic"];

    /// <summary>The runtime honours this attribute by its name.</summary>
    public static string SupportFor(IEnumerable<Symbols.Module> opened) =>
        "using System; using System.Collections.Generic; using System.Runtime.CompilerServices;\n"
        + string.Concat(opened.Select(module =>
            $"[assembly: IgnoresAccessChecksTo({Spelling.Of(new Constant(module.AssemblyName))})]\n"))
        + SupportSource;

    /// <summary>The text before the statements that evaluate, and after them.</summary>
    public static (string Start, string End) Around(
        Frame frame, Compilation compilation, List<Input> inputs, string expression, Concessions concessions)
    {
        string[] namespaces = frame.Owner!.Namespace.Split('.', StringSplitOptions.RemoveEmptyEntries);
        List<List<Import>> imports = frame.Method!.Usings;
        var source = new StringBuilder();
        for (int level = 0; level <= namespaces.Length; level++)
        {
            if (level > 0) source.Append($"namespace {Spelling.Of(namespaces[level - 1])} {{\n");
            IEnumerable<Import> own = level < namespaces.Length
                ? imports.ElementAtOrDefault(level) ?? []
                : imports.Skip(level).SelectMany(each => each);
            if (level == 0 && concessions.HasFlag(Concessions.CommonUsings))
            {
                own = own.Concat(CommonUsings.Select(name => new Import(null, name, null)));
            }
            source.AppendJoin(
                "", own.Where(import => IsUsable(import, compilation, expression)).Select(Using).Distinct());
        }

        string name = frame.TypeParameters is [] ? Class
            : $"{Class}<{string.Join(", ", frame.TypeParameters.Select(Spelling.Of))}>";
        string constraints = string.Concat(frame.Method.GenericParameters.Select(each => Where(each, frame)));
        source.Append($"class {name} {constraints} {{\n");
        List<string> parameters = [], starts = [], ends = [];
        foreach (Input input in inputs)
        {
            var (type, own, place) = (Spelling.Of(input.Type), Spelling.Of(input.Name), $"__place{parameters.Count}");
            if (input.IsConstant)
            {
                source.Append($"const {type} {own} = ({type})({Spelling.Of((Constant)input.Value)});\n");
                continue;
            }
            string owner = $"{place}a", reference = $"{place}b", offset = $"{place}c";
            string byRef = concessions.HasFlag(Concessions.ByValue) ? "" : "ref";
            var (field, start, member, end) = input switch
            {
                { IsCopy: true } => ("object", owner, $"{type} {own} => ({type}){place}", ""),
                { IsStackOnly: true } =>
                    ("long", offset, $"unsafe ref {type} {own} => ref *({type}*){place}", $"it.{place} = 0;"),
                _ => ($"{Support}.Place<{type}>", $"new({owner}, {reference}, {offset})",
                    $"{byRef} {type} {own} => {byRef} {place}.Value", $"it.{place}.End();"),
            };
            source.Append($"{field} {place}; {member};\n");
            parameters.Add($"object {owner}, long {reference}, long {offset}");
            starts.Add($"{place} = {start}");
            ends.Add(end);
        }
        source.Append($$"""
            public static object {{Entry}}({{string.Join(", ", parameters)}})
            {
                var it = new {{name}} { {{string.Join(", ", starts)}} };
                try { return it.__Evaluate(); } finally { {{string.Concat(ends)}} }
            }
            {{(expression.Contains("await") ? "" : "unsafe")}} object __Evaluate() {

            """);
        return (source.ToString(), $"\n}}}}{new string('}', namespaces.Length)}");
    }

    /// <summary>
    /// A namespace may be of an assembly that the program was compiled against, and does not come with.
    /// </summary>
    private static bool IsUsable(Import import, Compilation compilation, string expression) =>
        import.Alias is { } alias ? expression.Contains(alias) : import.Namespace is not { } name
            || name.Split('.').Aggregate((INamespaceSymbol?)compilation.GlobalNamespace, (outer, part) =>
                outer?.GetMembers(part).OfType<INamespaceSymbol>().FirstOrDefault()) is not null;

    private static string Using(Import import) =>
        $"using {(import.Alias is { } alias ? $"{Spelling.Of(alias)} =" : import.Type is null ? "" : "static")} "
        + $"{Spelling.Of(import.Type ?? new TypeName(import.Namespace!))};\n";

    private static string Where(GenericParameter parameter, Frame frame)
    {
        MetadataReader metadata = frame.Method!.Module.Metadata;
        Signatures decoder = frame.Method.Decoder;
        List<string> constraints =
        [
            .. from handle in parameter.GetConstraints()
               let type = decoder.Read(
                   metadata, metadata.GetGenericParameterConstraint(handle).Type, frame.TypeParameters)
               where type.FullName != "System.ValueType"
               select Spelling.Of(type),
        ];
        Func<Enum, bool> has = parameter.Attributes.HasFlag;
        if (has(GenericParameterAttributes.NotNullableValueTypeConstraint))
        {
            bool isUnmanaged = metadata.HasAttribute(parameter.GetCustomAttributes(), "IsUnmanagedAttribute");
            constraints.Insert(0, isUnmanaged ? "unmanaged" : "struct");
        }
        else if (has(GenericParameterAttributes.DefaultConstructorConstraint)) constraints.Add("new()");
        if (has(GenericParameterAttributes.ReferenceTypeConstraint)) constraints.Insert(0, "class");
        return constraints is [] ? ""
            : $" where {Spelling.Of(metadata.GetString(parameter.Name))} : {string.Join(", ", constraints)}";
    }
}
