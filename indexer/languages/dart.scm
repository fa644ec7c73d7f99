(class_definition name: (_) @name body: (_) @body) @def.class
(mixin_declaration (identifier) @name (class_body) @body) @def.trait
(extension_declaration class: (type_identifier) @name @owner body: (_) @body) @def.impl
(extension_type_declaration name: (_) @name body: (_) @body) @def.class
(enum_declaration name: (_) @name body: (_) @body) @def.enum
(enum_constant name: (_) @name) @def.constant
(type_alias "typedef" . (type_identifier) @name "=") @def.type
(type_alias (type_identifier) @name . (formal_parameter_list)) @def.type
(function_signature . (type_identifier)? @type . (type_arguments)? @type name: (_) @name (formal_parameter_list) @params) @def.function
(function_signature name: (_) @name (formal_parameter_list) @params) @def.function
(getter_signature . (type_identifier)? @type . (type_arguments)? @type name: (_) @name) @def.function @accessor
(getter_signature name: (_) @name) @def.function @accessor
(setter_signature name: (_) @name (formal_parameter_list) @params) @def.function @accessor
(operator_signature "operator" @name (binary_operator)? @name (formal_parameter_list) @params) @def.function
; A named constructor is called like a static method that returns its class.
[(constructor_signature . (identifier) @type (identifier) @name (formal_parameter_list) @params)
 (constant_constructor_signature (identifier) @type . "." . (identifier) @name (formal_parameter_list) @params)
 (factory_constructor_signature (identifier) @type . "." . (identifier) @name (formal_parameter_list) @params)] @def.function
[(constructor_signature (identifier) @name . (formal_parameter_list) @params)
 (constant_constructor_signature (identifier) @name . (formal_parameter_list) @params)
 (factory_constructor_signature (identifier) @name . (formal_parameter_list) @params)] @def.constructor
(declaration
  (type_identifier)? @type . (type_arguments)? @type
  (_ [(initialized_identifier . (identifier) @name . (_)? @value) (static_final_declaration . (identifier) @name . (_) @value)])) @def.field
(program (_ [(initialized_identifier . (identifier) @name . (_)? @value) (static_final_declaration . (identifier) @name . (_) @value)] @def.variable))
(expression_statement
  . (identifier) @_test . (selector (_ (arguments . (argument (string_literal) @name) (argument (function_expression body: (_) @body)))))
  (#any-of? @_test "test" "group" "testWidgets")) @def.test
[(superclass (type_identifier) @extends) (mixins (type_identifier) @extends) (mixin_declaration (type_identifier) @extends)]
(interfaces (type_identifier) @implements)
(type_parameters) @generics
(annotation) @decorator

(initialized_variable_definition (type_identifier)? @type . (type_arguments)? @type name: (_) @local . (_)? @value)
(for_loop_parts name: (_) @local . (_) @each)
(catch_parameters (identifier) @local)

(function_expression parameters: (_) @params) @lambda
[(block) (for_statement)] @scope

((identifier) @call . (selector (argument_part (arguments) @args)))
([(selector (_ (identifier) @call)) (unconditional_assignable_selector (identifier) @call)] @_member
  . (selector (argument_part (arguments) @args)))
(cascade_section (cascade_selector (identifier) @call) . (argument_part (arguments) @args)) @_member
[(new_expression (type_identifier) @new . (type_arguments)? . (arguments) @args)
 (const_object_expression (type_identifier) @new . (type_arguments)? . (arguments) @args)]
[(new_expression (type_identifier) @receiver (identifier) @call (arguments) @args)
 (const_object_expression (type_identifier) @receiver (identifier) @call (arguments) @args)]

[(library_import) (library_export) (part_directive) (part_of_directive)] @import
