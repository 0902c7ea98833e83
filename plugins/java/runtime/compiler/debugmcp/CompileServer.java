package debugmcp;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** Compiles one expression after the other, until its input ends. */
public final class CompileServer {
  private CompileServer() {}

  public static void main(String[] args) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    Javac javac = new Javac();
    for (String line; (line = input.readLine()) != null; ) {
      Message reply;
      try {
        reply = new Snippet(javac, Message.parse(line)).compile();
      } catch (Refusal refusal) {
        reply = new Message().add(refusal.kind, refusal.getMessage());
      } catch (IOException | RuntimeException | AssertionError | LinkageError | StackOverflowError e) {
        e.printStackTrace();
        reply = new Message().add("crash", e.toString());
      }
      System.out.println(reply);
    }
  }
}
