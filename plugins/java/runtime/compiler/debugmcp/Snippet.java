package debugmcp;

import com.sun.tools.javac.code.Symbol;
import com.sun.tools.javac.code.Type;
import com.sun.tools.javac.code.TypeTag;
import com.sun.tools.javac.tree.JCTree;
import com.sun.tools.javac.tree.JCTree.*;
import com.sun.tools.javac.tree.TreeInfo;
import debugmcp.Compilation.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Compiles an expression as the body of a lambda on the paused line. javac makes a method of it, whose parameters are
 * the variables that it uses. The engine moves that method to a class of its own.
 */
final class Snippet {
  /** The lambda's parameter: an array for the new values of the variables that the expression assigns. */
  private static final String OUTPUT = "debugmcp$output";
  private static final String START = "/*debugmcp$*/";
  /** Rules that protect a program, and would only hinder an expression that runs once, now. */
  private static final String WAIVED = "already\\.defined.*|unreported\\.exception.*|cant\\.ref\\.non\\.effectively\\.final\\.var"
      + "|var\\.might\\.not\\.have\\.been\\.initialized|var\\.not\\.initialized.*|local\\.var\\.accessed\\.from\\.icls.*";
  private static final String NO_ACCESS = "report\\.access|not\\.def\\..*";
  private static final List<String> IMPORTED = List.of("java.util.", "java.util.stream.", "java.util.function.");

  private final Javac javac;
  private final Message request;
  private final Set<String> imports = new LinkedHashSet<>(), assigned = new LinkedHashSet<>();
  private String expression;
  private Insertion insertion;
  private boolean isVoid, isOpen, isAssignment;
  private Compilation compilation;
  /** Those of the expression, and the start of the lambda around it. */
  private int start, end, wrapperStart;

  Snippet(Javac javac, Message request) {
    this.javac = javac;
    this.request = request;
    expression = request.get("expression");
  }

  static boolean isWrapper(JCLambda lambda) {
    return lambda.params.size() == 1 && lambda.params.head.name.contentEquals(OUTPUT);
  }

  Message compile() throws IOException {
    javac.usePaths(request);
    insertion = new Insertion(javac, request);
    Message reply;
    do reply = attempt();
    while (reply == null);
    return reply;
  }

  /** Null if it has learned something for another attempt. */
  private Message attempt() {
    JCExpression tree = parse();
    if (tree instanceof JCFunctionalExpression) {
      String type = insertion.typeOfFunction(expression);
      if (type == null) throw new Refusal("error", "a lambda or a method reference has no type by itself, so cast it to an interface");
      expression = "(" + type + ") " + expression;
      return null;
    }
    // javac infers no type for a variable from an assignment of a lambda.
    if (!isAssignment && tree instanceof JCAssign) {
      isAssignment = true;
      return null;
    }
    Pruner pruner = new Pruner(compilation, start);
    pruner.dropOtherBodies();
    compilation.attribute();
    if (!isVoid && tree.type != null && tree.type.hasTag(TypeTag.VOID)) {
      isVoid = true;
      return null;
    }
    if (!isOpen && ownProblems().stream().anyMatch(problem -> problem.code().matches(NO_ACCESS))) {
      isOpen = true;
      return null;
    }
    if (addImports(tree)) return null;
    refuseProblems();
    if (tree.type == null || Pruner.hasErrorType(tree)) throw faultOfFile();
    Uses uses = new Uses(tree, compilation.unit.packge);
    if (assigned.addAll(uses.assigned)) return null;

    Message reply = new Message().add("type", compilation.binaryName(tree.type)).addAll("argumentType", argumentTypes(tree));
    reply.addAll("variable", uses.variables).addAll("assigned", assigned).addAll("method", uses.methods);
    reply.addAll("restricted", uses.restricted);
    boolean isWhole = compilation.problems.stream().allMatch(problem -> problem.code().matches(WAIVED));
    try {
      addClasses(reply, tree, pruner);
    } catch (RuntimeException | AssertionError e) {
      if (isWhole || e instanceof Refusal) throw e;
      e.printStackTrace();
      throw faultOfFile();
    }
    return reply;
  }

  private JCExpression parse() {
    StringBuilder code = new StringBuilder("(java.util.function.Function<Object[], Object>) " + OUTPUT + " -> {");
    code.append(isVoid ? "" : (isAssignment ? "Object" : "var") + " debugmcp$value = (").append(START + expression).append(isVoid ? "\n;" : "\n);");
    int place = 0;
    for (String name : assigned) code.append(OUTPUT + "[" + place++ + "] = " + name + ";");
    String text = insertion.insert(code.append(isVoid ? "return null;}" : "return debugmcp$value;}").toString(), imports);
    start = text.indexOf(START) + START.length();
    end = start + expression.length();
    compilation = new Compilation(javac, request, text, isOpen);
    if (!compilation.problems.isEmpty()) throw new Refusal("syntax", compilation.problems.get(0).message());
    JCLambda wrapper = Compilation.findAll(compilation.unit, JCLambda.class).stream().filter(Snippet::isWrapper).findFirst().orElseThrow();
    wrapperStart = compilation.start(wrapper);
    JCStatement first = ((JCBlock) wrapper.body).stats.head;
    JCExpression tree = isVoid ? ((JCExpressionStatement) first).expr : ((JCVariableDecl) first).init;
    if (!isVoid && !(tree instanceof JCParens && compilation.end(tree) == end + 2)) throw new Refusal("syntax", "unbalanced parentheses");
    return TreeInfo.skipParens(tree);
  }

  private boolean addImports(JCExpression tree) {
    boolean isAdded = false;
    for (JCIdent name : Compilation.findAll(tree, JCIdent.class)) {
      // In `Map.Entry`, an unknown `Map` is taken for a package.
      boolean isUnknown = name.sym == null || !name.sym.exists() || name.sym instanceof Symbol.PackageSymbol || Pruner.hasErrorType(name);
      if (ownProblems().isEmpty() || !isUnknown) continue;
      for (String prefix : IMPORTED) {
        boolean exists = Object.class.getResource("/" + (prefix + name.name).replace('.', '/') + ".class") != null;
        if (exists) isAdded |= imports.add("import " + prefix + name.name + ";");
      }
    }
    return isAdded;
  }

  /** For a call: the type that the chosen method gives each argument. */
  private List<String> argumentTypes(JCExpression tree) {
    List<String> names = new ArrayList<>();
    JCMethodInvocation call = tree instanceof JCMethodInvocation each ? each : null;
    JCNewClass creation = tree instanceof JCNewClass each ? each : null;
    if (call == null && creation == null) return names;
    List<Type> parameters = (call != null ? TreeInfo.symbol(call.meth) : creation.constructor).type.getParameterTypes();
    boolean isSpread = (call != null ? call.varargsElement : creation.varargsElement) != null;
    for (int index = 0; index < (call != null ? call.args : creation.args).size() && !parameters.isEmpty(); index++) {
      String name = compilation.binaryName(parameters.get(Math.min(index, parameters.size() - 1)));
      names.add(isSpread && index >= parameters.size() - 1 ? name.substring(0, name.length() - 2) : name);
    }
    return names;
  }

  /** The class that has the lambda, and those that the expression adds: its own, and the table for a switch on an enum. */
  private void addClasses(Message reply, JCExpression tree, Pruner pruner) {
    Set<String> written = namesOfClasses(compilation.unit), own = namesOfClasses(tree);
    JCClassDecl home = Compilation.findAll(compilation.unit, JCClassDecl.class).stream()
        .filter(type -> !own.contains(nameOf(type)) && Compilation.findAll(type, JCLambda.class).stream().anyMatch(Snippet::isWrapper))
        .reduce((outer, inner) -> inner).orElseThrow();
    String homeName = nameOf(home);
    if (!homeName.equals(request.get("home"))) throw new Refusal("file", "that line is in " + homeName + ", not in " + request.get("home"));
    pruner.dropErrors();
    compilation.checkFlow();
    refuseProblems();
    var classes = compilation.generate();
    if (!classes.containsKey(homeName)) throw faultOfFile();
    classes.forEach((name, bytes) -> {
      boolean isTable = expression.contains("switch") && !written.contains(name) && name.startsWith(homeName.replaceFirst("\\$.*", "") + "$");
      if (name.equals(homeName)) reply.add("home", bytes.toByteArray());
      else if (isTable || own.contains(name)) reply.add("class", bytes.toByteArray());
    });
  }

  private static Set<String> namesOfClasses(JCTree root) {
    return new LinkedHashSet<>(Compilation.findAll(root, JCClassDecl.class).stream().map(Snippet::nameOf).toList());
  }

  private static String nameOf(JCClassDecl type) {
    return type.sym == null ? "" : type.sym.flatName().toString();
  }

  private List<Problem> ownProblems() {
    return compilation.problems.stream()
        .filter(problem -> wrapperStart <= problem.position() && problem.position() <= end && !problem.code().matches(WAIVED))
        .toList();
  }

  private void refuseProblems() {
    if (!ownProblems().isEmpty()) throw new Refusal("error", ownProblems().get(0).message().replace("local variable debugmcp$value", "the result"));
  }

  private Refusal faultOfFile() {
    return new Refusal("file", compilation.problems.stream().filter(problem -> !problem.code().matches(WAIVED))
        .map(Problem::message).findFirst().orElse("javac made no code for it"));
  }
}
