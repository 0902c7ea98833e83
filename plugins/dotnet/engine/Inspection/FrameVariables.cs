namespace Engine.Inspection;

/// <summary>
/// A frame's variables as the source has them. The compiler moves many into fields of closures and state machines,
/// and this brings them back.
/// </summary>
internal sealed class FrameVariables(Method method, int offset)
{
    private readonly List<Variable> variables = [];

    public List<Remote> Closures { get; } = [];

    public FrameVariables Read(Remote stateMachine)
    {
        AddCaptured(stateMachine);
        return this;
    }

    public FrameVariables Read(LiveFrame frame)
    {
        MetadataReader metadata = method.Module.Metadata;
        if (!method.IsStatic)
        {
            string owner = metadata.GetString(metadata.GetTypeDefinition(method.Definition.GetDeclaringType()).Name);
            if (GeneratedNames.IsGenerated(owner)) AddCaptured(frame.Argument(0));
            else Add("this", frame.Argument(0));
        }
        AddArguments(frame, metadata);
        foreach (LocalScope scope in method.ScopesAt(offset)) AddLocals(frame, method.Module.Pdb!, scope);
        return this;
    }

    public List<Variable> InOrder() => [.. variables.OrderBy(variable => variable.Name != "this")];

    private void AddArguments(LiveFrame frame, MetadataReader metadata)
    {
        var names = new string?[method.Definition.DecodeSignature(Signatures.Decoder, []).ParameterTypes.Length];
        foreach (ParameterHandle handle in method.Definition.GetParameters())
        {
            Parameter parameter = metadata.GetParameter(handle);
            if (parameter.SequenceNumber > 0) names[parameter.SequenceNumber - 1] = metadata.GetString(parameter.Name);
        }
        for (int index = 0; index < names.Length; index++)
        {
            Remote argument = frame.Argument(method.IsStatic ? index : index + 1);
            // A local function gets what it captures in a struct, as a last argument without a name.
            if (names[index] is { Length: > 0 } name && !GeneratedNames.IsClosureHolder(name))
            {
                Add(name, argument, isArgument: true);
            }
            else AddCaptured(argument);
        }
    }

    private void AddLocals(LiveFrame frame, MetadataReader pdb, LocalScope scope)
    {
        foreach (LocalVariableHandle handle in scope.GetLocalVariables())
        {
            LocalVariable local = pdb.GetLocalVariable(handle);
            string name = pdb.GetString(local.Name);
            if (GeneratedNames.IsClosureHolder(name)) AddCaptured(frame.Local(local.Index, handle));
            else if (local.Attributes != LocalVariableAttributes.DebuggerHidden)
            {
                Add(name, frame.Local(local.Index, handle));
            }
        }
        foreach (var (name, value) in LocalConstants.Of(method.Module, scope, frame.Debuggee.Types)) Add(name, value);
    }

    private void AddCaptured(Remote holder)
    {
        try
        {
            if (holder.IsNull) return;
            Closures.Add(holder);
            foreach (Field field in holder.Type.Declared.Fields.Where(field => !field.IsStatic))
            {
                if (GeneratedNames.HoistedSlot(field.RawName) is int slot
                    && !method.IsHoistedLocalInScope(slot, offset))
                {
                    continue;
                }
                Remote value = holder.Field(field);
                bool isThis = field.RawName == GeneratedNames.CapturedThis;
                bool isArgument =
                    !GeneratedNames.IsGenerated(field.RawName) && GeneratedNames.IsStateMachine(holder.Type.SimpleName);
                // The `this` of an async lambda is its closure.
                if (GeneratedNames.IsClosureHolder(field.RawName)
                    || (isThis && GeneratedNames.IsGenerated(value.Type.SimpleName)))
                {
                    AddCaptured(value);
                }
                else if ((isThis ? "this" : field.Name) is { } name) Add(name, value, isArgument);
            }
        }
        catch (CorException error) when (error.Code == Status.VariableNotAvailable)
        {
            // Optimized code keeps no trace of these variables, not even their names.
        }
    }

    /// <summary>
    /// A later one wins: it is an inner variable, or the captured copy of an argument, which is the one in use.
    /// </summary>
    private void Add(string name, Value value, bool isArgument = false)
    {
        int known = variables.FindIndex(variable => variable.Name == name);
        if (known < 0) variables.Add(new Variable(name, value) { IsArgument = isArgument });
        else variables[known] = variables[known] with { Value = value };
    }
}
