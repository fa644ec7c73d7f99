(class_declaration "extension" name: (_) @name @owner body: (_) @body) @def.impl
(class_declaration "struct" name: (_) @name body: (_) @body) @def.struct
(class_declaration "enum" name: (_) @name body: (_) @body) @def.enum
(class_declaration name: (_) @name body: (_) @body) @def.class
(protocol_declaration name: (_) @name body: (_) @body) @def.interface
(typealias_declaration (type_identifier) @name "=" . (_) @type) @def.type
(associatedtype_declaration (type_identifier) @name) @def.type
(enum_entry (simple_identifier) @name) @def.constant
(function_declaration "func" . _ @name "(" @params ")" @params "->" . (_) @type body: (_) @body) @def.function
(function_declaration "func" . _ @name "(" @params ")" @params body: (_) @body) @def.function
(protocol_function_declaration "func" . _ @name "(" @params ")" @params "->" . (_) @type) @def.function
(protocol_function_declaration "func" . _ @name "(" @params ")" @params) @def.function
(init_declaration "init" @name "(" @params ")" @params body: (_)? @body) @def.constructor
(deinit_declaration "deinit" @name body: (_) @body) @def.method
(subscript_declaration "subscript" @name "(" @params ")" @params (computed_property) @body) @def.method
(property_declaration
  (pattern . (simple_identifier) @name) (type_annotation (_) @type .) (computed_property) @body) @def.function @accessor
(property_declaration (pattern . (simple_identifier) @name) (type_annotation (_) @type .)? value: (_)? @value) @def.variable
(protocol_property_declaration (pattern (simple_identifier) @name) (type_annotation (_) @type .)) @def.field
(inheritance_specifier) @extends
(type_parameters) @generics
(modifiers [(attribute) (visibility_modifier)] @decorator)

(if_statement (value_binding_pattern) . (simple_identifier) @local . "=" . (_) @value)
(guard_statement (value_binding_pattern) . (simple_identifier) @local . "=" . (_) @value)
(while_statement (value_binding_pattern) . (simple_identifier) @local . "=" . (_) @value)
(for_statement item: (_) @local collection: (_) @each)
(switch_pattern (pattern (pattern (simple_identifier) @local)))

(lambda_literal (lambda_function_type (lambda_function_type_parameters) @params)?) @lambda
[(if_statement) (for_statement) (while_statement) (do_statement) (switch_entry)] @scope

(call_expression
  . [(simple_identifier) @call (navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @call))]
  (call_suffix . [(value_arguments . "(") (lambda_literal)]) @args)
; `.make()` leaves its type to the context, so the dot stands for an unknown receiver.
(call_expression . (prefix_expression "." @receiver (simple_identifier) @call) (call_suffix) @args)
(constructor_expression (user_type . (type_identifier) @new) (constructor_suffix) @args)

(import_declaration) @import
