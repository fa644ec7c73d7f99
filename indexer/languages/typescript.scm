(function_declaration name: (_) @name parameters: (_) @params return_type: (_)? @type body: (_) @body) @def.function
(generator_function_declaration name: (_) @name parameters: (_) @params return_type: (_)? @type body: (_) @body) @def.function
(function_signature name: (_) @name parameters: (_) @params return_type: (_)? @type) @def.function
(method_definition
  ["get" "set"]? @accessor name: (_) @name parameters: (_) @params return_type: (_)? @type body: (_) @body) @def.method
(method_signature name: (_) @name parameters: (_) @params return_type: (_)? @type) @def.method
(abstract_method_signature name: (_) @name parameters: (_) @params return_type: (_)? @type) @def.method
(public_field_definition
  name: (_) @name type: (_)? @type
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @value) @def.method
(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value) @def.field
(interface_body (property_signature name: (_) @name type: (_)? @type) @def.field)
(type_alias_declaration value: (object_type (property_signature name: (_) @name type: (_)? @type) @def.field))
(variable_declarator
  name: (identifier) @name type: (_)? @type
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)] @value) @def.function
(variable_declarator name: (identifier) @name type: (_)? @type value: (_)? @value) @def.variable
(abstract_class_declaration name: (_) @name body: (_) @body) @def.class
(interface_declaration name: (_) @name body: (_) @body) @def.interface
(type_alias_declaration name: (_) @name value: (object_type) @body) @def.type
(type_alias_declaration name: (_) @name value: (_) @type) @def.type
(enum_declaration name: (_) @name body: (_) @body) @def.enum
(enum_body [(property_identifier) @name @def.constant (enum_assignment name: (_) @name) @def.constant])
(internal_module name: (_) @name body: (_) @body) @def.module
(module name: (_) @name body: (_) @body) @def.module
(extends_clause value: (_) @extends)
(extends_type_clause type: (_) @extends)
(implements_clause (_) @implements)
(type_parameters) @generics

(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @attribute type: (_)? @type)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @attribute type: (_)? @type)

(arrow_function parameters: (_) @params return_type: (_)? @type) @lambda
(function_expression parameters: (_) @params return_type: (_)? @type) @closure
(generator_function parameters: (_) @params return_type: (_)? @type) @closure
(call_signature parameters: (_) @params return_type: (_)? @type) @signature

(call_expression
  function: (non_null_expression [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)])
  arguments: (_) @args)
(if_statement
  condition: (_ (call_expression function: (identifier) @guard arguments: (arguments . (identifier) @local .)))
  consequence: (statement_block) @within)
