package debugmcp;

import com.sun.source.tree.Tree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import com.sun.tools.javac.api.JavacTaskImpl;
import com.sun.tools.javac.code.Type;
import com.sun.tools.javac.code.Types;
import com.sun.tools.javac.comp.AttrContext;
import com.sun.tools.javac.comp.Enter;
import com.sun.tools.javac.comp.Env;
import com.sun.tools.javac.main.JavaCompiler;
import com.sun.tools.javac.tree.JCTree;
import com.sun.tools.javac.tree.JCTree.JCClassDecl;
import com.sun.tools.javac.tree.JCTree.JCCompilationUnit;
import com.sun.tools.javac.tree.TreeScanner;
import com.sun.tools.javac.util.Context;
import com.sun.tools.javac.util.Log;
import java.io.ByteArrayOutputStream;
import java.io.Writer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;

/** One run of javac over one file, a phase at a time. No error stops it: the caller decides which ones matter. */
final class Compilation {
  record Problem(String code, long position, String message) {}

  final JCCompilationUnit unit;
  /** A problem in another file has no position. */
  final List<Problem> problems = new ArrayList<>();
  private final Context context = new Context();
  private final Map<String, ByteArrayOutputStream> classes = new LinkedHashMap<>();
  private final Queue<Env<AttrContext>> attributed = new ArrayDeque<>();
  private final JavaFileObject source;
  private final JavacTaskImpl task;
  private final SourcePositions positions;

  Compilation(Javac javac, Message request, String text, boolean isOpen) {
    String release = String.valueOf(Math.min(Integer.parseInt(request.get("release")), Runtime.version().feature()));
    List<String> options = new ArrayList<>(List.of("-g", "-proc:none", "-nowarn", "-Xlint:none", "-XDstringConcat=inline"));
    options.addAll(List.of("-Xmaxerrs", "10000", "-source", release, "-target", release));
    options.addAll(request.all("option"));
    if (isOpen) OpenResolve.install(context);
    source = Javac.source(request.get("home"), text);
    task = (JavacTaskImpl) javac.tool.getTask(
        Writer.nullWriter(), javac.writingTo(classes), this::report, options, null, List.of(source), context);
    unit = (JCCompilationUnit) task.parse().iterator().next();
    positions = Trees.instance(task).getSourcePositions();
  }

  private void report(Diagnostic<? extends JavaFileObject> diagnostic) {
    if (diagnostic.getKind() != Diagnostic.Kind.ERROR) return;
    long position = diagnostic.getSource() == source ? diagnostic.getPosition() : -1;
    problems.add(new Problem(diagnostic.getCode().replace("compiler.err.", ""), position, diagnostic.getMessage(Locale.ROOT)));
    // javac counts the error next, and skips its later phases unless the count is zero.
    Log.instance(context).nerrors = -1;
  }

  /** Gives names their meanings, and expressions their types. */
  void attribute() {
    task.enter();
    for (JCTree tree : unit.defs) {
      Env<AttrContext> env = tree instanceof JCClassDecl type && type.sym != null ? Enter.instance(context).getEnv(type.sym) : null;
      if (env != null) attributed.add(JavaCompiler.instance(context).attribute(env));
    }
  }

  void checkFlow() {
    JavaCompiler.instance(context).flow(new ArrayDeque<>(attributed));
  }

  /** The class files, by binary name. */
  Map<String, ByteArrayOutputStream> generate() {
    JavaCompiler compiler = JavaCompiler.instance(context);
    compiler.generate(compiler.desugar(attributed));
    return classes;
  }

  Types types() {
    return Types.instance(context);
  }

  /** As the JVM names it, with a pair of brackets for each dimension. */
  String binaryName(Type type) {
    Type erased = types().erasure(type);
    if (types().isArray(erased)) return binaryName(types().elemtype(erased)) + "[]";
    return erased.tsym.flatName().toString();
  }

  int start(Tree tree) {
    return (int) positions.getStartPosition(unit, tree);
  }

  /** Negative for a tree that javac has made up. */
  int end(Tree tree) {
    return (int) positions.getEndPosition(unit, tree);
  }

  boolean holds(Tree tree, long position) {
    return start(tree) <= position && position < end(tree);
  }

  /** The trees of one kind in `root`, outer ones first. */
  static <T> List<T> findAll(JCTree root, Class<T> kind) {
    List<T> found = new ArrayList<>();
    new TreeScanner() {
      @Override
      public void scan(JCTree tree) {
        if (kind.isInstance(tree)) found.add(kind.cast(tree));
        super.scan(tree);
      }
    }.scan(root);
    return found;
  }
}
