(package_clause name: (_) @package !body)
(compilation_unit (package_clause name: (_) @package !body) . (package_clause name: (_) @package !body))
(class_definition name: (_) @name class_parameters: (_)? @params body: (_)? @body) @def.class
(object_definition name: (_) @name body: (_)? @body) @def.class
(package_object name: (_) @name body: (_)? @body) @def.module
(given_definition name: (_) @name) @def.constant
(trait_definition name: (_) @name body: (_)? @body) @def.trait
(enum_definition name: (_) @name body: (_)? @body) @def.enum
(simple_enum_case name: (_) @name) @def.constant
(full_enum_case name: (_) @name class_parameters: (_) @params) @def.class
(type_definition name: (_) @name type: (_)? @type) @def.type
(function_definition name: (_) @name . (type_parameters)? . (parameters) @params return_type: (_)? @type body: (_) @body) @def.function
(function_declaration name: (_) @name . (type_parameters)? . (parameters) @params return_type: (_)? @type) @def.function
(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @def.function @accessor
(function_declaration name: (_) @name return_type: (_)? @type) @def.function @accessor
(class_parameter name: (_) @name type: (_) @type) @def.field
(val_definition pattern: (identifier) @name type: (_)? @type value: (_) @value) @def.variable
(var_definition pattern: (identifier) @name type: (_)? @type value: (_) @value) @def.variable
(val_declaration name: (_) @name type: (_) @type) @def.variable
(var_declaration name: (_) @name type: (_) @type) @def.variable
(call_expression
  function: (call_expression function: (identifier) @_test arguments: (_ . (string) @name)) arguments: (_) @body
  (#any-of? @_test "test" "it" "describe")) @def.test
(extends_clause [(type_identifier) (stable_type_identifier) (generic_type)] @extends)
(type_parameters) @generics
(annotation) @decorator

(val_definition pattern: (tuple_pattern) @local)
(enumerator . (identifier) @local . (_) @each)
(typed_pattern pattern: (identifier) @local type: (_) @type)
(case_class_pattern pattern: (identifier) @local)
(case_clause pattern: (identifier) @local)
(function_definition body: [(call_expression) (instance_expression)] @return)

(lambda_expression parameters: (_) @params) @lambda
(instance_expression (template_body) @object)
[(block) (indented_block) (case_clause) (for_expression)] @scope

(call_expression
  function: [(identifier) @call
             (field_expression value: (_) @receiver field: (_) @call)
             (generic_function function: [(identifier) @call (field_expression value: (_) @receiver field: (_) @call)])]
  arguments: (_) @args)
(infix_expression left: (_) @receiver operator: (identifier) @call)
(instance_expression
  . [(type_identifier) @new (generic_type type: (type_identifier) @new) (stable_type_identifier . (_) @receiver (type_identifier) @new)]
  arguments: (_)? @args)

(import_declaration) @import
