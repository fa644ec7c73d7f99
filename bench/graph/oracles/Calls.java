// Where javac says that each call goes. Libraries come from CLASSPATH.
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.lang.model.element.*;
import javax.tools.*;

public class Calls extends TreePathScanner<Void, Void> {
  static final PrintStream OUT = new PrintStream(System.out, false, StandardCharsets.UTF_8);
  static Trees trees;

  public static void main(String[] arguments) throws IOException {
    var input = new String(System.in.readAllBytes(), StandardCharsets.UTF_8);
    var paths = input.lines().filter(path -> !path.endsWith("module-info.java")).toList();
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    // Go on past errors: a missing library leaves only its own calls undecided.
    var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "1000000");
    var task = (JavacTask) compiler.getTask(null, files, error -> {}, options, null, files.getJavaFileObjectsFromStrings(paths));
    trees = Trees.instance(task);
    var units = task.parse();
    task.analyze();
    OUT.println("javac " + System.getProperty("java.version"));
    units.forEach(unit -> new Calls().scan(unit, null));
    OUT.flush();
  }

  @Override
  public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
    report(call.getMethodSelect());
    return super.visitMethodInvocation(call, unused);
  }

  @Override
  public Void visitNewClass(NewClassTree call, Void unused) {
    report(call.getIdentifier() instanceof ParameterizedTypeTree generic ? generic.getType() : call.getIdentifier());
    return super.visitNewClass(call, unused);
  }

  void report(Tree callee) {
    var unit = getCurrentPath().getCompilationUnit();
    var name = (callee instanceof MemberSelectTree select ? select.getIdentifier() : callee).toString();
    long end = trees.getSourcePositions().getEndPosition(unit, callee);
    // javac itself writes the calls that have no position.
    if (end < 0 || name.equals("super") || name.equals("this")) return;
    var target = target(trees.getElement(new TreePath(getCurrentPath(), callee)));
    OUT.println(fileOf(unit) + "\t" + unit.getLineMap().getLineNumber(end - 1) + "\t" + name + "\t" + target);
  }

  static String target(Element callee) {
    if (callee == null || callee.asType().getKind() == javax.lang.model.type.TypeKind.ERROR) return "?";
    var owner = trees.getPath(callee instanceof TypeElement ? callee : callee.getEnclosingElement());
    if (owner == null) return "-";
    var declaration = trees.getTree(callee);
    boolean hasBody = declaration instanceof MethodTree method ? method.getBody() != null : declaration != null;
    return hasBody && !callee.getKind().isInterface() ? fileOf(owner.getCompilationUnit()) : "?";
  }

  static String fileOf(CompilationUnitTree unit) {
    return unit.getSourceFile().getName().replace(File.separatorChar, '/');
  }
}
