// Where the TypeScript compiler says that each call goes. `typescript` comes from the checkout or NODE_PATH.
const fs = require("fs");
const path = require("path");
const ts = require(require.resolve("typescript", { paths: [process.cwd()] }));

const files = fs.readFileSync(0, "utf8").split("\n").filter(Boolean);
const configPath = ts.findConfigFile(path.resolve(path.dirname(files[0])), ts.sys.fileExists);
const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (error) => { throw new Error(error.messageText); } };
const configured = configPath ? ts.getParsedCommandLineOfConfigFile(configPath, {}, host).options : {};
// The defaults stand in for a base configuration that is not installed.
const defaults = { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.Preserve, jsx: ts.JsxEmit.Preserve };
const program = ts.createProgram(files.map((file) => path.resolve(file)), { ...defaults, ...configured });
const checker = program.getTypeChecker();

const relative = (node) => path.relative(".", node.getSourceFile().fileName).split(path.sep).join("/");
const inLibrary = (node) => /^\.\.\/|(^|\/)node_modules\//.test(relative(node));

function hasBody(declaration) {
  if (declaration.getSourceFile().isDeclarationFile || ts.isParameter(declaration)) return false;
  let value = declaration.initializer ?? (ts.isExportAssignment(declaration) ? declaration.expression : declaration);
  while (ts.isParenthesizedExpression(value) || ts.isAssertionExpression(value) || ts.isSatisfiesExpression(value)) {
    value = value.expression;
  }
  return ts.isClassLike(value) || (ts.isFunctionLike(value) && !ts.isAccessor(value) && Boolean(value.body));
}

function verdict(name) {
  let symbol = checker.getSymbolAtLocation(name);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const declarations = symbol?.declarations ?? [];
  if (declarations.length && declarations.every(inLibrary)) return [name.text, "-"];
  const bodies = declarations.filter((declaration) => !inLibrary(declaration) && hasBody(declaration));
  if (new Set(bodies.map(relative)).size !== 1) return [name.text, "?"];
  return [bodies[0].name?.text ?? name.text, relative(bodies[0])];
}

console.log("TypeScript", ts.version);
for (const file of files) {
  const source = program.getSourceFile(path.resolve(file));
  const visit = (node) => {
    let callee = ts.isCallExpression(node) || ts.isNewExpression(node) ? node.expression : undefined;
    while (callee && (ts.isNonNullExpression(callee) || ts.isParenthesizedExpression(callee))) callee = callee.expression;
    if (ts.isTaggedTemplateExpression(node)) callee = node.tag;
    const name = callee && ts.isPropertyAccessExpression(callee) ? callee.name : callee;
    if (name && ts.isMemberName(name)) {
      console.log([file, source.getLineAndCharacterOfPosition(name.getStart(source)).line + 1, ...verdict(name)].join("\t"));
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
}
