package debugmcp;

import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Has the server rewrite the user's classes as they load. src/recorder/class-server.ts has the other end. */
public final class Agent implements ClassFileTransformer {
  /** The source file of each class that is recorded. */
  static final Map<String, String> PATHS = new ConcurrentHashMap<>();

  private final String address;
  /** Packages and classes, or a star for all. */
  private final Set<String> wanted = new HashSet<>();
  private ByteChannel server;

  private Agent(String address) {
    this.address = address;
  }

  public static void premain(String address, Instrumentation jvm) {
    Agent agent;
    try {
      agent = new Agent(address.startsWith("?") ? new Agent(address.substring(1)).askForAddress() : address);
      if (agent.address.isEmpty()) return;
      Set<Module> us = Set.of(Agent.class.getModule());
      Map<String, Set<Module>> exports = Map.of("jdk.internal.misc", us, "jdk.internal.access", us);
      jvm.redefineModule(Object.class.getModule(), Set.of(), exports, Map.of(), Set.of(), Map.of());
      ByteBuffer settings = agent.ask(ByteBuffer.allocate(4));
      EventFile.prepare(text(settings), settings.getInt(), bytes(settings));
      for (int left = settings.getInt(); left > 0; left--) agent.wanted.add(text(settings));
      Recorder.start();
    } catch (IOException e) {
      // The recording is over, and the program runs as it would have.
      return;
    }
    // This kind of transformer runs after a coverage agent, which knows a class by its original bytes.
    jvm.addTransformer(agent, true);
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] code) {
    if (loader == null || name == null || name.startsWith("debugmcp/")) return null;
    boolean isOfJdk = loader == ClassLoader.getPlatformClassLoader() || name.startsWith("jdk/");
    String pack = name.substring(0, Math.max(name.lastIndexOf('/'), 0));
    if (isOfJdk || !(wanted.contains(pack) || wanted.contains(name) || wanted.contains("*"))) return null;
    CodeSource source = domain == null ? null : domain.getCodeSource();
    URL url = source == null ? null : source.getLocation();
    byte[] location = (url == null ? "" : url.getPath()).getBytes(StandardCharsets.UTF_8);
    int size = 8 + location.length + code.length;
    ByteBuffer message = ByteBuffer.allocate(4 + size).putInt(size);
    try {
      ByteBuffer reply = ask(message.putInt(location.length).put(location).putInt(code.length).put(code));
      EventFile.lasting(bytes(reply));
      String path = text(reply);
      for (int left = reply.getInt(); left > 0; left--) Function.register(new Function(reply));
      if (!reply.hasRemaining()) return null;
      if (!seesProbes(loader)) {
        Recorder.notice(name + " ran unrecorded, as its class loader hides the boot class path");
        return null;
      }
      if (!path.isEmpty()) PATHS.put(name.replace('/', '.'), path);
      byte[] rewritten = new byte[reply.remaining()];
      reply.get(rewritten);
      return rewritten;
    } catch (IOException | RuntimeException | StackOverflowError e) {
      Recorder.notice(name + " ran unrecorded, as the recorder met " + e);
      return null;
    }
  }

  static byte[] bytes(ByteBuffer from) {
    byte[] bytes = new byte[from.getInt()];
    from.get(bytes);
    return bytes;
  }

  static String text(ByteBuffer from) {
    return new String(bytes(from), StandardCharsets.UTF_8);
  }

  private static boolean seesProbes(ClassLoader loader) {
    Calls thread = Calls.current();
    boolean wasBusy = thread.isBusy;
    thread.isBusy = true;
    try {
      return Class.forName("debugmcp.Probe", false, loader) == Probe.class;
    } catch (ClassNotFoundException | LinkageError | RuntimeException e) {
      return false;
    } finally {
      thread.isBusy = wasBusy;
    }
  }

  /** Where all JVMs get the same options, as on Windows. The answer is empty for one that is not to be recorded. */
  private String askForAddress() throws IOException {
    StringBuilder facts = new StringBuilder().append(ProcessHandle.current().pid());
    for (String name : new String[] {"user.dir", "java.class.path", "sun.java.command"}) {
      facts.append('\0').append(System.getProperty(name, ""));
    }
    byte[] bytes = facts.toString().getBytes(StandardCharsets.UTF_8);
    String own = text(ask(ByteBuffer.allocate(4 + bytes.length).putInt(bytes.length).put(bytes)));
    server.close();
    return own;
  }

  private ByteChannel connect() throws IOException {
    boolean isNamedPipe = address.startsWith("\\\\");
    if (isNamedPipe) return new RandomAccessFile(address, "rw").getChannel();
    return SocketChannel.open(UnixDomainSocketAddress.of(address));
  }

  /** An interrupt closes a channel, so it is put off until the answer is here. */
  private synchronized ByteBuffer ask(ByteBuffer message) throws IOException {
    boolean wasInterrupted = false;
    try {
      while (true) {
        wasInterrupted |= Thread.interrupted();
        ByteChannel channel = server;
        server = null;
        try {
          if (channel == null) channel = connect();
          for (message.clear(); message.hasRemaining(); ) channel.write(message);
          ByteBuffer reply = read(channel, read(channel, 4).getInt());
          server = channel;
          return reply;
        } catch (ClosedByInterruptException e) {
          continue;
        }
      }
    } finally {
      if (wasInterrupted) Thread.currentThread().interrupt();
    }
  }

  private static ByteBuffer read(ByteChannel channel, int size) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(size);
    while (buffer.hasRemaining()) if (channel.read(buffer) < 0) throw new EOFException();
    return buffer.flip();
  }
}
