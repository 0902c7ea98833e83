import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.tools.*;

/**
 * Prints the sites of a sweep as JSON, for the sources in a folder: the sub-expressions of each statement, and of each
 * lambda's expression on a line of its own, that have no side effect. A method of those sources counts if it only
 * returns such an expression, and one of the JDK's if its name is below.
 */
public class Sites {
    static final String PURE = "(get|is|has|to|contains|as|of|compar|map|flatMap|find|empty|starts|ends|index|lastIndex|equals|parse|value|join|group|unmodifiable)([A-Z].*|s|e|ing.*)?"
        + "|size|length|charAt|codePointAt|substring|subSequence|subList|trim|strip.*|split|replace(All|First)?|format|name|ordinal|hashCode|keySet|entrySet"
        + "|stream|filter|sorted|distinct|limit|collect|count|(any|all|none)Match|min|max|sum|reduce|boxed|concat|orElse.*|matcher|matches|resolve|copyOf|requireNonNull";
    /** To use one of these uses it up. */
    static final String SPENT = "java\\.util\\.(stream\\.\\w*Stream|Iterator|ListIterator|regex\\.Matcher)\\b.*";
    static final String CREATED = "java\\.(lang\\.(String|StringBuilder|\\w+Exception|\\w+Error)|util\\.(concurrent\\.)?\\w*(List|Set|Map|Deque)|io\\.File)";

    static Trees trees;
    static final Map<Element, Boolean> pureMethods = new HashMap<>();

    public static void main(String[] args) throws Exception {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null);
        List<Path> paths = Files.walk(Path.of(args[0])).filter(path -> path.toString().endsWith(".java")).sorted().toList();
        JavacTask task = (JavacTask) compiler.getTask(null, files, null, List.of("-nowarn", "-proc:none"), null, files.getJavaFileObjectsFromPaths(paths));
        Iterable<? extends CompilationUnitTree> units = task.parse();
        task.analyze();
        trees = Trees.instance(task);
        List<String> sites = new ArrayList<>();
        for (CompilationUnitTree unit : units) {
            Set<Long> lines = new HashSet<>();
            String text = unit.getSourceFile().getCharContent(true).toString();
            for (TreePath path : below(new TreePath(unit), true)) {
                Tree tree = path.getLeaf(), parent = path.getParentPath().getLeaf();
                boolean isSite = tree instanceof StatementTree ? !(tree instanceof BlockTree || tree instanceof ClassTree) && !(parent instanceof MethodTree || parent instanceof LambdaExpressionTree)
                    : parent instanceof LambdaExpressionTree lambda && lambda.getBody() == tree;
                long line = unit.getLineMap().getLineNumber(start(path));
                boolean startsLine = isSite && end(path) > 0 && text.substring((int) unit.getLineMap().getStartPosition(line), start(path)).isBlank();
                if (!startsLine || !lines.add(line)) continue;
                String expressions = Stream.concat(Stream.of(path), below(path, false).stream())
                    .filter(each -> isValue(each) && isInScope(each, path) && isPure(each))
                    .map(each -> quote(text.substring(start(each), end(each))))
                    .collect(Collectors.joining(","));
                sites.add("{\"file\":%s,\"line\":%d,\"expressions\":[%s]}".formatted(quote(unit.getSourceFile().getName()), line, expressions));
            }
        }
        System.out.println(sites);
    }

    /** Unless `isDeep`, without what lies in other statements, in lambdas and in classes. */
    static List<TreePath> below(TreePath root, boolean isDeep) {
        List<TreePath> found = new ArrayList<>();
        root.getLeaf().accept(new TreeScanner<Void, Void>() {
            @Override
            public Void scan(Tree tree, Void nothing) {
                boolean isApart = tree instanceof StatementTree || tree instanceof CaseTree || tree instanceof CatchTree || tree instanceof ModifiersTree
                    || root.getLeaf() instanceof LambdaExpressionTree;
                if (tree == null || (isApart && !isDeep)) return null;
                TreePath path = new TreePath(root, tree);
                found.add(path);
                found.addAll(below(path, isDeep));
                return null;
            }
        }, null);
        return found;
    }

    /** Not a literal, a type, a method's name, or what is assigned. */
    static boolean isValue(TreePath path) {
        Tree tree = path.getLeaf(), parent = path.getParentPath().getLeaf();
        if (!(tree instanceof ExpressionTree) || tree instanceof LiteralTree || tree instanceof ParenthesizedTree || end(path) < 0) return false;
        if (tree instanceof NewArrayTree array) return array.getType() != null;
        if (parent instanceof AssignmentTree assignment && assignment.getVariable() == tree) return false;
        if (tree instanceof IdentifierTree name && name.getName().contentEquals("super")) return false;
        boolean isName = tree instanceof IdentifierTree || tree instanceof MemberSelectTree;
        return !tree.getKind().name().endsWith("_TYPE") && !tree.getKind().name().endsWith("WILDCARD") && (!isName || trees.getElement(path) instanceof VariableElement);
    }

    /** It uses no variable that only the rest of its statement declares. */
    static boolean isInScope(TreePath path, TreePath statement) {
        Set<Element> missing = declaredIn(statement);
        missing.removeAll(declaredIn(path));
        return withAllBelow(path).noneMatch(each -> each.getLeaf() instanceof IdentifierTree && missing.contains(trees.getElement(each)));
    }

    static Set<Element> declaredIn(TreePath path) {
        return withAllBelow(path).filter(each -> each.getLeaf() instanceof VariableTree).map(trees::getElement).collect(Collectors.toSet());
    }

    static Stream<TreePath> withAllBelow(TreePath path) {
        return Stream.concat(Stream.of(path), below(path, true).stream());
    }

    static boolean isPure(TreePath path) {
        // To make a lambda runs none of it.
        if (path.getLeaf() instanceof LambdaExpressionTree) return true;
        return withAllBelow(path).allMatch(each -> switch (each.getLeaf()) {
            case AssignmentTree _, CompoundAssignmentTree _ -> false;
            case UnaryTree unary -> !unary.getKind().name().endsWith("CREMENT");
            case MethodInvocationTree call -> isPure(trees.getElement(each)) && !spendsVariable(each, call);
            case MemberReferenceTree _ -> each == path || isPure(trees.getElement(each));
            case NewClassTree _ -> isPure(trees.getElement(each));
            default -> true;
        });
    }

    static boolean spendsVariable(TreePath path, MethodInvocationTree call) {
        return below(path, true).stream().anyMatch(each -> each.getLeaf() instanceof ExpressionTree
            && trees.getElement(each) instanceof VariableElement variable && variable.asType().toString().matches(SPENT));
    }

    static boolean isPure(Element method) {
        if (method == null) return false;
        Boolean known = pureMethods.putIfAbsent(method, false);
        if (known != null) return known;
        String owner = method.getEnclosingElement().toString();
        TreePath path = trees.getPath(method);
        boolean isPure = method.getKind() == ElementKind.CONSTRUCTOR ? owner.matches(CREATED) || method.getEnclosingElement().getKind() == ElementKind.RECORD
            : path == null ? method.getEnclosingElement().getKind() == ElementKind.RECORD || (owner.startsWith("java.") && method.getSimpleName().toString().matches(PURE))
            : path.getLeaf() instanceof MethodTree tree && tree.getBody() != null && tree.getBody().getStatements().size() == 1
                && tree.getBody().getStatements().get(0) instanceof ReturnTree && isPure(new TreePath(path, tree.getBody()));
        pureMethods.put(method, isPure);
        return isPure;
    }

    static int start(TreePath path) {
        return (int) trees.getSourcePositions().getStartPosition(path.getCompilationUnit(), path.getLeaf());
    }

    static int end(TreePath path) {
        return (int) trees.getSourcePositions().getEndPosition(path.getCompilationUnit(), path.getLeaf());
    }

    static String quote(String text) {
        return text.chars().mapToObj(c -> c < ' ' || c > '~' || c == '"' || c == '\\' ? "\\u%04x".formatted(c) : Character.toString(c)).collect(Collectors.joining("", "\"", "\""));
    }
}
