(file_scoped_namespace_declaration name: (_) @package)
(namespace_declaration name: (_) @name body: (_) @body) @def.module @sole
(class_declaration name: (_) @name (parameter_list)? @params body: (_)? @body) @def.class
(record_declaration name: (_) @name (parameter_list)? @params body: (_)? @body) @def.class
(struct_declaration name: (_) @name body: (_)? @body) @def.struct
(interface_declaration name: (_) @name body: (_)? @body) @def.interface
(enum_declaration name: (_) @name body: (_)? @body) @def.enum
(extension_declaration (receiver_parameter type: (_) @name @owner) (extension_body) @body) @def.impl
(enum_member_declaration name: (_) @name) @def.constant
(delegate_declaration name: (_) @name) @def.type
(method_declaration returns: (_) @type name: (_) @name parameters: (_) @params body: (_)? @body) @def.method
(local_function_statement type: (_) @type name: (_) @name parameters: (_) @params body: (_)? @body) @def.function
(constructor_declaration name: (_) @name parameters: (_) @params body: (_)? @body) @def.constructor
(destructor_declaration "~" @name name: (_) @name body: (_)? @body) @def.method
(operator_declaration "operator" @name operator: _ @name parameters: (_) @params body: (_)? @body) @def.method
(conversion_operator_declaration "operator" @name type: (_) @name parameters: (_) @params body: (_)? @body) @def.method
(indexer_declaration type: (_) @type "this" @name [(accessor_list) (arrow_expression_clause)] @body) @def.method
(property_declaration type: (_) @type name: (_) @name) @def.field
(event_declaration type: (_) @type name: (_) @name) @def.field
(field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @def.field
(event_field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @def.field
(record_declaration (parameter_list (parameter type: (_) @type name: (_) @name) @def.field))
(class_declaration (parameter_list (parameter type: (_) @type name: (_) @name) @def.field))
; Only by custom does an interface's name start with an I.
((base_list [(identifier) (generic_name)] @implements) (#match? @implements "^I[A-Z]"))
((base_list [(identifier) (generic_name) (qualified_name)] @extends) (#not-match? @extends "^I[A-Z]"))
(primary_constructor_base_type type: (_) @extends)
(type_parameter_list) @generics
(type_parameter_constraints_clause . (identifier) @generics (type_parameter_constraint type: (_) @generics) .)
[(attribute_list) (modifier "partial")] @decorator

(local_declaration_statement (variable_declaration type: (_) @type (variable_declarator name: (_) @local (_)? @value)))
(using_statement (variable_declaration type: (_) @type (variable_declarator name: (_) @local (_)? @value)))
(for_statement (variable_declaration type: (_) @type (variable_declarator name: (_) @local (_)? @value)))
(foreach_statement type: (_) @type left: (identifier) @local right: (_) @each)
(receiver_parameter type: (_) @type name: (_) @local)
(catch_declaration type: (_) @type name: (_) @local)
(declaration_pattern type: (_) @type name: (_) @local)
(declaration_expression type: (_) @type name: (_) @local)

(lambda_expression parameters: (_) @params) @lambda
(anonymous_method_expression (parameter_list)? @params) @lambda
[(block) (for_statement) (foreach_statement) (catch_clause) (using_statement)] @scope

(invocation_expression
  function: [(identifier) @call
             (generic_name . (identifier) @call)
             (member_access_expression expression: _ @receiver name: [(identifier) @call (generic_name . (identifier) @call)])]
  arguments: (_) @args)
(conditional_access_expression
  condition: (_) @receiver
  (invocation_expression
    function: (member_binding_expression name: [(identifier) @call (generic_name . (identifier) @call)]) arguments: (_) @args))
(object_creation_expression
  type: [(identifier) @new
         (generic_name . (identifier) @new)
         (qualified_name qualifier: (_) @receiver name: [(identifier) @new (generic_name . (identifier) @new)])]
  arguments: (_)? @args)
(variable_declaration
  type: [(identifier) @new (generic_name . (identifier) @new)]
  (variable_declarator (implicit_object_creation_expression (argument_list) @args)))
(implicit_object_creation_expression "new" @implied (argument_list) @args)
(base_list (identifier) @new . (argument_list) @args)
(primary_constructor_base_type type: (identifier) @new (argument_list) @args)
(attribute name: [(identifier) @annotation (qualified_name qualifier: (_) @receiver name: (identifier) @annotation)])
(constructor_initializer ["base" "this"] @new (argument_list) @args)

(using_directive) @import
