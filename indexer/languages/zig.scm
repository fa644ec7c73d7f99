; zig.py finds the kind, type and value of a declaration, and the receiver of a call, which the grammar leaves flat.
(Decl (FnProto function: (IDENTIFIER) @name (ParamDeclList) @params) (Block)? @body) @def.function
(TestDecl [(STRINGLITERALSINGLE) (IDENTIFIER)] @name (Block) @body) @def.test
(VarDecl variable_type_function: (IDENTIFIER) @name) @def.variable
(ContainerField) @def.field
(ErrorSetDecl field_constant: (IDENTIFIER) @name @def.constant)

[(PtrPayload variable: (_) @local) (PtrListPayload variable: (_) @local) (Payload variable: (_) @local)]
(Block) @scope

(SuffixExpr . variable_type_function: (IDENTIFIER) @call . (FnCallArguments) @args)
(FieldOrFnCall function_call: (IDENTIFIER) @call (FnCallArguments) @args) @_member
(SuffixExpr . field_constant: (IDENTIFIER) @call . (FnCallArguments) @args) @_inferred

((SuffixExpr . (BUILTINIDENTIFIER) @_builtin) @import (#any-of? @_builtin "@import" "@This"))
