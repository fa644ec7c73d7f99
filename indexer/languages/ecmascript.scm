; What JavaScript and TypeScript share. Their own files come first, so their patterns win.
(class_declaration name: (_) @name body: (_) @body) @def.class
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @def.class
(class name: (_) @name body: (_) @body) @def.class
(export_statement "default" @name value: (class !name body: (_) @body)) @def.class
(export_statement "default" @name value: [(arrow_function body: (_) @body) (function_expression !name body: (_) @body)] @value) @def.function
(export_statement "default" @name value: [(object) (call_expression) (new_expression)] @value) @def.variable
(pair
  key: [(property_identifier) (string)] @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @value) @def.method
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @value
  (#any-of? @_exports "exports" "module.exports")) @def.function
(assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @owner property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @value) @def.method
(function_expression name: (_) @name body: (_) @body) @def.function @value
(call_expression
  function: [(identifier) @_test
             (member_expression object: (identifier) @_test)
             (call_expression function: (member_expression object: (identifier) @_test))]
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function body: (_) @body) (function_expression body: (_) @body)])
  (#any-of? @_test "describe" "it" "test" "suite")) @def.test
(decorator) @decorator

(variable_declarator name: [(object_pattern) (array_pattern)] @local value: (_) @value)
(for_in_statement left: (_) @local "of" right: (_) @each)
(for_in_statement left: (_) @local "in")
(catch_clause parameter: (_) @local)
(assignment_expression left: (identifier) @assigned right: (_) @value)
(assignment_expression left: (member_expression object: (this) property: (_) @attribute) right: (_) @value)
(return_statement (_) @return)
(arrow_function body: (expression) @return)
(if_statement
  condition: (_ (binary_expression left: (identifier) @local "instanceof" right: (_) @type))
  consequence: (_) @within)

(arrow_function parameter: (_) @params) @lambda
(object) @object
(object (shorthand_property_identifier) @attribute @value)
(pair key: (property_identifier) @attribute value: [(identifier) (member_expression) (new_expression) (object)] @value)
[(statement_block) (for_statement) (for_in_statement) (catch_clause)] @scope

(call_expression
  function: [(identifier) @call
             (super) @new
             (member_expression object: (_) @receiver property: (_) @call)
             (await_expression [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)])]
  arguments: (_) @args)
(new_expression
  constructor: [(identifier) @new (member_expression object: (_) @receiver property: (_) @new)] arguments: (_)? @args)
(decorator (identifier) @call)

[(import_statement) (export_statement)] @import
(call_expression function: [(import) (identifier)] @_load arguments: (arguments . (string) .)
  (#any-of? @_load "require" "import")) @import
(assignment_expression left: (member_expression) @_exports (#match? @_exports "^(module\\.)?exports\\b")) @import
