package debugmcp;

import com.sun.tools.javac.api.JavacTool;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.JavaFileObject.Kind;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

/** The compiler, and the files that it sees. Jars stay open from one expression to the next. */
final class Javac {
  final JavacTool tool = JavacTool.create();
  private final StandardJavaFileManager files = tool.getStandardFileManager(diagnostic -> {}, null, StandardCharsets.UTF_8);

  /** Other sources are read only if the program's classes are not on disk, as after `java Main.java`. */
  void usePaths(Message request) throws IOException {
    files.setLocation(StandardLocation.CLASS_PATH, request.all("classpath").stream().map(File::new).toList());
    boolean hasClasses = files.getJavaFileForInput(StandardLocation.CLASS_PATH, request.get("home"), Kind.CLASS) != null;
    List<String> roots = hasClasses ? List.of() : request.all("sourcepath");
    files.setLocation(StandardLocation.SOURCE_PATH, roots.stream().map(File::new).toList());
  }

  JavaFileManager writingTo(Map<String, ByteArrayOutputStream> classes) {
    return new ForwardingJavaFileManager<>(files) {
      /** Without a module's declaration, all that is on the class path can be used. */
      @Override
      public JavaFileObject getJavaFileForInput(Location location, String name, Kind kind) throws IOException {
        boolean isHidden = location == StandardLocation.SOURCE_PATH && name.equals("module-info");
        return isHidden ? null : super.getJavaFileForInput(location, name, kind);
      }

      @Override
      public JavaFileObject getJavaFileForOutput(Location location, String name, Kind kind, FileObject sibling) {
        return new SimpleJavaFileObject(URI.create("memory:/class"), kind) {
          @Override
          public OutputStream openOutputStream() {
            return classes.computeIfAbsent(name, key -> new ByteArrayOutputStream());
          }
        };
      }
    };
  }

  /** A file without a class declaration takes its class's name from the file's. */
  static JavaFileObject source(String className, String text) {
    String simple = className.substring(className.lastIndexOf('.') + 1).replaceFirst("(?<=.)\\$.*", "");
    return new SimpleJavaFileObject(new File("/" + simple + ".java").toURI(), Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean ignoresErrors) {
        return text;
      }
    };
  }
}
