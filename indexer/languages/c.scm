; What C and C++ share. c.py finds the name and the kind in each `@declarator`.
(type_definition type: (struct_specifier !name body: (_) @body) declarator: (type_identifier) @name) @def.struct
(type_definition type: (union_specifier !name body: (_) @body) declarator: (type_identifier) @name) @def.struct
(type_definition type: (enum_specifier !name body: (_) @body) declarator: (type_identifier) @name) @def.enum
(struct_specifier name: (_) @name body: (_) @body) @def.struct
(union_specifier name: (_) @name body: (_) @body) @def.struct
(enum_specifier name: (_) @name body: (_) @body) @def.enum
(enumerator name: (_) @name) @def.constant
(type_definition type: (_) @type declarator: (_) @declarator) @def.type
(function_definition type: (_)? @type declarator: (_) @declarator body: (_) @body) @def.function
(declaration type: (_)? @type declarator: (_) @declarator) @def.variable
(field_declaration type: (_)? @type declarator: (_) @declarator) @def.variable
(preproc_function_def name: (_) @name parameters: (_) @params value: (_)? @body @text) @def.macro
(preproc_def name: (_) @name value: (_) @text) @def.constant
(storage_class_specifier "static") @decorator

[(compound_statement) (for_statement)] @scope

(call_expression
  function: [(identifier) @call
             (field_expression argument: (_) @receiver "." field: (_) @call)
             (field_expression argument: (_) @receiver "->" @receiver field: (_) @call)]
  arguments: (_) @args)

(preproc_include) @import
