(function_declaration
  name: [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name) (method_index_expression table: (_) @owner method: (_) @name)]
  parameters: (_) @params body: (_)? @body) @def.function
(assignment_statement
  (variable_list . [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name)] .)
  (expression_list . (function_definition parameters: (_) @params body: (_)? @body))) @def.function
(field name: (identifier) @name value: (function_definition parameters: (_) @params body: (_)? @body)) @def.function
(variable_declaration (assignment_statement (variable_list . (identifier) @name .) (expression_list . (_) @value)) @def.variable)
(chunk (assignment_statement (variable_list . (identifier) @name .) (expression_list . (_) @value)) @def.variable)
(chunk (assignment_statement
  (variable_list . (dot_index_expression table: (identifier) @owner field: (_) @name) .) (expression_list . (_) @value)) @def.field)
(function_call
  name: (identifier) @_test arguments: (_ . (string) @name (function_definition body: (_) @body))
  (#any-of? @_test "describe" "it")) @def.test
"local" @decorator

(variable_declaration (assignment_statement (variable_list (identifier) (identifier)) @local))
(for_generic_clause (variable_list) @local)
(for_numeric_clause name: (_) @local)

(arguments (function_definition parameters: (_) @params) @lambda)
(return_statement (_ (function_definition parameters: (_) @params) @lambda))
(table_constructor (field value: (function_definition))) @object
(block) @scope

(function_call
  name: [(identifier) @call (dot_index_expression table: (_) @receiver field: (_) @call) (method_index_expression table: (_) @receiver method: (_) @call)]
  arguments: (_) @args)

(function_call name: (identifier) @_load arguments: (_ . (string) .) (#eq? @_load "require")) @import
(chunk (return_statement (_ . [(identifier) @import
                               (function_call arguments: (_ . (identifier) @import))
                               (table_constructor (field name: (identifier)) @import)])))
