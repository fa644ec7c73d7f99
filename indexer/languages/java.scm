(package_declaration [(identifier) (scoped_identifier)] @package)
(class_declaration name: (_) @name body: (_) @body) @def.class
(record_declaration name: (_) @name parameters: (_) @params body: (_) @body) @def.class
(interface_declaration name: (_) @name body: (_) @body) @def.interface
(annotation_type_declaration name: (_) @name body: (_) @body) @def.interface
(enum_declaration name: (_) @name body: (_) @body) @def.enum
(method_declaration type: (_) @type name: (_) @name parameters: (_) @params body: (_)? @body) @def.method
(annotation_type_element_declaration type: (_) @type name: (_) @name) @def.method
(constructor_declaration name: (_) @name parameters: (_) @params body: (_) @body) @def.constructor
(compact_constructor_declaration name: (_) @name body: (_) @body) @def.constructor
(record_declaration parameters: (_ (formal_parameter type: (_) @type name: (_) @name) @def.field))
(field_declaration type: (_) @type declarator: (_ name: (_) @name)) @def.field
(constant_declaration type: (_) @type declarator: (_ name: (_) @name)) @def.constant
(enum_constant name: (_) @name) @def.constant
(superclass (_) @extends)
(extends_interfaces (type_list (_) @extends))
(super_interfaces (type_list (_) @implements))
(type_parameters) @generics
[(annotation) (marker_annotation)] @decorator

(local_variable_declaration type: (_) @type declarator: (_ name: (_) @local value: (_)? @value))
(enhanced_for_statement type: (_) @type name: (_) @local value: (_) @each)
(resource type: (_) @type name: (_) @local value: (_) @value)
(catch_formal_parameter (catch_type) @type name: (_) @local)
(instanceof_expression right: (_) @type name: (_) @local)
(record_pattern_component . (_) @type . (identifier) @local)
(type_pattern . (_) @type . (identifier) @local)

(lambda_expression parameters: (_) @params) @lambda
(object_creation_expression type: (_) @type (class_body) @object)
(enum_constant name: (_) @value body: (_) @object)
[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)] @scope

(method_invocation object: (_)? @receiver name: (_) @call arguments: (_) @args)
(explicit_constructor_invocation constructor: (_) @new arguments: (_) @args)
(object_creation_expression
  type: [(type_identifier) @new
         (scoped_type_identifier (_) @receiver (type_identifier) @new .)
         (generic_type [(type_identifier) @new (scoped_type_identifier (_) @receiver (type_identifier) @new .)])]
  arguments: (_) @args)

(import_declaration) @import
