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
(function_declaration body: (_ (expression_statement (assignment_expression
  left: (member_expression object: (this) @owner property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @value) @def.method)))
; A function that is only wrapped is still a function: `const save = useCallback(() => …)`.
(variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: [(identifier) (member_expression)] @wrapper
    arguments: (arguments . [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @value))
  (#match? @wrapper "^(\\w+\\.)?(use\\w*Callback|use(Effect)?Event|use(Debounce|Throttle|Memoized)Fn|debounce|throttle|memo|memoize|forwardRef|observer|asyncHandler|catchAsync)$")) @def.function
; So is a procedure of a router: `list: procedure.query(() => …)`.
(pair
  key: (property_identifier) @name
  value: (call_expression
    function: [(identifier) @wrapper (member_expression property: (_) @wrapper)]
    arguments: (arguments . [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @value))
  (#any-of? @wrapper "query" "mutation" "subscription" "handler" "wrap" "asyncHandler" "catchAsync" "debounce" "throttle")) @def.method
(program (expression_statement (assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: [(call_expression) (new_expression) (object) (array) (string) (number)] @value
  (#any-of? @_exports "exports" "module.exports")) @def.variable))
(program (expression_statement (assignment_expression
  left: (member_expression property: (_) @name) @_exports
  right: (new_expression) @value
  (#eq? @_exports "module.exports")) @def.variable))
(export_statement declaration: (_ (variable_declarator
  name: (object_pattern [(shorthand_property_identifier_pattern) @name @key @def.variable
                         (pair_pattern key: (property_identifier) @key value: (identifier) @name) @def.variable])
  value: (_) @value)))
(function_expression name: (_) @name body: (_) @body) @def.function @value
(call_expression
  function: [(identifier) @_test
             (member_expression object: (identifier) @_test)
             (call_expression function: (member_expression object: (identifier) @_test))]
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function body: (_) @body) (function_expression body: (_) @body)])
  (#any-of? @_test "describe" "it" "test" "suite")) @def.test
; javascript.py makes a field of each key in the objects that declare a table's columns.
(call_expression function: [(identifier) (member_expression)] @_table arguments: (arguments (object) @columns)
  (#match? @_table "^((pg|mysql|sqlite|define)Table|sequelize\\.define|\\w+Schema\\.table)$"))
(new_expression constructor: (_) @_table arguments: (arguments . (object) @columns) (#match? @_table "^(mongoose\\.)?Schema$"))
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
(call_expression
  function: [(subscript_expression object: (_) @receiver index: (string . (string_fragment) @call .))
             (parenthesized_expression (sequence_expression (number) [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)]))]
  arguments: (_) @args)
(call_expression
  function: (member_expression
    object: [(identifier) @indirect (member_expression object: (_) @receiver property: (_) @indirect)]
    property: (_) @_through (#any-of? @_through "call" "apply")))
(new_expression
  constructor: [(identifier) @new (member_expression object: (_) @receiver property: (_) @new)] arguments: (_)? @args)
(decorator (identifier) @call)

[(import_statement) (export_statement)] @import
(call_expression function: [(import) (identifier)] @_load arguments: (arguments . (string) .)
  (#any-of? @_load "require" "import")) @import
(assignment_expression left: (member_expression) @_exports (#match? @_exports "^(module\\.)?exports\\b")) @import
