package debugmcp;

import com.sun.source.tree.Tree;
import com.sun.tools.javac.code.Type;
import com.sun.tools.javac.code.TypeTag;
import com.sun.tools.javac.tree.JCTree;
import com.sun.tools.javac.tree.JCTree.*;
import com.sun.tools.javac.tree.TreeInfo;
import com.sun.tools.javac.tree.TreeScanner;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The place in a source file at which names mean what they do in the paused frame. */
final class Insertion {
  /** Code can go in at `start`, between `before` and the statement, which `after` follows. */
  private record Slot(int start, int end, String before, String after) {}

  private final Message request;
  private final Compilation original;
  private final String text;
  private final int lineStart, lineEnd;
  private final List<String> declarations;
  private final Slot slot;
  private boolean isAttributed, isMember;

  Insertion(Javac javac, Message request) {
    this.request = request;
    text = request.get("text");
    original = new Compilation(javac, request, text, false);
    if (!original.problems.isEmpty()) throw new Refusal("file", original.problems.get(0).message());
    int line = Integer.parseInt(request.get("line"));
    if (line < 1 || line > text.lines().count()) throw new Refusal("file", "it has no line " + line);
    lineStart = (int) original.unit.getLineMap().getStartPosition(line);
    lineEnd = (text + "\n").indexOf('\n', lineStart);
    declarations = new ArrayList<>(request.all("declaration"));
    slot = findSlot();
  }

  /** The file, with a variable there that holds `value`, and with more imports. */
  String insert(String value, Set<String> imports) {
    String declared = String.join("", declarations);
    String code = isMember ? "Object debugmcp$ = (Runnable) () -> {" : "{";
    code += declared + "Object debugmcp$code = " + value + ";}" + (isMember ? ";" : "");
    int head = original.unit.getPackage() == null ? 0 : original.end(original.unit.getPackage());
    return text.substring(0, head) + String.join("", imports) + text.substring(head, slot.start) + slot.before + code
        + (slot.after.isEmpty() ? text.substring(slot.start) : slot.after.replace("\0", text.substring(slot.start, slot.end)) + text.substring(slot.end));
  }

  /** The type that a lambda or a method reference has where this statement has the same text. Null if it has not. */
  String typeOfFunction(String source) {
    for (JCFunctionalExpression function : Compilation.findAll(original.unit, JCFunctionalExpression.class)) {
      boolean isNear = touchesLine(function) || (slot.start <= original.start(function) && original.start(function) < slot.end);
      if (isNear && original.end(function) > 0 && textOf(function).equals(source)) {
        attribute();
        return function.type == null || function.type.isErroneous() ? null : function.type.toString();
      }
    }
    return null;
  }

  private Slot findSlot() {
    List<JCClassDecl> classes = new ArrayList<>();
    collectClasses(original.unit, Integer.parseInt(request.get("depth")), classes);
    if (classes.isEmpty()) throw new Refusal("file", "the class is not on that line");
    String method = request.get("method");
    List<JCTree> members = classes.stream().flatMap(type -> type.defs.stream()).filter(this::touchesLine).toList();
    JCLambda lambda = method.startsWith("lambda$") ? findLambda(members) : null;
    if (lambda != null) return slotIn(lambda.body, lambda);
    for (JCTree member : members) {
      if (member instanceof JCMethodDecl each && each.body != null && (each.name.contentEquals(method) || method.startsWith("lambda$"))) {
        return slotIn(each.body, null);
      }
      if (member instanceof JCBlock block && method.startsWith("<")) return slotIn(block, null);
    }
    // A field's initializer, or a method that javac has added.
    isMember = true;
    JCClassDecl type = classes.get(0);
    int end = original.end(type) > 0 && text.charAt(original.end(type) - 1) == '}' ? original.end(type) - 1 : text.length();
    boolean isStatic = !request.all("static").isEmpty() || type.getKind() == Tree.Kind.RECORD;
    return new Slot(end, end, isStatic ? ";static " : ";", "");
  }

  private void collectClasses(JCTree root, int depth, List<JCClassDecl> found) {
    new TreeScanner() {
      @Override
      public void visitClassDef(JCClassDecl type) {
        if (original.end(type) > 0 && !touchesLine(type)) return;
        if (depth == 1) found.add(type);
        else for (JCTree member : type.defs) collectClasses(member, depth - 1, found);
      }
    }.scan(root);
  }

  /** A lambda's method takes what it has captured, and then the lambda's own parameters. */
  private JCLambda findLambda(List<JCTree> members) {
    List<String> names = request.all("argumentName"), types = request.all("argumentType");
    List<JCLambda> lambdas = new ArrayList<>();
    for (JCTree member : members) {
      new TreeScanner() {
        @Override
        public void visitClassDef(JCClassDecl type) {}

        @Override
        public void visitLambda(JCLambda lambda) {
          if (touchesLine(lambda) && lambda.params.size() <= types.size()) lambdas.add(0, lambda);
          super.visitLambda(lambda);
        }
      }.scan(member);
    }
    if (lambdas.size() > 1) attribute();
    Comparator<JCLambda> byFit = Comparator.comparingInt(lambda -> IntStream.range(0, lambda.params.size()).map(index -> {
      JCVariableDecl parameter = lambda.params.get(index);
      int place = types.size() - lambda.params.size() + index;
      if (!parameter.name.isEmpty() && !parameter.name.contentEquals(names.get(place))) return -100;
      return parameter.sym != null && original.binaryName(parameter.sym.type).equals(types.get(place)) ? 2 : 1;
    }).sum());
    return lambdas.stream().max(byFit).orElse(null);
  }

  /** Before the line's statement, unless the frame has a variable that is declared further on. */
  private Slot slotIn(JCTree body, JCLambda lambda) {
    List<Slot> slots = new ArrayList<>();
    Map<String, JCVariableDecl> live = new LinkedHashMap<>();
    Set<JCVariableDecl> bindings = new HashSet<>();
    if (body instanceof JCExpression) {
      attribute();
      boolean isVoid = lambda.type != null && !lambda.type.isErroneous()
          && original.types().findDescriptorType(lambda.type).getReturnType().hasTag(TypeTag.VOID);
      slots.add(new Slot(original.start(body), original.end(body), "{", isVoid ? "\0;}" : "return \0;}"));
    }
    List<String> locals = request.all("local");
    new TreeScanner() {
      @Override
      public void scan(JCTree tree) {
        if (tree == null || tree instanceof JCClassDecl || tree instanceof JCLambda) return;
        addSlots(tree, slots);
        if (tree instanceof JCBindingPattern pattern) bindings.add(pattern.var);
        if (tree instanceof JCVariableDecl variable && variable.pos < lineEnd && locals.contains(variable.name.toString())) {
          live.put(variable.name.toString(), variable);
        }
        super.scan(tree);
      }
    }.scan(body);
    slots.sort(Comparator.comparingInt(Slot::start));

    // The code of `} else if (…) {` is not in the block that ends there.
    String line = text.substring(lineStart, lineEnd);
    int code = lineEnd - line.replaceFirst("^\\s*(\\}\\s*(else\\s+)?(?=\\w))?", "").length();
    Slot found = slots.stream().filter(each -> each.start <= code && code < each.end).reduce((outer, inner) -> inner)
        .orElse(firstFrom(code, slots));
    for (JCVariableDecl variable : live.values()) {
      if (!bindings.contains(variable) && variable.pos >= found.start) found = firstFrom(Math.max(code, variable.pos + 1), slots);
    }
    // A pattern's variable may be in scope in a part of an expression only.
    for (JCVariableDecl variable : live.values()) {
      if (bindings.contains(variable) && variable.pos >= found.start) declarations.add(typeOf(variable) + " " + variable.name + ";");
    }
    return found;
  }

  private void addSlots(JCTree tree, List<Slot> slots) {
    List<JCStatement> listed = tree instanceof JCBlock block ? block.stats
        : tree instanceof JCCase branch && branch.body == null ? branch.stats : List.of();
    for (JCStatement statement : listed) {
      int start = original.start(statement), end = original.end(statement);
      // Nothing may stand before a constructor's call of another.
      if (end > 0 && !(statement instanceof JCBlock) && !callsConstructor(statement)) slots.add(new Slot(start, end, "", ""));
    }
    if (tree instanceof JCBlock && original.end(tree) > 0) slots.add(new Slot(original.end(tree) - 1, original.end(tree), "", ""));
    JCStatement[] bodies = tree instanceof JCIf choice ? new JCStatement[] {choice.thenpart, choice.elsepart}
        : new JCStatement[] {tree instanceof JCForLoop loop ? loop.body : tree instanceof JCEnhancedForLoop loop ? loop.body
            : tree instanceof JCWhileLoop loop ? loop.body : tree instanceof JCDoWhileLoop loop ? loop.body : null};
    for (JCStatement body : bodies) {
      if (body != null && !(body instanceof JCBlock)) slots.add(new Slot(original.start(body), original.end(body), "{", "\0}"));
    }
  }

  private static boolean callsConstructor(JCStatement statement) {
    return statement instanceof JCExpressionStatement each && each.expr instanceof JCMethodInvocation call
        && String.valueOf(TreeInfo.name(call.meth)).matches("this|super");
  }

  private static Slot firstFrom(int position, List<Slot> slots) {
    return slots.stream().filter(each -> each.start >= position).findFirst().orElse(slots.get(slots.size() - 1));
  }

  private String typeOf(JCVariableDecl variable) {
    if (variable.vartype != null && original.end(variable.vartype) > 0) return textOf(variable.vartype);
    attribute();
    Type type = variable.sym.type;
    return original.types().upward(type, original.types().captures(type)).toString();
  }

  private void attribute() {
    if (isAttributed) return;
    isAttributed = true;
    new Pruner(original, lineEnd - 1).dropOtherBodies();
    original.attribute();
  }

  private boolean touchesLine(JCTree tree) {
    return original.start(tree) < lineEnd && original.end(tree) > lineStart;
  }

  private String textOf(JCTree tree) {
    return text.substring(original.start(tree), original.end(tree));
  }
}
