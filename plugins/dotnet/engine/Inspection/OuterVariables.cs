namespace Engine.Inspection;

/// <summary>
/// The names that a lambda or a local function sees in the methods around it. Its frame has only those that it uses.
/// </summary>
internal static class OuterVariables
{
    /// <summary>A constant's value, and null for a variable.</summary>
    public static Dictionary<string, Constant?> Of(Method inner, TargetType type, TypeCatalog types)
    {
        var names = new Dictionary<string, Constant?>();
        if (!inner.IsNested || inner.VisiblePoints is not [var start, ..]) return names;
        Module module = inner.Module;
        MetadataReader metadata = module.Metadata;
        foreach (Method outer in module.MethodsWithin(type.Handle))
        {
            if (outer == inner || outer.OutermostName != inner.OutermostName) continue;
            List<SequencePoint> before = outer.VisiblePoints.FindAll(point => point.Document == start.Document
                && (point.StartLine, point.StartColumn).CompareTo((start.StartLine, start.StartColumn)) < 0);
            // Top-level statements have no closing brace.
            bool goesOn = outer.Declared.Name == "<Main>$" || outer.VisiblePoints.Exists(point =>
                (point.EndLine, point.EndColumn).CompareTo((start.EndLine, start.EndColumn)) >= 0);
            if (before.Count == 0 || !goesOn) continue;
            SequencePoint last = before.MaxBy(point => (point.StartLine, point.StartColumn));
            bool isInside = (last.EndLine, last.EndColumn).CompareTo((start.StartLine, start.StartColumn)) > 0;
            // Between two statements, the one before may be the end of a block.
            int offset = isInside ? last.Offset : outer.VisiblePoints[0].Offset;

            foreach (ParameterHandle each in outer.Declared.Definition.GetParameters())
            {
                names[metadata.GetString(metadata.GetParameter(each).Name)] = null;
            }
            if (outer.IsStateMachine) AddFields(outer.Definition.GetDeclaringType());
            foreach (LocalScope scope in outer.ScopesAt(offset))
            {
                foreach (LocalVariable local in scope.GetLocalVariables().Select(module.Pdb!.GetLocalVariable))
                {
                    Add(module.Pdb.GetString(local.Name), () => outer.LocalType(local.Index, [])!);
                }
                foreach (var (name, value) in LocalConstants.Of(module, scope, types)) names[name] = (Constant)value;
            }

            void Add(string name, Func<TypeName> declared)
            {
                if (!GeneratedNames.IsClosureHolder(name)) names[GeneratedNames.Field(name) ?? ""] = null;
                else
                {
                    string closure = declared().FullName;
                    AddFields(module.TypesNamed(closure.Split('.')[^1])
                        .First(each => metadata.FullName(each) == closure));
                }
            }

            void AddFields(TypeDefinitionHandle holder)
            {
                foreach (var field in metadata.GetTypeDefinition(holder).GetFields()
                    .Select(metadata.GetFieldDefinition))
                {
                    string name = metadata.GetString(field.Name);
                    if (GeneratedNames.HoistedSlot(name) is int slot && !outer.IsHoistedLocalInScope(slot, offset))
                    {
                        continue;
                    }
                    Add(name, () => field.DecodeSignature(Signatures.Decoder, []));
                }
            }
        }
        return names;
    }
}
