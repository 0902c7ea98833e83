namespace Engine.Inspection;

/// <summary>What a value opens into: a collection's items, and an object's fields and properties.</summary>
internal static class Children
{
    private const int KeyLength = 200;

    public static IEnumerable<Variable> Page(Value collection, Items items, int start, int count) =>
        items.From(start).Take(count).Select((item, index) => items.IsMap && item is Pair pair
            ? new Variable(Preview.Of(pair.Key, KeyLength).Text, pair.Value)
            {
                Access = $".ElementAt({start + index}).Value"
            }
            : new Variable(items.LabelAt(start + index), item)
            {
                Access = Expressions.Members.IsReadByPosition(collection)
                    && collection is not Remote { Label: ['I', ..] }
                    ? items.LabelAt(start + index)
                    : $".ElementAt({start + index})"
            });

    public static int CountMembers(Value read, bool isCollection) => read switch
    {
        Pair => 2,
        Remote tuple when tuple.TupleElements().Count() is > 0 and var count => count,
        Remote { IsString: false } remote =>
            FieldsOf(remote, isCollection).Count() + PropertiesOf(remote, isCollection).Count(),
        _ => 0,
    };

    /// <summary>No getter runs. A property that the fields do not tell is listed as unevaluated.</summary>
    public static IEnumerable<Variable> Members(Value read, bool isCollection)
    {
        if (read is Pair pair) return [Member("Key", pair.Key), Member("Value", pair.Value)];
        if (read is not Remote owner) return [];
        if (owner.TupleElements().Any()) return owner.TupleElements().Select(each => Member(each.Name, each.Value));
        List<Variable> members =
            [.. FieldsOf(owner, isCollection).Select(field => Member(field.Name!, owner.Field(field)))];
        if (Tasks.IsTask(owner) && Tasks.ResultOf(owner) is { } result) members.Add(Member("Result", result));
        members.AddRange(PropertiesOf(owner, isCollection).Select(property => Member(property.Name, Read(property))));
        return members;

        Value Read(Property property)
        {
            try
            {
                return LibraryProperties.Read(property, owner) ?? new Unevaluated();
            }
            catch (DebuggerException)
            {
                // Another version of the library may keep it in other fields.
                return new Unevaluated();
            }
        }
    }

    public static IEnumerable<Field> StaticFields(TargetType type) =>
        type.Declared.Fields.Where(field =>
            field.IsStatic && field.Name is not null && !Preview.IsBehindGetter(field, type));

    private static Variable Member(string name, Value value) => new(name, value) { Access = $".{name}" };

    // Beside a collection's items, only what the user has added to it is of interest.
    private static IEnumerable<Field> FieldsOf(Remote owner, bool isCollection) =>
        Preview.ShownFields(owner.Type).Where(field => !isCollection || field.Owner.IsUserCode);

    private static IEnumerable<Property> PropertiesOf(Remote owner, bool isCollection)
    {
        HashSet<string?> shown = [.. FieldsOf(owner, isCollection).Select(field => field.Name)];
        return from property in owner.Type.Properties.DistinctBy(property => property.Name)
               let getter = property.Getter
               where getter.Owner.IsUserCode ? !getter.Method.IsCompilerGenerated : getter.IsPublic && !isCollection
               // A dot marks the explicit implementation of an interface.
               where !getter.Method.IsStatic
                   && getter.CanBeCalled
                   && (!property.IsHidden || (getter.Owner.FullName, property.Name) is ("System.Lazy`1", "Value"))
                   && !property.Name.Contains('.')
                   && shown.Add(property.Name)
               select property;
    }
}
