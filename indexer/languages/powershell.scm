; powershell.py trims the names, and gathers a function's parameters.
(function_statement (function_name) @name "{" @body) @def.function
(class_statement . (simple_name) @name "{" @body) @def.class
(class_statement ":" (simple_name) @extends)
(class_method_definition (type_literal)? @type (simple_name) @name (class_method_parameter_list)? @params "{" @body) @def.method
(class_property_definition (type_literal)? @type (variable) @name) @def.field
(enum_statement (simple_name) @name) @def.enum
(enum_member (simple_name) @name) @def.constant
((command command_name: (command_name) @_test) @def.test (#match? @_test "^(?i:describe|context|it)$"))

(assignment_expression (left_assignment_expression) @local value: (_) @value)
(foreach_statement (variable) @local)

(command command_name: [(command_name) @call (command_name_expr (command_name) @call)])
(invokation_expression . (_) @receiver (member_name (simple_name) @call) (argument_list) @args (#not-eq? @call "new"))
(invokation_expression . (type_literal (type_spec (type_name) @new)) (member_name) @_new (argument_list) @args (#eq? @_new "new"))

((command) @import (#match? @import "^(?i:[.]|import-module|using +module) "))
