(function_declaration name: (_) @name parameters: (_) @params body: (_) @body) @def.function
(generator_function_declaration name: (_) @name parameters: (_) @params body: (_) @body) @def.function
(method_definition ["get" "set"]? @accessor name: (_) @name parameters: (_) @params body: (_) @body) @def.method
(field_definition
  property: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @value) @def.method
(field_definition property: (_) @name value: (_)? @value) @def.field
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)] @value) @def.function
(class_heritage (_) @extends)

(arrow_function parameters: (_) @params) @lambda
(function_expression parameters: (_) @params) @closure
(generator_function parameters: (_) @params) @closure
(variable_declarator name: (identifier) @name value: (_)? @value) @def.variable
