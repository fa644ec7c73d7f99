(package_header (identifier) @package)
(class_declaration "interface" (type_identifier) @name (class_body)? @body) @def.interface
(class_declaration (type_identifier) @name (enum_class_body) @body) @def.enum
(class_declaration (type_identifier) @name (primary_constructor)? @params (class_body)? @body) @def.class
(object_declaration (type_identifier) @name (class_body)? @body) @def.class
(enum_entry (simple_identifier) @name) @def.constant
(type_alias (type_identifier) @name "=" . (_) @type) @def.type
(function_declaration
  (receiver_type)? @owner (simple_identifier) @name (function_value_parameters) @params
  [(user_type) (nullable_type)]? @type (function_body)? @body) @def.function
(secondary_constructor "constructor" @name (function_value_parameters) @params ["{" (constructor_delegation_call)]? @body) @def.constructor
(class_parameter (binding_pattern_kind) (simple_identifier) @name . (_) @type) @def.field
(property_declaration
  (receiver_type)? @owner (variable_declaration (simple_identifier) @name (_)? @type) "=" . (_) @value) @def.variable
(property_declaration
  (variable_declaration (simple_identifier) @name (_)? @type)
  (property_delegate
    [(call_expression . (simple_identifier) (call_suffix . (type_arguments) . (value_arguments))) @value
     (call_expression . (simple_identifier) @_lazy (call_suffix (annotated_lambda (lambda_literal (statements . (_) @value .)))))])
  (#eq? @_lazy "lazy")) @def.variable
(property_declaration (receiver_type)? @owner (variable_declaration (simple_identifier) @name (_)? @type)) @def.variable
(delegation_specifier [(constructor_invocation (user_type) @extends) (explicit_delegation . (user_type) @extends) (user_type) @extends])
(type_parameters) @generics
(modifiers [(annotation) (visibility_modifier) (platform_modifier)] @decorator)
; Annotations that end in `(x)` are read as an expression of their own.
(source_file (prefix_expression . (annotation)) @decorator)

(property_declaration (multi_variable_declaration) @local)
(for_statement [(variable_declaration) (multi_variable_declaration)] @local . (_) @each)
(catch_block (simple_identifier) @local . (user_type) @type)
(function_body "=" . (_) @return)

(lambda_literal (lambda_parameters)? @params) @lambda
(object_literal) @object
[(control_structure_body) (for_statement) (catch_block) (anonymous_initializer) (getter) (setter)] @scope

(call_expression
  . [(simple_identifier) @call (navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @call))]
  (call_suffix) @args)
(constructor_invocation (user_type . (type_identifier) @new . (type_arguments)? .) (value_arguments) @args)
(constructor_delegation_call ["this" "super"] @new (value_arguments) @args)
(infix_expression . (_) @receiver . (simple_identifier) @call . (_))

(import_header) @import
